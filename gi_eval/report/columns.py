"""Columns: how a value is written in a cell, and which cells are marked as best."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from gi_eval.data.table import Row

# Systems are ranked among the rows that agree on these.
_CONTEST = ("signature", "subset", "size")
# Likelihoods compare only over the same tokens.
_SAME_TOKENS = dict.fromkeys(
    ("log_loss", "perplexity"),
    ("gold_tags", "punctuation", "case", "unknown_words", "merged_words"),
)


@dataclass(frozen=True)
class Column:
    """A table column's key, header and format. Empty columns are hidden."""

    key: str
    header: str
    show: Callable[[Row], str]
    numeric: bool = True
    # The key of what follows "±", and how that is written.
    spread: str = ""
    style: str = ""
    # None where ranking the systems by it means nothing.
    higher_is_better: bool | None = None
    # A heading that it shares with its neighbours.
    group: str = ""


def figure(value: float, style: str) -> str:
    """A number in a style. A huge one, such as a bad model's perplexity, gets an exponent.

    >>> figure(1234.5, ".2f"), figure(2.0**100, "+.3f")
    ('1234.50', '+1.27e+30')
    """
    return format(value, re.sub(r"\.\df$", ".2e", style) if abs(value) >= 1e9 else style)


def text(key: str, header: str = "") -> Column:
    return Column(key, header or key, lambda row: str(row[key]), numeric=False)


def number(key: str, header: str = "", style: str = ".2f") -> Column:
    return Column(key, header or key, lambda row: figure(row[key], style))


def score(
    key: str, header: str, higher_is_better: bool | None = None, style: str = ".2f", by: str = ""
) -> Column:
    """A mean, with its own standard deviation unless `by` names another spread."""
    show = number(key, header, style).show
    return Column(key, header, show, True, by or f"{key}_sd", style, higher_is_better)


def count(key: str, header: str = "") -> Column:
    def show(row: Row) -> str:
        return f"{row[key]:,.0f}" if row[key] < 1e12 else f"{row[key]:.1e}"

    return Column(key, header or key, show)


def if_any(key: str, header: str) -> Column:
    return Column(key, header, lambda row: f"{row[key]:,}" if row[key] else "")


def if_drawn(key: str) -> Column:
    """A count that belongs to a Rademacher score, and is left out where no signs were drawn."""
    return Column(key, key, lambda row: "" if row.get("runs") == 0 else count(key).show(row))


def interval(key: str, style: str = ".1f") -> Column:
    ends = f"{key}_low", f"{key}_high"
    return Column(ends[0], "95% interval", lambda r: " to ".join(figure(r[e], style) for e in ends))


def flag(key: str, header: str = "") -> Column:
    return Column(key, header or key, lambda row: "yes" if row[key] else "", numeric=False)


def spans(key: str) -> Column:
    return Column(key, key, lambda row: " ".join(f"{b}-{e}" for b, e, _ in row[key]), False)


def ranked(key: str) -> Column:
    """A list of texts, each with its count or its probability.

    A probability under a hundredth of the first is mere smoothing, and is left out.
    """

    def style(value: float) -> str:
        return "," if isinstance(value, int) else ".2f" if value > 0.005 else ".1g"

    def show(row: Row) -> str:
        return " | ".join(
            f"{item} ({value:{style(value)}})"
            for item, value in row[key]
            if isinstance(value, int) or value >= row[key][0][1] / 100
        )

    return Column(key, key, show, numeric=False)


def plain(key: str, rows: list[Row]) -> Column:
    """The column of a key that no layout knows."""

    def show(row: Row) -> str:
        value = row[key]
        if isinstance(value, float):
            return f"{value:,.2f}" if 1 <= abs(value) < 1e9 else f"{value:.4g}"
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:,}" if isinstance(value, int) else str(value)

    return Column(key, key, show, any(type(row.get(key)) in (int, float) for row in rows))


def gold_seen(row: Row) -> str:
    return ", ".join(what for what in ("tags", "trees") if row[f"gold_{what}"])


def beaten(row: Row) -> str:
    marks = row["beats"].split()
    return (" " if any(len(mark) > 1 for mark in marks) else "").join(marks)


def unless_vacuous(column: Column, is_vacuous: Callable[[Row], object]) -> Column:
    """A bound that reads "vacuous" where it says nothing. JSON and CSV keep its value."""
    return replace(column, show=lambda row: "vacuous" if is_vacuous(row) else column.show(row))


def magnitude(key: str, shift: float) -> Column:
    """A bound; where it is too large for a float, 10 to the power of `log10_value` + `shift`."""

    def show(row: Row) -> str:
        if row.get(key) is not None:
            return f"{row[key]:#.4g}"
        is_huge = row.get("log10_value") is not None and row["class"] != "risk"
        return f"10^{row['log10_value'] + shift:.1f}" if is_huge else ""

    return Column("class", key, show)


@dataclass(frozen=True)
class Cell:
    text: str = ""
    # What follows "±".
    spread: str = ""
    is_best: bool = False
    # The number that the page sorts it by.
    value: float | None = None


def is_ceiling(row: Row) -> bool:
    """Whether it read the very trees that it is scored against."""
    return bool(row.get("gold_trees")) and row.get("scored_on") in ("no fit", "training sentences")


def events_of(row: Row, key: str) -> tuple[object, ...]:
    """What a score is of, where that differs between systems. Only like scores are ranked."""
    return tuple(row.get(each) for each in _SAME_TOKENS.get(key, ()))


def cells_of(column: Column, rows: list[Row]) -> list[Cell]:
    cells = [_cell(column, row) for row in rows]
    if column.higher_is_better is None:
        return cells
    contests = defaultdict(list)
    for place, row in enumerate(rows):
        if cells[place].text and not is_ceiling(row) and not row.get("published"):
            contests[*map(row.get, _CONTEST), *events_of(row, column.key)].append(place)
    for places in contests.values():
        choose = max if column.higher_is_better else min
        best = cells[choose(places, key=lambda place: rows[place][column.key])].text
        # Scores that print alike are alike to a reader.
        winners = [place for place in places if cells[place].text == best]
        for place in winners if len(winners) < len(places) else ():
            cells[place] = replace(cells[place], is_best=True)
    return cells


def _cell(column: Column, row: Row) -> Cell:
    if (value := row.get(column.key)) is None:
        return Cell()
    spread = "" if row.get(column.spread) is None else figure(row[column.spread], column.style)
    if column.key == "class":
        value = row.get("log10_value")
    return Cell(column.show(row), spread, value=value if isinstance(value, int | float) else None)
