"""Klein and Manning's (2004) dependency model with valence, trained by EM.

The root draws one word. Then each word, on each side and from the inside out, chooses whether
to stop, given only whether it has a dependent there yet; if it goes on, it draws one.
"""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from gi_eval.data.arcs import Arcs
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.contract import Cost
from gi_eval.inducers.dense.grammar import Vocabulary
from gi_eval.inducers.dense.inference import require_words
from gi_eval.inducers.dependency.chart import GO, STOP, best_heads, expectations
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import progress

# Keeps the choices of a symbol that is never used from being 0 / 0.
_LEAST_COUNT = 1e-30
_STORED = ("pairs", "pair_chances", "backoff", "unigram", "valence")


@dataclass
class Dmv(BuiltIn):
    """Klein and Manning's dependency model with valence, trained by EM from the harmonic start."""

    iterations: Annotated[int, "most rounds of EM"] = 100
    tolerance: Annotated[float, "stop when ln P rises by less than this share; 0 never"] = 1e-5
    start: Annotated[
        Literal["head", "dependents"], "at the start, what each word takes by its nearness"
    ] = "head"
    smoothing: Annotated[float, "share of the choices that ignore the head"] = 1e-4
    min_count: Annotated[int, "rarer words are replaced by a class of their ending"] = 3

    tokens = "tags"
    whole_text = True
    max_length = limits.CUBIC_WORDS

    def __post_init__(self) -> None:
        require_count("iterations", self.iterations, 0, 10_000)
        require_count("min_count", self.min_count, 1)
        if not self.tolerance >= 0:
            raise InputError(f"tolerance must be 0 or more, not {self.tolerance}")
        if not 1e-9 <= self.smoothing < 1:
            raise InputError(f"smoothing must be at least 1e-9 and below 1, not {self.smoothing}")

    def unknown_words(self) -> str:
        return f"classes of endings, below {self.min_count} uses"

    def costs(self) -> tuple[Cost, Cost]:
        rounds = self.iterations + 1
        return Cost(0.01, 5e-7 * rounds, 3e-9 * rounds), Cost(0.003, 5e-6, 3e-9)

    def fit(self, sentences: Strings, seed: int) -> dict[str, float]:
        require_words(sentences)
        self.seed, self._vocabulary = seed, Vocabulary.of(sentences, self.min_count)
        arcs, symbols = Arcs(sentences.lengths), self._vocabulary.ids(sentences)
        uses = np.bincount(symbols, minlength=len(self._vocabulary)) + 1
        self.unigram: Floats = uses / uses.sum()
        self.pairs, pair = np.unique(self._pairs_of(arcs, symbols), return_inverse=True)

        def totals(of_arcs: Floats, of_choices: Floats) -> tuple[Floats, Floats]:
            columns = [np.bincount(symbols, c, len(uses)) for c in of_choices.reshape(-1, 8).T]
            by_symbol = np.array(columns, float).T.reshape(-1, 2, 2, 2)
            return np.bincount(pair, of_arcs).astype(float), by_symbol

        self._maximise(*totals(*harmonic_counts(arcs, self.start)))
        before = -np.inf
        for rounds in progress(range(self.iterations + 1), "rounds of EM", self.iterations + 1):
            drawn, chosen = self.pair_chances + self._ignoring_head(self.pairs), self._choices()
            log_probs, *counts = expectations(arcs, drawn[pair], chosen[symbols])
            log_prob = float(log_probs[arcs.lengths > 0].sum()) / len(symbols)
            has_settled = self.tolerance and log_prob - before <= self.tolerance * -log_prob
            if has_settled or rounds == self.iterations:
                break
            # Only the learnt part of each mixture is estimated, so the likelihood cannot fall.
            of_pairs, of_choices = totals(*counts)
            self._maximise(of_pairs * self.pair_chances / drawn, of_choices * self.valence / chosen)
            before = log_prob
        return {"epochs": rounds, "train_bits": -log_prob / math.log(2)}

    def state(self) -> State:
        return self._vocabulary.state() | {name: getattr(self, name) for name in _STORED}

    def restore(self, state: State) -> None:
        self._vocabulary = Vocabulary.restored(state)
        for name in _STORED:
            setattr(self, name, state[name])

    def parse(self, sentences: Strings) -> Parses:
        return Parses(Spans.empty(len(sentences)), best_heads(*self.weights(sentences), self.seed))

    def log_prob(self, sentences: Strings) -> Floats:
        return expectations(*self.weights(sentences))[0]

    def merged_words(self, sentences: Strings) -> dict[str, str]:
        return self._vocabulary.merged_words(sentences)

    def weights(self, sentences: Strings) -> tuple[Arcs, Floats, Floats]:
        """The possible arcs, the probability of each, and those of each token's choices."""
        arcs, symbols = Arcs(sentences.lengths), self._vocabulary.ids(sentences)
        pairs = self._pairs_of(arcs, symbols)
        place = np.searchsorted(self.pairs, pairs).clip(max=len(self.pairs) - 1)
        learnt = np.where(self.pairs[place] == pairs, self.pair_chances[place], 0)
        return arcs, learnt + self._ignoring_head(pairs), self._choices()[symbols]

    def _pairs_of(self, arcs: Arcs, symbols: Ints) -> Ints:
        """For each arc, one number for its context (a head and a side, or the root) and dependent.

        Only the pairs that training met are stored, as most pairs of words never meet.
        """
        (head, dependent), size = arcs.ends(), len(self._vocabulary)
        context = np.where(head == dependent, 2 * size, 2 * symbols[head] + (dependent > head))
        pairs: Ints = context.astype(np.int64) * size + symbols[dependent]
        return pairs

    def _ignoring_head(self, pairs: Ints) -> Floats:
        context, dependent = np.divmod(pairs, len(self.unigram))
        chances: Floats = self.backoff[context] * self.unigram[dependent]
        return chances

    def _choices(self) -> Floats:
        return self.valence + self.smoothing / 2

    def _maximise(self, of_pairs: Floats, of_choices: Floats) -> None:
        """The M step. `pair_chances` and `valence` are the learnt parts, less the smoothing."""
        size, learnt = len(self.unigram), 1 - self.smoothing
        context, of_pairs = self.pairs // size, of_pairs + _LEAST_COUNT
        of_contexts = np.bincount(context, of_pairs, 2 * size + 1)
        self.pair_chances: Floats = learnt * of_pairs / of_contexts[context]
        self.backoff: Floats = np.where(of_contexts > 0, self.smoothing, 1.0)
        of_choices = of_choices + _LEAST_COUNT
        self.valence: Floats = learnt * of_choices / of_choices.sum(axis=-1, keepdims=True)


def harmonic_counts(arcs: Arcs, taken: str) -> tuple[Floats, Floats]:
    """The counts that EM starts from.

    Every word is as likely to be the root. Otherwise it takes a head in inverse proportion to
    the distance, whatever the other words take; or else all words take equally many dependents so.
    """
    head, dependent = arcs.ends()
    length, is_root = np.repeat(arcs.lengths, arcs.lengths**2), head == dependent
    nearness = ~is_root / np.maximum(abs(head - dependent), 1)
    taker = dependent if taken == "head" else head
    share = nearness / np.maximum(np.bincount(taker, nearness), 1)[taker] * (1 - 1 / length)
    half, halves = 2 * head + (dependent > head), 2 * int(arcs.tokens[-1])
    has_none = np.exp(np.bincount(half, np.log1p(-share), halves))
    choices = np.empty((halves, 2, 2))
    choices[:, 0, STOP] = has_none
    choices[:, 0, GO] = choices[:, 1, STOP] = 1 - has_none
    choices[:, 1, GO] = np.maximum(np.bincount(half, share, halves) - (1 - has_none), 0)
    return np.where(is_root, 1 / length, share), choices.reshape(-1, 2, 2, 2)
