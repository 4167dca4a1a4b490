"""Run the studies in `studies/`, and copy their figures (never treebank text) to `results/`."""

import logging
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pandas as pd

import gi_eval
from gi_eval.report.escaping import markdown

ROOT = Path(__file__).resolve().parents[1]
RESULTS, RUNS, STUDIES = ROOT / "results", ROOT / "runs/reproduction", ROOT / "scripts/studies"

# Table 1 of the paper: mean and standard deviation over 100 runs on ATIS3.
PUBLISHED = {"abl": (0.0267, 0.0227), "left": (0.0295, 0.0215), "right": (0.0304, 0.0219)}
HEADLINE = """run ptb-sample --max-length 10 --sizes 542 \\
  -i right abl emile punct ccm pcfg:horizontal=0 lookup"""
KEPT = {
    "katrenko": ("rademacher*.png", "rademacher.csv", "curve.csv"),
    "capacity": (
        "rademacher.png",
        "curve.png",
        "comparison.md",
        "bounds.md",
        "rademacher.csv",
        "bounds.csv",
    ),
    "languages": ("comparison.md", "comparison.csv"),
}


@click.command()
@click.option("--atis3", type=click.Path(exists=True, resolve_path=True), help="The ATIS3 trees.")
@click.option("--jobs", type=int, help="Local processes.")
@click.option("--readme-only", is_flag=True, help="Rebuild only the README's table.")
def main(atis3: str | None, jobs: int | None, readme_only: bool) -> None:
    """Rebuild results/. The treebanks are found or downloaded as by any command."""
    _fill(ROOT / "README.md", "headline", _headline(jobs))
    if readme_only:
        return
    logging.basicConfig(format="%(message)s")
    gi_eval_log = logging.getLogger("gi_eval")
    gi_eval_log.setLevel(logging.INFO)
    try:
        comparisons = {name: _run(name, STUDIES / f"{name}.toml", jobs) for name in KEPT}
        tables = [comparisons["katrenko"]]
        if atis3:
            settings = {"protocol": "katrenko2010", "kind": "fixed"}
            tables.append(_run("atis3", atis3, jobs, inducers=list(PUBLISHED), **settings))
    except gi_eval.GiEvalError as error:
        raise click.ClickException(str(error)) from error
    for name, patterns in (KEPT | ({"atis3": KEPT["katrenko"]} if atis3 else {})).items():
        shutil.rmtree(RESULTS / name, ignore_errors=True)
        (RESULTS / name).mkdir(parents=True)
        for path in (path for pattern in patterns for path in (RUNS / name).glob(pattern)):
            shutil.copy(path, RESULTS / name)
    _fill(RESULTS / "README.md", "table-1", _table_1(tables))
    _fill(RESULTS / "README.md", "languages", _languages(comparisons["languages"]))


def _run(name: str, source: str | Path, jobs: int | None, **settings: object) -> pd.DataFrame:
    table = gi_eval.run(source, out=RUNS / name, jobs=jobs, **settings)  # type: ignore[arg-type]
    if table.attrs["failed"]:
        raise click.ClickException(f"some tasks of {name} failed; see {RUNS / name}")
    return table


def _table_1(tables: list[pd.DataFrame]) -> list[str]:
    rows = [
        [
            "ATIS3, as published",
            "578",
            "not given",
            *(f"{m:.4f} ± {s:.4f}" for m, s in PUBLISHED.values()),
            "",
        ]
    ]
    for corpus, table in pd.concat(tables).groupby("corpus", sort=False):
        first = table.iloc[0]
        scores = [f"{row.fixed:.4f} ± {row.fixed_sd:.4f}" for row in table.itertuples()]
        rows.append(
            [str(corpus), f"{first.sentences:,}", f"{first.n:,}", *scores, f"{first.chance:.4f}"]
        )
    return _markdown(["Corpus", "Sentences", "n", *PUBLISHED, "Chance"], rows, _signatures(tables))


def _languages(table: pd.DataFrame) -> list[str]:
    columns = table.groupby("corpus", sort=False).sentences.first()
    rows = [
        [str(name), *(f"{row.f1:.1f} / {row.refit:.2f}" for row in group.itertuples())]
        for name, group in table.groupby("inducer", sort=False)
    ]
    header = [f"{corpus} ({sentences:,} sentences)" for corpus, sentences in columns.items()]
    return _markdown(["F1 / refit", *header], rows, _signatures([table]))


def _headline(jobs: int | None) -> list[str]:
    """The README's command, and what it prints, without the conclusions and the notes."""
    where = ["--out", str(RUNS / "headline"), *(["--jobs", str(jobs)] if jobs else [])]
    command = [sys.executable, "-m", "gi_eval", *HEADLINE.replace("\\", "").split(), *where]
    printed = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    _, table, conclusions, *_ = printed.split("\n\n")
    scale, signature = conclusions.splitlines()[0], printed.splitlines()[-1]
    return ["```console", f"$ scripts/gi-eval {HEADLINE}", "", table, "", scale, signature, "```"]


def _signatures(tables: list[pd.DataFrame]) -> list[str]:
    return [each for table in tables for each in table.attrs["signature"].split("; ")]


def _markdown(header: list[str], rows: list[list[str]], signatures: list[str]) -> list[str]:
    lines = [
        f"| {' | '.join(map(markdown, row))} |" for row in (header, ["---"] * len(header), *rows)
    ]
    return [*lines, "", "<sub>" + "<br>".join(map(markdown, signatures)) + "</sub>"]


def _fill(path: Path, name: str, lines: list[str]) -> None:
    """Replace what stands between the two comments called `name`."""
    text = path.read_text(encoding="utf-8")
    before, _, after = re.split(f"<!-- /?{name} -->", text)
    block = "\n".join([f"<!-- {name} -->", *lines, f"<!-- /{name} -->"])
    path.write_text(before + block + after, encoding="utf-8")


if __name__ == "__main__":
    main()
