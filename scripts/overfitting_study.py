"""Who has a gap, and how well the intervals and the correction work. Writes results/overfitting."""

import random
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

import gi_eval
from gi_eval.data.arrays import Floats
from gi_eval.formats.base import Parsed
from gi_eval.formats.registry import write
from gi_eval.metrics.brackets import F1
from gi_eval.metrics.selection import Best

FOLDER = Path(__file__).resolve().parents[1] / "results/overfitting"
CORPORA = {"English": "ptb-sample", "Dutch": "alpino", "Spanish": "nltk:cess_esp"}
OF_TEXT = ("abl", "ccm", "ccm:tokens=words", "chunker", "inside-outside", "neural-pcfg", "emile")
OF_TREES = ("wfa", "pcfg:horizontal=0", "pcfg", "lookup")
SENTENCES, GAP_TRIALS, BEST_TRIALS = 540, 200, 1_000
Sentences = list[list[str]]


class Unstable:
    """Branches left or right by a coin, which each fit tosses anew and weights differently."""

    def fit(self, sentences: Sentences) -> None:
        self.coin, self.seen = random.Random(repr(list(sentences))), set(map(tuple, sentences))
        self.lean = self.coin.uniform(0.3, 0.7)

    def is_right(self, words: list[str]) -> bool:
        return self.coin.random() < self.lean

    def parse(self, sentences: Sentences) -> list[list[tuple[int, int]]]:
        sides = ((len(words), self.is_right(words)) for words in sentences)
        return [[(n - k, n) if right else (0, k) for k in range(2, n)] for n, right in sides]


class RightIfSeen(Unstable):
    """Its gap is half of what right branching gains over left."""

    def is_right(self, words: list[str]) -> bool:
        return super().is_right(words) or tuple(words) in self.seen


@click.command()
@click.option("--jobs", type=int, help="Local processes.")
def main(jobs: int | None) -> None:
    """Measure everything anew, and write gaps.csv and the tables of README.md."""
    english = gi_eval.load_corpus("ptb-sample", max_length=10)
    page = FOLDER / "README.md"
    tables = {"gaps": _gaps(jobs), "intervals": _intervals(english), "best": _best(english, jobs)}
    for name, lines in tables.items():
        before, _, after = re.split(f"<!-- /?{name} -->", page.read_text(encoding="utf-8"))
        table = "\n".join([f"<!-- {name} -->", *lines, f"<!-- /{name} -->"])
        page.write_text(before + table + after, encoding="utf-8")


def _head(*headers: str) -> str:
    return _line(*headers) + "\n" + "|---" * len(headers) + "|"


def _line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _sample(language: str) -> gi_eval.Corpus:
    whole = gi_eval.load_corpus(CORPORA[language], max_length=10)
    chosen = np.sort(np.random.default_rng(0).permutation(len(whole))[:SENTENCES])
    gold = whole.phrases.take(chosen)
    return replace(whole, rows=whole.rows[chosen], lengths=whole.lengths[chosen], phrases=gold)


def _gaps(jobs: int | None) -> Iterator[str]:
    rows = pd.concat(
        gi_eval.overfit(_sample(name), [*OF_TEXT, *OF_TREES], jobs=jobs).assign(language=name)
        for name in CORPORA
    )
    rows.to_csv(FOLDER / "gaps.csv", index=False, float_format="%.5g")
    yield _head("Learner", "Learns from", *CORPORA, "`memorised` %")
    for name, own in rows.groupby("inducer", sort=False):
        first = own.iloc[0]
        source = "gold trees" if first.gold_trees else "gold tags" if first.gold_tags else "text"
        gaps = [f"{r.gap:+z.1f} ({r.gap_low:z.1f} to {r.gap_high:z.1f})" for r in own.itertuples()]
        yield _line(
            f"`{name}`", source, *gaps, ", ".join(map("{:z.0f}".format, own.memorised_percent))
        )


def _intervals(corpus: gi_eval.Corpus) -> Iterator[str]:
    trees = write(Parsed.of_corpus(corpus, "ptb"), "ptb").splitlines()
    left, right = gi_eval.score(corpus, ["left", "right"]).f1
    truths, held = np.array([0, (right - left) / 2]), np.zeros(2)
    for trial in range(GAP_TRIALS):
        # Each draw's words get its number, so that a sentence drawn twice is not seen twice.
        drawn = enumerate(random.Random(trial).choices(trees, k=100))
        sample = [re.sub(r"(?<=\w)\)", f"x{number})", tree) for number, tree in drawn]
        found = gi_eval.overfit(sample, [Unstable, RightIfSeen], seed=trial, jobs=1)
        held += (found.gap_low <= truths) & (truths <= found.gap_high)
    yield _head("Inducer", "True gap", f"Held, of {GAP_TRIALS}")
    for name, truth, count in zip(("Unstable", "Right if seen"), truths, held, strict=True):
        yield _line(name, f"{truth:.1f}", int(count))


def _statistics(corpus: gi_eval.Corpus, spec: str, seeds: int, jobs: int | None) -> Floats:
    """The statistics of F1, as [output, sentence, statistic]."""
    rows = gi_eval.show(corpus, spec, seeds=seeds, per_sentence=True, jobs=jobs)
    rows = rows.sort_values(["seed", "sentence"])
    counts = np.stack([rows.matched, rows.gold + rows.predicted], axis=1)
    return counts.reshape(seeds, len(corpus), 2).astype(float)


def _best(corpus: gi_eval.Corpus, jobs: int | None) -> Iterator[str]:
    draw, count = np.random.default_rng(0), len(corpus)
    seeds = _statistics(corpus, "neural-pcfg", 5, jobs)
    mixtures = seeds[draw.integers(5, size=(200, count)), np.arange(count)]
    populations = {
        "5 seeds of `neural-pcfg`": seeds,
        "10 seeds of `inside-outside`": _statistics(corpus, "inside-outside", 10, jobs),
        "200 synthetic mixtures of the 5": mixtures,
    }
    yield _head(
        "Outputs",
        "True F1",
        "Sentences",
        "Error of `f1_best`",
        "Of `f1_best_expected`",
        "`f1_best_low` held",
    )
    for (name, outputs), size in product(populations.items(), (50, 200)):
        truths, trials = F1().score(outputs.sum(axis=1)), list[Any]()
        for trial in range(BEST_TRIALS):
            sample = outputs[:, draw.choice(count, size)]
            scores = F1().score(sample.sum(axis=1))
            found = np.subtract(Best.of(F1(), list(sample), trial), truths[scores.argmax()])
            trials.append([*found, scores.mean() - truths.mean()])
        best, expected, limit, luck = np.transpose(trials)
        # The luck that all outputs share has mean 0, so taking it off only removes noise.
        errors = (f"{np.mean(each - luck):+z.2f}" for each in (best, expected))
        yield _line(
            name,
            f"{truths.min():.1f} to {truths.max():.1f}",
            size,
            *errors,
            f"{np.mean(limit <= 0):.1%}",
        )
    many, start = list(mixtures[:, draw.choice(count, 2_400)]), time.process_time()
    Best.of(F1(), many, 0)
    seconds = time.process_time() - start
    yield f"\nCorrecting 200 outputs of 2,400 sentences took {seconds:.2f} processor seconds."


if __name__ == "__main__":
    main()
