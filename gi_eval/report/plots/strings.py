"""Learners of strings under the bounds of their classes, by sample size and by states."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.automata.bounds.theorems import theorem_1
from gi_eval.data.table import Row, Table
from gi_eval.report.plots.style import (
    GREY,
    PAGE,
    Point,
    Style,
    grouped,
    lay_out,
    legend_of,
    line,
    log_y,
    new_figure,
    sample,
    size_axis,
    styles,
)

_CEILING: Style = {"color": "black", "linewidth": 1.4, "zorder": 1}
_CHANCE: Style = {"color": GREY, "linewidth": 0.8, "linestyle": ":"}
_CLASS_A: Style = {"color": GREY, "linewidth": 0.8, "linestyle": "--"}
_BOUND: Style = {"marker": "_", "markersize": 9, "markeredgewidth": 1.4, "linewidth": 0.4}


def refit_figure(table: Table) -> Figure:
    """Decisions above, and below them the values of automata that are no DFAs."""
    rows = [row for row in table.rows if not row.get("error")]
    style = styles(row["inducer"] for row in rows)
    if any("subset" in row for row in rows) or not any(row.get("mean") is not None for row in rows):
        return _accuracy_figure(rows, style)
    rows = [row | {"size": row.get("size") or row["n"]} for row in rows]
    largest = [row for row in rows if row["size"] == max(each["size"] for each in rows)]
    has_values = any(row.get("values_mean") for row in rows)
    figure = new_figure(PAGE, 2.4 * (1 + has_values))
    panels = figure.subplots(1 + has_values, 2, squeeze=False, sharex="col", sharey="row")
    by_size, by_states = panels[0]
    for axes, own, across in ((0, rows, "size"), (1, largest, "states")):
        _scores(panels[0, axes], own, across, "decisions", style)
        if has_values:
            _scores(panels[1, axes], own, across, "values", style)
    for key, look in (("ceiling", _CEILING), ("chance", _CHANCE)):
        levels = dict(sorted((row["size"], row[key]) for row in rows))
        if len(levels) > 1:
            by_size.plot(list(levels), list(levels.values()), **look)
        for axes in panels[0, len(levels) > 1 :]:
            axes.axhline(largest[0][key], **look)
    legend = legend_of(style) | {
        "ceiling: 2 R_inf": sample(**_CEILING),
        "chance": sample(**_CHANCE),
    }
    states, first = [row["states"] for row in largest if row.get("states")], largest[0]
    if states:
        grid = np.unique(np.geomspace(1, max(states), 30).round()).astype(int).tolist()
        bounds = [2 * theorem_1(first["n"], n, first["alphabet"], first["L"]) for n in grid]
        by_states.plot(grid, bounds, **_CLASS_A)
        legend["bound of class A, r = 1"] = sample(**_CLASS_A)
        legend["bound of the learner's class"] = sample(color=GREY, **_BOUND)
    by_size.set(ylim=(0, 2.15), ylabel="score of decisions", title="(a) by sample size")
    by_states.set_title(f"(b) by states, on {first['size']:,.0f} strings")
    if has_values:
        panels[1, 0].set(ylabel="score of values", title="(c) real values, by sample size")
        panels[1, 1].set_title("(d) real values, by states")
        log_y(panels[1, 0])
    size_axis(panels[-1, 0], [row["size"] for row in rows], "strings")
    size_axis(panels[-1, 1], [1, *states], "states of the largest automaton learnt")
    return lay_out(figure, legend)


def _scores(axes: Axes, rows: list[Row], across: str, of: str, style: dict[str, Style]) -> None:
    """Each learner's score, and a dash at its class's bound where that is a bound on this score."""
    key = "values_mean" if of == "values" else "mean"
    for name, own in grouped(rows, "inducer", key).items():
        own = [row for row in own if row.get(across)]
        line(axes, [Point.of(row[across], row, key) for row in own], style[name])
        bounded = [row for row in own if row.get("bound_of") == of and row["class_bound"]]
        places, bounds = ([row[each] for row in bounded] for each in (across, "class_bound"))
        axes.plot(places, bounds, color=style[name]["color"], **_BOUND)


def _accuracy_figure(rows: list[Row], style: dict[str, Style]) -> Figure:
    """The figure of accuracy alone. For a table with no scores, or with a row for each length."""
    figure = new_figure(PAGE, 2.4)
    axes = figure.subplots()
    by_length = any("subset" in row for row in rows)
    if by_length:
        rows = [row for row in rows if row.get("size") == rows[-1].get("size")]
    across = "subset" if by_length else "size"
    for name, own in grouped(rows, "inducer", "test_accuracy").items():
        line(axes, [Point(row[across], row["test_accuracy"]) for row in own], style[name])
    if by_length:
        axes.set_xlabel("length")
    else:
        size_axis(axes, [row["size"] for row in rows], "training strings")
    axes.set_ylabel("held-out accuracy")
    return lay_out(figure, legend_of(style))
