"""The norm of an automaton's weights, and the p-norm of its function.

Only the 2-norm always has a closed form. Others are enclosed: a search adds up the heaviest
strings, and a tail bound covers all continuations of each prefix that it leaves.

A tail bound gives, for each row vector v, a bound on a norm of the function x -> v^T A_x β. A
bound on one p-norm holds for every greater p. Its maker returns None where its method fails.
"""

import math
from collections.abc import Callable

import numpy as np

from gi_eval.automata.core.gramians import Diverges, Minimal
from gi_eval.automata.core.weights import Weights
from gi_eval.automata.linear import conjugate, natural_scale, p_norm
from gi_eval.data.arrays import Floats
from gi_eval.errors import InputError

_SEARCH_DEPTH = 200
_SEARCH_CELLS = 100_000
_LARGEST_STATE = 1e90
Tail = Callable[[Floats], Floats]
ROUNDING = 1e-12
_MOST_PIECES = 2_000
_MOST_SKEW = 1e6


def weight_norm(weights: Weights, p: float) -> float:
    if p not in (1, 2, math.inf):
        raise InputError(
            f"the weight norm needs p = 1, 2 or inf: for p = {p:g} the induced matrix norm has "
            "no closed form"
        )
    q = conjugate(p)
    norm = max(p_norm(weights.initial, p), p_norm(weights.final, q), growth(weights, q))
    if not math.isfinite(norm):
        raise InputError("the weight norm is too large for a float")
    # Probabilities that sum to 1 may round to either side of it.
    return 1.0 if abs(norm - 1) < ROUNDING else norm


def function_norm_bounds(minimal: Minimal, p: float) -> tuple[float, float]:
    given, least = minimal.given, minimal.weights
    if not len(least.initial):
        return 0.0, 0.0
    if p == 2:
        norm = p_norm(least.initial @ minimal.suffix_root, 2)
        return norm, norm
    absolute = absolute_tail(given)
    if p == 1 and absolute and all((array >= 0).all() for array in given):
        norm = float(absolute(given.initial[None])[0])
        return norm, norm
    # These tails rest on the weights as given, whose signs and magnitudes minimising loses.
    peaks = [peak_tail(given, q) for q in (1, 2, math.inf)] if p == math.inf else []
    bounds = list(filter(None, [absolute, *peaks]))
    lower, upper = _search(given, bounds, p) if bounds else (0.0, math.inf)
    if upper > lower * (1 + ROUNDING):
        low, high = _search(least, _minimal_tails(minimal, p), p)
        lower, upper = max(lower, low), min(upper, high)
    if upper == math.inf:
        _require_no_divergence(minimal, p)
    return min(lower, upper), upper


def _minimal_tails(minimal: Minimal, p: float) -> list[Tail]:
    try:
        root = minimal.suffix_root
    except InputError:
        return []
    if p > 2:
        # The 2-norm, exactly.
        return [lambda states: np.linalg.norm(states @ root, axis=1)]
    tail = piece_tail(minimal.weights) or whitened_piece_tail(minimal.weights, root)
    return [tail] if tail else []


def _require_no_divergence(minimal: Minimal, p: float) -> None:
    """Refuse a norm that is known to diverge. Others may do so undetected."""
    if p == 1:
        # The sums of f over each length must shrink, and in a minimal automaton so must these.
        rates = np.linalg.eigvals(minimal.weights.matrices.sum(axis=0))
        if np.abs(rates).max() > 1 - ROUNDING:
            raise Diverges("the sum of |f(x)| over all strings diverges")
    if p < 2 and minimal.diverges:
        raise Diverges(f"the {p:g}-norm diverges, as the 2-norm does")


def _search(weights: Weights, bounds: list[Tail], p: float) -> tuple[float, float]:
    """A beam search over prefixes, one length at a time. With no bounds, the upper end is inf."""
    k, n, _ = weights.matrices.shape
    width = max(1, (_SEARCH_CELLS if bounds else _SEARCH_CELLS // 20) // max(k * n, 1))
    states = weights.initial[None]
    lower, dropped, upper = 0.0, 0.0, math.inf
    for _ in range(_SEARCH_DEPTH):
        if bounds:
            promise = np.min([tail(states) for tail in bounds], axis=0)
            upper = min(upper, p_norm(np.append(promise, [lower, dropped]), p))
            # Once the beam holds far less than was dropped, going on gains next to nothing.
            if upper <= lower * (1 + ROUNDING) or p_norm(promise, p) < dropped / 100:
                break
        else:
            promise = np.abs(states).sum(axis=1)
        if not promise.any() or np.abs(states).max() > _LARGEST_STATE:
            break
        order = np.argsort(-promise, kind="stable")[: np.count_nonzero(promise)]
        lower = p_norm(np.append(states @ weights.final, lower), p)
        dropped = p_norm(np.append(promise[order[width:]], dropped), p)
        states = (states[order[:width]] @ weights.matrices).reshape(-1, n)
    return lower, upper


def growth(weights: Weights, q: float) -> float:
    """max_a ‖A_a‖_q, in the induced norm, for q = 1, 2 or ∞."""
    with np.errstate(over="ignore"):
        return float(np.linalg.norm(weights.used_matrices(), q, axis=(1, 2)).max(initial=0))


def geometric_sum(matrix: Floats, vector: Floats) -> Floats | None:
    """Σ_t matrix^t vector, for a matrix with no negative entry.

    The sum converges for every vector exactly when the solution for all ones is positive.
    """
    unit = natural_scale(matrix, vector)
    matrix = matrix * unit / unit[:, None]
    sources = np.column_stack([np.ones(len(vector)), vector / unit])
    try:
        gain, total = np.linalg.solve(np.eye(len(vector)) - matrix, sources).T
    except np.linalg.LinAlgError:
        return None
    # Where the 1 in gain = 1 + matrix @ gain is lost to rounding, so is the answer.
    return total * unit if ((gain > 0.5) & (gain < 1 / ROUNDING)).all() else None


def absolute_tail(weights: Weights) -> Tail | None:
    """An upper bound on the 1-norm, from the absolute values of the weights.

    It is exact if no weight is negative.
    """
    absolute = weights.absolute()
    sums = geometric_sum(absolute.matrices.sum(axis=0), absolute.final)
    return None if sums is None else lambda states: np.abs(states) @ sums


def piece_tail(weights: Weights) -> Tail | None:
    """An upper bound on the 1-norm, with each matrix written as a sum of rank-one pieces l r^T.

    f is then a sum of products of the numbers r^T l, whose absolute values are taken.
    Learnt matrices are close to rank one, so this loses far less than `absolute_tail`.
    """
    if len(weights.matrices) > _MOST_PIECES:
        return None
    left, values, right = np.linalg.svd(weights.matrices)
    kept = values > ROUNDING * values[:, :1]
    if np.count_nonzero(kept) > _MOST_PIECES:
        return None
    entries, exits = left.transpose(0, 2, 1)[kept] * values[kept, None], right[kept]
    sums = geometric_sum(np.abs(exits @ entries.T), np.abs(exits @ weights.final))
    if sums is None:
        return None

    def tail(states: Floats) -> Floats:
        batches = np.array_split(states, 1 + len(states) * len(sums) // 2**20)
        onward = np.concatenate([np.abs(batch @ entries.T) @ sums for batch in batches])
        return np.asarray(np.abs(states @ weights.final) + onward)

    return tail


def whitened_piece_tail(weights: Weights, suffix_root: Floats) -> Tail | None:
    """`piece_tail` in the basis where the Gramian is I, which undoes a badly chosen one."""
    if np.linalg.cond(suffix_root) > _MOST_SKEW:
        return None
    tail = piece_tail(weights.in_basis(suffix_root))
    return None if tail is None else lambda states: tail(states @ suffix_root)


def peak_tail(weights: Weights, q: float) -> Tail | None:
    """The ∞-norm, by Hölder's inequality, where no matrix lengthens a vector in the q-norm."""
    if growth(weights, q) > 1 + ROUNDING:
        return None
    return lambda states: np.linalg.norm(states, conjugate(q), axis=1) * p_norm(weights.final, q)
