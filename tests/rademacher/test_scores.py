import random
from collections import Counter
from itertools import product
from math import prod

import numpy as np
import pytest
from nltk import Tree

import gi_eval
from gi_eval.montecarlo.signs import Signs

# Six constituents, whose yields are "a b" three times, "c d" twice and "b c d" once.
TINY = [
    Tree.fromstring(text)
    for text in (
        "(S (P (A a) (B b)) (Q (C c) (D d)))",
        "(S (A a) (P (B b) (Q (C c) (D d))))",
        "(S (P (A a) (B b)) (C c) (P (A a) (B b)))",
    )
]
YIELDS = ["ab", "cd", "bcd", "cd", "ab", "ab"]
SENTENCE = [0, 0, 1, 1, 2, 2]
LEFT, RIGHT = np.array([1, -1, -1, -1, 1, -1]), np.array([-1, 1, 1, 1, -1, 1])
BALANCED = np.array([1, 1, -1, 1, 1, 1])


def best_function_of_yields(signs):
    totals = Counter()
    for text, sign in zip(YIELDS, signs, strict=True):
        totals[text] += sign
    return sum(map(abs, totals.values()))


def exact(score, points=6, chances=None):
    chances = chances or {-1: 0.5, 1: 0.5}
    return sum(
        prod(map(chances.get, s)) * score(np.array(s)) for s in product(chances, repeat=points)
    )


def assert_near(row, value):
    assert abs(row["mean"] - value) <= 4 * row["se"] + 1e-9
    assert row["se"] < 0.06


def scores(inducers, runs=20_000, **options):
    return gi_eval.rademacher_scores(TINY, inducers, runs=runs, **options).to_dict("records")


def test_fixed_matches_enumeration():
    (row,) = scores("right")
    assert row["chance"] == pytest.approx(exact(lambda s: abs(s @ RIGHT) / 3))
    assert_near(row, row["chance"])


def test_family_matches_enumeration():
    (row,) = scores(["left", "right", "balanced", "left"], kind="family")
    assert_near(row, exact(lambda s: max(abs(s @ h) for h in (LEFT, RIGHT, BALANCED)) / 3))
    assert row["members"] == 3


def test_refit_matches_enumeration():
    assert_near(
        scores("lookup", 600, kind="refit")[0], exact(lambda s: best_function_of_yields(s) / 3)
    )


def test_transductive_matches_enumeration():
    p, scale = 2 * 4 / 36, 1 / 2 + 1 / 4
    law = {-1: p, 0: 1 - 2 * p, 1: p}
    left, _, lookup, family = scores(
        ["left", "balanced", "lookup"], 800, kind="transductive", transductive_fraction=1 / 3
    )
    assert_near(left, 0)
    assert_near(lookup, scale * exact(best_function_of_yields, chances=law))
    assert_near(family, scale * exact(lambda s: max(s @ LEFT, s @ BALANCED), chances=law))


def test_one_sign_a_sentence_matches_enumeration():
    h = np.bincount(SENTENCE, RIGHT) / 2
    right, lookup = scores(["right", "lookup"], 500, kind="refit", unit="sentence")
    assert right["n"] == 3
    assert_near(right, exact(lambda s: abs(s @ h) * 2 / 3, points=3))
    assert_near(lookup, exact(lambda s: best_function_of_yields(s[SENTENCE]) / 3, points=3))


@pytest.mark.parametrize("points", [1, 63, 64, 65, 200])
@pytest.mark.parametrize("values", [(-1, 1), (-1, 0, 1), (-1, 0.25, 1)])
def test_sums_over_bits_are_sums_over_each_runs_signs(points, values):
    hypotheses = np.random.default_rng(points).choice(values, (3, points)).astype(float)
    signs = Signs(0, ("signs", "test"), points)
    plain = [hypotheses @ signs.of_run(run) for run in range(40)]
    assert np.concatenate(list(signs.sums(hypotheses, 40))) == pytest.approx(np.array(plain))


def test_the_draws_are_shared_and_follow_the_seed(small):
    def means(inducers, **options):
        return list(gi_eval.rademacher_scores(small, inducers, **options)["mean"])

    assert means(["left", "abl"]) == means(["abl", "left"])[::-1]
    assert means("abl") == means("abl", kind="family") == means("abl", kind="refit")
    assert means("abl") != means("abl", seed=1)
    assert means("abl") != means("left")


@pytest.mark.parametrize("seed", range(5))
def test_massarts_bound_is_never_passed(small, seed):
    source = random.Random(seed)
    options = {"seeds": source.randint(1, 9), "resamples": source.randint(0, 3), "seed": seed}
    row = gi_eval.rademacher_scores(
        small, ["random", "abl"], kind="family", runs=500, **options
    ).iloc[0]
    assert row.chance < row["mean"] < row.massart
    assert row.members <= options["seeds"] * (1 + max(options["resamples"], 1))


def test_every_inducer_scores_chance(ptb10):
    inducers = [
        "left",
        "right",
        "balanced",
        "random",
        "oracle",
        "abl",
        "ccm",
        "pcfg",
        "lookup",
        "wfa",
    ]
    table = gi_eval.rademacher_scores(ptb10, inducers, kind="fixed", runs=20_000)
    assert (table["mean"] - 0.035138).abs().max() < 0.0008
    assert "same for every inducer" in table.attrs["notes"][0]


def test_left_and_right_as_a_family(ptb10):
    table = gi_eval.rademacher_scores(ptb10, ["left", "right"], kind="family", runs=20_000)
    assert table["mean"][0] == pytest.approx(0.047, abs=0.001)


def test_refit_orders_the_learners_and_lookup_is_twice_r_inf(ptb10):
    learners = [
        "right",
        "pcfg:horizontal=0",
        "pcfg:horizontal=1",
        "lookup:tokens=tags",
        "lookup:tokens=words",
    ]
    rows = gi_eval.rademacher_scores(ptb10, learners, kind="refit", runs=30)
    assert rows["mean"].diff().min() > 0.2
    assert "takes no supervision" in rows.note[0]
    for index, tokens, value in ((3, "tags", 1.194), (4, "words", 1.926)):
        bounds = gi_eval.bounds(ptb10, tokens=tokens, norm=np.inf, lower=False)
        doubled = bounds[bounds["class"] == "R_inf"].doubled.item()
        assert doubled == pytest.approx(value, abs=5e-4)
        assert_near(rows.iloc[index], doubled)
