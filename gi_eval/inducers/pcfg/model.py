"""The treebank PCFG as an inducer, and its grammar laid out for the compiled parser."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import require_count
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.pcfg import viterbi
from gi_eval.inducers.pcfg.grammar import UNKNOWN, BinaryGrammar, read_grammar, shape
from gi_eval.inducers.pcfg.viterbi import LANES
from gi_eval.inducers.shared.charts import cubic_batches, right_branch, without_overlong
from gi_eval.runtime.threads import thread_map

# Roughly how many times dearer a split is here than in a chart of single numbers.
_WORK_PER_SPLIT = 5
# Room for this many edges a word is enough unless very many parses tie; it grows if they do.
_EDGES_PER_WORD = 16


@dataclass
class Pcfg(BuiltIn):
    """A treebank PCFG with Viterbi parsing; a sentence with no parse is right-branched."""

    horizontal: Annotated[int | None, "siblings that a rule remembers; none is all"] = None
    parent: Annotated[bool, "mark each phrase with its parent's label"] = False

    supervision = "required"
    tokens = "tags"

    weight = 10

    def __post_init__(self) -> None:
        if self.horizontal is not None:
            require_count("horizontal", self.horizontal, 0)

    def fit(
        self,
        sentences: Strings,
        seed: int,
        brackets: Brackets | None = None,
        tags: Strings | None = None,
    ) -> None:
        """Read a grammar off the + spans, so a - span's children join its parent."""
        assert brackets is not None
        # Tags are classes of words; they are no classes of themselves.
        classes = tags if tags and tags.digest != sentences.digest else None
        trees = brackets.positive.in_tree_order()
        self.grammar = read_grammar(sentences, trees, classes, self.horizontal, self.parent)

    def state(self) -> State:
        return self.grammar._asdict()

    def restore(self, state: State) -> None:
        self.grammar = BinaryGrammar(*(state[name] for name in BinaryGrammar._fields))

    def parse(self, sentences: Strings) -> Spans:
        short = without_overlong(sentences)
        scores, rows = self.best_parses(short)
        names, used = self.grammar.labels, rows[:, 0] >= 0
        label_items, label_offsets = arrays.take_rows(names.offsets, rows[used, 0])
        begin, end = np.repeat(rows[used, 1:], np.diff(label_offsets), axis=0).T
        offsets = label_offsets[arrays.offsets_of(used)[2 * short.offsets]]
        parsed = Spans(begin, end, names.ids[label_items], offsets, names.vocabulary)
        failed = np.isinf(scores)
        self.fallbacks = int(failed.sum())
        return right_branch(parsed, sentences, failed)

    def terminals(self, sentences: Strings) -> Strings:
        """The sentences with each unseen token replaced by what stands for it."""
        known = set(self.grammar.terminals)
        return sentences.map(
            lambda t: t if t in known else shape(t) if shape(t) in known else UNKNOWN
        )

    def best_parses(self, sentences: Strings) -> tuple[Floats, Ints]:
        """Each sentence's best log probability, and two rows a token of (symbol, begin, end).

        A row that is not used has the symbol -1.
        """
        terminals, offsets, lengths = self.grammar.terminals, sentences.offsets, sentences.lengths
        # A token that nothing emits gets the number after the last terminal's.
        tokens = self.terminals(sentences).ids_in(terminals) % (len(terminals) + 1)
        symbols, tables, most_held = _laid_out(self.grammar)
        scores, rows = np.full(len(lengths), -np.inf), np.full((2 * len(tokens), 3), -1, np.int32)

        def work(batch: tuple[int, int]) -> None:
            first, stop = batch
            longest = int(lengths[first:stop].max(initial=0))
            room = _EDGES_PER_WORD * longest
            while first < stop:
                space = _space(tables, most_held, longest, room)
                first += viterbi.parse(
                    tokens, offsets[first:], tables, space, scores[first:stop], rows
                )
                room *= 4

        thread_map(work, cubic_batches(lengths, _WORK_PER_SPLIT), "parsing")
        rows[:, 0] = np.append(symbols, -1)[rows[:, 0]]
        return scores, rows


def _laid_out(grammar: BinaryGrammar) -> tuple[Ints, viterbi.Tables, int]:
    """The symbols in the parser's order, its tables, and the most symbols that a span can hold."""
    size, (parent, left, _) = len(grammar.start_scores), grammar.rules.T
    as_left = np.bincount(left, minlength=size)
    is_wide = (np.bincount(parent, minlength=size) > 0) & (as_left > 0)
    is_fixed = is_wide | (np.bincount(parent[is_wide[left]], minlength=size) > 0)
    symbols = np.lexsort((~is_fixed, ~is_wide))
    tables = _tables(grammar, symbols, int(is_wide.sum()), int(is_fixed.sum()))
    # Beside the fixed symbols, a span can only have its first word's and their parents.
    symbol, terminal = grammar.emissions.T
    brought = np.bincount(terminal, 1 + as_left[symbol])
    return symbols, tables, min(size, tables.fixed + int(brought.max(initial=0)))


def _space(tables: viterbi.Tables, most_held: int, longest: int, room: int) -> viterbi.Space:
    items = room + most_held + 1
    return viterbi.Space(
        lanes=_aligned_rows(longest * (len(tables.pair_parent) + most_held)),
        held=np.zeros((longest, most_held), np.uint32),
        counts=np.zeros(longest, np.uint32),
        place=np.zeros((longest, len(tables.start_scores)), np.uint32),
        lefts=np.empty((longest, longest + 1, tables.wide), np.int32),
        items=np.zeros((items, 5), np.int64),
        item_scores=np.zeros(items),
        edges=np.zeros((room, 4), np.int64),
        first_item=np.zeros((longest, longest + 1), np.int64),
    )


def _tables(grammar: BinaryGrammar, symbols: Ints, wide: int, fixed: int) -> viterbi.Tables:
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
