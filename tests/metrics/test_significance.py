from itertools import product

import numpy as np
import pytest
from scipy.stats import bootstrap

import gi_eval
from gi_eval.metrics.brackets import F1
from gi_eval.metrics.matching import Counts
from gi_eval.metrics.significance import bootstrap_interval, randomisation_tests
from gi_eval.runtime.threads import thread_limit

SCORE = F1().score


def rows(counts):
    return np.stack([counts.matched, counts.brackets], axis=1) * 1.0


def system(random, gold, skill=0.5):
    predicted = gold + random.integers(0, 3, len(gold))
    return Counts(random.binomial(gold, skill), gold, predicted, 0 * gold)


def test_identical_systems_get_p_of_one(small):
    row = gi_eval.compare(small, ["abl", "abl:select=leaf"]).iloc[0]
    assert (row.p, row.p_holm, row.significant) == (1, 1, False)


@pytest.mark.parametrize("seed", range(3))
def test_p_matches_enumeration_of_all_swaps(seed):
    random = np.random.default_rng(seed)
    gold = random.integers(1, 6, 9)
    one, other = system(random, gold), system(random, gold, 0.7)

    def difference(swaps):
        a, b = np.where(swaps, other, one), np.where(swaps, one, other)
        return abs(Counts(*a).f1 - Counts(*b).f1)

    observed = difference([False] * 9)
    exact = np.mean([difference(swaps) >= observed - 1e-9 for swaps in product((0, 1), repeat=9)])
    assert randomisation_tests([[rows(one)], [rows(other)]], F1(), seed)[0, 1] == pytest.approx(
        exact, abs=0.02
    )


def test_the_kernel_for_f1_counts_as_any_metric_does_on_any_number_of_threads(monkeypatch):
    class PlainF1(F1):
        pass

    random = np.random.default_rng(0)
    gold = random.integers(0, 3, 70)
    systems = [[rows(system(random, gold))] for _ in range(4)] + [[np.zeros((70, 2))]] * 2
    with thread_limit(1):
        expected = randomisation_tests(systems, PlainF1(), 0, trials=500)
    monkeypatch.setattr("gi_eval.metrics.significance._BLOCK_CELLS", 700)
    with thread_limit(3):
        assert (randomisation_tests(systems, F1(), 0, trials=500) == expected).all()


def test_under_a_true_null_one_trial_in_twenty_is_significant():
    random = np.random.default_rng(0)
    found = []
    for trial in range(1000):
        gold = random.integers(1, 12, 80)
        systems = [[rows(system(random, gold))], [rows(system(random, gold))]]
        found.append(randomisation_tests(systems, F1(), trial, trials=399)[0, 1] < 0.05)
    assert 0.03 <= np.mean(found) <= 0.07


def test_the_interval_is_that_of_a_plain_bootstrap():
    random = np.random.default_rng(0)
    counts = system(random, random.integers(1, 12, 300))
    theirs = bootstrap(
        (counts.matched, counts.brackets),
        lambda matched, brackets, axis: 200 * matched.sum(axis) / brackets.sum(axis),
        paired=True,
        method="percentile",
        rng=random,
    )
    ours = bootstrap_interval([rows(counts)], SCORE, 0, resamples=10_000)
    assert ours == pytest.approx(tuple(theirs.confidence_interval), abs=0.15)


def test_marks_say_who_beats_whom(flights):
    table = gi_eval.score(flights, ["left", "right", "right", "oracle"])
    assert list(table.mark) == ["a", "b", "c", "d"]
    assert list(table.beats) == ["", "a", "a", "a b c"]
    assert ((table.f1_low < table.f1) & (table.f1 < table.f1_high)).all()
