"""Aligning a prediction with gold by characters, where it cuts words or sentences in its own way.

Words are aligned as in the CoNLL 2018 shared task (Zeman and others 2018).
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.loading.pairing import spelling
from gi_eval.loading.pairing.projection import Alignment
from gi_eval.loading.pairing.sentences import OtherWords, other_words
from gi_eval.loading.pairing.words import WordMatcher
from gi_eval.runtime.kernels import inlined, kernel

# Where a prediction may be passed over, its text is sought this many characters ahead.
_WINDOW = 100_000
# The limit on pairs of words compared within long runs of overlapping multiword tokens.
_MOST_CELLS = 25_000_000


class Words(NamedTuple):
    """Arrays of [word]. A word has its token's characters, which a multiword token shares out."""

    begin: Ints
    end: Ints
    is_shared: Bools
    ids: Ints

    def take(self, words: Ints) -> "Words":
        return Words(self.begin[words], self.end[words], self.is_shared[words], self.ids[words])


class Text:
    """The characters of one side, without white space."""

    def __init__(self, forms: Strings, hidden: Bools | None = None) -> None:
        """`forms` has a multiword token at its first word, and "" at the others."""
        spelt = [form.translate(spelling.BRACKET_NAMES) for form in forms.vocabulary]
        names = [*spelling.as_characters(spelt), ""]
        self._names, self.offsets = np.array(names, object), forms.offsets
        self._ids = forms.ids if hidden is None else np.where(hidden, -1, forms.ids)
        self._continues = forms.where("".__eq__)
        # Where each word's characters start, and each sentence's.
        self.edges = arrays.offsets_of(np.array(list(map(len, names)))[self._ids])
        self.bounds = self.edges[forms.offsets]

    @cached_property
    def string(self) -> str:
        return "".join(self._names[self._ids].tolist())

    @cached_property
    def sentences(self) -> list[str]:
        return [self.string[begin:end] for begin, end in pairwise(self.bounds.tolist())]

    @cached_property
    def _tokens(self) -> Ints:
        return np.flatnonzero(np.append(~self._continues, True))

    @property
    def shares(self) -> Floats:
        """As `edges`, with each multiword token divided evenly among its words."""
        return np.interp(np.arange(len(self.edges)), self._tokens, self.edges[self._tokens])

    def words(self, ids: Ints) -> Words:
        sizes, edges = np.diff(self._tokens), self.edges[self._tokens]
        return Words(
            edges[:-1].repeat(sizes), edges[1:].repeat(sizes), sizes.repeat(sizes) > 1, ids
        )

    def word_at(self, character: int) -> tuple[int, int]:
        """The sentence and the place in it; past the end of the text, the place after the last."""
        word = int(np.searchsorted(self.edges, character, side="right")) - 1
        sentence = int(np.searchsorted(self.offsets[:-1], word, side="right")) - 1
        return sentence, word - int(self.offsets[sentence])


class Placing(NamedTuple):
    """Where the predicted sentences lie in gold's characters."""

    # For each prediction, its range of characters, which is empty if it has no place.
    ranges: Ints
    # The predictions that agree with a gold sentence in their words, though not in characters.
    respelt: Bools
    # For each prediction and for the end of the file, whether a failed parse comes just before.
    after_failure: Bools
    strays: int


@dataclass(frozen=True, eq=False)
class Aligner:
    corpus: Corpus
    predicted: Treebank
    matcher: WordMatcher

    @cached_property
    def _ours(self) -> Text:
        return self._text(self.corpus.source, self.matcher.gold)

    @cached_property
    def _theirs(self) -> Text:
        return self._text(self.predicted, self.matcher.predicted)

    def _text(self, trees: Treebank, words: Strings) -> Text:
        if trees.surface is None:
            return Text(words)
        return Text(trees.surface.keep_tokens(trees.is_not_trace).map(self.matcher.normal))

    @property
    def is_recut(self) -> bool:
        """Whether the prediction has all of gold's characters, in other words or sentences."""
        ours, theirs = self._ours, self._theirs
        if ours.edges[-1] != theirs.edges[-1]:
            return False
        same_words = np.array_equal(ours.edges, theirs.edges)
        same_cuts = same_words and np.array_equal(np.unique(ours.bounds), np.unique(theirs.bounds))
        return not same_cuts and ours.string == theirs.string

    @property
    def is_shuffled(self) -> bool:
        """Whether many predictions have the characters of a gold sentence, in another order."""
        for gold in self._gold_texts():
            places = {text: row for row, text in enumerate(gold.sentences)}
            counts = Counter(gold.sentences)
            rows = [places[text] for text in self._theirs.sentences if counts[text] == 1]
            if 4 * len(rows) >= len(self.predicted) and rows != sorted(rows):
                return True
        return False

    def align(self, most_strays: int) -> Alignment:
        """The alignment, which passes over at most `most_strays` predictions of another text."""
        errors = []
        for text in self._gold_texts():
            try:
                return self._alignment(text, self._place(text, most_strays))
            except OtherWords as error:
                errors.append(error)
        raise max(errors, key=lambda error: error.place)

    def _gold_texts(self) -> Iterator[Text]:
        """What the system may have read: the raw text, gold's words, or those that count."""
        yield self._ours
        if self.corpus.source.surface is not None:
            yield Text(self.matcher.gold)
        if self.matcher.dropped.any():
            yield Text(self.matcher.gold, self.matcher.dropped)

    def _place(self, gold: Text, most_strays: int) -> Placing:
        """Go through both texts in order. Gold may have more, where predictions are missing."""
        texts, count = self._theirs.sentences, len(self.predicted)
        row_at = {bound: row for row, bound in enumerate(gold.bounds.tolist())}
        ranges, respelt = np.zeros((count, 2), np.int64), np.zeros(count, bool)
        after_failure = np.isin(np.arange(count + 1), self.predicted.broken_before)

        def fits(index: int, start: int) -> bool:
            """Whether it stands there, with a likely reason to start and to stop where it does."""
            stop, following = start + len(texts[index]), "".join(texts[index + 1 : index + 2])
            goes_on = index + 1 < count and gold.string.startswith(following, stop)
            return (
                gold.string.startswith(texts[index], start)
                and (start == at or start in row_at or after_failure[index])
                and (stop in row_at or goes_on or after_failure[index + 1])
            )

        at, strays = 0, list[tuple[int, int]]()
        for index, text in enumerate(texts):
            start, row = at, row_at.get(at, len(self.matcher.gold))
            if text and not fits(index, at):
                rows = np.arange(row, min(row + 1, len(self.matcher.gold)))
                if self.matcher.first_agreeing(rows, index) < len(rows):
                    ranges[index], respelt[index] = gold.bounds[row : row + 2], True
                    at = int(ranges[index, 1])
                    continue
                limit = at + len(text) + _WINDOW if len(strays) < most_strays else None
                while (start := gold.string.find(text, start + 1, limit)) >= 0:
                    if fits(index, start):
                        break
            strays += [(at, index)] if start < 0 else []
            if len(strays) > most_strays:
                raise self._parting(gold, *strays[0])
            if start < 0 or not text:
                ranges[index], after_failure[index + 1] = at, True
            else:
                ranges[index] = start, (at := start + len(text))
        return Placing(ranges, respelt, after_failure, len(strays))

    def _parting(self, gold: Text, at: int, index: int) -> OtherWords:
        from rapidfuzz.distance import Prefix

        theirs = self._theirs
        start = int(theirs.bounds[index])
        same = Prefix.similarity(gold.string[at:], theirs.string[start:])
        places = gold.word_at(at + same), theirs.word_at(start + same)
        return other_words(self.corpus, self.predicted, self.matcher, *places)

    def _alignment(self, gold: Text, placing: Placing) -> Alignment:
        matcher, theirs = self.matcher, self._theirs
        (starts, stops), sentence = placing.ranges.T, arrays.owners(theirs.offsets)
        shift = (starts - theirs.bounds[:-1])[sentence]
        ours = gold.words(matcher.gold.ids)
        own = theirs.words(matcher.predicted.ids_in(matcher.gold.vocabulary))
        own = own._replace(begin=own.begin + shift, end=own.end + shift)
        # For each gold word: the first prediction that ends after it, and whether that holds it.
        holder = np.searchsorted(stops, ours.begin, side="right")
        is_held = np.append(starts, gold.edges[-1] + 1)[holder] <= ours.begin
        by_characters = np.append((stops > starts) & ~placing.respelt, False)
        gold_words = np.flatnonzero(is_held & by_characters[holder] & (ours.end > ours.begin))
        words = np.flatnonzero(by_characters[sentence] & (own.end > own.begin))
        found = np.full(len(words), -1, np.int64)
        if not _align_words(ours.take(gold_words), own.take(words), found, _MOST_CELLS):
            raise InputError("the multiword tokens overlap for too long a stretch to be aligned")
        links = np.where(placing.respelt[sentence], matcher.links, -1)
        links[words] = np.append(gold_words, -1)[found]

        before, shares = arrays.offsets_of(~matcher.dropped), theirs.shares
        extents = np.interp([shares[:-1] + shift, shares[1:] + shift], gold.shares, before).round(6)
        extents[:, ~by_characters[sentence]] = 0
        extents[:, links >= 0] = before[links[links >= 0] + np.array([[0], [1]])]
        of_tokens = np.zeros((2, len(self.predicted.words.ids)))
        of_tokens[:, self.predicted.is_not_trace] = extents
        is_missing = ~is_held & ~placing.after_failure[holder]
        held, missing = is_held[~matcher.dropped], is_missing[~matcher.dropped]
        linked = matcher.as_source_tokens(links)
        return Alignment(
            self.corpus, self.predicted, linked, placing.strays, of_tokens, held, missing
        )


@kernel
def _align_words(gold: Words, predicted: Words, links: Ints, most_cells: int) -> bool:
    """Set `links` [predicted word] to the gold word of the same characters; False if too slow."""
    g = p = 0
    while g < len(gold.ids) and p < len(predicted.ids):
        if gold.is_shared[g] or predicted.is_shared[p]:
            end = gold.end[g] if gold.is_shared[g] else predicted.end[p]
            if not predicted.is_shared[p] and predicted.begin[p] < gold.begin[g]:
                p += 1
            elif not gold.is_shared[g] and gold.begin[g] < predicted.begin[p]:
                g += 1
            g_stop, p_stop = _multiword_span(gold, predicted, g, p, end)
            most_cells -= (g_stop - g) * (p_stop - p) - 100
            if most_cells < 0:
                return False
            _link_common(gold.ids[g:g_stop], predicted.ids[p:p_stop], links[p:p_stop], g)
            g, p = g_stop, p_stop
        elif gold.begin[g] == predicted.begin[p] and gold.end[g] == predicted.end[p]:
            links[p] = g
            g, p = g + 1, p + 1
        elif gold.begin[g] <= predicted.begin[p]:
            g += 1
        else:
            p += 1
    return True


@inlined
def _is_before(words: Words, at: int, end: int) -> bool:
    if at == len(words.ids):
        return False
    return bool(words.begin[at] < end if words.is_shared[at] else words.end[at] <= end)


@kernel
def _multiword_span(gold: Words, predicted: Words, g: int, p: int, end: int) -> tuple[int, int]:
    """Where each side stops in the shortest stretch from here that cuts no multiword token."""
    while _is_before(gold, g, end) or _is_before(predicted, p, end):
        if p == len(predicted.ids) or (g < len(gold.ids) and gold.begin[g] <= predicted.begin[p]):
            end = max(end, gold.end[g]) if gold.is_shared[g] else end
            g += 1
        else:
            end = max(end, predicted.end[p]) if predicted.is_shared[p] else end
            p += 1
    return g, p


@kernel
def _link_common(gold: Ints, predicted: Ints, links: Ints, first: int) -> None:
    """Link a longest common subsequence, with the ties broken as in the CoNLL 2018 scorer.

    `gold` is [gold word], from number `first`; `predicted` and `links` are [predicted word].
    """
    longest = np.zeros((len(gold) + 1, len(predicted) + 1), np.int32)
    for g in range(len(gold) - 1, -1, -1):
        for p in range(len(predicted) - 1, -1, -1):
            paired = longest[g + 1, p + 1] + (gold[g] == predicted[p])
            longest[g, p] = max(paired, longest[g + 1, p], longest[g, p + 1])
    g = p = 0
    while g < len(gold) and p < len(predicted):
        if gold[g] == predicted[p]:
            links[p] = first + g
            g, p = g + 1, p + 1
        elif longest[g, p] == longest[g + 1, p]:
            g += 1
        else:
            p += 1
