"""Intervals and paired tests of any metric, over sentences and over seeds.

A system is a metric's statistics for each of its seeds, and its score is their mean.

A mean over seeds has two errors. That of the seeds is estimated from few values, so it takes
Student's t. That of the sentences comes from leaving out each in turn. The margins add in squares
(Banerjee 1961), which holds the level even where two seeds agree by luck. Two systems share one t,
with Welch's degrees of freedom, only if they have equally many seeds: with 2 and 10, that finds a
false difference twice as often as it should.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from math import hypot, sqrt
from statistics import fmean, variance
from typing import NamedTuple

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.table import Row
from gi_eval.metrics.base import Metric, NotMeasurable, Output
from gi_eval.metrics.brackets import F1
from gi_eval.metrics.subsets import WHOLE
from gi_eval.runtime.kernels import kernel
from gi_eval.runtime.seeds import bit_stream, stream
from gi_eval.runtime.threads import thread_map

System = Sequence[Floats]
# From totals of the statistics, on the last axis, to the score.
Score = Callable[[Floats], Floats]
RESAMPLES = 1_000
TRIALS = 10_000
_BLOCK_CELLS = 2**21
_SHARES = 64
_TIE = 1e-9
_HALVINGS = 40
LEVEL = 0.05
# Resampling fewer sentences than this says little of others.
LEAST_SENTENCES = 10
Pair = tuple[int, int]


def bootstrap_interval(
    system: System, score: Score, seed: int, resamples: int = RESAMPLES
) -> tuple[float, float]:
    """The central 95% of the score over resamples of the sentences.

    Sentences with equal statistics are interchangeable, so a resample is one multinomial draw.
    """
    kinds, sizes = _distinct_rows(np.concatenate(system, axis=1))
    random = stream(seed, "bootstrap")
    scores = []
    step = max(_BLOCK_CELLS // len(sizes), 1)
    for block in np.diff([*range(0, resamples, step), resamples]):
        totals = random.multinomial(sizes.sum(), sizes / sizes.sum(), block) @ kinds
        scores.append(score(totals.reshape(block, len(system), -1)).mean(axis=1))
    low, high = np.percentile(np.concatenate(scores), [2.5, 97.5])
    return float(low), float(high)


def randomisation_tests(
    systems: Sequence[System], metric: Metric, seed: int, trials: int = TRIALS
) -> Floats:
    """Two-sided p for every pair, from swapping the two outputs of random sentences.

    A trial that ties with the observed difference counts against it, so identical systems
    get p = 1. Seeds are pooled: a sentence's statistics are their mean.
    """
    pooled = np.stack([np.mean(system, axis=0) for system in systems], axis=2)
    totals, columns = pooled.sum(axis=0), pooled.reshape(len(pooled), -1)
    scores = metric.score(totals.T)
    least = np.abs(scores[:, None] - scores[None, :]) - _TIE
    # Single precision is twice as fast, and exact for counts.
    if (columns == columns.round()).all() and np.abs(columns).sum(axis=0).max() < 2**24:
        columns = columns.astype(np.float32)
    is_f1 = type(metric) is F1
    step = max(_BLOCK_CELLS // max(len(pooled), 16 * len(systems) ** (1 if is_f1 else 2)), 1)

    def as_large(first: int) -> Ints:
        """For each pair, how many of a block of trials give as large a difference."""
        swapped = _swapped(len(pooled), seed, range(first, min(first + step, trials)))
        # moved[statistic, system, trial]: the totals of the swapped sentences.
        moved = (swapped.astype(columns.dtype) @ columns).T.astype(float, order="C")
        moved = moved.reshape(*totals.shape, -1)
        kept = totals[:, :, None] - moved
        if is_f1:
            return _as_large_in_f1(kept, moved, least)
        # mixed[i, j, trial]: system i, with the swapped sentences taken from system j.
        mixed = metric.score(np.moveaxis(kept[:, :, None] + moved[:, None, :], 0, -1))
        counts: Ints = (np.abs(mixed - mixed.swapaxes(0, 1)) >= least[:, :, None]).sum(axis=2)
        return counts

    # Each share adds up its own blocks, as a matrix for every block could fill the memory.
    firsts = range(0, trials, step)
    shares = [firsts[share::_SHARES] for share in range(min(len(firsts), _SHARES))]
    counts = thread_map(lambda share: reduce(np.add, map(as_large, share)), shares, "testing")
    p_values: Floats = (np.sum(counts, axis=0) + 1) / (trials + 1)
    return p_values


def _swapped(sentences: int, seed: int, trials: range) -> Ints:
    """A random 0 or 1 for each [trial, sentence], however the trials are cut into blocks."""
    words, random = -(-sentences // 64), bit_stream(seed, "randomisation")
    bits = random.advance(trials.start * words).random_raw((len(trials), words))
    return np.unpackbits(bits.astype("<u8").view(np.uint8), axis=1, count=sentences)


@kernel
def _as_large_in_f1(kept: Floats, moved: Floats, least: Floats) -> Ints:
    """How often F1 differs by `least` [system, system]; the others are [statistic, system, trial].

    A hundred files make a billion comparisons, which take ten times as long through `Metric`.
    """
    counts = np.zeros(least.shape, np.int64)
    for i in range(len(least)):
        for j in range(i + 1):
            count = 0
            for t in range(kept.shape[2]):
                ours, theirs = kept[1, i, t] + moved[1, j, t], kept[1, j, t] + moved[1, i, t]
                one = 200 * (kept[0, i, t] + moved[0, j, t]) / ours
                other = 200 * (kept[0, j, t] + moved[0, i, t]) / theirs
                difference = (one if ours > 0 else 100) - (other if theirs > 0 else 100)
                count += abs(difference) >= least[i, j]
            counts[i, j] = counts[j, i] = count
    return counts


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the chance of any false finding stays below the level.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def _distinct_rows(rows: Floats) -> tuple[Floats, Ints]:
    ordered = rows[np.lexsort(rows.T)]
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1)))
    return ordered[starts], np.diff(starts, append=len(rows))


@dataclass(frozen=True, eq=False)
class Variation:
    """A system's mean score, and the parts of its variance."""

    mean: float
    seeds: int
    of_seeds: float
    # How far each sentence moves the mean. The squares add up to the variance over sentences.
    influence: Floats
    # What is in both variances: seeds that differ on single sentences.
    in_both: float

    @classmethod
    def of(cls, system: System, score: Score) -> "Variation":
        seeds, sentences = len(system), len(system[0])
        scores, total, squares = [], np.zeros(sentences), 0.0
        for rows in system:
            totals = rows.sum(axis=0)
            scores.append(float(score(totals)))
            without = score(totals - rows)
            influence = (without.mean() - without) * sqrt((sentences - 1) / sentences)
            total += influence
            squares += float(influence @ influence)
        if seeds == 1:
            return cls(scores[0], 1, 0.0, total, 0.0)
        in_both = max(squares - float(total @ total) / seeds, 0) / (seeds * (seeds - 1))
        return cls(fmean(scores), seeds, variance(scores) / seeds, total / seeds, in_both)


def p_with_seeds(one: Variation, other: Variation, p_sentences: float) -> float:
    """p over seeds and sentences: the least level, from `p_sentences`, that parts the two."""
    if not one.of_seeds and not other.of_seeds:
        return p_sentences
    margin = partial(_margin, [one, other], one.influence - other.influence)
    difference, low, high = abs(one.mean - other.mean), p_sentences, 1.0
    if margin(low) <= difference:
        return low
    for _ in range(_HALVINGS):
        middle = sqrt(low * high)
        low, high = (middle, high) if margin(middle) > difference else (low, middle)
    return high


def _margin(systems: list[Variation], influence: Floats, level: float) -> float:
    """Half the width of the interval of one system's mean, or of the difference of two."""
    of_sentences = max(float(influence @ influence) - sum(each.in_both for each in systems), 0)
    parts: list[tuple[float, float]] = [(each.of_seeds, each.seeds - 1) for each in systems]
    if len({each.seeds for each in systems}) == 1 and (total := sum(part for part, _ in parts)):
        parts = [(total, 1 / sum((part / total) ** 2 / freedom for part, freedom in parts))]
    parts.append((of_sentences, len(influence) - 1))
    return hypot(*(sqrt(part) * _quantile(freedom, level) for part, freedom in parts))


def _quantile(freedom: float, level: float) -> float:
    from scipy.special import stdtrit

    return -float(stdtrit(max(freedom, 1), level / 2))


class PairedTest(NamedTuple):
    # None where a learner that uses its seed was fitted once.
    p: float | None
    p_holm: float | None
    p_sentences: float

    @property
    def significant(self) -> bool | None:
        return None if self.p_holm is None else self.p_holm < LEVEL


def clopper_pearson(right: float, count: float) -> tuple[float, float]:
    """The exact 95% interval of a proportion.

    >>> [round(end, 3) for end in clopper_pearson(2, 2)]
    [0.158, 1.0]
    """
    from scipy.special import betaincinv

    low = betaincinv(right, count - right + 1, LEVEL / 2) if right > 0 else 0
    high = betaincinv(right + 1, count - right, 1 - LEVEL / 2) if right < count else 1
    return float(low), float(high)


def _of_proportions(totals: Floats, score: Score, places: list[Pair]) -> tuple[float, float]:
    """Clopper and Pearson's interval. The margins of two proportions add in squares."""
    value, moved = float(score(totals)), np.tile(totals, (2, len(places), 1))
    for number, (right, count) in enumerate(places):
        ends = clopper_pearson(totals[right], totals[count])
        moved[:, number, right] = np.multiply(ends, totals[count])
    below, above = np.linalg.norm(score(moved) - value, axis=1)
    return value - below, value + above


def interval(
    metric: Metric, system: System, seed: int, key: str = ""
) -> tuple[float, float] | tuple[None, None]:
    """The 95% interval of the mean over seeds, of `key` or else of the metric's first score.

    Seeds with one output count as one seed. A sample may be too small to give any interval.
    """
    key, found = key or metric.key, []
    is_too_small = np.count_nonzero(np.any(system, axis=(0, 2))) < LEAST_SENTENCES

    def score(totals: Floats) -> Floats:
        return metric.aggregate(totals)[key]

    if key in metric.proportions:
        totals = np.mean(system, axis=0).sum(axis=0)
        found.append(_of_proportions(totals, score, metric.proportions[key]))
    elif is_too_small or (metric.interval_of and key == metric.key):
        return None, None
    if not all(np.array_equal(rows, system[0]) for rows in system[1:]):
        variation = Variation.of(system, score)
        influence = variation.influence
        # Seeds never make the interval narrower than sentences alone do.
        alone = _quantile(len(influence) - 1, LEVEL) * float(np.linalg.norm(influence))
        margin = max(_margin([variation], influence, LEVEL), alone)
        found.append((variation.mean - margin, variation.mean + margin))
    ends = found or [bootstrap_interval(system[:1], score, seed)]
    low, high = np.clip([np.min(ends), np.max(ends)], *metric.limits).tolist()
    # A sample without one mistake cannot show how rare mistakes are.
    return (None, None) if low == high and None not in metric.limits else (low, high)


def band(metric: Metric, repeats: Sequence[Sequence[Output]], seed: int) -> Row:
    """`KEY_low` and `KEY_high` at one point of a curve, or None where there is no score.

    A repeat is the outputs of all seeds on one sample, and the ends are the means of its ends.
    """
    keys = f"{metric.key}_low", f"{metric.key}_high"
    try:
        systems = [[metric.measure(output, WHOLE) for output in seeds] for seeds in repeats]
    except NotMeasurable:
        return dict.fromkeys(keys)
    ends = zip(*(interval(metric, system, seed) for system in systems), strict=True)
    return {key: None if None in own else fmean(own) for key, own in zip(keys, ends, strict=True)}


def paired_tests(
    metric: Metric,
    systems: Sequence[System],
    pairs: Sequence[Pair],
    seed: int,
    fitted_once: Container[int] = (),
) -> dict[Pair, PairedTest]:
    """A two-sided test of each of `pairs`, with Holm's correction for all that get a p.

    One fit of a learner that uses its seed says nothing of the next, so its pairs get none.
    """
    if not pairs:
        return {}
    # With many pairs, the smallest p that the trials can give must still pass the correction.
    trials = max(TRIALS, min(100 * len(pairs), 20 * TRIALS))
    matrix = randomisation_tests(systems, metric, seed, trials)
    raw = {(i, j): float(matrix[i, j]) for i, j in pairs}
    tests = {pair: PairedTest(None, None, p) for pair, p in raw.items()}
    raw = {(i, j): p for (i, j), p in raw.items() if i not in fitted_once and j not in fitted_once}
    if any(len(system) > 1 for system in systems):
        spread = [Variation.of(system, metric.score) for system in systems]
        raw = {(i, j): p_with_seeds(spread[i], spread[j], p) for (i, j), p in raw.items()}
    for pair, adjusted in zip(raw, holm(np.array(list(raw.values()))).tolist(), strict=True):
        tests[pair] = tests[pair]._replace(p=raw[pair], p_holm=adjusted)
    return tests
