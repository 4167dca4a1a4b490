"""Sequences of symbols (sentences, tag sequences, yields) as flat arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints


def lower_cased(word: str) -> str:
    """As `str.lower`, which would leave the dot of a Turkish İ on top of the i's own.

    >>> lower_cased("İstanbul")
    'istanbul'
    """
    return word.lower().replace("i\u0307", "i")


@dataclass(frozen=True, eq=False, repr=False)
class Strings:
    """A read-only list of token lists. String i is `ids[offsets[i]:offsets[i + 1]]`.

    `vocabulary` is sorted and holds only the symbols in use.

    >>> strings = Strings.from_lists([["the", "owl"], ["owl"]])
    >>> strings[0], strings.ids.tolist(), strings.vocabulary
    (['the', 'owl'], [1, 0, 0], ('owl', 'the'))
    """

    ids: Ints
    offsets: Ints
    vocabulary: tuple[str, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", np.ascontiguousarray(self.ids, np.int32))
        object.__setattr__(self, "offsets", np.ascontiguousarray(self.offsets, np.int64))

    @classmethod
    def from_lists(cls, strings: Iterable[Sequence[str]]) -> "Strings":
        rows = list(strings)
        ids, vocabulary = arrays.intern(chain.from_iterable(rows))
        return cls(ids, arrays.offsets_of([len(row) for row in rows]), vocabulary)

    @classmethod
    def from_ids(cls, ids: Ints, offsets: Ints, names: Sequence[str]) -> "Strings":
        """From ids into any list of names, which may repeat or go unused."""
        ids, vocabulary = arrays.recode(ids, names)
        return cls(ids, offsets, vocabulary)

    @classmethod
    def concat(cls, parts: Sequence["Strings"]) -> "Strings":
        ids, vocabulary = arrays.join_coded([(part.ids, part.vocabulary) for part in parts])
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(ids, arrays.offsets_of(lengths), vocabulary)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int | slice) -> list[Any]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        ids = self.ids[self.offsets[row] : self.offsets[row + 1]]
        return [self.vocabulary[symbol] for symbol in ids.tolist()]

    def __iter__(self) -> Iterator[list[str]]:
        tokens = np.array(self.vocabulary, object)[self.ids].tolist()
        return (tokens[start:stop] for start, stop in pairwise(self.offsets.tolist()))

    def __repr__(self) -> str:
        return f"<Strings: {len(self)} strings over {len(self.vocabulary)} symbols>"

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def digest(self) -> str:
        return arrays.digest(self.ids, self.offsets, "\n".join(self.vocabulary))

    def keys(self) -> list[bytes]:
        """A hashable key for each string; keys are comparable within one vocabulary."""
        data = self.ids.tobytes()
        bounds = (self.offsets * self.ids.itemsize).tolist()
        return [data[start:stop] for start, stop in pairwise(bounds)]

    def take(self, rows: Ints) -> "Strings":
        items, offsets = arrays.take_rows(self.offsets, rows)
        return Strings.from_ids(self.ids[items], offsets, self.vocabulary)

    def substrings(self, rows: Ints, begin: Ints, end: Ints) -> "Strings":
        items = arrays.ranges(self.offsets[rows] + begin, end - begin)
        return Strings.from_ids(self.ids[items], arrays.offsets_of(end - begin), self.vocabulary)

    def keep_tokens(self, kept: Bools) -> "Strings":
        offsets = arrays.offsets_of(kept, np.int32)[self.offsets]
        return Strings.from_ids(self.ids[kept], offsets, self.vocabulary)

    def map(self, change: Callable[[str], str]) -> "Strings":
        names = tuple(map(change, self.vocabulary))
        return self if names == self.vocabulary else Strings.from_ids(self.ids, self.offsets, names)

    def where(self, test: Callable[[str], bool]) -> Bools:
        """For each token, whether its symbol passes `test`."""
        return np.array([test(name) for name in self.vocabulary], bool)[self.ids]

    def ids_in(self, vocabulary: Sequence[str]) -> Ints:
        """The tokens as ids into another vocabulary; -1 where it lacks them."""
        if tuple(vocabulary) == self.vocabulary:
            return self.ids.copy()
        index = {name: position for position, name in enumerate(vocabulary)}
        return np.array([index.get(name, -1) for name in self.vocabulary], np.int32)[self.ids]
