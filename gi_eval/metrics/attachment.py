"""Dependency accuracy: directed, undirected, and NED (Schwartz and others 2011)."""

from typing import ClassVar

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats
from gi_eval.data.splits import Split
from gi_eval.data.treebank import NO_HEAD
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.subsets import Subset


class Attachment(Metric):
    """The share of words with the right head: directed, undirected and NED."""

    columns: ClassVar = {"directed": "directed", "undirected": "undirected", "ned": "NED"}
    by = ("length",)

    def require_gold(self, split: Split) -> None:
        if split.corpus.heads is None:
            raise NotMeasurable(
                f"{split.corpus.name} has no gold heads; use a dependency treebank (CoNLL)"
            )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        gold, predicted, lengths = output.split.heads, output.parses.heads, output.split.lengths
        if gold is None or predicted is None:
            raise NotMeasurable(
                "the predictions have no heads; they come from a CoNLL file, or from an inducer "
                "that returns them, such as head-next"
            )
        offsets = arrays.offsets_of(lengths)
        start = np.repeat(offsets[:-1], lengths)
        word = np.arange(len(gold)) - start
        directed = predicted == gold
        undirected = directed | ((predicted >= 0) & (gold[start + predicted.clip(0)] == word))
        grandparent = np.where(gold >= 0, gold[start + gold.clip(0)], NO_HEAD)
        ned = undirected | ((predicted == grandparent) & (predicted != NO_HEAD))
        right = [arrays.row_sums(each, offsets) for each in (directed, undirected, ned)]
        return subset.of_sentences(np.stack([*right, lengths], axis=1).astype(float))

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {
            key: 100 * ratio(totals[..., place], totals[..., -1])
            for place, key in enumerate(self.columns)
        }
