"""For each class of automata, the band in which its complexity lies."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.report.complexity import classes_of
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import GREY, Style, Styles, grouped

# Beyond this a bound would flatten everything else on the axis.
_LARGEST_DRAWN = 1e6
_DOT: Style = {"color": "#0072B2", "markersize": 3.5, "linestyle": ""}
_ENDS = {"lower": "lower estimate", "bound": "value or least bound"}
_LINES: Styles = {
    "lower": {"color": GREY, "linewidth": 0.8, "linestyle": "--", "marker": "."},
    "bound": {"color": GREY, "linewidth": 0.8, "marker": "x", "markersize": 3},
}


def _drawn(rows: list[Row], end: str) -> dict[str, list[Row]]:
    classes = [row for row in classes_of(rows) if (row[end] or 0) <= _LARGEST_DRAWN]
    return grouped(classes, "name", end)


def growth_panel(axes: Axes, rows: list[Row]) -> tuple[Styles, list[tuple[float, float, str]]]:
    """Each class's bound as the sample grows, or if that is vacuous, its lower estimate.

    Returns the entries of the legend, and the labels to place once the figure is laid out.
    """
    bounded, legend, labels = _drawn(rows, "bound"), {}, []
    unbounded = {name: own for name, own in _drawn(rows, "lower").items() if name not in bounded}
    for end, classes in (("bound", bounded), ("lower", unbounded)):
        for name, own in classes.items():
            axes.plot([row["size"] for row in own], [row[end] for row in own], **_LINES[end])
            labels.append((own[-1]["size"], own[-1][end], name))
            legend[_ENDS[end]] = _LINES[end]
    chart.size_axis(axes, [row["size"] for row in rows])
    left, right = axes.get_xlim()
    # Room for the labels.
    axes.set_xlim(left, right * (right / left) ** 0.6)
    chart.log_y(axes)
    axes.set_title(f"classes of automata over {rows[0]['tokens']}")
    return legend, labels


def bounds_figure(table: Table) -> Figure:
    ends = {end: _drawn(table.rows, end) for end in _ENDS}
    names = list(dict.fromkeys(name for classes in ends.values() for name in classes))
    figure, (axes,) = chart.new_panels(1, chart.dots_height(len(names)))
    legend: Styles = {}
    for (end, classes), marker in zip(ends.items(), "><", strict=True):
        for name, (row,) in classes.items():
            legend[_ENDS[end]] = _DOT | {"marker": marker}
            axes.plot(row[end], names.index(name), **legend[_ENDS[end]])
    chart.name_lines(axes, names)
    if names:
        axes.set_xscale("log")
        low, high = axes.get_xlim()
        chart.plain_ticks(axes.xaxis, low, high * 20)
    axes.set_xlabel("complexity, doubled")
    return chart.lay_out(figure, legend)
