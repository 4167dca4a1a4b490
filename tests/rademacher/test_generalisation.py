from math import log, sqrt

import pytest

import gi_eval

# Half of the sentences branch left and half right, so both baselines have a true error of 0.5.
GRAMMAR = """
S -> L C [0.5] | A R [0.5]
L -> A B [1.0]
R -> B C [1.0]
A -> 'a' [1.0]
B -> 'b' [1.0]
C -> 'c' [1.0]
"""


@pytest.mark.parametrize(
    ("kind", "inducers"), [("fixed", ["right"]), ("family", ["left", "right"])]
)
def test_a_guarantee_fails_in_no_more_than_delta_of_trials(save, kind, inducers):
    path, delta = save("grammar", GRAMMAR), 0.1
    options = {"kind": kind, "unit": "sentence", "delta": delta, "sample_size": 100}
    rows = [
        gi_eval.rademacher_scores(path, inducers, seed=s, **options).iloc[0] for s in range(200)
    ]
    assert all(row["guarantee"] and row["bound"] < 1 for row in rows)
    assert sum(row["bound"] < 0.5 for row in rows) <= delta * 200
    # The sample error alone would fail about half of the time, or always for the better of two.
    assert sum(row["sample_error"] < 0.5 for row in rows) > 70


def test_the_fixed_score_of_a_memoriser_gives_a_false_bound_that_is_not_a_guarantee(ptb10):
    table = gi_eval.rademacher_scores(
        ptb10, "lookup:tokens=words", kind=["fixed", "refit"], runs=5, delta=0.05
    )
    assert list(table.bound < table.heldout_error) == [True, False]
    assert not table.guarantee.any()
    assert (table.heldout_error - table.train_error).min() > 0.8


def test_the_bound_is_the_theorems(flights):
    row = gi_eval.rademacher_scores(flights, "right", delta=0.05).iloc[0]
    slack = row["mean"] / 2 + sqrt(log(20) / (2 * row.n))
    assert row.bound == pytest.approx(1 - row.recall / 100 + slack)
    assert "not independent" in row.bound_status


def test_a_learner_has_a_guarantee_only_when_fitted_elsewhere(flights):
    trees = list({" ".join(tree.leaves()): tree for tree in flights.to_nltk()}.values())

    def guaranteed(inducer, **options):
        table = gi_eval.rademacher_scores(
            trees[:50], inducer, unit="sentence", delta=0.05, **options
        )
        return table.guarantee[0]

    assert guaranteed("pcfg", train=trees[50:100])
    assert not guaranteed("pcfg", train=trees[49:100])
    assert not guaranteed("pcfg")
    assert not guaranteed("oracle")


def test_a_saved_model_has_no_guarantee_on_a_sentence_that_it_saw(flights):
    trees = list({" ".join(tree.leaves()): tree for tree in flights.to_nltk()}.values())
    gi_eval.train(trees[:20], "lookup", "saved")
    options = {"unit": "sentence", "delta": 0.05}
    seen, unseen = (
        gi_eval.rademacher_scores(trees[first:50], "model:path=saved", **options).guarantee[0]
        for first in (19, 20)
    )
    assert (seen, unseen) == (False, True)
