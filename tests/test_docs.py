"""The commands in the manual run, and the manual names what the product has."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import gi_eval
from gi_eval.cli.main import cli
from gi_eval.experiments.study.schema import StudyFile, read_settings
from gi_eval.options.declaration import declared
from gi_eval.options.study import Study
from scripts import reference
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted([*ROOT.glob("results/**/README.md"), *ROOT.glob("docs/*.md")])]


def blocks(page, language):
    found = re.findall(f"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
    assert found
    return found


def run(*command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readme(data):
    # Outside the project's own environment, the script would set one up.
    script = ROOT / "scripts/gi-eval" if Path(sys.prefix) == ROOT / ".venv" else "gi-eval"
    (commands,) = blocks("README.md", "sh")
    assert "flights (synthetic)" in run(
        "sh", "-ec", commands.replace("scripts/gi-eval", str(script))
    )
    for name in ("flights", "ptb-sample"):
        assert (
            Path("runs", name, "report.html").stat().st_size
            > Path("runs", name, "curve.png").stat().st_size
        )


def test_the_guide_to_a_model_of_your_own(program):
    page = "docs/your-own.md"
    model, script = blocks(page, "python")
    Path("mine.py").write_text(model)
    commands = "".join(blocks(page, "sh")).splitlines()
    printed = "".join(program(*shlex.split(c)[1:], "--jobs", 1).stdout for c in commands)
    assert re.search(r"FunctionWords +\+0\.3 .*\nlookup .* \+8\.2 ", printed)
    assert re.search(r"lookup +refit .* 0\.49\d\d ± .* 0\.03", printed)
    assert "mine.py:FunctionWords" in Path("runs/mine/report.html").read_text()
    assert "klein2004" in run(sys.executable, "-c", script)


def test_the_manual_is_short():
    pages = [ROOT / "README.md", *(set(ROOT.glob("docs/*.md")) - {reference.PAGE})]
    assert sum(len(page.read_text().split()) for page in pages) < 25_000


def test_the_page_on_generated_parses_and_transcripts():
    answers, transcript = blocks("docs/parses.md", "sh")
    assert re.search(r"answers.txt +file +3 +7 +9 +7 ", run("sh", "-ec", answers))
    assert re.search(r"UAS(.|\n)*dmv .* 2 +\d+\.\d\d", run("sh", "-ec", transcript))


def test_the_worked_example():
    owls, commands = blocks("docs/scores.md", "sh")
    assert re.findall(r"(\d\.\d{4}) ± ", run("sh", "-ec", owls)) == ["1.0000", "0.0000", "0.0000"]
    means = re.findall(r"(\d\.\d{4}) ± ", run("sh", "-ec", commands))
    assert list(map(float, means)) == pytest.approx([0.75, 0.75, 0.75, 1.25, 2], abs=0.04)


def test_the_page_on_neural_parsers(program):
    exec(*blocks("docs/neural.md", "python"), {})
    assert Path("loop.png").exists()
    pytest.importorskip("torch")
    Path("examples").symlink_to(ROOT / "examples")
    training, *commands = "".join(blocks("docs/neural.md", "sh")).splitlines()
    run("sh", "-ec", training)
    # In this process, since starting each would take longer than its work.
    printed = "".join(program(*shlex.split(c.partition(" > ")[0])[1:]).stdout for c in commands)
    assert "likeliest" in printed and "Commonest errors" in printed
    assert Path("steps.png").exists()


def test_the_experiment_files_are_valid(save):
    texts = [
        *blocks("docs/studies.md", "toml"),
        *map(Path.read_text, ROOT.glob("scripts/studies/*")),
    ]
    for text in texts:
        assert StudyFile.of(read_settings(Path(save("study.toml", text)))).specs()


def test_every_option_key_and_name_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    flags = [
        p.opts + p.secondary_opts
        for c in cli.commands.values()
        for p in c.params
        if p.opts[0][0] == "-"
    ]
    assert not [names for names in flags if not any(name in manual for name in names)]
    listed = gi_eval.inventory()
    names = [*listed[listed.kind != "option"].name.str.split("[").str[0], *declared(Study)]
    assert not [name for name in names if not re.search(rf"`\[?{re.escape(name)}\b", manual)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text() == reference.page(), "run python -m scripts.reference"
