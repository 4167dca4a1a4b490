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
_EVENTS = {"open", "sqlite3.connect", "import", "os.mkdir", *_LISTS, *_STARTS}
_TWO_VERSIONS = "it changed during the run"

_recording: list["Reads"] = []
# The files and folders that this process has made. They are its output, not its input.
_made_files: set[str] = set()
_made_folders: set[Path] = set()
_thread = threading.local()


@dataclass
class Reads:
    """A hash of each file that was read. A path under the working folder is relative to it."""

    files: dict[str, str] = field(default_factory=dict)
    # What another process reads cannot be seen.
    starts_programs: bool = False

    def update(self, other: "Reads") -> None:
        differing = {
            path: _TWO_VERSIONS for path, h in other.files.items() if self.files.get(path, h) != h
        }
        self.files = self.files | other.files | differing
        self.starts_programs |= other.starts_programs

    def changed(self) -> str | None:
        return next((path for path, h in self.files.items() if content_hash(Path(path)) != h), None)

    def add(self, path: Path) -> None:
        name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
        if name not in self.files:
            self.files[name] = content_hash(path)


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
                reads.add(file)


def note_output_folder(folder: Path) -> None:
    _made_folders.add(folder.absolute())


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
    # `multiprocessing` and joblib start their workers with no event but this import.
    if event in _STARTS or (event == "import" and ".popen_" in target):
        for reads in _recording if not _is_by_importer() else ():
            reads.starts_programs = True
    if event in _STARTS or event == "import":
        return
    path, flags = Path(os.fsdecode(target or ".")).absolute(), rest[1] if event == "open" else 0
    if event == "os.mkdir":
        _made_folders.update([] if path.exists() else [path])
    elif flags & (os.O_TRUNC | os.O_EXCL):
        _made_files.add(str(path))
    elif not flags & os.O_WRONLY and _is_input(path):
        is_wanted = not _is_by_importer() if event in _LISTS else not path.is_dir()
        for reads in _recording if is_wanted else ():
            reads.add(path)


def _is_input(path: Path) -> bool:
    name, ours = str(path), str(Path(tempfile.gettempdir(), TEMPORARY_PREFIX))
    if is_library(name) or name.startswith((_PACKAGE, ours, "/proc/", "/sys/", "/dev/")):
        return False
    is_made = name in _made_files or not _made_folders.isdisjoint((path, *path.parents))
    return not is_made and "__pycache__" not in path.parts


def _is_by_importer() -> bool:
    """Whether the caller is the import system, or a library that is being imported."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
    callers = (file for file in files if file != __file__)
    return "importlib" in next((f for f in callers if "importlib" in f or not is_library(f)), "")
