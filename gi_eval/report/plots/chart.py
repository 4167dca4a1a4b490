"""What all figures share: sizes, styles, axes, legends, and scores drawn as dots or lines."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from gi_eval.data.table import Row
from gi_eval.report.names import shortened

# The keywords of a matplotlib line; and those of each series, or each entry of a legend.
Style = dict[str, Any]
Styles = dict[str, Style]
# Widths in inches on a page of two columns.
COLUMN, PAGE = 3.03, 6.3
GREY = "0.42"
CHANCE: Style = {"color": GREY, "linewidth": 0.8, "linestyle": ":"}
INTERVAL: Style = {"color": GREY, "linewidth": 0.9}
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#B8860B", "#3A9BD5", "#5B3794")
_MARKERS = "osD^vPX<>ph*"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (2, 2)))
# Of a legend, in inches: a letter, a line with its gaps, and the height of an entry.
_LETTER, _HANDLE, _ENTRY = 0.053, 0.45, 0.15
_DIGIT = 0.056


def new_figure(width: float, height: float) -> Figure:
    """An empty figure. The height leaves out the legend, which `lay_out` adds below."""
    figure = Figure(figsize=(width, height), dpi=200)
    FigureCanvasAgg(figure)
    return figure


def new_panels(
    count: int, height: float, width: float | None = None, sharey: bool = True
) -> tuple[Figure, list[Axes]]:
    """A figure with panels side by side. Without a width, one takes a column and more a page."""
    figure = new_figure(width or (PAGE if count > 1 else COLUMN), height)
    return figure, list(figure.subplots(1, count, squeeze=False, sharey=sharey).flat)


def lay_out(figure: Figure, legend: Styles | None = None) -> Figure:
    """Add the legend and place the panels. With a layout engine, each file would be drawn twice."""
    width, height = figure.get_size_inches()
    below = 0.0
    if legend:
        entry = _LETTER * max(map(len, legend)) + _HANDLE
        columns = max(min(int(width / entry), len(legend)), 1)
        below = _ENTRY * -(-len(legend) // columns) + 0.08
        figure.set_size_inches(width, height + below)
        figure.legend(
            [Line2D([], [], **style) for style in legend.values()],
            list(legend),
            loc="lower center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=figure.transFigure,
            ncols=columns,
            handlelength=2.4,
            columnspacing=1,
            handletextpad=0.6,
            labelspacing=0.3,
            borderaxespad=0.1,
        )
    area = (0, below / (height + below), 1, 1)
    TightLayoutEngine(pad=0.6, h_pad=1.2, w_pad=1.2, rect=area).execute(figure)
    return figure


def styles(names: Iterable[str]) -> Styles:
    return {
        name: {
            "color": _COLOURS[index % len(_COLOURS)],
            "marker": _MARKERS[index % len(_MARKERS)],
            "linestyle": _DASHES[index % len(_DASHES)],
            "markerfacecolor": "white" if index % 2 else None,
            "markersize": 3.5,
            "markeredgewidth": 0.8,
            "linewidth": 1.0,
        }
        for index, name in enumerate(dict.fromkeys(names))
    }


def legend_of(style: Styles, **changes: Any) -> Styles:
    names = shortened(style, 40)
    return {names[name]: each | changes for name, each in style.items()}


def size_axis(axes: Axes, sizes: Iterable[int], label: str = "sentences") -> None:
    ticks = sorted(set(sizes)) or [1]
    # A log axis needs a positive range even where nothing was drawn.
    axes.set_xlim(ticks[0] / 1.2, ticks[-1] * 1.2)
    axes.set_xscale("log")
    # From the largest down, leave out those that would touch.
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    fitting = min(inches / (_DIGIT * len(f"{ticks[-1]:,} ")), 7)
    shown, least_ratio = [ticks[-1]], (1.44 * ticks[-1] / ticks[0]) ** (1 / fitting)
    for size in reversed(ticks[:-1]):
        shown += [size] if shown[-1] / size >= least_ratio else []
    axes.set_xticks(shown, [f"{size:,}" for size in shown])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(label)


def log_y(axes: Axes) -> None:
    if axes.dataLim.ymax > 0:
        axes.set_yscale("log")
        plain_ticks(axes.yaxis, *axes.get_ylim())


def plain_ticks(axis: Axis, low: float, high: float) -> None:
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 10 * low else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def label_beside(axes: Axes, points: Sequence[tuple[float, float, str]]) -> None:
    """Labels to the right, in their order, raised only where they would touch."""
    height, below = axes.figure.dpi / 72, -float("inf")
    for across, up, label in sorted(points, key=lambda point: point[1]):
        own = axes.transData.transform((across, up))[1] / height
        below = max(own, below + 7.5)
        place = (across, up), (5, below - own)
        axes.annotate(label, *place, textcoords="offset points", va="center", size=7.5)


@dataclass(frozen=True)
class Point:
    """A score to draw, with its interval and seeds.

    `place` is its name among dots, and its x on a line.
    """

    place: Any
    value: float
    low: float | None = None
    high: float | None = None
    seeds: Sequence[float] = ()

    @classmethod
    def of(cls, place: Any, row: Row, key: str, seeds: Sequence[float] = ()) -> "Point":
        """The point of one row, with its interval; for a Rademacher score, with ± 2 se."""
        if key == "mean":
            margin = 2 * (row.get("se") or 0)
            return cls(place, row[key], row[key] - margin, row[key] + margin)
        return cls(place, row[key], row.get(f"{key}_low"), row.get(f"{key}_high"), seeds)

    @classmethod
    def of_seeds(
        cls, place: Any, rows: list[Row], key: str, seeds: Sequence[float] = ()
    ) -> "Point":
        """The point of one system, which may have a row for each seed."""
        if len(rows) == 1:
            return cls.of(place, rows[0], key, seeds)
        values = [row[key] for row in rows]
        return cls(place, fmean(values), seeds=values)

    @property
    def ends(self) -> tuple[float, float]:
        return (self.value,) * 2 if self.low is None or self.high is None else (self.low, self.high)


def grouped(rows: Iterable[Row], by: str, having: str) -> dict[str, list[Row]]:
    """The rows that have a value for `having`, under their values of `by`."""
    groups = defaultdict(list)
    for row in rows:
        if row.get(having) is not None:
            groups[row[by]].append(row)
    return dict(groups)


def dots_height(names: int, series: int = 1) -> float:
    return min(0.55 + max(names, 2) * (0.1 + 0.08 * series), 40)


def name_lines(axes: Axes, names: Sequence[str], width: int = 24) -> None:
    axes.set_yticks(range(len(names)), list(shortened(names, width).values()))
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(visible=True, axis="x")
    axes.locator_params(axis="x", nbins=5)


def dots(
    axes: Axes,
    names: Sequence[str],
    series: Mapping[str, Sequence[Point]],
    label: str,
    style: Styles | None = None,
) -> None:
    """A line for each name, on which each series has its dot, bar and seeds."""
    step, style = 0.75 / max(len(series), 1), style or styles(series)
    for number, (name, points) in enumerate(series.items()):
        colour, shift = style[name]["color"], step * (number - (len(series) - 1) / 2)
        heights = [names.index(point.place) + shift for point in points]
        lows, highs = ([point.ends[side] for point in points] for side in (0, 1))
        axes.hlines(heights, lows, highs, color=colour, linewidth=0.9)
        seeds = [
            (s, y + step * 0.45) for p, y in zip(points, heights, strict=True) for s in p.seeds
        ]
        if seeds:
            across, up = zip(*seeds, strict=True)
            axes.plot(across, up, ".", color=colour, alpha=0.6, markersize=3.5, markeredgewidth=0)
        dot: Style = style[name] | {"linestyle": ""}
        axes.plot([point.value for point in points], heights, **dot)
    if len(series) > 1:
        for place in range(1, len(names)):
            axes.axhline(place - 0.5, color="0.9", linewidth=0.5, zorder=0)
    name_lines(axes, names)
    axes.set_xlabel(label)


def line(axes: Axes, points: Sequence[Point], style: Style) -> None:
    across = [point.place for point in points]
    lows, highs = ([point.ends[side] for point in points] for side in (0, 1))
    if len(points) == 1:
        axes.vlines(across, lows, highs, color=style["color"], alpha=0.3, linewidth=3)
    elif lows != highs:
        axes.fill_between(across, lows, highs, color=style["color"], alpha=0.15, linewidth=0)
    axes.plot(across, [point.value for point in points], **style)


def level(axes: Axes, value: float, style: Style) -> Style:
    """A score that does not change along the axis. Returns the style for the legend."""
    flat: Style = style | {"marker": "", "linewidth": 1.3}
    axes.axhline(value, **flat)
    return flat
