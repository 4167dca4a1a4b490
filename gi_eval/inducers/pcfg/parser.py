"""Laying out a grammar, and room to work in, for the compiled parser."""

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.inducers.pcfg import viterbi
from gi_eval.inducers.pcfg.grammar import Grammar
from gi_eval.inducers.pcfg.viterbi import LANES
from gi_eval.inducers.shared.charts import cubic_batches
from gi_eval.runtime.threads import thread_map

# Roughly how many times dearer a split is here than in a chart of single numbers.
_WORK_PER_SPLIT = 5
# Room for this many edges a word is enough unless very many parses tie; it grows if they do.
_EDGES_PER_WORD = 16


class Parser:
    def __init__(self, grammar: Grammar) -> None:
        size, (parent, left, _) = len(grammar.start_scores), grammar.rules.T
        is_wide = (np.bincount(parent, minlength=size) > 0) & (
            np.bincount(left, minlength=size) > 0
        )
        is_fixed = is_wide | (np.bincount(parent[is_wide[left]], minlength=size) > 0)
        self._symbols = np.lexsort((~is_fixed, ~is_wide))
        self._tables = _tables(grammar, self._symbols, int(is_wide.sum()), int(is_fixed.sum()))
        # Beside the fixed symbols, a span can only have its first word's and their parents.
        symbol, terminal = grammar.emissions.T
        brought = np.bincount(terminal, 1 + np.bincount(left, minlength=size)[symbol])
        self._most_held = min(size, self._tables.fixed + int(brought.max(initial=0)))

    def best_parses(self, tokens: Ints, offsets: Ints) -> tuple[Floats, Ints]:
        """Each sentence's best log probability, and two rows a token of (symbol, begin, end).

        `tokens` index the terminals, with one more for a token that nothing emits. A row that is
        not used has the symbol -1.
        """
        lengths = np.diff(offsets)
        scores, rows = np.full(len(lengths), -np.inf), np.full((2 * len(tokens), 3), -1, np.int32)

        def work(batch: tuple[int, int]) -> None:
            first, stop = batch
            longest = int(lengths[first:stop].max(initial=0))
            room = _EDGES_PER_WORD * longest
            while first < stop:
                space = self._space(longest, room)
                first += viterbi.parse(
                    tokens, offsets[first:], self._tables, space, scores[first:stop], rows
                )
                room *= 4

        thread_map(work, cubic_batches(lengths, _WORK_PER_SPLIT), "parsing")
        rows[:, 0] = np.append(self._symbols, -1)[rows[:, 0]]
        return scores, rows

    def _space(self, longest: int, room: int) -> viterbi.Space:
        items = room + self._most_held + 1
        return viterbi.Space(
            lanes=_aligned_rows(longest * (len(self._tables.pair_parent) + self._most_held)),
            held=np.zeros((longest, self._most_held), np.uint32),
            counts=np.zeros(longest, np.uint32),
            place=np.zeros((longest, len(self._symbols)), np.uint32),
            lefts=np.empty((longest, longest + 1, self._tables.wide), np.int32),
            items=np.zeros((items, 5), np.int64),
            item_scores=np.zeros(items),
            edges=np.zeros((room, 4), np.int64),
            first_item=np.zeros((longest, longest + 1), np.int64),
        )


def _tables(grammar: Grammar, symbols: Ints, wide: int, fixed: int) -> viterbi.Tables:
    """Indices are unsigned, which spares the compiled loops a test for negative ones."""
    size, number = len(symbols), np.argsort(symbols)
    rules = number[grammar.rules]
    order = np.lexsort((rules[:, 1] >= wide, rules[:, 2]))
    (parent, left, right), scores = rules[order].T, grammar.rule_scores[order]
    pair, first = arrays.number_pairs(left, parent)
    first = first[left[first] < wide]
    symbol, terminal = grammar.emissions.T
    by_terminal = np.argsort(terminal, kind="stable")
    emission_scores = grammar.emission_scores[by_terminal]
    return viterbi.Tables(
        wide=wide,
        fixed=fixed,
        rules=_columns(parent, left, right, _costs(scores), pair),
        rule_scores=scores,
        right_start=_starts(right, size),
        by_left=np.argsort(left, kind="stable").astype(np.uint32),
        left_start=_starts(left, size),
        by_parent=np.argsort(parent, kind="stable").astype(np.uint32),
        parent_start=_starts(parent, size),
        pair_parent=parent[first].astype(np.uint32),
        pair_start=_starts(left[first], wide),
        emissions=_columns(number[symbol[by_terminal]], _costs(emission_scores)),
        emission_scores=emission_scores,
        terminal_start=_starts(terminal, len(grammar.terminals) + 1),
        start_scores=grammar.start_scores[symbols],
    )


def _costs(scores: Floats) -> Ints:
    return np.rint(-viterbi.UNITS * scores).astype(np.int64)


def _columns(*columns: Ints) -> Ints:
    return np.stack(columns, axis=1).astype(np.uint32)


def _starts(keys: Ints, size: int) -> Ints:
    return arrays.offsets_of(np.bincount(keys, minlength=size)).astype(np.uint32)


def _aligned_rows(count: int) -> Ints:
    """Rows that each fill one line of the processor's cache."""
    block = np.empty((count + 1) * LANES, np.int32)
    skip = -block.ctypes.data // block.itemsize % LANES
    return block[skip : skip + count * LANES].reshape(count, LANES)
