"""Threads for compiled kernels. Work is cut up the same way whatever their number."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

from gi_eval.runtime.feedback import progress

T = TypeVar("T")
R = TypeVar("R")

# The matrices here are small, and a threaded BLAS would make sums depend on the machine.
ONE_BLAS_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@contextmanager
def thread_limit(threads: int | None) -> Iterator[None]:
    """Let kernels use `threads` threads; None is one for each core."""
    token = _limit.set(threads)
    try:
        yield
    finally:
        _limit.reset(token)


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_map(function: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
    threads = min(_limit.get() or cores(), len(items))
    if threads <= 1:
        return list(progress(map(function, items), title, len(items)))
    pool, context = ThreadPoolExecutor(threads), copy_context()
    try:
        results = pool.map(lambda item: context.copy().run(function, item), items)
        return list(progress(results, title, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
