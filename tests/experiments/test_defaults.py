"""Results that must be right with no option given: no leak, and no claim beyond the data."""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gi_eval
from gi_eval.inducers.baselines import Right
from gi_eval.inducers.config import InducerConfig
from gi_eval.metrics.significance import interval
from gi_eval.metrics.strings import Accuracy, LanguageF1
from tests.support import one_line

WORDS = "lookup:tokens=words"


@pytest.fixture(scope="module")
def trees(small):
    """Trees of which no two have the same words."""
    return list({tuple(tree.leaves()): tree for tree in small.to_nltk()}.values())


@pytest.fixture
def text(save, trees):
    lines = [" ".join(tree.leaves()) + "\n" for tree in trees]
    return save("a.txt", "".join(lines[:35])), save("b.txt", "".join(lines[35:]))


class Memoriser:
    supervision, known = "required", ()

    def fit(self, sentences, brackets):
        learnt = {
            tuple(w): [s[:2] for s in own] for w, own in zip(sentences, brackets, strict=True)
        }
        self.known = dict(self.known) | learnt

    def parse(self, sentences):
        return [dict(self.known).get(tuple(words), []) for words in sentences]


def test_a_learner_of_trees_is_not_given_the_scored_ones(trees):
    table = gi_eval.score(trees[30:], [Memoriser, WORDS, "chunker"], train=trees[:35], jobs=1)
    assert table.f1[0] == 0
    assert table.f1[1] == gi_eval.score(trees[30:], WORDS, train=trees[:30], jobs=1).f1[0]
    assert list(table.scored_on) == ["held out", "held out", "partly held out"]
    assert any(note.startswith("5 training sentences left out") for note in table.attrs["notes"])
    curve = gi_eval.curve(trees[30:], Memoriser, train=trees, kind="none", sizes=[40], jobs=1)
    assert curve.test_f1[0] == 0
    with pytest.raises(gi_eval.InputError, match="each of its sentences from --train is also"):
        gi_eval.score(trees, WORDS, train=trees[:35])


def test_the_held_out_f1_of_lookup_on_real_trees(ptb10):
    trees = ptb10.to_nltk()
    overlapping, apart = (
        gi_eval.score(trees[250:], WORDS, train=train, jobs=1).f1[0]
        for train in (trees, trees[:250])
    )
    assert overlapping == apart < 5


def test_an_object_is_called_held_out_only_with_fit(trees):
    trained = Memoriser()
    trained.known = {tuple(tree.leaves()): [(0, 2)] for tree in trees}
    for command in (gi_eval.score, gi_eval.overfit, gi_eval.curve):
        with pytest.raises(gi_eval.InputError, match="pass fit=True"):
            command(trees, trained)
    assert gi_eval.score(trees, trained, fit=False, jobs=1).scored_on[0] == "as given"
    assert gi_eval.score(trees, Memoriser(), fit=True, jobs=1).f1[0] == 0
    assert len(gi_eval.induce(trees[:5], Memoriser(), train=trees[5:], jobs=1)) == 5


def test_a_drawn_test_is_not_the_training_sample(program):
    steps = {"0": np.eye(2), "1": np.eye(2)[::-1]}
    gi_eval.WFA(initial=[1.0, 0.0], final=[1.0, -1.0], transitions=steps).save("even.json")
    rows = program.rows("language", "tomita7", "-i", "ngram", "--sample-size", 40, "--per-sentence")
    training = gi_eval.load_corpus("tomita7", sample_size=40)
    assert sorted(row["tokens"] for row in rows) != sorted(training.words)
    arguments = "tomita7", "--sample-size", 40
    (tested,) = program.rows("language", *arguments, "even.json")
    rows = program.rows("bounds", *arguments, "--automaton", "even.json", "--test", "tomita7")
    risk = next(row for row in rows if row.get("heldout_error") is not None)
    is_even = [words.count("1") % 2 == 0 for words in training.words]
    assert risk["sample_error"] == pytest.approx(np.mean(is_even != (training.source.labels > 0)))
    assert risk["heldout_error"] == pytest.approx(1 - tested["accuracy"] / 100)
    assert risk["heldout_error"] != risk["sample_error"]


def test_a_default_folder_never_holds_another_corpus(save, trees):
    folders = []
    for name, own in (("en", trees[:9]), ("de", trees[9:19]), ("en", trees[:9])):
        path = save(f"{name}/test.mrg", "\n".join(map(one_line, own)))
        folders.append(gi_eval.run(path, "right", scores_only=True, jobs=1).attrs["folder"])
    assert folders == ["runs/test-mrg", "runs/test-mrg-2", "runs/test-mrg"]
    stored = json.loads(Path(folders[1], "rows.json").read_text())
    assert stored["tables"][0]["rows"][0]["sentences"] == 10


def test_one_fit_of_a_learner_that_uses_its_seed_is_not_tested(small):
    right, random, left = gi_eval.score(small, ["right", "random", "left"], jobs=1).itertuples()
    assert right.beats == left.mark and pd.isna(random.beats)
    assert math.isnan(random.p_vs_first) and random.p_sentences_vs_first < 0.05
    (once,) = gi_eval.compare(small, ["right", "random"], seeds=1, jobs=1).itertuples()
    assert (once.p, once.significant, once.p_sentences) == (None, None, random.p_sentences_vs_first)
    (usual,) = gi_eval.compare(small, ["right", "random"], jobs=1).itertuples()
    assert usual.versus_f1 == gi_eval.score(small, "random", seeds=5, jobs=1).f1[0]
    assert usual.p >= usual.p_sentences


def test_one_fit_of_a_learner_of_strings_that_uses_its_seed_is_not_tested(program):
    arguments = "language", "tomita4", "--sample-size", 60, "-i", "ngram", "ngram:order=1"
    for seeds, has_p in ((1, False), (2, True)):
        rows = program.rows(*arguments, "--seeds", seeds, "--jobs", 1)
        (worse,) = (row for row in rows if row.get("versus"))
        assert (worse["p"] is not None) == has_p and worse["p_sentences"] > 0


def test_a_run_gives_several_seeds_to_the_scores_alone(program):
    arguments = ["run", "flights", "-i", "right", "abl", "--kind", "none", "--no-bounds"]
    tasks = program.rows(*arguments, "--sizes", 20, "--repeats", 1, "--dry-run")
    later = [(row["inducer"], row["task"]) for row in tasks if not row["task"].startswith("seed 0")]
    assert later == [("abl", f"seed {seed}: fit on all; parse all") for seed in (1, 2)]


@pytest.mark.parametrize("spec", ["right", "random", "abl", "emile", "chunker", "lookup", "punct"])
def test_a_built_in_inducer_says_whether_it_uses_its_seed(small, spec):
    differs = gi_eval.score(small, spec, seeds=2, jobs=1).self_f1[0] < 100
    assert InducerConfig.of(spec).traits.uses_seed == differs


def answers(right, count):
    """The statistics of accuracy for so many accepted strings."""
    is_right, ones = np.arange(count) < right, np.ones(count)
    return [np.stack([is_right, ones, 0 * ones, 0 * ones, is_right, ones], 1)]


@pytest.mark.parametrize("count", [20, 200, 1000])
@pytest.mark.parametrize("truth", [0.9, 0.99, 0.999])
def test_the_interval_of_accuracy_holds_the_truth_95_times_in_100(count, truth):
    probabilities = stats.binom.pmf(np.arange(count + 1), count, truth)
    coverage = 0
    for right in np.flatnonzero(probabilities > 1e-9):
        low, high = interval(Accuracy(), answers(right, count), 0)
        coverage += probabilities[right] * (low <= 100 * truth <= high)
    assert coverage >= 0.95


def test_right_or_wrong_scores_get_the_exact_interval():
    exact = [100 * end for end in stats.binomtest(17, 20).proportion_ci(method="exact")]
    for key in Accuracy.columns:
        assert interval(Accuracy(), answers(17, 20), 0, key) == pytest.approx(exact)
    low, high = interval(LanguageF1(), [np.ones((100, 3))], 0)
    assert 96 < low < 98 and high == 100


def test_a_sample_that_is_too_small_or_has_no_mistake_gets_no_interval(trees):
    assert gi_eval.score(trees[:9], "right", jobs=1).f1_low[0] is None
    assert gi_eval.score(trees[:10], "right", jobs=1).f1_low[0] > 0
    assert gi_eval.score(trees, predictions={"gold": trees}).f1_low[0] is None


@pytest.mark.parametrize("has_training", [False, True])
@pytest.mark.parametrize("spec", ["ngram", "chunker", "dmv:tokens=words"])
def test_score_and_language_give_one_log_loss(text, spec, has_training):
    options = {"train": text[0] if has_training else None, "jobs": 1}
    (row,) = gi_eval.score(text[1], spec, metric="likelihood", **options).itertuples()
    (other,) = gi_eval.language(text[1], (), spec, **options).itertuples()
    assert (row.log_loss, row.perplexity) == pytest.approx((other.log_loss, other.perplexity))
    assert row.scored_on == "held out"


class Remembers:
    """It gives a sentence of its training text 1 bit, and any other 8, with its parse."""

    def fit(self, sentences):
        self.seen = sentences

    def parse(self, sentences):
        bits = [1 if words in self.seen else 8 for words in sentences]
        return [{"spans": [], "log_prob": -each * math.log(2)} for each in bits]


def test_a_likelihood_is_held_out_by_folds(trees):
    tokens = sum(len(tree.leaves()) + 1 for tree in trees)
    table = gi_eval.score(trees, Remembers, metric="likelihood", jobs=1)
    assert table.log_loss[0] == pytest.approx(8 * len(trees) / tokens)


def test_a_loss_with_merged_words_is_not_followed_across_sizes(text):
    table = gi_eval.language(text[1], (), "ngram", train=text[0], sizes=[5, 30], jobs=1)
    assert table.log_loss.isna().all() and "gi-eval curve" in " ".join(table.attrs["notes"])


def test_only_losses_of_the_same_events_are_ranked_or_tested(program, text):
    arguments = ["language", text[1], "--train", text[0], "-i", "ngram:order=2", "chunker"]
    rows = program.rows(*arguments, "ngram:order=1")
    assert rows[1]["log_loss"] < rows[0]["log_loss"] < rows[2]["log_loss"]
    assert [row.get("versus") for row in rows] == [None, None, "ngram:order=2"]
    assert "**" not in program(*arguments, "--format", "markdown").stdout.partition("|")[2]


def test_an_unknown_word_pays_for_its_spelling(program, save):
    save("train.txt", "you want the ball\n" * 5 + "".join(f"you want the {c}y\n" for c in "abcdef"))
    bad = ["you want the zorblax", "the want you ball"]
    save("pairs.txt", "".join(f"{each}\nyou want the ball\n" for each in bad))
    arguments = ["language", "pairs.txt", "--from", "zorro", "--train", "train.txt"]
    for row in program.rows(*arguments, "-i", "ngram", "chunker"):
        assert (row["pair_accuracy"], row["in_vocabulary"]) == (100, 50)
        assert row["in_vocabulary_accuracy"] == 100
        assert row["pair_accuracy_low"] == pytest.approx(100 * math.sqrt(0.025))


def test_the_interval_of_pautomac_is_of_the_excess(program, save):
    save("test.txt", "".join("a " * n + "a\n" for n in range(12)))
    for name, stop in (("true", 0.5), ("other", 0.4)):
        gi_eval.WFA(initial=[1.0], final=[stop], transitions={"a": [[1 - stop]]}).save(
            f"{name}.json"
        )
    arguments = ["language", "test.txt", "true.json", "other.json", "--target", "true.json"]
    true, other = program.rows(*arguments)
    assert true["pautomac_low"] is None
    assert true["pautomac_excess_high"] == pytest.approx(0, abs=1e-9)
    assert 0 < other["pautomac_excess_low"] < other["pautomac_excess"]
    assert "0.0 to 0.0" in program(*arguments).stdout


def test_the_default_kind_is_refit(small):
    right, lookup = gi_eval.rademacher_scores(
        small, ["right", "lookup"], runs=10, jobs=1
    ).itertuples()
    assert right.mean == gi_eval.rademacher_scores(small, "right", kind="fixed", runs=10)["mean"][0]
    assert (lookup.kind, lookup.refitted) == ("refit", True) and lookup.mean > 3 * lookup.chance


def conll(heads):
    lines = (f"{n}\tw{n}\t_\tNOUN\t_\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate(heads, 1))
    return "".join(lines) + "\n"


def test_attachment_leads_with_heads_on_both_sides(program, save):
    files = save("gold.conllu", conll([2, 3, 0])), save("parsed.conllu", conll([3, 1, 0]))
    (row,) = program.rows("score", *files)
    assert (row["f1"], row["directed"]) == (100, pytest.approx(100 / 3))
    assert "directed_low" in row and "f1_low" not in row
    assert "directed" not in program.rows("score", *files, "--metric", "f1")[0]
    assert "directed" in program.rows("compare", *files, "-i", "head-next")[0]
    mixed = program.rows("score", *files, "-i", "right")[0]
    assert "f1_low" in mixed and mixed["directed"] == row["directed"]
    for corpus in (
        [files[0], "--pred", files[1], "--scores-only"],
        ["runs/gold-conllu/study.toml"],
    ):
        assert "directed_low" in program.rows("run", *corpus, "-i", "head-next")[0]


def test_attachment_leads_on_checkpoints_with_heads(program, save):
    for name, heads in (("gold", [2, 3, 0]), ("epoch1", [3, 1, 0]), ("epoch2", [2, 3, 0])):
        save(f"{name}.conllu", conll(heads))
    rows = program.rows("curve", "gold.conllu", "m=epoch*")
    assert [row["test_directed"] for row in rows] == pytest.approx([100 / 3, 100])


def test_a_pretrained_model_gets_no_guarantee(small, monkeypatch):
    options = {"delta": 0.05, "unit": "sentence", "runs": 2, "jobs": 1}
    assert gi_eval.rademacher_scores(small, "right", **options).guarantee[0]
    monkeypatch.setattr(Right, "pretrained", True)
    assert not gi_eval.rademacher_scores(small, "right", **options).guarantee[0]


def test_epochs_are_not_seeds(program, save, trees):
    content = "\n".join(map(one_line, trees))
    for name in ("gold.mrg", "a/epoch1_4.57.mrg", "a/epoch2_3.10.mrg", "b/epoch7_3.10.mrg"):
        save(name, content)
    for command in ("score", "compare"):
        error = program.error(command, "gold.mrg", "m=a/*", "-i", "right")
        assert "not seeds of m" in error and "curve" in error and "overfit" in error
    assert len(program.rows("score", "gold.mrg", "m=a/*", "--per-seed")) == 2
    assert program.rows("score", "gold.mrg", "m=*/*3.10.mrg")[0]["seeds"] == 2


@pytest.mark.parametrize(("yes", "no"), [(1.0, 0.0), (0.9, 0.2)])
def test_a_float_after_a_span_is_a_score(small, save, yes, no):
    def chart(yes, no):
        return [
            [(i, j, yes if (i, j) in gold else no) for j in range(n + 1) for i in range(j - 1)]
            for gold, n in zip(small.gold, small.lengths.tolist(), strict=True)
        ]

    assert gi_eval.score(small, predictions={"m": chart(yes, no)}).f1[0] == 100
    pairs = zip(small.words, chart(yes, no), strict=True)
    lines = [json.dumps({"tokens": words, "spans": spans}) for words, spans in pairs]
    assert gi_eval.score(small, predictions=save("m.jsonl", "\n".join(lines))).f1[0] == 100
    with pytest.raises(gi_eval.InputError, match="no probabilities"):
        gi_eval.score(small, predictions={"m": chart(yes, -3.0)})


def test_the_tags_of_a_program_are_scored(save):
    script = "for line in open(0): print('(S', *(f'({w[0]} {w})' for w in line.split()), ')')"
    gold = save("gold.mrg", "(S (A ab) (B ba) (A ac))\n(S (B bc) (C ad) (A ab))")
    spec = f"command:run={sys.executable} {save('tagger.py', script)}"
    assert gi_eval.score(gold, spec, metric="classes").class_many_to_one[0] == pytest.approx(
        500 / 6
    )


@pytest.mark.parametrize(("stored_format", "has_suite"), [(1, True), (2, False)])
def test_an_empty_list_of_inducers_is_none(program, save, trees, stored_format, has_suite):
    save("gold.mrg", "\n".join(map(one_line, trees)))
    keys = 'corpora = ["gold.mrg"]\npredictions = "gold.mrg"\ninducers = []\nscores_only = true'
    tasks = program.rows("run", save("s.toml", f"format = {stored_format}\n{keys}"), "--dry-run")
    assert any(row["inducer"] == "lookup" for row in tasks) == has_suite


def test_a_study_gives_each_checkpoint_a_row(save, trees):
    save("gold.mrg", "\n".join(map(one_line, trees)))
    save("epoch1.mrg", "\n".join(f"(S {' '.join(f'(X {w})' for w in t.leaves())})" for t in trees))
    save("epoch2.mrg", Path("gold.mrg").read_text())
    table = gi_eval.run("gold.mrg", [], predictions="m=epoch*.mrg", scores_only=True, jobs=1)
    assert dict(zip(table.inducer, table.f1, strict=True)) == {"epoch1.mrg": 0, "epoch2.mrg": 100}


def test_a_saved_learner_of_trees_is_not_scored_on_a_mix_of_seen_and_new(trees):
    gi_eval.train(trees[:20], WORDS, "saved")
    for command in (gi_eval.score, gi_eval.compare):
        with pytest.raises(gi_eval.InputError, match="trained on the trees of 20 of these"):
            command(trees, ["model:path=saved", "right"], jobs=1)
    parts = (trees[:20], trees[19:], trees[20:])
    marks = [gi_eval.score(part, "model:path=saved", jobs=1).scored_on[0] for part in parts]
    assert marks == ["training sentences", "partly held out", "held out"]
    assert len(gi_eval.induce(trees, "model:path=saved")) == len(trees)


def test_show_finds_the_worst_heads_where_both_sides_have_heads(program, save):
    # The first sentence has the right brackets and worse heads; the second lacks a bracket.
    save("gold.conllu", conll([2, 3, 0]) + conll([2, 4, 4, 0]))
    save("heads.conllu", conll([3, 1, 0]) + conll([4, 4, 4, 0]))
    arguments = ("show", "gold.conllu", "heads.conllu", "--worst", 1)
    assert program.rows(*arguments)[0]["sentence"] == 1
    assert program.rows(*arguments, "--metric", "f1")[0]["sentence"] == 2


def test_from_text_is_also_the_cure_for_a_raw_training_file(save, text):
    raw, options = save("raw.txt", "We saw owls, and bats.\n" * 4), {"metric": "likelihood"}
    with pytest.raises(gi_eval.InputError, match="--from text"):
        gi_eval.score(text[0], "ngram", train=raw, **options)
    options |= {"from_format": "text", "jobs": 1}
    loaded = gi_eval.load_corpus(raw, from_format="text")
    by_name, given = (gi_eval.score(text[0], "ngram", train=t, **options) for t in (raw, loaded))
    assert by_name.log_loss[0] == given.log_loss[0]


def test_only_a_model_without_unknown_words_is_said_to_lack_symbols(save, text):
    test = save("new.txt", "show me zorblax\n")
    for inducer, is_said in (("ngram", False), ("spectral:states=2", True)):
        notes = gi_eval.language(test, (), inducer, train=text[0], jobs=1).attrs["notes"]
        assert any("lacks 1 of the 3 symbols" in note for note in notes) == is_said


def test_the_suite_runs_without_learners_of_trees_if_all_training_trees_are_scored(trees):
    planned = set(gi_eval.run(trees, train=trees[:20], scores_only=True, dry_run=True).inducer)
    assert "chunker" in planned and not planned & {"lookup", "wfa"}
