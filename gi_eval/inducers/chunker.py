"""The cascaded chunker of Ponvert, Baldridge and Erk: chunk, shorten the text, and chunk again.

Each level of the cascade is a probabilistic automaton that reads a stretch from STOP to STOP.
A word is the Beginning of a chunk, Inside one, or Outside all. It is emitted on the arc from
its own state to that of the next word. A chunk has two words or more, so B leads only to I.

The automaton does not emit punctuation, which has a model of its own.
The tokens of a sentence are of four kinds: a word that starts a stretch, a later word, a phrasal
mark, and a quotation mark or bracket. The automaton says when a stretch stops. Then comes a
phrasal mark or the end, and after a mark may also come a new stretch. Quotation marks and
brackets are put before any other token, or before the end, each with a fixed probability.
"""

from dataclasses import asdict, dataclass
from typing import Annotated, NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.shared.stretches import Stretches, is_enclosing, is_phrasal
from gi_eval.runtime.kernels import kernel

BEGIN, INSIDE, OUTSIDE, STOP = range(4)
SOURCE = np.array([BEGIN, INSIDE, INSIDE, INSIDE, INSIDE, OUTSIDE, OUTSIDE, OUTSIDE])
TARGET = np.array([INSIDE, BEGIN, INSIDE, OUTSIDE, STOP, BEGIN, OUTSIDE, STOP])
_ARCS = len(SOURCE)
# The choices, and the outcomes that are no mark. A known mark is the outcome `_UNKNOWN + 1 + i`.
_AT_START, _AFTER_MARK, _AFTER_STRETCH, _INSERTING = range(4)
_STRETCH, _END, _UNKNOWN = range(3)
_NOTHING = _END
# EM stops when the log-likelihood changes by less than this share.
_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class ChunkAutomaton:
    """One level of the cascade. It reads stretches, none empty, as word numbers and offsets."""

    # The probability of each state at the first word.
    start: Floats
    # weights[word, arc]: the probability of that arc and word, given the arc's source.
    weights: Floats

    @classmethod
    def uniform(cls, symbols: int) -> "ChunkAutomaton":
        arcs = 1 / np.bincount(SOURCE)[SOURCE]
        return cls(np.array([0.5, 0.0, 0.5, 0.0]), np.tile(arcs / symbols, (symbols, 1)))

    def improved(
        self, words: Ints, offsets: Ints, smoothing: float
    ) -> tuple["ChunkAutomaton", float]:
        """The automaton after one round of EM, and the log-likelihood before it."""
        start, weights = np.zeros_like(self.start), np.zeros_like(self.weights)
        log_prob = _count(words, offsets, self.start, self.weights, start, weights)
        _normalise(start, weights, smoothing)
        return ChunkAutomaton(start, weights), float(log_prob.sum())

    def log_prob(self, words: Ints, offsets: Ints) -> Floats:
        unused = np.zeros_like(self.start), np.zeros_like(self.weights)
        return _count(words, offsets, self.start, self.weights, *unused)

    def states(self, words: Ints, offsets: Ints) -> Ints:
        """The state of each word on the likeliest path."""
        return _viterbi(words, offsets, self.start, self.weights)


@kernel
def _count(
    words: Ints, offsets: Ints, start: Floats, weights: Floats, starts: Floats, counts: Floats
) -> Floats:
    """Forward-backward: add the expected counts, and return each stretch's log probability.

    `words` [token] and `offsets` [stretch + 1] are the text. `start` [state] and `weights` [word,
    arc] are the model, and `starts` and `counts`, of the same shapes, its counts.
    """
    log_prob, longest = np.zeros(len(offsets) - 1), 0
    for stretch in range(len(log_prob)):
        longest = max(longest, offsets[stretch + 1] - offsets[stretch])
    forward, backward = np.zeros((longest + 1, 4)), np.zeros((longest + 1, 4))
    scale = np.zeros(longest + 1)
    for stretch in range(len(log_prob)):
        first, length = offsets[stretch], offsets[stretch + 1] - offsets[stretch]
        for state in range(4):
            forward[0, state] = start[state]
        product = 1.0
        for at in range(length):
            word = words[first + at]
            for state in range(4):
                forward[at + 1, state] = backward[at, state] = 0.0
            for arc in range(_ARCS):
                forward[at + 1, TARGET[arc]] += forward[at, SOURCE[arc]] * weights[word, arc]
            going_on = forward[at + 1, BEGIN] + forward[at + 1, INSIDE] + forward[at + 1, OUTSIDE]
            total = going_on if at + 1 < length else forward[length, STOP]
            scale[at] = 1 / total
            for state in range(4):
                forward[at + 1, state] *= scale[at]
            # A logarithm for each word would take a third of the time.
            product *= total
            if product < 1e-200 or at + 1 == length:
                log_prob[stretch] += np.log(product)
                product = 1.0
        for state in range(4):
            backward[length, state] = 1.0 if state == STOP else 0.0
        for at in range(length - 1, -1, -1):
            word = words[first + at]
            for arc in range(_ARCS):
                onward = weights[word, arc] * scale[at] * backward[at + 1, TARGET[arc]]
                backward[at, SOURCE[arc]] += onward
                counts[word, arc] += forward[at, SOURCE[arc]] * onward
        for state in range(4):
            starts[state] += start[state] * backward[0, state]
    return log_prob


@kernel
def _normalise(starts: Floats, counts: Floats, smoothing: float) -> None:
    """The M step, in place, on `starts` [state] and `counts` [word, arc].

    Every arc keeps some probability, so that no stretch is impossible.
    """
    starts[BEGIN] += smoothing
    starts[OUTSIDE] += smoothing
    stretches = starts[BEGIN] + starts[OUTSIDE]
    for state in range(4):
        starts[state] /= stretches
    taken, leaving, factor = np.zeros(_ARCS), np.zeros(4), np.zeros(_ARCS)
    for word in range(len(counts)):
        for arc in range(_ARCS):
            taken[arc] += counts[word, arc]
    for arc in range(_ARCS):
        leaving[SOURCE[arc]] += taken[arc] + smoothing
    for arc in range(_ARCS):
        transition = (taken[arc] + smoothing) / leaving[SOURCE[arc]]
        factor[arc] = transition / (taken[arc] + smoothing * len(counts))
    for word in range(len(counts)):
        for arc in range(_ARCS):
            counts[word, arc] = (counts[word, arc] + smoothing) * factor[arc]


@kernel
def _viterbi(words: Ints, offsets: Ints, start: Floats, weights: Floats) -> Ints:
    """The state of each token on the likeliest path. The arrays are those of `_count`."""
    states, came_from = np.zeros(len(words), np.int64), np.zeros((len(words), 4), np.int64)
    best, following = np.zeros(4), np.zeros(4)
    for stretch in range(len(offsets) - 1):
        for state in range(4):
            best[state] = start[state]
        for at in range(offsets[stretch], offsets[stretch + 1]):
            for arc in range(_ARCS):
                score = best[SOURCE[arc]] * weights[words[at], arc]
                if score > following[TARGET[arc]]:
                    following[TARGET[arc]], came_from[at, TARGET[arc]] = score, SOURCE[arc]
            total = following[BEGIN] + following[INSIDE] + following[OUTSIDE]
            for state in range(4):
                best[state], following[state] = following[state] / total, 0.0
        state = STOP
        for at in range(offsets[stretch + 1] - 1, offsets[stretch] - 1, -1):
            state = states[at] = came_from[at, state]
    return states


@dataclass(frozen=True)
class Marks:
    """The model of punctuation: counts of each choice around the stretches."""

    # Those seen more than once in training.
    known: list[str]
    # counts[choice][outcome], with one added wherever the outcome is possible.
    counts: list[list[int]]

    @classmethod
    def fit(cls, sentences: Strings, stretches: Stretches) -> "Marks":
        seen = np.bincount(sentences.ids[~stretches.is_word])
        known = [sentences.vocabulary[mark] for mark in np.flatnonzero(seen > 1).tolist()]
        enclosing = np.array([is_enclosing(mark) for mark in known], bool)
        counts = np.ones((4, _UNKNOWN + 1 + len(known)), np.int64)
        counts[[_AFTER_STRETCH, _INSERTING], _STRETCH] = 0
        counts[:_INSERTING, _UNKNOWN + 1 :] = ~enclosing
        counts[_INSERTING, _UNKNOWN + 1 :] = enclosing
        _, choice, outcome = _choices(sentences, stretches, known)
        counts += np.bincount(choice * counts.shape[1] + outcome, None, counts.size).reshape(4, -1)
        return cls(known, counts.tolist())

    def log_prob(self, sentences: Strings, stretches: Stretches) -> Floats:
        counts = np.array(self.counts)
        sentence, choice, outcome = _choices(sentences, stretches, self.known)
        each = np.log(counts[choice, outcome] / counts.sum(axis=1)[choice])
        return np.bincount(sentence, each, len(sentences)).astype(float)

    def merged(self, sentences: Strings) -> dict[str, str]:
        """The marks that count as one unknown mark; see `BuiltIn.merged_words`."""
        marks = (each for each in sentences.vocabulary if is_phrasal(each) or is_enclosing(each))
        return {mark: "" for mark in marks if mark not in self.known}


def _choices(sentences: Strings, stretches: Stretches, known: list[str]) -> tuple[Ints, Ints, Ints]:
    """The sentence, the choice and the outcome of each step that makes these sentences."""
    ends = sentences.offsets[1:]
    outcome = np.where(stretches.is_word, _STRETCH, sentences.ids_in(known) + _UNKNOWN + 1)
    outcome = np.insert(outcome, ends, _END)
    sentence = arrays.owners(sentences.offsets + np.arange(len(sentences) + 1))
    inserted = np.insert(sentences.where(is_enclosing), ends, False)
    insertions = np.where(inserted, outcome, _NOTHING)
    outcome = outcome[~inserted]
    before = np.roll(outcome, 1)
    choice = np.select(
        [before == _END, before == _STRETCH], [_AT_START, _AFTER_STRETCH], _AFTER_MARK
    )
    own = (before != _STRETCH) | (outcome != _STRETCH)
    return (
        np.concatenate([sentence, sentence[~inserted][own]]),
        np.concatenate([np.full(len(sentence), _INSERTING), choice[own]]),
        np.concatenate([insertions, outcome[own]]),
    )


class _Level(NamedTuple):
    """The tokens that one level reads. Token i covers words `bounds[i]` to `bounds[i + 1]`."""

    words: Ints
    offsets: Ints
    bounds: Ints

    def chunked(self, states: Ints) -> "_Level":
        """Words are numbered by rising frequency, so the greatest of a chunk stands for it."""
        starts = np.flatnonzero(states != INSIDE)
        return _Level(
            np.maximum.reduceat(self.words, starts),
            np.searchsorted(starts, self.offsets),
            self.bounds[np.append(starts, len(states))],
        )


@dataclass
class Chunker(BuiltIn):
    """Ponvert, Baldridge and Erk's cascade of probabilistic automata, which find chunks."""

    levels: Annotated[int, "most levels of chunks; it stops sooner when it finds no more"] = 20
    iterations: Annotated[int, "most rounds of EM for each level"] = 200
    smoothing: Annotated[float, "count added to each word on each arc"] = 0.1
    min_count: Annotated[int, "words seen fewer times than this count as one unknown word"] = 3

    punctuation = "shown"
    whole_text = True

    def __post_init__(self) -> None:
        require_count("levels", self.levels, 1, 1_000)
        require_count("iterations", self.iterations, 1, 10_000)
        require_count("min_count", self.min_count, 1)
        if not 1e-6 <= self.smoothing <= 1e6:
            raise InputError("smoothing must lie between 1e-6 and 1e6")

    def unknown_words(self) -> str:
        return f"one class, below {self.min_count} uses"

    def fit(self, sentences: Strings, seed: int = 0) -> dict[str, float]:
        stretches = Stretches.of(sentences)
        counts = np.bincount(stretches.words.ids)
        known = np.argsort(counts, kind="stable")[(counts < self.min_count).sum() :]
        self._vocabulary = [stretches.words.vocabulary[word] for word in known.tolist()]
        self._marks = Marks.fit(sentences, stretches)
        self._automata: list[ChunkAutomaton] = []
        level, rounds = self._first_level(stretches), 0
        while len(self._automata) < self.levels:
            automaton, taken = self._trained(level)
            self._automata.append(automaton)
            rounds += taken
            states = automaton.states(level.words, level.offsets)
            if BEGIN not in states:
                break
            level = level.chunked(states)
        return {"levels": len(self._automata), "iterations": rounds}

    def state(self) -> State:
        return {
            "vocabulary": self._vocabulary,
            "start": np.stack([automaton.start for automaton in self._automata]),
            "weights": np.stack([automaton.weights for automaton in self._automata]),
            "marks": asdict(self._marks),
        }

    def restore(self, state: State) -> None:
        self._vocabulary, self._marks = state["vocabulary"], Marks(**state["marks"])
        self._automata = list(map(ChunkAutomaton, state["start"], state["weights"]))

    def parse(self, sentences: Strings) -> Spans:
        """The chunks of each sentence, at every level.

        A chunk's label is its level, C1 for the lowest. Nothing but the root joins stretches.
        """
        stretches = Stretches.of(sentences)
        level, offsets = self._first_level(stretches), stretches.words.offsets
        found = Spans.empty(len(stretches.words))
        for number, automaton in enumerate(self._automata, 1):
            states = automaton.states(level.words, level.offsets)
            level = level.chunked(states)
            chunks = np.flatnonzero(states[states != INSIDE] == BEGIN)
            rows = np.searchsorted(chunks, level.offsets)
            first = offsets[arrays.owners(rows)]
            begin, end = level.bounds[chunks] - first, level.bounds[chunks + 1] - first
            found = found.union(Spans(begin, end, np.zeros_like(end), rows, (f"C{number}",)))
        return stretches.in_sentences(found).in_tree_order()

    def log_prob(self, sentences: Strings) -> Floats:
        """Of the words under the first level's automaton, and of the marks around them."""
        stretches = Stretches.of(sentences)
        level = self._first_level(stretches)
        each = self._automata[0].log_prob(level.words, level.offsets)
        words = np.bincount(arrays.owners(stretches.offsets), each, len(sentences))
        return words + self._marks.log_prob(sentences, stretches)

    def merged_words(self, sentences: Strings) -> dict[str, str]:
        unknown = set(Stretches.of(sentences).words.vocabulary).difference(self._vocabulary)
        return dict.fromkeys(sorted(unknown), "") | self._marks.merged(sentences)

    def _first_level(self, stretches: Stretches) -> _Level:
        """The words as numbers, with 0 for the unknown word."""
        words = stretches.words.ids_in(self._vocabulary) + 1
        return _Level(words, stretches.words.offsets, np.arange(len(words) + 1))

    def _trained(self, level: _Level) -> tuple[ChunkAutomaton, int]:
        automaton, before, rounds = ChunkAutomaton.uniform(len(self._vocabulary) + 1), -np.inf, 0
        while rounds < self.iterations:
            automaton, likelihood = automaton.improved(level.words, level.offsets, self.smoothing)
            rounds += 1
            if abs(likelihood - before) <= _TOLERANCE * abs(likelihood):
                break
            before = likelihood
        return automaton, rounds
