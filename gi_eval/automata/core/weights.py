"""The arrays of an automaton, and the checks that they pass on the way in."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gi_eval.data.arrays import Bools, Floats
from gi_eval.errors import InputError
from gi_eval.formats.shared.builder import composed

Transitions = Mapping[str, ArrayLike]

MOST_WEIGHTS = 50_000_000


class Weights(NamedTuple):
    """α, the matrices and β, of shapes (n,), (k, n, n) and (n,) for n states and k symbols."""

    initial: Floats
    matrices: Floats
    final: Floats

    @classmethod
    def checked(cls, initial: ArrayLike, transitions: Transitions, final: ArrayLike) -> "Weights":
        start = finite_array("the initial weights", initial)
        if start.ndim != 1 or not len(start):
            raise InputError("the initial weights must be a list with a number for each state")
        n = len(start)
        require_room(n, len(transitions))
        matrices = np.empty((len(transitions), n, n))
        for index, (symbol, matrix) in enumerate(transitions.items()):
            matrices[index] = finite_array(f"the transitions of {symbol!r}", matrix, (n, n))
        return cls(start, matrices, finite_array("the final weights", final, (n,))).read_only()

    @classmethod
    def zero(cls, symbols: int) -> "Weights":
        """One state, which gives every string 0."""
        return cls(np.zeros(1), np.zeros((symbols, 1, 1)), np.zeros(1))

    def read_only(self) -> "Weights":
        for array in self:
            array.flags.writeable = False
        return self

    def reversed(self) -> "Weights":
        """The automaton that reads strings from right to left."""
        return Weights(self.final, self.matrices.transpose(0, 2, 1), self.initial)

    def in_basis(self, Q: Floats) -> "Weights":
        """The same function, as ⟨Q^T α, Q⁻¹ A Q, Q⁻¹ β⟩."""
        inverse = np.linalg.inv(Q)
        return Weights(self.initial @ Q, inverse @ self.matrices @ Q, inverse @ self.final)

    def rescaled(self, units: Floats) -> "Weights":
        """`in_basis` for a diagonal Q."""
        matrices = self.matrices * (units / units[:, None])
        return Weights(self.initial * units, matrices, self.final / units)

    def first_states(self, n: int) -> "Weights":
        parts = self.initial[:n], self.matrices[:, :n, :n], self.final[:n]
        return Weights(*map(np.ascontiguousarray, parts))

    def reachable(self) -> Bools:
        """For each state, whether a path of non-zero weights leads to it from a start."""
        links = np.asarray(self.matrices.any(axis=0))
        reached = new = self.initial != 0
        while new.any():
            new = links[new].any(axis=0) & ~reached
            reached = reached | new
        return np.asarray(reached)

    def useful(self) -> Bools:
        """For each state, whether a path of non-zero weights passes it from a start to an end."""
        return self.reachable() & self.reversed().reachable()

    def trimmed(self) -> "Weights":
        """The same function, with weight 0 on the arcs of states that add nothing to it."""
        useful = self.useful()
        if useful.all():
            return self
        return self._replace(matrices=self.matrices * useful * useful[:, None])

    def mass(self) -> float | None:
        """The sum of f over all strings, by length. None if it diverges."""
        completions = self.trimmed().completions()
        return None if completions is None else float(self.initial @ completions)

    def completions(self) -> Floats | None:
        """(I - Σ A_a)⁻¹ β: from each state, the sum of f over all strings. None if it diverges."""
        step = self.matrices.sum(axis=0)
        if not np.isfinite(step).all() or np.abs(np.linalg.eigvals(step)).max() >= 1 - 1e-12:
            return None
        return np.asarray(np.linalg.solve(np.eye(len(step)) - step, self.final), float)

    def used_matrices(self) -> Floats:
        """The matrices that are not 0. Over a large vocabulary, most learnt ones are 0."""
        return self.matrices[self.matrices.any(axis=(1, 2))]

    def absolute(self) -> "Weights":
        return Weights(np.abs(self.initial), np.abs(self.matrices), np.abs(self.final))


def finite_array(what: str, values: ArrayLike, shape: tuple[int, ...] | None = None) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{what} have rows of unequal length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be real numbers")
    if shape is not None and array.shape != shape:
        raise InputError(f"{what} have shape {array.shape}, but the initial weights need {shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{what} hold a value that is not finite")
    return array.astype(np.float64)


def alphabet_of(what: str, table: object) -> tuple[str, ...]:
    """The keys of a mapping, in the Unicode form (NFC) that the symbols of a corpus have."""
    if not isinstance(table, Mapping) or not all(isinstance(symbol, str) for symbol in table):
        raise InputError(f"the {what} must be a mapping whose keys are the symbols, as text")
    alphabet = tuple(map(composed, table))
    if twice := [symbol for symbol, count in Counter(alphabet).items() if count > 1]:
        raise InputError(f"the {what} spell the symbol {twice[0]!r} in two Unicode forms; use one")
    return alphabet


def require_room(states: int, symbols: int) -> None:
    weights = max(symbols, 1) * states**2
    if weights > MOST_WEIGHTS:
        raise InputError(
            f"{states:,} states over {symbols:,} symbols need {weights:,} weights, past the limit "
            f"of {MOST_WEIGHTS:,}; use fewer states or fewer symbols"
        )
