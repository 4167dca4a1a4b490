"""Which spans have the same tokens, in time linear in the number of spans."""

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Ints
from gi_eval.data.strings import Strings
from gi_eval.inducers.shared.charts import Chart
from gi_eval.runtime.kernels import inlined, kernel

_FREE = -1
# An odd multiplier, which spreads neighbouring keys over the table.
_SPREAD = 0x2545F4914F6CDD1D


class Yields:
    """The distinct yields of the spans of some training sentences, numbered from 0."""

    def __init__(self, training: Strings) -> None:
        self.training = training
        self.chart = Chart(training.lengths)
        first = first_cells(training, self.chart)
        self._number = arrays.offsets_of(first == np.arange(len(first))).astype(np.int32)
        self.count = int(self._number[-1])
        self.of_training = self._number[first]

    def of(self, sentences: Strings) -> Ints:
        """The yield of each cell of `sentences`; `count` for one not seen in training."""
        if sentences.digest == self.training.digest:
            return self.of_training
        both = Strings.concat([self.training, sentences])
        first = first_cells(both, Chart(both.lengths))[self.chart.size :]
        return self._number[np.minimum(first, self.chart.size)]


def first_cells(sentences: Strings, chart: Chart) -> Ints:
    """For each cell, the first one that has the same tokens."""
    first = np.arange(chart.size, dtype=np.int32)
    slots = 1 << (2 * len(sentences.ids)).bit_length()
    keys, places = np.full(slots, _FREE, np.int64), np.empty((slots, 2), np.int32)
    _follow_suffixes(sentences.ids, sentences.offsets, chart.offsets, keys, places, first)
    return first


@kernel
def _follow_suffixes(
    tokens: Ints, offsets: Ints, cells: Ints, keys: Ints, places: Ints, first: Ints
) -> None:
    """Walk each suffix down a trie whose nodes are the first occurrences of yields.

    A node's first child is the token that follows it in the text, so the hash table (`keys`,
    `places`) holds only the forks: at most one for each suffix.
    `offsets` [sentence + 1] index `tokens`, and `cells` the output `first` [cell]. `keys` is
    [slot], and `places` has a row (sentence, begin) for each slot.
    """
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        for begin in range(length + 1):
            node = seen_in = seen_at = 0
            first[_cell(cells[sentence], begin, 0)] = node
            for width in range(1, length - begin + 1):
                token = tokens[start + begin + width - 1]
                following = offsets[seen_in] + seen_at + width - 1
                if following == offsets[seen_in + 1] or tokens[following] != token:
                    key = np.int64(node) << 32 | token
                    slot = _slot(keys, key)
                    if keys[slot] == _FREE:
                        keys[slot], places[slot, 0], places[slot, 1] = key, sentence, begin
                        break
                    seen_in, seen_at = places[slot, 0], places[slot, 1]
                node = _cell(cells[seen_in], seen_at, width)
                first[_cell(cells[sentence], begin, width)] = node


@inlined
def _cell(offset: int, begin: int, width: int) -> int:
    end = begin + width
    return offset + end * (end + 1) // 2 + begin


@inlined
def _slot(keys: Ints, key: int) -> int:
    """Where `key` is, or else the free slot where it belongs."""
    slot = (key * _SPREAD >> 32) & (len(keys) - 1)
    while keys[slot] != key and keys[slot] != _FREE:
        slot = (slot + 1) & (len(keys) - 1)
    return slot
