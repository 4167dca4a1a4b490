"""Figures that were computed independently of gi-eval."""

import json
import re

import pytest
from click.testing import CliRunner

import gi_eval
from gi_eval.cli.main import cli
from gi_eval.rademacher import formulas
from tests.support import EXPECTED, ROOT

CASES = [
    json.loads(line)
    for file in sorted((ROOT / "tests/reference").glob("cases*.jsonl"))
    for line in file.read_text("utf-8").splitlines()
]
MORE = json.loads((ROOT / "tests/reference/expected-more.json").read_text())


def name_of(row):
    return "-".join(str(value) for value in list(row.values())[:4])


@pytest.mark.parametrize("expected", EXPECTED["baselines"], ids=name_of)
def test_baselines(data, expected):
    reading = {key: expected[key] for key in ("protocol", "max_length")}
    table = gi_eval.score(expected["corpus"], expected["inducer"], significance=False, **reading)
    for key in ("sentences", "matched", "gold", "predicted", "f1", "sentence_f1"):
        assert round(table[key][0], 2) == expected[key]


@pytest.mark.parametrize("expected", EXPECTED["evalb"], ids=["labelled", "unlabelled"])
def test_evalb(reference, program, expected):
    files = (reference / "evalb/gold.mrg", reference / "evalb/test.mrg")
    flags = () if expected["labelled"] else ("--unlabelled",)
    (row,) = program.rows("score", *files, "--protocol", "evalb", *flags)
    for key in expected.keys() - {"labelled"}:
        assert round(row[key], 2) == expected[key], key


@pytest.mark.parametrize("expected", EXPECTED["chance"], ids=name_of)
def test_chance(expected):
    assert formulas.chance(expected["n"]) == pytest.approx(expected["mean"], abs=1e-6)
    assert formulas.chance_sd(expected["n"]) == pytest.approx(expected["sd"], abs=1e-6)


@pytest.mark.parametrize("expected", EXPECTED["bounds"], ids=name_of)
def test_bounds(data, expected):
    choice = {key: expected[key] for key in ("max_length", "sample", "tokens")}
    rows = gi_eval.bounds(expected["corpus"], lower=False, **choice).to_dict("records")
    for key in ("m", "alphabet", "L", "M", "W"):
        assert rows[0][key] == expected[key]
    assert rows[0]["W_lower"] == expected["W"]
    values = {f"{row['class']} {row['result']}": row["value"] for row in rows}
    for name, value in expected["values"].items():
        tolerance = 0.01 if name == "R_2 theorem-2" else 1e-5
        assert values[name] == pytest.approx(value, rel=tolerance, abs=1e-6), name


@pytest.mark.parametrize("expected", MORE["corpora"], ids=lambda row: row["corpus"])
def test_corpora_in_other_notations(data, expected):
    name = expected["corpus"]
    corpus = gi_eval.load_corpus(name if name.startswith("nltk:") else data / name)
    found = {"sentences": len(corpus), "words": corpus.lengths.sum(), "gold": corpus.gold.total}
    # The separate reader went by Unicode alone in telling punctuation.
    assert found == pytest.approx({key: expected[key] for key in found}, rel=0.01)


def test_the_dependency_sample_has_the_words_of_the_penn_sample(data):
    corpus = gi_eval.load_corpus("nltk:dependency_treebank")
    assert len(corpus.source) == 3914
    assert list(corpus.words) == list(gi_eval.load_corpus("ptb-sample").words)
    assert len(corpus.heads) == corpus.lengths.sum()


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_inputs_that_break_other_scorers(program, save, case):
    arguments = ("score", save("gold", case["gold"]), save("pred", case["pred"]), *case["args"])
    if "error" in case:
        assert re.search(case["error"], program.error(*arguments))
    elif "or_error" in case and (result := CliRunner().invoke(cli, arguments)).exit_code:
        assert result.exit_code == 2
        assert re.search(case["or_error"], result.stderr)
    else:
        row = program.rows(*arguments)[0]
        assert {key: row[key] for key in case["expect"]} == case["expect"]
