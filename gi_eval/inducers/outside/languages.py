"""A fitted inducer as a model of strings, from whichever of its methods answer each question."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.languages.automaton import Acceptor, Automaton
from gi_eval.automata.languages.base import Drawn, Language
from gi_eval.data.arrays import Bools, Floats
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.model import Model
from gi_eval.inducers.strings import StringLearner


class Origins(NamedTuple):
    """The methods that a model's membership and probabilities come from, if any."""

    membership: str | None
    probabilities: str | None

    @classmethod
    def of(cls, traits: Traits) -> "Origins":
        """The origins for a learner of strings that has these methods."""
        own = "log_prob" if traits.has_log_prob else None
        automaton = "automaton" if traits.has_automaton else None
        return cls("accepts" if traits.has_accepts else automaton or own, own or automaton)


def language_of(model: Model, traits: Traits) -> Language:
    # A class in a process of its own is no `Model`, though it has the same methods.
    if isinstance(model, Model) and isinstance(model.inducer, StringLearner):
        return model.inducer.language
    return _Asked(model, traits)


class _Asked(Language):
    """An outside learner of strings. Only its automaton can be sampled, or guess a symbol."""

    def __init__(self, model: Model, traits: Traits) -> None:
        self._model, self._traits, self._origins = model, traits, Origins.of(traits)

    def log_values(self, strings: Strings) -> Floats:
        if self._traits.has_log_prob:
            return self._model.log_prob(Text(strings))
        if self._traits.has_automaton:
            return self._automaton.log_values(strings)
        return np.where(self.accepts(strings), 0.0, -np.inf)

    def accepts(self, strings: Strings) -> Bools:
        if self._origins.membership == "accepts":
            return self._model.accepts(Text(strings))
        if self._origins.membership == "automaton":
            return self._automaton.accepts(strings)
        return super().accepts(strings)

    @property
    def is_distribution(self) -> bool:
        traits = self._traits
        return traits.has_log_prob or (traits.has_automaton and self._automaton.is_distribution)

    @property
    def remarks(self) -> list[str]:
        return self._automaton.remarks if self._origins.probabilities == "automaton" else []

    @property
    def states(self) -> int | None:
        return self._automaton.states if self._traits.has_automaton else None

    @property
    def dfa(self) -> DFA | None:
        return self._automaton.dfa if self._traits.has_automaton else None

    def sample(self, count: int, seed: int) -> Drawn:
        return self._automaton.sample(count, seed)

    def next_symbols(self, prefixes: Strings) -> tuple[tuple[str, ...], Floats]:
        return self._automaton.next_symbols(prefixes)

    @cached_property
    def _automaton(self) -> Automaton:
        found = self._model.automaton() if self._traits.has_automaton else None
        if found is None:
            raise InputError("that takes a method automaton()")
        return Acceptor.of(found) if self._traits.needs_labels else Automaton.of(found)
