from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm, sem, t

import gi_eval
from gi_eval.experiments.capacity.overfitting import selection_optimism
from gi_eval.metrics.matching import Counts


class Uniform:
    def fit(self, sentences):
        self.seen = Counter()

    def parse(self, sentences):
        return [[] for _ in sentences]

    def log_prob(self, sentences):
        return [len(s) * log(1 / 2 if self.seen[tuple(s)] else 1 / 8) - 1 for s in sentences]


class Remembering(Uniform):
    def fit(self, sentences):
        self.seen = Counter(map(tuple, sentences))


def test_the_likelihood_gap(flights):
    row = gi_eval.overfit(flights, Uniform, splits=20).iloc[0]
    assert row.log_loss_gap == pytest.approx(0, abs=1e-12)
    text = [f"w{n} b c d" for n in range(30)]
    row = gi_eval.overfit(text, Remembering, splits=2).iloc[0]
    assert row.train_log_loss == pytest.approx((4 + 1 / log(2)) / 5)
    assert row.log_loss_gap == pytest.approx(8 / 5)


def equal_systems(random, count, sentences=20_000):
    ten = np.full(sentences, 10)
    return [Counts(random.binomial(ten, 0.5), ten, ten, 0 * ten) for _ in range(count)]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_optimism_is_the_expected_maximum_of_equal_systems(count):
    def density(x):
        return x * count * norm.pdf(x) * norm.cdf(x) ** (count - 1)

    expected = quad(density, -9, 9)[0] * 100 * sqrt(0.25 / (10 * 50))
    found = selection_optimism(equal_systems(np.random.default_rng(0), count), 50, seed=0)
    assert found.value == pytest.approx(expected, abs=4 * found.se)


def test_files_get_stability_and_optimism(program):
    for seed in range(3):
        program("induce", "flights", "-i", "random", "--seed", seed, "-o", f"seed{seed}")
    several, one, fitted = program.rows(
        "overfit", "flights", "seed*", "seed0", "-i", "random", "--seeds", 3, "--splits", 2
    )
    assert several["stability"] == program.rows("score", "flights", "seed*")[0]["self_f1"]
    assert several["selection_optimism"] == fitted["selection_optimism"] > 1
    assert one["selection_optimism_low"] < 0 < one["selection_optimism_high"]
    assert (one["stability"], one["gap"], "cannot be refitted" in one["note"]) == (None, None, True)
    assert "578 sentences" in program.error("overfit", "flights", "seed*", "--select-on", 578)


def test_the_bound_of_several_files_does_not_depend_on_their_order(small):
    files = [gi_eval.induce(small, name) for name in ("left", "right")]
    one, other = (
        gi_eval.rademacher_scores(small, predictions={"x": order}, delta=0.05).iloc[0]
        for order in (files, files[::-1])
    )
    assert one.bound == pytest.approx(other.bound)
    assert one.sample_error == pytest.approx(1 - one.recall / 100)


def test_by_sentence_no_note_says_that_fixed_equals_chance(small):
    notes = gi_eval.rademacher_scores(small, "right", kind="fixed", unit="sentence").attrs["notes"]
    assert any("below chance" in note for note in notes)
    assert not [note for note in notes if "equals chance" in note]


def test_optimism_sets_the_chosen_sentences_against_the_rest():
    """Each system is right on one of two sentences: the chosen one scores 100 there, and then 0."""
    one = np.ones(2, int)
    systems = [Counts(np.array(matched), one, one, 0 * one) for matched in ([1, 0], [0, 1])]
    assert selection_optimism(systems, 1, seed=0).value == 100


def test_intervals_are_95_percent_t_intervals(small):
    """A third split adds to the first two, so its gap follows from the two means."""
    two, three = (gi_eval.overfit(small, "lookup", splits=count).iloc[0] for count in (2, 3))
    half = (two.gap_high - two.gap) / t.ppf(0.975, 1)
    gaps = [two.gap - half, two.gap + half, 3 * three.gap - 2 * two.gap]
    assert (three.gap_low, three.gap_high) == pytest.approx(
        t.interval(0.95, 2, np.mean(gaps), sem(gaps))
    )
