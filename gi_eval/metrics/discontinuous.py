"""Phrases as sets of words, as disco-dop's evaluator scores them."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from gi_eval.data.arrays import Floats
from gi_eval.data.gaps import Phrase
from gi_eval.data.protocol import Protocol
from gi_eval.metrics.base import Metric, Output, ratio
from gi_eval.metrics.matching import f1
from gi_eval.metrics.subsets import Subset


class Discontinuous(Metric):
    """F1 over phrases as sets of words, and the scores of those that have a gap."""

    columns: ClassVar = {
        "all_f1": "all F1",
        "gap_f1": "gap F1",
        "gap_precision": "gap P",
        "gap_recall": "gap R",
        "gap_gold": "gold gaps",
    }
    counts = ("gap_gold",)
    by = ("length",)
    note = (
        "all F1 is over all phrases, as sets of words. The gap columns are over those with a gap, "
        "and are empty where gold has none. Other counts and scores are of contiguous brackets."
    )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        split, brackets = output.split, output.match.counts()
        gold, predicted, protocol = split.corpus.gapped, output.parses.gapped, split.corpus.protocol
        gaps = np.zeros((len(split), 3))
        for place, row in enumerate(split.rows.tolist() if gold or predicted else ()):
            own = protocol.gapped(predicted[place]) if predicted else ()
            gaps[place] = _counts(protocol, gold[row] if gold else (), own)
        return subset.of_sentences(np.column_stack([brackets.matched, brackets.brackets, gaps]))

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        contiguous, brackets, matched, gold, predicted = np.moveaxis(totals, -1, 0)
        of_gaps = {
            "gap_f1": f1(matched, gold + predicted),
            "gap_precision": 100 * ratio(matched, predicted),
            "gap_recall": 100 * ratio(matched, gold),
            "gap_gold": gold,
        }
        of_all = {"all_f1": f1(contiguous + matched, brackets + gold + predicted)}
        return of_all | {key: np.where(gold > 0, value, np.nan) for key, value in of_gaps.items()}


def _counts(protocol: Protocol, gold: Sequence[Phrase], predicted: Sequence[Phrase]) -> list[int]:
    """Matched, gold and predicted. As with brackets, only EVALB counts one set of words twice."""
    if protocol.whole_sentence != "as written":
        gold, predicted = (list(dict(reversed(side)).items()) for side in (gold, predicted))
    free = list(predicted)
    for words, label in gold:
        for phrase in free:
            if phrase[0] == words and protocol.same_label(label, phrase[1]):
                free.remove(phrase)
                break
    return [len(predicted) - len(free), len(gold), len(predicted)]
