"""The commands of docs/papers.md and docs/tables.md, and the tables that they give."""

import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from statistics import fmean, stdev

import pandas as pd
import pytest

import gi_eval
from tests.conftest import Program
from tests.support import ROOT

# The shell only spells the commands out, so that they can all run in this process.
SPELL_OUT = (
    """shopt -s expand_aliases; alias gi-eval=spell; spell() { printf '%s\\t' "$@"; echo; }\n"""
)


def block(language):
    page = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("papers", "tables"))
    return "\n".join(re.findall(f"^```{language}\n(.*?)^```", page, re.S | re.M))


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """The folder as the first run left it, and what the last command printed."""
    with chdir(tmp_path_factory.mktemp("papers")):
        Path("paper.toml").write_text(block("toml"))
        script = SPELL_OUT + block("sh")
        lines = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=True)
        for line in lines.stdout.splitlines():
            printed = Program()(
                *line.split("\t")[:-1], "--jobs=1" if line.startswith("run") else "-q"
            )
            if line.startswith("run") and not Path("first").exists():
                shutil.copytree("paper", "first/paper")
        exec(block("python"), {})
        return Path.cwd(), printed.stdout


def of_each_seed(folder, corpus, system, **options):
    files = sorted(folder.glob(f"out/{corpus}-{system}-*"))
    assert len(files) == 5
    return gi_eval.score(folder / f"{corpus}.mrg", [], files, significance=False, **options)


def cells(path, name):
    lines = [line for line in path.read_text().splitlines() if line.startswith(f"{name} &")]
    return [re.sub(r"\\textbf|[{}]", "", line[:-3]).split(" & ")[1:] for line in lines]


def printed(scores):
    return rf"{fmean(scores):.1f} $\pm$ {stdev(scores):.1f}"


def test_the_summary_has_the_mean_and_sd_of_sentence_f1_on_each_corpus(paper):
    folder = paper[0]
    seeds = [of_each_seed(folder, corpus, "random").sentence_f1 for corpus in ("short", "routes")]
    assert cells(folder / "first/paper/summary.tex", "Random") == [list(map(printed, seeds))]
    summary = pd.read_csv(folder / "first/paper/summary.csv", index_col="inducer")
    assert summary.loc["Random", "routes.mrg_sd"] == pytest.approx(stdev(seeds[1]))


def test_the_table_of_labels_has_recall_for_those_listed(paper):
    folder = paper[0]
    by_label = of_each_seed(folder, "routes", "random", by="label").groupby("subset", sort=False)
    expected = [printed(by_label.get_group(label).recall) for label in ("NP", "VP", "PP")]
    assert cells(folder / "first/paper/subsets.tex", "Random")[1] == expected
    assert "Recall on routes.mrg, by gold label" in (folder / "first/paper/subsets.tex").read_text()


def test_a_pivot_on_the_corpus_prints_one_table(paper):
    assert paper[1].count("| inducer") == 1
    assert re.search(r"short.mrg sentence F1 \| +short.mrg F1 \| +routes.mrg sentence F1", paper[1])


def test_every_file_that_the_page_names_is_there(paper):
    named = re.findall(r"`([\w-]+\.(?:tex|pdf))`", (ROOT / "docs/papers.md").read_text())
    assert named and all((paper[0] / "paper" / name).exists() for name in named)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_document_compiles_and_nothing_sticks_out(paper):
    (paper[0] / "first/main.tex").write_text(block("latex"))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=paper[0] / "first")
    assert done.returncode == 0, done.stdout[-1000:]
    assert "Overfull" not in done.stdout
