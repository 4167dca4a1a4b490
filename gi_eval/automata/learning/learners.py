"""Fitting a spectral automaton or an n-gram to strings or labels, with their smoothing."""

from dataclasses import dataclass

import numpy as np

from gi_eval.automata.core.weights import Weights
from gi_eval.automata.core.wfa import weights_of
from gi_eval.automata.languages.automaton import Automaton
from gi_eval.automata.languages.base import Language, Mixture
from gi_eval.automata.languages.ngram import NGram
from gi_eval.automata.learning import spectral
from gi_eval.automata.learning.automatic import Distribution, learn_distribution, least_loss
from gi_eval.automata.learning.held_out import HeldOut
from gi_eval.automata.learning.labels import learn_labels
from gi_eval.data.arrays import Bools, Floats
from gi_eval.data.strings import Strings

MOST_ORDER = 12
_SHARES = (0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)


def fit_spectral(
    strings: Strings, labels: Bools | None, seed: int, states: int | None, basis: int
) -> Language:
    """Learn a model of strings by the spectral method.

    With rejected strings, it learns which are accepted, and not how likely each is.
    """
    if labels is not None and not labels.any():
        return NOTHING
    if labels is not None and not labels.all():
        learnt = learn_labels(strings, np.where(labels, 1, -1), seed, basis, states)
        return Acceptor(strings.vocabulary, learnt.weights)
    if states:
        automaton = spectral.learn(strings, states, seed, basis)
        return Automaton(strings.vocabulary, weights_of(automaton))
    sample = HeldOut.of(strings, seed)
    return smoothed(learn_distribution(sample, seed, basis), sample)


def fit_ngram(strings: Strings, labels: Bools | None, seed: int, order: int | None) -> Language:
    def fitted(strings: Strings) -> NGram:
        sample = HeldOut.of(strings, seed)
        return NGram(sample.strings, sample.counts, order) if order else best_ngram(sample)

    if labels is None or labels.all():
        return fitted(strings)
    if not labels.any():
        return NOTHING
    yes, no = (strings.take(np.flatnonzero(rows)) for rows in (labels, ~labels))
    return Likelier(fitted(yes), fitted(no), len(yes) / len(no))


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


NOTHING = Acceptor((), Weights(np.ones(1), np.zeros((0, 1, 1)), np.zeros(1)))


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


def best_ngram(sample: HeldOut) -> NGram:
    order, _ = _best_setting(sample, None)
    return NGram(sample.strings, sample.counts, order)


def smoothed(learnt: Distribution, sample: HeldOut) -> Mixture:
    alphabet = sample.strings.vocabulary
    order, share = _best_setting(sample, Automaton(alphabet, learnt.trial))
    ngram = NGram(sample.strings, sample.counts, order)
    return Mixture(Automaton(alphabet, learnt.weights), ngram, share)


def _best_setting(sample: HeldOut, automaton: Automaton | None) -> tuple[int, float]:
    rows = np.flatnonzero(sample.held)
    held = sample.strings.take(rows)
    copies = np.repeat(sample.held[rows], held.lengths + 1)
    own: Floats | float = automaton.chances(held) if automaton else 0.0

    def with_order(order: int) -> tuple[float, tuple[int, float]]:
        chances = NGram(sample.strings, sample.fitted, order).chances(held)
        return min(
            (-np.average(np.log2(own + share * (chances - own)), weights=copies), (order, share))
            for share in (_SHARES if automaton else [1])
        )

    orders = range(3 if automaton else 1, MOST_ORDER + 1)
    return least_loss(with_order, orders, int(copies.sum()))[1]
