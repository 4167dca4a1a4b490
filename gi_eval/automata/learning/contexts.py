"""Hankel blocks of a sample's substrings, with the ends of a string marked.

A row is what comes just before a position, and a column what comes just after it. Either may
reach the end of the string, so one block holds substring, prefix and whole-string statistics. Its
rank is still that of the distribution, and it uses every position of every string.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from gi_eval.automata.core.weights import Weights
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings

_DEEPEST = 12
# Added to every count in the scaling, so that rare contexts do not gain weight.
_PRIOR_COUNT = 20
# Long contexts are many and noisy, so each symbol of length costs this factor.
_DECAY = 0.8
_RANK_TOLERANCE = 1e-12
_EMPTY, _END = 0, 1


def marked(ids: Ints, offsets: Ints, end: int) -> Ints:
    """The symbol after each position; a string of t symbols has t + 1 positions.

    >>> marked(np.array([0, 1, 1]), np.array([0, 2, 3]), 9).tolist()
    [0, 1, 9, 1, 9]
    """
    return np.insert(ids.astype(np.int64), offsets[1:], end)


@dataclass(frozen=True, eq=False)
class Contexts:
    """The commonest substrings that start at a position, as a tree: a parent is a symbol shorter.

    Context 0 is the empty one and context 1 is the end mark. The rest come commonest first.
    """

    parent: Ints
    # For each position, the longest context that starts there.
    longest: Ints

    @classmethod
    def of(cls, following: Ints, end: int, uses: Floats, most: int) -> "Contexts":
        parent, totals = np.zeros(1, np.int64), np.array([np.inf])
        longest, active = np.zeros(len(following), np.int64), np.arange(len(following))
        for depth in range(_DEEPEST):
            symbol = following[active + depth]
            keys, group = np.unique(longest[active] * (end + 1) + symbol, return_inverse=True)
            counts = np.bincount(group, uses[active])
            if depth == 0:
                counts[-1] = np.inf
            longest[active] = len(parent) + group
            parent, totals = np.append(parent, keys // (end + 1)), np.append(totals, counts)
            least = np.partition(totals, -most)[-most] if len(totals) > most else 0
            active = active[(symbol != end) & (counts[group] > least)]
        order = np.argsort(-totals, kind="stable")
        rank = np.argsort(order)
        return cls(rank[parent[order]], rank[longest]).commonest(most)

    def commonest(self, size: int) -> "Contexts":
        stand_in = np.arange(len(self.parent))
        while (beyond := stand_in >= size).any():
            stand_in[beyond] = self.parent[stand_in[beyond]]
        return Contexts(self.parent[:size], stand_in[self.longest])

    def ancestry(self) -> Any:
        """A sparse matrix with a 1 where the column's context begins the row's."""
        from scipy.sparse import csr_array

        size = len(self.parent)
        rows, columns = [np.arange(size)], [np.arange(size)]
        while (goes_on := columns[-1] != _EMPTY).any():
            rows.append(rows[-1][goes_on])
            columns.append(self.parent[columns[-1][goes_on]])
        cells = np.concatenate(rows), np.concatenate(columns)
        return csr_array((np.ones(len(cells[0])), cells), shape=(size, size))


class SubstringBlocks:
    """The blocks of some distinct strings, for any basis up to `most` and any weighting of them."""

    def __init__(self, strings: Strings, counts: Ints, most: int) -> None:
        self.symbols = end = len(strings.vocabulary)
        self._following = marked(strings.ids, strings.offsets, end)
        self._positions = strings.lengths + 1
        uses = np.repeat(counts, self._positions).astype(float)
        self._after = Contexts.of(self._following, end, uses, most)
        before = Contexts.of(np.roll(self._following, 1)[::-1], end, uses[::-1], most)
        self._before = Contexts(before.parent, before.longest[::-1])
        self.largest_basis = max(len(before.parent), len(self._after.parent))
        self._by_symbol = np.argsort(self._following, kind="stable")

    def coverage(self, counts: Ints, basis: int) -> float:
        """The share of positions where the basis has the symbols on both sides."""
        before, after = self._before.commonest(basis), self._after.commonest(basis)
        covered = (before.longest != _EMPTY) & (after.longest != _EMPTY)
        return float(np.average(covered, weights=np.repeat(counts, self._positions)))

    def weights(self, counts: Ints, basis: int, states: int) -> Weights:
        """An automaton for the strings' distribution. Its first n states are that of rank n."""
        from scipy.linalg import eigh
        from scipy.sparse import coo_array

        before, after = self._before.commonest(basis), self._after.commonest(basis)
        row, column, uses = before.longest, after.longest, np.repeat(counts, self._positions)
        rows, columns = before.ancestry(), after.ancestry()
        shape = len(before.parent), len(after.parent)
        block = (rows.T @ coo_array((uses, (row, column)), shape).tocsr() @ columns).toarray()
        row_scale, column_scale = _scale(rows, row, uses), _scale(columns, column, uses)
        scaled = block * row_scale[:, None] * column_scale
        leading = max(shape[0] - states, 0), shape[0] - 1
        squares, vectors = eigh(scaled @ scaled.T, subset_by_index=leading)
        squares, vectors = squares[::-1], vectors[:, ::-1]
        kept = squares > _RANK_TOLERANCE * squares[0]
        vectors = vectors[:, kept] / np.sqrt(squares[kept])
        left, right = vectors * row_scale[:, None], scaled.T @ vectors * column_scale[:, None]
        initial, final = block[_END] @ right / counts.sum(), block[:, _END] @ left
        left, right = rows @ left, columns @ right
        matrices = np.zeros((self.symbols, len(initial), len(initial)))
        groups = arrays.offsets_of(np.bincount(self._following)[:-1])
        for symbol, (start, stop) in enumerate(pairwise(groups.tolist())):
            at = self._by_symbol[start:stop]
            if len(at) < shape[0]:
                matrices[symbol] = (left[row[at]].T * uses[at]) @ right[column[at + 1]]
            else:
                shifted = coo_array((uses[at], (row[at], column[at + 1])), shape).tocsr()
                matrices[symbol] = left.T @ (shifted @ right)
        return Weights(initial, matrices, final)


def _scale(ancestry: Any, longest: Ints, uses: Ints) -> Floats:
    """Unscaled, the few commonest contexts would take all the states."""
    counts = ancestry.T @ np.bincount(longest, uses, ancestry.shape[0])
    return np.asarray(_DECAY ** ancestry.sum(axis=1) / np.sqrt(counts + _PRIOR_COUNT))
