"""Charts of spans, and the binary tree whose spans have the greatest total score.

A chart holds one value for every span of every sentence, in one flat array.
The span (begin, end) of a sentence, with 0 <= begin <= end <= length, has the cell
`offsets[sentence] + end * (end + 1) // 2 + begin`. Kernels repeat this formula.
"""

from itertools import pairwise

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.runtime import limits
from gi_eval.runtime.kernels import kernel
from gi_eval.runtime.seeds import stream
from gi_eval.runtime.threads import thread_map

# About ten milliseconds of a cubic loop: enough to outweigh handing it to a thread.
_BATCH_WORK = 20_000_000
_TIE_BREAK = 1e-9


class Chart:
    def __init__(self, lengths: Ints) -> None:
        self.lengths = lengths.astype(np.int64)
        self.offsets = arrays.offsets_of((self.lengths + 1) * (self.lengths + 2) // 2)
        self.size = int(self.offsets[-1])
        if self.size > limits.CHART_CELLS:
            raise InputError(
                f"these sentences have {self.size:,} spans, past the limit of "
                f"{limits.CHART_CELLS:,}; use fewer of them, or --max-length"
            )

    def cell(self, sentence: Ints, begin: Ints | int, end: Ints) -> Ints:
        return self.offsets[sentence] + end * (end + 1) // 2 + begin

    def cells_of(self, spans: Spans) -> Ints:
        return self.cell(spans.sentence, spans.begin, spans.end)

    def spans_at(self, cells: Ints) -> Spans:
        """The spans of `cells`, which must be grouped by sentence in rising order."""
        sentence = np.searchsorted(self.offsets, cells, side="right") - 1
        local = cells - self.offsets[sentence]
        end = ((np.sqrt(8 * local + 1) - 1) / 2).astype(np.int64)
        counts = np.bincount(sentence, minlength=len(self.lengths))
        return Spans.unlabelled(local - end * (end + 1) // 2, end, arrays.offsets_of(counts))

    def all_spans(self) -> Spans:
        """The span of every cell, empty ones included."""
        end, begin = np.tril_indices(int(self.lengths.max(initial=0)) + 1)
        local = arrays.ranges(np.zeros_like(self.lengths), np.diff(self.offsets))
        return Spans.unlabelled(
            begin.astype(np.int32)[local], end.astype(np.int32)[local], self.offsets
        )


def without_overlong(sentences: Strings) -> Strings:
    """The sentences, with an empty one in place of each that is too long for a cubic loop."""
    is_short = sentences.lengths <= limits.CUBIC_WORDS
    if is_short.all():
        return sentences
    return sentences.keep_tokens(np.repeat(is_short, sentences.lengths))


def right_branch(parsed: Spans, sentences: Strings, failed: Bools) -> Spans:
    """`parsed`, with a right-branching tree for each sentence that `failed` to get one."""
    fallback = Spans.unlabelled(*binary_nodes(sentences.lengths))
    return parsed.union(fallback.keep(failed[fallback.sentence]))


def cubic_batches(lengths: Ints, weight: int = 1) -> list[tuple[int, int]]:
    """Runs of sentences (first, stop) that each take about as long in a cubic loop."""
    batch = np.cumsum(lengths.astype(np.int64) ** 3 * weight) // _BATCH_WORK
    cuts = np.flatnonzero(np.diff(batch)) + 1
    return list(pairwise([0, *cuts.tolist(), len(lengths)]))


def best_trees(chart: Chart, scores: Floats, seed: int) -> Spans:
    """The best binary trees. Ties go to a seeded choice: a fixed rule would favour one side."""
    noisy = stream(seed, "ties").random(chart.size)
    noisy *= _TIE_BREAK
    noisy += scores
    offsets = arrays.offsets_of(np.maximum(chart.lengths - 1, 0))
    begin, end = np.empty((2, offsets[-1]), np.int32)

    def decode(batch: tuple[int, int]) -> None:
        _viterbi(*batch, chart.lengths, chart.offsets, noisy, offsets, begin, end)

    thread_map(decode, cubic_batches(chart.lengths), "decoding")
    return Spans.unlabelled(begin, end, offsets)


@kernel
def _viterbi(
    first: int,
    stop: int,
    lengths: Ints,
    cells: Ints,
    scores: Floats,
    offsets: Ints,
    begins: Ints,
    ends: Ints,
) -> None:
    """CKY over the sentences `first` to `stop`, whose `lengths` are [sentence].

    `cells` [sentence + 1] index `scores` [cell], and `offsets` the output `begins`, `ends` [node].
    """
    for sentence in range(first, stop):
        length = lengths[sentence]
        if length < 2:
            continue
        best = np.zeros((length + 1, length + 1))
        split = np.zeros((length + 1, length + 1), np.int32)
        for end in range(2, length + 1):
            for begin in range(end - 2, -1, -1):
                top, top_split = -np.inf, begin + 1
                for middle in range(begin + 1, end):
                    total = best[begin, middle] + best[end, middle]
                    if total > top:
                        top, top_split = total, middle
                top += scores[cells[sentence] + end * (end + 1) // 2 + begin]
                # Stored on both sides of the diagonal, so that the inner loop reads along rows.
                best[begin, end] = best[end, begin] = top
                split[begin, end] = top_split
        # The output doubles as the queue of spans still to be split.
        written = offsets[sentence]
        begins[written], ends[written] = 0, length
        for item in range(offsets[sentence], offsets[sentence + 1]):
            middle = split[begins[item], ends[item]]
            if middle - begins[item] > 1:
                written += 1
                begins[written], ends[written] = begins[item], middle
            if ends[item] - middle > 1:
                written += 1
                begins[written], ends[written] = middle, ends[item]


def binary_nodes(lengths: Ints) -> tuple[Ints, Ints, Ints]:
    """For each node of a binary tree of each sentence: its number and the length; and offsets."""
    counts = np.maximum(lengths - 1, 0)
    numbers = arrays.ranges(np.zeros_like(counts), counts)
    return numbers, np.repeat(lengths, counts), arrays.offsets_of(counts)
