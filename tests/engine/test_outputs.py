"""No output replaces or joins an input, and no finished work is lost for want of a check."""

import errno
import os
import shutil
import stat
import sys
import tempfile
from pathlib import Path

import pytest

import gi_eval
from tests.engine.sided import QUICK_FLAGS, inducer, run

NEVER_FITTED = inducer(fit="open('fitted', 'w')") + "    save = load = lambda self, folder: 0"


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "induce trees -i m.py:M -o trees",
        "induce trees -i m.py:M -o ./gold/../trees",
        "induce trees -i m.py:M -o link",
        "induce link -i m.py:M -o hard",
        "induce flights -i m.py:M --train trees -o trees",
        "induce trees -i m.py:M --dev gold/a.mrg -o gold/a.mrg",
        "induce trees gold/a.mrg -i m.py:M --average -o gold/a.mrg",
        "induce gold -i m.py:M -o gold/new.mrg",
        "induce gold/*.mrg -i m.py:M -o gold/new.mrg",
        "induce **/*.mrg -i m.py:M -o new.mrg",
        "induce trees -i m.py:M -o m.py",
        "induce linked -i m.py:M -o linked/section/new.mrg",
        "induce trees -i command:run=cat,depends_on=gold -o gold/a.mrg",
        "corpus trees --to text -o trees",
        "spectral trees -o trees",
        "bounds trees --split trees",
        "bounds trees --automaton a.json --split a.json",
        "score gold -i m.py:M --image gold/figure.svg",
        "train gold -i m.py:M -o gold/model",
    ],
)
def test_an_output_that_is_an_input_is_refused_before_any_work(program, save, line):
    save("m.py", NEVER_FITTED)
    save("gold/a.mrg", Path("trees").read_text())
    Path("link").symlink_to("trees")
    Path("linked").mkdir()
    Path("linked/section").symlink_to("../gold")
    os.link("trees", "hard")
    gi_eval.WFA([1], {"a": [[0.5]]}, [0.5]).save("a.json")
    before = files()
    assert "choose another output" in program.error(*line.split())
    assert files() == before


def test_an_output_beside_the_inputs_is_written(program, save):
    save("gold/a.mrg", Path("trees").read_text())
    program("induce", "gold/*.mrg", "-i", "right", "-o", "gold/right.txt")
    assert Path("gold/right.txt").read_text().count("\n") == 60


def test_a_run_inside_the_corpus_folder_is_not_read_as_corpus(save):
    save("gold/a.txt", Path("trees").read_text())
    gi_eval.run("gold", "right", out="gold/out", kind="fixed", bounds=False, sizes=[9])
    assert len(gi_eval.load_corpus("gold")) == 60


def test_a_replaced_file_keeps_its_mode(program, save):
    Path(save("private", "old")).chmod(0o600)
    program("induce", "trees", "-i", "right", "-o", "private")
    assert stat.S_IMODE(Path("private").stat().st_mode) == 0o600


@pytest.mark.parametrize("more", [[], ["--seeds", "2"]])
def test_an_experiment_file_in_its_own_folder_is_left_alone(program, more):
    run("right")
    file = Path("out/study.toml")
    file.write_text(edited := file.read_text() + "# My own remark.\n")
    program("run", file, "--out", "out", *more)
    if more:
        assert program.rows("run", "out/study-with-options.toml")[0]["seeds"] == 2
    assert file.read_text() == edited


@pytest.mark.parametrize(
    "line", ["train trees -o trees/model", "induce trees -o gone/out", "induce trees -o ."]
)
def test_an_output_that_cannot_be_written_is_found_before_the_fit(program, save, line):
    save("m.py", NEVER_FITTED)
    assert "cannot write" in program.error(*line.split(), "-i", "m.py:M")
    assert not Path("fitted").exists()


def test_train_takes_one_inducer(program):
    assert "one inducer" in program.error("train", "trees", "-i", "abl", "-i", "ccm", "-o", "m")


def test_a_model_with_a_dangling_link_is_kept(save):
    save("train.sh", "echo 2 > $1/real; ln -s real $1/best; ln -s gone $1/last")
    spec = "command:train=sh train.sh {model},parse=sed -E 's#.*#(&)#' {input}"
    gi_eval.train("trees", spec, "saved")
    assert Path("saved/state/model/best").read_text() == "2\n"
    assert run(spec).attrs["failed"] == 0


@pytest.mark.parametrize("name", ["state/arrays.npz", "sentences.npy"])
def test_a_model_with_a_file_of_another_is_refused(program, name):
    gi_eval.train("trees", "chunker", "one")
    gi_eval.train("flights", "chunker", "other")
    shutil.copy(f"other/{name}", f"one/{name}")
    assert "of another model" in program.error("score", "trees", "-i", "model:path=one")


@pytest.mark.parametrize("command", ["score", "run"])
def test_a_full_temporary_folder_is_named(program, monkeypatch, command):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", full)
    more, status = (QUICK_FLAGS, 1) if command == "run" else ([], 2)
    done = program(command, "trees", "-i", f"command:run={sys.executable}", *more, status=status)
    assert f"no room in the temporary folder {tempfile.gettempdir()}" in done.stderr


TYPED = """
import enum, pathlib, typing
class Side(enum.Enum):
    LEFT, RIGHT = "left", "right"
class M:
    def __init__(self, side: Side = Side.LEFT, sizes: list[int] | None = None, shape=(1, 2),
                 folder: pathlib.Path = pathlib.Path("a"), call: typing.Callable = print):
        self.given = side, sizes, shape, folder
    def fit(self, sentences):
        assert self.given == (Side.RIGHT, [2, 3], (4, 5), pathlib.Path("100")), self.given
    def parse(self, sentences):
        return [[] for _ in sentences]
    save = load = lambda self, folder: 0
"""


def test_options_get_the_types_of_their_annotations(program, save):
    spec = save("typed.py", TYPED) + ":M:side=right,sizes=2,3,shape=4,5,folder=100"
    program("train", "trees", "-i", spec, "-o", "saved")
    assert program.rows("score", "trees", "-i", spec, "-i", "model:path=saved")[1]["f1"] == 0
    for option, expected in [
        ("side=up", "LEFT, RIGHT"),
        ("sizes=a", "list[int]"),
        ("call=f", "Callable"),
    ]:
        assert expected in program.error("score", "trees", "-i", f"typed.py:M:{option}")


def test_one_annotation_that_cannot_be_read_spoils_no_other(save):
    source = "from __future__ import annotations\nimport numbers\n" + TYPED
    source = source.replace("typing.Callable = print", "Unknown = 0, share: numbers.Real = 1")
    spec = save("typed.py", source) + ":M:side=right,sizes=2,3,shape=4,5,folder=100,share=0.5"
    assert gi_eval.score("trees", spec).f1[0] == 0
