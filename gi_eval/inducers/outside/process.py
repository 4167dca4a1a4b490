"""Running a program to its end or its time limit, leaving nothing of it behind."""

import os
import signal
import subprocess
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path

from gi_eval.errors import InducerError
from gi_eval.runtime import limits

_MARK = "GI_EVAL_CALL"
_POLL_SECONDS = 0.25
_STDERR_BYTES = 2000


def run_program(
    argv: list[str], directory: Path, stdin: Path, stdout: Path, stderr: Path, timeout: float
) -> None:
    """Run a program. Its output goes to files, as a pipe blocks on any child that outlives it."""
    mark, deadline = uuid.uuid4().hex, time.monotonic() + timeout
    with stdin.open("rb") as source, stdout.open("wb") as out, stderr.open("wb") as err:
        try:
            process = subprocess.Popen(
                argv,
                cwd=directory,
                stdin=source,
                stdout=out,
                stderr=err,
                env=marked_environment(mark),
                start_new_session=True,
            )
        except OSError as error:
            raise InducerError(f"cannot start {argv[0]}: {error.strerror}") from None
    try:
        failure = _wait(process, deadline, stdout.parent)
    finally:
        end_family(process, mark)
    if failure:
        raise InducerError(f"{argv[0]} {failure.format(timeout)}{quote_stderr(stderr)}")


def quote_stderr(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _STDERR_BYTES, 0))
        tail = file.read().decode(errors="replace").strip()
    return f"; its stderr ends:\n{tail}" if tail else "; its stderr is empty"


def _wait(process: subprocess.Popen[bytes], deadline: float, folder: Path) -> str | None:
    while True:
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(min(_POLL_SECONDS, max(deadline - time.monotonic(), 0)))
            if status < 0:
                return f"was killed by signal {-status}"
            return f"exited with status {status}" if status else None
        if time.monotonic() >= deadline:
            return "passed its time limit of {:g} s (the option timeout)"
        with suppress(FileNotFoundError):
            if any(file.stat().st_size > limits.INPUT_BYTES for file in folder.glob("out*")):
                return f"wrote more than the limit of {limits.INPUT_BYTES >> 20} MiB"


def end_family(process: subprocess.Popen[bytes], mark: str) -> None:
    """End a process, its group, and whatever left the group but inherited the mark."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    end_marked(mark)


def marked_environment(mark: str) -> dict[str, str]:
    """The environment with one more mark, so a process carries that of each one above it."""
    return {**os.environ, _MARK: f"{os.environ.get(_MARK, '')} {mark}"}


def end_marked(mark: str) -> None:
    import psutil

    for other in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if mark in other.environ().get(_MARK, ""):
                other.kill()


def follow_parent(parent: int) -> None:
    """End this process and its children when `parent` has gone, which may be by a kill."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        import psutil

        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
