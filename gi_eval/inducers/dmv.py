"""Klein and Manning's (2004) dependency model with valence, trained by EM.

The root draws one word. Then each word, on each side and from the inside out, chooses whether
to stop, given only whether it has a dependent there yet; if it goes on, it draws one.

Sums and maxima over projective trees come from the split-head chart of Eisner and Satta (1999).
A tree has one root. Its weight is the product of its arcs' weights and of each word's choices
to stop or go on, which `valence[token, side, has a dependent there, choice]` holds.

A word gathers each side by itself, so the tables are indexed [side, head, edge]:

    halves    the head with its dependents out to the edge, before it chooses again
    stopped   that, and the choice to stop
    going     that, and the choice to go on
    joined    the head, an arc to the word at the edge, and that word's inner side
"""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from gi_eval.data.arcs import Arcs
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.punctuation import UD_WORD_TAGS
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.dense.grammar import Vocabulary
from gi_eval.inducers.dense.inference import require_words
from gi_eval.inducers.shared.charts import cubic_batches
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import progress
from gi_eval.runtime.kernels import kernel, vector_kernel
from gi_eval.runtime.seeds import stream
from gi_eval.runtime.threads import thread_map

LEFT, RIGHT = 0, 1
STOP, GO = 0, 1
_TIE_BREAK = 1e-9
# Keeps the choices of a symbol that is never used from being 0 / 0.
_LEAST_COUNT = 1e-30
# Each attribute that is saved, by its name in the file.
_STORED = {name: name for name in ("pairs", "backoff", "unigram", "valence")}
_STORED["pair_chances"] = "pair_probs"
_UNIVERSAL_TAGS = UD_WORD_TAGS | {"CONJ", "PUNCT", "X"}
_FUNCTION_TAGS = frozenset({"ADP", "AUX", "CCONJ", "CONJ", "DET", "PART", "SCONJ"})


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
    leaves: Annotated[bool, "with universal tags, function words take no dependents"] = True

    tokens = "tags"
    whole_text = True
    max_length = limits.CUBIC_WORDS

    weight = 100

    def __post_init__(self) -> None:
        require_count("iterations", self.iterations, 0, 10_000)
        require_count("min_count", self.min_count, 1)
        if not self.tolerance >= 0:
            raise InputError(f"tolerance must be 0 or more, not {self.tolerance}")
        if not 1e-9 <= self.smoothing < 1:
            raise InputError(f"smoothing must be at least 1e-9 and below 1, not {self.smoothing}")

    def unknown_words(self) -> str:
        return f"classes of endings, below {self.min_count} uses"

    def fit(self, sentences: Strings, seed: int) -> dict[str, float]:
        require_words(sentences)
        self.seed, self._vocabulary = seed, Vocabulary.of(sentences, self.min_count)
        arcs, symbols = Arcs(sentences.lengths), self._vocabulary.ids(sentences)
        uses = np.bincount(symbols, minlength=len(self._vocabulary)) + 1
        self.unigram: Floats = uses / uses.sum()
        self.pairs, pair = np.unique(self._pairs_of(arcs, symbols), return_inverse=True)
        # Text is likelier with prepositions as heads, which Universal Dependencies rule out.
        has_leaves = self.leaves and _UNIVERSAL_TAGS.issuperset(sentences.vocabulary)
        is_leaf = sentences.where(_FUNCTION_TAGS.__contains__) & has_leaves

        def totals(of_arcs: Floats, of_choices: Floats) -> tuple[Floats, Floats]:
            of_choices[is_leaf, :, :, GO] = 0
            columns = [np.bincount(symbols, c, len(uses)) for c in of_choices.reshape(-1, 8).T]
            by_symbol = np.array(columns, float).T.reshape(-1, 2, 2, 2)
            return np.bincount(pair, of_arcs).astype(float), by_symbol

        self._maximise(*totals(*harmonic_counts(arcs, self.start)))
        before = -np.inf
        for rounds in progress(range(self.iterations + 1), "rounds of EM", self.iterations + 1):
            drawn, chosen = self.pair_probs + self._ignoring_head(self.pairs), self._choices()
            log_probs, *counts = expectations(arcs, drawn[pair], chosen[symbols])
            log_prob = float(log_probs[arcs.lengths > 0].sum()) / len(symbols)
            has_settled = self.tolerance and log_prob - before <= self.tolerance * -log_prob
            if has_settled or rounds == self.iterations:
                break
            # Only the learnt part of each mixture is estimated, so the likelihood cannot fall.
            of_pairs, of_choices = totals(*counts)
            self._maximise(of_pairs * self.pair_probs / drawn, of_choices * self.valence / chosen)
            before = log_prob
        diagnostics = {"epochs": rounds, "train_bits": -log_prob / math.log(2)}
        return diagnostics | ({"forced_leaves": int(is_leaf.sum())} if has_leaves else {})

    def state(self) -> State:
        return self._vocabulary.state() | {key: getattr(self, _STORED[key]) for key in _STORED}

    def restore(self, state: State) -> None:
        self._vocabulary = Vocabulary.restored(state)
        for key, name in _STORED.items():
            setattr(self, name, state[key])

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
        learnt = np.where(self.pairs[place] == pairs, self.pair_probs[place], 0)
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
        probabilities: Floats = self.backoff[context] * self.unigram[dependent]
        return probabilities

    def _choices(self) -> Floats:
        return self.valence + self.smoothing / 2

    def _maximise(self, of_pairs: Floats, of_choices: Floats) -> None:
        """The M step. `pair_probs` and `valence` are the learnt parts, less the smoothing."""
        size, learnt = len(self.unigram), 1 - self.smoothing
        context, of_pairs = self.pairs // size, of_pairs + _LEAST_COUNT
        of_contexts = np.bincount(context, of_pairs, 2 * size + 1)
        self.pair_probs: Floats = learnt * of_pairs / of_contexts[context]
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


def expectations(arcs: Arcs, weights: Floats, valence: Floats) -> tuple[Floats, Floats, Floats]:
    """The logarithm of each sentence's total weight, and the expected uses of each weight."""
    log_totals = np.full(len(arcs.lengths), -np.inf)
    found = log_totals, np.zeros_like(weights), np.zeros_like(valence)

    def work(batch: tuple[int, int]) -> None:
        _expect(*batch, arcs.tokens, arcs.offsets, weights, valence, *found)

    thread_map(work, cubic_batches(arcs.lengths), "inside-outside")
    return found


def best_heads(arcs: Arcs, weights: Floats, valence: Floats, seed: int) -> Ints:
    """The heads in each sentence's heaviest tree. Ties go to a seeded choice."""
    scores = np.log(weights) + _TIE_BREAK * stream(seed, "ties").random(arcs.size)
    choices, heads = np.log(valence), np.empty(len(valence), np.int32)

    def work(batch: tuple[int, int]) -> None:
        _decode(*batch, arcs.tokens, arcs.offsets, scores, choices, heads)

    thread_map(work, cubic_batches(arcs.lengths), "decoding")
    return heads


@kernel
def _expect(
    first: int,
    stop: int,
    tokens: Ints,
    cells: Ints,
    weights: Floats,
    valence: Floats,
    log_totals: Floats,
    arc_counts: Floats,
    valence_counts: Floats,
) -> None:
    """The E step for the sentences from `first` up to `stop`.

    tokens, cells   (sentences + 1,) where each sentence's words and arcs start
    weights         (arcs,) a square [head, dependent] a sentence, with the root's on its diagonal
    valence         (tokens, 2, 2, 2) the probability of each choice
    log_totals      (sentences,) output: the logarithm of the total weight of the trees
    arc_counts, valence_counts   output: expected counts, shaped as `weights` and `valence`
    """
    for sentence in range(first, stop):
        words = slice(tokens[sentence], tokens[sentence + 1])
        own, length = slice(cells[sentence], cells[sentence + 1]), words.stop - words.start
        if length:
            arc, counts = weights[own].reshape(length, -1), arc_counts[own].reshape(length, -1)
            tables, scale = _inside(arc, valence[words])
            total = _outside(arc, valence[words], tables, scale, counts, valence_counts[words])
            log_totals[sentence] = np.log(total) - np.log(scale).sum()


@vector_kernel
def _inside(arc: Floats, valence: Floats) -> tuple[Floats, Floats]:
    """The four tables (4, 2, n, n) and the scales (n,), from `arc` (n, n) and the words' `valence`.

    Against underflow, the space before each word has a scale, which makes the weight of the
    words so far about 1. Every tree spans each space once, so the scales change no posterior.
    """
    length = len(arc)
    tables, scale = np.zeros((4, 2, length, length)), np.ones(length)
    halves, stopped, going, joined = tables[0], tables[1], tables[2], tables[3]
    for end in range(length):
        for side in (LEFT, RIGHT):
            halves[side, end, end] = 1.0
            stopped[side, end, end] = valence[end, side, 0, STOP]
            going[side, end, end] = valence[end, side, 0, GO]
        for begin in range(end - 1, -1, -1):
            leftward = rightward = 0.0
            for k in range(begin + 1, end + 1):
                leftward += stopped[RIGHT, begin, k - 1] * scale[k] * going[LEFT, end, k]
                rightward += going[RIGHT, begin, k - 1] * scale[k] * stopped[LEFT, end, k]
            joined[LEFT, end, begin] = leftward * arc[end, begin]
            joined[RIGHT, begin, end] = rightward * arc[begin, end]
            for side, head, edge in ((LEFT, end, begin), (RIGHT, begin, end)):
                total = 0.0
                for child in range(begin + side, end + side):
                    total += joined[side, head, child] * stopped[side, child, edge]
                halves[side, head, edge] = total
                stopped[side, head, edge] = total * valence[head, side, 1, STOP]
                going[side, head, edge] = total * valence[head, side, 1, GO]
        if end:
            scale[end] = 1 / (halves[LEFT, end, 0] + halves[RIGHT, 0, end])
            for table in range(4):
                for begin in range(end):
                    tables[table, LEFT, end, begin] *= scale[end]
                    tables[table, RIGHT, begin, end] *= scale[end]
    return tables, scale


@vector_kernel
def _outside(
    arc: Floats, valence: Floats, tables: Floats, scale: Floats, arcs: Floats, choices: Floats
) -> float:
    """The backward pass of `_inside`. It returns the scaled total weight, and adds the expected
    counts to `arcs` (n, n) and `choices` (n, 2, 2, 2).
    """
    last = len(arc) - 1
    halves, stopped, going, joined = tables[0], tables[1], tables[2], tables[3]
    # The gradient of the total's logarithm with respect to those tables.
    gradients = np.zeros((3, 2, last + 1, last + 1))
    grad_stopped, grad_going, grad_joined = gradients[0], gradients[1], gradients[2]
    total = 0.0
    for root in range(last + 1):
        total += arc[root, root] * stopped[LEFT, root, 0] * stopped[RIGHT, root, last]
    for root in range(last + 1):
        grad_stopped[LEFT, root, 0] = arc[root, root] * stopped[RIGHT, root, last] / total
        grad_stopped[RIGHT, root, last] = arc[root, root] * stopped[LEFT, root, 0] / total
        arcs[root, root] = grad_stopped[LEFT, root, 0] * stopped[LEFT, root, 0]
    for end in range(last, -1, -1):
        for begin in range(end + 1):
            for side, head, edge in ((LEFT, end, begin), (RIGHT, begin, end)):
                has_one = int(begin < end)
                stops = grad_stopped[side, head, edge] * valence[head, side, has_one, STOP]
                goes = grad_going[side, head, edge] * valence[head, side, has_one, GO]
                choices[head, side, has_one, STOP] += stops * halves[side, head, edge]
                choices[head, side, has_one, GO] += goes * halves[side, head, edge]
                for child in range(begin + side, end + side):
                    grad_joined[side, head, child] += (stops + goes) * stopped[side, child, edge]
                    grad_stopped[side, child, edge] += (stops + goes) * joined[side, head, child]
                arcs[head, edge] += grad_joined[side, head, edge] * joined[side, head, edge]
            leftward = grad_joined[LEFT, end, begin] * arc[end, begin]
            rightward = grad_joined[RIGHT, begin, end] * arc[begin, end]
            for k in range(begin + 1, end + 1):
                grad_stopped[RIGHT, begin, k - 1] += leftward * scale[k] * going[LEFT, end, k]
                grad_going[LEFT, end, k] += leftward * scale[k] * stopped[RIGHT, begin, k - 1]
                grad_going[RIGHT, begin, k - 1] += rightward * scale[k] * stopped[LEFT, end, k]
                grad_stopped[LEFT, end, k] += rightward * scale[k] * going[RIGHT, begin, k - 1]
    return total


@kernel
def _decode(
    first: int, stop: int, tokens: Ints, cells: Ints, scores: Floats, valence: Floats, heads: Ints
) -> None:
    """Fills `heads` (tokens,), with -1 for a root. Arguments as in `_expect`, but logarithms."""
    for sentence in range(first, stop):
        words = slice(tokens[sentence], tokens[sentence + 1])
        length = words.stop - words.start
        if length:
            arc = scores[cells[sentence] : cells[sentence + 1]].reshape(length, -1)
            _viterbi(arc, valence[words], heads[words])


@kernel
def _viterbi(arc: Floats, valence: Floats, heads: Ints) -> None:
    """The recurrence of `_inside`, over logarithms and with the maximum in place of the sum."""
    length = len(arc)
    tables, back = np.full((3, 2, length, length), -np.inf), np.zeros((2, length, length), np.int64)
    stopped, going, joined = tables[0], tables[1], tables[2]
    # For a half, its outermost dependent. For an arc, where the head's earlier dependents end.
    outermost, reach = back[0], back[1]
    for end in range(length):
        for side in (LEFT, RIGHT):
            stopped[side, end, end] = valence[end, side, 0, STOP]
            going[side, end, end] = valence[end, side, 0, GO]
        for begin in range(end - 1, -1, -1):
            for side, head, edge in ((LEFT, end, begin), (RIGHT, begin, end)):
                best, step = -np.inf, 2 * side - 1
                for k in range(head, edge, step):
                    score = going[side, head, k] + stopped[1 - side, edge, k + step]
                    if score > best:
                        best, reach[head, edge] = score, k
                joined[side, head, edge], best = best + arc[head, edge], -np.inf
                for child in range(begin + side, end + side):
                    score = joined[side, head, child] + stopped[side, child, edge]
                    if score > best:
                        best, outermost[head, edge] = score, child
                stopped[side, head, edge] = best + valence[head, side, 1, STOP]
                going[side, head, edge] = best + valence[head, side, 1, GO]

    best, root = -np.inf, 0
    for word in range(length):
        score = arc[word, word] + stopped[LEFT, word, 0] + stopped[RIGHT, word, -1]
        if score > best:
            best, root = score, word
    heads[root] = -1
    waiting = [(root, 0), (root, length - 1)]
    while waiting:
        head, edge = waiting.pop()
        if head != edge:
            child = outermost[head, edge]
            heads[child], inner = head, reach[head, child]
            waiting.append((head, inner))
            waiting.append((child, inner + (1 if edge > head else -1)))
            waiting.append((child, edge))
