"""Figures of scores: by system, by subset, between pairs, and on strings."""

from collections import Counter, defaultdict
from collections.abc import Sized
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.data.arrays import Floats
from gi_eval.data.table import Row, Table
from gi_eval.report.arranging import mirrored, parts_of, place_names
from gi_eval.report.layouts import column_for, has_values, leading_keys
from gi_eval.report.names import shortened
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import COLUMN, GREY, PAGE, Point, Style, grouped
from gi_eval.report.sheets import SUBSETS

_SEED = {"marker": ".", "linestyle": "", "color": GREY, "markersize": 3.5, "markeredgewidth": 0}
_AGREEMENTS = ("f1", "sentence_f1", "directed", "undirected")
_MOST_LABELS, _MOST_LETTERS_ACROSS = 12, 36
_CHANCE: Style = {"marker": "+", "linestyle": "", "color": "black", "markersize": 5}
_MOST_IN_A_COLUMN = 9
_MOST_MAPS, _MOST_CATEGORIES = 4, 20


def scores_figure(table: Table) -> Figure:
    """Each system's score as a dot, with its interval and seeds.

    With several corpora, each has its own marker.
    """
    if has_values(table.rows, "subset"):
        return subsets_figure(table)
    key, places = _drawn_key(table), place_names(parts_of(table))
    counts = table.about.get("label_counts", {})
    mapped = {row["inducer"]: row for row in table.rows if row["inducer"] in counts}
    if key == "many_to_one" and len(places) == 1 and 0 < len(mapped) <= _MOST_MAPS:
        return _label_maps({name: counts[name] for name in mapped})
    series = {}
    for signature, place in places.items():
        rows = [row for row in table.rows if row.get("signature", signature) == signature]
        seeds = (
            parts_of(table)[signature].get("seed_scores", {})
            if key == leading_keys(table)[0]
            else {}
        )
        by_system = grouped(rows, "inducer", key).items()
        series[place] = [
            Point.of_seeds(name, own, key, seeds.get(name, ())) for name, own in by_system
        ]
    series = {place: points for place, points in series.items() if points}
    points = [point for each in series.values() for point in each]
    has_seeds = any(point.seeds for point in points)
    names = list(dict.fromkeys(point.place for point in points))
    height = chart.dots_height(len(names), len(series) * (1 + has_seeds))
    figure, (axes,) = chart.new_panels(1, height)
    chart.dots(axes, names, series, column_for(table, key).header)
    legend = chart.legend_of(chart.styles(series), linestyle="") if len(series) > 1 else {}
    if any(point.low is not None for point in points):
        legend["95% interval"] = chart.INTERVAL
    if has_seeds:
        legend["one seed"] = _SEED
    return chart.lay_out(figure, legend)


def _drawn_key(table: Table) -> str:
    """The first score among --columns, or else the leading one."""
    asked = table.about.get("display", {}).get("columns", ())
    scores = (k for k in asked if column_for(table, k).spread and has_values(table.rows, k))
    return next(scores, leading_keys(table)[0])


def _heat_map(axes: Axes, percents: Floats, texts: list[str], size: float) -> None:
    """Cells that are shaded from 0 to 100, with their texts row by row."""
    edges = (np.arange(count + 1) - 0.5 for count in reversed(percents.shape))
    axes.pcolormesh(*edges, percents, cmap="Blues", vmin=0, vmax=100, edgecolor="white")
    for ((down, across), percent), text in zip(np.ndenumerate(percents), texts, strict=True):
        colour = "white" if percent > 60 else "black"
        axes.text(across, down, text, ha="center", va="center", color=colour, size=size)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _label_maps(systems: dict[str, dict[str, dict[str, int]]]) -> Figure:
    """For each system, how many matched brackets of each induced category have each gold label."""
    across = min(len(systems), 2)
    down, most = -(-len(systems) // across), min(max(map(len, systems.values())), _MOST_CATEGORIES)
    figure = chart.new_figure(COLUMN if across == 1 else PAGE, down * (1.25 + 0.16 * most))
    titles = shortened(systems, 36)
    for number, (name, counts) in enumerate(systems.items(), 1):
        totals = sum(map(Counter, counts.values()), Counter[str]())
        gold = [label for label, _ in totals.most_common(_MOST_IN_A_COLUMN)]
        common = sorted(counts, key=lambda each: -sum(counts[each].values()))[:_MOST_CATEGORIES]
        # Categories stand under their commonest gold label, which makes a diagonal.
        common.sort(key=lambda each: int(np.argmax([counts[each].get(g, 0) for g in gold])))
        cells = np.array([[counts[each].get(label, 0) for label in gold] for each in common])
        percents = 100 * cells / np.array([[sum(counts[each].values())] for each in common])
        axes = figure.add_subplot(down, across, number)
        texts = [f"{n // 1000}k" if n >= 10_000 else str(n or "") for n in cells.flat]
        _heat_map(axes, percents, texts, size=7)
        axes.set_xticks(range(len(gold)), list(shortened(gold, 8).values()), rotation=90)
        axes.set_yticks(range(len(common)), list(shortened(common, 12).values()))
        axes.set(
            title=titles[name],
            xlabel=f"gold label{_of(gold, totals)}\nmatched brackets, shaded by share of the row",
            ylabel=f"induced{_of(common, counts)}",
        )
    return chart.lay_out(figure)


def _of(shown: Sized, every: Sized) -> str:
    return f" ({len(shown)} commonest of {len(every):,})" if len(shown) < len(every) else ""


def pairs_figure(table: Table) -> Figure:
    series: dict[str, list[Point]] = defaultdict(list)
    names = [f"{row['inducer']} − {row['versus']}" for row in table.rows]
    for name, row in zip(names, table.rows, strict=True):
        verdict = "significant" if row["significant"] else "not significant"
        series[verdict].append(Point.of(name, row, "difference"))
    style = chart.styles(["significant", "not significant"])
    lead = leading_keys(replace(table, name="scores"))[0]
    label = f"difference in {column_for(table, lead).header}"
    figure, (axes,) = chart.new_panels(1, chart.dots_height(len(names)))
    axes.axvline(0, color=GREY, linewidth=0.8)
    for verdict, points in series.items():
        chart.dots(axes, names, {verdict: points}, label, style)
    # A pair's name needs more room than one system's.
    chart.name_lines(axes, names, 28)
    return chart.lay_out(figure, chart.legend_of(style, linestyle=""))


def subsets_figure(table: Table) -> Figure:
    key = _drawn_key(table)
    rows = [row for row in table.rows if row.get(key) is not None]
    # Sentences too short for any bracket score 100, which would start every curve at the top.
    is_bracket_score = key in ("f1", "sentence_f1")
    rows = [r for r in rows if not is_bracket_score or r.get("gold", 1) or r["predicted"]] or rows
    by = rows[0]["by"] if rows else "length"
    subsets = list(dict.fromkeys(row["subset"] for row in rows))
    is_named = by in ("label", "relation", "tag")
    shown = subsets[:_MOST_LABELS] if is_named else sorted(subsets, key=_lower_end)
    rows, label = _with_bars(table, [row for row in rows if row["subset"] in shown], key)
    series = _series(table, rows, key)
    style = chart.styles(series)
    if key == "mean":
        # A small subset has a high Rademacher score by chance alone.
        chances = {row["subset"]: row["chance"] for row in rows}
        series["chance"], style["chance"] = [Point(*item) for item in chances.items()], _CHANCE
    height = chart.dots_height(len(shown), len(series)) if is_named else 2.2
    figure, (axes,) = chart.new_panels(1, height)
    if is_named:
        chart.dots(axes, shown, series, label, style)
        cut = f", the {len(shown)} commonest" if len(shown) < len(subsets) else ""
        axes.set_ylabel(SUBSETS[by] + cut)
        return chart.lay_out(figure, chart.legend_of(style, linestyle=""))
    for name, points in series.items():
        placed = (replace(point, place=shown.index(point.place)) for point in points)
        chart.line(axes, sorted(placed, key=lambda point: point.place), style[name])
    is_crowded = len(shown) * max(map(len, shown), default=0) > _MOST_LETTERS_ACROSS
    axes.set_xticks(range(len(shown)), shown, rotation=90 if is_crowded else 0)
    axes.set(xlabel=SUBSETS[by], ylabel=label)
    axes.grid(axis="y")
    return chart.lay_out(figure, chart.legend_of(style))


def _with_bars(table: Table, rows: list[Row], key: str) -> tuple[list[Row], str]:
    """The rows, with their spread in place of any missing interval; and the axis's label."""
    if key == "mean":
        return rows, "Rademacher score (± 2 se)"
    header = column_for(table, key).header
    if has_values(rows, "seed"):
        return rows, header
    if has_values(rows, f"{key}_low"):
        return rows, f"{header} (95% interval)"
    if not has_values(rows, f"{key}_sd"):
        return rows, header
    spreads = [row.get(f"{key}_sd") or 0 for row in rows]
    return [
        row | {f"{key}_low": row[key] - spread, f"{key}_high": row[key] + spread}
        for row, spread in zip(rows, spreads, strict=True)
    ], f"{header} (± sd over seeds)"


def _series(table: Table, rows: list[Row], key: str) -> dict[str, list[Point]]:
    places = place_names(parts_of(table))
    groups: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        place = places[row["signature"]] if len(places) > 1 else ""
        parts = [row["inducer"], row.get("kind"), place]
        groups[", ".join(filter(None, parts))][row["subset"]].append(row)
    return {
        name: [Point.of_seeds(subset, own, key) for subset, own in subsets.items()]
        for name, subsets in groups.items()
    }


def _lower_end(subset: str) -> int:
    return 0 if subset == "root" else int(subset.rstrip("+").partition("-")[0])


def agreement_figure(table: Table) -> Figure:
    asked = table.about.get("display", {}).get("columns", ())
    key = next(k for k in (*asked, *leading_keys(table), "f1") if k in _AGREEMENTS)
    rows = mirrored(table).rows
    names = list(shortened((row["inducer"] for row in rows), 20).values())
    scores = np.array([row.get(key) for row in rows], float).reshape(len(names), len(names))
    width = COLUMN if len(names) <= _MOST_IN_A_COLUMN else PAGE
    figure, (axes,) = chart.new_panels(1, min(width + 0.1, 1.2 + 0.36 * len(names)), width)
    decimals = 1 if len(names) < 6 else 0
    texts = ["" if np.isnan(score) else f"{score:.{decimals}f}" for score in scores.flat]
    _heat_map(axes, scores, texts, size=min(8.5, 17 * width / max(len(names), 1)))
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    diagonal = "" if np.isnan(scores.diagonal()).all() else "\n(diagonal: between seeds)"
    axes.set_xlabel(f"{column_for(table, key).header} between systems{diagonal}")
    return chart.lay_out(figure)


def _parts_figure(table: Table, part: str, key: str) -> Figure:
    """A line for each length or file, with each model at the largest size."""
    largest = max(row.get("size") or 0 for row in table.rows)
    rows = [row for row in table.rows if row.get("size") in (None, largest)]
    models, names = grouped(rows, "inducer", key), list(grouped(rows, part, key))
    figure, (axes,) = chart.new_panels(1, chart.dots_height(len(names), len(models)), PAGE)
    points = {name: [Point.of(row[part], row, key) for row in own] for name, own in models.items()}
    chart.dots(axes, names, points, f"{column_for(table, key).header} (95% interval)")
    chart.name_lines(axes, names, 44)
    axes.set_ylabel("length" if part == "subset" else "")
    return chart.lay_out(figure, chart.legend_of(chart.styles(models), linestyle=""))


def language_figure(table: Table) -> Figure:
    # The interval of the PAutomaC score itself is too wide to tell models apart.
    keys = ["pautomac_excess" if key == "pautomac" else key for key in leading_keys(table)]
    sizes = [row["size"] for row in table.rows if row.get("size")]
    if part := next((key for key in ("subset", "file") if has_values(table.rows, key)), None):
        if part == "subset" or not sizes:
            return _parts_figure(table, part, keys[0])
        # The last file of pairs stands for all of them.
        table = replace(table, rows=[r for r in table.rows if r[part] == table.rows[-1][part]])
    names = list(grouped(table.rows, "inducer", keys[0]))
    style = chart.styles(names)
    figure, panels = chart.new_panels(len(keys), 2.2 if sizes else chart.dots_height(len(names)))
    for axes, key in zip(panels, keys, strict=True):
        models = grouped(table.rows, "inducer", key)
        label = f"{column_for(table, key).header} (95% interval)"
        if sizes:
            for name, rows in models.items():
                if rows[0].get("size") is None:
                    style[name] = chart.level(axes, rows[0][key], style[name])
                else:
                    chart.line(axes, [Point.of(row["size"], row, key) for row in rows], style[name])
            chart.size_axis(axes, sizes, "training strings")
            axes.set_ylabel(label)
        else:
            points = [Point.of(name, rows[0], key) for name, rows in models.items()]
            chart.dots(axes, names, {key: points}, label)
    return chart.lay_out(figure, chart.legend_of(style) if sizes else {})
