"""The F1 between outputs, which needs no gold, for all pairs at once.

F1 is twice the shared spans over the sum of two sizes. Outputs of one system and one size can
therefore be added up before they are multiplied, and the time grows with the number of outputs,
not with the number of pairs.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.spans import Spans

_BLOCK_SPANS = 2**18


class Agreements(NamedTuple):
    """Means over pairs of outputs, system by system. An output is never paired with itself."""

    f1: Floats
    sentence_f1: Floats
    pairs: Ints


def agreements(systems: Sequence[Sequence[Spans]]) -> Agreements:
    """Unlabelled F1 between every two systems.

    Each system is its seeds' spans. Labels are ignored, and no span on either side is 100.

    >>> one, other = Spans.from_lists([[(0, 2), (0, 3)]]), Spans.from_lists([[(0, 2), (2, 4)]])
    >>> agreements([[one, other], [one, one]]).f1.tolist()
    [[50.0, 75.0], [75.0, 100.0]]
    """
    outputs = [spans for seeds in systems for spans in seeds]
    seeds = np.array([len(each) for each in systems])
    system = np.repeat(np.arange(len(systems)), seeds)
    sizes = np.stack([spans.counts for spans in outputs])
    totals = sizes.sum(axis=1)
    pooled, by_sentence = _both_empty(totals[:, None], seeds), _both_empty(sizes, seeds)
    for start, stop in _blocks(sizes.sum(axis=0)):
        output, sentence, span = _numbered(outputs, start, stop)
        owner = system[output]
        pooled += _sum_of_f1(span, owner, totals[output], 0 * sentence, len(systems))
        by_sentence += _sum_of_f1(span, owner, sizes[output, sentence], sentence, len(systems))
    pairs = np.outer(seeds, seeds) - np.diag(seeds)
    f1, sentence_f1 = (
        np.clip(100 * (total - np.diag(seeds)) / np.maximum(pairs, 1), 0, 100).round(10)
        for total in (pooled, by_sentence / sizes.shape[1])
    )
    return Agreements(f1, sentence_f1, pairs - np.diag(np.diag(pairs) // 2))


def _both_empty(sizes: Ints, seeds: Ints) -> Floats:
    empty = np.add.reduceat(sizes == 0, arrays.offsets_of(seeds)[:-1], dtype=float)
    both: Floats = empty @ empty.T
    return both


def _blocks(spans: Ints) -> Iterator[tuple[int, int]]:
    """Runs of sentences, few enough at a time to keep the memory small."""
    with_spans = np.flatnonzero(spans)
    block = arrays.offsets_of(spans)[with_spans] // _BLOCK_SPANS
    return pairwise([*with_spans[np.diff(block, prepend=-1) != 0].tolist(), len(spans)])


def _numbered(outputs: list[Spans], start: int, stop: int) -> tuple[Ints, Ints, Ints]:
    """For each span of these sentences: its output, its sentence, and a number for its place.

    The second copy of a span in one output gets another number, so that copies match one to one.
    """
    parts = [(spans, slice(spans.offsets[start], spans.offsets[stop])) for spans in outputs]
    sentence, begin, end = (
        np.concatenate([getattr(spans, name)[items] for spans, items in parts])
        for name in ("sentence", "begin", "end")
    )
    output = np.repeat(np.arange(len(outputs)), [items.stop - items.start for _, items in parts])
    place = _joined(sentence - start, begin, end)
    order = np.argsort(place, kind="stable")
    output, sentence, place = output[order], sentence[order], place[order]
    is_first = (np.diff(place, prepend=-1) != 0) | (np.diff(output, prepend=-1) != 0)
    item = np.arange(len(place))
    copy = item - np.maximum.accumulate(np.where(is_first, item, 0))
    return output, sentence, np.unique(_joined(place, copy), return_inverse=True)[1]


def _sum_of_f1(span: Ints, system: Ints, size: Ints, unit: Ints, systems: int) -> Floats:
    """Summed over pairs of outputs and over units (sentences, or the corpus), from 0 to 1 each."""
    from scipy.sparse import csr_array

    groups, group = np.unique(_joined(unit, system, size), return_inverse=True)
    owner, group_size = np.zeros((2, len(groups)), np.int64)
    owner[group], group_size[group] = system, size
    counts: Any = csr_array((np.ones(len(span)), (group, span)))
    shared = (counts @ counts.T).tocoo()
    f1 = 2 * shared.data / (group_size[shared.row] + group_size[shared.col])
    cell = owner[shared.row] * systems + owner[shared.col]
    return np.bincount(cell, f1, systems**2).reshape(systems, systems).astype(float)


def _joined(*columns: Ints) -> Ints:
    """One number for each distinct row of the columns."""
    return np.ravel_multi_index(columns, [int(column.max()) + 1 for column in columns])
