"""How well induced word classes stand for the gold tags."""

from typing import ClassVar

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats
from gi_eval.data.splits import Split
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.labels import clustering_terms, homogeneity_and_completeness
from gi_eval.metrics.subsets import Subset


class Classes(Metric):
    """How well induced word classes match gold tags: many-to-one and V-measure. Needs no trees."""

    columns: ClassVar = {
        "class_many_to_one": "class many-to-one",
        "class_v_measure": "class V-measure",
    }
    needs_trees = False
    by = ("length",)
    note = (
        "Word classes are scored on tokens. Many-to-one rises with the number of classes; "
        "V-measure allows for that."
    )

    def require_gold(self, split: Split) -> None:
        if split.corpus.tags is None:
            raise NotMeasurable(f"{split.corpus.name} has no gold tags")

    def statistics(self, output: Output, subset: Subset) -> Floats:
        if (classes := output.parses.classes) is None:
            raise NotMeasurable("it takes a system that gives word classes, such as inside-outside")
        rows = (
            np.arange(len(classes)) if subset.sentences is None else subset.sentences.nonzero()[0]
        )
        if not len(rows):
            return np.zeros((0, 6))
        tags, classes = output.split.tokens("tags").take(rows), classes.take(rows)
        sentence, terms = arrays.owners(tags.offsets), clustering_terms(tags.ids, classes.ids)
        return np.stack([tags.lengths, *(np.bincount(sentence, t, len(rows)) for t in terms)], 1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        words, mapped, *entropies = np.moveaxis(totals, -1, 0)
        homogeneity, completeness = homogeneity_and_completeness(*entropies)
        return {
            "class_many_to_one": 100 * ratio(mapped, words),
            "class_v_measure": 200 * ratio(homogeneity * completeness, homogeneity + completeness),
        }
