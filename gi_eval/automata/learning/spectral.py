"""Spectral learning: an automaton from the leading singular vectors of a Hankel block."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from gi_eval.automata.core.weights import Weights, require_room
from gi_eval.automata.core.wfa import WFA, automaton_of
from gi_eval.automata.linear import gram_operator, leading_eigenpairs, one_blas_thread
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.runtime.seeds import stream

BASIS = 2_000
MOST_BASIS = 100_000
MOST_STATES = 500
_DENSE_SIDE = 100
_RANK_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Cells:
    """The non-zero cells of a matrix, each once."""

    row: Ints
    column: Ints
    value: Floats


@dataclass(frozen=True, eq=False)
class HankelBlock:
    """The cells of a Hankel matrix over the commonest prefixes and suffixes.

    `plain` holds f(uv), and `shifted` holds f(uav), where a is `alphabet[symbol[i]]` in cell i.

    Rows are prefixes u and columns are suffixes v. Row 0 and column 0 are the empty string's.
    """

    alphabet: tuple[str, ...]
    shape: tuple[int, int]
    plain: Cells
    shifted: Cells
    symbol: Ints

    @classmethod
    def of_sample(
        cls, tally: StringCounts, basis: int, values: Floats | None = None
    ) -> "HankelBlock":
        """The block of the empirical distribution on the `basis` most used prefixes and suffixes.

        Every cut of every string counts as a use.
        `values`, one for each distinct string, stand in for the distribution.
        """
        items = tally.cuts
        uses = tally.counts[items.string]
        row, column = _ranks(items.prefix, uses, basis), _ranks(items.suffix, uses, basis)
        probability = tally.counts / tally.m if values is None else values
        inside = np.flatnonzero((row >= 0) & (column >= 0))
        plain = Cells(row[inside], column[inside], probability[items.string[inside]])
        # A token lies between two neighbouring cuts of its string.
        before = np.flatnonzero(
            (row[:-1] >= 0) & (column[1:] >= 0) & (items.string[:-1] == items.string[1:])
        )
        string = items.string[before]
        shifted = Cells(row[before], column[before + 1], probability[string])
        shape = (int(row.max()) + 1, int(column.max()) + 1)
        symbol = tally.strings.ids[before - string]
        return cls(tally.strings.vocabulary, shape, plain, shifted, symbol)


def learn(sample: Strings, states: int, seed: int = 0, basis: int = BASIS) -> WFA:
    """An automaton for the distribution that `sample` was drawn from.

    The block has the `basis` most used prefixes and suffixes. If its rank is below `states`, the
    automaton has that many states.
    """
    require_count("--states", states, 1, MOST_STATES)
    require_count("--basis", basis, 1, MOST_BASIS)
    require_room(min(states, basis), len(sample.vocabulary))
    block = HankelBlock.of_sample(StringCounts.of(sample), basis)
    if not len(block.plain.value):
        raise InputError(f"no string is made of the {basis:,} most used affixes; raise --basis")
    return automaton_of(block.alphabet, block_weights(block, states, seed))


def block_weights(block: HankelBlock, states: int, seed: int) -> Weights:
    """The spectral estimate of an automaton's weights.

    With H ≈ U S V^T: α^T = H(ε, ·) V, A_a = S⁻¹ U^T H_a V and β = S⁻¹ U^T H(·, ε).
    """
    from scipy.sparse import csr_array

    plain, shifted, symbols = block.plain, block.shifted, len(block.alphabet)
    if not plain.value.any():
        return Weights.zero(symbols)
    require_room(min(states, *block.shape), symbols)
    # Unscaled, the few commonest affixes would take all the states. An exact block gives the same
    # function at any scale.
    row_scale = _inverse_roots(plain.row, plain.value, block.shape[0])
    column_scale = _inverse_roots(plain.column, plain.value, block.shape[1])
    scaled = plain.value * row_scale[plain.row] * column_scale[plain.column]
    with one_blas_thread():
        matrix = csr_array((scaled, (plain.row, plain.column)), shape=block.shape)
        left, values, right = _leading_triples(matrix, states, seed)
        left, right = left * row_scale[:, None] / values, right * column_scale[:, None]
        matrices = np.zeros((symbols, len(values), len(values)))
        order = np.argsort(block.symbol, kind="stable")
        groups = arrays.offsets_of(np.bincount(block.symbol, minlength=symbols))
        for symbol, (start, stop) in enumerate(pairwise(groups.tolist())):
            cells = order[start:stop]
            weighted = left[shifted.row[cells]] * shifted.value[cells, None]
            matrices[symbol] = weighted.T @ right[shifted.column[cells]]
        top, side = plain.row == 0, plain.column == 0
        initial = plain.value[top] @ right[plain.column[top]]
        final = plain.value[side] @ left[plain.row[side]]
    return Weights(initial, matrices, final)


def _inverse_roots(lines: Ints, values: Floats, size: int) -> Floats:
    """1 / sqrt(sum + mean sum) for each line: the mean keeps rare affixes from gaining weight."""
    sums = np.bincount(lines, np.abs(values), size)
    return np.asarray(1 / np.sqrt(sums + sums.mean()))


def _leading_triples(matrix: Any, rank: int, seed: int) -> tuple[Floats, Floats, Floats]:
    """U, S and V, in falling order and without singular values that are rounding noise."""
    if matrix.shape[0] <= max(_DENSE_SIDE, 3 * rank):
        span: Floats = np.eye(matrix.shape[0])
    else:
        _, span = leading_eigenpairs(gram_operator(matrix), rank, stream(seed, "spectral"))
    right, values, turn = np.linalg.svd(matrix.T @ span, full_matrices=False)
    kept = min(rank, np.count_nonzero(values > _RANK_TOLERANCE * values[0]))
    return span @ turn[:kept].T, values[:kept], right[:, :kept]


def coverage(tally: StringCounts, basis: int) -> float:
    """The share of the sample's strings that are a prefix of the basis and then a suffix of it."""
    block = HankelBlock.of_sample(tally, basis, values=np.arange(len(tally.counts), dtype=float))
    return float(tally.counts[np.unique(block.plain.value).astype(int)].sum() / tally.m)


def _ranks(affixes: Ints, uses: Ints, basis: int) -> Ints:
    """The place of each affix among the most used, the empty one first; -1 for the rest."""
    totals = np.bincount(affixes, uses)
    # Only those that may be among the most used are sorted.
    least = np.partition(totals, -basis)[-basis] if basis < len(totals) else 0
    used = np.flatnonzero(totals[1:] >= max(least, 1)) + 1
    chosen = np.append(0, used[np.argsort(-totals[used], kind="stable")[: basis - 1]])
    ranks = np.full(len(totals), -1, np.int32)
    ranks[chosen] = np.arange(len(chosen))
    return ranks[affixes]
