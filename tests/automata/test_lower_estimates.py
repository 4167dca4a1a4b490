"""Lower estimates, as they are before anything cuts them down to an upper bound."""

import math
from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from gi_eval.automata.bounds import classes
from gi_eval.automata.bounds.classes import BoundOptions, ClassBounds, capped
from gi_eval.automata.bounds.theorems import corollary_3
from gi_eval.data.strings import Strings
from gi_eval.montecarlo.estimates import Estimate

SAMPLE = ["ab", "ab", "ab", "b", "b", "aab", "ba", "a"]


@pytest.fixture
def uncut(monkeypatch):
    monkeypatch.setattr(classes, "capped", lambda lower, _: lower)
    return ClassBounds(Strings.from_lists(SAMPLE), BoundOptions(runs=600), seed=0)


def exact(q):
    """E‖z‖_q / m over all signs."""
    holds = np.array([[one == other for other in set(SAMPLE)] for one in SAMPLE], float)
    z = np.array(list(product((-1, 1), repeat=len(SAMPLE)))) @ holds
    return np.linalg.norm(z, q, axis=1).mean() / len(SAMPLE)


@pytest.mark.parametrize(("p", "q"), [(1, math.inf), (2, 2), (3, 1.5), (math.inf, 1)])
def test_for_r_it_is_the_true_value(uncut, p, q):
    lower = uncut.function_class(p)[-1].share
    assert lower.value == pytest.approx(exact(q), abs=4 * lower.se)


@pytest.mark.parametrize("p", [1, 2, math.inf])
def test_for_h_it_lies_below_every_bound_but_not_far(uncut, p):
    *uppers, lower = (finding.share for finding in uncut.hankel_class(p))
    least = min(upper.value for upper in uppers)
    assert least / 4 < lower.value <= least + 4 * lower.se


def test_only_an_excess_that_noise_explains_is_cut():
    noisy = Estimate.mean_of([0.9, 1.1] * 50)
    assert [capped(noisy, upper).value for upper in (2, 0.98, 0.5)] == pytest.approx([1, 0.98, 1])
    assert capped(Estimate.mean_of([10.0]), 1).value == 10


def test_for_a_it_is_the_true_value_on_copies_of_one_string():
    """f(x) can be anything from -1 to 1, so the complexity is E|Σ σ| / m."""
    bounds = ClassBounds(Strings.from_lists(["ab"] * 4), BoundOptions(runs=1000), seed=0)
    lower = bounds.weight_class(1, 1.0)[-1].share
    assert lower.value == pytest.approx(1.5 / 4, abs=4 * lower.se)


def test_below_radius_one_a_bound_is_vacuous_from_the_radius_squared():
    """The empty string's value is at most r², and longer strings' are less."""
    sample = Strings.from_lists(["a"] * 400)
    bounds = ClassBounds(sample, BoundOptions(lower=False), seed=0)
    value = bounds.weight_class(1, 1.0)[1].share.value
    for radius, vacuous in ((0.99 * value**0.5, True), (1.01 * value**0.5, False)):
        assert bounds.weight_class(1, radius)[1].columns(400, 1.0)["vacuous"] == vacuous


def test_corollary_3_is_massarts_lemma():
    """For 2m sums of at most M signs each, E max is at most ln(2m)/t + Mt/2, for every t."""
    least = minimize_scalar(lambda t: math.log(2 * 50) / t + 7 * t / 2, bounds=(1e-3, 9)).fun
    assert corollary_3(50, 7) == pytest.approx(least / 50, rel=1e-6)
