"""The inducer pretrained on five languages, with and without bias. Writes results/pretrained."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import gi_eval
from scripts.unsupervised_suite import CORPORA

FILE = Path(__file__).resolve().parents[1] / "results/pretrained/scores.csv"
SPECS = ["right", "punct"] + [
    f"pretrained:from={source},bias={bias}"
    for source in ("hidden", "attention")
    for bias in (0, 0.3, 1.5)
]
# English is scored whole, and the others on every twentieth sentence.
STEP = 20
_COLUMNS = ["inducer", "sentences", "f1", "f1_low", "f1_high", "sentence_f1", "fallbacks"]


def every(step: int, corpus: gi_eval.Corpus) -> gi_eval.Corpus:
    at = np.arange(0, len(corpus), step)
    phrases = corpus.phrases.take(at)
    return replace(corpus, rows=corpus.rows[at], lengths=corpus.lengths[at], phrases=phrases)


def write(rows: pd.DataFrame) -> None:
    rows.to_csv(FILE, index=False, float_format="%.2f")
    f1 = rows.pivot_table("f1", "inducer", "language", sort=False).rename(index="`{}`".format)
    sizes = rows.groupby("language", sort=False).sentences.first().map("{:,}".format)
    table = pd.concat([f1.map("{:.1f}".format), sizes.to_frame("Sentences").T]).rename_axis("F1")
    page, text = FILE.with_name("README.md"), table.to_markdown(disable_numparse=True)
    before, _, after = re.split("<!-- /?scores -->", page.read_text(encoding="utf-8"))
    page.write_text(f"{before}<!-- scores -->\n{text}\n<!-- /scores -->{after}", encoding="utf-8")


def main() -> None:
    tables = []
    for language, name in CORPORA.items():
        corpus = every(1 if language == "English" else STEP, gi_eval.load_corpus(name))
        scores = gi_eval.score(corpus, SPECS, jobs=1)[_COLUMNS]
        tables.append(scores.assign(language=language, corpus=name))
        print(tables[-1].to_string(), flush=True)
    write(pd.concat(tables))


if __name__ == "__main__":
    main()
