"""Dependency accuracy: directed, undirected, and NED (Schwartz and others 2011)."""

from typing import ClassVar

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.treebank import NO_HEAD
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.subsets import BY_WORD, Subset

NO_HEADS = (
    "the predictions have no heads; they come from a CoNLL file, or from an inducer that returns "
    "them, such as dmv"
)


class Attachment(Metric):
    """The share of words with the right head: directed, undirected and NED."""

    columns: ClassVar = {"directed": "directed", "undirected": "undirected", "ned": "NED"}
    by = ("length", *BY_WORD)

    def require_gold(self, split: Split) -> None:
        if split.corpus.heads is None:
            raise NotMeasurable(
                f"{split.corpus.name} has no gold heads; use a dependency treebank (CoNLL)"
            )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        gold, predicted, lengths = output.split.heads, output.parses.heads, output.split.lengths
        if gold is None or predicted is None:
            raise NotMeasurable(NO_HEADS)
        offsets = arrays.offsets_of(lengths)
        start = np.repeat(offsets[:-1], lengths)
        word = np.arange(len(gold)) - start
        directed = predicted == gold
        undirected = directed | ((predicted >= 0) & (gold[start + predicted.clip(0)] == word))
        grandparent = np.where(gold >= 0, gold[start + gold.clip(0)], NO_HEAD)
        ned = undirected | ((predicted == grandparent) & (predicted != NO_HEAD))
        counted = np.ones(len(gold), bool) if subset.words is None else subset.words
        sums = [arrays.row_sums(e & counted, offsets) for e in (directed, undirected, ned, counted)]
        return subset.of_sentences(np.stack(sums, axis=1).astype(float))

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {
            key: 100 * ratio(totals[..., place], totals[..., -1])
            for place, key in enumerate(self.columns)
        }


def as_pairs(heads: Ints | None, lengths: Ints, directed: bool = True) -> Spans:
    """Each word's arc as a pair of numbers, so that what compares spans can compare heads.

    Both sides then have one pair for each word, so their F1 is the share of equal arcs.
    """
    if heads is None:
        raise NotMeasurable(NO_HEADS)
    ends = np.stack([arrays.ranges(0 * lengths, lengths), heads]) - NO_HEAD
    one, other = ends if directed else np.sort(ends, axis=0)
    return Spans.unlabelled(one, other, arrays.offsets_of(lengths))
