"""The built-in learners of strings, `spectral` and `ngram`, and what such learners share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np

from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.core.weights import Weights
from gi_eval.automata.core.wfa import WFA
from gi_eval.automata.languages.automaton import Acceptor, Automaton, Deterministic
from gi_eval.automata.languages.base import Language, Mixture
from gi_eval.automata.languages.ngram import NGram
from gi_eval.automata.learning.automatic import (
    HeldOut,
    learn_distribution,
    least_loss,
)
from gi_eval.automata.learning.labels import learn_labels
from gi_eval.automata.learning.spectral import BASIS, MOST_BASIS, MOST_STATES, learn
from gi_eval.data.arrays import Bools, Floats
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import BuiltIn, State

Auto = int | Literal["auto"]
# No token is empty, so this name is free for all the unseen ones.
UNSEEN = ""
_MOST_ORDER = 12
# The shares of each symbol's probability that an automaton may leave to an n-gram.
_SHARES = (0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
NOTHING = Acceptor((), Weights(np.ones(1), np.zeros((0, 1, 1)), np.zeros(1)))


class StringLearner(BuiltIn):
    """A built-in learner with no `parse`. What it has learnt is its `language`."""

    language: Language
    whole_text = True

    def accepts(self, strings: Strings) -> Bools:
        return self.language.accepts(strings)

    def state(self) -> State:
        return _state_of(self.language, "")

    def restore(self, state: State) -> None:
        self.language = _restored(state, "")


class AutomatonLearner(StringLearner):
    def automaton(self) -> WFA | None:
        """What it learnt, or None if an n-gram is mixed in: no automaton of that size gives it."""
        return self.language.as_wfa() if isinstance(self.language, Automaton) else None


@dataclass
class Spectral(AutomatonLearner):
    """Strings: a weighted automaton, from the SVD of a Hankel block of frequencies or labels."""

    states: Annotated[Auto, "auto chooses on held-out strings, and mixes in an n-gram"] = "auto"
    basis: Annotated[Auto, "prefixes, and suffixes; with auto states, the most to try"] = "auto"

    weight = 100
    uses_seed = True

    def __post_init__(self) -> None:
        _require_auto_or("states", self.states, MOST_STATES)
        _require_auto_or("basis", self.basis, MOST_BASIS)

    def fit(self, strings: Strings, seed: int, labels: Bools | None = None) -> None:
        """With rejected strings, it learns which are accepted, and not how likely each is."""
        if labels is not None and not labels.any():
            self.language = NOTHING
            return
        self.language, _, trial = self.unmixed(strings, seed, labels)
        if trial is not None and isinstance(self.language, Automaton):
            sample = HeldOut.of(strings, seed)
            order, share = _best_setting(sample, Automaton(strings.vocabulary, trial))
            self.language = Mixture(
                self.language, NGram(sample.strings, sample.counts, order), share
            )

    def unmixed(
        self, strings: Strings, seed: int, labels: Bools | None
    ) -> tuple[Automaton, dict[str, float | None], Weights | None]:
        """The automaton, its settings, and with auto states a fit without the held-out strings."""
        alphabet, states = strings.vocabulary, None if self.states == "auto" else self.states
        basis = BASIS if self.basis == "auto" else self.basis
        if labels is not None and not labels.all():
            classifier = learn_labels(strings, np.where(labels, 1, -1), seed, basis, states)
            chosen = {
                key: getattr(classifier, key) for key in ("basis", "coverage", "heldout_accuracy")
            }
            return Acceptor(alphabet, classifier.weights), chosen, None
        if states:
            return Automaton.of(learn(strings, states, seed, basis)), {"basis": basis}, None
        learnt = learn_distribution(HeldOut.of(strings, seed), seed, basis)
        chosen = {key: getattr(learnt, key) for key in ("rank", "basis", "coverage")}
        chosen["heldout_log_loss"] = learnt.log_loss
        return Automaton(alphabet, learnt.weights), chosen, learnt.trial

    def log_prob(self, strings: Strings) -> Floats:
        if not self.language.is_distribution:
            raise InputError(
                "spectral has no probabilities here: it learnt labels, or its values sum to more "
                "than 1; on strings without labels, states=auto always gives a distribution"
            )
        return np.minimum(self.language.log_values(strings), 0)


@dataclass
class Ngram(StringLearner):
    """Strings: an n-gram model with interpolated Kneser-Ney smoothing; with labels, one each."""

    order: Annotated[Auto, "its n; auto chooses it on held-out strings"] = "auto"

    weight = 10

    def __post_init__(self) -> None:
        _require_auto_or("order", self.order, _MOST_ORDER)
        # The seed only draws the strings that choose the order.
        self.uses_seed = self.order == "auto"

    def unknown_words(self) -> str:
        return "one class, of the unseen words"

    def fit(self, strings: Strings, seed: int, labels: Bools | None = None) -> None:
        def fitted(strings: Strings) -> NGram:
            sample = HeldOut.of(strings, seed)
            order = _best_setting(sample, None)[0] if self.order == "auto" else self.order
            return NGram(sample.strings, sample.counts, order)

        if labels is None or labels.all():
            self.language = fitted(strings)
        elif not labels.any():
            self.language = NOTHING
        else:
            yes, no = (strings.take(np.flatnonzero(rows)) for rows in (labels, ~labels))
            self.language = Likelier(fitted(yes), fitted(no), len(yes) / len(no))

    def log_prob(self, strings: Strings) -> Floats:
        """ln P of each string. New words share one more symbol, with all that is discounted."""
        known = frozenset(self._open.alphabet)
        return self._open.log_values(strings.map(lambda word: word if word in known else UNSEEN))

    def merged_words(self, sentences: Strings) -> dict[str, str]:
        return dict.fromkeys(sorted(set(sentences.vocabulary) - set(self._open.alphabet)), "")

    @cached_property
    def _open(self) -> NGram:
        model = self.language.accepted if isinstance(self.language, Likelier) else self.language
        if not isinstance(model, NGram):
            raise InputError("ngram has no probabilities, since it was given no accepted string")
        strings = Strings.concat([model.strings, Strings.from_lists([[UNSEEN]])])
        return NGram(strings, np.append(model.copies, 0), model.order, UNSEEN)


@dataclass(frozen=True)
class Likelier(Language):
    """The accepted strings' model. It accepts where it beats the rejected strings' model."""

    accepted: Language
    rejected: Language
    odds: float

    def log_values(self, strings: Strings) -> Floats:
        return self.accepted.log_values(strings)

    def accepts(self, strings: Strings) -> Bools:
        own = self.log_values(strings) + np.log(self.odds)
        return np.asarray(own > self.rejected.log_values(strings))


def _best_setting(sample: HeldOut, automaton: Automaton | None) -> tuple[int, float]:
    """The order of an n-gram, and its share beside `automaton`, by the least held-out loss."""
    rows = np.flatnonzero(sample.held)
    held = sample.strings.take(rows)
    copies = np.repeat(sample.held[rows], held.lengths + 1)
    own: Floats | float = automaton.probabilities(held) if automaton else 0.0

    def with_order(order: int) -> tuple[float, tuple[int, float]]:
        probabilities = NGram(sample.strings, sample.fitted, order).probabilities(held)
        return min(
            (
                -np.average(np.log2(own + share * (probabilities - own)), weights=copies),
                (order, share),
            )
            for share in (_SHARES if automaton else [1])
        )

    orders = range(3 if automaton else 1, _MOST_ORDER + 1)
    return least_loss(with_order, orders, int(copies.sum()))[1]


def _require_auto_or(option: str, value: Auto, most: int) -> None:
    if value != "auto":
        require_count(option, value, 1, most)


def _state_of(model: Language, path: str) -> State:
    """What a model of strings has learnt, as a state to save.

    A part of a model has its name in front of its keys, as in `first.final`.
    """
    own: State
    parts: dict[str, Language] = {}
    if isinstance(model, Deterministic):
        own = {"kind": "dfa", **model.dfa._asdict()}
    elif isinstance(model, Automaton):
        kind = "acceptor" if isinstance(model, Acceptor) else "automaton"
        own = {"kind": kind, "alphabet": model.alphabet, **model.weights._asdict()}
    elif isinstance(model, NGram):
        own = {"kind": "ngram", "strings": model.strings, "copies": model.copies}
        own["order"] = model.order
    elif isinstance(model, Mixture):
        own = {"kind": "mixture", "share": model.share}
        parts = {"first.": model.first, "second.": model.second}
    else:
        assert isinstance(model, Likelier)
        own = {"kind": "likelier", "odds": model.odds}
        parts = {"first.": model.accepted, "second.": model.rejected}
    state = {path + key: value for key, value in own.items()}
    for name, part in parts.items():
        state |= _state_of(part, path + name)
    return state


def _restored(state: State, path: str) -> Automaton | NGram | Mixture | Likelier:
    own = {key.removeprefix(path): value for key, value in state.items() if key.startswith(path)}
    if own["kind"] == "ngram":
        return NGram(own["strings"], own["copies"], own["order"])
    if own["kind"] == "dfa":
        dfa = DFA(tuple(own["alphabet"]), own["table"], own["accepting"], own["start"])
        return Deterministic(dfa)
    if own["kind"] in ("acceptor", "automaton"):
        kind = Acceptor if own["kind"] == "acceptor" else Automaton
        return kind(tuple(own["alphabet"]), Weights(*(own[name] for name in Weights._fields)))
    first, second = _restored(own, "first."), _restored(own, "second.")
    if own["kind"] == "likelier":
        return Likelier(first, second, own["odds"])
    assert isinstance(first, Automaton) and isinstance(second, NGram)
    return Mixture(first, second, own["share"])
