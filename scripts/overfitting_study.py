"""Does `memorised` follow the measured gap, where `taught` does not? Writes results/overfitting."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import rankdata

import gi_eval
from gi_eval.data.table import Table
from gi_eval.report.plots.drawing import draw

FOLDER = Path(__file__).resolve().parents[1] / "results/overfitting"
CORPORA = {"English": "ptb-sample", "Dutch": "alpino", "Spanish": "nltk:cess_esp"}
SIZES, HALVINGS, RUNS, SPLITS, RESAMPLES = (135, 270, 540), 8, 3, 3, 2_000
FAMILIES = {
    "abl": ["select=leaf", "select=first", "select=branch", "part=equal"],
    "ccm": ["smoothing=width", "iterations=20"],
    "chunker": ["punctuation=shown"],
    "inside-outside": [f"nonterminals={size}" for size in (2, 4, 8)],
}
MEASURES = {
    "memorised": "memorised %",
    "gap_size": "size of the gap in gold recall (points)",
    "taught": "taught, less chance",
    "log_loss_gap": "likelihood gap (bits a token)",
}
# The figure draws the first three.
PAIRS = [
    ("memorised", "gap_size"),
    ("taught", "gap_size"),
    ("memorised", "log_loss_gap"),
    ("taught", "log_loss_gap"),
    ("instability", "gap_size"),
    *(("memorised", key) for key in ("recall_gap", "taught", "instability", "f1")),
]
_LOOKS = {"abl": "o#0072B2", "ccm": "s#D55E00", "chunker": "^#009E73", "inside-outside": "D#5B3794"}


@click.command()
@click.option("--jobs", type=int, help="Local processes.")
def main(jobs: int | None) -> None:
    """Measure what measures.csv lacks, then write the correlations and the figure."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    file = FOLDER / "measures.csv"
    done = [pd.read_csv(file)] if file.exists() else []
    for size, language in product(SIZES, CORPORA):
        if not any(((each["size"] == size) & (each.language == language)).any() for each in done):
            done.append(_measured(language, size, jobs))
            pd.concat(done).to_csv(file, index=False, float_format="%.5g")
    rows = pd.read_csv(file).assign(gap_size=lambda rows: rows.recall_gap.abs())
    caption = f"sentences of up to 10 words | protocol:standard | gi-eval:{gi_eval.__version__}"
    images = draw(lambda: _figure(rows), [Table("study", [], caption)], ["png"])
    (FOLDER / "measures.png").write_bytes(images["png"])
    page = FOLDER / "README.md"
    text = page.read_text(encoding="utf-8")
    tables = {"with-gap": _with_gap(rows), "together": _together(rows), "by-size": _by_size(rows)}
    for name, lines in tables.items():
        before, _, after = re.split(f"<!-- /?{name} -->", text)
        text = before + "\n".join([f"<!-- {name} -->", *lines, f"<!-- /{name} -->"]) + after
    page.write_text(text, encoding="utf-8")


def _sample(language: str, size: int) -> gi_eval.Corpus:
    whole = gi_eval.load_corpus(CORPORA[language], max_length=10)
    chosen = np.sort(np.random.default_rng(0).permutation(len(whole))[:size])
    gold = whole.phrases.take(chosen)
    return replace(whole, rows=whole.rows[chosen], lengths=whole.lengths[chosen], phrases=gold)


def _measured(language: str, size: int, jobs: int | None) -> pd.DataFrame:
    systems = [
        {"family": family, "system": f"{family}:{option}", "tokens": tokens}
        for family, options in FAMILIES.items()
        for option, tokens in product(options, ("words", "tags"))
    ]
    given = _sample(language, size), [f"{s['system']},tokens={s['tokens']}" for s in systems], jobs
    measures = _on_halves(*given) | _others(*given)
    return pd.DataFrame(systems).assign(language=language, size=size, **measures)


def _on_halves(corpus: gi_eval.Corpus, specs: list[str], jobs: int | None) -> dict[str, Any]:
    """The gap is taken with another seed, so it shares no fit with `memorised`."""
    one, other = (
        gi_eval.rademacher_scores(
            corpus, specs, kind="memorised", runs=HALVINGS, seed=seed, jobs=jobs
        )
        for seed in (0, 1)
    )
    return {
        "memorised": one.memorised_percent,
        "memorised_se": 50 * one.se,
        "recall_gap": other.recall_gap,
    }


def _others(corpus: gi_eval.Corpus, specs: list[str], jobs: int | None) -> dict[str, Any]:
    taught = gi_eval.rademacher_scores(corpus, specs, kind="taught", runs=RUNS, jobs=jobs)
    overfit = gi_eval.overfit(corpus, specs, splits=SPLITS, jobs=jobs)
    return {
        "taught": taught["mean"] - taught.chance,
        "taught_se": taught.se,
        "instability": 100 - overfit.stability,
        "log_loss_gap": overfit.log_loss_gap,
        "f1_gap": overfit.gap,
        "f1": taught.f1,
    }


def _together(rows: pd.DataFrame) -> Iterator[str]:
    yield "| Spearman's ρ (95% interval) | Words and tags | Words | Tags |\n|---|---|---|---|"
    largest = rows[rows["size"] == max(SIZES)]
    samples = [largest, *(largest[largest.tokens == tokens] for tokens in ("words", "tags"))]
    for pair in PAIRS:
        cells = [_correlation(sample.dropna(subset=list(pair)), *pair) for sample in samples]
        yield f"| `{pair[0]}` and `{pair[1]}` | {' | '.join(cells)} |"


def _with_gap(rows: pd.DataFrame) -> Iterator[str]:
    yield f"| ρ with `gap_size` (95% interval) | {' | '.join(map(str, SIZES))} | All three |"
    yield "|---" * (len(SIZES) + 2) + "|"
    samples = [*(rows[rows["size"] == size] for size in SIZES), rows]
    compared = [(key, "") for key in ("memorised", "instability", "taught")]
    for key, less in (*compared, ("memorised", "instability"), ("memorised", "taught")):
        cells = [_correlation(sample, key, "gap_size", less) for sample in samples]
        name = f"Lead of `{key}` over `{less}`" if less else f"`{key}`"
        yield f"| {name} | {' | '.join(cells)} |"


def _correlation(rows: pd.DataFrame, one: str, other: str, less: str = "") -> str:
    """Within each language and size, then averaged. The interval resamples the systems."""
    sides = {key: _by_system(rows, key, "language", "size") for key in (one, other, less) if key}

    def mean_rho(key: str, chosen: Any) -> float:
        x, y = (rankdata(sides[each][chosen], axis=0) for each in (key, other))
        x, y = x - x.mean(axis=0), y - y.mean(axis=0)
        scale = np.sqrt((x**2).sum(axis=0) * (y**2).sum(axis=0))
        return float(np.mean((x * y).sum(axis=0) / scale)) if scale.all() else np.nan

    return _with_interval(
        lambda chosen: mean_rho(one, chosen) - (mean_rho(less, chosen) if less else 0),
        len(sides[one]),
    )


def _by_size(rows: pd.DataFrame) -> Iterator[str]:
    yield f"| Median | {' | '.join(map(str, SIZES))} | ρ with size (95% interval) |"
    yield "|---" * (len(SIZES) + 2) + "|"
    for key, tokens in product(MEASURES, ("words", "tags")):
        own = rows[rows.tokens == tokens].dropna(subset=[key])
        medians = [f"{value:.2f}" for value in own.groupby("size")[key].median()]
        values = _by_system(own, key, "language", "size").reshape(-1, len(CORPORA), len(SIZES))
        rho = ((rankdata(values, axis=2) - 2) @ np.array([-0.5, 0, 0.5])).mean(axis=1)
        trend = _with_interval(lambda chosen, rho=rho: float(rho[chosen].mean()), len(rho))
        yield f"| `{key}`, {tokens} | {' | '.join(medians)} | {trend} |"


def _by_system(rows: pd.DataFrame, key: str, *columns: str) -> Any:
    return rows.pivot_table(key, ["system", "tokens"], list(columns)).to_numpy()


def _with_interval(statistic: Any, systems: int) -> str:
    draws = np.random.default_rng(0).integers(0, systems, (RESAMPLES, systems))
    low, high = np.nanpercentile([statistic(chosen) for chosen in draws], [2.5, 97.5])
    return f"{statistic(np.arange(systems)):+.2f} ({low:+.2f} to {high:+.2f})"


def _figure(rows: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(10, 6.6), layout="constrained")
    pairs, trends = figure.subplots(2, 3)
    for (family, tokens), own in rows.groupby(["family", "tokens"], sort=False):
        marker, colour = _LOOKS[str(family)][0], _LOOKS[str(family)][1:]
        look = {"marker": marker, "color": colour, "markersize": 5}
        look |= {"markerfacecolor": "white", "linestyle": "--"} if tokens == "tags" else {}
        largest, means = own[own["size"] == max(SIZES)], own.groupby("size")[list(MEASURES)].mean()
        for axes, (x, y) in zip(pairs, PAIRS, strict=False):
            axes.plot(largest[x], largest[y], **look | {"linestyle": ""})
            axes.set(xlabel=MEASURES[x], ylabel=MEASURES[y])
        for axes, key in zip(trends, MEASURES, strict=False):
            axes.plot(means.index, means[key], label=f"{family}, {tokens}", linewidth=1, **look)
            axes.set(xlabel="sentences", ylabel=MEASURES[key], xticks=SIZES)
    pairs[0].set_title(f"Each system and language, at {max(SIZES)} sentences")
    trends[0].set_title("Means over options and languages")
    figure.legend(*trends[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


if __name__ == "__main__":
    main()
