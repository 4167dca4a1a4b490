"""The bound on a learnt DFA's error, its comparison with the target, and getting it out."""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import gi_eval
from gi_eval import WFA
from gi_eval.automata.bounds.counting import all_tables, error_bound
from gi_eval.automata.core.dfa import DFA
from gi_eval.data.splits import Split
from gi_eval.experiments.strings.guarantees import differ_in_range, error_at_most, mark_chosen

ARCS = {(q, a): 0 if a == "1" else q + 1 for q in range(3) for a in "01" if (q, a) != (2, "0")}
OWN = {"sample_size": 200, "jobs": 1}


class Right:
    """Tomita 4, without its sink, whatever it is taught."""

    def fit(self, strings, labels):
        self.fitted = True

    def automaton(self):
        return WFA.from_dfa(0, ARCS, range(3))


class Everything(Right):
    def automaton(self):
        return WFA.from_dfa(0, {(q, a): 1 - q for q in (0, 1) for a in "01"}, [0, 1])


class Contradictory(Right):
    def accepts(self, strings):
        return [True] * len(strings)


def bound(m, shares=1):
    return pytest.approx(100 * error_bound(0, m, 4, 2, 0.05 / shares))


def test_rpni_on_tomita_4(program):
    pytest.importorskip("aalpy")
    (row,) = program.rows("language", "tomita4", "-i", "rpni", "--sample-size", "1000")
    assert row["error_at_most"] == pytest.approx(1.718, abs=5e-4)
    assert row["equivalent"] is True


def test_the_guarantee_holds_under_noise_even_for_the_chosen_dfa(save):
    """Each learner minimises the training error over all DFAs of its size, so it overfits."""
    strings = ["".join(each) for length in range(1, 6) for each in product("01", repeat=length)]
    lines = [f"{label}\t{truth}\n" for truth in ("TRUE", "FALSE") for label in strings]
    corpus = gi_eval.load_corpus(save("all.tsv", "".join(lines)))
    # The distribution over strings and labels: an even number of 1s, with a tenth flipped.
    is_even = np.array([each.count("1") % 2 == 0 for each in strings])
    probability = np.where(np.append(is_even, ~is_even), 0.9, 0.1) / len(strings)
    signs, classes = np.repeat([1, -1], len(strings)), []
    for n in (1, 2, 3):
        dfas = [
            DFA(("0", "1"), table, np.array(final))
            for table, final in product(all_tables(n, 2), product((False, True), repeat=n))
        ]
        classes.append((dfas, np.array([d.accepts(corpus.words) != (signs > 0) for d in dfas])))
    random, failed, chosen_failed, optimistic, slack = np.random.default_rng(0), 0, 0, 0, []
    for _ in range(500):
        drawn = random.choice(len(lines), 100, p=probability)
        rows = []
        for dfas, wrong in classes:
            best = (errors := wrong[:, drawn].mean(axis=1)).argmin()
            most = error_at_most(dfas[best], Split(corpus, drawn, "drawn"), "words", 0.05)
            rows.append({"error_at_most": most, "true": 100 * wrong[best] @ probability})
        mark_chosen(rows)
        (chosen,) = (row for row in rows if row["chosen"])
        failed += any(row["true"] > row["error_at_most"] for row in rows)
        chosen_failed += chosen["true"] > chosen["error_at_most"]
        optimistic += rows[-1]["true"] > 100 * errors[best]
        slack.append(chosen["error_at_most"] - chosen["true"])
    assert chosen_failed <= failed <= 25 < optimistic
    assert np.median(slack) < 20


def test_the_least_bound_is_chosen_and_counts_the_minimal_complete_dfa():
    table = gi_eval.language("tomita4", (), [Everything, Right, "spectral:states=2"], **OWN)
    assert table.error_at_most[0] == pytest.approx(100 * error_bound(100, 200, 1, 2, 0.05))
    assert table.error_at_most[1] == bound(200)
    assert table.chosen[:2].tolist() == [False, True]
    assert table.counterexample[0] == "0 0 0"
    assert "no DFA" in table.no_guarantee[2]


def test_seeds_share_delta_and_only_the_largest_size_is_chosen():
    table = gi_eval.language("tomita4", (), Right, seeds=3, sizes=[100, 200], **OWN)
    assert table.error_at_most.tolist() == [bound(100, 3), bound(200, 3)]
    rows = [{"size": 100, "error_at_most": 1}, {"size": 200, "error_at_most": 2}]
    mark_chosen(rows)
    assert [row["chosen"] for row in rows] == [False, True]


def test_every_command_gives_the_guarantee(program):
    program("corpus", "tomita4", "--sample-size", "200", "--to", "abbadingo", "-o", "sample")
    for table in (
        gi_eval.language("sample", (), Right, jobs=1),
        gi_eval.rademacher_scores("sample", Right, runs=2, jobs=1),
        gi_eval.curve("tomita4", Right, sizes=[200], runs=2, **OWN),
        gi_eval.run("tomita4", Right, out="run", scores_only=True, **OWN),
        gi_eval.bounds("sample", automaton=Right().automaton(), jobs=1),
    ):
        assert table.error_at_most.dropna().tolist() == [bound(200)]


def test_the_score_lies_under_the_complexity_and_both_bounds():
    row = gi_eval.rademacher_scores("tomita4", Right, runs=5, **OWN).iloc[0]
    assert (row["class"], row.class_complexity_from) == ("DFA", "enumeration")
    assert row["mean"] < row.class_complexity < row.class_bound == row.counting_bound
    assert row.paper_bound > 4 * row.class_bound


def test_what_the_guarantee_does_not_cover(save):
    longer = gi_eval.language("tomita4", (), Right, train_lengths="1-10", lengths="5-14", **OWN)
    assert "error_at_most" not in longer
    assert any("other lengths" in note for note in longer.attrs["notes"])
    accepted = save("accepted", "+ 1\n+ 1 0\n" * 50)
    both = save("both", "+ 1\n- 0 0\n" * 50)
    one_sided = gi_eval.language(both, (), Right, train=accepted, from_format="stamina", jobs=1)
    assert "label" in one_sided.no_guarantee[0]
    foreign, given = save("foreign", "+ 2\n- 0 2\n" * 50), {"from_format": "stamina", "jobs": 1}
    assert "symbols" in gi_eval.language(foreign, (), Right, train=both, **given).no_guarantee[0]
    bounds = gi_eval.bounds(both, automaton=Right().automaton(), test=foreign, **given)
    assert any("other symbols" in note for note in bounds.attrs["notes"])
    other = gi_eval.language("tomita3", (), Right, train="tomita4", **OWN)
    assert "more errors" in other.no_guarantee[0]
    unsure = gi_eval.language("tomita4", (), Contradictory, **OWN)
    assert "error_at_most" not in unsure and "equivalent" not in unsure
    unlabelled = gi_eval.bounds([["0"], ["1"]], automaton=Right().automaton(), jobs=1)
    assert any("no labels" in note for note in unlabelled.attrs["notes"])
    random = np.random.default_rng(0)
    assert not any(differ_in_range(*random.geometric(0.1, (2, 200))) for _ in range(300))


def test_a_difference_that_no_test_shows():
    arcs = {(q, "1"): q + 1 if q < 27 else q for q in range(28)} | {(q, "0"): 28 for q in range(28)}
    arcs |= {(27, "0"): 28, (28, "1"): 27, (28, "0"): 29, (29, "1"): 27}
    almost = WFA.from_dfa(0, arcs, set(range(30)) - {26})
    row = gi_eval.language("tomita4", almost, target="tomita4", **OWN).iloc[0]
    assert (row.accuracy, row.equivalent) == (100, False)
    assert row.counterexample.split() == ["1"] * 26


def test_a_vacuous_bound_is_a_word_in_tables_and_a_number_in_json(program):
    command = (
        "rademacher",
        "tomita4",
        "--sample-size",
        "60",
        "-i",
        "spectral:states=4",
        "--runs",
        "3",
    )
    assert program.rows(*command)[0]["class_bound"] > 2
    (line,) = (line for line in program(*command).stdout.splitlines() if " refit " in line)
    assert "vacuous" in line and "e+" not in line


@pytest.mark.parametrize("suffix", ["json", "att", "dot"])
def test_a_learnt_dfa_is_written_and_read_back(program, suffix):
    pytest.importorskip("aalpy")
    program("induce", "tomita3", "-i", "rpni", "--to", "automaton", "-o", f"learnt.{suffix}")
    assert gi_eval.language("tomita3", f"learnt.{suffix}", **OWN).equivalent[0]


@pytest.mark.parametrize("to", ["abbadingo", "jsonl"])
def test_written_strings_keep_their_labels(program, save, to):
    save("given", "+ a B ,\n-\n? b\n+\n- a a\n")
    program("corpus", "given", "--from", "stamina", "--to", to, "-o", "written")
    corpus = gi_eval.load_corpus("written")
    assert list(corpus.words) == [["a", "B", ","], [], ["b"], [], ["a", "a"]]
    assert corpus.source.labels.tolist() == [1, -1, 0, 1, -1]
    assert "abbadingo" in program.error("corpus", "written", "--to", "text")


def test_a_program_is_the_target():
    script = "import sys\nfor line in open(sys.argv[1]): print(int('0 0 0' not in line))\n"
    Path("truth.py").write_text(script)
    target, models = f"command:accepts={sys.executable} truth.py {{input}}", [Right, Everything]
    table = gi_eval.language("tomita4", (), models, target=target, **OWN)
    named = gi_eval.language("tomita4", (), models, target="tomita4", **OWN)
    assert table.language_precision.tolist() == named.language_precision.tolist()
    assert table.language_precision[0] == 100 > table.language_precision[1]


def test_a_learner_is_the_target():
    table = gi_eval.language("tomita4", (), [Right, Everything], target=Everything, **OWN)
    assert table.equivalent.tolist() == [False, True]
    assert table.language_recall[0] < 100 == table.language_recall[1]
