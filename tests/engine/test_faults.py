"""Users' code is isolated: its crashes, its output and its edits harm nothing else."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import gi_eval
from tests.engine.sided import GI_EVAL, QUICK_FLAGS, inducer, run, shell
from tests.support import is_running, wait_for


def test_two_classes_each_get_their_own_util(save, f1):
    for folder, side in (("a", "right"), ("b", "left"), (".", "neither")):
        save(f"{folder}/util.py", f"SIDE = {side!r}")
        save(f"{folder}/m.py", inducer("util.SIDE", top="import util"))
    assert list(gi_eval.score("trees", ["a/m.py:M", "b/m.py:M"]).f1) == [f1["right"], f1["left"]]


def test_an_edit_during_a_run_is_refused_and_never_stored(save, f1):
    edit = "if seed == 1 and os.path.exists('edit'): os.replace('edit', 'mine.py')"
    save("edit", inducer("'left'"))
    save("mine.py", inducer(fit=edit))
    assert "was edited" in run("mine.py:M", seeds=4).error[0]
    save("mine.py", inducer(fit=edit))
    again = run("mine.py:M", seeds=4)
    assert (again.f1[0], again.f1_sd[0]) == (f1["right"], 0)


def test_a_segfault_costs_only_its_own_row(save, f1):
    save("m.py", inducer(top="import ctypes", fit="ctypes.string_at(0)"))
    table = run(["m.py:M", "right"])
    assert "Segmentation fault" in table.error[0]
    assert table.f1[1] == f1["right"]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_class_may_use_a_pool_under_two_jobs(save, f1, method):
    top = "import multiprocessing\ndef same(x): return x"
    pool = (
        f"with multiprocessing.get_context({method!r}).Pool(2) as p: self.s = p.map(same, ['left'])"
    )
    save("m.py", inducer("self.s[0]", top, pool))
    done = shell(
        "score", "trees", "-i", "m.py:M", "--seeds", "2", "--jobs", "2", "--format", "json"
    )
    assert json.loads(done.stdout)["rows"][0]["f1"] == f1["left"]


def test_what_c_code_and_children_print_goes_to_stderr(save):
    noise = "ctypes.CDLL(None).puts(b'from C'); os.system('echo from a child')"
    save("m.py", inducer(top="import ctypes", fit=noise))
    done = shell("score", "trees", "-i", "m.py:M", "--format", "json")
    assert json.loads(done.stdout)["rows"]
    assert "from C" in done.stderr
    assert "from a child" in done.stderr


def test_an_error_in_a_library_names_the_users_line(save, program):
    save("m.py", inducer(top="import json", fit="json.loads('{')"))
    message = program.error("score", "trees", "-i", "m.py:M")
    assert "m.py, line 8)" in message
    assert "decoder.py" not in message
    assert "decoder.py" in program.error("score", "trees", "-i", "m.py:M", "--debug")
    debugged = program("run", "trees", "-i", "m.py:M", *QUICK_FLAGS, "--debug", status=1)
    assert "decoder.py" in debugged.stderr


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_closed_terminal_leaves_no_program_and_no_folder(save, jobs):
    save("slow.sh", "echo $$ > pid.new; mv pid.new pid; exec sleep 120")
    Path("temporary").mkdir()
    arguments = ["score", "trees", "-i", "command:run=sh slow.sh {input}", "--seeds", "2"]
    with subprocess.Popen(
        [*GI_EVAL, *arguments, "--jobs", jobs],
        env=os.environ | {"TMPDIR": str(Path("temporary").resolve())},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        try:
            wait_for(Path("pid").exists)
        finally:
            os.killpg(process.pid, signal.SIGHUP)
    wait_for(lambda: not is_running(int(Path("pid").read_text())))
    assert not list(Path("temporary").iterdir())


def test_a_dead_scheduler_gives_one_message_and_keeps_finished_work(save):
    pytest.importorskip("distributed")
    hang = "while seed == 2 and os.path.exists('hang'): open('hanging', 'w'); time.sleep(0.1)"
    save("m.py", inducer(fit=hang))
    save("hang", "")
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "scheduler.json"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = [subprocess.Popen([*dask, "scheduler", "--port", "0", *local], **quiet)]
    try:
        wait_for(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text())
        address = json.loads(Path("scheduler.json").read_text())["address"]
        worker = [*dask, "worker", "--no-nanny", "--nthreads", "2", *local]
        arguments = ["run", "trees", "-i", "m.py:M", "--seeds", "3", *QUICK_FLAGS, "--quiet"]
        client = subprocess.Popen(
            [*GI_EVAL, *arguments, "--scheduler", address], stderr=subprocess.PIPE, text=True
        )
        started += [client, subprocess.Popen(worker, **quiet)]
        wait_for(lambda: Path("hanging").exists() and len(list(Path("out").glob("*/*.cell"))) == 2)
        started[0].kill()
        message = client.communicate(timeout=100)[1]
    finally:
        Path("hang").unlink()
        for process in started:
            process.kill()
            process.wait()
    assert (client.returncode, message.count("\n")) == (2, 1), message
    assert "scheduler" in message
    assert run("m.py:M", seeds=3).attrs["reused"] == 2
