"""The inside algorithm for any context-free grammar, with long, unary and empty rules.

Each beginning of a right-hand side becomes a symbol, which leaves pairs and unary rules. Empty
rules become unary ones, and every chain of unary rules is summed beforehand.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gi_eval.automata.string_counts import StringCounts
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.runtime import limits
from gi_eval.runtime.kernels import inlined, kernel

_MOST_ROUNDS = 20_000
_MOST_DOUBLINGS = 50


class Parser:
    """A grammar, laid out for the inside algorithm.

    `rules` are (left, right, probability), as in `Grammar`.
    """

    def __init__(
        self, nonterminals: int, rules: Sequence[tuple[int, tuple[int | str, ...], float]]
    ) -> None:
        self._words = sorted({s for _, right, _ in rules for s in right if isinstance(s, str)})
        numbers = {word: nonterminals + place for place, word in enumerate(self._words)}
        self._first_word, first_pair = nonterminals, nonterminals + len(numbers)
        pairs: dict[tuple[int, int], int] = {}
        wholes = []
        for _, right, _ in rules:
            # -1 is a last symbol, which stands for the empty string.
            whole, *rest = [numbers[s] if isinstance(s, str) else s for s in right] or [-1]
            for symbol in rest:
                whole = pairs.setdefault((whole, symbol), first_pair + len(pairs))
            wholes.append(whole)
        size = first_pair + len(pairs) + 1
        first, second = np.array(list(pairs), np.int64).reshape(-1, 2).T
        pair, child = first_pair + np.arange(len(pairs)), np.array(wholes, np.int64) % size
        parent = np.array([rule[0] for rule in rules], np.int64)
        weight = np.array([rule[2] for rule in rules], float)
        empty: Floats = np.zeros(size)
        for _ in range(_MOST_ROUNDS):
            before, empty = empty, np.bincount(parent, weight * empty[child], size).astype(float)
            empty[pair], empty[-1] = before[first] * before[second], 1
            if np.allclose(before, empty, rtol=1e-13, atol=0):
                break
        self._empty = math.log(empty[0]) if empty[0] else -math.inf
        self._chains = _closure(
            np.concatenate([child, first, second]),
            np.concatenate([parent, pair, pair]),
            np.concatenate([weight, empty[second], empty[first]]),
            size,
        )
        order = np.argsort(first, kind="stable")
        starts = arrays.offsets_of(np.bincount(first, minlength=size))
        self._pairs = starts, second[order], pair[order]

    def inside(self, strings: Strings, sums: bool = True) -> Floats:
        """ln P of each string. Without `sums` it is quicker, and right only as to -inf."""
        require_parsable(strings)
        tally = StringCounts.of(strings)
        distinct, size = tally.strings, len(self._pairs[0]) - 1
        ids = distinct.ids_in(self._words).astype(np.int64)
        logs = np.where(distinct.lengths == 0, self._empty, -np.inf)
        column = np.full((tally.L + 1, size), -np.inf)
        found = np.empty((tally.L + 1, size), np.int32)
        kept, values = np.empty(size, np.int32), np.empty(size)
        is_known = arrays.row_sums(ids < 0, distinct.offsets) == 0
        for row in np.flatnonzero(is_known & (distinct.lengths > 0)):
            words = ids[distinct.offsets[row] : distinct.offsets[row + 1]] + self._first_word
            cells = np.zeros((len(words), len(words) + 1, 2), np.int64)
            grammar = *self._pairs, *self._chains, sums
            while (log := _inside(words, *grammar, column, found, cells, kept, values)) == np.inf:
                if len(kept) > limits.CHART_CELLS // 4:
                    raise InputError(f"the grammar is too large to parse {len(words)} symbols")
                kept, values = np.empty(4 * len(kept), np.int32), np.empty(4 * len(kept))
            logs[row] = log
        return logs[tally.kind]


def require_parsable(strings: Strings) -> None:
    if (longest := strings.lengths.max(initial=0)) > limits.CUBIC_WORDS:
        raise InputError(
            f"a grammar parses strings of up to {limits.CUBIC_WORDS} symbols, and the longest "
            f"here has {longest:,}; use --max-length {limits.CUBIC_WORDS}"
        )


def _closure(child: Ints, parent: Ints, weight: Floats, size: int) -> tuple[Ints, Ints, Floats]:
    """For each symbol, its ancestors by unary rules, itself included, and ln of their weights."""
    from scipy.sparse import csr_array

    used, every = weight > 0, np.arange(size)
    power: Any = csr_array((weight[used], (child[used], parent[used])), shape=(size, size))
    total: Any = csr_array((np.ones(size), (every, every)))
    for doubling in range(_MOST_DOUBLINGS):
        if not power.nnz or (2**doubling > size and power.max() < 1e-18):
            break
        total, power = total + total @ power, power @ power
    total.eliminate_zeros()
    return total.indptr.astype(np.int64), total.indices.astype(np.int64), np.log(total.data)


@inlined
def _added(one: float, other: float, sums: bool) -> float:
    high, low = max(one, other), min(one, other)
    return high + math.log1p(math.exp(low - high)) if sums and low > -math.inf else high


@kernel
def _inside(
    words: Ints,
    pair_starts: Ints,
    seconds: Ints,
    pairs: Ints,
    chain_starts: Ints,
    ancestors: Ints,
    chain_logs: Floats,
    sums: bool,
    column: Floats,
    found: Ints,
    cells: Ints,
    kept: Ints,
    values: Floats,
) -> float:
    """ln P, or inf if `kept` is too short.

    `column[i]` has every symbol's value from i to the present end, and `found[i]` lists those that
    have one. Their last row is for the span in hand, before unary rules. Symbols that begin a pair
    stay in `kept` and `values`, at the range that `cells` gives.
    """
    length, new, used, result = len(words), len(column) - 1, 0, -math.inf
    counts = np.zeros(length, np.int64)
    for end in range(1, length + 1):
        for begin in range(end - 1, -1, -1):
            fresh = count = 0
            if begin == end - 1:
                column[new, words[begin]], found[new, 0], fresh = 0.0, words[begin], 1
            for middle in range(begin + 1, end):
                if counts[middle] == 0:
                    continue
                for item in range(cells[begin, middle, 0], cells[begin, middle, 1]):
                    for at in range(pair_starts[kept[item]], pair_starts[kept[item] + 1]):
                        right, pair = column[middle, seconds[at]], pairs[at]
                        if right > -math.inf:
                            if column[new, pair] == -math.inf:
                                found[new, fresh] = pair
                                fresh += 1
                            column[new, pair] = _added(
                                column[new, pair], values[item] + right, sums
                            )
            for item in range(fresh):
                symbol = found[new, item]
                for at in range(chain_starts[symbol], chain_starts[symbol + 1]):
                    above, value = ancestors[at], column[new, symbol] + chain_logs[at]
                    if column[begin, above] == -math.inf:
                        found[begin, count] = above
                        count += 1
                    column[begin, above] = _added(column[begin, above], value, sums)
                column[new, symbol] = -math.inf
            counts[begin], cells[begin, end, 0] = count, used
            for item in range(count):
                symbol = found[begin, item]
                if pair_starts[symbol] < pair_starts[symbol + 1] and used < len(kept):
                    kept[used], values[used] = symbol, column[begin, symbol]
                    used += 1
            cells[begin, end, 1] = used
        result = column[0, 0]
        for begin in range(end):
            for item in range(counts[begin]):
                column[begin, found[begin, item]] = -math.inf
        if used == len(kept):
            return math.inf
    return result
