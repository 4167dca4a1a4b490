"""Writing files safely: no input is replaced, and a crash or a full disk leaves old files whole."""

import errno
import hashlib
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

from gi_eval.errors import GiEvalError, InputError

PARTIAL_SUFFIX = ".partial"
TEMPORARY_PREFIX = "gi-eval-"
# It is in a run's folder from the start, so an interrupted run can be told from a stranger's files.
RUN_MARKER = ".gi-eval"


# While a command runs: the paths that it will write, and the files that it has read.
_paths: ContextVar[tuple[list[Path], set[Path]] | None] = ContextVar("paths", default=None)


@contextmanager
def writing_to(
    outputs: Iterable[str | os.PathLike[str]], is_folder: bool = False
) -> Iterator[None]:
    """Check that the outputs can be written, and have `note_input` refuse any that is an input."""
    paths = [Path(output).expanduser() for output in outputs]
    for path in paths:
        if path.exists() and not path.is_file() and not path.is_dir():
            continue
        parents = Path(os.path.realpath(path)).parents
        # The folder of a model is made with its parents; a file's folder must be there.
        folder = next((p for p in parents if p.exists() or not is_folder), path)
        try:
            if path.is_dir() and not is_folder:
                raise IsADirectoryError(errno.EISDIR, "it is a folder")
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            cause = error.strerror if folder.is_dir() else f"there is no folder {path.parent}"
            raise InputError(f"cannot write {path}: {cause}") from None
    token = _paths.set((paths, set()))
    try:
        yield
    finally:
        _paths.reset(token)


def note_input(location: str | os.PathLike[str]) -> None:
    """Refuse a file, folder or glob that an output of this command would replace or join."""
    outputs, inputs = _paths.get() or ([], set())
    given = Path(location).expanduser()
    read = Path(os.path.realpath(given))
    inputs.add(read)
    for output in outputs:
        written = Path(os.path.realpath(output))
        if read.is_file() or read.is_dir():
            replaces = written in (read, *read.parents) or (
                output.exists() and read.samefile(output)
            )
            joins = read in written.parents
        else:
            replaces, joins = False, not read.exists() and _matches(written, read)
        if replaces or joins:
            harm = "replace" if replaces else "become part of"
            raise InputError(f"{output} would {harm} the input {given}; choose another output")


def _matches(path: Path, pattern: Path) -> bool:
    """Whether a glob would find the path, or a folder that holds it."""
    is_deep = "**" in pattern.parts
    return any(
        fnmatch(str(each), str(pattern).replace("**/", "*"))
        if is_deep
        else each.match(str(pattern))
        for each in (path, *path.parents)
    )


@contextmanager
def explaining_full_disk() -> Iterator[None]:
    """Turn a lack of room for temporary files into one message."""
    try:
        yield
    except OSError as error:
        if not re.search(r"No space left|quota exceeded|No usable temporary", str(error)):
            raise
        folder = tempfile.tempdir or os.environ.get("TMPDIR", "/tmp")
        raise GiEvalError(
            f"there is no room in the temporary folder {folder}; make some, or set TMPDIR"
        ) from None


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=TEMPORARY_PREFIX, ignore_cleanup_errors=True) as name:
        yield Path(name)


def write_atomically(path: Path, content: bytes | str) -> None:
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes | str], flush: bool = True) -> None:
    """Write several files. None is replaced until all are written and, with `flush`, on disk."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            data = (
                content.encode(errors="backslashreplace") if isinstance(content, str) else content
            )
            if path.exists() and not path.is_file():
                # A pipe or a device cannot be replaced, and holds nothing to lose.
                path.write_bytes(data)
                continue
            if path.resolve() in (_paths.get() or ([], set()))[1]:
                raise InputError(f"{path} is an input, and is not replaced; choose another output")
            staged[path] = path.resolve().with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
            with staged[path].open("wb") as file:
                file.write(data)
                if flush:
                    file.flush()
                    os.fsync(file.fileno())
        for path, partial in staged.items():
            if path.exists():
                shutil.copymode(path, partial)
            partial.replace(path.resolve())
    except OSError as error:
        raise GiEvalError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        for partial in staged.values():
            if os.path.lexists(partial):
                partial.unlink()


def copy_folder(source: Path, target: Path) -> None:
    """Copy a folder and what its links lead to. A link that leads nowhere is left out."""

    def dangling(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if not Path(folder, name).exists()]

    shutil.copytree(source, target, ignore=dangling)


def content_hash(path: Path) -> str:
    """A hash of a file. Empty if it cannot be read."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""
