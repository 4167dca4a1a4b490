"""Each class that is named by its path runs in a process of its own, which fits reuse."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from gi_eval.errors import GiEvalError, InducerError
from gi_eval.inducers.outside.process import end_family, marked_environment

_MOST_IDLE = 4
_SECONDS_TO_EXIT = 2

_idle: list["Host"] = []
_lock = threading.Lock()
_generation = uuid.uuid4().hex


@dataclass(frozen=True)
class ClassPath:
    """Where a class is found. A later command has another `generation`, and so imports afresh."""

    path: str
    folder: Path = field(default_factory=Path.cwd)
    generation: str = field(default_factory=lambda: _generation)


class Host:
    """A class's process. It has the methods of `HostedModel`, which it calls over there."""

    def __init__(self, where: ClassPath) -> None:
        self.where, self._mark = where, uuid.uuid4().hex
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", "gi_eval.inducers.outside.host"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=where.folder,
            env=marked_environment(self._mark),
            start_new_session=True,
        )
        # Its forked children hold the pipe open, so a crash would otherwise look like silence.
        threading.Thread(target=self._sweep_after_exit, daemon=True).start()

    def __getattr__(self, method: str) -> Any:
        return partial(self.call, method)

    def call(self, method: str, *arguments: object) -> Any:
        calls, answers = self._process.stdin, self._process.stdout
        assert calls and answers
        try:
            pickle.dump((method, arguments), calls)
            calls.flush()
            answer = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise InducerError(f"its process died during {method} ({ending})") from None
        if isinstance(answer, GiEvalError):
            raise answer
        return answer

    def close(self, gently: bool) -> None:
        assert self._process.stdin and self._process.stdout
        # A gentle end lets the user's files be flushed.
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(_SECONDS_TO_EXIT if gently else 0)
        end_family(self._process, self._mark)
        self._process.stdout.close()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def _sweep_after_exit(self) -> None:
        if self._process.wait():
            end_family(self._process, self._mark)


@contextmanager
def hosting(where: ClassPath) -> Iterator[Host]:
    with _lock:
        host = next((each for each in _idle if each.where == where and each.is_alive), None)
        if host:
            _idle.remove(host)
    is_new, host = host is None, host or Host(where)
    try:
        if is_new:
            host.call("import", where.path, [os.fspath(entry) for entry in sys.path])
        yield host
    except BaseException:
        host.close(gently=False)
        raise
    with _lock:
        _idle.append(host)
        oldest = _idle.pop(0) if len(_idle) > _MOST_IDLE else None
    if oldest:
        oldest.close(gently=True)


@atexit.register
def close_hosts() -> None:
    global _generation
    with _lock:
        hosts, _idle[:], _generation = list(_idle), [], uuid.uuid4().hex
    for host in hosts:
        host.close(gently=True)
