"""Dependency trees as the structures of `memorised`: the best is a maximum spanning tree."""

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arcs import Arcs
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.data.treebank import NO_HEAD
from gi_eval.rademacher.structures import Structures
from gi_eval.runtime.kernels import kernel
from gi_eval.runtime.seeds import stream

_TIE_BREAK = 1e-9


class DependencyTrees(Structures):
    """Trees with one root, whose arcs may cross as a treebank's do. An item is an arc."""

    def __init__(self, lengths: Ints) -> None:
        self.arcs = Arcs(lengths)
        self.size = self.arcs.size

    def items(self, parses: Parses) -> Ints:
        return np.zeros(0, np.int64) if parses.heads is None else self._cells(parses.heads)

    def best(self, scores: Floats, seed: int) -> tuple[Ints, Bools]:
        """The arcs of the trees with the greatest score. All are kept: every word has a head."""
        noisy = scores + _TIE_BREAK * stream(seed, "ties").random(self.size)
        heads = np.empty(self.arcs.tokens[-1], np.int32)
        _spanning_trees(self.arcs.tokens, self.arcs.offsets, noisy, heads)
        return self._cells(heads), np.ones(len(heads), bool)

    def as_spans(self, items: Ints) -> Spans:
        """An arc covers its dependent."""
        offsets = self.arcs.offsets
        sentence = np.searchsorted(offsets, items, side="right") - 1
        word = (items - offsets[sentence]) % self.arcs.lengths[sentence]
        counts = np.bincount(sentence, minlength=len(offsets) - 1)
        return Spans.unlabelled(word, word + 1, arrays.offsets_of(counts))

    def _cells(self, heads: Ints) -> Ints:
        arcs, sentence = self.arcs, arrays.owners(self.arcs.tokens)
        word = np.arange(len(heads)) - arcs.tokens[sentence]
        row = np.where(heads < 0, word, heads) * arcs.lengths[sentence]
        cells: Ints = (arcs.offsets[sentence] + row + word)[heads != NO_HEAD]
        return cells


@kernel
def _spanning_trees(tokens: Ints, cells: Ints, scores: Floats, heads: Ints) -> None:
    """`tokens` and `cells` [sentence + 1] index `heads` [token] and the `Arcs` of `scores`."""
    for sentence in range(len(tokens) - 1):
        own = heads[tokens[sentence] : tokens[sentence + 1]]
        if len(own):
            _spanning_tree(scores[cells[sentence] : cells[sentence + 1]].reshape(len(own), -1), own)


@kernel
def _spanning_tree(arc: Floats, heads: Ints) -> None:
    """Chu, Liu and Edmonds's algorithm. Each group of words takes the best arc into it, and a cycle
    becomes a new group. The root's arc waits until one group is left, so that there is one root.
    """
    length = len(arc)
    # For each word, its outermost group, and the scores of the arcs that its groups have taken.
    top, taken = np.arange(length), np.zeros(length)
    # For each group, the two ends of its arc, and the group that it became part of.
    source, target, parent = np.full(2 * length, -1), np.full(2 * length, 0), np.arange(2 * length)
    group, groups = 0, length
    while group < groups:
        best = -np.inf
        for word in range(length):
            if top[word] == group:
                for head in range(length):
                    if top[head] != group and arc[head, word] - taken[word] > best:
                        best = arc[head, word] - taken[word]
                        source[group], target[group] = head, word
        if source[group] < 0:
            break
        above = top[source[group]]
        while above < group:
            above = top[source[above]]
        if above == group:
            while parent[above] == above:
                parent[above] = groups
                above = top[source[above]]
            groups += 1
        for word in range(length):
            taken[word] += best * (top[word] == group)
            top[word] = parent[top[word]]
        group += 1

    for word in range(length):
        root = target[group]
        if arc[word, word] - taken[word] > arc[root, root] - taken[root]:
            target[group] = word
    # From the outside in, an arc replaces those of the groups that it enters.
    is_replaced = np.zeros(groups, np.bool_)
    for outer in range(groups - 1, -1, -1):
        if not is_replaced[outer]:
            inner = target[outer]
            heads[inner] = source[outer]
            while inner != outer:
                is_replaced[inner] = True
                inner = parent[inner]
