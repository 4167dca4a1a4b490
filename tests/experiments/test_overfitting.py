import random
from collections import Counter
from math import log

import numpy as np
import pytest

import gi_eval
from gi_eval.experiments.capacity.halves import Gap
from gi_eval.metrics.brackets import F1
from gi_eval.metrics.significance import interval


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


def branching(length, leftwards):
    return [(0, end) if leftwards else (length - end, length) for end in range(2, length)]


class LeftIfSeen:
    def fit(self, sentences):
        self.seen = set(map(tuple, sentences))

    def parse(self, sentences):
        return [branching(len(each), tuple(each) in self.seen) for each in sentences]


class KnowsItsWords:
    """Its trees are a hash of which words it has seen, so they owe nothing to gold."""

    def fit(self, sentences):
        self.known = {word for each in sentences for word in each}

    def parse(self, sentences):
        keys = (repr([word if word in self.known else "?" for word in each]) for each in sentences)
        draws = (random.Random(key) for key in keys)
        return [
            {"distances": [draw.random() for _ in each[1:]]}
            for each, draw in zip(sentences, draws, strict=True)
        ]


def test_the_gap_on_the_penn_treebank(ptb10):
    table = gi_eval.overfit(ptb10, ["right", LeftIfSeen, KnowsItsWords, "emile", "lookup"], jobs=1)
    right, left_if_seen, knows, emile, lookup = table.itertuples()
    assert (right.gap_low, right.gap, right.gap_high) == (0, 0, 0)
    # Left branching is 41.6 below right. A sentence that occurs twice may be seen by both fits.
    assert left_if_seen.gap == pytest.approx(-41.6, abs=1)
    assert abs(knows.gap) < 4 < 20 < knows.memorised_percent
    assert min(emile.gap_low, lookup.gap_low) > 0


TREES = "".join(f"(S (A w{i}) (X (B b) (X (C c) (D d))))\n" for i in range(12))
TREES += "".join(f"(S (X (A v{i}) (B b)) (C c))\n" for i in range(12))


@pytest.mark.parametrize(
    ("options", "gaps"),
    [
        ({}, [100 * (12 - 24) / 36]),
        ({"metric": "sentence-f1"}, [0]),
        ({"by": "length"}, [100, -100]),
        ({"by": "width"}, [0, -100]),
    ],
)
def test_the_gap_of_each_metric_and_subset(save, options, gaps):
    """Left branching is right on the short sentences, and right branching on the long ones."""
    table = gi_eval.overfit(save("gold.mrg", TREES), LeftIfSeen, splits=2, jobs=1, **options)
    assert table.gap.dropna().tolist() == pytest.approx(gaps)


class StoresItsLabels:
    def fit(self, strings, labels):
        self.accepted = {tuple(each) for each, label in zip(strings, labels, strict=True) if label}

    def accepts(self, strings):
        return [tuple(each) in self.accepted for each in strings]


def test_the_gap_on_labelled_strings_is_in_points_of_accuracy(save):
    strings = save("s.tsv", "".join(f"{'+' if i < 5 else '-'} a s{i}\n" for i in range(20)))
    given = {"from_format": "stamina", "jobs": 1}
    row = gi_eval.overfit(strings, StoresItsLabels, splits=2, **given).iloc[0]
    assert (row.train_accuracy, row.heldout_accuracy, row.gap, row.stability) == (100, 75, 25, 100)


def test_for_a_loss_a_gap_above_0_still_means_better_on_seen_text():
    text = [f"w{n} b c d" for n in range(30)]
    row = gi_eval.overfit(text, Remembering, splits=2, metric="likelihood").iloc[0]
    assert row.gap == pytest.approx(8 / 5)
    assert "log_loss_gap" not in row
    assert gi_eval.overfit(text, "ngram", metric="compression").gap_low[0] > 0


def test_overfit_run_and_curve_give_one_gap_from_16_fits(small):
    keys = ["gap", "gap_low", "gap_high", "gap_runs", "train_f1", "stability", "memorised_percent"]
    sizes = {"sizes": len(small), "jobs": 1}
    alone = gi_eval.overfit(small, "lookup", jobs=1)[keys]
    assert alone.gap_runs[0] == 8
    assert gi_eval.curve(small, "lookup", **sizes)[keys].equals(alone)
    assert gi_eval.run(small, "lookup", bounds=False, **sizes)[keys].equals(alone)
    tasks = gi_eval.run(small, "lookup", dry_run=True, **sizes).task
    assert tasks.str.contains("half of run").sum() == 16


@pytest.mark.parametrize("truth", [0, 10])
def test_the_interval_holds_the_true_gap_95_times_in_100(truth):
    """Simulated fits whose quality varies, on sentences that gain unequally from being seen."""
    held = 0
    for trial in range(200):
        draw = np.random.default_rng(trial)
        sizes, ease = draw.integers(1, 9, 150), draw.uniform(0.25, 0.55, 150)
        gain, runs = truth / 100 * draw.uniform(0, 2, 150), []
        for _ in range(8):
            plus, (one, other) = draw.permutation(150) < 75, draw.normal(0, 0.04, 2)
            seen = draw.binomial(sizes, ease + gain + np.where(plus, one, other))
            unseen = draw.binomial(sizes, ease + np.where(plus, other, one))
            runs.append(np.stack([seen, 2 * sizes, unseen, 2 * sizes], axis=1) * 1.0)
        low, high = interval(Gap(F1()), runs, trial)
        held += low <= truth <= high
    assert 184 <= held <= 197


def test_files_get_stability_and_their_best(program):
    for seed in range(3):
        program("induce", "flights", "-i", "random", "--seed", seed, "-o", f"seed{seed}")
    several, one, fitted = program.rows(
        "overfit", "flights", "seed*", "seed0", "-i", "random", "--seeds", 3
    )
    (scored,) = program.rows("score", "flights", "seed*")
    assert several["stability"] == scored["self_f1"]
    for key in ("f1", "f1_best", "f1_best_expected", "f1_best_low", "selection_optimism"):
        assert several[key] == fitted[key] == pytest.approx(scored[key])
    assert several["f1_best_low"] < several["f1_best_expected"] < several["f1_best"]
    assert one["gap"] is one["f1_best_expected"] is None
    assert "it is a file; one output leaves nothing to choose from" in one["note"]
    said = " ".join(program("overfit", "flights", "seed*").stdout.split())
    assert f"The best of your 3 outputs scores {several['f1_best']:.1f} on these 578" in said
    rows = program.rows("overfit", "flights", "seed*", "--select-on", "10,50", "--image", "a.png")
    assert [row["select_on"] for row in rows] == [10, 50]
    assert "578 sentences" in program.error("overfit", "flights", "seed*", "--select-on", 579)


def test_a_small_sample_gets_reasons(save):
    gold = save("gold.mrg", "".join(TREES.splitlines(True)[:3]))
    table = gi_eval.overfit(gold, "random", seeds=3)
    assert table.gap[0] is table.f1_best_low[0] is None
    assert "too few sentences" in table.note[0]
    assert any("under 30 sentences" in note for note in table.attrs["notes"])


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


def test_naming_the_usual_kind_keeps_the_gap(flights):
    given = {"sizes": 40, "repeats": 1, "runs": 2, "jobs": 1}
    usual, named = (gi_eval.curve(flights, "lookup", **given, **k) for k in ({}, {"kind": "refit"}))
    assert named.gap[0] == usual.gap[0] > 0


@pytest.mark.parametrize("model", ["ngram:order=1", "inside-outside:epochs=2"])
def test_new_words_pay_for_their_spelling_as_in_compression(model):
    text = [[f"w{n}{place}" for place in "abcd"] for n in range(40)]
    spelt, led = (
        gi_eval.overfit(text, model, metric=metric, splits=2, jobs=1).iloc[0]
        for metric in ("compression", "likelihood")
    )
    # The same bits are shared among four words, or among those and the end.
    assert led.gap == spelt.log_loss_gap == pytest.approx(spelt.gap * 4 / 5)
    assert led.gap > 0


def test_files_given_one_by_one_are_the_outputs_to_choose_from(save):
    gold = save("gold", "((a b) c)\n(d (e f))\n((g h) i)\n")
    files = [
        save("one", "((a b) c)\n((d e) f)\n((g h) i)\n"),
        save("two", "(a (b c))\n(d (e f))\n(g (h i))\n"),
    ]
    (best,) = gi_eval.overfit(gold, predictions=files).f1_best
    assert best == pytest.approx(200 / 3)
