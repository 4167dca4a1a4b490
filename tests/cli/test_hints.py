"""Easy mistakes get a note or a message that says what to do."""

import math
from pathlib import Path

import pytest

import gi_eval


def notes(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [
        ("+ a b\n- b\n+ a\n", True),
        ("1 a b\n0 b\n1 a\n", True),
        ("+ a - b c\n- a b\n", True),
        ("+ a * b c\n* a b\n", False),
    ],
)
def test_labels_are_never_read_as_symbols_unasked(program, save, text, is_refused):
    line = ("spectral", save("strings", text), "--states", 1)
    assert ("--from stamina" in program(*line, status=2 * is_refused).stderr) == is_refused
    assert program.rows(*line, "--from", "text")[0]["m"] == text.count("\n")


def test_a_file_or_a_model_in_place_of_an_inducer(save):
    with pytest.raises(gi_eval.InputError, match="predictions="):
        gi_eval.score("flights", str(save("parsed.txt", "(a b)\n")))
    for replaces in (False, True):
        assert ("replaces" in notes(gi_eval.train("flights", "right", "mine"))) == replaces
    with pytest.raises(gi_eval.InputError, match="model:path=mine"):
        gi_eval.score("flights", "mine")


def test_merging_the_vocabulary_wins_no_likelihood_test(small):
    specs = ["chunker", "chunker:min_count=1000", "chunker:label=again"]
    table = gi_eval.score(small, specs, metric="likelihood")
    assert table.log_loss[1] < table.log_loss[0]
    assert not table.beats[1]
    assert math.isnan(table.p_vs_first[1])
    assert table.p_vs_first[2] == 1


def test_sentences_too_short_for_a_bracket_are_not_drawn_at_100(save):
    gold = save("gold", "(S (N a) (V b))\n(S (NP (D a) (N b)) (V c))\n")
    table = gi_eval.score(gold, "right", by="length")
    assert "by convention" in notes(table)
    assert [label.get_text() for label in gi_eval.plot(table).axes[0].get_xticklabels()] == ["3"]


def test_the_interval_of_stability_stays_on_its_scale(small):
    row = gi_eval.overfit(small, "inside-outside:nonterminals=2,epochs=2", splits=3).iloc[0]
    assert 0 <= row.stability_low < row.stability < row.stability_high <= 100


def test_the_note_on_tests_names_its_metric_and_no_hidden_column(small):
    said = notes(gi_eval.score(small, ["right", "left"], metric="sentence-f1"))
    assert "beats: the rows that are significantly worse in sentence F1" in said
    said = notes(gi_eval.score(small, ["right", "right"]))
    assert "beats" not in said and "No row is significantly better than another in F1" in said


def test_seeds_that_were_given_as_systems_or_as_a_folder(program, save):
    Path("seeds").mkdir()
    for name in ("gold", "seeds/a", "seeds/b"):
        save(name, "(S (NP (D a) (N b)) (V c))\n")
    assert "NAME=FILE,FILE" in program("score", "gold", "A=seeds/a", "A=seeds/b").stdout
    assert "'NAME=seeds/*'" in program.error("score", "gold", "A=seeds")


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("compare paper.toml", "experiment file needs `gi-eval run`"),
        ("rademacher train.abb m.json", "bounds --automaton"),
        ("run text -i pcfg", "pcfg needs gold trees"),
        ("score text -i pcfg --metric compression", "on a treebank"),
        ("show text -i chunker --sentence 1,2", "--categories"),
    ],
)
def test_a_wrong_turn_names_the_right_one(program, save, line, cure):
    save("paper.toml", 'corpora = ["flights"]\n')
    save("train.abb", "2 2\n1 2 a b\n0 1 b\n")
    save("text", "a b c\n" * 9)
    gi_eval.WFA([1], {"a": [[1]]}, [1]).save("m.json")
    assert cure in program(*line.split(), status=2).stderr


def test_no_column_reads_as_that_of_another_score(program, save):
    gold = save("gold.conllu", "1\ta\t_\tX\tX\t_\t0\troot\t_\t_\n2\tb\t_\tX\tX\t_\t1\tobj\t_\t_\n")
    assert "matched" in program("score", gold, gold, "--metric", "f1").stdout
    assert "matched" not in program("score", gold, gold, "--metric", "attachment").stdout
