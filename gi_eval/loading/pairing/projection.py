"""Moving what a system said about its own tokens onto the words of the corpus."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.gaps import Phrase, Phrases, contiguous_pieces, gapped_nodes, with_gaps
from gi_eval.data.parses import Punctuation
from gi_eval.data.protocol import QUOTES
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import NO_HEAD, Treebank


@dataclass(frozen=True, eq=False)
class Projection(ABC):
    corpus: Corpus
    predicted: Treebank
    # For each token of `predicted`, its token of the corpus's source, or -1.
    links: Ints
    # How many predictions were left out, as they are of no gold sentence.
    strays: int

    @cached_property
    def position(self) -> Ints:
        """For each predicted token, its place among the words of its gold sentence, or -1."""
        places = self.corpus.source.positions(self.corpus.kept)
        position: Ints = np.append(places, np.int32(-1))[self.links]
        return position

    @property
    def counts(self) -> Bools:
        """For each predicted token, whether it stands for something that the protocol keeps."""
        return self.position >= 0

    @abstractmethod
    def coverage(self) -> tuple[Bools, Ints]:
        """Which sentences of the corpus have no usable prediction, and those that are missing."""

    @abstractmethod
    def nodes(self) -> Spans:
        """The contiguous nodes."""

    @abstractmethod
    def gapped(self) -> Phrases | None: ...

    @abstractmethod
    def heads(self) -> Ints | None: ...

    @abstractmethod
    def likelihood(self, given: Floats) -> Floats:
        """From a row for each prediction, one for each sentence of the corpus."""

    @cached_property
    def aligned(self) -> Ints:
        """For each sentence of the corpus, how many of its words the prediction has as words."""
        is_linked = self._over_words(np.ones(len(self.links), np.int32), 0)
        return arrays.row_sums(is_linked, arrays.offsets_of(self.corpus.lengths))

    def extra_roots(self) -> Bools:
        """For each prediction, whether it has more roots that count than one, and than gold."""
        corpus, heads, offsets = self.corpus, self.predicted.heads, self.predicted.words.offsets
        roots = arrays.row_sums((heads == -1) & self.counts, offsets)
        if roots.max(initial=0) < 2:
            return roots > 1
        # Each token of the source is 1 if it is a word of the corpus, and 2 if it is also a root.
        kinds = np.zeros(len(corpus.kept) + 1, np.int8)
        is_root = corpus.heads == -1 if corpus.heads is not None else False
        kinds[corpus.per_word(np.arange(len(corpus.kept)))] = 1 + is_root
        words, allowed = (arrays.row_sums(kinds[self.links] >= kind, offsets) for kind in (1, 2))
        return (words > 0) & (roots > np.maximum(allowed, 1))

    def classes(self) -> Strings | None:
        """The predicted tag of each word, unless all are one dummy."""
        tags = self.predicted.tags
        has_classes = self.predicted.has_tags and len(tags.vocabulary) > 1
        return self.symbols(tags) if has_classes else None

    def symbols(self, given: Strings) -> Strings:
        """From a symbol for each predicted token, one for each word of the corpus."""
        names = [*(name or NO_LABEL for name in given.vocabulary), NO_LABEL]
        ids = self._over_words(given.ids, len(given.vocabulary))
        return Strings.from_ids(ids, arrays.offsets_of(self.corpus.lengths), names)

    def _over_words(self, values: Ints, absent: int) -> Ints:
        # The last item takes the values of tokens without a link.
        found = np.full(len(self.corpus.kept) + 1, absent, np.int32)
        found[self.links] = values
        return self.corpus.per_word(found[:-1])


@dataclass(frozen=True, eq=False)
class WordForWord(Projection):
    """Each prediction is of one gold sentence, and has its words."""

    # For each sentence of the corpus, its prediction, or `len(predicted)`.
    owner: Ints

    def coverage(self) -> tuple[Bools, Ints]:
        predicted = self.predicted
        words = np.append(arrays.row_sums(predicted.is_not_trace, predicted.words.offsets), 0)
        absent = np.flatnonzero(self.owner == len(predicted))
        return words[self.owner] == 0, absent[: max(len(absent) - len(predicted.broken), 0)]

    def nodes(self) -> Spans:
        corpus, predicted, position, owner = self.corpus, self.predicted, self.position, self.owner
        nodes, _ = predicted.project(position)
        if (owner == len(predicted)).any():
            nodes = Spans.concat([nodes, Spans.empty(1)])
        nodes = nodes.take(owner)
        if (self.aligned < corpus.lengths).any():
            # A node over all the words that the system saw is still the whole sentence.
            before = np.append(arrays.offsets_of(position >= 0)[predicted.words.offsets[:-1]], 0)
            first = before[owner][nodes.sentence]
            seen = position[position >= 0]
            last = first + self.aligned[nodes.sentence] - 1
            whole = (nodes.begin == seen[first]) & (nodes.end == seen[last] + 1)
            begin = np.where(whole, 0, nodes.begin)
            end = np.where(whole, corpus.lengths[nodes.sentence], nodes.end)
            nodes = replace(nodes, begin=begin, end=end)
        return nodes

    def gapped(self) -> Phrases | None:
        return gapped_nodes(self.predicted, self.position, self.owner)

    def heads(self) -> Ints | None:
        if (heads := self.predicted.project_heads(self.position)) is None:
            return None
        found = np.zeros(len(self.links), np.int32)
        found[self.position >= 0] = heads
        return self._over_words(found, NO_HEAD)

    def likelihood(self, given: Floats) -> Floats:
        return np.vstack([given, [np.nan, 0]])[self.owner]


@dataclass(frozen=True, eq=False)
class Alignment(Projection):
    """The prediction has other words or sentences. Counts belong to the sentence of their start."""

    # Where each predicted token begins and ends, counted in the kept words of the whole source.
    # An edge inside a word is a fraction.
    extents: Floats
    # For each kept word of the source: whether a prediction has its characters; and whether none
    # has, though no parse failed there.
    is_held: Bools
    is_missing: Bools

    @cached_property
    def counts(self) -> Bools:
        counts: Bools = self.extents[1] > self.extents[0]
        return counts

    @cached_property
    def _offsets(self) -> Ints:
        """Where each sentence of the source starts, in the same numbers as `extents`."""
        return arrays.offsets_of(self.corpus.kept)[self.corpus.source.words.offsets]

    @cached_property
    def _firsts(self) -> Ints:
        """Where each prediction starts, among the tokens that count."""
        return arrays.offsets_of(self.counts)[self.predicted.words.offsets]

    def _row_of(self, places: Floats) -> Ints:
        return np.searchsorted(self._offsets, places, side="right") - 1

    def coverage(self) -> tuple[Bools, Ints]:
        held, missing = (
            arrays.row_sums(words, self._offsets)[self.corpus.rows]
            for words in (self.is_held, self.is_missing)
        )
        return held == 0, np.flatnonzero(missing)

    def nodes(self) -> Spans:
        return self._moved[0]

    @property
    def unfit(self) -> Spans:
        """The brackets with an edge inside a word or past the sentence, widened or cut to fit."""
        return self._moved[1]

    @cached_property
    def _moved(self) -> tuple[Spans, Spans]:
        protocol, offsets = self.corpus.protocol, self._offsets
        nodes, _ = self.predicted.project(self.predicted.positions(self.counts))
        nodes = protocol.phrases(nodes, np.diff(self._firsts))
        first, (begins, ends) = self._firsts[nodes.sentence], self.extents[:, self.counts]
        begin, end = begins[first + nodes.begin], ends[first + nodes.end - 1]
        row, left = self._row_of(begin), np.floor(begin)
        right = np.clip(np.ceil(end), left + 1, offsets[row + 1])
        fits = (left == begin) & (right == end)
        is_wrong = ~fits & (protocol.one_word_spans | (nodes.widths > 1) | (right - left > 1))
        if protocol.whole_sentence != "as written":
            wrong = np.flatnonzero(is_wrong)
            is_wrong[wrong] = False
            is_wrong[wrong[np.unique(begin[wrong] + 1j * end[wrong], return_index=True)[1]]] = True
        order = np.argsort(row, kind="stable")
        begin, end = ((edge - offsets[row])[order] for edge in (left, right))
        own = arrays.offsets_of(np.bincount(row, minlength=len(offsets) - 1))
        moved = Spans(begin, end, nodes.label[order], own, nodes.labels)
        fit, unfit = (moved.keep(kept[order]).take(self.corpus.rows) for kept in (fits, is_wrong))
        return fit, unfit

    def gapped(self) -> Phrases | None:
        predicted, (begins, ends) = self.predicted, self.extents[:, self.counts]
        given = gapped_nodes(predicted, predicted.positions(self.counts), np.arange(len(predicted)))
        if given is None:
            return None
        found: list[list[Phrase]] = [[] for _ in self._offsets]
        begin, end, rows = begins.tolist(), ends.tolist(), self._row_of(begins).tolist()
        for first, phrases in zip(self._firsts.tolist(), given, strict=False):
            for tokens, label in phrases:
                row, words = rows[first + tokens[0]], set[int]()
                start = int(self._offsets[row])
                for a, b in contiguous_pieces(tokens):
                    left, right = begin[first + a] - start, end[first + b - 1] - start
                    words.update(range(int(left), ceil(right)))
                    if left % 1 or right % 1:
                        # With a word that no sentence has, it matches nothing.
                        words.add(len(self.is_held) + 1)
                found[row].append((tuple(sorted(words)), label))
        return with_gaps(found[row] for row in self.corpus.rows.tolist())

    def heads(self) -> Ints | None:
        """A head counts only if it is aligned too, and in the same gold sentence."""
        if (heads := self.predicted.project_heads(self.predicted.positions(self.counts))) is None:
            return None
        place, row = self.position[self.counts], self._row_of(self.extents[0, self.counts])
        head = np.repeat(self._firsts[:-1], np.diff(self._firsts)) + heads.clip(0)
        moved = np.where((place[head] >= 0) & (row[head] == row), place[head], NO_HEAD)
        found = np.full(len(self.links), NO_HEAD, np.int32)
        found[self.counts] = np.where(heads < 0, heads, moved)
        return self._over_words(found, NO_HEAD)

    def predicted_words(self) -> Ints:
        """For each gold word, how many predicted ones start in it; 1 if its parse failed."""
        starts = self.extents[0, self.counts].astype(np.int64)
        found = np.bincount(starts, minlength=len(self.is_held)) + ~self.is_held
        return found[arrays.take_rows(self._offsets, self.corpus.rows)[0]]

    def likelihood(self, given: Floats) -> Floats:
        has_words, totals = np.diff(self._firsts) > 0, np.zeros((len(self.corpus.source), 2))
        rows = self._row_of(self.extents[0, self.counts][self._firsts[:-1][has_words]])
        np.add.at(totals, rows, given[has_words])
        return np.where(self.coverage()[0][:, None], [np.nan, 0], totals[self.corpus.rows])


@dataclass(frozen=True, eq=False)
class Requoted:
    """Both sides' brackets, with EVALB's quotes put back.

    `gold` has the corpus's brackets and `predicted` those of `phrases`, over more words.
    """

    quotes: int
    gold: Spans
    predicted: Spans
    phrases: Spans


def requote(projection: WordForWord) -> Requoted | None:
    """Put back the quotes that one side deletes and the other keeps; None if there are none."""
    if not len(quotes := _disputed(projection)):
        return None
    kept = projection.corpus.kept.copy()
    kept[quotes] = True
    corpus = projection.corpus.keeping(kept)
    nodes = replace(projection, corpus=corpus).nodes()
    predicted = corpus.protocol.phrases(nodes, corpus.lengths)
    marks = Punctuation(corpus.per_word(projection.corpus.kept), arrays.offsets_of(corpus.lengths))
    gold = corpus.gold.keep(marks.over_words(corpus.gold).widths > 0)
    return Requoted(len(quotes), gold, predicted, marks.over_words(predicted))


def _disputed(projection: Projection) -> Ints:
    protocol, gold, links = projection.corpus.protocol, projection.corpus.source, projection.links
    parameters = protocol.evalb
    if not (parameters and parameters.quote_labels) or protocol.punctuation != "evalb":
        return np.zeros(0, np.int64)
    keeping = parameters.quote_labels - parameters.deleted
    deleting = parameters.quote_labels & parameters.deleted
    tokens = links[projection.predicted.tags.where(keeping.__contains__) & (links >= 0)]
    deleted = gold.tags.where(deleting.__contains__) & gold.words.where(QUOTES.__contains__)
    return tokens[deleted[tokens]]
