"""The tables of results/strings/README.md, from the rows that strings_benchmarks.py stores."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd


def write_tables(folder: Path) -> None:
    page = folder / "README.md"
    text = page.read_text(encoding="utf-8")
    tables: dict[str, tuple[str, Callable[[pd.DataFrame], pd.DataFrame]]] = {
        "pautomac": ("pautomac", _pautomac),
        "spice": ("spice", _spice),
        "flights": ("flights", _flights),
        "tomita": ("tomita", _random_labels),
        "tomita-guarantees": ("guarantees", partial(_guarantees, of_tomita=True)),
        "flare-guarantees": ("guarantees", partial(_guarantees, of_tomita=False)),
    }
    for name, (stem, make) in tables.items():
        if (file := folder / f"{stem}.csv").exists():
            table = make(pd.read_csv(file))
            rows: list[list[Any]] = [
                list(table),
                ["---"] * table.shape[1],
                *table.to_numpy().tolist(),
            ]
            lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
            before, _, after = re.split(f"<!-- /?{name} -->", text)
            text = before + "\n".join([f"<!-- {name} -->", *lines, f"<!-- /{name} -->"]) + after
    page.write_text(text, encoding="utf-8")


def _pautomac(rows: pd.DataFrame) -> pd.DataFrame:
    rows["excess"] = 100 * (rows.pautomac / rows.pautomac_minimum - 1)
    rows = _best_setting(rows, "excess", "min")
    shared = rows[rows.problem.isin(rows.problem[rows.system == "alergia"])]
    parts = rows[~rows.system.isin(["splearn", "alergia"])], shared[shared.system != "target"]
    return pd.DataFrame(
        {
            "Problems": len(own),
            "System": system,
            "Median excess": f"{own.excess.median():.2f}%",
            "Worst": f"{own.excess.max():.2f}%" if own.excess.max() < 1_000 else "over 1,000%",
            "CPU seconds": f"{own.cpu_seconds.sum():.0f}",
        }
        for part in parts
        for system, own in part.groupby("system")
    )


def _spice(rows: pd.DataFrame) -> pd.DataFrame:
    scores = _best_setting(rows, "ndcg5", "max").set_index(["system", "problem"]).ndcg5.unstack()
    return scores.map("{:.3f}".format).add_prefix("Problem ").reset_index(names="System")


def _flights(rows: pd.DataFrame) -> pd.DataFrame:
    names = {"system": "Inducer", "language_precision": "Precision", "language_recall": "Recall"}
    ranked = rows.sort_values("language_f1", ascending=False, kind="stable")
    return ranked[list(names)].rename(columns=names).round(1)


def _guarantees(rows: pd.DataFrame, of_tomita: bool) -> pd.DataFrame:
    """The test error, and for a DFA its guarantee and its number of states."""

    def cell(row: Any) -> str:
        error = f"{100 - row.accuracy:.1f}"
        if pd.isna(row.error_at_most):
            return error
        bound = "vacuous" if row.error_at_most >= 50 else f"≤ {row.error_at_most:.2f}"
        return f"{error} ({bound}; {row.states:.0f}){' =' if row.equivalent == 1 else ''}"

    rows = rows[rows.problem.str.startswith("tomita") == of_tomita]
    cells = rows.assign(cell=list(map(cell, rows.itertuples()))).set_index(["problem", "system"])
    return cells.cell.unstack(sort=False).reset_index(names="Language")


def _random_labels(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[(rows["size"] == rows["size"].max()) & rows.corpus.str.startswith("tomita4")]
    bounds = rows.class_bound.map("{:.3g}".format, na_action="ignore")
    bounds = bounds.mask(rows.bound_of.eq("values"), bounds + " (of its values)")
    table = {
        "Learner": rows.inducer,
        "Score": rows["mean"].map("{:.2f}".format) + rows.se.map(" ± {:.2f}".format),
        "States": rows.states.map("{:.0f}".format, na_action="ignore"),
        "Class bound": bounds.mask(rows.vacuous.eq(True), "vacuous"),
    }
    return pd.DataFrame(table).fillna("")


def _best_setting(rows: pd.DataFrame, key: str, best: str) -> pd.DataFrame:
    """scikit-splearn gets the best of its settings on each problem, and the time of them all."""
    rows = rows.assign(system=rows.system.str.replace("^splearn:.*", "splearn", regex=True))
    return rows.groupby(["problem", "system"], as_index=False).agg(
        {key: best, "cpu_seconds": "sum"}
    )
