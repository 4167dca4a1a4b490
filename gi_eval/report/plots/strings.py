"""Learners of strings under the bounds of their classes, by sample size and by states."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.automata.bounds.theorems import theorem_1
from gi_eval.data.table import Row, Table
from gi_eval.report.layouts import has_values
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import CHANCE, GREY, PAGE, Point, Style, Styles, grouped

_CEILING: Style = {"color": "black", "linewidth": 1.4, "zorder": 1}
_CLASS_A: Style = {"color": GREY, "linewidth": 0.8, "linestyle": "--"}
_BOUND: Style = {"marker": "_", "markersize": 9, "markeredgewidth": 1.4, "linewidth": 0.4}


def refit_figure(table: Table) -> Figure:
    """Decisions above, and below them the values of automata that are no DFAs."""
    rows = [row for row in table.rows if not row.get("error")]
    style = chart.styles(row["inducer"] for row in rows)
    if any("subset" in row for row in rows) or not has_values(rows, "mean"):
        return _accuracy_figure(rows, style)
    rows = [row | {"size": row.get("size") or row["n"]} for row in rows]
    largest = [row for row in rows if row["size"] == max(each["size"] for each in rows)]
    has_reals = any(row.get("values_mean") for row in rows)
    has_gap = has_values(rows, "gap_runs") and has_values(rows, "gap")
    figure = chart.new_figure(PAGE, 2.4 * (1 + has_reals + has_gap))
    grid = figure.add_gridspec(1 + has_reals + has_gap, 2)
    lines = range(has_gap, grid.nrows)
    panels = np.array([[figure.add_subplot(grid[line, side]) for side in (0, 1)] for line in lines])
    for left, right in panels:
        right.sharey(left)
    for upper, lower in zip(panels[0], panels[-1], strict=True) if has_reals else ():
        upper.sharex(lower)
    if has_gap:
        _accuracy(figure.add_subplot(grid[0, 0]), rows, "size", style)
        gap_panel(figure.add_subplot(grid[0, 1]), rows, style, items="strings")
    by_size, by_states = panels[0]
    for axes, own, across in ((0, rows, "size"), (1, largest, "states")):
        _scores(panels[0, axes], own, across, "decisions", style)
        if has_reals:
            _scores(panels[1, axes], own, across, "values", style)
    for key, look in (("ceiling", _CEILING), ("chance", CHANCE)):
        levels = dict(sorted((row["size"], row[key]) for row in rows))
        if len(levels) > 1:
            by_size.plot(list(levels), list(levels.values()), **look)
        for axes in panels[0, len(levels) > 1 :]:
            axes.axhline(largest[0][key], **look)
    legend = chart.legend_of(style) | {"ceiling: 2 R_inf": _CEILING, "chance": CHANCE}
    states, first = [row["states"] for row in largest if row.get("states")], largest[0]
    if states:
        counts = np.unique(np.geomspace(1, max(states), 30).round()).astype(int).tolist()
        bounds = [2 * theorem_1(first["n"], n, first["alphabet"], first["L"]) for n in counts]
        by_states.plot(counts, bounds, **_CLASS_A)
        legend["bound of class A, r = 1"] = _CLASS_A
        legend["bound of the learner's class"] = _BOUND | {"color": GREY}
    by_size.set(ylim=(0, 2.15), ylabel="score of decisions", title="(a) by sample size")
    by_states.set_title(f"(b) by states, on {first['size']:,.0f} strings")
    if has_reals:
        panels[1, 0].set(ylabel="score of values", title="(c) real values, by sample size")
        panels[1, 1].set_title("(d) real values, by states")
        chart.log_y(panels[1, 0])
    chart.size_axis(panels[-1, 0], [row["size"] for row in rows], "strings")
    chart.size_axis(panels[-1, 1], [1, *states], "states of the largest automaton learnt")
    return chart.lay_out(figure, legend)


def _scores(axes: Axes, rows: list[Row], across: str, of: str, style: Styles) -> None:
    """Each learner's score, and a dash at its class's bound where that is a bound on this score."""
    key = "values_mean" if of == "values" else "mean"
    for name, own in grouped(rows, "inducer", key).items():
        own = [row for row in own if row.get(across)]
        chart.line(axes, [Point.of(row[across], row, key) for row in own], style[name])
        bounded = [row for row in own if row.get("bound_of") == of and row["class_bound"]]
        places, bounds = ([row[each] for row in bounded] for each in (across, "class_bound"))
        axes.plot(places, bounds, color=style[name]["color"], **_BOUND)


def _accuracy_figure(rows: list[Row], style: Styles) -> Figure:
    """The figure of accuracy alone. For a table with no scores, or with a row for each length."""
    figure, (axes,) = chart.new_panels(1, 2.4, PAGE)
    by_length = any("subset" in row for row in rows)
    if by_length:
        rows = [row for row in rows if row.get("size") == rows[-1].get("size")]
    _accuracy(axes, rows, "subset" if by_length else "size", style)
    return chart.lay_out(figure, chart.legend_of(style))


def _accuracy(axes: Axes, rows: list[Row], across: str, style: Styles) -> None:
    for name, own in grouped(rows, "inducer", "test_accuracy").items():
        chart.line(axes, [Point(row[across], row["test_accuracy"]) for row in own], style[name])
    if across == "subset":
        axes.set_xlabel("length")
    else:
        chart.size_axis(axes, [row["size"] for row in rows], "training strings")
    axes.set_ylabel("held-out accuracy")


def gap_panel(
    axes: Axes, rows: list[Row], style: Styles, key: str = "gap", items: str = "sentences"
) -> None:
    """Each learner's gap, or its `memorised_percent`, against the size of the sample."""
    for name, own in grouped([row for row in rows if row["learns"]], "inducer", key).items():
        chart.line(axes, [Point.of(row["size"], row, key) for row in own], style[name])
    axes.axhline(0, **CHANCE, zorder=1)
    axes.set_ylabel(f"{key.replace('_percent', ' %')} (95% interval)")
    chart.size_axis(axes, (row["size"] for row in rows), f"{items}; each fit sees half")
