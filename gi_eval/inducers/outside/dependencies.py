"""The files that an outside inducer's spec names, and whether they have changed."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from tempfile import gettempdir

from gi_eval.data import arrays
from gi_eval.errors import InputError
from gi_eval.runtime.files import RUN_MARKER, TEMPORARY_PREFIX, content_hash

_SCRIPTS = (".py", ".sh", ".bash", ".pl", ".rb", ".js", ".r", ".awk", ".lua", ".jl", ".jar")
_SHELL_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s'";&|<>()=]+)""")
# A larger folder that an option happens to name is more likely a home or a corpus than a model.
_MOST_FILES = 10_000

Stamps = dict[Path, tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Dependencies:
    """Files, with the size and time of each when the work began. `loaded` is for code in memory."""

    code: Stamps = field(default_factory=dict)
    data: dict[Path, Stamps] = field(default_factory=dict)
    loaded: str = ""
    # Whether the user has listed what it reads, in `depends_on`.
    is_declared: bool = False

    @classmethod
    def of(
        cls,
        code: Iterable[Path],
        named: Iterable[object],
        declared: Sequence[str] = (),
        loaded: str = "",
    ) -> "Dependencies":
        """Collect an inducer's files. Of `named`, those count that are files or small folders."""
        for name in declared:
            if not existing([name]):
                raise InputError(f"depends_on names {name}, which does not exist")
        sources = {file: stamp for path in code for file, stamp in _stamps(path).items()}
        data = {path: _stamps(path, _MOST_FILES + 1) for path in existing(named)}
        data = {p: stamps for p, stamps in data.items() if len(stamps) <= _MOST_FILES}
        data |= {path: _stamps(path) for path in existing(declared)}
        data = {path: stamps for path, stamps in data.items() if path not in sources}
        return cls(sources, data, loaded, bool(declared))

    @cached_property
    def digest(self) -> str:
        """A hash of names and content, which stays the same if the whole project is moved."""
        files = [(file.name, file) for file in sorted(self.code)]
        for path in sorted(self.data):
            files += [
                (str(f.relative_to(path)) if f != path else f.name, f) for f in self.data[path]
            ]
        return arrays.digest(self.loaded, *(f"{name} {content_hash(file)}" for name, file in files))

    @property
    def code_digest(self) -> str:
        return Dependencies(self.code).digest

    @property
    def files(self) -> list[Path]:
        """The code, the files that are named one by one, and with `depends_on` those in folders."""
        named = (f for p, stamps in self.data.items() for f in stamps if f == p or self.is_declared)
        return [*self.code, *named]

    def changed_code(self) -> Path | None:
        return next((f for f, stamp in self.code.items() if _stamps(f) != {f: stamp}), None)

    def changed_data(self) -> Path | None:
        return next((path for path, stamps in self.data.items() if _stamps(path) != stamps), None)


def existing(values: Iterable[object]) -> list[Path]:
    paths = [os.path.expanduser(v) for v in values if isinstance(v, str | Path)]  # noqa: PTH111
    return [Path(path).resolve() for path in paths if os.path.exists(path)]  # noqa: PTH110


def named_in(commands: Iterable[list[str]]) -> tuple[set[Path], list[str]]:
    """The programs and scripts on these command lines, and all their other words."""
    programs, words = [], []
    for argv in commands:
        programs.append(shutil.which(argv[0]))
        for argument in argv[1:]:
            inside = map("".join, _SHELL_WORD.findall(argument))
            words += [argument, argument.partition("=")[2], *inside]
    scripts = (path for path in existing(words) if path.suffix.lower() in _SCRIPTS)
    return {*existing(programs), *scripts}, words


def _stamps(path: Path, most: int | None = None) -> Stamps:
    stamps = {}
    for file in islice(_files(path), most):
        with suppress(OSError):
            if S_ISREG((status := file.stat()).st_mode):
                stamps[file] = (status.st_size, status.st_mtime_ns)
    return stamps


def _files(path: Path) -> Iterator[Path]:
    """The path and all under it, hidden or behind links, but for what gi-eval and Python write."""
    yield path
    seen = set()
    for folder, inner, names in os.walk(path, followlinks=True):
        real = os.path.realpath(folder)
        is_ours = RUN_MARKER in names or real.startswith(str(Path(gettempdir(), TEMPORARY_PREFIX)))
        if real in seen or (folder != str(path) and is_ours):
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(set(inner) - {"__pycache__"})
        yield from (Path(folder, name) for name in sorted(names))
