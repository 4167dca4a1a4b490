"""An automaton whose sign is a string's label, with its settings chosen on held-out strings."""

from dataclasses import dataclass

import numpy as np

from gi_eval.automata.core.evaluation import signed_logs
from gi_eval.automata.core.weights import Weights
from gi_eval.automata.learning.automatic import (
    RANKS,
    HeldOut,
    affordable_states,
    held_out_rows,
    learn_distribution,
)
from gi_eval.automata.learning.spectral import HankelBlock, block_weights, coverage
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError

_BASES = (3, 5, 7, 11, 15, 23, 31, 63, 127, 255, 511, 2_000)
_MOST_STATES = 48
# Long strings are seen sparsely, so each symbol of length costs this factor.
_DECAY = 0.8


@dataclass(frozen=True, eq=False)
class Classifier:
    """An automaton that has learnt labels, with the settings that were chosen.

    `basis` and `coverage` are None for the difference of two distributions.
    """

    weights: Weights
    heldout_accuracy: float | None
    basis: int | None = None
    coverage: float | None = None


def learn_labels(
    strings: Strings, labels: Ints, seed: int, most_basis: int, states: int | None = None
) -> Classifier:
    """The better of two ways: the Hankel block of the labels, and a distribution for each label.

    The block is exact where most short strings are labelled. The distributions need no short
    string, but see only what changes the frequencies of substrings. `states` asks for the block.
    """
    if len(np.unique(labels)) < 2:
        raise InputError("learning labels takes both accepted and rejected strings")
    # A short string that was set aside would leave a hole in the block.
    longer = np.flatnonzero(strings.lengths >= np.median(strings.lengths))
    held = longer[held_out_rows(len(strings), seed, among=len(longer))]
    is_fitted = ~np.isin(np.arange(len(strings)), held)
    is_fair = len(held) > 0 and len(np.unique(labels[is_fitted])) == 2
    if not is_fair:
        held, is_fitted = np.arange(len(strings)), np.ones(len(strings), bool)
    tally, tested = StringCounts.of(strings), strings.take(held)

    def accuracy(weights: Weights) -> float:
        signs, _ = signed_logs(strings.vocabulary, weights, tested)
        return 100 * float(np.mean((signs > 0) == (labels[held] > 0)))

    most = states or min(_MOST_STATES, affordable_states(tally.k))
    ranks = [states] if states else [*range(1, 16), *RANKS]
    tried = []
    for basis in sorted({min(basis, most_basis) for basis in _BASES}):
        full = _of_block(tally, labels * is_fitted, basis, most, seed)
        for rank in {min(n, len(full.initial)) for n in ranks}:
            tried.append((-accuracy(full.first_states(rank)), rank, basis))
    loss, rank, basis = min(tried)
    if not states and loss > -100:
        difference = _difference(strings, labels, is_fitted, seed)
        if accuracy(difference) > -loss:
            return Classifier(difference, accuracy(difference) if is_fair else None)
    weights = _of_block(tally, labels * is_fitted, basis, most, seed).first_states(rank)
    return Classifier(weights, -loss if is_fair else None, basis, coverage(tally, basis))


def _of_block(tally: StringCounts, labels: Ints, basis: int, states: int, seed: int) -> Weights:
    """A string stands for the unseen ones of its length, so that the block estimates the labels."""
    signs, lengths = np.sign(np.bincount(tally.kind, labels)), tally.strings.lengths
    values = signs * _DECAY**lengths / np.maximum(np.bincount(lengths, signs != 0), 1)[lengths]
    weights = block_weights(HankelBlock.of_sample(tally, basis, values), states, seed)
    return weights._replace(matrices=weights.matrices * (tally.k / _DECAY))


def _difference(strings: Strings, labels: Ints, is_fitted: Bools, seed: int) -> Weights:
    """P(x, accepted) - P(x, rejected)."""
    parts = []
    for sign in (1, -1):
        own = strings.take(np.flatnonzero(is_fitted & (labels == sign)))
        initial, matrices, final = learn_distribution(HeldOut.of(own, seed), seed).weights
        places = np.searchsorted(strings.vocabulary, own.vocabulary).astype(int)
        parts.append((sign * len(own) / is_fitted.sum() * initial, places, matrices, final))
    (first, places, matrices, last), (other_first, other_places, others, other_last) = parts
    n, size = len(first), len(first) + len(other_first)
    joined = np.zeros((len(strings.vocabulary), size, size))
    joined[places, :n, :n], joined[other_places, n:, n:] = matrices, others
    return Weights(np.append(first, other_first), joined, np.append(last, other_last))
