"""A sample as its distinct strings and their counts, and every way to cut them in two."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError


@dataclass(frozen=True, eq=False)
class StringCounts:
    """A sample's distinct strings and their counts. Its string i is `strings[kind[i]]`.

    As in the paper, it has m strings over k symbols; L and M are the greatest length and count.

    >>> tally = StringCounts.of(Strings.from_lists(["ab", "", "ab"]))
    >>> tally.kind.tolist(), tally.counts.tolist(), (tally.m, tally.k, tally.L, tally.M)
    ([0, 1, 0], [2, 1], (3, 2, 2, 2))
    """

    strings: Strings
    counts: Ints
    kind: Ints

    @classmethod
    def of(cls, sample: Strings) -> "StringCounts":
        if len(sample) == 0:
            raise InputError("the sample holds no strings")
        _, first, kind, counts = np.unique(_numbers(sample), True, True, True)
        order = np.argsort(first)
        return cls(sample.take(first[order]), counts[order], np.argsort(order)[kind])

    @property
    def m(self) -> int:
        return len(self.kind)

    @property
    def k(self) -> int:
        return len(self.strings.vocabulary)

    @cached_property
    def L(self) -> int:
        return int(self.strings.lengths.max())

    @cached_property
    def M(self) -> int:
        return int(self.counts.max())

    @cached_property
    def cuts(self) -> "Cuts":
        return Cuts.of(self.strings)

    def sums(self, signs: Floats) -> Floats:
        """z: for each distinct string, the sum of the signs of its copies."""
        return np.asarray(np.bincount(self.kind, signs), np.float64)


@dataclass(frozen=True, eq=False)
class Cuts:
    """Every way to cut some strings into a prefix and a suffix.

    Cutting string x after c symbols is item `offsets[x] + c`. Equal prefixes share an id, and so
    do equal suffixes. The empty one has id 0.

    >>> cuts = Cuts.of(Strings.from_lists(["ab", "b"]))
    >>> cuts.prefix.tolist(), cuts.suffix.tolist()
    ([0, 1, 2, 0, 3], [2, 1, 0, 1, 0])
    """

    offsets: Ints
    prefix: Ints
    suffix: Ints

    @classmethod
    def of(cls, strings: Strings) -> "Cuts":
        lengths = strings.lengths
        backwards = _prefix_ids(strings.ids[::-1], lengths[::-1])
        return cls(
            arrays.offsets_of(lengths + 1), _prefix_ids(strings.ids, lengths), backwards[::-1]
        )

    @cached_property
    def string(self) -> Ints:
        """The string of each item."""
        return arrays.owners(self.offsets)


def _numbers(sample: Strings) -> Ints:
    """A number for each string, the same for equal ones. Short strings are their own digits."""
    base, longest = len(sample.vocabulary) + 1, int(sample.lengths.max())
    if base**longest >= 2**63:
        index: dict[bytes, int] = {}
        return np.array([index.setdefault(key, len(index)) for key in sample.keys()])  # noqa: SIM118
    numbers = np.zeros(len(sample), np.int64)
    for place in range(longest):
        rows = np.flatnonzero(sample.lengths > place)
        numbers[rows] = numbers[rows] * base + sample.ids[sample.offsets[rows] + place] + 1
    return numbers


def _prefix_ids(tokens: Ints, lengths: Ints) -> Ints:
    """Grow all prefixes a symbol at a time. One that no other string shares is left behind."""
    offsets = arrays.offsets_of(lengths + 1)
    symbols = int(tokens.max(initial=0)) + 1
    stand_in = np.arange(offsets[-1])
    stand_in[offsets[:-1]] = 0
    string, item = np.arange(len(lengths)), offsets[:-1]
    while len(string):
        grows = item + 1 < offsets[string + 1]
        string, item = string[grows], item[grows]
        keys = stand_in[item] * symbols + tokens[item - string]
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        item = item + 1
        first = np.full(len(sizes), offsets[-1])
        np.minimum.at(first, group, item)
        stand_in[item] = first[group]
        shared = sizes[group] > 1
        string, item = string[shared], item[shared]
    rank = np.cumsum(stand_in == np.arange(offsets[-1]), dtype=np.int32) - 1
    return rank[stand_in]
