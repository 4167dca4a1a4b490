"""Vector norms that do not overflow, and linear algebra that gives the same bits every time."""

import math
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from gi_eval.data.arrays import Floats
from gi_eval.errors import InputError

_HORIZON = 500

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


def require_norm(p: object, name: str = "p") -> None:
    if not as_float(p) >= 1:
        raise InputError(f"{name} must be a number of at least 1, or inf, not {p!r}")


def as_float(value: object) -> float:
    """NaN, which fails every comparison, for whatever is not a number that a float holds."""
    try:
        return float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    except OverflowError:
        return math.nan


def conjugate(p: float) -> float:
    """The q with 1/p + 1/q = 1.

    >>> conjugate(1), conjugate(3), conjugate(math.inf)
    (inf, 1.5, 1.0)
    """
    if p == 1:
        return math.inf
    return 1.0 if p == math.inf else p / (p - 1)


def p_norm(values: Floats, p: float) -> float:
    """The p-norm of a vector, even where the powers of its entries would overflow.

    >>> p_norm(np.array([3e200, -4e200]), 2) / 1e200
    5.0
    """
    magnitudes = np.abs(values)
    largest = float(magnitudes.max(initial=0))
    if p == math.inf or largest in (0, math.inf):
        return largest
    return largest * float(np.sum((magnitudes / largest) ** p) ** (1 / p))


def natural_scale(matrix: Floats, vector: Floats) -> Floats:
    """The first terms of Σ_t matrix^t vector, for non-negative entries, as a unit for each state.

    In these units a sum that is merely huge, as for a large finite language, looks ordinary.
    """
    total = vector
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(min(len(vector), _HORIZON)):
            total = vector + matrix @ total
    if not (total < 1e150).all():
        return np.ones(len(vector))
    return np.where(total > 1e-150, total, 1.0)


def gram_operator(matrix: Any) -> Any:
    """M M^T of a sparse M, without forming it."""
    from scipy.sparse.linalg import LinearOperator

    size, transposed = matrix.shape[0], matrix.T
    return LinearOperator((size, size), lambda v: matrix @ (transposed @ v), dtype=np.float64)


def leading_eigenpairs(gram: Any, count: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    from scipy.sparse.linalg import eigsh

    # ARPACK restarts from a new vector when the rank is low, and `svds` would not seed that one.
    start = random.standard_normal(gram.shape[0])
    values, vectors = eigsh(gram, count, v0=start, tol=1e-10, rng=random)
    return np.maximum(values, 0), vectors


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS sums in an order that depends on its number of threads, so allow it one.

    The limit is the whole process's: it is lifted when the last thread that wants it leaves.
    """
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()


@cache
def _controller() -> Any:
    # scipy has a BLAS of its own, and a controller sees only those already loaded.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
