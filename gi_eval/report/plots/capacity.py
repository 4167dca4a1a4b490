"""Figures of overfitting: Rademacher scores, the score against them, and gaps."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.report.columns import is_ceiling
from gi_eval.report.layouts import has_values, metrics_of, overfitting_key
from gi_eval.report.names import shortened
from gi_eval.report.overview import what_is_memorised, what_it_saw
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import CHANCE, COLUMN, GREY, PAGE, Point, Style, Styles, grouped
from gi_eval.report.plots.scores import subsets_figure
from gi_eval.report.plots.strings import refit_figure

_MEASURES = {
    "gap": "F1 gap",
    "memorised_percent": "memorised %",
    "log_loss_gap": "log loss gap, bits",
    "stability": "stability",
    "selection_optimism": "selection optimism",
}
_MARKERS: dict[str, tuple[str, Style]] = {
    "words": ("learns from text", {"marker": "s", "color": "#D55E00"}),
    "gold tags": ("from gold tags", {"marker": "^", "color": "#009E73"}),
    "gold trees": ("from gold trees", {"marker": "o", "color": "#0072B2"}),
    "learns nothing": (
        "learns nothing",
        {"marker": "D", "color": GREY, "markerfacecolor": "white"},
    ),
}
_MARKERS["the answers"] = _MARKERS["gold trees"]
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


def overfit_figure(table: Table) -> Figure:
    if has_values(table.rows, "select_on"):
        return _selection_figure(table)
    lead = metrics_of(table)[0]
    if has_values(table.rows, "subset"):
        return _gap_by_subset(table, lead.columns[lead.key])
    keys = [key for key in _MEASURES if has_values(table.rows, key)] or ["stability"]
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


def against_figure(comparison: Table, key: str) -> Figure:
    """The leading score against each system's gap, or against what it memorises.

    The axis is logarithmic above 2, or the learners that overfit little would share a spot.
    """
    figure, (axes,) = chart.new_panels(1, 3.3, PAGE)
    rows, lead = comparison.rows, metrics_of(comparison)[0]
    measured = [row for row in rows if row.get(key) is not None]
    left = min(Point.of(None, row, key).ends[0] for row in measured)
    axes.set_xscale("symlog", linthresh=2, linscale=0.5)
    ticks = [-50, -20, -5, -2, 0, 1, 2, 5, 10, 20, 50, 100]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.set_xlim(min(1.2 * left, -2), 115)
    axes.axvline(0, **CHANCE, zorder=0)
    label = f"memorised: % of {what_is_memorised(rows)} owed to having seen the sentence"
    if key == "gap":
        label = f"gap: how much better {lead.columns[lead.key]} is on seen sentences"
    axes.set_xlabel(f"{label} (95% interval; log above 2)")
    across = {row["inducer"]: Point.of(None, row, key) for row in measured}
    legend, labels = _against(axes, comparison, rows, across)
    chart.lay_out(figure, legend)
    chart.label_beside(axes, [label for label in labels if label[0] == 0], -1)
    chart.label_points(axes, [label for label in labels if label[0] != 0])
    return figure


def _against(
    axes: Axes, comparison: Table, rows: list[Row], across: dict[str, Point]
) -> tuple[Styles, list[tuple[float, float, str]]]:
    """Draw each row's score at its place in `across`, or else as a level.

    Returns the entries of the legend, and the labels to place once the figure is laid out.
    """
    lead = metrics_of(comparison)[0]
    rows = [row for row in rows if row.get(lead.key) is not None]
    names, labels, levels = shortened((row["inducer"] for row in rows), 36), [], []
    legend: Styles = {}
    for row in rows:
        name, up = names[row["inducer"]], Point.of(None, row, lead.key)
        if (point := across.get(row["inducer"])) is None:
            axes.plot(axes.get_xlim(), [up.value] * 2, **_LEVEL, zorder=1)
            levels.append((axes.get_xlim()[1], up.value, name))
            legend["not measured"] = _LEVEL
            continue
        group = "learns nothing" if row["scored_on"] == "no fit" else what_it_saw(row)
        meaning, style = _MARKERS.get(group, _MARKERS["words"])
        axes.plot([point.value] * 2, up.ends, color=style["color"], linewidth=0.8)
        axes.plot(point.ends, [up.value] * 2, color=style["color"], linewidth=0.8)
        axes.plot(point.value, up.value, markersize=4, **style)
        name += " (saw these trees)" if is_ceiling(row) else ""
        labels.append((point.value, up.value, name))
        legend[meaning] = style | {"linestyle": "", "markersize": 4}
    axes.margins(y=0.12)
    axes.autoscale_view()
    # Outside the axes, since a level has no place along them.
    chart.label_beside(axes, levels, 1)
    axes.set_ylabel(f"{lead.columns[lead.key]} (95% interval)")
    return legend, labels
