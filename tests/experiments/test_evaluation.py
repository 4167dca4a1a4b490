import pytest
from nltk import Tree

import gi_eval

DISTINCT = [Tree.fromstring(f"(S (P (A a{n}) (B b)) (C c) (D d))") for n in range(24)]


@pytest.fixture
def spy():
    """A supervised inducer that records what each of its fits saw."""
    fits = []

    class Spy:
        supervision = "required"

        def fit(self, sentences, brackets):
            self.seen = {words[0] for words in sentences}

        def parse(self, sentences):
            fits.append((self.seen, {words[0] for words in sentences}))
            return [[(0, 2)] if words[0] in self.seen else [(2, 4)] for words in sentences]

    return Spy, fits


@pytest.mark.parametrize(
    ("options", "count", "scored"),
    [({}, 5, 24), ({"folds": 99}, 24, 24), ({"supervised_fraction": 0.25}, 1, 18)],
)
def test_a_learner_is_never_scored_on_its_training_trees(spy, options, count, scored):
    row = gi_eval.score(DISTINCT, spy[0], **options).iloc[0]
    assert (row.f1, row.sentences, row.gold_trees) == (0, scored, True)
    assert len(spy[1]) == count
    assert all(len(seen | parsed) == len(seen) + len(parsed) == 24 for seen, parsed in spy[1])


def test_folds_come_back_in_the_corpus_order(small):
    class Echo:
        supervision = "required"

        def fit(self, sentences, brackets):
            self.sentences = sentences

        def parse(self, sentences):
            return [[(i, len(words)) for i in range(len(words))] for words in sentences]

    assert gi_eval.score(small, [Echo, "right"]).sentence_f1.nunique() == 1


def test_a_training_corpus_takes_the_place_of_folds(spy):
    table = gi_eval.score(DISTINCT[:8], spy[0], train=DISTINCT[6:])
    assert (table.matched[0], table.scored_on[0], len(spy[1])) == (0, "held out", 1)
    assert "train:" in table.attrs["signature"]


def test_a_curve_refits_on_nested_subsets(spy):
    table = gi_eval.curve(
        DISTINCT, spy[0], sizes=[4, 8, 24], repeats=2, folds=2, runs=7, kind="fixed"
    )
    assert list(zip(table["size"], table.n, table.runs, table.repeats, strict=True)) == [
        (4, 4, 7, 2),
        (8, 8, 7, 2),
        (24, 24, 7, 1),
    ]
    assert not any(seen & parsed for seen, parsed in spy[1])
    # The larger parses are of the test set.
    subsets = {frozenset(seen | parsed) for seen, parsed in spy[1] if len(seen) == len(parsed)}
    assert sorted(map(len, subsets)) == [4, 4, 8, 8, 24]
    assert all(
        any(s < other for other in subsets if len(other) == 8) for s in subsets if len(s) == 4
    )


def test_a_curve_ends_at_the_tables_figures(small):
    options = {"kind": ["fixed", "refit"], "runs": 6}
    curve = gi_eval.curve(small, ["abl", "lookup"], sizes=[20, 60], **options)
    table = gi_eval.rademacher_scores(small, ["abl", "lookup"], **options)
    columns = ["inducer", "kind", "mean", "sd", "f1"]
    assert (
        curve[curve["size"] == 60][columns].to_numpy().tolist()
        == table[columns].to_numpy().tolist()
    )


def test_gap_and_stability(spy, flights):
    row = gi_eval.overfit(DISTINCT, spy[0], splits=3).iloc[0]
    assert (row.gap, row.stability) == (100, 100)
    right, abl = gi_eval.overfit(flights, ["right", "abl"]).itertuples()
    assert (right.gap_low, right.gap, right.gap_high, right.stability) == (0, 0, 0, 100)
    assert abl.stability_high < 100


def test_stability_needs_no_trees(flights):
    row = gi_eval.overfit(list(flights.words), "abl", splits=3).iloc[0]
    assert row.gap is None
    assert row.stability == gi_eval.overfit(flights, "abl", splits=3).stability[0] < 100


def test_seeds_give_a_mean_and_a_spread(small):
    alone = [gi_eval.score(small, "random", seed=seed).f1[0] for seed in (3, 4, 5)]
    row = gi_eval.score(small, "random", seed=3, seeds=3).iloc[0]
    assert (row.f1, row.f1_best) == pytest.approx((sum(alone) / 3, max(alone)))
    assert row.self_f1 < 50


def test_training_on_the_scored_sentences_is_not_called_held_out(save):
    table = gi_eval.score(DISTINCT[:8], "chunker", train=DISTINCT[2:])
    assert table.scored_on[0] == "training sentences"
    assert "also has 6 of the 8" in " ".join(table.attrs["notes"])
    grammar = save("grammar", "S -> A S [0.9] | A A [0.1]\nA -> 'a' [0.5] | 'b' [0.5]")
    assert (
        gi_eval.score(grammar, "lookup:tokens=words", train=grammar, sample_size=30).scored_on[0]
        == "held out"
    )
    with pytest.raises(gi_eval.InputError, match="--sections for the part to score"):
        gi_eval.score("flights", "lookup", train_sections="02")


def test_the_f1_of_a_family_is_held_out(spy):
    row = gi_eval.rademacher_scores(DISTINCT, spy[0], kind="family", resamples=3).iloc[0]
    assert (row.members, row.f1) == (3, 0)


def test_a_curve_on_subsets_without_constituents_is_still_drawn(save):
    path = save("flat", "(S (DT a) (NN b))\n" * 40 + "(S (NP (DT a) (NN b)) (VB c))")
    assert gi_eval.curve(path, "right", sizes=[2], image="curve.png").runs[0] == 0
    assert gi_eval.run(path, "right", sizes=[2], out="out").attrs["failed"] == 0
