"""From a spectral estimate to a probabilistic automaton: cluster its states, then run EM.

A spectral estimate finds the states without local optima, but it gives some strings a negative
value. EM (Baum-Welch) from that start gives a true distribution, and a closer one.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gi_eval.automata.core.weights import Weights
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.runtime.kernels import vector_kernel

_CLUSTERED_POSITIONS = 8_000
_CLUSTERING_ROUNDS = 8
# The weight of a batch against the counts before it.
_STEP = 0.7
# Each state is given this many moves, spread as all states' moves are, so that none is impossible.
_PRIOR_MOVES = 0.5
_FLOOR = 1e-7
# Skipping states that are less likely than this makes a pass several times faster.
_NEGLIGIBLE = 1e-5
# Sums in single precision are moved to double precision after this many positions.
_CHUNK = 50_000


def clustered_counts(
    states: Floats, following: Ints, symbols: int, n: int, random: np.random.Generator
) -> Weights:
    """The moves between n clusters of the `states` at each position. Strings start in cluster 0."""
    ends = following == symbols
    starts = np.roll(ends, 1)
    cluster = np.zeros(len(following), np.int64)
    if n > 1 and not starts.all():
        cluster[~starts] = 1 + _clusters(states[~starts], n - 1, random)
    moves, at = np.zeros((symbols, n, n)), np.flatnonzero(~ends)
    np.add.at(moves, (following[at], cluster[at], cluster[at + 1]), 1)
    # EM cannot revive a move of weight 0. The noise lets clusters that are equal part ways.
    spread = moves.sum(axis=1, keepdims=True) + moves.sum(axis=(1, 2), keepdims=True) / n / 10
    moves += spread * random.uniform(0, 0.1 / n, moves.shape)
    first, last = (np.bincount(cluster[where], minlength=n) for where in (starts, ends))
    return Weights(first.astype(float), moves, last.astype(float))


def refined(
    counts: Weights,
    strings: Strings,
    copies: Ints,
    batches: Iterable[int],
    random: np.random.Generator,
) -> Weights:
    """The counts after a step of EM on a batch of each size, in positions."""
    positions, pool = int(copies @ (strings.lengths + 1)), np.repeat(np.arange(len(copies)), copies)
    for size in batches:
        if size >= positions:
            counts = expected_counts(probabilities(counts), strings, copies)
            continue
        drawn = random.choice(pool, max(len(pool) * size // positions, 1), replace=False)
        batch = np.bincount(drawn, minlength=len(copies))
        new = expected_counts(probabilities(counts), strings, batch)
        old_share = (1 - _STEP) * len(pool) / counts.initial.sum()
        new_share = _STEP * len(pool) / len(drawn)
        pairs = zip(counts, new, strict=True)
        counts = Weights(*(old_share * old + new_share * part for old, part in pairs))
    return counts


def probabilities(counts: Weights) -> Weights:
    first, moves, last = counts
    prior = _PRIOR_MOVES / (moves.sum() + last.sum())
    moves = moves + (prior * moves.sum(axis=1, keepdims=True) + _FLOOR)
    last = last + prior * last.sum()
    first = first + _PRIOR_MOVES / len(first)
    totals = moves.sum(axis=(0, 2)) + last
    return Weights(first / first.sum(), moves / totals[:, None], last / totals)


def _clusters(points: Floats, count: int, random: np.random.Generator) -> Ints:
    """k-means on directions, started as k-means++ is."""
    points = _directions(points)
    some = points[:_CLUSTERED_POSITIONS]
    chosen: list[Any] = []
    distance = np.ones(len(some))
    for _ in range(count):
        chosen.append(some[random.choice(len(some), p=distance / distance.sum())])
        distance = np.minimum(distance, np.maximum(1 - some @ chosen[-1], 1e-12))
    centres = np.array(chosen)
    for _ in range(_CLUSTERING_ROUNDS):
        members = np.eye(count)[(some @ centres.T).argmax(axis=1)]
        centres = _directions(members.T @ some + 1e-9 * centres)
    return np.asarray((points @ centres.T).argmax(axis=1))


def _directions(points: Floats) -> Floats:
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300))


def expected_counts(weights: Weights, strings: Strings, copies: Ints) -> Weights:
    """How often each weight is expected to be used on these strings. No weight may be 0."""
    single = Weights(*(np.ascontiguousarray(part, np.float32) for part in weights))
    rows, lengths = np.flatnonzero(copies), strings.lengths
    forward = np.empty((lengths.max() + 1, len(weights.initial)), np.float32)
    room = forward, np.empty(len(forward), np.float32), np.empty_like(forward[:2])
    grads = [np.zeros(part.shape) for part in weights]
    for chunk in np.array_split(rows, 1 + (lengths[rows] + 1).sum() // _CHUNK):
        of_chunk = Weights(*map(np.zeros_like, single))
        _add_gradient(single, strings.ids, strings.offsets, chunk, copies, of_chunk, room)
        for total, part in zip(grads, of_chunk, strict=True):
            total += part
    return Weights(*(grad * weight for grad, weight in zip(grads, weights, strict=True)))


@vector_kernel
def _add_gradient(
    weights: Weights, ids: Ints, offsets: Ints, rows: Ints, copies: Ints, grad: Weights, room: Any
) -> None:
    """Forward-backward: add the gradient of the log-likelihood of the strings `rows` to `grad`.

    `offsets` [string + 1] index `ids` [token], and `copies` is [string]. `room` holds `forward`
    [position, state], whose rows sum to 1, `scales` [position] and `backward` [2, state].
    """
    initial, matrices, final = weights
    grad_initial, grad_matrices, grad_final = grad
    forward, scales, backward = room
    n, zero = len(initial), np.float32(0)
    for row in rows:
        start, length = offsets[row], offsets[row + 1] - offsets[row]
        for i in range(n):
            forward[0, i] = initial[i]
        for t in range(length):
            symbol, total = ids[start + t], zero
            for j in range(n):
                forward[t + 1, j] = zero
            for i in range(n):
                weight = forward[t, i]
                if weight > _NEGLIGIBLE:
                    for j in range(n):
                        forward[t + 1, j] += weight * matrices[symbol, i, j]
            for j in range(n):
                total += forward[t + 1, j]
            scale = scales[t] = np.float32(1) / total
            for j in range(n):
                forward[t + 1, j] *= scale
        total = zero
        for j in range(n):
            total += forward[length, j] * final[j]
        for j in range(n):
            backward[0, j] = copies[row] / total * final[j]
            grad_final[j] += copies[row] / total * forward[length, j]
        for t in range(length - 1, -1, -1):
            symbol, scale = ids[start + t], scales[t]
            for j in range(n):
                backward[1, j] = backward[0, j] * scale
            for i in range(n):
                weight, total = forward[t, i], zero
                if weight > _NEGLIGIBLE:
                    for j in range(n):
                        total += matrices[symbol, i, j] * backward[1, j]
                        grad_matrices[symbol, i, j] += weight * backward[1, j]
                backward[0, i] = total
        for i in range(n):
            grad_initial[i] += backward[0, i]
