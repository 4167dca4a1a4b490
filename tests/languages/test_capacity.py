"""The Rademacher scores of learners of strings, and the bounds beside them."""

import math
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gi_eval
from gi_eval import WFA
from gi_eval.automata.bounds.theorems import corollary_1, theorem_1
from gi_eval.data.strings import Strings
from gi_eval.runtime.registry import has_extra
from tests.test_docs import blocks, run

DISTINCT = [list(s) for n in range(6) for s in product("ab", repeat=n)]


class Majority:
    def fit(self, strings, labels):
        self.votes = Counter()
        for string, label in zip(strings, labels, strict=True):
            self.votes[tuple(string)] += 1 if label else -1

    def accepts(self, strings):
        return [self.votes[tuple(string)] > 0 for string in strings]


class BestOfTwoStates:
    """Tries all 64 DFAs of two states over a and b."""

    def fit(self, strings, labels):
        keys = list(product((0, 1), "ab"))
        dfas = [
            WFA.from_dfa(0, dict(zip(keys, targets, strict=True)), accepting)
            for targets in product((0, 1), repeat=4)
            for accepting in ([], [0], [1], [0, 1])
        ]
        strings = Strings.from_lists(strings)
        self.best = max(dfas, key=lambda dfa: np.sum(dfa.evaluate(strings) == labels))

    def automaton(self):
        return self.best


def test_storing_the_labels_scores_twice_r_inf():
    options = {"lengths": "1-6", "sample_size": 120, "jobs": 1}
    row = gi_eval.rademacher_scores("tomita4", Majority, kind="refit", runs=200, **options).iloc[0]
    bounds = gi_eval.bounds("tomita4", norm=math.inf, lower=False, **options)
    (doubled,) = bounds[bounds["class"] == "R_inf"].doubled
    assert row.ceiling == pytest.approx(doubled)
    assert row["mean"] == pytest.approx(doubled, abs=3 * row.se)
    assert row.se < 0.01 and doubled < 1.5


@pytest.mark.parametrize("name", ["rpni", "edsm"])
def test_state_merging_scores_2_on_distinct_strings(name):
    pytest.importorskip("aalpy")
    row = gi_eval.rademacher_scores(DISTINCT, name, kind="refit", runs=4, jobs=1).iloc[0]
    assert (row["mean"], row.class_bound, row["class"]) == (2, 2, "R_inf")


def test_spectral_rises_with_its_states():
    specs = [f"spectral:states={states}" for states in (1, 4, 16)]
    found = gi_eval.rademacher_scores(DISTINCT, specs, kind="refit", runs=20, jobs=1)
    assert (np.diff(found["mean"]) > found.se.max()).all()
    assert set(found.bound_of) == {"values"}


@pytest.mark.parametrize("seed", range(3))
def test_no_score_passes_its_bound(seed):
    random = np.random.default_rng(seed)
    strings = [random.choice(["a", "b"], random.integers(6)).tolist() for _ in range(10 * 2**seed)]
    specs = ["spectral:states=1", "spectral:states=4", BestOfTwoStates, Majority, "ngram"]
    specs += ["rpni", "alergia"] * has_extra("aalpy")
    found = gi_eval.rademacher_scores(strings, specs, kind="refit", runs=20, seed=seed, jobs=1)
    assert (found["mean"] <= found.ceiling + 4 * found.se).all()
    assert found.class_bound.notna().tolist() == found.states.notna().tolist()
    for kind, mean, error in (("decisions", "mean", "se"), ("values", "values_mean", "values_se")):
        own = found[found.bound_of == kind]
        assert len(own) and (own[mean] <= own.class_bound + 4 * own[error]).all()


def test_the_best_dfa_of_two_states_lies_under_corollary_1():
    strings = DISTINCT[:7]
    dfas = set()
    for targets, final in product(product((0, 1), repeat=4), product((-1, 1), repeat=2)):
        ends = [0] * len(strings)
        for row, string in enumerate(strings):
            for symbol in string:
                ends[row] = targets[2 * ends[row] + (symbol == "b")]
        dfas.add(tuple(final[end] for end in ends))
    signs = np.array(list(product((-1, 1), repeat=7)))
    exact = 2 * (signs @ np.array(list(dfas)).T).max(axis=1).mean() / 7
    row = gi_eval.rademacher_scores(strings, BestOfTwoStates, kind="refit", runs=40, jobs=1).iloc[0]
    assert row["mean"] == pytest.approx(exact, abs=3 * row.se)
    assert exact < row.class_bound <= 2 * corollary_1(7, 2, 2, 2)


def test_counting_gives_the_least_bound_on_many_distinct_strings():
    strings = [list(s) for s in product("ab", repeat=10)]
    row = gi_eval.rademacher_scores(strings, BestOfTwoStates, kind="refit", runs=2, jobs=1).iloc[0]
    assert (row["class"], row.states, row.radius) == ("DFA", 2, 1)
    assert row["mean"] < row.class_bound == pytest.approx(2 * (2 * math.log(48) / 1024) ** 0.5)
    assert row.paper_bound == pytest.approx(2 * theorem_1(1024, 2, 2, 10))


def test_the_class_holds_the_automaton_of_every_run():
    class Scaled:
        def fit(self, strings, labels):
            self.value = 3.0 if all(labels[:2]) else 0.5

        def automaton(self):
            return WFA([1], {"a": [[1]], "b": [[1]]}, [self.value])

    row = gi_eval.rademacher_scores(DISTINCT, Scaled, kind="refit", runs=20, jobs=1).iloc[0]
    assert (row["class"], row.radius, row.class_bound) == ("R_inf", 3, 6)
    assert 0.5 * row["mean"] < row.values_mean < 3 * row["mean"]


def test_the_gap_of_a_learner_that_only_stores(save):
    lines = [f"{'+-'[row % 3 == 0]} {' '.join(s)}\n" for row, s in enumerate(DISTINCT)]
    sample = save("sample", "".join(lines))
    found = gi_eval.curve(sample, Majority, sizes=[20, 63], runs=3, from_format="stamina", jobs=1)
    assert found.sample_error.tolist() == [0, 0]
    assert found.heldout_error.tolist() == pytest.approx([2 / 3] * 2)
    assert found.gap[1] == pytest.approx(200 / 3)
    assert found.test_accuracy.tolist() == pytest.approx([100 / 3] * 2)


def test_a_run_resumes_and_has_the_curve_of_any_workers():
    options = {"sample_size": 40, "sizes": [20, 40], "repeats": 2}
    specs = ["spectral:states=2", "ngram"]
    first = gi_eval.run("tomita4", specs, refit_runs=3, out="out", jobs=1, **options)
    assert first.inducer.tolist() == specs
    direct = gi_eval.curve("tomita4", specs, runs=3, jobs=2, **options)
    stored = pd.read_csv("out/curve.csv")
    for key in ("mean", "class_bound", "test_accuracy"):
        assert stored[key].tolist() == pytest.approx(direct[key].tolist(), nan_ok=True)
    assert "class bound" in Path("out/report.html").read_text()
    assert Path("out/curve.png").exists()
    assert gi_eval.run("out/study.toml", jobs=1).attrs["computed"] == 0


@pytest.mark.parametrize("train", [None, "tomita3"])
def test_a_run_keeps_the_labels_of_a_python_corpus(save, train):
    text = "".join(
        f"{'+-?'[row % 3]} {' '.join(s)}".strip() + "\n" for row, s in enumerate(DISTINCT)
    )
    corpus = gi_eval.load_corpus(save("sample", text), from_format="stamina")
    given = {"train": train} if train else {}
    gi_eval.run(corpus, "ngram", scores_only=True, sizes=20, out="out", jobs=1, **given)
    assert Path("out/corpus-1.txt").read_text() == text
    assert "accuracy" in gi_eval.run("out/study.toml", jobs=1)


@pytest.mark.parametrize("learners", [[], ["-i", "ngram"]])
def test_piped_labels_are_not_taken_for_plain_text(program, learners):
    piped = "+ 0 1\n- 1 1\n" * 5
    assert "accuracy" in program("run", "-", *learners, "--scores-only", stdin=piped).stdout


def test_a_command_for_trees_points_to_language(program):
    assert "gi-eval language" in program.error("show", "tomita4", "-i", "chunker")


def test_accuracy_alone_needs_labels():
    with pytest.raises(gi_eval.InputError, match="needs labels"):
        gi_eval.curve(DISTINCT, Majority, kind="none")


def test_edsm_refuses_a_sample_that_would_take_hours():
    pytest.importorskip("aalpy")
    with pytest.raises(gi_eval.GiEvalError, match="up to 100,000 symbols"):
        gi_eval.rademacher_scores("tomita4", "edsm", lengths=200, sample_size=600, jobs=1)


def test_the_manual():
    pytest.importorskip("aalpy")
    Path("mine.py").write_text(*blocks("docs/strings.md", "python"))
    printed = run("sh", "-ec", "\n".join(blocks("docs/strings.md", "sh")))
    shown = Path(__file__).parents[2].joinpath("docs/strings.md").read_text(encoding="utf-8")
    assert all(line in shown for line in printed.splitlines()[2:7])
    assert "class bound" in printed and WFA.load("learnt.dot").states == 7
    assert Path("refit.png").exists()


@pytest.mark.parametrize(
    ("inducers", "options", "message"),
    [
        ("ngram", {"kind": "memorised"}, "--kind refit"),
        ("ngram", {"unit": "sentence"}, "--unit"),
        ("ngram", {"by": "width"}, "--by length"),
        (["ngram", "right"], {}, "right learns trees"),
    ],
)
def test_what_is_for_trees_is_refused(inducers, options, message):
    with pytest.raises(gi_eval.InputError, match=message):
        gi_eval.rademacher_scores("tomita4", inducers, **options)
