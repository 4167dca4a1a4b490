"""What any release stored opens whole, and its experiment files run. The samples never change."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import gi_eval

HERE = Path(__file__).parent


@pytest.fixture(params=sorted(HERE.glob("format-*")), ids=lambda path: path.name)
def stored(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    return json.loads(Path("run/rows.json").read_text())["tables"]


def figures(row):
    return {key: value for key, value in row.items() if type(value) in (int, float)}


def test_a_run_folder_is_redrawn_with_every_stored_figure(stored):
    for _ in range(2):
        gi_eval.redraw("run")
        taken = dict.fromkeys((table["name"] for table in stored), 0)
        for table in (each for each in stored if each["name"] != "examples" and each["rows"]):
            name = "curve" if table["name"] == "refit" else table["name"]
            drawn = pd.read_csv(f"run/{name}.csv", float_precision="round_trip")
            for row in table["rows"]:
                found = drawn.iloc[taken[table["name"]]]
                assert {key: found[key] for key in figures(row)} == figures(row)
                taken[table["name"]] += 1
    page = Path("run/report.html").read_text()
    for row in (row for table in stored for row in table["rows"] if row.get("kind") == "taught"):
        assert f"{row['mean']:.4f}" in page


def test_an_experiment_file_runs(stored, caplog):
    has_taught = "taught" in Path("run/study.toml").read_text()
    assert gi_eval.run("run/study.toml", jobs=1).attrs["failed"] == 0
    assert caplog.text.count("taught is no longer computed") == has_taught
    for table in (each for each in stored if each["name"] == "scores"):
        found = pd.read_csv("run/scores.csv")
        assert found.inducer.tolist() == [row["inducer"] for row in table["rows"]]
        for key in {"f1", "bits_per_word"} & set(table["rows"][0]):
            expected = pd.Series([row[key] for row in table["rows"]], dtype=float)
            assert found[key].tolist() == pytest.approx(expected.tolist(), nan_ok=True)
    for table in (each for each in stored if each["name"] == "refit"):
        found = pd.read_csv("run/curve.csv")
        for key in ("mean", "test_accuracy"):
            assert found[key].tolist() == pytest.approx([row[key] for row in table["rows"]])


def test_a_stored_capacity_keeps_its_figures_as_plain_columns(tmp_path):
    shutil.copytree(HERE / "format-1-0.3.0-trees", tmp_path, dirs_exist_ok=True)
    stored = json.loads(Path("run/rows.json").read_text())
    stored["tables"][0]["about"]["display"] = {"columns": ["f1", "capacity", "taught"]}
    Path("run/rows.json").write_text(json.dumps(stored))
    (rademacher,) = (table for table in stored["tables"] if table["name"] == "rademacher")
    found = gi_eval.redraw("run").set_index("inducer")
    for row in (row for row in rademacher["rows"] if row["kind"] in ("taught", "refit")):
        assert found.loc[row["inducer"], row["kind"]] == row["mean"]


def test_only_a_file_of_format_1_reads_western_text_unasked(save):
    save("gold.mrg", "(S (NP (D le) (N café)) (V fume))\n".encode("cp1252") * 3)
    keys = 'corpora = ["gold.mrg"]\ninducers = ["left"]\nscores_only = true\nlabelled = 0.3\n'
    keys += 'kinds = ["transductive", "taught"]\nrounds = 3\n'
    assert gi_eval.run(save("old.toml", f"format = 1\n{keys}"), jobs=1).f1[0] == 100
    assert "café" in Path("runs/old/report.html").read_text()
    with pytest.raises(gi_eval.InputError, match="--encoding windows-1252"):
        gi_eval.run(save("new.toml", keys))


@pytest.mark.parametrize("file", sorted(HERE.glob("format-*/automaton.json")))
def test_an_automaton_loads(file):
    assert gi_eval.WFA.load(file).evaluate([[], ["a"], ["a", "b"]]).tolist() == [0.5, 0.5, 0.0625]


@pytest.mark.parametrize(
    ("name", "content"),
    [("raw.txt", "We saw owls, and bats.\n" * 3), ("a.csv", "the text\nwe saw owls\nowls hoot\n")],
)
def test_a_file_of_format_1_reads_doubtful_text_as_it_did(save, caplog, name, content):
    save(name, content)
    keys = f'corpora = ["{name}"]\ninducers = ["ngram"]\nscores_only = true\n'
    keys += 'columns = ["sentences", "memorised_se", "seen_recall"]\n'
    assert gi_eval.run(save("old.toml", f"format = 1\n{keys}"), jobs=1).sentences[0] == 3
    assert "read with --from text" in caplog.text
    assert gi_eval.run("runs/old/study.toml", jobs=1).attrs["computed"] == 0
    with pytest.raises(gi_eval.InputError, match="--from text"):
        gi_eval.run(save("new.toml", keys))


def test_stored_runs_of_strings_and_of_trees_merge():
    runs = [HERE / f"format-1-0.3.0-{kind}/run" for kind in ("strings", "trees")]
    gi_eval.redraw(runs, out="merged")
    assert {"scores.csv", "language.csv"} <= {path.name for path in Path("merged").iterdir()}
