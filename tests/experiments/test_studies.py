import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
import pytest

import gi_eval
from gi_eval.report.folder import claim
from tests.support import wait_for, write_corpus

# Its output never changes, but a file named `kill`, `hang` or `fail` sets off that accident.
ACCIDENTS = """
import os, time
from pathlib import Path

class Prone:
    depends_on = __file__
    def fit(self, sentences):
        if len(sentences) == 20 and Path("hang").exists():
            Path("hanging").touch()
            time.sleep(120)
        if len(sentences) == 20 and Path("fail").exists():
            raise RuntimeError("no luck")
        if len(sentences) == 20 and Path("poison").exists():
            os.kill(os.getpid(), 9)
        try:
            os.rename("kill", "killed")
        except FileNotFoundError:
            return
        os.kill(os.getppid(), 9)  # The worker, whose child this process is.
        time.sleep(120)

    def parse(self, sentences):
        return [[(0, 2)] for _ in sentences]
"""
STUDY = """
corpora = ["trees.mrg"]
inducers = ["random", "abl", "ccm", "wfa", {name = "pcfg", horizontal = [0, 1]}, "prone.py:Prone"]
sizes = [20, 60]
repeats = 2
refit_runs = 2
folds = 2
seeds = 2

[bounds]
norm = [1]
"""
TABLES = ("scores.csv", "rademacher.csv", "curve.csv", "bounds.csv")


def lay_out(folder, small):
    (folder / "trees.mrg").write_text(write_corpus(small, "ptb"))
    (folder / "prone.py").write_text(ACCIDENTS)
    (folder / "study.toml").write_text(STUDY)


def tables(folder="out"):
    return {name: (Path(folder) / name).read_bytes() for name in TABLES}


def cells(folder="out"):
    return json.loads((Path(folder) / "manifest.json").read_text())["cells"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, small):
    folder = tmp_path_factory.mktemp("finished")
    lay_out(folder, small)
    gi_eval.run(folder / "study.toml", out=folder / "out", jobs=1)
    return folder / "out"


@pytest.fixture
def study(tmp_path, small):
    lay_out(tmp_path, small)
    return "study.toml"


@pytest.fixture
def rerun(finished, study):
    """A copy of the finished run, in `out`."""
    shutil.copytree(finished, "out")
    return study


def test_two_jobs_give_the_same_bytes_even_when_a_worker_dies(finished, study):
    Path("kill").touch()
    gi_eval.run(study, out="out", jobs=2)
    assert Path("killed").exists()
    assert tables() == tables(finished)


def test_a_dask_cluster_gives_the_same_bytes_even_when_a_worker_dies(finished, study):
    distributed = pytest.importorskip("distributed")
    Path("kill").touch()
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        gi_eval.run(study, out="out", scheduler=cluster.scheduler_address)
    assert Path("killed").exists()
    assert tables() == tables(finished)


@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes_to_the_same_bytes(finished, study, how, status):
    Path("hang").touch()
    arguments = [sys.executable, "-m", "gi_eval", "run", study, "--out", "out", "--jobs", "2"]
    # A background job passes on that Ctrl-C is ignored; a terminal does not.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        arguments, stderr=subprocess.DEVNULL, preexec_fn=heed_interrupts
    ) as process:
        try:
            wait_for(Path("hanging").exists)
            workers = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(how)
    assert process.returncode == status
    wait_for(
        lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers)
    )
    Path("hang").unlink()
    gi_eval.run(study, out="out")
    assert tables() == tables(finished)
    assert min(cells()["reused"], cells()["computed"]) > 0


def test_a_rerun_fits_nothing_and_a_new_inducer_only_itself(finished, rerun):
    gi_eval.run(rerun, out="out")
    assert (cells()["computed"], tables()) == (0, tables(finished))
    Path(rerun).write_text(STUDY.replace('"random"', '"lookup", "random"'))
    listed = gi_eval.run(rerun, out="out", dry_run=True)
    assert set(listed[~listed.done].inducer) == {"lookup"}
    gi_eval.run(rerun, out="out")
    assert cells()["computed"] == (~listed.done).sum()


def test_another_protocol_reuses_the_predictions(rerun):
    listed = gi_eval.run(
        rerun, out="out", protocol=["klein2004", "kim2019"], kind="fixed", dry_run=True
    )
    assert set(listed[~listed.done].inducer) == {"automata"}


def test_the_written_file_repeats_the_run_from_anywhere(finished, program):
    assert all(row["done"] for row in program.rows("run", finished / "study.toml", "--dry-run"))
    assert not Path("runs").exists()


def test_a_run_on_python_trees_can_be_repeated(small):
    first = gi_eval.run(
        small.to_nltk(), "right", out="out", kind="fixed", sizes=[60], bounds={"norm": [2]}
    )
    again = gi_eval.run("out/study.toml")
    assert (again.f1[0], again.attrs["computed"]) == (first.f1[0], 0)


def test_damaged_cells_are_computed_again(finished, rerun):
    first, second, third, fourth, *_ = sorted(Path("out/cells").iterdir())
    first.write_bytes(b"")
    second.write_bytes(second.read_bytes()[:-30])
    third.write_bytes(third.read_bytes()[:60] + b"\xff\0" * 8 + third.read_bytes()[76:])
    fourth.write_bytes(_[0].read_bytes())
    gi_eval.run(rerun, out="out")
    assert (cells()["computed"], tables()) == (4, tables(finished))


@pytest.mark.parametrize(
    ("accident", "jobs", "cause"), [("fail", 1, "no luck"), ("poison", 2, "died")]
)
def test_a_failing_cell_is_marked_and_loses_no_other(
    finished, rerun, program, accident, jobs, cause
):
    Path(accident).touch()
    Path("prone.py").write_text(ACCIDENTS + "# edited")
    Path(rerun).write_text(STUDY.replace("seeds = 2", "").replace("repeats = 2", "repeats = 1"))
    assert cause in program("run", rerun, "--out", "out", "--jobs", jobs, status=1).stderr
    curve = pd.read_csv("out/curve.csv")
    failed = curve[curve.error.notna()]
    assert set(zip(failed.inducer, failed["size"], strict=True)) == {("prone.py:Prone", 20)}
    assert curve[curve.error.isna()]["mean"].notna().all()
    assert "FAILED" in Path("out/curve.md").read_text()
    assert "Some tasks failed" in Path("out/report.html").read_text()


def test_a_full_disk_leaves_the_earlier_results_whole(rerun, program, monkeypatch):
    before, writes = {path: path.read_bytes() for path in Path("out").glob("*.*")}, iter(range(5))

    def fsync(_):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left" in program.error("run", rerun, "--out", "out", "-i", "abl")
    assert {path: path.read_bytes() for path in Path("out").glob("*.*")} == before


def test_a_folder_in_use_or_a_strangers_is_refused(study, program, save):
    with claim(Path("out")):
        assert "another run" in program.error("run", study, "--out", "out")
    save("mine/manifest.json", "{}")
    for place in ("mine", "mine/manifest.json"):
        assert "did not make it" in program.error("run", study, "--out", place)
    assert [path.name for path in Path("mine").iterdir()] == ["manifest.json"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats = 2", "repeets = 2", "unknown key 'repeets'; did you mean repeats"),
        ("repeats = 2", "repeats = 0", "repeats: "),
        ("[20, 60]", '[20, "all"]', "sizes[1]: "),
        ("[20, 60]", "[20, 61]", "sizes: "),
        ("norm = [1]", "norm = [0.5]", "bounds: "),
        ("norm = [1]", "state = [1]", "bounds: unknown key 'state'"),
        ("[0, 1]", "[0, -1]", "inducers: pcfg:horizontal=-1"),
        ("[0, 1]", "[]", "inducers[4].horizontal"),
        ('"abl"', '"abl:selct=first"', "inducers: abl:selct=first: unknown option"),
        ('["trees.mrg"]', '["trees.mrg", "gone.mrg"]', "corpora[1]: no such file"),
        ('["trees.mrg"]', '[{source = "trees.mrg", max_lenght = 5}]', "corpora[0]: unknown key"),
        ('corpora = ["trees.mrg"]', "", "missing the key `corpora`"),
        ("folds = 2", 'protocols = ["klein"]', "protocols: unknown protocol"),
        ("folds = 2", 'kinds = ["refitt"]', "kinds: "),
        ("folds = 2", "format = 3", "format: "),
        ("folds = 2", "folds = ", "line 7"),
    ],
)
def test_a_mistake_names_its_key_before_any_work(study, program, old, new, message):
    Path(study).write_text(STUDY.replace(old, new))
    assert message in program.error("run", study, "--out", "out")
    assert not Path("out").exists()
