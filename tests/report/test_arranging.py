"""--columns, --pivot and --top, and what a cell shows."""

import csv
import io
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import gi_eval
from gi_eval.data.table import Table
from gi_eval.report.arranging import place_names
from gi_eval.report.sections import comparison_of
from gi_eval.report.tables import render

SIGNATURE = "corpus:owls #0a | protocol:standard | max-length:none | seed:0"
TEXT_ONLY = {"gold_tags": False, "gold_trees": False, "scored_on": "fitted text"}


def scores(*rows, metric="f1", signature=SIGNATURE):
    return Table("scores", [TEXT_ONLY | r for r in rows], signature, about={"metrics": [metric]})


def bold(table):
    return re.findall(r"\*\*([\d.]+)\*\*", render([table], "markdown"))


@pytest.fixture
def corpus(save, small):
    return save("trees.mrg", "\n".join(map(str, small.to_nltk())))


def test_columns_are_chosen_and_ordered_in_every_format(program, corpus):
    line = ("score", corpus, "-i", "left", "right", "--columns", "recall,precision")
    whole = program.rows(*line[:-2])
    chosen = [[(key, row[key]) for key in ("inducer", "recall", "precision")] for row in whole]
    assert [list(row.items()) for row in program.rows(*line)] == chosen
    assert program(*line).stdout.splitlines()[2].split() == ["inducer", "recall", "precision"]
    assert program(*line, "--format", "csv").stdout.startswith("inducer,recall,precision,signature")


def test_a_pivot_keeps_every_value_of_the_commonest_subsets(small):
    whole = gi_eval.score(small, ["left", "random"], by="length", seeds=2)
    wide = gi_eval.score(small, ["left", "random"], by="length", seeds=2, pivot="length", top=2)
    sizes = whole.groupby("subset", sort=False).sentences.first()
    kept = [subset for subset in sizes.index if subset in sizes.nlargest(2)]
    assert kept != list(sizes.index[:2])
    assert list(wide.columns) == ["inducer", *(s + end for s in kept for end in ("", "_sd"))]
    for row in whole[whole.subset.isin(kept) & (whole.inducer == "random")].itertuples():
        assert list(wide.loc[1, [row.subset, f"{row.subset}_sd"]]) == [row.f1, row.f1_sd]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--top 3", "add --by"),
        ("--pivot subset", "add --by"),
        ("--pivot label --by length", "needs --by label"),
        ("--pivot corpsu", "did you mean corpus"),
        ("--image no/such/folder.png", "there is no folder"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_any_reading(program, options, message):
    assert message in program.error("score", "missing.mrg", "-i", "left", *options.split())


def test_an_unknown_key_is_named(program, corpus):
    line = ("score", corpus, "-i", "left")
    assert "did you mean recall" in program.error(*line, "--columns", "recal")
    assert "no kind to pivot on" in program.error(*line, "--pivot", "kind")


def test_show_prints_chosen_columns_as_a_table(program, corpus):
    printed = program("show", corpus, "-i", "left", "--columns", "f1").stdout
    assert printed.splitlines()[2].split() == ["inducer", "sentence", "F1"]


def test_a_label_in_a_header_stays_text(program, save):
    save("trees", "(S (@SUM (NN a) (NN b)) (NN c))")
    line = "score trees -i left --by label --pivot subset --format csv"
    assert "'@SUM" in next(csv.reader(io.StringIO(program(*line.split()).stdout)))


def test_a_spread_is_that_of_the_score_beside_it():
    row = {"inducer": "a", "f1": 50.0, "f1_sd": 7.0, "f1_best": 57.0, "sentence_f1": 60.0}
    row |= {"sentence_f1_sd": 2.0, "sentence_f1_best": 62.0}
    text = render([scores(row, metric="sentence-f1")], "text")
    assert re.search(r"60\.00 ± 2\.00 +62\.00", text)
    assert "7.00" not in text


def test_the_best_is_bold_where_ranking_means_something():
    oracle = {"inducer": "oracle", "f1": 90.0, "gold_trees": True, "scored_on": "no fit"}
    rows = [{"inducer": n, "f1": f1} for n, f1 in (("a", 40.0), ("b", 50.001), ("c", 50.002))]
    assert bold(scores(oracle, *rows)) == ["50.00", "50.00"]
    assert bold(scores(rows[0])) == []
    losses = [{"inducer": "a", "log_loss": 3.0}, {"inducer": "b", "log_loss": 2.0}]
    on_tags = {"inducer": "c", "log_loss": 1.0, "gold_tags": True}
    assert bold(scores(*losses, on_tags, metric="likelihood")) == ["2.000"]
    leaning = [{"inducer": "a", "right_branching": 3.0}, {"inducer": "b", "right_branching": 9.0}]
    assert bold(scores(*leaning, metric="branching")) == []
    fixed = [rademacher("a", "fixed", 0.1), rademacher("b", "fixed", 0.2)]
    counted = [row | {"sentences": 9} for row in rows[:2]]
    assert bold(comparison_of(scores(*counted), fixed)) == ["50.00"]


def rademacher(inducer, kind, mean, refitted=False, n=100):
    row = {"inducer": inducer, "kind": kind, "mean": mean, "sd": 0.1, "se": mean / 10, "runs": 4}
    return row | {
        "n": n,
        "chance": 1 / n,
        "refitted": refitted,
        "note": None,
        "unit": "constituent",
    }


def test_sections_of_one_corpus_get_different_columns():
    short = SIGNATURE.replace("max-length:none", "max-length:10")
    names = place_names([SIGNATURE, short, f"{SIGNATURE} | train:bats #1b"])
    assert list(names.values()) == ["owls", "owls, up to 10 words", "owls, train:bats #1b"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_wide_and_long_tables_of_any_characters_fit_two_columns_unshrunk():
    letters = "".join(map(chr, [*range(32, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x2027)]))
    names = [" ".join(letters[start : start + 8]) for start in range(0, len(letters), 8)]
    numbers = dict.fromkeys(("precision", "recall", "f1", "f1_sd", "f1_low", "f1_high"), 88.88)
    numbers |= dict.fromkeys(("sentences", "matched", "gold", "predicted", "seeds"), 888_888)
    tables = [
        scores(*({"inducer": name} | numbers for name in names)),
        scores({"inducer": "a", "f1": 1}),
    ]
    # The sizes of ACL's style. A box that is too wide would call for \resizebox.
    Path("all.tex").write_text(
        r"\documentclass[11pt,twocolumn]{article}\usepackage{booktabs}\textwidth16cm\columnsep0.6cm"
        r"\textheight24.7cm\def\resizebox{\errmessage{too wide}}"
        rf"\begin{{document}}{render(tables, 'latex')}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
    assert not re.search("Overfull|too large", done.stdout)
    assert r"\begin{table}" in render(tables[1:], "latex")


def test_notes_go_with_the_columns_that_they_explain(program, corpus):
    line = ("score", corpus, "-i", "abl", "left", "--seeds=2", "--metric=sentence-f1,branching")
    notes = ("The interval", "beats:", "the percentage of splits")
    assert all(note in program(*line).stdout for note in notes)
    assert not any(note in program(*line, "--columns", "f1").stdout for note in notes)
    assert notes[2] in program(*line, "--columns", "right_branching").stdout
    assert "No score" in program(*line, "--by", "label").stdout


@pytest.mark.parametrize("format_name", ["text", "markdown", "latex"])
def test_a_huge_score_has_an_exponent(format_name):
    row = {"inducer": "bad", "perplexity": 2.0**100, "perplexity_sd": 3e29, "log_loss": 100.0}
    shown = render([scores(row, metric="likelihood")], format_name)
    assert re.findall(r"\d+\.\d+(?:e\+\d+)?", shown) == ["100.000", "1.27e+30", "3.00e+29"]


def test_a_curve_without_signs_does_not_count_them(program, corpus):
    shown = program("curve", corpus, "-i", "right", "--kind", "none", "--sizes", 10).stdout
    assert shown.splitlines()[2].split() == ["inducer", "kind", "size", "test", "F1"]


def test_categories_obey_columns_and_notes(program, corpus):
    line = ("show", corpus, "-i", "abl", "--categories", 1)
    header = program(*line, "--columns", "kind").stdout.splitlines()[2]
    assert header.split() == ["inducer", "category", "kind"]
    assert "\n- " in program(*line).stdout
    assert "\n- " not in program(*line, "--notes", "none").stdout
