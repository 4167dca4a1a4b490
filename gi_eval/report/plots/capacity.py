"""Figures of overfitting: Rademacher scores, gaps, and the choice of the best output."""

from collections.abc import Iterable

from matplotlib.figure import Figure

from gi_eval.data.table import Table
from gi_eval.report.layouts import has_values, metrics_of, overfitting_key
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import CHANCE, COLUMN, GREY, Point, Style, grouped
from gi_eval.report.plots.scores import subsets_figure
from gi_eval.report.plots.strings import refit_figure

_MEASURES = {
    "gap": "F1 gap",
    "memorised_percent": "memorised %",
    "log_loss_gap": "log loss gap, bits",
    "stability": "stability",
    "selection_optimism": "selection optimism",
}
_LEVEL: Style = {"color": "0.6", "linewidth": 0.7, "linestyle": "--"}


def rademacher_figure(table: Table) -> Figure:
    """A panel for each kind, since their scales differ."""
    if any(row.get("unit") == "string" for row in table.rows):
        return refit_figure(table)
    if has_values(table.rows, "subset"):
        return subsets_figure(table)
    kinds = grouped(table.rows, "kind", "mean") or {"fixed": []}
    heights = [chart.dots_height(len(rows)) for rows in kinds.values()]
    figure = chart.new_figure(COLUMN, sum(heights))
    panels = figure.subplots(len(kinds), squeeze=False, height_ratios=heights).ravel()
    for axes, (kind, rows) in zip(panels, kinds.items(), strict=True):
        names = [row["inducer"] for row in rows]
        key = "memorised_percent" if kind == "memorised" else "mean"
        points = [Point.of(row["inducer"], row, key) for row in rows]
        label = f"{kind} (± 2 se)" if key == "mean" else "memorised % (95% interval)"
        chart.dots(axes, names, {kind: points}, label)
        for chance in {row["chance"] for row in rows}:
            axes.axvline(chance, **CHANCE)
        axes.update_datalim([(0, 0)])
        axes.locator_params(axis="x", nbins=4)
    return chart.lay_out(figure, {"chance": CHANCE})


def overfit_figure(table: Table, measures: Iterable[str] = tuple(_MEASURES)) -> Figure:
    if has_values(table.rows, "select_on"):
        return _selection_figure(table)
    lead = metrics_of(table)[0]
    if has_values(table.rows, "subset"):
        return _gap_by_subset(table, lead.columns[lead.key])
    keys = [key for key in measures if has_values(table.rows, key)] or ["stability"]
    names = list(dict.fromkeys(row["inducer"] for row in table.rows))
    figure, panels = chart.new_panels(len(keys), chart.dots_height(len(names)))
    for axes, key in zip(panels, keys, strict=True):
        points = [Point.of(r["inducer"], r, key) for r in table.rows if r.get(key) is not None]
        chart.dots(axes, names, {key: points}, _MEASURES[key].replace("F1", lead.columns[lead.key]))
        axes.axvline(100 if key == "stability" else 0, color=GREY, linewidth=0.8, zorder=1)
        axes.locator_params(axis="x", nbins=4)
    return chart.lay_out(figure, {"95% interval": chart.INTERVAL})


def _gap_by_subset(table: Table, score: str) -> Figure:
    key = overfitting_key(table.rows) or "gap"
    series = grouped(table.rows, "inducer", key)
    names = list(dict.fromkeys(row["subset"] for row in table.rows if "subset" in row))
    figure, (axes,) = chart.new_panels(1, chart.dots_height(len(names), len(series)))
    points = {name: [Point.of(r["subset"], r, key) for r in rows] for name, rows in series.items()}
    chart.dots(axes, names, points, _MEASURES[key].replace("F1", score) + " (95% interval)")
    axes.axvline(0, **CHANCE, zorder=0)
    axes.set_ylabel(next(row["by"] for row in table.rows if "by" in row))
    return chart.lay_out(figure, chart.legend_of(chart.styles(series), linestyle=""))


def _selection_figure(table: Table) -> Figure:
    """What to expect of the output that so many gold trees choose, beside the outputs' mean."""
    lead, series = metrics_of(table)[0], grouped(table.rows, "inducer", "select_on")
    (figure, (axes,)), style = chart.new_panels(1, 2.4), chart.styles(series)
    for name, rows in series.items():
        points = [Point(row["select_on"], row[f"{lead.key}_best_expected"]) for row in rows]
        chart.line(axes, points, style[name])
        for key, look in ((lead.key, _LEVEL), (f"{lead.key}_best", CHANCE)):
            axes.axhline(rows[0][key], **look | {"color": style[name]["color"]})
    sizes = [row["select_on"] for rows in series.values() for row in rows]
    chart.size_axis(axes, sizes, "gold sentences that choose the output")
    axes.set_ylabel(f"{lead.columns[lead.key]} on new text")
    levels = {"mean of the outputs": _LEVEL, "best, on this sample": CHANCE}
    return chart.lay_out(figure, chart.legend_of(style) | levels)
