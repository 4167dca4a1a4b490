"""Learning a distribution over strings, with its settings chosen on held-out ones."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from gi_eval.automata.core.evaluation import signed_logs
from gi_eval.automata.core.weights import Weights
from gi_eval.automata.learning.contexts import SubstringBlocks, marked
from gi_eval.automata.learning.refinement import clustered_counts, probabilities, refined
from gi_eval.automata.linear import one_blas_thread
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.runtime.kernels import vector_kernel
from gi_eval.runtime.seeds import stream

S = TypeVar("S")
T = TypeVar("T")
BASES = (40, 200, 800)
RANKS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
# A probabilistic automaton may need more states than its rank, and spare states help EM.
_STATES_FOR_EACH_RANK = (1, 2, 4)
_MOST_STATES = 256
_MOST_WEIGHTS = 2_000_000
_TRACKED_POSITIONS = 30_000
# The sizes of EM's batches, in positions: for each number of states, and then for the best.
_TRIAL = (20_000,) * 50 + (60_000,) * 6
_FINAL = (60_000,) * 20 + (300_000,) * 6 + (2_000_000,) * 3
# A larger model must save this many bits a symbol, and this many on all the held-out strings.
_WORTHWHILE = 2e-4
_BEYOND_LUCK = 3.0
_UNIFORM_SHARES = (1e-4, 1e-3, 1e-2, 5e-2)
_HELD_ONE_IN = 7
_MOST_HELD = 5_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A training sample, with some of its strings set aside to choose a learner's settings.

    For each distinct string, it counts the copies: all, those to fit on, and those set aside.
    """

    strings: Strings
    counts: Ints
    fitted: Ints
    held: Ints

    @classmethod
    def of(cls, sample: Strings, seed: int) -> "HeldOut":
        """Fewer than seven strings cannot spare any, and serve both purposes."""
        tally = StringCounts.of(sample)
        rows = held_out_rows(tally.m, seed)
        if not len(rows):
            return cls(tally.strings, tally.counts, tally.counts, tally.counts)
        held = np.bincount(tally.kind[rows], minlength=len(tally.counts))
        return cls(tally.strings, tally.counts, tally.counts - held, held)


def held_out_rows(size: int, seed: int, among: int | None = None) -> Ints:
    """The rows to set aside from `size` strings, of which only the first `among` may be."""
    return stream(seed, "held out").permutation(among or size)[
        : min(size // _HELD_ONE_IN, _MOST_HELD)
    ]


@dataclass(frozen=True, eq=False)
class Distribution:
    """A learnt distribution over strings, with the settings that were chosen.

    `trial` has not seen the held-out strings, and `log_loss` is its loss on them, if there are any.
    """

    weights: Weights
    trial: Weights
    log_loss: float | None
    basis: int
    rank: int
    coverage: float


def learn_distribution(sample: HeldOut, seed: int, most_basis: int = BASES[-1]) -> Distribution:
    strings, random = sample.strings, stream(seed, "spectral")
    symbols = len(strings.vocabulary)
    most_states = min(_MOST_STATES, affordable_states(symbols))
    most_basis = max(min(most_basis, BASES[-1]), 2)
    with one_blas_thread():
        blocks = SubstringBlocks(strings, sample.counts, most_basis)
        following = _some_positions(sample, sample.held, random)
        held = int(sample.held @ (strings.lengths + 1))
        basis, estimate = _best_estimate(blocks, sample.fitted, following, most_states)
        following = _some_positions(sample, sample.fitted, random)
        tracked, rank = track(estimate, following), len(estimate.initial)
        states = tracked.states if tracked else np.ones((len(following), 1))

        def trial(n: int) -> tuple[float, Weights]:
            counts = clustered_counts(states, following, symbols, n, random)
            counts = refined(counts, strings, sample.fitted, _TRIAL, random)
            return _log_loss(probabilities(counts), sample), counts

        sizes = sorted({min(rank * factor, most_states) for factor in _STATES_FOR_EACH_RANK})
        log_loss, counts = least_loss(trial, sizes, held)
        final = probabilities(refined(counts, strings, sample.counts, _FINAL, random))
    coverage = blocks.coverage(sample.counts, basis)
    held_loss = None if sample.held is sample.counts else log_loss
    return Distribution(final, probabilities(counts), held_loss, basis, rank, coverage)


def affordable_states(symbols: int) -> int:
    return max(math.isqrt(_MOST_WEIGHTS // max(symbols, 1)), 1)


def least_loss(
    attempt: Callable[[S], tuple[float, T]],
    settings: Iterable[S],
    positions: int,
    patience: int = 2,
) -> tuple[float, T]:
    """Try the settings, simplest first, until `patience` in a row bring no gain."""
    first, *others = settings
    gain = max(_WORTHWHILE, _BEYOND_LUCK / positions)
    best, misses = attempt(first), 0
    for setting in others:
        found = attempt(setting)
        best, misses = (found, 0) if found[0] < best[0] - gain else (best, misses + 1)
        if misses == patience:
            break
    return best


def _best_estimate(
    blocks: SubstringBlocks, counts: Ints, following: Ints, most_states: int
) -> tuple[int, Weights]:
    def with_basis(basis: int) -> tuple[float, tuple[int, Weights]]:
        full = blocks.weights(counts, basis, min(most_states, RANKS[-1]))

        def with_rank(rank: int) -> tuple[float, tuple[int, Weights]]:
            weights = full.first_states(rank)
            tracked = track(weights, following)
            return tracked.log_loss if tracked else math.inf, (basis, weights)

        ranks = sorted({min(rank, len(full.initial)) for rank in RANKS})
        return least_loss(with_rank, ranks, len(following), 4)

    bases = sorted({min(basis, blocks.largest_basis) for basis in BASES})
    return least_loss(with_basis, bases, len(following))[1]


def _some_positions(sample: HeldOut, copies: Ints, random: np.random.Generator) -> Ints:
    """The symbol after each position, in some of the strings."""
    strings = sample.strings
    rows = random.permutation(np.repeat(np.arange(len(copies)), copies))
    rows = rows[: 1 + np.searchsorted(np.cumsum(strings.lengths[rows] + 1), _TRACKED_POSITIONS)]
    items, offsets = arrays.take_rows(strings.offsets, rows)
    return marked(strings.ids[items], offsets, len(strings.vocabulary))


def _log_loss(weights: Weights, sample: HeldOut) -> float:
    rows = np.flatnonzero(sample.held)
    held, copies = sample.strings.take(rows), sample.held[rows]
    _, logs = signed_logs(sample.strings.vocabulary, weights, held)
    return float(-(copies @ logs) / (copies @ (held.lengths + 1)) / math.log(2))


class Track(NamedTuple):
    """The states and the loss of an automaton along some strings.

    `states` has a row for each position, and `log_loss` is in bits a position.
    """

    log_loss: float
    states: Floats


def track(weights: Weights, following: Ints) -> Track | None:
    """Follow a spectral estimate along strings, though some predictions are negative.

    `following` is the symbol after each position. None if the automaton's mass diverges.
    """
    completions = weights.completions()
    if completions is None:
        return None
    symbols, n, _ = weights.matrices.shape
    visits = np.linalg.solve(np.eye(n) - weights.matrices.sum(axis=0).T, weights.initial)
    usual = visits @ weights.matrices / (visits @ completions or 1.0)
    outputs = np.vstack([weights.matrices @ completions, weights.final])
    states, probs = np.zeros((len(following), n)), np.zeros(len(following))
    _follow(weights, outputs, usual, following, states, probs)
    log_loss = min(
        -np.log2((1 - share) * np.nan_to_num(probs) + share / (symbols + 1)).mean()
        for share in _UNIFORM_SHARES
    )
    return Track(float(log_loss), np.nan_to_num(states, posinf=0, neginf=0))


@vector_kernel
def _follow(
    weights: Weights, outputs: Floats, usual: Floats, following: Ints, states: Floats, probs: Floats
) -> None:
    """Fill in the state, and the probability of the next symbol, at each position.

    After a symbol that it thought impossible, it goes on from that symbol's `usual` state.
    `usual` is [symbol, state], and `outputs` [symbol or end, state] gives a state's predictions.
    `following` and `probs` are [position], and `states` is [position, state].
    """
    initial, matrices, _ = weights
    end, n = len(matrices), len(initial)
    state = initial.copy()
    for at in range(len(following)):
        symbol = following[at]
        above = below = observed = 0.0
        for other in range(end + 1):
            weight = 0.0
            for i in range(n):
                weight += outputs[other, i] * state[i]
            above, below = above + max(weight, 0.0), below + min(weight, 0.0)
            if other == symbol:
                observed = weight
        total = above + below
        if observed * total > 0:
            probs[at] = observed / (above if total > 0 else below)
        for i in range(n):
            states[at, i] = state[i] / total
            state[i] = initial[i] if symbol == end else 1e-3 * usual[symbol, i]
        if symbol != end and probs[at] > 0:
            for i in range(n):
                weight = states[at, i]
                for j in range(n):
                    state[j] += weight * matrices[symbol, i, j]
