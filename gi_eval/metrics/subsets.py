"""Parts of a corpus that any score can be split by."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.table import Row
from gi_eval.errors import InputError, require_choice
from gi_eval.metrics.matching import Counts, Match
from gi_eval.runtime import limits

BY = ("length", "width", "label")
# These divide the words, for the scores of heads.
BY_WORD = ("relation", "tag", "distance")
_BIN_STARTS = (*range(1, 12), 16, 21, 31, 41, limits.SENTENCE_WORDS + 1)
# Strings may be empty, and are tested on far greater lengths than they were trained on.
_STRING_BIN_STARTS = (0, *_BIN_STARTS[:-1], 51, 101, 201, 501, _BIN_STARTS[-1])


@dataclass(frozen=True, eq=False)
class Subset:
    """A part of the sentences, brackets or words that a score is split by.

    `holds` picks its brackets out of gold or predicted spans; None picks all.
    """

    columns: Row
    holds: Callable[[Spans], Bools] | None = None
    sentences: Bools | None = None
    # For a subset of words: which of the split's are in it. `sentences` are those that have one.
    words: Bools | None = None
    # For a subset by length: its lengths, which pick the sentences of any other split too.
    lengths: range = range(_BIN_STARTS[-1])

    @property
    def by(self) -> str | None:
        return self.columns.get("by")

    @property
    def has_whole_sentences(self) -> bool:
        return self.holds is None or self.sentences is not None

    def of_spans(self, spans: Spans) -> Spans:
        return spans.keep(self.holds(spans)) if self.holds else spans

    def of_sentences(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Its own rows, out of one for each sentence of the split."""
        return rows if self.sentences is None else rows[self.sentences]

    def counts(self, match: Match) -> Counts:
        """Per sentence; the same sentences for every system, so that tests can pair them."""
        if self.holds is None:
            return match.counts()
        counts = match.counts(self.holds(match.gold), self.holds(match.predicted))
        return counts if self.sentences is None else counts.take(self.sentences)


WHOLE = Subset({})


def has_recall_only(split: Split, by: str | None) -> bool:
    """An unlabelled prediction belongs to no label's subset, so precision is undefined."""
    return by == "label" and not split.corpus.protocol.labelled


def subsets_of(split: Split, by: str | None) -> list[Subset]:
    """Lengths and widths stand alone up to 10, then in bins. Labels come commonest first."""
    if by is None:
        return [WHOLE]
    require_choice("--by", by, BY + BY_WORD)
    if by in BY_WORD:
        return _by_word(split, by)
    if has_recall_only(split, by):
        phrases = split.corpus.phrases.take(split.rows)
        labels = _commonest_labels(phrases.keep(phrases.among(split.gold)))
        return [_of_label_in_chain(phrases, label) for label in labels]
    if by == "label":
        return list(map(_of_label, _commonest_labels(split.gold)))
    bins, lengths = pairwise(_BIN_STARTS), split.lengths
    return [_of_size(by, low, stop, lengths) for low, stop in bins if low <= lengths.max()]


def subsets_by_length(strings: Split, *others: Split) -> list[Subset]:
    """The subsets of `strings`, for each bin of length that holds one of them or of `others`."""
    lengths = np.concatenate([split.lengths for split in (strings, *others)])
    bins = (b for b in pairwise(_STRING_BIN_STARTS) if np.isin(lengths, range(*b)).any())
    return [_of_size("length", low, stop, strings.lengths) for low, stop in bins]


def _by_word(split: Split, by: str) -> list[Subset]:
    """By gold's relation, tag, or distance to the head among the words that the protocol keeps."""
    corpus, heads, offsets = split.corpus, split.heads, arrays.offsets_of(split.lengths)
    symbols = corpus.relations if by == "relation" else corpus.tags
    if heads is None or (symbols is None and by != "distance"):
        what = "heads" if heads is None else f"{by}s"
        raise InputError(f"--by {by} needs gold {what}, and {corpus.name} has none")
    if by == "distance":
        distance = abs(heads - arrays.ranges(0 * split.lengths, split.lengths))
        kinds = np.where(heads < 0, 0, np.searchsorted(_BIN_STARTS, distance, side="right"))
        names, order = ["root", *starmap(_bin_name, pairwise(_BIN_STARTS))], np.unique(kinds)
    else:
        assert symbols is not None
        own = symbols.take(split.rows)
        kinds, names = own.ids, list(own.vocabulary)
        order = np.argsort(-np.bincount(kinds), kind="stable")
    return [
        Subset({"by": by, "subset": names[kind]}, None, arrays.row_sums(words, offsets) > 0, words)
        for kind in order
        for words in [kinds == kind]
    ]


def _of_label_in_chain(phrases: Spans, label: str) -> Subset:
    """The spans with this label anywhere in their unary chain, so one may be both S and VP."""
    labelled = phrases.keep(phrases.has_label(label.__eq__))
    return Subset({"by": "label", "subset": label}, lambda spans: spans.among(labelled))


def _commonest_labels(spans: Spans) -> list[str]:
    counts = np.bincount(spans.label, minlength=len(spans.labels))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return [spans.labels[label] for label in order]


def _of_label(label: str) -> Subset:
    return Subset({"by": "label", "subset": label}, lambda spans: spans.has_label(label.__eq__))


def _bin_name(low: int, stop: int) -> str:
    if stop == _BIN_STARTS[-1]:
        return f"{low}+"
    return f"{low}-{stop - 1}" if stop > low + 1 else str(low)


def _of_size(by: str, low: int, stop: int, lengths: Ints) -> Subset:
    columns = {"by": by, "subset": _bin_name(low, stop)}
    if by == "width":
        return Subset(columns, lambda spans: (low <= spans.widths) & (spans.widths < stop))
    sentences = (low <= lengths) & (lengths < stop)
    return Subset(
        columns, lambda spans: sentences[spans.sentence], sentences, None, range(low, stop)
    )
