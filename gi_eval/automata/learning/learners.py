"""The built-in learners of strings, `spectral` and `ngram`, with their smoothing."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gi_eval.automata.core.wfa import weights_of
from gi_eval.automata.languages.automaton import Automaton
from gi_eval.automata.languages.base import Language, Mixture
from gi_eval.automata.languages.ngram import NGram
from gi_eval.automata.learning import spectral
from gi_eval.automata.learning.automatic import Distribution, learn_distribution, least_loss
from gi_eval.automata.learning.held_out import HeldOut
from gi_eval.automata.learning.labels import learn_labels
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_choice, require_count

MOST_ORDER = 12
# Each learner's options, with their greatest values.
LEARNERS = {
    "spectral": {"states": spectral.MOST_STATES, "basis": spectral.MOST_BASIS},
    "ngram": {"order": MOST_ORDER},
}
_SHARES = (0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)


def learner_settings(name: str, texts: Mapping[str, str]) -> dict[str, int]:
    """An option that is `auto` is left out."""
    settings = {}
    for key, text in texts.items():
        require_choice(f"option of {name}", key, [*LEARNERS[name], "label"])
        if key != "label" and text != "auto":
            if not text.isdecimal():
                raise InputError(f"{name}: {key} must be a whole number or auto, not {text!r}")
            settings[key] = int(text)
            require_count(f"{name}: {key}", settings[key], 1, LEARNERS[name][key])
    return settings


@dataclass(frozen=True, eq=False)
class Learner:
    """With `labels`, it learns which strings are accepted, and not how likely each is."""

    name: str
    settings: dict[str, int]
    strings: Strings
    labels: Ints | None
    seed: int

    def __call__(self) -> Language:
        return self._ngram() if self.name == "ngram" else self._spectral()

    def _spectral(self) -> Language:
        strings, seed, alphabet = self.strings, self.seed, self.strings.vocabulary
        states, basis = self.settings.get("states"), self.settings.get("basis", spectral.BASIS)
        if self.labels is not None:
            return Acceptor(
                alphabet, learn_labels(strings, self.labels, seed, basis, states).weights
            )
        if states:
            return Automaton(alphabet, weights_of(spectral.learn(strings, states, seed, basis)))
        sample = HeldOut.of(strings, seed)
        return smoothed(learn_distribution(sample, seed, basis), sample)

    def _ngram(self) -> Language:
        def fitted(strings: Strings) -> NGram:
            sample, order = HeldOut.of(strings, self.seed), self.settings.get("order")
            return NGram(sample.strings, sample.counts, order) if order else best_ngram(sample)

        if self.labels is None:
            return fitted(self.strings)
        yes, no = (self.strings.take(np.flatnonzero(self.labels == sign)) for sign in (1, -1))
        return Likelier(fitted(yes), fitted(no), len(yes) / len(no))


class Acceptor(Automaton):
    """Only the sign of its values has a meaning."""

    @property
    def is_distribution(self) -> bool:
        return False

    @property
    def remarks(self) -> list[str]:
        return []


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
