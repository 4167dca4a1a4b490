"""The F1 between outputs, which needs no gold, for all pairs at once.

F1 is twice the shared spans over the sum of two sizes. Outputs of one system and one size can
therefore be added up before they are multiplied, and the time grows with the number of outputs,
not with the number of pairs.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.runtime.kernels import kernel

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
        parts = [(spans, slice(spans.offsets[start], spans.offsets[stop])) for spans in outputs]
        begin = np.concatenate([spans.begin[items] for spans, items in parts])
        end = np.concatenate([spans.end[items] for spans, items in parts])
        counts = sizes[:, start:stop].copy()
        first = arrays.offsets_of(counts.ravel())[:-1].reshape(counts.shape)
        span = _numbered(begin * (end.max() + 1) + end, first, counts)
        _add_f1(span, first, counts, totals[:, None] + 0 * counts, system, pooled)
        _add_f1(span, first, counts, counts, system, by_sentence)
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


@kernel
def _numbered(place: Ints, first: Ints, counts: Ints) -> Ints:
    """Number each sentence's spans from 0, so that those with the same `place` [span] are equal.

    The spans of an [output, sentence] are `counts` from `first`. The second copy of a span in one
    output gets another number, so that copies match one to one.
    """
    # For each number, that of its next copy; then for each place, the number of its first copy.
    link = np.full(len(place) + place.max() + 1, -1, np.int32)
    span, holder, slots = np.empty_like(place), np.empty_like(place), np.empty_like(place)
    for sentence in range(first.shape[1]):
        numbers = 0
        for output in range(len(first)):
            start = first[output, sentence]
            for item in range(start, start + counts[output, sentence]):
                slot = len(place) + place[item]
                while link[slot] >= 0 and holder[link[slot]] == output:
                    slot = link[slot]
                if link[slot] < 0:
                    link[slot], slots[numbers], numbers = numbers, slot, numbers + 1
                span[item], holder[link[slot]] = link[slot], output
        for slot in slots[:numbers]:
            link[slot] = -1
    return span


@kernel
def _add_f1(span: Ints, first: Ints, counts: Ints, sizes: Ints, system: Ints, f1: Floats) -> None:
    """Add to `f1` [system, system], for each pair of outputs, 2 · shared spans / both `sizes`.

    `span` is from `_numbered`, `system` is [output], and the others are [output, sentence].
    """
    group, leader = np.empty_like(system), np.empty_like(system)
    for sentence in range(first.shape[1]):
        size, groups, spans = sizes[:, sentence], 0, 0
        for output in range(len(system)):
            leader[groups], at = output, 0
            while system[leader[at]] != system[output] or size[leader[at]] != size[output]:
                at += 1
            group[output], groups = at, max(groups, at + 1)
            for number in span[first[output, sentence] :][: counts[output, sentence]]:
                spans = max(spans, number + 1)
        held, shared = np.zeros((spans, groups)), np.zeros((groups, groups))
        for output in range(len(system)):
            for number in span[first[output, sentence] :][: counts[output, sentence]]:
                held[number, group[output]] += 1
        for number in range(spans):
            for one in range(groups):
                copies = held[number, one]
                for other in range(groups if copies else 0):
                    shared[one, other] += copies * held[number, other]
        for one, i in enumerate(leader[:groups]):
            for other, j in enumerate(leader[:groups]):
                f1[system[i], system[j]] += 2 * shared[one, other] / max(size[i] + size[j], 1)
