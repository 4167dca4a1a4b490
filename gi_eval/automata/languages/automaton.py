"""A weighted automaton as a model of strings."""

from functools import cached_property

import numpy as np

from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.core.evaluation import signed_logs
from gi_eval.automata.core.weights import Weights
from gi_eval.automata.core.wfa import WFA, automaton_of, automaton_of_dfa, dfa_of, weights_of
from gi_eval.automata.languages.base import Predictor
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError

# A total mass further than this from 1 is that of a broken fit, or of no distribution.
MASS_TOLERANCE = 0.05
# An acceptor is sampled as if each further symbol were this likely.
_GOING_ON = 0.9


class Automaton(Predictor):
    """A weighted automaton as a model of strings.

    Its values are f itself. In predicting and sampling, a negative probability counts as 0.
    """

    def __init__(self, alphabet: tuple[str, ...], weights: Weights) -> None:
        self.alphabet, self.weights = alphabet, weights

    @classmethod
    def of(cls, automaton: WFA) -> "Automaton":
        # A DFA in which no state has a choice accepts one string at most, and is a distribution.
        if (dfa := dfa_of(automaton)) and ((dfa.table >= 0).sum(axis=1) + dfa.accepting > 1).any():
            return Deterministic(dfa)
        return cls(automaton.alphabet, weights_of(automaton))

    def as_wfa(self) -> WFA:
        return automaton_of(self.alphabet, self.weights)

    @property
    def dfa(self) -> DFA | None:
        return DFA.of_weights(self.alphabet, self.weights)

    def log_values(self, strings: Strings) -> Floats:
        signs, logs = signed_logs(self.alphabet, self.weights, strings)
        return np.where(signs > 0, logs, -np.inf)

    @property
    def states(self) -> int:
        return len(self.weights.initial)

    @cached_property
    def mass(self) -> float | None:
        return self.weights.mass()

    @property
    def is_distribution(self) -> bool:
        return self.mass is not None and self.mass <= 1 + MASS_TOLERANCE

    @property
    def remarks(self) -> list[str]:
        if self.mass is not None and self.mass < 1 - MASS_TOLERANCE:
            return [f"its values sum to {self.mass:.3g} over all strings, not to 1"]
        return []

    def start(self) -> Floats:
        weights, outputs = self._generator
        return np.asarray(weights.initial / (weights.initial @ outputs.sum(axis=1)))

    def predict(self, states: Floats) -> Floats:
        probabilities = np.maximum(states @ self._generator[1], 0)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def step(self, states: Floats, symbols: Ints) -> tuple[Floats, Floats]:
        """A symbol of probability 0 leaves the state as it was."""
        weights, outputs = self._generator
        probabilities = np.where(symbols < 0, 0, np.einsum("ij,ji->i", states, outputs[:, symbols]))
        moves, after = (probabilities > 0) & (symbols < len(self.alphabet)), states.copy()
        for symbol in np.unique(symbols[moves]):
            rows = np.flatnonzero(moves & (symbols == symbol))
            after[rows] = states[rows] @ weights.matrices[symbol] / probabilities[rows, None]
        return after, np.maximum(probabilities, 0)

    @cached_property
    def _generator(self) -> tuple[Weights, Floats]:
        """Weights of finite mass, and from each state the mass behind each symbol and the end."""
        weights = self.weights.trimmed()
        if self.mass is None and all((part >= 0).all() for part in weights):
            growth = np.abs(np.linalg.eigvals(weights.matrices.sum(axis=0))).max()
            weights = weights._replace(matrices=weights.matrices * (_GOING_ON / growth))
        completions = weights.completions()
        if completions is None or weights.initial @ completions <= 0:
            total = "have no finite sum" if self.mass is None else f"sum to {self.mass:.3g}"
            raise InputError(f"it can neither be sampled nor predict symbols: its values {total}")
        return weights, np.vstack([weights.matrices @ completions, weights.final]).T


class Acceptor(Automaton):
    """An automaton that accepts the strings with a value above 0.

    Only the sign of its values has a meaning.
    """

    @property
    def is_distribution(self) -> bool:
        return False

    @property
    def remarks(self) -> list[str]:
        return []


class Deterministic(Acceptor):
    """A DFA, which is run as a table. Its matrices are made only to sample it, or to predict."""

    def __init__(self, dfa: DFA) -> None:
        self.alphabet, self._dfa = dfa.alphabet, dfa

    @cached_property
    def weights(self) -> Weights:  # type: ignore[override]
        return self._dfa.weights()

    def as_wfa(self) -> WFA:
        return automaton_of_dfa(self._dfa)

    @property
    def dfa(self) -> DFA:
        return self._dfa

    @property
    def states(self) -> int:
        return self._dfa.states

    def log_values(self, strings: Strings) -> Floats:
        return np.where(self._dfa.accepts(strings), 0.0, -np.inf)
