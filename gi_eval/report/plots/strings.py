"""Learners of strings under the bounds of their classes, by sample size and by states."""

import math
from collections.abc import Callable
from functools import partial
from string import ascii_lowercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.automata.bounds.counting import VACUOUS_ERROR, counting_bound
from gi_eval.automata.bounds.theorems import theorem_1
from gi_eval.data.table import Row, Table
from gi_eval.report.layouts import has_values
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import CHANCE, GREY, PAGE, Point, Style, Styles, grouped
from gi_eval.runtime.feedback import plural

_CEILING: Style = {"color": "black", "linewidth": 1.4, "zorder": 1}
_COUNTING: Style = {"color": "black", "linewidth": 0.8, "linestyle": "-.", "marker": "."}
_EXACT: Style = {"color": "black", "linewidth": 0.6, "marker": "x", "markersize": 4}
_SEARCHED: Style = _EXACT | {"marker": "2", "markersize": 6}
_PAPER: Style = {"color": GREY, "linewidth": 0.8, "linestyle": "--", "marker": "."}
_BOUND: Style = {"marker": "_", "markersize": 9, "markeredgewidth": 1.4, "linewidth": 0.4}
_OWN_BOUND = {"the learner's own bound": _BOUND | {"color": GREY}}
_MOST_CLASSES = 3


def refit_figure(table: Table, with_accuracy: bool = True, with_noise: bool = True) -> Figure:
    """Accuracy, the gap, the scores by size and by states, and each bound that is not vacuous."""
    rows = [row for row in table.rows if not row.get("error")]
    style = chart.styles(row["inducer"] for row in rows)
    if any("subset" in row for row in rows) or not has_values(rows, "mean"):
        return _accuracy_figure(rows, style)
    rows = [row | {"size": row.get("size") or row["n"]} for row in rows]
    panels: list[Callable[[Axes], Styles | None]] = []
    if with_accuracy and has_values(rows, "test_accuracy"):
        panels.append(partial(_accuracy, rows=rows, across="size", style=style))
        if has_values(rows, "gap_runs") and has_values(rows, "gap"):
            panels.append(partial(gap_panel, rows=rows, style=style, items="strings"))
        if bounded := [row for row in rows if row.get("error_at_most", 100) < VACUOUS_ERROR]:
            panels.append(partial(_guarantees, rows=bounded, style=style))
    if with_noise:
        panels += [partial(panel, rows=rows, style=style) for panel in (_by_size, _by_states)]
        counted = grouped(rows, "inducer", "class_complexity")
        for name in list(counted)[:_MOST_CLASSES]:
            panels.append(partial(_class_of_dfas, rows=counted[name], style=style[name]))
        if real := [row for row in rows if row.get("values_mean") and not row.get("vacuous")]:
            panels.append(partial(_values, rows=real, style=style))
    legend = chart.legend_of(style)
    across = 2 if len(panels) == 4 else min(len(panels), 3)
    down = math.ceil(len(panels) / across)
    figure = chart.new_figure(PAGE, 2.3 * down)
    for place, panel in enumerate(panels):
        legend |= panel(axes := figure.add_subplot(down, across, place + 1)) or {}
        axes.set_title(f"({ascii_lowercase[place]}) {axes.get_title(loc='left')}")
    return chart.lay_out(figure, legend)


def _by_size(axes: Axes, rows: list[Row], style: Styles) -> Styles:
    for key, look in (("ceiling", _CEILING), ("chance", CHANCE)):
        levels = dict(sorted((row["size"], row[key]) for row in rows if row.get(key)))
        if len(levels) > 1:
            axes.plot(list(levels), list(levels.values()), **look)
        else:
            axes.axhline(*levels.values(), **look)
    axes.set(ylim=(0, 2.15), ylabel="score on random labels", title="by sample size")
    chart.size_axis(axes, [row["size"] for row in rows], "strings")
    return {"ceiling": _CEILING, "chance": CHANCE} | _scores(axes, rows, "size", "decisions", style)


def _by_states(axes: Axes, rows: list[Row], style: Styles) -> Styles:
    largest = max((row for row in rows if row.get("ceiling")), key=lambda row: row["size"])
    rows = [row for row in rows if row["size"] == largest["size"] and row.get("states")]
    m, k, ceiling = largest["n"], largest["alphabet"], largest["ceiling"]
    states = [1, *(row["states"] for row in rows)]
    counts = np.unique(np.geomspace(1, max(2, *states), 30).round()).astype(int).tolist()
    for bound, look in ((counting_bound, _COUNTING), (partial(theorem_1, L=largest["L"]), _PAPER)):
        bounds = np.array([2 * bound(m, n, k) for n in counts])
        axes.plot(counts, np.where(bounds < ceiling, bounds, np.nan), markevery=[], **look)
    axes.axhline(ceiling, **_CEILING)
    axes.axhline(largest["chance"], **CHANCE)
    axes.set(ylim=(0, 2.15), title=f"on {largest['size']:,.0f} strings")
    chart.size_axis(axes, states, "states of the largest automaton")
    legend = {"bound by counting DFAs": _COUNTING, "Balle and Mohri's bound": _PAPER}
    return legend | _scores(axes, rows, "states", "decisions", style)


def _class_of_dfas(axes: Axes, rows: list[Row], style: Style) -> Styles:
    """One learner's score, under the complexity of the DFAs of its size and the bounds on that."""
    chart.line(axes, [Point.of(row["size"], row, "mean") for row in rows], style)
    is_exact = all(row["class_complexity_from"] == "enumeration" for row in rows)
    looks = {"class_complexity": _EXACT if is_exact else _SEARCHED}
    for key, look in (looks | {"counting_bound": _COUNTING, "paper_bound": _PAPER}).items():
        values = [row[key] if row[key] < row["ceiling"] else np.nan for row in rows]
        axes.plot([row["size"] for row in rows], values, **look)
    states = sorted({row["states"] for row in rows})
    span = f"{states[0]} to {states[-1]} states" if states[1:] else plural(states[0], "state")
    axes.set(ylabel="score on random labels", title=f"DFAs of {span}")
    chart.size_axis(axes, [row["size"] for row in rows], "strings")
    chart.log_y(axes)
    return {"best DFA, by enumeration": _EXACT} if is_exact else {"best DFA found": _SEARCHED}


def _guarantees(axes: Axes, rows: list[Row], style: Styles) -> Styles:
    for name, own in grouped(rows, "inducer", "error_at_most").items():
        chart.line(
            axes, [Point(row["size"], 100 - row["test_accuracy"]) for row in own], style[name]
        )
        sizes, bounds = ([row[key] for row in own] for key in ("size", "error_at_most"))
        axes.plot(sizes, bounds, color=style[name]["color"], **_BOUND)
    axes.set(ylabel="test error, %", title="error and guarantee")
    chart.size_axis(axes, [row["size"] for row in rows], "training strings")
    return _OWN_BOUND


def _values(axes: Axes, rows: list[Row], style: Styles) -> Styles:
    legend = _scores(axes, rows, "size", "values", style)
    axes.set(ylabel="score of values", title="real values")
    chart.size_axis(axes, [row["size"] for row in rows], "strings")
    chart.log_y(axes)
    return legend


def _scores(axes: Axes, rows: list[Row], across: str, of: str, style: Styles) -> Styles:
    """Each learner's score, and a dash at its class's bound where that is a bound on this score."""
    key = "values_mean" if of == "values" else "mean"
    legend: Styles = {}
    for name, own in grouped(rows, "inducer", key).items():
        chart.line(axes, [Point.of(row[across], row, key) for row in own], style[name])
        bounded = [row for row in own if row.get("bound_of") == of and not row.get("vacuous")]
        places, bounds = ([row[each] for row in bounded] for each in (across, "class_bound"))
        axes.plot(places, bounds, color=style[name]["color"], **_BOUND)
        legend |= _OWN_BOUND if bounded else {}
    return legend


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
    low, high = axes.get_ylim()
    axes.set_ylim(top=min(high, 100 + (100 - low) / 20))


def gap_panel(
    axes: Axes, rows: list[Row], style: Styles, key: str = "gap", items: str = "sentences"
) -> None:
    """Each learner's gap, or its `memorised_percent`, against the size of the sample."""
    for name, own in grouped([row for row in rows if row["learns"]], "inducer", key).items():
        chart.line(axes, [Point.of(row["size"], row, key) for row in own], style[name])
    axes.axhline(0, **CHANCE, zorder=1)
    axes.set_ylabel(f"{key.replace('_percent', ' %')} (95% interval)")
    chart.size_axis(axes, (row["size"] for row in rows), f"{items}; each fit sees half")
