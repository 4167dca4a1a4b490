"""The learning curve: the leading score and the Rademacher scores against the sample's size."""

from dataclasses import replace
from itertools import cycle
from string import ascii_lowercase

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.metrics.base import Metric
from gi_eval.rademacher.registry import KINDS
from gi_eval.report.layouts import has_values, metrics_of
from gi_eval.report.plots.classes import class_bands, holds_inducers
from gi_eval.report.plots.style import (
    COLUMN,
    GREY,
    PAGE,
    Point,
    Style,
    grouped,
    lay_out,
    legend_of,
    level,
    line,
    log_y,
    new_figure,
    sample,
    size_axis,
    styles,
)
from gi_eval.report.sections import Section

_CHANCE: Style = {"color": "black", "linewidth": 1.4}
_CLASS: Style = {"color": GREY, "linewidth": 0.6, "markersize": 4, "markeredgewidth": 0.6}


def curve_picture(table: Table) -> Figure:
    return curve_figure(Section(table.signature, {"curve": table}))


def curve_figure(section: Section) -> Figure:
    rows, lead = section.rows("curve"), metrics_of(section.tables["curve"])[0]
    files = grouped(section.rows("scores", scored_on="file"), "inducer", lead.key)
    style = styles([*(row["inducer"] for row in rows), *files])
    growth = [row for row in section.rows("growth") if holds_inducers(row)]
    kinds = _panels(rows)
    has_accuracy = bool(files) or has_values(rows, lead.key) or not kinds
    count = len(kinds) + has_accuracy
    columns = 2 if count == 4 else min(count, 3)
    lines = -(-count // columns)
    figure = new_figure(PAGE if count > 1 else COLUMN, 2.5 * lines)
    panels = [figure.add_subplot(lines, columns, number + 1) for number in range(count)]
    titles = [_title(kind, own, is_short=columns == 3) for kind, own in kinds.items()]
    if has_accuracy:
        _accuracy(panels[0], rows, lead, style)
        for name, own in files.items():
            style[name] = level(panels[0], own[0][lead.key], style[name])
        titles.insert(0, lead.columns[lead.key])
    classes: dict[str, Artist] = {}
    for axes, (kind, own) in zip(panels[has_accuracy:], kinds.items(), strict=True):
        if KINDS[kind].on_usual_scale:
            classes |= _classes(axes, growth, {row["size"] for row in own})
        _scores(axes, own, style)
    for letter, axes, title in zip(ascii_lowercase, panels, titles, strict=False):
        axes.set_title(f"({letter}) {title}" if count > 1 else title)
    legend = legend_of({name + " (file)" * (name in files): each for name, each in style.items()})
    legend |= {"chance": sample(**_CHANCE)} if kinds else {}
    return lay_out(figure, legend | classes)


def _panels(rows: list[Row]) -> dict[str, list[Row]]:
    """A system that a kind cannot refit has its fixed score there, which is drawn only once."""
    panels: dict[str, list[Row]] = {}
    for kind, own in grouped(rows, "kind", "mean").items():
        if panels and any(row["refitted"] or row["note"] for row in own):
            own = [row for row in own if row["refitted"]]
        if own:
            panels[kind] = own
    return panels


def _title(kind: str, rows: list[Row], is_short: bool) -> str:
    if is_short:
        return kind
    by_sentence = any(row["unit"] == "sentence" for row in rows)
    return f"{kind}, with one sign a sentence" if by_sentence else KINDS[kind].title


def _accuracy(axes: Axes, rows: list[Row], lead: Metric, style: dict[str, Style]) -> None:
    # A kind may stop short of the largest size.
    key = lead.key
    longest = max(grouped(rows, "kind", key).values(), key=len, default=[])
    bands = {}
    for name, own in grouped(longest, "inducer", key).items():
        points = [Point.of(row["size"], row, key) for row in own]
        if all(point.low is not None for point in points):
            bands["95% interval"] = True
        else:
            ranges = ((row[f"{key}_min"], row[f"{key}_max"]) for row in own)
            points = [replace(p, low=a, high=b) for p, (a, b) in zip(points, ranges, strict=True)]
            bands["range over subsets"] = True
        line(axes, points, style[name])
    band = "95% interval; one seed: range" if len(bands) > 1 else next(iter(bands), "")
    axes.set_ylabel(lead.columns[key] + f" ({band})" * bool(band))
    size_axis(axes, (row["size"] for row in longest or rows))


def _scores(axes: Axes, rows: list[Row], style: dict[str, Style]) -> None:
    # A score on a scale of its own may lie on both sides of 0.
    logarithmic = all(row["mean"] > 0 and KINDS[row["kind"]].on_usual_scale for row in rows)
    for name, own in grouped(rows, "inducer", "mean").items():
        points = [Point.of(row["size"], row, "mean") for row in own]
        if logarithmic:
            points = [replace(p, low=max(p.ends[0], p.value / 4)) for p in points]
        line(axes, points, style[name])
    chance = {row["size"]: row["chance"] for row in rows if row["chance"] is not None}
    axes.plot(list(chance), list(chance.values()), **_CHANCE, marker="_", zorder=3)
    axes.set_ylabel("Rademacher score (± 2 se)")
    size_axis(axes, (row["size"] for row in rows))
    if logarithmic:
        log_y(axes)


def _classes(axes: Axes, growth: list[Row], sizes: set[int]) -> dict[str, Artist]:
    """Draw the bound of each class, and return its entry for the legend."""
    legend: dict[str, Artist] = {}
    bands = class_bands([row for row in growth if row["size"] in sizes])
    for (name, band), marker in zip(bands.items(), cycle("x+1234")):
        axes.plot(list(band.ceiling), list(band.ceiling.values()), **_CLASS, marker=marker)
        legend[f"{name} ({growth[0]['tokens']})"] = sample(**_CLASS, marker=marker)
    return legend
