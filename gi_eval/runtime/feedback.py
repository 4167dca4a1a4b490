"""What the user is told while work goes on: progress bars and log lines, both on stderr."""

import logging
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar, TypeVar

T = TypeVar("T")

log = logging.getLogger("gi_eval")

# None leaves it to the terminal: a library call draws bars only where someone is watching.
_bars_wanted: ContextVar[bool | None] = ContextVar("bars_wanted", default=None)

_PATIENCE, _LINE_SECONDS = 0.4, 10


@contextmanager
def progress_bars(wanted: bool) -> Iterator[None]:
    token = _bars_wanted.set(wanted)
    try:
        yield
    finally:
        _bars_wanted.reset(token)


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar. Quick work shows none."""
    watched = sys.stderr is not None and sys.stderr.isatty()
    wanted = _bars_wanted.get()
    if total < 2 or not (watched if wanted is None else wanted):
        yield lambda steps: None
        return
    with closing(_Bar(title, total) if watched else _Lines(title, total)) as display:
        yield display.advance


class _Bar:
    def __init__(self, title: str, total: int) -> None:
        self._title, self._total, self._start = title, total, time.monotonic()
        self._done = 0
        self._bar: Any = None

    def advance(self, steps: int) -> None:
        self._done += steps
        if self._bar is not None:
            self._bar.update(steps)
        elif time.monotonic() - self._start > _PATIENCE and self._done < self._total:
            from tqdm import tqdm

            self._bar = tqdm(desc=self._title, total=self._total, initial=self._done, leave=False)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class _Lines:
    """Progress for a log: a plain line now and then, at most one for each tenth of the work."""

    _last_line = 0.0
    # The totals of the work under way. A part speaks only if the whole has too few steps to.
    _open: ClassVar[dict["_Lines", int]] = {}

    def __init__(self, title: str, total: int) -> None:
        self._title, self._total, self._start = title, total, time.monotonic()
        self._done, self._tenths = 0, 10 if math.prod(_Lines._open.values()) >= 5 else 0
        _Lines._open[self] = total

    def advance(self, steps: int) -> None:
        self._done += steps
        now, tenths = time.monotonic(), 10 * self._done // self._total
        if self._tenths < tenths < 10 and now - max(self._start, _Lines._last_line) > _LINE_SECONDS:
            self._tenths, _Lines._last_line = tenths, now
            log.info(f"{self._title}: {self._done:,} of {self._total:,}")

    def close(self) -> None:
        del _Lines._open[self]


def progress(items: Iterable[T], title: str, total: int) -> Iterator[T]:
    with progress_bar(title, total) as advance:
        for item in items:
            yield item
            advance(1)


def plural(count: int, noun: str) -> str:
    """
    >>> plural(1, "tree"), plural(3901, "tree")
    ('1 tree', '3,901 trees')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
