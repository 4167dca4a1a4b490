"""Compiling the inner loops with numba, which is imported when a kernel is first called.

A kernel takes plain arrays and draws no random numbers. Its helpers stay in its own file,
because numba's cache notices edits to that file only.
"""

import pickle
from collections.abc import Callable
from functools import cache, update_wrapper
from threading import Lock
from typing import Any, TypeVar, cast

from gi_eval.errors import GiEvalError
from gi_eval.runtime.feedback import log

F = TypeVar("F", bound=Callable[..., Any])

_lock = Lock()


def kernel(function: F) -> F:
    """Compile `function` at its first call, and cache it on disk where a folder is writable."""
    return cast(F, _Kernel(function, cache=True))


def vector_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, so that the processor can add several at once."""
    return cast(F, _Kernel(function, cache=True, fastmath={"reassoc", "contract", "nsz"}))


def brief_kernel(function: F) -> F:
    """A kernel for one sentence. It keeps the GIL, as to pass that on would take longer."""
    return cast(F, _Kernel(function, cache=True, nogil=False))


def inlined(function: F) -> F:
    """A kernel's helper that is pasted into its caller, which spares the cost of a call."""
    return cast(F, _Kernel(function, inline="always"))


def compiled_as(intrinsic: Callable[..., Any]) -> Callable[[F], F]:
    """A kernel's helper that a numba intrinsic replaces, unless NUMBA_DISABLE_JIT is set."""
    return lambda function: cast(Any, _Kernel(function, intrinsic))


class _Kernel:
    def __init__(self, function: Any, intrinsic: Any = None, **options: Any) -> None:
        update_wrapper(self, function)
        self.function, self.intrinsic = function, intrinsic
        self.options = {"nogil": True, "error_model": "numpy", **options}
        self.compiled: Any = None

    def wrapped(self) -> Any:
        import numba

        if self.intrinsic and not numba.config.DISABLE_JIT:
            return numba.extending.intrinsic(self.intrinsic)
        try:
            return numba.njit(**self.options)(self.function)
        except RuntimeError:
            _say_once("no folder is writable; set NUMBA_CACHE_DIR to keep kernels")
            return numba.njit(**self.options | {"cache": False})(self.function)

    def __call__(self, *arguments: Any) -> Any:
        with _lock:
            if self.compiled is None:
                _hand_to_numba(self.function.__globals__)
        try:
            return self.compiled(*arguments)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise GiEvalError(
                f"cannot use the compiled code in {self.compiled.stats.cache_path} ({error}); "
                "delete the .nbi and .nbc files there, or set NUMBA_CACHE_DIR to another folder"
            ) from None


def _hand_to_numba(module: dict[str, Any]) -> None:
    """Wrap all kernels of a module at once, since numba must recognise those that one calls."""
    _announce_compiling()
    for name, each in list(module.items()):
        if isinstance(each, _Kernel) and each.function.__globals__ is module:
            module[name] = each.compiled = each.wrapped()


@cache
def _announce_compiling() -> None:
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            _say_once("compiling kernels; this happens once")

        def on_end(self, _: object) -> None:
            """Numba requires both ends of the event to be handled."""

    event.register("numba:compile", Notice())


@cache
def _say_once(message: str) -> None:
    log.info(message)
