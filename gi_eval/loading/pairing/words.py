"""Checking a predicted sentence against a gold one, word by word."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.punctuation import is_punctuation_mark, punctuation
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import Treebank
from gi_eval.loading.pairing import spelling
from gi_eval.loading.pairing.spelling import NO_KEY
from gi_eval.runtime import limits
from gi_eval.runtime.kernels import inlined, kernel


class Side(NamedTuple):
    """`ids` and `optional` are [token], and `offsets` is [sentence + 1]."""

    ids: Ints
    offsets: Ints
    optional: Bools


class Spelling(NamedTuple):
    """A gold and a predicted word agree if they share a key [symbol, 4], or it is `wild`."""

    gold: Ints
    predicted: Ints
    wild: Bools


class Comparison(NamedTuple):
    gold: Side
    predicted: Side
    keys: Spelling
    dropped: Bools  # [gold token]
    possible: Bools  # room for [gold word + 2, predicted word + 2]


class WordMatcher:
    """Compares predicted and gold words, without traces. Either side may lack punctuation."""

    def __init__(self, corpus: Corpus, predicted: Treebank) -> None:
        self._source, parameters = corpus.source, corpus.protocol.evalb
        self.normal = spelling.normaliser(parameters.equal_words if parameters else ())
        self._is_word = predicted.is_not_trace
        self.written_gold = corpus.source.without_traces
        self.written = predicted.without_traces
        self.dropped = ~corpus.kept[corpus.source.is_not_trace]
        # For each predicted token, the gold token that it was last matched with, or -1.
        self.links: Ints = np.full(len(self.written.ids), -1, np.int64)

    @cached_property
    def gold(self) -> Strings:
        return self.written_gold.map(self.normal)

    @cached_property
    def predicted(self) -> Strings:
        return self.written.map(self.normal)

    @cached_property
    def gold_punctuation(self) -> Bools:
        return punctuation(self._source)[self._source.is_not_trace]

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        gold, predicted = self.gold, self.predicted
        optional = self.dropped | self.gold_punctuation | gold.where(is_punctuation_mark)
        return (
            Side(gold.ids, gold.offsets, optional),
            Side(predicted.ids, predicted.offsets, predicted.where(is_punctuation_mark)),
        )

    @cached_property
    def _spelling(self) -> Spelling:
        gold, predicted = self.gold.vocabulary, self.predicted.vocabulary
        number = {word: index for index, word in enumerate(gold)}
        ours, theirs = spelling.keys(gold, predicted)
        as_gold = np.array([number.get(word, NO_KEY) for word in predicted], np.int32)
        return Spelling(
            np.column_stack([np.arange(len(gold), dtype=np.int32), ours]),
            np.column_stack([as_gold, theirs]),
            np.array(list(map(spelling.is_unknown_mark, predicted)), bool),
        )

    @cached_property
    def _comparison(self) -> Comparison:
        longest = [int(side.lengths.max(initial=0)) for side in (self.gold, self.predicted)]
        room = np.empty([min(length, 4 * limits.SENTENCE_WORDS) + 2 for length in longest], bool)
        return Comparison(*self.sides, self._spelling, self.dropped, room)

    def is_copy(self, gold_rows: Ints) -> bool:
        """Whether the predictions are these sentences letter for letter, which is quick to see."""
        gold, predicted = self.written_gold, self.written
        if not np.array_equal(gold.lengths[gold_rows], predicted.lengths):
            return False
        tokens, _ = arrays.take_rows(gold.offsets, gold_rows)
        if not np.array_equal(gold.ids[tokens], predicted.ids_in(gold.vocabulary)):
            return False
        self.links = tokens
        return True

    def as_source_tokens(self, links: Ints) -> Ints:
        """The same links, with the traces of both sides counted again."""
        found = np.full(len(self._is_word), -1, np.int64)
        found[self._is_word] = np.append(np.flatnonzero(self._source.is_not_trace), -1)[links]
        return found

    def first_agreeing(self, gold_rows: Ints, predicted_row: int) -> int:
        """The place of the first of these sentences that agrees, or their number."""
        if not len(gold_rows):
            return 0
        agree = self.agreeing(gold_rows, np.full(len(gold_rows), predicted_row), stop_at=True)
        return int(agree.argmax()) if agree.any() else len(agree)

    def all_agree(self, gold_rows: Ints, predicted_rows: Ints) -> bool:
        return bool(self.agreeing(gold_rows, predicted_rows, stop_at=False).all())

    def agreeing(self, gold_rows: Ints, predicted_rows: Ints, stop_at: bool | None = None) -> Bools:
        """Whether each pair of sentences agrees, up to the first whose answer is `stop_at`.

        A failed parse has no words, and agrees with any sentence.
        """
        agree = np.zeros(len(gold_rows), bool)
        pairs = np.stack([gold_rows, predicted_rows], axis=1).astype(np.int64)
        stop = -1 if stop_at is None else int(stop_at)
        _match_pairs(pairs, agree, stop, self._comparison, self.links)
        return agree

    def agree(self, gold_tokens: Ints, predicted_tokens: Ints) -> Bools:
        """For each pair of tokens, whether the second may be the first, respelt."""
        words = self.predicted.ids[predicted_tokens]
        ours = self._spelling.gold[self.gold.ids[gold_tokens]]
        shared = (ours == self._spelling.predicted[words]) & (ours != NO_KEY)
        agrees: Bools = shared.any(axis=-1) | self._spelling.wild[words]
        return agrees

    def masked_words(self) -> int:
        """How many matched words were spelt as unknown."""
        masked = self.written.where(lambda word: spelling.is_unknown_mark(word.lower()))
        return int((self.links[masked] >= 0).sum())

    def literal_symbols(self) -> Bools:
        """For each predicted symbol, whether only the same gold word can account for it."""
        _, keys, wild = self._spelling
        is_word = np.array([word.isalpha() for word in self.predicted.vocabulary], bool)
        literal: Bools = is_word & ~wild & (keys[:, 1:] == NO_KEY).all(axis=1)
        return literal


@inlined
def _agree(gold: int, predicted: int, keys: Spelling) -> bool:
    agrees = keys.wild[predicted]
    for column in range(keys.gold.shape[1]):
        key = keys.gold[gold, column]
        agrees |= (key != NO_KEY) & (key == keys.predicted[predicted, column])
    return bool(agrees)


@kernel
def _match_pairs(pairs: Ints, agree: Bools, stop: int, both: Comparison, links: Ints) -> None:
    """Fill in `agree` [pair] and `links` [predicted token], until an answer equals `stop`.

    `pairs` is rows of (gold sentence, predicted sentence).
    """
    gold, predicted, keys, _, _ = both
    gold_ids, predicted_ids = gold.ids, predicted.ids
    for pair in range(len(pairs)):
        g, g_stop = gold.offsets[pairs[pair, 0]], gold.offsets[pairs[pair, 0] + 1]
        p, p_stop = predicted.offsets[pairs[pair, 1]], predicted.offsets[pairs[pair, 1] + 1]
        same = 0
        while g_stop - g == p_stop - p and p + same < p_stop:
            if not _agree(gold_ids[g + same], predicted_ids[p + same], keys):
                break
            links[p + same] = g + same
            same += 1
        agree[pair] = p + same == p_stop or _align(g, g_stop, p, p_stop, both, links)
        if int(agree[pair]) == stop:
            return


@kernel
def _align(g: int, g_stop: int, p: int, p_stop: int, both: Comparison, links: Ints) -> bool:
    """Set `links` [predicted token] for these tokens, passing over optional ones on either side."""
    gold, predicted, keys, dropped, possible = both
    n, m = g_stop - g, p_stop - p
    gold_ids, predicted_ids = gold.ids[g:g_stop], predicted.ids[p:p_stop]
    gold_optional, predicted_optional = gold.optional[g:g_stop], predicted.optional[p:p_stop]
    if n - gold_optional.sum() > m or m - predicted_optional.sum() > n:
        return False
    if n + 2 > possible.shape[0] or m + 2 > possible.shape[1]:
        return False
    # possible[i, j]: the rest of gold from i agrees with the rest of the prediction from j.
    possible[n + 1, : m + 2] = possible[: n + 2, m + 1] = False
    for i in range(n, -1, -1):
        for j in range(m, -1, -1):
            possible[i, j] = (
                (i == n and j == m)
                or (possible[i + 1, j] and gold_optional[i])
                or (possible[i, j + 1] and predicted_optional[j])
                or (possible[i + 1, j + 1] and _agree(gold_ids[i], predicted_ids[j], keys))
            )
    i = j = 0
    while possible[0, 0] and j < m:
        can_skip = possible[i + 1, j] and gold_optional[i]
        can_match = possible[i + 1, j + 1] and _agree(gold_ids[i], predicted_ids[j], keys)
        # An unknown-word mark stands for a word that counts, if it can.
        if can_match and not (can_skip and dropped[g + i] and keys.wild[predicted_ids[j]]):
            links[p + j] = g + i
            i, j = i + 1, j + 1
        elif can_skip:
            i += 1
        else:
            links[p + j] = -1
            j += 1
    return bool(possible[0, 0])
