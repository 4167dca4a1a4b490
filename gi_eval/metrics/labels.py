"""How well induced labels and word classes stand for gold's (Rosenberg and Hirschberg 2007).

The table of gold against induced labels can have a million cells, and differs between systems.
So each span carries its own term of every sum over that table, and a sentence needs only seven
numbers. Intervals and tests thus hold the table fixed, as estimated from all the sentences.
"""

from collections import Counter
from typing import ClassVar

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.splits import Split
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.subsets import WHOLE, Subset

_FEW_BRACKETS = 20


class Labels(Metric):
    """How well induced categories match gold labels, on the spans that both trees have."""

    columns: ClassVar = {
        "many_to_one": "many-to-one",
        "homogeneity": "homogeneity",
        "completeness": "completeness",
        "v_measure": "V-measure",
        "recall_homogeneity": "recall-homogeneity",
    }
    by = ("length", "width")
    note = (
        "Labels are scored on the spans that a system shares with gold. Many-to-one and "
        "homogeneity rise with the number of induced categories; V-measure allows for that."
    )

    def require_gold(self, split: Split) -> None:
        if not _has_labels(split.corpus.gold):
            raise NotMeasurable(f"the gold brackets of {split.corpus.name} have no labels")

    def statistics(self, output: Output, subset: Subset) -> Floats:
        if output.spans.total and not _has_labels(output.spans):
            raise NotMeasurable("the predicted brackets have no labels")
        gold, shared, induced = _paired(output, subset)
        if not shared.total:
            raise NotMeasurable("no predicted bracket is also a gold one")
        terms = _clustering_terms(shared.label, induced.label)
        sums = [np.bincount(shared.sentence, term, len(gold)) for term in terms]
        return subset.of_sentences(np.stack([gold.counts, shared.counts, *sums], axis=1))

    def caveat(self, output: Output) -> str:
        labels = output.spans.label
        if 2 * len(np.unique(labels)) > len(labels) > _FEW_BRACKETS:
            return "Where most brackets have a label of their own, many-to-one says nothing"
        if len(labels) < 2 or (labels != labels[0]).any():
            return ""
        return "Where all brackets have one label, the label scores say nothing about the system"

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        gold, shared, mapped, *entropies = np.moveaxis(totals, -1, 0)
        homogeneity, completeness, v_measure = _v_measure(*entropies)
        return {
            "many_to_one": 100 * ratio(mapped, shared),
            "homogeneity": 100 * homogeneity,
            "completeness": 100 * completeness,
            "v_measure": 100 * v_measure,
            "recall_homogeneity": 100 * ratio(shared, gold) * homogeneity,
        }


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
        rows = np.arange(len(classes))
        rows = rows if subset.sentences is None else rows[subset.sentences]
        if not len(rows):
            return np.zeros((0, 6))
        tags, classes = output.split.tokens("tags").take(rows), classes.take(rows)
        sentence, terms = arrays.owners(tags.offsets), _clustering_terms(tags.ids, classes.ids)
        return np.stack([tags.lengths, *(np.bincount(sentence, t, len(rows)) for t in terms)], 1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        words, mapped, *entropies = np.moveaxis(totals, -1, 0)
        *_, v_measure = _v_measure(*entropies)
        return {"class_many_to_one": 100 * ratio(mapped, words), "class_v_measure": 100 * v_measure}


def label_counts(output: Output) -> dict[str, dict[str, int]]:
    """For each induced category, how many of its matched brackets have each gold label."""
    _, shared, induced = _paired(output, WHOLE)
    counts: dict[str, dict[str, int]] = {}
    pairs = Counter(zip(induced.label.tolist(), shared.label.tolist(), strict=True))
    for (category, label), count in pairs.items():
        counts.setdefault(induced.labels[category], {})[shared.labels[label]] = count
    return counts


def _paired(output: Output, subset: Subset) -> tuple[Spans, Spans, Spans]:
    """The gold spans; those of them that are predicted; and the same with their induced labels."""
    # Of equal spans the first stays, which in a unary chain is the top one.
    gold, predicted = (subset.of_spans(s).distinct() for s in (output.split.gold, output.spans))
    return gold, gold.keep(gold.among(predicted)), predicted.keep(predicted.among(gold))


def _clustering_terms(gold: Ints, induced: Ints) -> list[Floats | Bools]:
    """For each item: whether its category's commonest gold label is its own, and its terms of
    the entropies H(gold), H(gold | induced), H(induced) and H(induced | gold)."""
    width = int(gold.max()) + 1
    cells, cell, sizes = np.unique(
        induced.astype(np.int64) * width + gold, return_inverse=True, return_counts=True
    )
    largest_first = np.lexsort((-sizes, cells // width))
    is_commonest = np.zeros(len(cells), bool)
    is_commonest[largest_first] = np.diff(cells[largest_first] // width, prepend=-1) != 0
    with_gold, with_induced = np.bincount(gold)[gold], np.bincount(induced)[induced]
    return [
        is_commonest[cell],
        np.log(len(gold) / with_gold),
        np.log(with_induced / sizes[cell]),
        np.log(len(gold) / with_induced),
        np.log(with_gold / sizes[cell]),
    ]


def _v_measure(
    of_gold: Floats, given_induced: Floats, of_induced: Floats, given_gold: Floats
) -> tuple[Floats, Floats, Floats]:
    """Homogeneity, completeness and their harmonic mean, from the totals of the four entropies."""
    homogeneity = np.clip(1 - ratio(given_induced, of_gold), 0, 1)
    completeness = np.clip(1 - ratio(given_gold, of_induced), 0, 1)
    mean = 2 * ratio(homogeneity * completeness, homogeneity + completeness)
    return homogeneity, completeness, mean


def _has_labels(spans: Spans) -> bool:
    return bool(spans.has_label(lambda label: label not in ("", NO_LABEL)).any())
