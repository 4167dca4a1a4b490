"""Dependency accuracy: UAS, LAS, undirected, and NED (Schwartz and others 2011)."""

from typing import ClassVar

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.treebank import NO_HEAD
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.subsets import BY_WORD, Subset

NO_HEADS = (
    "the predictions have no heads; they come from a CoNLL file, or from an inducer that returns "
    "them, such as dmv"
)
_NO_RELATIONS = "LAS needs relations in both gold and the predictions, besides dep and root"
_PLACEHOLDERS = {"dep", "root", "_", "-", ""}


class Attachment(Metric):
    """The share of words with the right head: UAS, LAS, undirected and NED."""

    columns: ClassVar = {"directed": "UAS", "las": "LAS", "undirected": "undirected", "ned": "NED"}
    by = ("length", *BY_WORD)
    note = f"{_NO_RELATIONS}."

    def require_gold(self, split: Split) -> None:
        if split.corpus.heads is None:
            raise NotMeasurable(
                f"{split.corpus.name} has no gold heads; use a dependency treebank (CoNLL)"
            )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        """The right words under each score; then gold and predicted words, for LAS and the rest."""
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
        # Where the system cut its own words, each score is an F1 over the words of both sides.
        words = 1 + (1 if output.predicted_words is None else output.predicted_words)
        same = _same_relations(output)
        if same is None and self.key == "las":
            raise NotMeasurable(_NO_RELATIONS)
        las, labelled = (0, 0) if same is None else (directed & same, words)
        counted = np.ones(len(gold), bool) if subset.words is None else subset.words
        columns = (directed, las, undirected, ned, labelled, words)
        sums = [arrays.row_sums(column * counted, offsets) for column in columns]
        return subset.of_sentences(np.stack(sums, axis=1).astype(float))

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        scores = {
            key: ratio(200 * totals[..., place], totals[..., -1])
            for place, key in enumerate(Attachment.columns)
        }
        return scores | {"las": np.where(totals[..., -2] < totals[..., -1], np.nan, scores["las"])}


class Uas(Attachment):
    """As attachment, which UAS leads."""


class Las(Attachment):
    """As attachment, led by LAS: the share of words with the right head and relation."""

    columns: ClassVar = {"las": "LAS"} | Attachment.columns


def _same_relations(output: Output) -> Bools | None:
    corpus, predicted = output.split.corpus, output.parses.relations
    if predicted is None or (gold := corpus.relations) is None:
        return None
    gold = gold.take(output.split.rows)
    plain = str.lower if corpus.protocol.subtypes else lambda name: name.split(":")[0]
    gold, predicted = gold.map(plain), predicted.map(plain)
    # UD's scorer takes placeholders for relations, and conll18 must equal it.
    is_unlabelled = any(_PLACEHOLDERS.issuperset(side.vocabulary) for side in (gold, predicted))
    if is_unlabelled and corpus.protocol.subtypes:
        return None
    same: Bools = gold.ids == predicted.ids_in(gold.vocabulary)
    return same


def as_pairs(heads: Ints | None, lengths: Ints, directed: bool = True) -> Spans:
    """Each word's arc as a pair of numbers, so that what compares spans can compare heads.

    Both sides then have one pair for each word, so their F1 is the share of equal arcs.
    """
    if heads is None:
        raise NotMeasurable(NO_HEADS)
    ends = np.stack([arrays.ranges(0 * lengths, lengths), heads]) - NO_HEAD
    one, other = ends if directed else np.sort(ends, axis=0)
    return Spans.unlabelled(one, other, arrays.offsets_of(lengths))
