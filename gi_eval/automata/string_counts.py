"""A sample as its distinct strings and their counts, and every way to cut them in two."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.runtime.kernels import kernel

# An odd multiplier, which spreads neighbouring keys over a hash table.
_SPREAD = 0x2545F4914F6CDD1D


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
        kind, first = arrays.number_pairs(np.zeros(len(sample), np.int64), _numbers(sample))
        is_first = first[kind] == np.arange(len(kind))
        kind = arrays.offsets_of(is_first)[first[kind]]
        return cls(sample.take(np.flatnonzero(is_first)), np.bincount(kind), kind)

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
    places = arrays.ranges(np.zeros(len(sample), np.int64), sample.lengths)
    return arrays.row_sums((base ** np.arange(longest))[places] * (sample.ids + 1), sample.offsets)


def _prefix_ids(tokens: Ints, lengths: Ints) -> Ints:
    """A number for each prefix of each string, in the order in which they first occur."""
    ids = np.zeros(len(tokens) + len(lengths), np.int32)
    slots = np.zeros(1 << (3 * len(tokens) // 2).bit_length(), np.int32)
    _walk_trie(tokens.copy(), lengths.copy(), slots, np.empty(len(tokens) + 1, np.int64), ids)
    return ids


@kernel
def _walk_trie(tokens: Ints, lengths: Ints, slots: Ints, arcs: Ints, ids: Ints) -> None:
    """Write the node of each prefix to `ids` [cut], and add the nodes that are new.

    `arcs` [node] holds its parent and symbol, by which the hash table `slots` finds it.
    """
    nodes = token = 0
    for string in range(len(lengths)):
        for _ in range(lengths[string]):
            arc = np.int64(ids[token + string]) << 32 | tokens[token]
            slot = (arc * _SPREAD >> 32) & (len(slots) - 1)
            while slots[slot] and arcs[slots[slot]] != arc:
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot]:
                nodes += 1
                slots[slot], arcs[nodes] = nodes, arc
            token += 1
            ids[token + string] = slots[slot]
