"""The tables of results/strings/README.md, from the rows that strings_benchmarks.py stores."""

import re
from pathlib import Path
from typing import Any

import pandas as pd


def write_tables(folder: Path) -> None:
    page = folder / "README.md"
    text = page.read_text(encoding="utf-8")
    tables = {"pautomac": _pautomac, "spice": _spice, "flights": _flights, "tomita": _tomita}
    for name, make in tables.items():
        if (file := folder / f"{name}.csv").exists():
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


def _tomita(rows: pd.DataFrame) -> pd.DataFrame:
    """At the largest size: the accuracy on each language, and the scores on the fourth."""
    rows = rows[rows["size"] == rows["size"].max()]
    rows = rows.assign(language=rows.corpus.str[len("tomita")]).set_index(["language", "inducer"])
    table: pd.DataFrame = rows.test_accuracy.unstack(0, sort=False).map("{:.1f}".format)
    own = rows.xs("4")
    table["Score"] = own["mean"].map("{:.2f}".format) + own.se.map(" ± {:.2f}".format)
    names = {"states": "States", "values_mean": "Score of values", "class_bound": "Class bound"}
    for key, name in names.items():
        table[name] = own[key].map("{:.3g}".format, na_action="ignore")
    table["Class"] = own["class"]
    return table.fillna("").reset_index(names="Learner")


def _best_setting(rows: pd.DataFrame, key: str, best: str) -> pd.DataFrame:
    """scikit-splearn gets the best of its settings on each problem, and the time of them all."""
    rows = rows.assign(system=rows.system.str.replace("^splearn:.*", "splearn", regex=True))
    return rows.groupby(["problem", "system"], as_index=False).agg(
        {key: best, "cpu_seconds": "sum"}
    )
