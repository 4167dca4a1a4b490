"""For each class of automata, the band in which its complexity lies, as the sample grows."""

from collections import defaultdict
from dataclasses import dataclass, field

from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import GREY, Style
from gi_eval.runtime.feedback import plural

# Beyond this a bound would flatten everything else on the axis.
_LARGEST_DRAWN = 1e6
_BAND: Style = {"color": "0.9", "linewidth": 6, "solid_capstyle": "butt"}
_DOT: Style = {"color": "#0072B2", "markersize": 3.5, "linestyle": ""}


@dataclass
class Band:
    """Doubled values by size: the best lower and upper figures, and the value if known."""

    lower: dict[int, float] = field(default_factory=dict)
    upper: dict[int, float] = field(default_factory=dict)
    value: dict[int, float] = field(default_factory=dict)

    @property
    def ceiling(self) -> dict[int, float]:
        return self.upper or self.value


def class_bands(rows: list[Row]) -> dict[str, Band]:
    bands: dict[str, Band] = defaultdict(Band)
    for row in rows:
        size: int = row.get("size") or 0
        value: float = row.get("doubled") or 0.0
        if value <= 0 or value > _LARGEST_DRAWN or row["class"] == "risk":
            continue
        if row["kind"] == "upper" and row.get("vacuous"):
            continue
        states = f", {plural(row['states'], 'state')}" if row["states"] else ""
        radius = ", r fitted" if row["fitted"] else f", r = {row['radius']:.3g}"
        band = bands[row["class"] + states + radius.removesuffix(", r = 1")]
        if row["kind"] == "lower":
            band.lower[size] = max(value, band.lower.get(size, 0))
        elif row["kind"] == "upper":
            band.upper[size] = min(value, band.upper.get(size, value))
        else:
            band.value[size] = value
    return {name: band for name, band in bands.items() if band.ceiling or band.lower}


def holds_inducers(row: Row) -> bool:
    """Whether the class has every labelling of the sample by ±1. A would need many more states."""
    if row["class"] == "R_inf":
        return bool(row["radius"] >= 1)
    return bool(row["fitted"]) and row["class"] != "A"


def growth_figure(table: Table) -> Figure:
    """The complexity of each class as the sample grows.

    No inducer is drawn here: most of these classes are too small to hold one.
    """
    rows = [row for row in table.rows if not row.get("error")]
    bands, sizes = class_bands(rows), [row["size"] for row in rows]
    style = chart.styles(bands)
    figure, (functions, hankel, strings) = chart.new_panels(3, 2.6, sharey=False)
    for name, band in bands.items():
        axes = hankel if name.startswith("H") else functions
        shared = sorted(band.lower.keys() & band.ceiling.keys())
        low, high = ([side[size] for size in shared] for side in (band.lower, band.ceiling))
        colour = style[name]["color"]
        axes.fill_between(shared, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.plot(list(band.lower), list(band.lower.values()), color=colour, linewidth=0.4)
        axes.plot(list(band.ceiling), list(band.ceiling.values()), **style[name])
    functions.set_title("(a) classes A, DFA and R")
    hankel.set_title("(b) classes H")
    functions.set_ylabel(f"complexity over {rows[0]['tokens']}, doubled")
    for key, meaning, dash in (("L", "length", "-"), ("M", "repeats", "--"), ("W", "split", ":")):
        values = {row["size"]: row[key] for row in rows if row[key]}
        shown: Style = {"color": "black", "linewidth": 1, "marker": ".", "linestyle": dash}
        strings.plot(list(values), list(values.values()), label=f"{meaning} {key}", **shown)
    strings.set_title("(c) the sample")
    strings.legend(loc="upper left")
    for each in (functions, hankel, strings):
        chart.size_axis(each, sizes)
        chart.log_y(each)
    return chart.lay_out(figure, chart.legend_of(style) | {"from bound to lower estimate": _BAND})


def bounds_figure(table: Table) -> Figure:
    bands = class_bands([row for row in table.rows if not row.get("error")])
    figure, (axes,) = chart.new_panels(1, chart.dots_height(len(bands)))
    legend: dict[str, Style] = {}
    for place, band in enumerate(bands.values()):
        ends = [*band.lower.values(), *band.ceiling.values()]
        axes.plot(ends, [place] * len(ends), color=GREY, linewidth=0.8)
        for meaning, marker, values in (
            ("lower estimate", ">", band.lower),
            ("value", "o", band.value),
            ("least bound", "<", band.upper),
        ):
            for value in values.values():
                legend[meaning] = _DOT | {"marker": marker}
                axes.plot(value, place, **legend[meaning])
    chart.name_lines(axes, list(bands))
    if bands:
        axes.set_xscale("log")
        low, high = axes.get_xlim()
        chart.plain_ticks(axes.xaxis, low, high * 20)
    axes.set_xlabel("complexity, doubled")
    return chart.lay_out(figure, legend)
