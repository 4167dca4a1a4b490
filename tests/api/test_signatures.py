import inspect
import typing
from pathlib import Path

import pandas as pd
import pytest

import gi_eval
from gi_eval.cli.main import cli
from tests.support import write_corpus

FUNCTIONS = [f for name in gi_eval.__all__ if inspect.isfunction(f := getattr(gi_eval, name))]
COMMANDS = {"rademacher": "rademacher_scores", "corpus": "describe", "report": "redraw"}
COMMANDS |= {"list": "inventory"}


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_help_explains_every_parameter_and_the_result(function):
    for name, parameter in inspect.signature(function).parameters.items():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert f"\n    {name}: " in inspect.getdoc(function)
    assert "Returns:" in function.__doc__
    if function.__name__ not in ("load_corpus", "plot"):
        assert typing.get_type_hints(function)["return"] is pd.DataFrame


@pytest.mark.parametrize("name", cli.commands)
def test_every_option_of_a_command_is_a_keyword_of_its_function(name):
    keywords = inspect.signature(getattr(gi_eval, COMMANDS.get(name, name))).parameters
    only_for_printing = {"format_name", "quiet", "to", "output"}
    keywords = {*keywords, *["inducers"] * ("inducer" in keywords)}
    assert {p.name for p in cli.commands[name].params} - only_for_printing <= keywords


@pytest.mark.parametrize(
    ("wrong", "right"), [("max_lenght", "max_length"), ("inducer", "inducers")]
)
def test_a_misspelt_keyword_gets_the_nearest(wrong, right):
    for function in (gi_eval.score, gi_eval.run):
        with pytest.raises(TypeError, match=f"did you mean {right}"):
            function("flights", **{wrong: 3})


def test_predictions_by_name_as_spans_trees_and_files(small, save):
    right = [[(i, len(words)) for i in range(len(words))] for words in small.words]
    named = {"spans": right, "trees": small.to_nltk(), "seeds": [right, small.gold]}
    named["file"] = save("gold", write_corpus(small, "ptb"))
    table = gi_eval.score(small, "right", named).set_index("inducer")
    assert table.f1["spans"] == table.f1["right"] == gi_eval.score(small, predictions=right).f1[0]
    assert table.f1["trees"] == table.f1["file"] == table.f1_best["seeds"] == 100
    with pytest.raises(gi_eval.InputError, match="59 lists of spans for 60"):
        gi_eval.score(small, predictions=right[1:])
    with pytest.raises(gi_eval.InputError, match="does not fit"):
        gi_eval.score(small, predictions=[[(0, 99)]] * 60)


def test_no_file_changes_what_an_argument_means(program, save, small):
    for name in ("abl/trees.mrg", "left", "20"):
        save(name, write_corpus(small, "ptb"))
    rows = program.rows("score", "flights", "-i", "right", "abl", "left")
    assert [(row["inducer"], row["gold_trees"]) for row in rows] == [
        (name, False) for name in ("right", "abl", "left")
    ]
    assert program.rows("score", "-i", "right", "./abl")[0]["sentences"] == 60
    rows = program.rows("curve", "flights", "-i", "right", "--sizes", 10, 20)
    assert [row["size"] for row in rows] == [10, 20]


def test_a_run_counts_the_runs_of_only_the_kinds_that_it_shows(small):
    table = gi_eval.run(small, "lookup", kind="transductive", sizes=60, runs=2, bounds=False)
    assert not [note for note in table.attrs["notes"] if "fixed" in note or "Runs" in note]
    assert not list(Path("runs").glob("*/bounds*"))
