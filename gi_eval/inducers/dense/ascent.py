"""Training a neural PCFG on the stretches of a text, by gradient ascent on their likelihood.

It starts from classes of words that have similar neighbours.
From a random start, the preterminals stay alike for so long that the grammar settles on a chain
before it can tell a noun from a verb.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.parses import Parses, Punctuation
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import State
from gi_eval.inducers.chunker import Chunker
from gi_eval.inducers.dense.grammar import MOST_NONTERMINALS, DenseGrammar, Gradient, Vocabulary
from gi_eval.inducers.dense.inference import (
    Epoch,
    Pieces,
    Trained,
    best_epoch,
    hold_out,
    require_share,
)
from gi_eval.inducers.dense.kernel import Inside, Outside
from gi_eval.inducers.dense.network import Network
from gi_eval.inducers.punct import Punct
from gi_eval.inducers.shared.stretches import Stretches
from gi_eval.runtime import limits
from gi_eval.runtime.kernels import vector_kernel
from gi_eval.runtime.seeds import stream

# For a span of the chunker, and for one of punct. With 1 for punct, grammars merely copy it.
_BONUSES = 0.5, 0.4
# A small text gets smaller batches, so that an epoch still has about this many steps.
_STEPS, _FEWEST_WORDS, _MOST_WORDS = 200, 40, 250
# A step also costs a softmax over the vocabulary, so a large vocabulary gets larger batches.
_TYPES_A_WORD = 12
# The objective is ln P of this many words, which sets how often the gradient is clipped.
_OBJECTIVE_WORDS = 10
_PATIENCE = 2
_BETA1, _BETA2 = 0.75, 0.999
_MAX_GRAD_NORM = 3.0
_NEIGHBOURS = 300
_ROUNDS = 10


class Guides:
    """chunker and punct, whose spans steer the first steps of training."""

    def __init__(self, direction: Literal["right", "left", "auto"]) -> None:
        self.chunker, self.punct = Chunker(), Punct(direction)

    def fit(self, sentences: Strings) -> dict[str, float]:
        self.chunker.fit(sentences)
        return self.punct.fit(sentences)

    def state(self) -> State:
        chunker = {f"chunker {name}": value for name, value in self.chunker.state().items()}
        return chunker | {"punct": self.punct.state()}

    def restore(self, state: State) -> None:
        names = [name for name in state if name.startswith("chunker ")]
        self.chunker.restore({name.removeprefix("chunker "): state[name] for name in names})
        self.punct.restore(state["punct"])

    def spans(self, sentences: Strings, stretches: Stretches) -> tuple[Spans, Spans]:
        """The chunker's spans and punct's, over the words alone."""
        marks = Punctuation(stretches.is_word, sentences.offsets)
        chunks, branches = (Parses(each.parse(sentences)) for each in (self.chunker, self.punct))
        return marks.take_out(chunks).spans, marks.take_out(branches).spans

    def bonuses(self, sentences: Strings, stretches: Stretches, longest: int) -> Floats:
        """[first word, width]: what a span adds to the logarithm of a tree's weight."""
        table = np.zeros((len(stretches.words.ids), longest + 1), np.float32)
        first_word = stretches.words.offsets[stretches.offsets]
        for spans, bonus in zip(self.spans(sentences, stretches), _BONUSES, strict=True):
            short = spans.keep(spans.widths <= longest)
            table[first_word[short.sentence] + short.begin, short.widths] += bonus
        return table


@dataclass
class AscentOptions:
    """The options of `neural-pcfg`."""

    nonterminals: Annotated[int, "phrase labels"] = 12
    preterminals: Annotated[int, "word classes"] = 40
    width: Annotated[int, "size of the embeddings and layers"] = 64
    epochs: Annotated[int, "most passes over the text"] = 4
    rate: Annotated[float, "Adam's learning rate"] = 0.01
    guided: Annotated[float, "share of the steps that chunker and punct steer; 0 for none"] = 0.3
    direction: Annotated[Literal["right", "left", "auto"], "that of punct as a guide"] = "auto"
    held_out: Annotated[float, "share of the text to stop on, where there is no --dev"] = 0.03
    min_count: Annotated[int, "rarer words are replaced by a class of their ending"] = 8
    longest: Annotated[int, "longer training stretches are cut into equal parts"] = 20

    def __post_init__(self) -> None:
        require_count("nonterminals", self.nonterminals, 1, MOST_NONTERMINALS)
        require_count("preterminals", self.preterminals, 1, 2 * MOST_NONTERMINALS)
        require_count("width", self.width, 1, 512)
        require_count("epochs", self.epochs, 1, 10_000)
        require_count("min_count", self.min_count, 1)
        require_count("longest", self.longest, 2, limits.CUBIC_WORDS)
        require_share(self.held_out)
        if not 0 < self.rate <= 0.1:
            raise InputError(f"rate must be above 0 and at most 0.1, not {self.rate}")
        if not 0 <= self.guided <= 1:
            raise InputError(f"guided must lie between 0 and 1, not {self.guided}")


class Trainer:
    """Trains a grammar for each seed that it is given. What they share is prepared once."""

    def __init__(
        self, settings: AscentOptions, sentences: Strings, dev: Strings | None, guides: Guides
    ) -> None:
        self._settings, stretches = settings, Stretches.of(sentences)
        words = stretches.words
        self.vocabulary = Vocabulary.of(words, settings.min_count)
        self._text, self._dev = self._pieces(words), None
        if dev is not None:
            self._dev = self._pieces(Stretches.of(dev).words)
        ids = self._text.words
        self._counts = np.bincount(ids, minlength=len(self.vocabulary))
        self._vectors = word_vectors(ids, words.offsets, self._counts, settings.width)
        self._bonuses = guides.bonuses(sentences, stretches, settings.longest)

    def train(self, seed: int, advance: Callable[[int], object]) -> Trained:
        text, held_out = hold_out(self._text, self._dev, self._settings.held_out, seed)
        return best_epoch(self._epochs(text, seed, advance), held_out, _PATIENCE)

    def _pieces(self, stretches: Strings) -> Pieces:
        whole = Pieces.of(self.vocabulary.ids(stretches), stretches.offsets)
        return whole.cut(self._settings.longest)[0]

    def _epochs(self, text: Pieces, seed: int, advance: Callable[[int], object]) -> Iterator[Epoch]:
        settings, random = self._settings, stream(seed, "ascent")
        sizes = settings.nonterminals, settings.preterminals, len(self.vocabulary), settings.width
        network = Network(*sizes)
        centres = class_centres(self._vectors, self._counts, settings.preterminals, random)
        network.start(self._vectors, centres, self._counts, random)
        most = max(_MOST_WORDS, len(self.vocabulary) // _TYPES_A_WORD)
        adam, size = Adam(network.flat), min(max(text.size // _STEPS, _FEWEST_WORDS), most)
        for epoch in range(settings.epochs):
            text = text.take(random.permutation(len(text)))
            batches = list(text.batches(size))
            for step, index in enumerate(random.permutation(len(batches))):
                done = (epoch + step / len(batches)) / settings.epochs
                places, grammar = text.places(batches[index]), DenseGrammar(network.weights())
                bias = None
                if done < settings.guided:
                    bonuses = self._bonuses[places, : places.shape[1] + 1]
                    bias = (1 - done / settings.guided) * bonuses.T
                gradient = Gradient(grammar)
                inside = Inside(grammar, text.words[places], bias)
                Outside(inside, gradient, np.full(len(places), _OBJECTIVE_WORDS / size))
                # The rate falls to 0 over the second half.
                rate = settings.rate * min(1, 2 * (1 - done))
                adam.step(network.gradient(gradient.total()), rate)
            advance(1)
            yield Epoch(network.weights())


class Adam:
    def __init__(self, parameters: Floats) -> None:
        self._parameters, self._steps = parameters, 0
        self._mean, self._square = np.zeros_like(parameters), np.zeros_like(parameters)

    def step(self, gradient: Floats, rate: float) -> None:
        self._steps += 1
        clip = _MAX_GRAD_NORM / max(math.sqrt(gradient @ gradient), _MAX_GRAD_NORM)
        rate *= math.sqrt(1 - _BETA2**self._steps) / (1 - _BETA1**self._steps)
        moments = self._mean, self._square
        _adam_step(self._parameters, *moments, gradient, np.float32(clip), np.float32(rate))


@vector_kernel
def _adam_step(
    parameters: Floats,
    mean: Floats,
    square: Floats,
    gradient: Floats,
    clip: np.float32,
    rate: np.float32,
) -> None:
    """One step of ascent, in place. All are [parameter]; `mean` and `square` are the moments."""
    for index in range(len(parameters)):
        grad = clip * gradient[index]
        mean[index] += np.float32(1 - _BETA1) * (grad - mean[index])
        # The small term keeps the arithmetic clear of denormal numbers, which are slow.
        grad_square = grad * grad + np.float32(1e-16)
        square[index] += np.float32(1 - _BETA2) * (grad_square - square[index])
        parameters[index] += rate * mean[index] / np.sqrt(square[index])


def word_vectors(words: Ints, offsets: Ints, counts: Ints, width: int) -> Floats:
    """[word, width], of length 1: principal components of the counts of frequent neighbours."""
    frequent = np.argsort(-counts, kind="stable")[:_NEIGHBOURS]
    other, edge = len(frequent), len(frequent) + 1
    column = np.full(len(counts), other)
    column[frequent] = np.arange(len(frequent))
    before, after = np.roll(column[words], 1), np.roll(column[words], -1)
    before[offsets[:-1]] = after[offsets[1:] - 1] = edge
    table = np.zeros((len(counts), 2, edge + 1), np.float32)
    for side, neighbours in enumerate((before, after)):
        np.add.at(table[:, side], (words, neighbours), 1)
    # The roots keep the commonest neighbours from deciding everything.
    rows = _unit(np.sqrt(table / np.sqrt(table.sum(0) + 1)).reshape(len(counts), -1))
    rows -= rows.mean(0)
    vectors = rows @ np.linalg.eigh(rows.T @ rows)[1][:, -width:]
    return _unit(np.pad(vectors, ((0, 0), (0, width - vectors.shape[1]))))


def class_centres(
    vectors: Floats, counts: Ints, classes: int, random: np.random.Generator
) -> Floats:
    """[class, width]: k-means by angle, from words drawn by their frequency."""
    probs = (counts + 1e-9) / (counts + 1e-9).sum()
    centres: Floats = vectors[random.choice(len(counts), classes, classes > len(counts), probs)]
    weighted = vectors * np.sqrt(counts, dtype=vectors.dtype)[:, None]
    for _ in range(_ROUNDS):
        is_member = np.arange(classes)[:, None] == (vectors @ centres.T).argmax(1)
        # An empty class stays where it was.
        centres = _unit(is_member.astype(vectors.dtype) @ weighted + 1e-3 * centres)
    return centres


def _unit(rows: Floats) -> Floats:
    scaled: Floats = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return scaled
