"""The closed forms, and the places where a score or bound must use them."""

from itertools import product
from math import log, sqrt

import numpy as np
import pytest
from nltk import Tree
from scipy.optimize import minimize_scalar

import gi_eval
from gi_eval.rademacher import formulas


@pytest.mark.parametrize("n", [1, 2, 5, 8])
def test_chance_and_its_spread_match_enumeration(n):
    scores = 2 / n * np.abs(np.sum(list(product((-1, 1), repeat=n)), axis=1))
    assert (formulas.chance(n), formulas.chance_sd(n)) == pytest.approx(
        (scores.mean(), scores.std())
    )


@pytest.mark.parametrize(("n", "members"), [(10, 1), (500, 7)])
def test_massarts_bound_is_the_least_of_its_proof(n, members):
    """E max of 2|H| sums of n signs is at most ln(2|H|)/t + nt/2, for every t."""
    least = minimize_scalar(lambda t: log(2 * members) / t + n * t / 2, bounds=(1e-3, 9)).fun
    assert formulas.massart(n, members) == pytest.approx(2 / n * least, rel=1e-6)


def test_the_guarantee_of_a_family_takes_massarts_bound_and_its_best_member(small):
    options = {"unit": "sentence", "delta": 0.1}
    row = gi_eval.rademacher_scores(small, ["left", "right"], kind="family", **options).iloc[0]
    alone = gi_eval.rademacher_scores(small, ["left", "right"], **options).sample_error
    slack = sqrt(2 * log(4) / row.n) + sqrt(log(10) / (2 * row.n))
    assert row.guarantee
    assert row.bound == pytest.approx(alone.min() + slack)


def test_a_learner_that_gets_every_sign_wrong_fits_noise_too():
    class Contrary:
        supervision = "required"

        def fit(self, sentences, brackets):
            pairs = zip(sentences, brackets, strict=True)
            self.known = {w[0]: [s[:2] for s in spans if s.sign < 0] for w, spans in pairs}

        def parse(self, sentences):
            return [self.known.get(words[0], []) for words in sentences]

    trees = [Tree.fromstring(f"(S (P (A a{n}) (B b)) (C c))") for n in range(9)]
    assert gi_eval.rademacher_scores(trees, Contrary, kind="refit", runs=3)["mean"][0] == 2
