"""Which predicted brackets match or cross gold ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.protocol.rules import Protocol
from gi_eval.data.spans import Spans
from gi_eval.metrics.counts import Counts
from gi_eval.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class Match:
    gold: Spans
    predicted: Spans
    found: Bools  # for each gold bracket
    correct: Bools  # for each predicted one
    crossing: Bools  # likewise

    @classmethod
    def under(cls, protocol: Protocol, gold: Spans, predicted: Spans) -> "Match":
        return cls.of(gold, predicted, protocol.same_label if protocol.labelled else None)

    @classmethod
    def of(
        cls, gold: Spans, predicted: Spans, same_label: Callable[[str, str], bool] | None = None
    ) -> "Match":
        """Each gold bracket, in order, takes the first equal prediction that is still free."""
        agrees = np.ones((0, 0), bool)
        if same_label:
            pairs = [same_label(g, p) for g in gold.labels for p in predicted.labels]
            agrees = np.array(pairs, bool).reshape(len(gold.labels), len(predicted.labels))
        found = np.zeros(gold.total, bool)
        correct, crossing = np.zeros((2, predicted.total), bool)
        _match(_arrays(gold), _arrays(predicted), agrees, found, correct, crossing)
        return cls(gold, predicted, found, correct, crossing)

    def counts(self, gold_in: Bools | None = None, predicted_in: Bools | None = None) -> Counts:
        """Per sentence, over all brackets or over those marked."""
        gold, found = _within(self.gold, self.found, gold_in)
        predicted, crossing = _within(self.predicted, self.crossing, predicted_in)
        return Counts(found, gold, predicted, crossing)


def _within(spans: Spans, marked: Bools, within: Bools | None) -> tuple[Ints, Ints]:
    """How many of each sentence's spans are `within`, and how many of those are `marked`."""
    if within is None:
        return spans.counts, arrays.row_sums(marked, spans.offsets)
    return arrays.row_sums(within, spans.offsets), arrays.row_sums(marked & within, spans.offsets)


def _arrays(spans: Spans) -> tuple[Ints, Ints, Ints, Ints]:
    return spans.offsets, spans.begin, spans.end, spans.label


@kernel
def _match(
    gold: tuple[Ints, Ints, Ints, Ints],
    predicted: tuple[Ints, Ints, Ints, Ints],
    agrees: Bools,
    found: Bools,
    correct: Bools,
    crossing: Bools,
) -> None:
    """An empty `agrees` ignores labels."""
    gold_offsets, gold_begin, gold_end, gold_label = gold
    offsets, begins, ends, labels = predicted
    for sentence in range(len(offsets) - 1):
        for g in range(gold_offsets[sentence], gold_offsets[sentence + 1]):
            left, right = gold_begin[g], gold_end[g]
            for p in range(offsets[sentence], offsets[sentence + 1]):
                begin, end = begins[p], ends[p]
                if begin != left or end != right:
                    from_left = (begin < left) & (left < end) & (end < right)
                    crossing[p] |= from_left | ((left < begin) & (begin < right) & (right < end))
                elif found[g] or correct[p]:
                    continue
                elif agrees.size == 0 or agrees[gold_label[g], labels[p]]:
                    found[g] = correct[p] = True
