"""A stored result is reused only while all that it came from is unchanged."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import gi_eval
from tests.engine.sided import QUICK, QUICK_FLAGS, SPANS, inducer, run, shell
from tests.support import ROOT

PROGRAM = f"""
import json, sys
sentences, side = [line.split() for line in sys.stdin], open(sys.argv[1]).read()
for tokens, spans in zip(sentences, {SPANS.format("side")}):
    print(json.dumps({{"tokens": tokens, "spans": spans}}))
"""
PYTHON = sys.executable
CLASSES = {
    "a checkpoint": (inducer("open(self.options['c']).read()", init="c=''"), ":c=best.pt"),
    "an imported module": (inducer("helper.SIDE", "import helper"), ""),
    "a link in depends_on": (inducer("open('d/link/x').read()") + "    depends_on = 'd'", ""),
    "hidden in depends_on": (inducer("open('e/.cache/x').read()") + "    depends_on = 'e'", ""),
}
UNSEEN = {
    "the environment": "os.environ['SIDE']",
    "a file that exists": "('left' if os.path.exists('names/left') else 'right')",
    "a module imported late": "__import__('hel' + 'per').SIDE",
}
ITS_SOURCE = "    depends_on = __file__\n"
PROGRAMS = {
    "a model folder": f"sh -c '{PYTHON} p.py $0/x' elsewhere",
    "a script in sh -c": "sh -c 'cat | sh inner.sh'",
    "a wrapper with no suffix": "sh wrapper",
    "a script that a script calls": "sh outer.sh",
}


def lay_out(save, side):
    for name in ("best.pt", "elsewhere/x", "e/.cache/x"):
        save(name, side)
    save(side, side)
    save("helper.py", f"SIDE = {side!r:7}")
    save("inner.sh", f"{PYTHON} p.py {side}")
    for folder in ("names", "d"):
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir()
    save(f"names/{side}", "")
    Path("d/link").symlink_to("../elsewhere")


@pytest.fixture(autouse=True)
def _programs(save):
    save("p.py", PROGRAM)
    save("wrapper", "sh outer.sh")
    save("outer.sh", "sh inner.sh")
    lay_out(save, "right")


@pytest.mark.parametrize(("source", "options"), CLASSES.values(), ids=CLASSES.keys())
def test_a_class_is_computed_again_after_an_edit_and_only_then(save, f1, source, options):
    save("m.py", source if "depends_on" in source else source + ITS_SOURCE)
    for side in ("right", "left"):
        lay_out(save, side)
        assert run("m.py:M" + options).f1[0] == f1[side]
    assert run("m.py:M" + options).attrs["computed"] == 0


@pytest.mark.parametrize("side", UNSEEN.values(), ids=UNSEEN.keys())
def test_a_class_without_depends_on_never_gives_its_old_score(save, monkeypatch, f1, side):
    save("m.py", inducer(side))
    for each in ("right", "left"):
        lay_out(save, each)
        monkeypatch.setenv("SIDE", each)
        assert run("m.py:M").f1[0] == f1[each]


@pytest.mark.parametrize("command", PROGRAMS.values(), ids=PROGRAMS.keys())
def test_a_program_never_gives_its_old_score(save, f1, command):
    for side in ("right", "left"):
        lay_out(save, side)
        assert run(f"command:run={command}").f1[0] == f1[side]


@pytest.mark.parametrize("jobs", [None, 2])
def test_an_object_is_computed_again_after_an_edit_and_only_then(save, f1, jobs):
    class Reader:
        depends_on = "best.pt"

        def parse(self, sentences):
            is_left = Path("best.pt").read_text() == "left"
            return [[(0, i) if is_left else (i, len(s)) for i in range(len(s))] for s in sentences]

    for side in ("right", "left"):
        save("best.pt", side)
        assert run(Reader(), jobs=jobs, seeds=2).f1[0] == f1[side]
    assert run(Reader(), seeds=2).attrs["computed"] == 0


@pytest.mark.parametrize("spec", ["command:run=sh wrapper,label=mine", "m.py:M:label=mine"])
def test_without_depends_on_results_are_reused_only_on_request(save, program, spec):
    save("m.py", inducer("os.popen('cat best.pt').read()"))
    run(spec)
    again = ["run", "trees", "-i", spec, *QUICK_FLAGS]
    said = program(*again).stderr
    assert said.startswith("Not reusing 1 stored result of mine")
    assert "1 computed, 0 reused" in said
    assert "0 computed, 1 reused" in program(*again, "--reuse", "mine").stderr
    assert "did you mean mine" in program.error(*again, "--reuse", "mime")


def test_a_program_with_depends_on_is_reused_until_those_files_change(save, caplog, f1):
    spec = "command:run=sh wrapper,depends_on=outer.sh inner.sh"
    run(spec)
    assert run(spec).attrs["computed"] == 0
    assert "Reusing 1 stored result" in caplog.text
    lay_out(save, "left")
    assert run(spec).f1[0] == f1["left"]


def test_an_interrupted_program_resumes_once(save):
    save("stop.sh", "if [ $1 = 1 ] && rm once; then kill -TERM $PPID; sleep 9; fi; sh inner.sh")
    save("once", "")
    line = ["run", "trees", "-i", "command:run=sh stop.sh {seed}", "--seeds", "2", *QUICK_FLAGS]
    assert shell(*line).returncode == 130
    assert "resumes a run that was interrupted" in shell(*line).stderr
    assert "Not reusing 2" in shell(*line).stderr


def test_refresh_ends_the_results_of_every_seed(save, program, f1):
    save("m.py", inducer("open('best' + '.pt').read()") + ITS_SOURCE)
    run("m.py:M", seeds=3)
    save("best.pt", "left")
    again = ["run", "trees", "-i", "m.py:M", *QUICK_FLAGS]
    assert "--refresh m.py:M" in program(*again).stderr
    run("m.py:M", refresh="m.py:M")
    table = run("m.py:M", seeds=3)
    assert (table.f1[0], table.f1_sd[0], table.attrs["reused"]) == pytest.approx((f1["left"], 0, 1))
    assert "did you mean m.py:M" in program.error(*again, "--refresh", "n.py:M")


def test_a_stored_model_that_meets_new_sentences_is_counted(save, caplog):
    save(
        "m.py",
        inducer() + ITS_SOURCE + "    save = load = lambda self, folder: (folder / 'x').touch()",
    )
    run("m.py:M", train="trees")
    table = gi_eval.run("flights", "m.py:M", train="trees", **QUICK)
    assert (table.attrs["computed"], table.attrs["reused"]) == (1, 1)
    assert "Reusing 1 stored model of m.py:M" in caplog.text


def test_only_outside_parses_outlive_a_change_to_gi_eval(save):
    source = inducer(fit="pass").replace("seed)", "brackets)") + "    supervision = 'optional'\n"
    save("m.py", source + ITS_SOURCE)
    shutil.copytree(ROOT / "gi_eval", "gi_eval", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "corpora", "corpora")
    line = ["run", "trees", "-i", "m.py:M", "-i", "right", *QUICK_FLAGS, "--kind", "refit"]

    def done():
        listed = shell(*line, "--refit-runs", "1", "--dry-run", "--format", "json")
        rows = json.loads(listed.stdout)["rows"]
        return {(row["inducer"], "refit" in row["task"]) for row in rows if row["done"]}

    run(["m.py:M", "right"], kind=["fixed", "refit"], refit_runs=1)
    signs = Path("gi_eval/montecarlo/signs.py")
    signs.write_text(signs.read_text() + "# A comment.\n")
    assert done() == {("m.py:M", False), ("m.py:M", True), ("right", False)}
    signs.write_text(signs.read_text() + "CODE = 1\n")
    assert done() == {("m.py:M", False)}


def test_a_dask_worker_runs_what_is_in_the_clients_folder(save, f1):
    distributed = pytest.importorskip("distributed")
    save("other/p.py", PROGRAM)
    save("other/best.pt", "left")

    class Reader:
        def parse(self, sentences):
            is_left = Path("best.pt").read_text() == "left"
            return [[(0, i) if is_left else (i, len(s)) for i in range(len(s))] for s in sentences]

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=1, **local) as cluster, cluster.get_client() as client:
        for system in (f"command:run={PYTHON} p.py best.pt", Reader()):
            client.run(os.chdir, Path("other").resolve())
            table = gi_eval.score("trees", system, scheduler=cluster.scheduler_address)
            assert table.f1[0] == f1["right"]


STUDY = {"kind": ["refit", "transductive"], "refit_runs": 2, "runs": 5, "sizes": [30]}
STUDY |= {"repeats": 1, "norm": [2], "lower": False, "folds": 2, "max_length": 9}
CHANGED = {
    "transductive_fraction": 0.2,
    "unit": "sentence",
    "seed": 1,
    "seeds": 2,
    "folds": 3,
    "protocol": "klein2004",
    "max_length": 8,
    "train_max_length": 7,
    "train": "flights",
    "punctuation_list": "the",
    "states": [2],
    "radius": [2.0],
    "norm": [1],
    "lower": True,
    "tokens": "tags",
    "sample": "sentences",
}


def rows_of_study(out, monkeypatch, **changes):
    monkeypatch.setattr("gi_eval.report.outputs.draw_outputs", lambda tables: {})
    gi_eval.run("trees", ["abl:select=first", "lookup"], out=out, **STUDY | changes)
    return json.loads(Path(out, "rows.json").read_text())


@pytest.mark.parametrize("option", CHANGED)
def test_an_option_that_changes_a_result_changes_its_key(monkeypatch, option):
    changed = {option: CHANGED[option]}
    before, fresh = rows_of_study("used", monkeypatch), rows_of_study("new", monkeypatch, **changed)
    assert rows_of_study("used", monkeypatch, **changed) == fresh != before
