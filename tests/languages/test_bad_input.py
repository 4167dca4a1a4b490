"""Each gets a stated rule or one clear message, and never NaN or a hang."""

import math

import pytest

import gi_eval
from tests.languages.problems import HALVES

RUNAWAY = ["S -> S S [0.9] | 'a' [0.1]", "S -> 'a' S [1.0]", "S -> S [1.0]"]
# A negative sum, no sum, nothing accepted, and strings of a thousand million symbols.
UNSAMPLED = [(0.5, -1), (-2, 1), (1, 0), (1 - 1e-9, 1e-9)]


@pytest.fixture(autouse=True)
def _files(save):
    save("test", "a\na a\na b\n")
    save("halves.pcfg", HALVES)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("0.5\n0.25\n", "2 values for 3 test strings"),
        ("3\n0.5\n0.25\n", "2 values for 3 test strings"),
        ("0.5\n0.2\n0.1\n0.1\n", "4 values for 3 test strings"),
        ("0\n0\n0\n", "no value above 0"),
        ("-1\n-2\n-3\n", "not logarithms"),
        ("0.5\nnan\n0.1\n", "line 2"),
        ("0,5\n0,25\n0,1\n", "line 1"),
        ("", "is empty"),
    ],
)
def test_a_bad_file_of_probabilities(program, save, values, message):
    assert message in program.error("language", "test", save("values", values))


def test_a_value_that_is_not_positive_gets_the_stated_stand_in(program, save):
    (row,) = program.rows("language", "test", save("values", "0.5\n-0.1\n0\n"))
    assert row["nonpositive"] == 2
    assert row["log_loss"] == pytest.approx((1 - 2 * math.log2(0.001 / 3**3)) / 8)
    assert "negative" in program.error("language", "test", "halves.pcfg", "--target", "values")


def test_values_that_are_not_probabilities_have_no_log_loss(program, save):
    save("values", "5\n25\n10\n")
    assert (
        "No score of --metric likelihood"
        in program("language", "test", "values", "--image", "none.png").stdout
    )


def test_an_unknown_symbol(program, save):
    arguments = "language", "test", "-i", "spectral", "-i", "ngram", "--train", "halves.pcfg"
    rows = program.rows(*arguments, "halves.pcfg", "--jobs", 1)
    assert [row["nonpositive"] for row in rows] == [1, 1, 0]
    assert rows[2]["merged_words"] == 1
    assert all(math.isfinite(row["log_loss"]) for row in rows)
    assert "such as 'b'" in program(*arguments, "--jobs", 1).stdout


@pytest.mark.parametrize("model", RUNAWAY + UNSAMPLED, ids=str)
def test_a_model_that_cannot_be_sampled(program, save, model):
    if isinstance(model, str):
        file = save("model.pcfg", model)
    else:
        gi_eval.WFA([1], {"a": [[model[0]]]}, [model[1]]).save(file := "model.json")
    assert "be sampled" in program.error("language", "test", "halves.pcfg", "--target", file)
    text = program("language", "test", file, "--target", "halves.pcfg").stdout
    assert "no precision or recall" in text
    assert "nan" not in text.lower()


def test_an_automaton_that_cannot_predict(save):
    target = save("target", "1.0 a 1.0\n" * 3)
    found = gi_eval.language("test", gi_eval.WFA([1], {"a": [[-2]]}, [1]), target=target)
    assert "no ndcg5" in " ".join(found.attrs["notes"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("test", "nothing to measure"),
        ("test -i spectral --target tomita1", "--train"),
        ("test halves.pcfg --sizes 2", "for learners"),
        ("test -i ngram --train test --sizes 4", "--sizes"),
        ("test -i ngram:order=99 --train test", "order"),
        ("test -i spectral:state=2 --train test", "states"),
        ("test halves.pcfg --target halves.pcfg --samples 2000000", "--samples"),
        ("test missing.json", "cannot read"),
        ("test test", "test, line"),
        ("long halves.pcfg", "--max-length 300"),
        ("long -i right --train test", "--max-length 300"),
    ],
)
def test_a_request_that_cannot_be_met(program, save, line, message):
    save("long", "a " * 301)
    assert message in program.error("language", *line.split())


def test_a_broken_fit_is_called_one():
    notes = " ".join(gi_eval.spectral("flights", states=3, basis=5).attrs["notes"])
    assert "not a distribution" in notes
    assert "basis covers only" in notes


@pytest.mark.parametrize("sample", [[["a"]], [[], [], ["a"]], [["a", "b"]] * 20], ids=str)
def test_a_tiny_sample(sample):
    found = gi_eval.language(sample, (), ["spectral", "ngram"], train=sample, jobs=1)
    # On text, an n-gram keeps a share for new words.
    assert 0 <= found.log_loss[0] <= 2 and 0 <= found.log_loss[1] <= 3
