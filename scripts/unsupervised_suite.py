"""The unsupervised suite on five languages, beside Seginer's CCL. Writes results/unsupervised."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import click
import pandas as pd

import gi_eval
from gi_eval.experiments.study.planning import SUITES
from gi_eval.inducers.shared.stretches import is_enclosing, is_phrasal

FOLDER = Path(__file__).resolve().parents[1] / "results/unsupervised"
CORPORA = {
    "English": "ptb-sample",
    "Spanish": "nltk:cess_esp",
    "Dutch": "alpino",
    "Portuguese": "nltk:floresta",
    "Chinese": "nltk:sinica_treebank",
}
# The others use a seed for ties at most, and run once.
SEEDED, SEEDS = ("inside-outside", "neural-pcfg", "ensemble"), 3
_COLUMNS = ["sentences", "matched", "gold", "predicted", "f1", "sentence_f1", "branches_left"]
_CCL_MARKS = {".", "?", "!", ";", "--", ":", ",", "...", "-"}


class Ccl:
    """It learns from the text that it is fitted on, with its default settings."""

    punctuation = "shown"

    def __init__(self, program: Path) -> None:
        self._program = program.resolve()

    def fit(self, sentences: list[list[str]]) -> None:
        self._training = sentences

    def parse(self, sentences: list[list[str]]) -> list[list[tuple[int, int]]]:
        names: dict[str, str] = {}
        training, text = (
            [[_for_ccl(token, names) for token in tokens] for tokens in part]
            for part in (self._training, sentences)
        )
        with tempfile.TemporaryDirectory() as folder:
            for name, lines in (("train", training), ("input", text)):
                Path(folder, name).write_text("".join(" ".join(line) + "\n" for line in lines))
            Path(folder, "steps").write_text("train line learn\ninput line parse -o trees -s txt\n")
            subprocess.run([self._program, "steps"], cwd=folder, check=True, capture_output=True)
            trees = Path(folder, "trees.txt").read_text().strip().split("\n\n")
        return [_spans(tree, tokens) for tree, tokens in zip(trees, text, strict=True)]


def _for_ccl(token: str, names: dict[str, str]) -> str:
    """CCL knows only English marks, so they stand in for the others. Words are numbered."""
    if token in _CCL_MARKS:
        return token
    if is_phrasal(token):
        return ","
    return "``" if is_enclosing(token) else names.setdefault(token, f"w{len(names)}")


def _spans(tree: str, tokens: list[str]) -> list[tuple[int, int]]:
    """CCL prints no marks, so its spans are moved back among them."""
    places = [at for at, token in enumerate(tokens) if token.startswith("w")]
    words: list[str] = []
    opened, spans = [], []
    for item in re.findall(r"[()]|[^()\s]+", tree):
        if item == "(":
            opened.append(len(words))
        elif item != ")":
            words.append(item)
        elif (first := opened.pop()) < len(words):
            spans.append((places[first], places[len(words) - 1] + 1))
    if words != [tokens[at] for at in places]:
        raise ValueError(f"CCL's tree is not of the sentence that it was given: {tree}")
    return spans


@click.command()
@click.option("--ccl", type=click.Path(True, dir_okay=False, path_type=Path), help="cclparser.")
@click.option("--jobs", type=int, help="Local processes.")
def main(ccl: Path | None, jobs: int | None) -> None:
    """Score what scores.csv lacks, then write the table. Delete a row to score it again."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    file = FOLDER / "scores.csv"
    rows = pd.read_csv(file).to_dict("records") if file.exists() else []
    done = {(row["inducer"], row["language"], row["seed"]) for row in rows}
    systems = {spec: spec for spec in reversed(SUITES["unsupervised"])}
    corpora = {language: gi_eval.load_corpus(name) for language, name in CORPORA.items()}
    for (name, system), language, seed in product(
        ([("CCL", Ccl(ccl))] if ccl else []) + [*systems.items()], CORPORA, range(SEEDS)
    ):
        if (name, language, seed) in done or (seed and name not in SEEDED):
            continue
        scored = gi_eval.score(corpora[language], [system], seed=seed, jobs=jobs).iloc[0]
        figures = scored.reindex(_COLUMNS).to_dict()
        rows.append({"inducer": name, "language": language, "seed": seed, **figures})
        pd.DataFrame(rows).to_csv(file, index=False, float_format="%.6g")
    page = FOLDER / "README.md"
    before, _, after = re.split("<!-- /?scores -->", page.read_text(encoding="utf-8"))
    table = "\n".join(["<!-- scores -->", *_table(pd.read_csv(file)), "<!-- /scores -->"])
    page.write_text(before + table + after, encoding="utf-8")


def _table(rows: pd.DataFrame) -> Iterator[str]:
    yield f"| F1 | {' | '.join(CORPORA)} |"
    yield "|---" * (len(CORPORA) + 1) + "|"
    for name in (*SUITES["unsupervised"], "CCL"):
        own = rows[rows.inducer == name]
        if len(own):
            cells = (own.f1[own.language == language] for language in CORPORA)
            texts = (
                f"{f1.mean():.1f}" + (f" ± {f1.std():.1f}" if len(f1) > 1 else "") for f1 in cells
            )
            yield f"| `{name}` | {' | '.join(texts)} |"
    sizes = rows.groupby("language").sentences.first()
    yield f"| Sentences | {' | '.join(f'{sizes[language]:,}' for language in CORPORA)} |"


if __name__ == "__main__":
    main()
