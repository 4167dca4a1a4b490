"""Results that are set as text: brackets over their words, and tables with nothing to chart."""

from dataclasses import replace

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from wcwidth import wcswidth

from gi_eval.data.notes import Note
from gi_eval.data.table import Table
from gi_eval.errors import InputError
from gi_eval.report.diagram import Diagram, diagrams_of, fates_of
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import Style
from gi_eval.report.tables import render

_STROKES: dict[str, Style] = {
    "matched": {"color": "#00785A", "linewidth": 2.2},
    "missed": {"color": "#0072B2", "linewidth": 1.4, "linestyle": (0, (1, 1.5))},
    "crossing": {"color": "#D55E00", "linewidth": 1.4, "linestyle": (0, (4, 2))},
    "extra": {"color": "0.55", "linewidth": 0.8},
    "wrong": {"color": "#CC79A7", "linewidth": 1.4, "linestyle": (0, (3, 1))},
}
_LABEL: Style = {"size": 8, "ha": "center", "va": "center", "bbox": {"color": "white", "pad": 1}}
# The size of one character of 9-point monospace, and of one level of bars, in inches.
_CHARACTER, _LEVEL = 0.0753, 0.19
_MOST_SQUARE_INCHES, _MOST_INCHES = 1_600, 160
_FIRST_TREES = 5
_MOST_ROWS = 200
# The size of one character of 7-point monospace, in inches.
_WIDTH, _HEIGHT = 0.063, 0.125


def trees_figure(table: Table) -> Figure:
    diagrams = diagrams_of(table)
    return _figure(diagrams, fates_of(diagrams), "Gold above, predicted below")


def induced_figure(table: Table) -> Figure:
    """The first few trees, with no gold to judge them by."""
    return _figure([Diagram.of_tree(row) for row in table.rows[:_FIRST_TREES]], {}, "")


def _monospace() -> list[str]:
    return ["DejaVu Sans Mono", *rcParams["font.family"]]


def _figure(diagrams: list[Diagram], fates: dict[str, str], title: str) -> Figure:
    columns = max([90, *(diagram.edges[-1] for diagram in diagrams)])
    levels = sum(diagram.above + diagram.below + 4 for diagram in diagrams) + 2
    width, height = columns * _CHARACTER + 0.1, levels * _LEVEL
    if width * height > _MOST_SQUARE_INCHES or max(width, height) > _MOST_INCHES:
        raise InputError("the image would be too large; show fewer or shorter sentences")
    figure, (axes,) = chart.new_panels(1, height + 0.1, width)
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(levels, 0))
    axes.set_axis_off()
    top = 1
    for diagram in diagrams:
        edges, line = diagram.edges, top + diagram.above + 1.3
        axes.text(0, top, diagram.caption, size=10, va="center")
        for edge, token in zip(edges, diagram.tokens, strict=False):
            axes.text(edge, line, token, family=_monospace(), size=9, va="center")
        for side, bars in ((-1, diagram.gold), (1, diagram.predicted)):
            for bar in bars:
                (left, right), y = diagram.columns(bar), line + side * bar.level
                tick, colour = y - side * 0.35, _STROKES[bar.fate]["color"]
                if bar.arrow == "root":
                    axes.text(left, y, bar.label, size=8, va="center", color=colour)
                    continue
                axes.plot([left, left, right, right], [tick, y, y, tick], **_STROKES[bar.fate])
                if tip := {"<": left, ">": right}.get(bar.arrow):
                    axes.plot(tip, tick, marker="^" if side > 0 else "v", color=colour, ms=4)
                if bar.label:
                    axes.text((left + right) / 2, y, bar.label, **_LABEL)
        top += diagram.above + diagram.below + 4
    if fates:
        handles = [Line2D([], [], **_STROKES[fate]) for fate in fates]
        meanings = list(fates.values())
        axes.legend(
            handles, meanings, loc="lower left", ncols=4, title=title, alignment="left"
        ).set_in_layout(False)
    return chart.lay_out(figure)


def listing_figure(table: Table) -> Figure:
    left_out = len(table.rows) - _MOST_ROWS
    notes = [Note(f"{left_out:,} more rows are left out.")] if left_out > 0 else []
    lines = render([replace(table, rows=table.rows[:_MOST_ROWS], notes=notes)], "text").splitlines()
    figure = chart.new_figure(_WIDTH * max(map(wcswidth, lines)) + 0.2, _HEIGHT * len(lines) + 0.2)
    for number, line in enumerate(lines, 1):
        place = (0.1, figure.get_figheight() - 0.1 - _HEIGHT * number)
        figure.text(*place, line, family=_monospace(), size=7, transform=figure.dpi_scale_trans)
    return figure
