"""The learning curve: the leading score and the Rademacher scores against the sample's size."""

from dataclasses import replace
from itertools import cycle
from string import ascii_lowercase

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.metrics.base import Metric
from gi_eval.rademacher.registry import kind_of
from gi_eval.report.layouts import has_values, metrics_of, overfitting_key
from gi_eval.report.names import shortened
from gi_eval.report.overview import what_is_memorised
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import COLUMN, GREY, PAGE, Point, Style, Styles, grouped
from gi_eval.report.plots.classes import class_bands, holds_inducers
from gi_eval.report.plots.strings import gap_panel, refit_figure
from gi_eval.report.sections import Section

_CHANCE: Style = {"color": "black", "linewidth": 1.4}
_LEVEL: Style = {"color": "0.55", "linewidth": 0.6}
_CLASS: Style = {"color": GREY, "linewidth": 0.6, "markersize": 4, "markeredgewidth": 0.6}


def curve_picture(table: Table) -> Figure:
    if any(row.get("unit") == "string" for row in table.rows):
        return refit_figure(table)
    kinds = [row["kind"] for row in table.rows]
    return curve_figure(Section(table.signature, {"curve": table}), kinds)


def curve_figure(section: Section, kinds: list[str], with_accuracy: bool = True) -> Figure:
    """Panels for the leading score and its gap, and one for each of these kinds."""
    rows, lead = section.rows("curve"), metrics_of(section.tables["curve"])[0]
    growth = [row for row in section.rows("growth") if holds_inducers(row)]
    tokens = growth[0]["tokens"] if growth else None
    scores = _panels([row for row in rows if row["kind"] in kinds], tokens)
    measure = overfitting_key(rows) if with_accuracy else None
    # Every kind's row has the same figure.
    halved = [
        *{(r["inducer"], r["size"]): r for r in rows if r.get(measure or "") is not None}.values()
    ]
    files = section.rows("scores", scored_on="file")
    has_accuracy = with_accuracy and (bool(files) or has_values(rows, lead.key))
    has_accuracy = has_accuracy or not (scores or halved)
    count = has_accuracy + bool(halved) + len(scores)
    columns = 2 if count == 4 else min(count, 3)
    lines = -(-count // columns)
    figure = chart.new_figure(PAGE if count > 1 else COLUMN, 2.7 * lines)
    panels = [figure.add_subplot(lines, columns, number + 1) for number in range(count)]
    scored = [row for own in scores.values() for row in own]
    learners = [row for row in rows if row.get("learns", True)]
    # Learners come first, so that each looks the same in every figure.
    style = chart.styles(row["inducer"] for row in (*learners, *scored))
    drawn = {row["inducer"] for row in scored + learners * bool(has_accuracy or halved)}
    style = {name: look for name, look in style.items() if name in drawn}
    titles, labels = [], []
    if has_accuracy:
        labels = _accuracy(panels[0], rows, files, lead, style)
        title = lead.columns[lead.key]
        is_seen = has_values(rows, "test_seen_percent")
        titles.append(title + ("\n(learners of text saw test sentences)" if is_seen else ""))
    if measure == "gap":
        gap_panel(panels[len(titles)], halved, style)
        titles.append(f"{lead.columns[lead.key]} gap, seen against unseen")
    elif measure:
        gap_panel(panels[len(titles)], halved, style, measure)
        owed = f"{what_is_memorised(halved).capitalize()} owed to having seen the sentence"
        titles.append(owed if columns < 3 else "memorised")
    legend = chart.legend_of(style) | ({"chance": _CHANCE} if scores else {})
    for axes, ((kind, reads), own) in zip(panels[len(titles) :], scores.items(), strict=True):
        if kind_of(own[0]).on_usual_scale and all(row.get("reads") == tokens for row in own):
            legend |= _classes(axes, growth, {row["size"] for row in own})
        _scores(axes, own, style)
        titles.append(f"{kind}, on {reads}" if reads else _title(kind, own, columns == 3))
    for letter, axes, title in zip(ascii_lowercase, panels, titles, strict=False):
        axes.set_title(f"({letter}) {title}" if count > 1 else title)
    if labels:
        legend["not trained here"] = _LEVEL
    chart.lay_out(figure, legend)
    chart.label_beside(panels[0], labels, 1)
    return figure


def _panels(rows: list[Row], class_tokens: str | None) -> dict[tuple[str, str], list[Row]]:
    """The rows of each kind; by the tokens that they read, if only some read those of a class.

    A system that a kind cannot refit has its fixed score there, which is drawn only once.
    """
    panels: dict[tuple[str, str], list[Row]] = {}
    for kind, own in grouped(rows, "kind", "mean").items():
        if panels and any(row["refitted"] or row["note"] for row in own):
            own = [row for row in own if row["refitted"]]
        by_tokens = grouped(own, "reads", "reads")
        if not own or kind_of(own[0]).signs_sentences:
            continue
        if kind == "refit" and class_tokens in by_tokens and len(by_tokens) > 1:
            panels |= {(kind, reads): part for reads, part in by_tokens.items()}
        else:
            panels[kind, ""] = own
    return panels


def _title(kind: str, rows: list[Row], is_short: bool) -> str:
    if is_short:
        return kind
    by_sentence = any(row["unit"] == "sentence" for row in rows)
    return f"{kind}, with one sign a sentence" if by_sentence else kind_of(rows[0]).title or kind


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
    axes.set_ylabel("Rademacher score (± 2 se)")
    chart.size_axis(axes, (row["size"] for row in rows))
    if logarithmic:
        chart.log_y(axes)


def _classes(axes: Axes, growth: list[Row], sizes: set[int]) -> Styles:
    """Draw the bound of each class, and return its entry for the legend."""
    legend: Styles = {}
    bands = class_bands([row for row in growth if row["size"] in sizes])
    for (name, band), marker in zip(bands.items(), cycle("x+1234")):
        axes.plot(list(band.ceiling), list(band.ceiling.values()), **_CLASS, marker=marker)
        legend[f"{name} ({growth[0]['tokens']})"] = _CLASS | {"marker": marker}
    return legend
