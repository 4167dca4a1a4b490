"""Strings in an experiment file, on any number of workers, and the manual's recipes."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import gi_eval
from tests.languages.problems import EVEN_AS, HALVES, even_as
from tests.support import ROOT

STUDY = """
[[languages]]
test = "test"
models = ["even.att"]
inducers = ["spectral", "ngram", "right"]
train = "train"
sizes = [30, 100]
"""
SECOND = """
[[languages]]
test = "halves.pcfg"
inducers = "spectral"
train = "halves.pcfg"
target = "halves.pcfg"
"""


@pytest.fixture(autouse=True)
def _files(save):
    for name, text in {"test": even_as(0, 50), "train": even_as(1, 100)}.items():
        save(name, text)
    save("even.att", EVEN_AS)
    save("halves.pcfg", HALVES)


def test_a_study_has_the_command_s_rows_on_any_workers(program, save):
    save("study.toml", STUDY + SECOND)
    program("run", "study.toml", "--out", "one", "--jobs", 1)
    for name in ("language.md", "language.tex", "language.png", "language.pdf"):
        assert Path("one", name).stat().st_size
    page = Path("one/report.html").read_text()
    assert page.count("data:image/png") == 2
    assert "even.att" in page

    specs, options = ["spectral", "ngram", "right"], {"train": "train", "sizes": [30, 100]}
    direct = gi_eval.language("test", "even.att", specs, **options, jobs=2)
    stored = pd.read_csv("one/language.csv")[: len(direct)]
    assert stored.inducer.tolist() == direct.inducer.tolist()
    assert stored.accuracy_low.tolist() == pytest.approx(direct.accuracy_low.tolist())

    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    loopback["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        gi_eval.run("one/study.toml", out="dask", scheduler=cluster.scheduler_address)
    assert Path("dask/language.csv").read_text() == Path("one/language.csv").read_text()


def test_only_what_changed_is_computed_again(program, save):
    save("study.toml", STUDY)
    program("run", "study.toml", "--out", "out", "--jobs", 1)
    save("even.att", EVEN_AS.replace("\n0\n", "\n1\n"))
    again = gi_eval.run("study.toml", out="out", jobs=1)
    assert again.attrs["computed"] == 1
    assert again.accuracy[0] == 0


def test_merged_runs_lose_their_paired_tests(program, save):
    for name in ("spectral", "ngram"):
        save("study.toml", STUDY.replace('"spectral", "ngram", "right"', f'"{name}"'))
        program("run", "study.toml", "--out", name, "--jobs", 1)
    merged = gi_eval.redraw(["spectral", "ngram"], out="both")
    assert merged.inducer.tolist() == ["even.att", "spectral", "spectral", "ngram", "ngram"]
    assert "p" not in merged


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUDY.replace("sizes", "size"), "did you mean sizes"),
        (STUDY.replace('test = "test"', ""), "languages[0]: missing the key `test`"),
        (SECOND + STUDY.replace("even.att", "odd.att"), "languages[1]: cannot read odd.att"),
        (STUDY + STUDY, "join the two"),
        ('inducers = ["right"]' + STUDY, "no `corpora`"),
    ],
)
def test_a_bad_file_names_its_key(program, save, text, message):
    assert message in program.error("run", save("study.toml", text))


def test_the_manual(program, save):
    page = (ROOT / "docs/languages.md").read_text()
    (commands,), (study,) = (
        re.findall(f"^```{kind}\n(.*?)^```", page, re.S | re.M) for kind in ("sh", "toml")
    )
    for line in commands.splitlines():
        words = shlex.split(line, comments=True)
        if words[0] == "echo":
            with Path(words[3]).open("a") as file:
                print(words[1], file=file)
        else:
            printed = program(*words[1:]).stdout
    assert re.search(r"known\.pcfg +file +1,000 +100\.0", printed)
    assert "induced.pcfg" in printed
    program("run", save("study.toml", study), "--dry-run")
