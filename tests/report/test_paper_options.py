"""--labels, --versus and what LaTeX leaves out, against values worked by hand."""

import pytest

import gi_eval

# Right branching finds the VP and the PP, and one of the two NPs.
TREE = "(S (NP (D a) (N b)) (VP (V c) (PP (P d) (NP (D e) (N f)))))\n"


def test_labels_come_as_listed(program, save):
    score = ("score", save("gold.mrg", TREE), "-i", "right")
    rows = program.rows(*score, "--labels", "PP,NP")
    assert [(row["subset"], row["recall"]) for row in rows] == [("PP", 100), ("NP", 50)]
    (row,) = program.rows(*score, "--labels", "VP,NP", "--pivot", "label")
    assert list(row.items())[:3] == [("inducer", "right"), ("VP", 100), ("NP", 50)]
    assert "Choose from: NP, PP, VP" in program.error(*score, "--labels", "NPP")
    assert "--labels needs" in program.error(*score, "--labels", "NP", "--by", "length")


def test_a_study_notes_a_label_that_a_corpus_lacks(program, save, tmp_path):
    gold, out = save("gold.mrg", TREE), tmp_path / "out"
    options = ("--scores-only", "--labels", "PP,SBAR,NP", "--out", out, "--jobs", 1)
    program("run", gold, "-i", "right", *options)
    table = (out / "subsets.tex").read_text()
    assert r"inducer & PP & NP \\" in table and r"right & 100.0 & 50.0 \\" in table
    assert "Not among the gold labels: SBAR." in table


def test_versus_corrects_for_its_own_pairs_alone(save):
    gold = save("gold.mrg", "(S (NP (D a) (N b)) (V c))\n" * 12)
    systems = {f"s{k}": [[(0, 2)]] * k + [[(1, 3)]] * (12 - k) for k in (6, 0, 4, 5)}
    table = gi_eval.compare(gold, (), systems, versus="s0")
    assert list(table.inducer) == ["s6", "s4", "s5"] and set(table.versus) == {"s0"}
    assert list(table.difference) == pytest.approx([100 * k / 12 for k in (6, 4, 5)])
    # With k sentences that differ, all one way, p is 2 / 2^k.
    assert list(table.p) == pytest.approx([1 / 32, 1 / 8, 1 / 16], abs=0.01)
    assert list(table.p_holm) == pytest.approx(list(table.p * [3, 1, 2]))
    with pytest.raises(gi_eval.InputError, match="unknown system in --versus"):
        gi_eval.compare(gold, (), systems, versus="s1")


def test_latex_has_counts_only_if_asked(program, save):
    score = ("score", save("gold.mrg", TREE), "-i", "right")
    assert "scored on" in program(*score).stdout
    table = program(*score, "--format", "latex").stdout
    assert r"inducer & P & R & F1 & sentence F1 \\" in table
    assert r"right & 75.00 & 75.00 & 75.00 & 75.00 \\" in table
    asked = program(*score, "--format", "latex", "--columns", "f1,gold,scored_on").stdout
    assert r"right & 75.00 & 4 & no fit \\" in asked


def test_latex_leaves_out_the_best_seed_and_its_note(program, save):
    score = ("score", save("gold.mrg", TREE * 3), "-i", "random", "--seeds", 2, "--jobs", 1)
    assert "expected" in program(*score).stdout
    assert "expected" not in program(*score, "--format", "latex").stdout
