"""Figures of overfitting: Rademacher scores, the score against them, and gaps."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.report.columns import is_ceiling
from gi_eval.report.layouts import has_values, metrics_of
from gi_eval.report.names import shortened
from gi_eval.report.overview import what_is_memorised, what_it_saw
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import CHANCE, COLUMN, GREY, PAGE, Point, Style, Styles, grouped
from gi_eval.report.plots.scores import subsets_figure
from gi_eval.report.plots.strings import refit_figure

_MEASURES = {
    "memorised_percent": "memorised %",
    "gap": "F1 gap",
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
    lead = metrics_of(table)[0]
    keys = [key for key in _MEASURES if has_values(table.rows, key)] or ["stability"]
    names = list(dict.fromkeys(row["inducer"] for row in table.rows))
    figure, panels = chart.new_panels(len(keys), chart.dots_height(len(names)))
    for axes, key in zip(panels, keys, strict=True):
        points = [Point.of(r["inducer"], r, key) for r in table.rows if r.get(key) is not None]
        chart.dots(axes, names, {key: points}, _MEASURES[key].replace("F1", lead.columns[lead.key]))
        axes.axvline(100 if key == "stability" else 0, color=GREY, linewidth=0.8, zorder=1)
        axes.locator_params(axis="x", nbins=4)
    return chart.lay_out(figure, {"95% interval": chart.INTERVAL})


def memorised_figure(comparison: Table) -> Figure:
    """The leading score against what each system memorises.

    The axis is logarithmic above 2, or the learners that memorise little would share a spot.
    """
    figure, (axes,) = chart.new_panels(1, 3.3, PAGE)
    rows, key = comparison.rows, "memorised_percent"
    measured = [row for row in rows if row.get(key) is not None]
    left = min(row[f"{key}_low"] for row in measured)
    axes.set_xscale("symlog", linthresh=2, linscale=0.5)
    ticks = [0, 1, 2, 5, 10, 20, 50, 100]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.set_xlim(min(1.2 * left, -2), 115)
    axes.axvline(0, **CHANCE, zorder=0)
    items = what_is_memorised(rows)
    axes.set_xlabel(
        f"memorised: % of {items} owed to having seen the sentence (95% interval; log above 2)"
    )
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
        labels.append((point.value, up.value, name + " (saw these trees)" * is_ceiling(row)))
        legend[meaning] = style | {"linestyle": "", "markersize": 4}
    axes.margins(y=0.12)
    axes.autoscale_view()
    # Outside the axes, since a level has no place along them.
    chart.label_beside(axes, levels, 1)
    axes.set_ylabel(f"{lead.columns[lead.key]} (95% interval)")
    return legend, labels
