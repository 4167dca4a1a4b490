"""Baselines that learn nothing: fixed shapes of tree, random trees, and the oracle."""

from dataclasses import replace
from functools import cache

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InducerError
from gi_eval.inducers.base import BuiltIn
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.shared.charts import Chart, best_trees, binary_nodes
from gi_eval.runtime.kernels import kernel
from gi_eval.runtime.seeds import stream


class _Baseline(BuiltIn):
    """An inducer that takes nothing from training but a seed."""

    learns = False

    def fit(self, sentences: Strings, seed: int = 0) -> None:
        self.seed = seed


class Left(_Baseline):
    """Left branching: (((a b) c) d)."""

    def parse(self, sentences: Strings) -> Spans:
        depth, length, offsets = binary_nodes(sentences.lengths)
        return Spans.unlabelled(np.zeros_like(depth), length - depth, offsets)


class Right(_Baseline):
    """Right branching: (a (b (c d)))."""

    def parse(self, sentences: Strings) -> Spans:
        return Spans.unlabelled(*binary_nodes(sentences.lengths))


class Balanced(_Baseline):
    """Each span is halved, and the odd word goes right: ((a b) (c (d e)))."""

    def parse(self, sentences: Strings) -> Spans:
        lengths, which = np.unique(sentences.lengths, return_inverse=True)
        return Spans.from_lists(_halves(length) for length in lengths.tolist()).take(which)


@cache
def _halves(length: int) -> tuple[tuple[int, int], ...]:
    if length < 2:
        return ()
    middle = length // 2
    right = ((begin + middle, end + middle) for begin, end in _halves(length - middle))
    return ((0, length), *_halves(middle), *right)


class HeadNext(_Baseline):
    """Each word's head is the next word, and the last is the root. Its subtrees branch left."""

    def parse(self, sentences: Strings) -> Parses:
        following = _positions(sentences) + 1
        is_last = following == np.repeat(sentences.lengths, sentences.lengths)
        return Parses(Left().parse(sentences), np.where(is_last, -1, following))


class HeadPrevious(_Baseline):
    """Each word's head is the word before, and the first is the root. Its subtrees branch right."""

    def parse(self, sentences: Strings) -> Parses:
        return Parses(Right().parse(sentences), _positions(sentences) - 1)


def _positions(sentences: Strings) -> Ints:
    return arrays.ranges(np.zeros_like(sentences.lengths), sentences.lengths).astype(np.int32)


class Random(_Baseline):
    """A binary tree drawn uniformly from all those of the sentence's length."""

    uses_seed = True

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
    """Choose each split point in proportion to the number of trees that have it.

    `offsets` [sentence + 1] index `draws`, `begins` and `ends` [node]; `shapes` is [width - 1].
    """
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


class HeadRandom(_Baseline):
    """A projective dependency tree drawn uniformly from all those of the sentence's length."""

    uses_seed = True

    def parse(self, sentences: Strings) -> Parses:
        # The numbers of trees, and of rows of trees, over n words; times (4/27)^n against overflow.
        trees, rows = np.zeros((2, sentences.lengths.max(initial=0) + 1))
        rows[0] = 1
        for n in range(1, len(rows)):
            trees[n] = 4 / 27 * (rows[:n] * rows[n - 1 :: -1]).sum()
            rows[n] = (trees[1 : n + 1] * rows[n - 1 :: -1]).sum()
        draws = stream(self.seed, "heads").random((len(sentences.ids), 2))
        heads = np.empty(len(draws), np.int32)
        _attach(sentences.offsets, trees, rows, draws, heads)
        return Parses(Spans.empty(len(sentences)), heads)


@kernel
def _attach(offsets: Ints, trees: Floats, rows: Floats, draws: Floats, heads: Ints) -> None:
    """Take the first tree off a row of siblings, then choose its root; each in proportion.

    `offsets` [sentence + 1] index `heads` [token]. `draws` is [token, 2], and the counts `trees`
    and `rows` are [width].
    """
    drawn = 0
    for sentence in range(len(offsets) - 1):
        waiting = [(0, offsets[sentence + 1] - offsets[sentence], -1)]
        while waiting:
            begin, stop, parent = waiting.pop()
            if begin == stop:
                continue
            end, mass = stop if parent < 0 else begin + 1, draws[drawn, 0] * rows[stop - begin]
            while end < stop and mass >= trees[end - begin] * rows[stop - end]:
                mass, end = mass - trees[end - begin] * rows[stop - end], end + 1
            mass = draws[drawn, 1] * trees[end - begin] * 27 / 4
            for root in range(begin, end):
                mass -= rows[root - begin] * rows[end - root - 1]
                if mass < 0:
                    break
            heads[offsets[sentence] + root], drawn = parent, drawn + 1
            waiting.extend([(begin, root, root), (root + 1, end, root), (end, stop, parent)])


class Oracle(BuiltIn):
    """The binary tree with the most gold brackets, which it reads from the gold tree."""

    supervision = "oracle"
    learns = False

    def fit(self, sentences: Strings, seed: int, brackets: Brackets | None = None) -> None:
        assert brackets is not None
        self.seed, self._sentences, self._gold = seed, sentences, brackets.positive

    def traits(self) -> Traits:
        return replace(super().traits(), can_save=False)

    def parse(self, sentences: Strings) -> Spans:
        if sentences.digest != self._sentences.digest:
            raise InducerError("oracle parses only the sentences whose gold trees it was given")
        chart = Chart(sentences.lengths)
        is_gold = np.zeros(chart.size, np.float32)
        is_gold[chart.cells_of(self._gold)] = 1
        return best_trees(chart, is_gold, self.seed)
