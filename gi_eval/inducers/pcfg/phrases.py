"""The phrases of some trees, each with its children."""

from typing import NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.runtime.kernels import kernel


class Phrases(NamedTuple):
    """Children come before parents. Equal spans are one phrase, and each sentence has a root."""

    sentence: Ints
    kind: Ints
    # How many children each has. A child is a token's position, or `tokens + phrase`.
    sizes: Ints
    children: Ints
    # The chain of labels of each kind.
    labels: Strings

    @classmethod
    def of(cls, trees: Spans, offsets: Ints, parent: bool) -> "Phrases":
        """`trees` is in tree order. With `parent`, the label above is part of a phrase's kind."""
        tokens, lengths = int(offsets[-1]), np.diff(offsets)
        # Keys that rise in tree order.
        spans = (offsets[trees.sentence] + trees.begin + 1) * (tokens + 1) - trees.widths
        roots = ((offsets[:-1] + 1) * (tokens + 1) - lengths)[lengths > 0]
        keys = np.sort(np.append(spans, roots))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        begin = keys // (tokens + 1)
        end = begin + (begin + 1) * (tokens + 1) - keys

        node, above, sizes = np.empty((3, len(keys)), np.int64)
        children, waiting = np.empty((2, tokens + len(keys)), np.int64)
        opened = np.empty((len(keys), 2), np.int64)
        count = _nest(tokens, begin, end, opened, waiting, node, above, sizes, children)
        node, above, sizes = node[:count], above[:count], sizes[:count]

        label, names = arrays.recode(np.append(trees.label, len(trees.labels)), [*trees.labels, ""])
        start, stop = np.searchsorted(spans, keys), np.searchsorted(spans, keys, side="right")
        context = np.zeros(count, np.int64)
        if parent:
            last_label = label[np.where(start < stop, stop - 1, -1)]
            context = np.where(above < 0, 0, 1 + last_label[above])
        start, depth = start[node], (stop - start)[node]
        kind, first = number_runs(context, label, start, depth)
        chains = label[arrays.ranges(start[first], depth[first])]
        labels = Strings.from_ids(chains, arrays.offsets_of(depth[first]), names)
        sentence = arrays.owners(offsets)[begin[node]]
        return cls(sentence, kind, sizes, children[: sizes.sum()], labels)


def number_runs(context: Ints, items: Ints, starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Number the distinct pairs of a context and a run of `items`; also give each one's first.

    >>> items, starts, lengths = np.array([[7, 8, 7], [0, 0, 2], [1, 2, 1]])
    >>> [each.tolist() for each in number_runs(np.zeros(3, int), items, starts, lengths)]
    [[0, 1, 0], [0, 1]]
    """
    kind, longer = context.astype(np.int64), np.arange(len(starts))
    for step in range(int(lengths.max(initial=0))):
        longer = longer[lengths[longer] > step]
        kind[longer] = arrays.number_pairs(kind[longer], items[starts[longer] + step])[0]
    return arrays.number_pairs(lengths, kind)


@kernel
def _nest(
    tokens: int,
    begin: Ints,
    end: Ints,
    opened: Ints,
    waiting: Ints,
    node: Ints,
    above: Ints,
    sizes: Ints,
    children: Ints,
) -> int:
    """For each phrase as it closes, write its span's index, its parent's (or -1) and its children.

    `opened` holds the open spans, each with where its children start in `waiting`.
    """
    span = depth = top = count = written = 0
    for position in range(tokens):
        while span < len(begin) and begin[span] == position:
            # A span that crosses an earlier one is left out: a tree cannot hold both.
            if depth == 0 or end[span] <= end[opened[depth - 1, 0]]:
                opened[depth, 0], opened[depth, 1] = span, top
                depth += 1
            span += 1
        waiting[top] = position
        top += 1
        while depth and end[opened[depth - 1, 0]] == position + 1:
            depth -= 1
            node[count], sizes[count] = opened[depth, 0], top - opened[depth, 1]
            above[count] = opened[depth - 1, 0] if depth else -1
            top = opened[depth, 1]
            for child in range(sizes[count]):
                children[written + child] = waiting[top + child]
            written += sizes[count]
            waiting[top] = tokens + count
            top, count = top + (depth > 0), count + 1
    return count
