"""The random baseline."""

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.inducers.base import BuiltIn
from gi_eval.runtime.kernels import kernel
from gi_eval.runtime.seeds import stream


class Random(BuiltIn):
    """A binary tree drawn uniformly from all those of the sentence's length."""

    learns = False

    def fit(self, sentences: Strings, seed: int = 0) -> None:
        self.seed = seed

    def parse(self, sentences: Strings) -> Spans:
        offsets = arrays.offsets_of(np.maximum(sentences.lengths - 1, 0))
        # shapes[n] counts the trees over n + 1 words, over 4^n so that it cannot overflow.
        steps = np.arange(1, sentences.lengths.max(initial=0) + 1)
        shapes = np.append(1.0, np.cumprod((2 * steps - 1) / (2 * steps + 2)))
        draws = stream(self.seed, "trees").random(int(offsets[-1]))
        begin, end = np.empty((2, len(draws)), np.int32)
        _split(offsets, shapes, draws, begin, end)
        return Spans.unlabelled(begin, end, offsets)


@kernel
def _split(offsets: Ints, shapes: Floats, draws: Floats, begins: Ints, ends: Ints) -> None:
    """Choose each split point in proportion to the number of trees that have it."""
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        if first < stop:
            begins[first], ends[first] = 0, stop - first + 1
        for node in range(first, stop):
            begin, end = begins[node], ends[node]
            mass = draws[node] * 4 * shapes[end - begin - 1]
            for middle in range(begin + 1, end):
                mass -= shapes[middle - begin - 1] * shapes[end - middle - 1]
                if mass < 0:
                    break
            # Parents come before children, and a subtree over w words has w - 1 nodes.
            if middle - begin > 1:
                begins[node + 1], ends[node + 1] = begin, middle
            if end - middle > 1:
                begins[node + middle - begin], ends[node + middle - begin] = middle, end
