"""Minimal automata, and their sums over all strings in closed form (Gramians)."""

from functools import cached_property

import numpy as np

from gi_eval.automata.core.weights import Weights
from gi_eval.automata.linear import natural_scale, p_norm
from gi_eval.data.arrays import Floats
from gi_eval.errors import InputError

MOST_STATES = 500
# Past this, a sum cannot be told from one that diverges.
_LARGEST_GAIN = 1e12
_LARGEST_WEIGHT = 1e50
_DIRECT_STATES = 40
_SUMMING_WORK = 5e10
_LEAST_TERMS, _MOST_TERMS = 60, 20_000
_RANK_TOLERANCE = 1e-12


class Diverges(InputError):
    """A sum over all strings has no finite value."""


class Minimal:
    """An automaton for the same function with no needless state.

    A needless state can make a sum diverge for the automaton and not for its function. `given`
    keeps the weights as they came, less the states that no path uses.
    """

    def __init__(self, weights: Weights) -> None:
        self.given = weights = _useful_part(weights)
        if len(weights.initial) > MOST_STATES:
            raise InputError(f"norms of f are computed for at most {MOST_STATES} useful states")
        if max(np.abs(array).max(initial=0) for array in weights) > _LARGEST_WEIGHT:
            raise InputError(f"norms of f are computed for weights up to {_LARGEST_WEIGHT:g}")
        self.weights = _minimised(weights)

    @property
    def suffix_root(self) -> Floats:
        """R with ‖v^T R‖² = Σ_x (v^T A_x β)²."""
        if isinstance(self._suffix_outcome, InputError):
            raise self._suffix_outcome
        return self._suffix_outcome

    @cached_property
    def _suffix_outcome(self) -> Floats | InputError:
        """The root of the suffixes' Gramian, or why there is none.

        A failure is kept too: it takes longest to find, and every norm asks.
        """
        try:
            return _gramian_root(self.weights)
        except InputError as error:
            return error

    @cached_property
    def prefix_root(self) -> Floats:
        return _gramian_root(self.weights.reversed())

    @property
    def diverges(self) -> bool:
        """Whether ‖f‖_2 is known to be infinite."""
        return isinstance(self._suffix_outcome, Diverges)

    def hankel_singular_values(self) -> Floats:
        try:
            core = self.suffix_root.T @ self.prefix_root
        except Diverges as error:
            raise Diverges(f"the Hankel matrix is unbounded, as {error}") from error
        return np.linalg.svd(core, compute_uv=False)


def _gramian_root(weights: Weights) -> Floats:
    """R with R R^T = Σ_x A_x β β^T A_x^T, the solution of X = ββ^T + Σ_a A_a X A_a^T."""
    n = len(weights.final)
    if n == 0:
        return np.zeros((0, 0))
    largest = np.abs(weights.final).max()
    squares = np.einsum("aij,aij->ij", weights.matrices, weights.matrices)
    units = largest * np.sqrt(natural_scale(squares, (weights.final / largest) ** 2))
    _, matrices, final = weights.rescaled(units)
    solve = _solve_directly if n <= _DIRECT_STATES else _sum_by_length
    gramian = solve(matrices, np.outer(final, final))
    if gramian is None:
        raise Diverges("the sum of f(x)² over all strings diverges, or is too near it to compute")
    values, vectors = np.linalg.eigh((gramian + gramian.T) / 2)
    root: Floats = units[:, None] * vectors * np.sqrt(np.maximum(values, 0))
    return root


def _solve_directly(matrices: Floats, source: Floats) -> Floats | None:
    """The sum converges exactly when the solution for the source I is positive definite."""
    n = len(source)
    flat = matrices.reshape(-1, n * n)
    kronecker = (flat.T @ flat).reshape(n, n, n, n).transpose(0, 2, 1, 3).reshape(n * n, n * n)
    sources = np.column_stack([np.eye(n).ravel(), source.ravel()])
    try:
        gain, gramian = np.linalg.solve(np.eye(n * n) - kronecker, sources).T.reshape(2, n, n)
        gains = np.linalg.eigvalsh((gain + gain.T) / 2)
    except np.linalg.LinAlgError:
        return None
    return gramian if gains[0] > 0.5 and gains[-1] < _LARGEST_GAIN else None


def _sum_by_length(matrices: Floats, source: Floats) -> Floats | None:
    """One length at a time. The sum converges exactly when the terms for the source I shrink."""
    k, n, _ = matrices.shape
    # Side by side, the matrices make the sum over symbols one product.
    wide = matrices.transpose(1, 0, 2).reshape(n, k * n)

    def longer(term: Floats) -> Floats:
        return (wide.reshape(n * k, n) @ term).reshape(n, k * n) @ wide.T

    total, term = np.zeros((n, n)), source
    probe: Floats = np.eye(n)
    for _ in range(int(np.clip(_SUMMING_WORK / (4 * k * n**3 + 1), _LEAST_TERMS, _MOST_TERMS))):
        total += term
        if np.trace(probe) > _LARGEST_GAIN:
            return None
        if np.trace(probe) > 0.5:
            probe = longer(probe)
        elif np.trace(term) <= 1e-15 * np.trace(total):
            return total
        term = longer(term)
    raise InputError(
        "the sum of f(x)² over all strings did not settle within the work limit; it may diverge"
    )


def _useful_part(weights: Weights) -> Weights:
    """Without the states and symbols that no path of non-zero weights passes through."""
    matrices, kept = weights.used_matrices(), weights.useful()
    return Weights(weights.initial[kept], matrices[:, kept][:, :, kept], weights.final[kept])


def _minimised(weights: Weights) -> Weights:
    """The same function on the fewest states, which is none for the zero function."""
    weights = _balanced(weights)
    # Where two paths cancel, what is left of β is rounding error, of the magnitude that β had.
    noise = _RANK_TOLERANCE * p_norm(weights.final, 2)
    return _reachable(_reachable(weights, 0.0).reversed(), noise).reversed()


def _balanced(weights: Weights) -> Weights:
    """Rescale the states, so that one tolerance suits them all."""
    from scipy.linalg import matrix_balance

    absolute = weights.absolute()
    flow = np.zeros((len(absolute.initial) + 1,) * 2)
    flow[0, 1:], flow[1:, 0] = absolute.initial, absolute.final
    flow[1:, 1:] = absolute.matrices.max(axis=0, initial=0)
    np.fill_diagonal(flow, 0)
    scale = np.diag(matrix_balance(flow, permute=False)[1])
    return weights.rescaled(scale[1:] / scale[0])


def _reachable(weights: Weights, noise: float) -> Weights:
    """The automaton on an orthonormal basis of the span of all α^T A_x."""
    n = len(weights.initial)
    basis = np.zeros((0, n))
    found = weights.initial[None]
    tolerance = _RANK_TOLERANCE * np.linalg.norm(weights.matrices)
    while len(basis) < n and len(found):
        # Once leaves rounding errors of the magnitude of what was removed.
        for _ in range(2):
            found = found - found @ basis.T @ basis
        _, singular_values, directions = np.linalg.svd(found, full_matrices=False)
        new = directions[singular_values > noise][: n - len(basis)]
        basis = np.vstack([basis, new])
        found, noise = (new @ weights.matrices).reshape(-1, n), tolerance
    if len(basis) == n:
        return weights
    return Weights(
        basis @ weights.initial, basis @ weights.matrices @ basis.T, basis @ weights.final
    )
