"""Recording the files that users' Python code opens and imports, by an audit hook."""

import hashlib
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from gi_eval.inducers.outside.python import is_library
from gi_eval.runtime.files import TEMPORARY_PREFIX

_PACKAGE = str(Path(__file__).parents[2]) + os.sep
_STARTS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork"}
_LISTS = {"os.listdir", "os.scandir"}
_EVENTS = {"open", "sqlite3.connect", "import", "os.mkdir", "os.rename", *_LISTS, *_STARTS}
# Libraries start these to learn about the machine.
_PROBES = {"lscpu", "sysctl", "uname", "ldconfig", "nvidia-smi"}
# In place of a hash.
_TWO_VERSIONS, _OWN = "it changed during the run", "the inducer wrote it"

_recording: list["Reads"] = []
# The files and folders that this process has made. They are its output, not its input.
_made_files: set[Path] = set()
_made_folders: set[Path] = set()
_workdirs: set[Path] = set()
_thread = threading.local()


@dataclass
class Reads:
    """A hash of each file that was read, by its path."""

    files: dict[str, str] = field(default_factory=dict)
    # What another process reads cannot be seen.
    starts_programs: bool = False

    def update(self, other: "Reads") -> None:
        # A new dict, since another thread may be pickling the old one.
        files = dict(self.files)
        for path, found in other.files.items():
            both = {files.get(path, found), found}
            files[path] = _OWN if _OWN in both else found if len(both) == 1 else _TWO_VERSIONS
        self.files = files
        self.starts_programs |= other.starts_programs

    def relative(self) -> "Reads":
        """With paths from the working folder where they lie in it, so that a project can move."""
        here = f"{Path.cwd()}{os.sep}"
        return Reads({p.removeprefix(here): h for p, h in self.files.items()}, self.starts_programs)

    def settle(self) -> None:
        """Hash the files that the inducer wrote and read back, now that it has finished."""
        own = {path: content_hash(Path(path)) for path, h in self.files.items() if h == _OWN}
        self.files = {p: own.get(p, h) for p, h in self.files.items() if own.get(p, True)}

    def changed(self) -> str | None:
        files = self.files.items()
        return next((p for p, h in files if h not in (_OWN, content_hash(Path(p)))), None)

    @property
    def inputs(self) -> list[Path]:
        return [Path(path) for path, h in self.files.items() if h != _OWN and Path(path).is_file()]


@cache
def reads_of_module(name: str, folder: Path) -> Reads:
    """The one record of all objects of a module, which may hand on what another has read."""
    return Reads()


@contextmanager
def recording(reads: Reads) -> Iterator[None]:
    """Add to `reads` all that this process opens, and the user's modules that it has loaded."""
    _install_hook()
    _recording.append(reads)
    try:
        yield
    finally:
        _recording[:] = [each for each in _recording if each is not reads]
        for name, file in users_modules().items():
            if name != "__main__":
                reads.files[str(file)] = content_hash(file)


def note_output_folder(folder: Path) -> None:
    _workdirs.add(folder.absolute())


def users_modules() -> dict[str, Path]:
    """The file of each loaded module that is neither a library nor a part of gi-eval."""
    modules = [(n, m) for n, m in list(sys.modules.items()) if isinstance(m, ModuleType)]
    files = {name: vars(module).get("__file__") for name, module in modules}
    return {
        name: Path(file)
        for name, file in files.items()
        if isinstance(file, str) and not is_library(file) and not file.startswith(_PACKAGE)
        if Path(file).is_absolute()
    }


def content_hash(path: Path) -> str:
    """A hash of a file, or of the names in a folder. Empty if it cannot be read."""
    with suppress(OSError, ValueError):
        if path.is_dir():
            names = {each.name for each in path.iterdir()} - {"__pycache__"}
            return hashlib.sha256(ascii(sorted(names)).encode()).hexdigest()
        if path.is_file():
            status = path.stat()
            return _file_hash(path, status.st_ino, status.st_size, status.st_ctime_ns)
    return ""


@cache
def _file_hash(path: Path, *stamp: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@cache
def _install_hook() -> None:
    tempfile.gettempdir()
    sys.addaudithook(_hook)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if _recording and event in _EVENTS and not getattr(_thread, "is_in_hook", False):
        _thread.is_in_hook = True
        try:
            with suppress(OSError, TypeError, ValueError):
                _record(event, *arguments)
        finally:
            _thread.is_in_hook = False


def _record(event: str, target: Any = None, *rest: Any) -> None:
    if event in _STARTS or event == "import":
        # `multiprocessing` and joblib start their workers with no event but an import.
        starts = ".popen_" in target if event == "import" else Path(str(target)).name not in _PROBES
        for reads in _recording if starts and not _is_by_importer() else ():
            reads.starts_programs = True
        return
    path = Path(os.fsdecode(rest[0] if event == "os.rename" else target or ".")).absolute()
    flags = rest[1] if event == "open" else 0
    if event == "os.mkdir":
        _made_folders.update([] if path.exists() else [path])
    elif event == "os.rename" or flags & (os.O_TRUNC | os.O_EXCL):
        _made_files.add(path)
    elif not flags & os.O_WRONLY and not _is_ignored(path):
        is_made = path in _made_files or not _made_folders.isdisjoint((path, *path.parents))
        is_wanted = not _is_by_importer() if event in _LISTS else not path.is_dir()
        for reads in _recording if is_wanted else ():
            reads.files[str(path)] = _OWN if is_made else content_hash(path)


def _is_ignored(path: Path) -> bool:
    name, ours = str(path), str(Path(tempfile.gettempdir(), TEMPORARY_PREFIX))
    is_system = is_library(name) or name.startswith((_PACKAGE, ours, "/proc/", "/sys/", "/dev/"))
    return (
        is_system or "__pycache__" in path.parts or not _workdirs.isdisjoint((path, *path.parents))
    )


def _is_by_importer() -> bool:
    """Whether the caller is the import system, or a library that is being imported."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
    callers = (file for file in files if file != __file__)
    return "importlib" in next((f for f in callers if "importlib" in f or not is_library(f)), "")
