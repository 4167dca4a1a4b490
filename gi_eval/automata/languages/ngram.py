"""An n-gram model with interpolated Kneser-Ney smoothing."""

from typing import NamedTuple

import numpy as np

from gi_eval.automata.languages.base import Predictor
from gi_eval.automata.learning.contexts import marked
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings


class _Level(NamedTuple):
    """The histories of one length. A key is a number and a symbol: number × (k + 2) + symbol."""

    # Keys of the history that is one shorter and the symbol before it; a key's place is its number.
    histories: Ints
    # Keys of a history and the symbol after it, with their discounted probabilities.
    grams: Ints
    probabilities: Floats
    # For each history, the probability that it leaves to the shorter one.
    left: Floats


class NGram(Predictor):
    """An n-gram model with Kneser-Ney smoothing.

    A state is the last n - 1 symbols, latest first. The end mark stands before a string.

    >>> strings = Strings.from_lists(["ab", "ab", "b"])
    >>> bigram = NGram(strings, np.ones(3, int), 2)
    >>> int(bigram.next_symbols(Strings.from_lists(["a"]))[1].argmax())
    1
    """

    def __init__(self, strings: Strings, copies: Ints, order: int, new: str | None = None) -> None:
        """What the unigrams leave is shared by all symbols and the end, or goes to `new` alone."""
        self._new = None if new is None else strings.vocabulary.index(new)
        self.alphabet, self.order = strings.vocabulary, order
        self.strings, self.copies = strings, copies
        end, positions = len(self.alphabet), strings.lengths + 1
        # The spare symbol is what -1, an unknown one, becomes.
        self._base = base = end + 2
        following, uses = marked(strings.ids, strings.offsets, end), np.repeat(copies, positions)
        at = np.flatnonzero(uses)
        place, uses = arrays.ranges(np.zeros_like(positions), positions)[at], uses[at]
        history, found = np.zeros(len(at), np.int64), []
        for length in range(order):
            before = np.where(place >= length, following[np.maximum(at - length, 0)], end)
            keys = history * base + before if length else history
            histories, history = np.unique(keys, return_inverse=True)
            grams, gram = np.unique(history * base + following[at], return_inverse=True)
            found.append((histories, grams, gram, place < length))
        self._levels: list[_Level] = []
        for length, (histories, grams, gram, is_at_start) in enumerate(found):
            counts = np.bincount(gram, uses)
            if length + 1 < order:
                # A shorter gram counts the symbols seen before it, where any can be.
                shorter = np.empty(len(found[length + 1][1]), np.int64)
                shorter[found[length + 1][2]] = gram
                counts = np.where(np.bincount(gram, is_at_start), counts, np.bincount(shorter))
            self._levels.append(_discounted(histories, grams, counts, base))

    def start(self) -> Floats:
        return np.full(self.order - 1, float(len(self.alphabet)))

    def step(self, states: Floats, symbols: Ints) -> tuple[Floats, Floats]:
        after = np.column_stack([symbols, states])[:, :-1]
        return after, self._probabilities(states, symbols[:, None])[:, 0] * (symbols >= 0)

    def predict(self, states: Floats) -> Floats:
        return self._probabilities(
            states, np.tile(np.arange(len(self.alphabet) + 1), (len(states), 1))
        )

    def _probabilities(self, states: Floats, symbols: Ints) -> Floats:
        base, probabilities = self._base, np.full(symbols.shape, 1 / (len(self.alphabet) + 1))
        if self._new is not None:
            probabilities = (symbols == self._new).astype(float)
        rows = np.arange(len(states))
        history: Ints = np.zeros(len(states), np.int64)
        for length, level in enumerate(self._levels):
            if length:
                before = states[rows, length - 1].astype(np.int64) % base
                history, is_seen = _find(level.histories, history * base + before)
                rows, history = rows[is_seen], history[is_seen]
            gram, is_seen = _find(level.grams, history[:, None] * base + symbols[rows] % base)
            probabilities[rows] = (
                level.probabilities[gram] * is_seen
                + level.left[history, None] * probabilities[rows]
            )
        return probabilities


def _discounted(histories: Ints, grams: Ints, counts: Ints | Floats, base: int) -> _Level:
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    discount, history = (once + 1) / (once + 2 * twice + 2), grams // base
    totals = np.bincount(history, counts)
    left = discount * np.bincount(history) / totals
    return _Level(histories, grams, (counts - discount) / totals[history], left)


def _find(keys: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return places, keys[places] == wanted
