"""Figures of overfitting: Rademacher scores, the score against them, and gaps."""

import math

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.report.columns import is_ceiling
from gi_eval.report.layouts import has_values, metrics_of
from gi_eval.report.plots.scores import subsets_figure
from gi_eval.report.plots.style import (
    COLUMN,
    GREY,
    PAGE,
    Point,
    Style,
    dots,
    dots_height,
    grouped,
    label_points,
    lay_out,
    name_lines,
    new_figure,
    plain_ticks,
    sample,
    shortened,
    styles,
)

_MEASURES = {
    "gap": "F1 gap",
    "log_loss_gap": "log loss gap, bits",
    "stability": "stability",
    "selection_optimism": "selection optimism",
}
_MARKERS: dict[str, tuple[str, Style]] = {
    "taught": ("taught by text", {"marker": "s", "color": "#D55E00"}),
    "refit": ("refitted to brackets", {"marker": "o", "color": "#0072B2"}),
    "chance": ("does not learn", {"marker": "D", "color": GREY, "markerfacecolor": "white"}),
}
_LEVEL: Style = {"color": "0.6", "linewidth": 0.7, "linestyle": "--"}
_CHANCES: tuple[Style, ...] = (
    {"color": GREY, "linewidth": 0.8, "linestyle": ":"},
    {"color": _MARKERS["taught"][1]["color"], "linewidth": 0.8, "linestyle": "-."},
)
_LEAST = 1e-3


def rademacher_figure(table: Table) -> Figure:
    """A panel for each kind, since their scales differ."""
    if has_values(table.rows, "subset"):
        return subsets_figure(table)
    kinds = grouped(table.rows, "kind", "mean") or {"fixed": []}
    heights = [dots_height(len(rows)) for rows in kinds.values()]
    figure = new_figure(COLUMN, sum(heights))
    panels = figure.subplots(len(kinds), squeeze=False, height_ratios=heights).ravel()
    for axes, (kind, rows) in zip(panels, kinds.items(), strict=True):
        names = [row["inducer"] for row in rows]
        points = [Point.of(row["inducer"], row, "mean") for row in rows]
        dots(axes, names, {kind: points}, styles([kind]))
        for chance in {row["chance"] for row in rows}:
            axes.axvline(chance, color=GREY, linestyle=":", linewidth=1)
        name_lines(axes, names)
        axes.update_datalim([(0, 0)])
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel(f"{kind} (± 2 se)")
    return lay_out(figure, {"chance": sample(color=GREY, linestyle=":", linewidth=1)})


def overfit_figure(table: Table) -> Figure:
    keys = [key for key in _MEASURES if has_values(table.rows, key)] or ["stability"]
    names = list(dict.fromkeys(row["inducer"] for row in table.rows))
    figure = new_figure(COLUMN if len(keys) == 1 else PAGE, dots_height(len(names)))
    panels = figure.subplots(1, len(keys), squeeze=False, sharey=True).ravel()
    for axes, key in zip(panels, keys, strict=True):
        points = [Point.of(r["inducer"], r, key) for r in table.rows if r.get(key) is not None]
        dots(axes, names, {key: points}, styles([key]))
        axes.axvline(100 if key == "stability" else 0, color=GREY, linewidth=0.8, zorder=1)
        name_lines(axes, names)
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel(_MEASURES[key])
    return lay_out(figure, {"95% interval": sample(color=GREY, linewidth=0.9)})


def capacity_figure(comparison: Table) -> Figure:
    """The axis is logarithmic, or the learners of low capacity would share one spot."""
    lead = metrics_of(comparison)[0]
    rows = [row for row in comparison.rows if row.get(lead.key) is not None]
    chances = _chances(rows)
    across = [*chances.values(), *(row["capacity"] for row in rows if row.get("capacity"))]
    left, right = max(min(across, default=0.1), _LEAST) / 2.2, 2.6
    figure = new_figure(PAGE, 3.3)
    axes = figure.subplots()
    axes.set_xlim(left, right)
    axes.set_xscale("log")
    plain_ticks(axes.xaxis, left, right)
    names, labels = shortened((row["inducer"] for row in rows), 36), []
    legend: dict[str, Artist] = {}
    for row in rows:
        name, point = names[row["inducer"]], Point.of(None, row, lead.key)
        kind = row.get("capacity_kind")
        if row["scored_on"] == "no fit" and not is_ceiling(row) and chances:
            kind, row = "chance", row | {"capacity": min(chances.values()), "capacity_se": 0}
        if not kind:
            axes.plot([left, right], [point.value] * 2, **_LEVEL, zorder=1)
            labels.append((right / 1.15, point.value, name))
            legend["no capacity score"] = sample(**_LEVEL)
            continue
        (meaning, style), margin = _MARKERS[kind], 2 * (row["capacity_se"] or 0)
        low, middle, high = (max(row["capacity"] + z * margin, left) for z in (-1, 0, 1))
        axes.plot([middle] * 2, point.ends, color=style["color"], linewidth=0.8)
        axes.plot([low, high], [point.value] * 2, color=style["color"], linewidth=0.8)
        axes.plot(middle, point.value, markersize=4, **style)
        labels.append((middle, point.value, name + " (saw these trees)" * is_ceiling(row)))
        legend[meaning] = sample(linestyle="", markersize=4, **style)
    for (label, chance), look in zip(chances.items(), _CHANCES, strict=False):
        axes.axvline(chance, **look, zorder=0)
        legend[label] = sample(**look)
    axes.margins(y=0.12)
    axes.set_ylabel(f"{lead.columns[lead.key]} (95% interval)")
    axes.set_xlabel("capacity: the ability to fit random signs, where 2 is all of them (± 2 se)")
    lay_out(figure, legend)
    label_points(axes, labels)
    return figure


def _chances(rows: list[Row]) -> dict[str, float]:
    """`taught` may have been measured on a part of the sample, where chance is higher."""
    usual = next((row["chance"] for row in rows if row.get("chance")), None)
    refitted = [row for row in rows if row.get("capacity_kind") == "taught"]
    taught = refitted[0].get("taught_chance") if refitted else None
    if usual and taught and not math.isclose(usual, taught, rel_tol=0.02):
        return {"chance": usual, "chance for taught": taught}
    return {"chance": chance} if (chance := usual or taught) else {}
