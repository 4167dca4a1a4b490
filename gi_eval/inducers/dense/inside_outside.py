"""The dense PCFG of Lari and Young (1990), trained by expectation maximisation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Annotated

import numpy as np

from gi_eval.automata.linear import one_blas_thread
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import BuiltIn, Rules, State
from gi_eval.inducers.dense.grammar import (
    MOST_NONTERMINALS,
    DenseGrammar,
    Gradient,
    Vocabulary,
    Weights,
)
from gi_eval.inducers.dense.inference import (
    Epoch,
    Pieces,
    Posterior,
    batch_size,
    best_epoch,
    hold_out,
    log_probs,
    require_share,
    require_words,
)
from gi_eval.inducers.dense.kernel import Inside, Outside
from gi_eval.inducers.shared.charts import best_trees
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import progress
from gi_eval.runtime.seeds import stream
from gi_eval.runtime.threads import thread_map

_PATIENCE = 3
# Every symbol takes a rule at random this often, so no sentence is impossible. EM learns only the
# other part of that mixture, and so still never lowers the likelihood.
_AT_RANDOM = 1e-4
# Far below what the mixture adds. It keeps an unused symbol's rules from being 0 / 0.
_LEAST_COUNT = 1e-30
_SHARD_BATCHES, _MOST_SHARDS = 40, 8
Batch = tuple[Ints, Floats]


@dataclass
class InsideOutside(BuiltIn):
    """A PCFG with every possible rule, trained on plain text by EM from a random start."""

    nonterminals: Annotated[int, "phrase labels; there are twice as many word classes"] = 8
    epochs: Annotated[int, "most rounds of EM"] = 40
    tolerance: Annotated[float, "stop when ln P rises by less than this share; 0 never"] = 1e-5
    held_out: Annotated[float, "share of the text to stop on, where there is no --dev"] = 0.0
    min_count: Annotated[int, "rarer words are replaced by a class of their ending"] = 3
    longest: Annotated[int, "longer training sentences are cut into equal parts"] = 40

    whole_text = uses_seed = True

    weight = 100

    def __post_init__(self) -> None:
        require_count("nonterminals", self.nonterminals, 1, MOST_NONTERMINALS)
        require_count("epochs", self.epochs, 1, 10_000)
        require_count("min_count", self.min_count, 1)
        require_count("longest", self.longest, 2, limits.CUBIC_WORDS)
        require_share(self.held_out)
        if self.tolerance < 0:
            raise InputError(f"tolerance must be 0 or more, not {self.tolerance}")

    def unknown_words(self) -> str:
        return f"classes of endings, below {self.min_count} uses"

    def fit(self, sentences: Strings, seed: int, dev: Strings | None = None) -> dict[str, float]:
        require_words(sentences)
        self.seed, self._vocabulary = seed, Vocabulary.of(sentences, self.min_count)
        given = self._coded(dev).cut(self.longest)[0] if dev else None
        text = self._coded(sentences).cut(self.longest)[0]
        text, held_out = hold_out(text, given, self.held_out, seed)
        start = random_weights(self.nonterminals, len(self._vocabulary), stream(seed, "weights"))
        # The first is the random start, which no round of EM has touched.
        epochs = islice(em_epochs(start, text, self.tolerance), 1, self.epochs + 1)
        with one_blas_thread():
            trained = best_epoch(progress(epochs, "epochs", self.epochs), held_out, _PATIENCE)
        self.grammar = DenseGrammar(trained.weights)
        return trained.diagnostics

    def state(self) -> State:
        return self._vocabulary.state() | self.grammar.weights._asdict()

    def restore(self, state: State) -> None:
        self._vocabulary = Vocabulary.restored(state)
        self.grammar = DenseGrammar(Weights(*(state[name] for name in Weights._fields)))

    def parse(self, sentences: Strings) -> Parses:
        with one_blas_thread():
            posterior = Posterior.of(self.grammar, self._coded(sentences))
        trees = posterior.labelled(best_trees(posterior.chart, posterior.spans, self.seed))
        classes = Strings.from_ids(posterior.classes, sentences.offsets, posterior.class_names)
        return Parses(trees, classes=classes, fallbacks=posterior.fallbacks)

    def log_prob(self, sentences: Strings) -> Floats:
        with one_blas_thread():
            return log_probs(self.grammar, self._coded(sentences))

    def merged_words(self, sentences: Strings) -> dict[str, str]:
        return self._vocabulary.merged_words(sentences)

    def likeliest_rules(self, count: int) -> Rules:
        return self.grammar.likeliest_rules(self._vocabulary, count)

    def _coded(self, sentences: Strings) -> Pieces:
        return Pieces.of(self._vocabulary.ids(sentences), sentences.offsets)


def random_weights(nonterminals: int, words: int, random: np.random.Generator) -> Weights:
    """Log-normal, since EM does not leave weights that are nearly uniform."""
    symbols = 3 * nonterminals
    shapes = (symbols,), (nonterminals, symbols, symbols), (2 * nonterminals, words)
    return Weights(*(random.lognormal(size=shape) for shape in shapes)).normalised()


def em_epochs(learnt: Weights, text: Pieces, tolerance: float) -> Iterator[Epoch]:
    """Each grammar with its likelihood, until that rises by under `tolerance` of itself."""
    batches = list(_distinct(text, batch_size(len(learnt.rules))))
    count = min(1 + len(batches) // _SHARD_BATCHES, _MOST_SHARDS)
    shards, before = [batches[first::count] for first in range(count)], -np.inf
    weights = _smoothed(learnt)
    while True:
        results = thread_map(partial(_expect, DenseGrammar(weights)), shards, "counting rules")
        log_prob = sum(part for part, _ in results) / text.size
        yield Epoch(weights, log_prob)
        if tolerance and log_prob - before <= tolerance * -log_prob:
            return
        grads = map(sum, zip(*(gradient for _, gradient in results), strict=True))
        counts = (part * grad + _LEAST_COUNT for part, grad in zip(learnt, grads, strict=True))
        learnt, before = Weights(*counts).normalised(), log_prob
        weights = _smoothed(learnt)


def _expect(grammar: DenseGrammar, batches: list[Batch]) -> tuple[float, Weights]:
    log_prob, gradient = 0.0, Gradient(grammar)
    for sentences, repeats in batches:
        inside = Inside(grammar, sentences)
        Outside(inside, gradient, repeats)
        log_prob += float(inside.log_probs @ repeats)
    return log_prob, gradient.total()


def _smoothed(learnt: Weights) -> Weights:
    choices = learnt.root.size, learnt.rules[0].size, learnt.words[0].size
    mixed = ((1 - _AT_RANDOM) * p + _AT_RANDOM / n for p, n in zip(learnt, choices, strict=True))
    return Weights(*mixed).as_type(np.float32)


def _distinct(text: Pieces, size: int) -> Iterator[Batch]:
    """A sentence that repeats is parsed once."""
    for rows in text.batches(text.size):
        sentences, repeats = np.unique(text.sentences(rows), axis=0, return_counts=True)
        step = max(size // sentences.shape[1], 1)
        for first in range(0, len(sentences), step):
            yield sentences[first : first + step], repeats[first : first + step].astype(float)
