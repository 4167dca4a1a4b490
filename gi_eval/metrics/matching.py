"""Which predicted brackets match or cross gold ones, and the scores of their counts (0 to 100)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.protocol import Protocol
from gi_eval.data.spans import Spans
from gi_eval.runtime.kernels import kernel


def f1(matched: ArrayLike, brackets: ArrayLike) -> Floats:
    """F1 in per cent, from the numbers of matched and of all brackets.

    `brackets` counts gold and predicted together. Nothing to find and nothing found is 100.

    >>> f1([1, 0, 0], [4, 3, 0]).tolist()
    [50.0, 0.0, 100.0]
    """
    total = np.asarray(brackets)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(total > 0, 200 * np.asarray(matched) / total, 100.0)


class Counts(NamedTuple):
    matched: Ints
    gold: Ints
    predicted: Ints
    crossing: Ints

    def take(self, sentences: Ints | Bools) -> "Counts":
        return Counts(*(column[sentences] for column in self))

    @property
    def brackets(self) -> Ints:
        return self.gold + self.predicted

    @property
    def precision(self) -> float:
        return self._share_of(self.predicted)

    @property
    def recall(self) -> float:
        return self._share_of(self.gold)

    @property
    def f1(self) -> float:
        return float(f1(self.matched.sum(), self.brackets.sum()))

    @property
    def sentence_f1(self) -> float:
        return float(f1(self.matched, self.brackets).mean())

    @property
    def exact_match(self) -> float:
        return 100 * float(np.mean(2 * self.matched == self.brackets))

    def _share_of(self, side: Ints) -> float:
        total = int(side.sum())
        return 100 * int(self.matched.sum()) / total if total else self.f1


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
        """Match predicted brackets with gold ones.

        Each gold bracket, in order, takes the first equal prediction that is still free.
        """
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
