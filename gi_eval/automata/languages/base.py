"""What can be asked of a model of strings, and of one that predicts each next symbol."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.learning.contexts import marked
from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import stream

# Samples go to the parser, whose time is cubic.
LONGEST_SAMPLE = limits.CUBIC_WORDS
_PROBABILITIES_AT_ONCE = 2_000_000


class Drawn(NamedTuple):
    strings: Strings
    # How many draws were given up for being too long.
    abandoned: int


class Language(ABC):
    """A function from strings to numbers. It accepts the strings whose value is above 0."""

    @abstractmethod
    def log_values(self, strings: Strings) -> Floats:
        """ln of each string's value; -inf for a value of 0 or less."""

    def accepts(self, strings: Strings) -> Bools:
        return self.log_values(strings) > -np.inf

    @property
    def is_distribution(self) -> bool:
        """False where the values are known not to be probabilities."""
        return True

    @property
    def remarks(self) -> list[str]:
        """What a reader of its scores must know, each to follow its name."""
        return []

    @property
    def states(self) -> int | None:
        """The size of its automaton, if it is one."""
        return None

    @property
    def dfa(self) -> DFA | None:
        """Its table of transitions, if it is a DFA."""
        return None

    def sample(self, count: int, seed: int) -> Drawn:
        raise InputError("it cannot be sampled")

    def next_symbols(self, prefixes: Strings) -> tuple[tuple[str, ...], Floats]:
        """An alphabet, and for each prefix the probability of each symbol and then of the end."""
        raise InputError("only automata and n-grams predict the next symbol")


def require_stopping(abandoned: int, finished: int) -> None:
    if abandoned > 20 + finished:
        raise InputError(
            f"it cannot be sampled, since it does not stop: {abandoned:,} of "
            f"{abandoned + finished:,} draws passed the limit of {LONGEST_SAMPLE} symbols"
        )


def _draw_from_rows(probabilities: Floats, random: np.random.Generator) -> Ints:
    totals = np.cumsum(probabilities, axis=1)
    return np.asarray((totals > random.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1))


class Predictor(Language):
    """A model that gives the probability of each next symbol.

    States are the rows of an array. Symbol k, past the alphabet, is the end; -1 is unknown.
    """

    alphabet: tuple[str, ...]

    @abstractmethod
    def start(self) -> Floats:
        """The state before any symbol."""

    @abstractmethod
    def step(self, states: Floats, symbols: Ints) -> tuple[Floats, Floats]:
        """The states after a symbol each, and the probabilities of those symbols."""

    @abstractmethod
    def predict(self, states: Floats) -> Floats:
        """For each state, the probability of each symbol and then of the end."""

    def probabilities(self, strings: Strings) -> Floats:
        """The probability of each symbol, and of each string's end, given what precedes it."""
        following = marked(strings.ids_in(self.alphabet), strings.offsets, len(self.alphabet))
        return self._read(following, arrays.offsets_of(strings.lengths + 1))[1]

    def log_values(self, strings: Strings) -> Floats:
        with np.errstate(divide="ignore"):
            logs = np.log(self.probabilities(strings))
        return np.add.reduceat(logs, arrays.offsets_of(strings.lengths + 1)[:-1])

    def next_symbols(self, prefixes: Strings) -> tuple[tuple[str, ...], Floats]:
        states, _ = self._read(prefixes.ids_in(self.alphabet).astype(np.int64), prefixes.offsets)
        return self.alphabet, self.predict(states)

    def sample(self, count: int, seed: int) -> Drawn:
        random, abandoned = stream(seed, "strings"), 0
        found: list[list[str]] = []
        batch = max(_PROBABILITIES_AT_ONCE // (len(self.alphabet) + len(self.start()) + 1), 1)
        while wanted := min(count - len(found), batch):
            drawn: list[list[str]] = [[] for _ in range(wanted)]
            rows, states = np.arange(wanted), np.tile(self.start(), (wanted, 1))
            for _ in range(LONGEST_SAMPLE + 1):
                symbols = _draw_from_rows(self.predict(states), random)
                goes_on = symbols < len(self.alphabet)
                rows, symbols = rows[goes_on], symbols[goes_on]
                if not len(rows):
                    break
                states, _ = self.step(states[goes_on], symbols)
                for row, symbol in zip(rows.tolist(), symbols.tolist(), strict=True):
                    drawn[row].append(self.alphabet[symbol])
            found += [string for string in drawn if len(string) <= LONGEST_SAMPLE]
            abandoned += len(rows)
            require_stopping(abandoned, len(found))
        return Drawn(Strings.from_lists(found), abandoned)

    def _read(self, symbols: Ints, offsets: Ints) -> tuple[Floats, Floats]:
        lengths = np.diff(offsets)
        states, probabilities = np.tile(self.start(), (len(lengths), 1)), np.zeros(len(symbols))
        for position in range(lengths.max(initial=0)):
            rows = np.flatnonzero(lengths > position)
            at = offsets[rows] + position
            states[rows], probabilities[at] = self.step(states[rows], symbols[at])
        return states, probabilities


class Mixture(Predictor):
    """Two predictors of one alphabet. `share` of each symbol's probability comes from `second`."""

    def __init__(self, first: Predictor, second: Predictor, share: float) -> None:
        self.alphabet, self._cut = first.alphabet, len(first.start())
        self.first, self.second, self.share = first, second, share

    def start(self) -> Floats:
        return np.append(self.first.start(), self.second.start())

    def step(self, states: Floats, symbols: Ints) -> tuple[Floats, Floats]:
        left, one = self.first.step(states[:, : self._cut], symbols)
        right, other = self.second.step(states[:, self._cut :], symbols)
        return np.hstack([left, right]), one + self.share * (other - one)

    def predict(self, states: Floats) -> Floats:
        one = self.first.predict(states[:, : self._cut])
        return one + self.share * (self.second.predict(states[:, self._cut :]) - one)
