"""Sets of constituents, one set a sentence, as flat arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.errors import InputError

NO_LABEL = "X"
LabelledSpan = tuple[int, int, str]


@dataclass(frozen=True, eq=False, repr=False)
class Spans:
    """Half-open spans. Those of sentence i are the items `offsets[i]` to `offsets[i + 1]`.

    >>> spans = Spans.from_lists([[(0, 2, "NP"), (2, 4)], []])
    >>> spans[0], spans[1], spans.labelled(0)
    ([(0, 2), (2, 4)], [], [(0, 2, 'NP'), (2, 4, 'X')])
    """

    begin: Ints
    end: Ints
    label: Ints
    offsets: Ints
    labels: tuple[str, ...]

    def __post_init__(self) -> None:
        for name in ("begin", "end", "label"):
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), np.int32))
        object.__setattr__(self, "offsets", np.ascontiguousarray(self.offsets, np.int64))

    @classmethod
    def from_lists(cls, sentences: Iterable[Iterable[Sequence[Any]]]) -> "Spans":
        """From (begin, end) or (begin, end, label) items."""
        rows = [list(row) for row in sentences]
        flat = [span for row in rows for span in row]
        label, labels = arrays.intern(str(s[2]) if len(s) > 2 else NO_LABEL for s in flat)
        begin, end = (np.array([span[side] for span in flat], np.int32) for side in (0, 1))
        return cls(begin, end, label, arrays.offsets_of([len(row) for row in rows]), labels)

    @classmethod
    def unlabelled(cls, begin: Ints, end: Ints, offsets: Ints) -> "Spans":
        return cls(begin, end, np.zeros(len(begin), np.int32), offsets, (NO_LABEL,))

    @classmethod
    def whole(cls, lengths: Ints) -> "Spans":
        """The span of each whole sentence."""
        return cls.unlabelled(np.zeros_like(lengths), lengths, np.arange(len(lengths) + 1))

    @classmethod
    def empty(cls, sentences: int) -> "Spans":
        nothing = np.zeros(0, np.int32)
        return cls.unlabelled(nothing, nothing, np.zeros(sentences + 1, np.int64))

    @classmethod
    def concat(cls, parts: Sequence["Spans"]) -> "Spans":
        """The sentences of each part, one part after another."""
        label, labels = arrays.join_coded([(part.label, part.labels) for part in parts])
        return cls(
            np.concatenate([part.begin for part in parts]),
            np.concatenate([part.end for part in parts]),
            label,
            arrays.offsets_of(np.concatenate([part.counts for part in parts])),
            labels,
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        return [(begin, end) for begin, end, _ in self.labelled(index)]

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        pairs = list(zip(self.begin.tolist(), self.end.tolist(), strict=True))
        return (pairs[start:stop] for start, stop in pairwise(self.offsets.tolist()))

    def __repr__(self) -> str:
        return f"<Spans: {self.total} spans in {len(self)} sentences>"

    def labelled(self, index: int) -> list[tuple[int, int, str]]:
        row = range(len(self))[index]
        items = slice(self.offsets[row], self.offsets[row + 1])
        names = [self.labels[label] for label in self.label[items].tolist()]
        return list(zip(self.begin[items].tolist(), self.end[items].tolist(), names, strict=True))

    @property
    def total(self) -> int:
        return len(self.begin)

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def widths(self) -> Ints:
        return self.end - self.begin

    @cached_property
    def sentence(self) -> Ints:
        """The sentence of each span."""
        return arrays.owners(self.offsets)

    @cached_property
    def digest(self) -> str:
        label, labels = arrays.recode(self.label, self.labels)
        return arrays.digest(self.begin, self.end, label, self.offsets, "\n".join(labels))

    def take(self, rows: Ints) -> "Spans":
        return self._pick(*arrays.take_rows(self.offsets, rows))

    def keep(self, kept: Bools) -> "Spans":
        return self._pick(kept, arrays.offsets_of(kept, np.int32)[self.offsets])

    def union(self, other: "Spans") -> "Spans":
        """In each sentence, these spans and then those of `other`."""
        interleaved = np.arange(2 * len(self)).reshape(2, -1).T.ravel()
        both = Spans.concat([self, other]).take(interleaved)
        return both._pick(slice(None), both.offsets[::2])

    def in_tree_order(self) -> "Spans":
        """By start, wider first; equal spans keep their order."""
        return self._pick(np.argsort(self._positions(), kind="stable"), self.offsets)

    def distinct(self) -> "Spans":
        """In tree order, with the first of each run of equal spans."""
        ordered = self.in_tree_order()
        return ordered.keep(np.diff(ordered._positions(), prepend=-1) != 0)

    def relabel(self, change: Callable[[str], str]) -> "Spans":
        label, labels = arrays.recode(self.label, [change(name) for name in self.labels])
        return Spans(self.begin, self.end, label, self.offsets, labels)

    def has_label(self, test: Callable[[str], bool]) -> Bools:
        return np.array([test(name) for name in self.labels], bool).take(self.label)

    def covers(self, lengths: Ints) -> Bools:
        """For each span, whether it is its whole sentence."""
        whole: Bools = self.widths == np.repeat(lengths, self.counts)
        return whole

    def among(self, other: "Spans") -> Bools:
        """For each span, whether the same sentence of `other` has one with the same ends."""
        return np.isin(self._positions(), other._positions())

    def _positions(self) -> Ints:
        size = 2**16
        return (self.sentence.astype(np.int64) * size + self.begin) * size + (size - 1 - self.end)

    def _pick(self, items: Ints | Bools | slice, offsets: Ints) -> "Spans":
        return Spans(self.begin[items], self.end[items], self.label[items], offsets, self.labels)


def brackets_at_words(
    spans: Sequence[LabelledSpan], length: int
) -> Iterator[tuple[list[str], int]]:
    """For each word: the labels of the spans that open before it, and how many close after it.

    >>> list(brackets_at_words([(0, 3, "S"), (1, 3, "VP")], 3))
    [(['S'], 0), (['VP'], 0), ([], 2)]
    """
    waiting = sorted((s for s in spans if s[0] < s[1]), key=lambda s: (s[0], -s[1]))[::-1]
    inside: list[LabelledSpan] = []
    for position in range(length):
        opened = []
        while waiting and waiting[-1][0] == position:
            span = waiting.pop()
            if inside and span[1] > inside[-1][1]:
                raise InputError(
                    f"the spans {inside[-1][:2]} and {span[:2]} cross, so they are not a tree; "
                    "the formats abl and jsonl can hold them"
                )
            inside.append(span)
            opened.append(span[2])
        depth = len(inside)
        while inside and inside[-1][1] == position + 1:
            inside.pop()
        yield opened, depth - len(inside)
