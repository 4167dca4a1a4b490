"""Metrics of brackets: F1 over the corpus, F1 of each sentence, and which way trees lean."""

from typing import ClassVar

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.matching import f1
from gi_eval.metrics.subsets import Subset


class F1(Metric):
    """Bracket F1 from the counts of all sentences together."""

    columns: ClassVar = {"f1": "F1"}

    def statistics(self, output: Output, subset: Subset) -> Floats:
        counts = subset.counts(output.match)
        return np.stack([counts.matched, counts.brackets], axis=1).astype(float)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {"f1": f1(totals[..., 0], totals[..., 1])}


class SentenceF1(Metric):
    """The mean of each sentence's bracket F1, as most papers on unsupervised parsing report."""

    columns: ClassVar = {"sentence_f1": "sentence F1"}
    by = ("length",)

    def statistics(self, output: Output, subset: Subset) -> Floats:
        counts = subset.counts(output.match)
        scores = f1(counts.matched, counts.brackets)
        return np.stack([scores, np.ones_like(scores)], axis=1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {"sentence_f1": ratio(totals[..., 0], totals[..., 1])}


class Branching(Metric):
    """How far the trees lean right (up to 100) or left (down to -100), beside gold's figure."""

    columns: ClassVar = {"right_branching": "right branching", "gold_right_branching": "gold's"}
    higher_is_better = None
    limits = (-100, 100)
    by = ("length", "width")
    note = (
        "right branching: the percentage of splits with a one-word left child, less the "
        "percentage with a one-word right child."
    )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        split = output.split
        columns = [c for s in (output.spans, split.gold) for c in _lean(s, split.lengths, subset)]
        if not (columns[1].any() and columns[3].any()):
            raise NotMeasurable("gold or the prediction has no split there")
        return subset.of_sentences(np.stack(columns, axis=1).astype(float))

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {
            "right_branching": 100 * ratio(totals[..., 0], totals[..., 1]),
            "gold_right_branching": 100 * ratio(totals[..., 2], totals[..., 3]),
        }


def _lean(spans: Spans, lengths: Ints, subset: Subset) -> tuple[Ints, Ints]:
    """For each sentence, its one-word left children less its right ones, and its splits.

    A split is a span of two words or more, the whole sentence too, whatever the protocol.
    """
    splits = spans.union(Spans.whole(lengths)).distinct()
    splits = splits.keep(splits.widths > 1)
    counted = subset.holds(splits) if subset.holds else np.ones(splits.total, bool)
    start = arrays.offsets_of(lengths)[splits.sentence]
    left, right = (
        arrays.row_sums(counted & _is_narrowest(start + edge, splits.widths), splits.offsets)
        for edge in (splits.begin, splits.end - 1)
    )
    return left - right, arrays.row_sums(counted, splits.offsets)


def _is_narrowest(word: Ints, widths: Ints) -> Bools:
    """Among the splits with a word at one edge, the narrowest has that word as a child."""
    least = np.full(word.max(initial=0) + 1, widths.max(initial=0))
    np.minimum.at(least, word, widths)
    narrowest: Bools = widths == least[word]
    return narrowest
