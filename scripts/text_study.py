"""How well the measures that need no trees rank inducers by F1. Writes results/text."""

import re
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.stats import spearmanr, t

import gi_eval

FOLDER = Path(__file__).resolve().parents[1] / "results/text"
CORPORA = {
    "English": "ptb-sample",
    "Spanish": "nltk:cess_esp",
    "Dutch": "alpino",
    "Portuguese": "nltk:floresta",
    "Chinese": "nltk:sinica_treebank",
}
INDUCERS = [
    *("chunker", "chunker:min_count=1", "dmv:tokens=words", "inside-outside"),
    *("inside-outside:nonterminals=3", "neural-pcfg", "neural-pcfg:guided=0"),
    *("abl", "emile", "ccm:tokens=words"),
]
SENTENCES, LONGEST, FOLDS, SPLITS = 600, 20, 3, 4
# Each measure, with the sign under which more of it should mean a better inducer.
MEASURES = {"bits_per_word": -1, "memorised_percent": -1, "stability": 1, "agreement": 1}


def measure(language: str, jobs: int | None) -> pd.DataFrame:
    """F1 and the four measures on one random sample. Only F1 reads its trees."""
    whole = gi_eval.load_corpus(CORPORA[language], max_length=LONGEST)
    rows = np.sort(np.random.default_rng(0).permutation(len(whole))[:SENTENCES])
    marked = gi_eval.load_corpus(CORPORA[language], punctuation="keep")
    trees = dict(zip(marked.rows.tolist(), marked.to_nltk(), strict=True))
    corpus = gi_eval.load_corpus([trees[row] for row in whole.rows[rows].tolist()])
    scores = gi_eval.score(
        corpus,
        [*INDUCERS, "ngram"],
        metric=["f1", "compression"],
        folds=FOLDS,
        significance=False,
        jobs=jobs,
    ).set_index("inducer")
    overfit = gi_eval.overfit(corpus, INDUCERS, splits=SPLITS, jobs=jobs).set_index("inducer")
    pairs = gi_eval.agree(corpus, INDUCERS, jobs=jobs)
    both = pd.concat([pairs, pairs.assign(inducer=pairs["versus"])])
    found = scores[["sentences", "f1", "bits_per_word"]]
    found = found.join(overfit[["memorised_percent", "stability"]])
    found["agreement"] = both.groupby("inducer")["f1"].mean()
    return found.reset_index().assign(language=language)


def summary(measures: pd.DataFrame) -> str:
    """For each measure: its rank correlations with F1, and the F1 lost by choosing with it."""
    lines = {}
    for key, sign in MEASURES.items():
        correlations, lost, by_chance = {}, [], []
        for language, own in measures.dropna(subset=["f1", key]).groupby("language", sort=False):
            f1, ranking = own["f1"].to_numpy(), sign * own[key].to_numpy()
            correlations[str(language)] = float(spearmanr(ranking, f1).statistic)
            lost.append(f1.max() - f1[ranking.argmax()])
            by_chance.append(f1.max() - f1.mean())
        values = pd.Series(correlations)
        margin = t.ppf(0.975, len(values) - 1) * values.std() / len(values) ** 0.5
        lines[f"`{key}`"] = {name: f"{value:.2f}" for name, value in correlations.items()} | {
            "Mean": f"{values.mean():.2f} ± {margin:.2f}",
            "F1 lost": f"{np.mean(lost):.1f}",
            "By chance": f"{np.mean(by_chance):.1f}",
        }
    return pd.DataFrame(lines).T.to_markdown(disable_numparse=True)


@click.command()
@click.option("--jobs", type=int, help="Local processes.")
@click.option("--redraw", is_flag=True, help="Only write the table again, from measures.csv.")
def main(jobs: int | None, redraw: bool) -> None:
    """Measure, and put the table into results/text/README.md."""
    stored, page = FOLDER / "measures.csv", FOLDER / "README.md"
    if not redraw:
        measures = pd.concat(measure(language, jobs) for language in CORPORA)
        measures.to_csv(stored, index=False, float_format="%.4f")
    table = summary(pd.read_csv(stored))
    marked = r"(?s)(?<=<!-- ranks -->\n).*(?=<!-- /ranks -->)"
    page.write_text(re.sub(marked, f"{table}\n", page.read_text()))


if __name__ == "__main__":
    main()
