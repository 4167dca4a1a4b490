"""Moving what a system said about its own tokens onto the words of the corpus."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.parses import Punctuation
from gi_eval.data.protocol import QUOTES
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import NO_HEAD, Treebank


@dataclass(frozen=True, eq=False)
class Projection:
    corpus: Corpus
    predicted: Treebank
    # For each token of `predicted`, its token of the corpus's source, or -1.
    links: Ints
    # For each sentence of the corpus, its prediction, or `len(predicted)`.
    owner: Ints

    @cached_property
    def position(self) -> Ints:
        """For each predicted token, its place among the words of its gold sentence, or -1."""
        places = self.corpus.source.positions(self.corpus.kept)
        position: Ints = np.append(places, np.int32(-1))[self.links]
        return position

    def nodes(self) -> tuple[Spans, Bools]:
        """The contiguous nodes, and which predictions lack a word that counts."""
        corpus, predicted, position, owner = self.corpus, self.predicted, self.position, self.owner
        nodes, _ = predicted.project(position)
        if (owner == len(predicted)).any():
            nodes = Spans.concat([nodes, Spans.empty(1)])
        nodes = nodes.take(owner)
        present = np.append(arrays.row_sums(position >= 0, predicted.words.offsets), 0)[owner]
        shortened = present < corpus.lengths
        if shortened.any():
            # A node over all the words that the system saw is still the whole sentence.
            before = np.append(arrays.offsets_of(position >= 0)[predicted.words.offsets[:-1]], 0)
            first = before[owner][nodes.sentence]
            seen = position[position >= 0]
            last = first + present[nodes.sentence] - 1
            whole = (nodes.begin == seen[first]) & (nodes.end == seen[last] + 1)
            begin = np.where(whole, 0, nodes.begin)
            end = np.where(whole, corpus.lengths[nodes.sentence], nodes.end)
            nodes = replace(nodes, begin=begin, end=end)
        return nodes, shortened

    def heads(self) -> Ints | None:
        if (heads := self.predicted.project_heads(self.position)) is None:
            return None
        found = np.zeros(len(self.links), np.int32)
        found[self.position >= 0] = heads
        return self._over_words(found, NO_HEAD)

    def extra_roots(self) -> Ints:
        """The predictions in which more words that count are roots than one, or than in gold."""
        corpus, predicted = self.corpus, self.predicted
        if predicted.heads is None:
            return np.zeros(0, np.int64)
        is_root = (predicted.heads == -1) & (self.position >= 0)
        roots = np.append(arrays.row_sums(is_root, predicted.words.offsets), 0)[self.owner]
        extra = roots > 1
        if extra.any() and corpus.heads is not None:
            extra &= roots > arrays.row_sums(corpus.heads == -1, arrays.offsets_of(corpus.lengths))
        return self.owner[extra]

    def classes(self) -> Strings | None:
        """The predicted tag of each word, unless all are one dummy."""
        tags = self.predicted.tags
        if not self.predicted.has_tags or len(tags.vocabulary) < 2:
            return None
        names = [*(tag or NO_LABEL for tag in tags.vocabulary), NO_LABEL]
        ids = self._over_words(tags.ids, len(tags.vocabulary))
        return Strings.from_ids(ids, arrays.offsets_of(self.corpus.lengths), names)

    def _over_words(self, values: Ints, absent: int) -> Ints:
        """From a value for each predicted token, one for each word of the corpus."""
        # The last item takes the values of tokens without a link.
        found = np.full(len(self.corpus.kept) + 1, absent, np.int32)
        found[self.links] = values
        return self.corpus.per_word(found[:-1])


@dataclass(frozen=True, eq=False)
class Requoted:
    """Both sides' brackets, with EVALB's quotes put back.

    `gold` has the corpus's brackets and `predicted` those of `phrases`, over more words.
    """

    quotes: int
    gold: Spans
    predicted: Spans
    phrases: Spans


def requote(projection: Projection) -> Requoted | None:
    """Put back the quotes that one side deletes and the other keeps; None if there are none."""
    if not len(quotes := _disputed(projection)):
        return None
    kept = projection.corpus.kept.copy()
    kept[quotes] = True
    corpus = projection.corpus.keeping(kept)
    nodes, _ = replace(projection, corpus=corpus).nodes()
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
