"""The learning curve: the leading score and the Rademacher scores against the sample's size."""

import textwrap
from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.metrics.base import Metric
from gi_eval.rademacher.registry import kind_of
from gi_eval.report.layouts import has_values, metrics_of, overfitting_key
from gi_eval.report.names import shortened
from gi_eval.report.plots import chart
from gi_eval.report.plots.capacity import rademacher_figure
from gi_eval.report.plots.chart import COLUMN, PAGE, Point, Style, Styles, grouped
from gi_eval.report.plots.classes import growth_panel
from gi_eval.report.plots.strings import gap_panel, refit_figure
from gi_eval.report.sections import Section

_CHANCE: Style = {"color": "black", "linewidth": 1.4}
_LEVEL: Style = {"color": "0.55", "linewidth": 0.6}


def curve_picture(table: Table) -> Figure:
    if any(row.get("unit") == "string" for row in table.rows):
        return refit_figure(table)
    kinds = [row["kind"] for row in table.rows]
    return curve_figure(Section(table.signature, {"curve": table}), kinds)


def curve_figure(section: Section, kinds: list[str]) -> Figure:
    """Panels for the leading score and its gap, and one for each of these kinds."""
    if section.rows("curve", unit="string"):
        return refit_figure(section.tables["curve"], with_noise=False)
    rows, lead = section.rows("curve"), metrics_of(section.tables["curve"])[0]
    scores, measure = _panels([row for row in rows if row["kind"] in kinds]), overfitting_key(rows)
    # Every kind's row has the same figure.
    halved = [
        *{(r["inducer"], r["size"]): r for r in rows if r.get(measure or "") is not None}.values()
    ]
    files = section.rows("scores", scored_on="file")
    has_accuracy = bool(files) or has_values(rows, lead.key) or not (scores or halved)
    figure, panels = _grid(has_accuracy + bool(halved) + len(scores))
    learners = [row for row in rows if row.get("learns", True)] if has_accuracy or halved else []
    style = _styles(rows, [*learners, *(row for own in scores.values() for row in own)])
    unused, labels = iter(panels), []
    if has_accuracy:
        labels = _accuracy(axes := next(unused), rows, files, lead, style)
        is_seen = has_values(rows, "test_seen_percent")
        axes.set_title("learners of text saw test sentences" if is_seen else "on one test set")
    if measure:
        gap_panel(axes := next(unused), halved, style, measure)
        axes.set_title("seen against unseen")
    for axes, own in zip(unused, scores.values(), strict=True):
        _scores(axes, own, style)
    legend = chart.legend_of(style) | ({"chance": _CHANCE} if scores else {})
    chart.lay_out(figure, legend | ({"not trained here": _LEVEL} if labels else {}))
    chart.label_beside(panels[0], labels)
    return figure


def noise_figure(section: Section) -> Figure:
    """The Rademacher scores as the sample grows, beside the classes of automata on one scale."""
    if section.rows("curve", unit="string"):
        return refit_figure(section.tables["curve"], with_accuracy=False)
    rows, growth = section.rows("curve"), section.rows("growth")
    # The systems that cannot be refitted would all lie on the line of chance.
    refitted = [row for row in rows if row["refitted"] or row["kind"] != "refit"]
    if not (scores := _panels(refitted) or _panels(rows)):
        return rademacher_figure(section.tables["rademacher"])
    figure, panels = _grid(len(scores) + bool(growth))
    style = _styles(rows, [row for own in scores.values() for row in own])
    legend, labels = growth_panel(panels[-1], growth) if growth else ({}, [])
    for axes, own in zip(panels, scores.values(), strict=False):
        _scores(axes, own, style)
    logarithmic = [axes for axes in panels if axes.get_yscale() == "log"]
    limits = [limit for axes in logarithmic for limit in axes.get_ylim()]
    for axes in logarithmic:
        axes.set_ylim(min(limits), max(limits))
        chart.log_y(axes)
    chart.lay_out(figure, chart.legend_of(style) | {"chance": _CHANCE} | legend)
    chart.label_beside(panels[-1], labels)
    return figure


def _grid(count: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, 3)
    lines = -(-count // columns)
    figure = chart.new_figure(PAGE if count > 1 else COLUMN, 2.7 * lines)
    return figure, [figure.add_subplot(lines, columns, number + 1) for number in range(count)]


def _styles(rows: list[Row], drawn: list[Row]) -> Styles:
    """Learners come first, so that each looks the same in every figure."""
    style = chart.styles(
        r["inducer"] for r in sorted(rows, key=lambda r: not r.get("learns", True))
    )
    return {name: look for name, look in style.items() if any(r["inducer"] == name for r in drawn)}


def _panels(rows: list[Row]) -> dict[str, list[Row]]:
    """The rows of each kind. What a kind cannot refit has its fixed score, which is drawn once."""
    panels: dict[str, list[Row]] = {}
    for kind, own in grouped(rows, "kind", "mean").items():
        if panels and any(row["refitted"] or row["note"] for row in own):
            own = [row for row in own if row["refitted"]]
        if own and not kind_of(own[0]).signs_sentences:
            panels[kind] = own
    return panels


def _accuracy(
    axes: Axes, rows: list[Row], files: list[Row], lead: Metric, style: Styles
) -> list[tuple[float, float, str]]:
    """Draw each learner's line, and a level for each other system. Returns the levels' labels."""
    key = f"test_{lead.key}" if has_values(rows, f"test_{lead.key}") else lead.key
    # A kind may stop short of the largest size, or lack a system.
    kinds = (grouped(own, "kind", key).values() for own in grouped(rows, "inducer", key).values())
    longest = [row for own in kinds for row in max(own, key=len)]
    levels = {f"{row['inducer']} (file)": row.get(lead.key) for row in files}
    bands = {}
    for name, own in grouped(longest, "inducer", key).items():
        if not own[0].get("learns", True):
            levels[name] = own[0][key]
            continue
        points = [Point.of(row["size"], row, key) for row in own]
        if all(point.low is not None for point in points):
            bands["95% interval"] = True
        else:
            ranges = ((row[f"{key}_min"], row[f"{key}_max"]) for row in own)
            points = [replace(p, low=a, high=b) for p, (a, b) in zip(points, ranges, strict=True)]
            bands["range over subsets"] = True
        chart.line(axes, points, style[name])
    band = "95% interval; one seed: range" if len(bands) > 1 else next(iter(bands), "")
    axes.set_ylabel(lead.columns[lead.key] + (f"\n({band})" if band else ""))
    chart.size_axis(axes, (row["size"] for row in longest or rows), "training sentences")
    (left, right), names = axes.get_xlim(), shortened(levels, 20)
    labels = [(right, value, names[name]) for name, value in levels.items() if value is not None]
    for _, value, _ in labels:
        axes.plot([left, right], [value] * 2, **_LEVEL, zorder=1)
    if labels:
        # Room for the labels.
        room = 0.03 * max(len(label) for *_, label in labels) + 0.05
        axes.set_xlim(left, right * (right / left) ** room)
    return labels


def _scores(axes: Axes, rows: list[Row], style: Styles) -> None:
    # A score on a scale of its own may lie on both sides of 0.
    logarithmic = all(row["mean"] > 0 and kind_of(row).on_usual_scale for row in rows)
    for name, own in grouped(rows, "inducer", "mean").items():
        points = [Point.of(row["size"], row, "mean") for row in own]
        if logarithmic:
            points = [replace(p, low=max(p.ends[0], p.value / 4)) for p in points]
        chart.line(axes, points, style[name])
    chance = {row["size"]: row["chance"] for row in rows if row["chance"] is not None}
    axes.plot(list(chance), list(chance.values()), **_CHANCE, marker="_", zorder=3)
    by_sentence = any(row["unit"] == "sentence" for row in rows)
    kind = rows[0]["kind"]
    title = f"{kind}, with one sign a sentence" if by_sentence else kind_of(rows[0]).title or kind
    axes.set(title=textwrap.fill(title, 32), ylabel="Rademacher score (± 2 se)")
    chart.size_axis(axes, (row["size"] for row in rows))
    if logarithmic:
        chart.log_y(axes)
