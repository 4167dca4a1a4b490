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

# Offsets, begins, ends and labels.
# The offsets [sentence + 1], and the begins, ends and labels [span].
_SpanArrays = tuple[Ints, Ints, Ints, Ints]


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
        correct = np.zeros(predicted.total, bool)
        _match(_arrays(gold), _arrays(predicted), agrees, found, correct)
        return cls(gold, predicted, found, correct, crosses(predicted, gold))

    def counts(self, gold_in: Bools | None = None, predicted_in: Bools | None = None) -> Counts:
        """Per sentence, over all brackets or over those marked."""
        gold, found = _within(self.gold, self.found, gold_in)
        predicted, crossing = _within(self.predicted, self.crossing, predicted_in)
        return Counts(found, gold, predicted, crossing)


def crosses(spans: Spans, others: Spans) -> Bools:
    """For each span, whether one of `others` overlaps it and neither holds the other."""
    crossing = np.zeros(spans.total, bool)
    _cross(_arrays(spans), _arrays(others), crossing, int(spans.end.max(initial=0)))
    return crossing


def _within(spans: Spans, marked: Bools, within: Bools | None) -> tuple[Ints, Ints]:
    """How many of each sentence's spans are `within`, and how many of those are `marked`."""
    if within is None:
        return spans.counts, arrays.row_sums(marked, spans.offsets)
    return arrays.row_sums(within, spans.offsets), arrays.row_sums(marked & within, spans.offsets)


def _arrays(spans: Spans) -> _SpanArrays:
    return spans.offsets, spans.begin, spans.end, spans.label


@kernel
def _match(
    gold: _SpanArrays, predicted: _SpanArrays, agrees: Bools, found: Bools, correct: Bools
) -> None:
    """Pair equal spans one to one, setting `found` [gold span] and `correct` [predicted span].

    `agrees` is [gold label, predicted label]; an empty one ignores labels.
    """
    gold_offsets, gold_begin, gold_end, gold_label = gold
    offsets, begins, ends, labels = predicted
    for sentence in range(len(offsets) - 1):
        first, stop = np.uint64(offsets[sentence]), np.uint64(offsets[sentence + 1])
        for g in range(gold_offsets[sentence], gold_offsets[sentence + 1]):
            left, right = gold_begin[g], gold_end[g]
            for p in range(first, stop):
                if (begins[p] != left) | (ends[p] != right) | correct[p]:
                    continue
                if agrees.size == 0 or agrees[gold_label[g], labels[p]]:
                    found[g] = correct[p] = True
                    break


@kernel
def _cross(spans: _SpanArrays, others: _SpanArrays, crossing: Bools, longest: int) -> None:
    """Set `crossing` [span] where another leads out of a span from between two of its words."""
    offsets, begins, ends, _ = spans
    other_offsets, other_begins, other_ends, _ = others
    # For each place, how far the spans that begin or end there reach to either side.
    leftmost, rightmost = np.empty(longest + 1, np.int32), np.empty(longest + 1, np.int32)
    for sentence in range(len(offsets) - 1):
        own, last = range(offsets[sentence], offsets[sentence + 1]), 0
        for span in own:
            last = max(last, ends[span])
        for place in range(last + 1):
            leftmost[place] = rightmost[place] = place
        for other in range(other_offsets[sentence], other_offsets[sentence + 1]):
            begin, end = other_begins[other], other_ends[other]
            rightmost[min(begin, last)] = max(rightmost[min(begin, last)], end)
            leftmost[min(end, last)] = min(leftmost[min(end, last)], begin)
        for span in own:
            begin, end, leads_out = begins[span], ends[span], False
            for place in range(np.uint64(begin + 1), np.uint64(end)):
                leads_out |= (leftmost[place] < begin) | (rightmost[place] > end)
            crossing[span] = leads_out
