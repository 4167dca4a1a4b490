"""What `show` draws: a sentence between gold and predicted brackets or arcs; and categories."""

import textwrap
from dataclasses import dataclass
from itertools import accumulate, groupby

from wcwidth import wcswidth

from gi_eval.data.table import Row, Table
from gi_eval.report.escaping import printable
from gi_eval.report.layouts import CATEGORY_LISTS
from gi_eval.report.sheets import notes_as_asked
from gi_eval.report.tables import footer, render
from gi_eval.runtime.feedback import plural

FATES = {
    "matched": "in both",
    "missed": "gold only",
    "crossing": "predicted, and crosses gold",
    "extra": "predicted, and fits the gold tree",
}
ARC_FATES = {"matched": "in both", "missed": "gold only", "wrong": "predicted only"}
_STROKES = {"matched": "=", "missed": ".", "crossing": "x", "extra": "-", "wrong": "x"}


@dataclass(frozen=True)
class Bar:
    begin: int
    end: int
    label: str
    fate: str
    # Its distance from the words, from 1.
    level: int
    # For an arc, the side that its dependent is on: "<" or ">"; or else "root".
    arrow: str = ""

    @property
    def half_words(self) -> tuple[int, int]:
        """Its extent where a word is two columns, so that an arc can end over a word's middle."""
        inset = self.arrow in ("<", ">")
        return 2 * self.begin + inset, 2 * self.end - inset


@dataclass
class Diagram:
    caption: str
    tokens: list[str]
    gold: list[Bar]
    predicted: list[Bar]
    is_of_arcs: bool = False
    has_gold: bool = True

    def __post_init__(self) -> None:
        self.caption, self.tokens = printable(self.caption), list(map(printable, self.tokens))

    @classmethod
    def of(cls, row: Row) -> "Diagram":
        gold = [(b, e, label, fate) for fate in ("matched", "missed") for b, e, label in row[fate]]
        fates = ("matched", "crossing", "extra")
        predicted = [(b, e, "", fate) for fate in fates for b, e, _ in row[fate]]
        caption = f"{_name(row)}: F1 {row['f1']:.1f}"
        return cls(caption, row["tokens"], _stack(gold), _stack(predicted))

    @classmethod
    def of_tree(cls, row: Row) -> "Diagram":
        spans = [(b, e, str(label[0]) if label else "", "extra") for b, e, *label in row["spans"]]
        caption = f"id {row['id']}" if "id" in row else _name(row)
        return cls(caption, row["tokens"], _stack(spans), [], has_gold=False)

    @classmethod
    def of_memorised(cls, row: Row) -> "Diagram":
        caption = f"{_name(row)}: {row['memorised_percent']:.0f}% memorised"
        spans = [(begin, end, f"{percent}%", "extra") for begin, end, percent in row["spans"]]
        return cls(caption, row["tokens"], _stack(spans), [])

    @classmethod
    def of_heads(cls, row: Row) -> "Diagram":
        gold, predicted = row["gold_heads"], row["heads"]
        bars = _arcs(gold, predicted, "missed"), _arcs(predicted, gold, "wrong")
        caption = f"{_name(row)}: UAS {row['directed']:.1f}"
        return cls(caption, row["tokens"], *bars, is_of_arcs=True)

    def columns(self, bar: Bar) -> tuple[int, int]:
        """Its first character and the one after its last. Two arcs can meet over one word."""
        edges = self.edges
        if bar.arrow in ("<", ">"):
            return edges[bar.begin] + 2, edges[bar.end - 1] + 1
        return edges[bar.begin], edges[bar.end] - 1

    @property
    def above(self) -> int:
        return max((bar.level for bar in self.gold), default=0)

    @property
    def below(self) -> int:
        return max((bar.level for bar in self.predicted), default=0)

    @property
    def edges(self) -> list[int]:
        """Where each word starts, in characters, and where one more would."""
        return [0, *accumulate(max(wcswidth(token), 3) + 1 for token in self.tokens)]


def diagrams_of(table: Table) -> list[Diagram]:
    """For each row its brackets, unless heads were asked for, and then any arcs."""
    diagrams = []
    for row in table.rows:
        if "spans" in row:
            diagrams.append(Diagram.of_tree(row))
        elif "heads" not in row or table.about.get("metrics") != ["attachment"]:
            diagrams.append(Diagram.of(row))
        if "heads" in row:
            diagrams.append(Diagram.of_heads(row))
    return diagrams


def fates_of(diagrams: list[Diagram]) -> dict[str, str]:
    """The legend of these brackets, arcs or both."""
    of_arcs = {diagram.is_of_arcs for diagram in diagrams if diagram.has_gold}
    return (FATES if False in of_arcs else {}) | (ARC_FATES if True in of_arcs else {})


def as_text(table: Table, width: int) -> str:
    """A table of `show` for the terminal. With --columns or --pivot, it stays a table."""
    set_out = {"examples": _examples, "memorised": _memorised, "categories": _categories}
    if table.source or table.name not in set_out:
        return render([table], "text")
    notes = footer(notes_as_asked(table, table.notes), table.signature)
    return "\n".join([*set_out[table.name](table, width), *notes]) + "\n"


def _examples(table: Table, width: int) -> list[str]:
    lines = [line for diagram in diagrams_of(table) for line in _lines(diagram, width)]
    legend = "   ".join(f"[{_STROKES[fate] * 3}] {meaning}" for fate, meaning in FATES.items())
    if any("heads" in row for row in table.rows):
        arcs = "   ".join(f"+{_STROKES[fate] * 3}> {what}" for fate, what in ARC_FATES.items())
        arcs += "; an arc points from the head to its dependent"
        legend = arcs if table.about.get("metrics") == ["attachment"] else f"{legend}\n{arcs}"
    return [*lines, "Gold above, predicted below.", legend]


def _memorised(table: Table, width: int) -> list[str]:
    return [line for row in table.rows for line in _lines(Diagram.of_memorised(row), width)][:-1]


def _categories(table: Table, width: int) -> list[str]:
    """A paragraph for each category, since their lists are too wide for a table."""
    lines = []
    for system, rows in groupby(table.rows, lambda row: row["inducer"]):
        lines += ["", printable(f"Categories of {system}")]
        for row in rows:
            lines += ["", printable(f"{row['category']}: {plural(row['count'], row['kind'])}")]
            for column in (column for column in CATEGORY_LISTS if row.get(column.key)):
                indents = f"  {column.header:8}", " " * 10
                wrapper = textwrap.TextWrapper(max(width, 40), *indents, break_on_hyphens=False)
                lines += wrapper.wrap(printable(column.show(row)))
    return lines[1:]


def _name(row: Row) -> str:
    file = f" ({row['file']})" if row.get("file") else ""
    return f"{row['inducer']}{file}, sentence {row['sentence']}"


def _stack(spans: list[tuple[int, int, str, str]]) -> list[Bar]:
    """The bars of spans with labels and fates. Each goes just beyond the narrower ones under it."""
    heights, bars = [0] * max((span[1] for span in spans), default=0), []
    for begin, end, label, fate in sorted(spans, key=lambda span: span[1] - span[0]):
        level = max(heights[begin:end]) + 1
        heights[begin:end] = [level] * (end - begin)
        bars.append(Bar(begin, end, printable(label), fate, level))
    return bars


def _arcs(heads: list[int | None], others: list[int | None], unshared: str) -> list[Bar]:
    """Heads count from 1. Arcs are stacked over the spaces between words, and the root is last."""
    heights, bars = [0] * (len(heads) + 1), []
    arcs = [(word, head) for word, head in enumerate(heads, 1) if head is not None]
    for word, head in sorted(arcs, key=lambda arc: abs(arc[0] - arc[1]) if arc[1] else len(heads)):
        fate = "matched" if others[word - 1] == head else unshared
        first, last = sorted((word, head))
        if head:
            level = max(heights[first:last]) + 1
            heights[first:last] = [level] * (last - first)
            bars.append(Bar(first - 1, last, "", fate, level, "<" if word < head else ">"))
        else:
            bars.append(Bar(word - 1, word, "root", fate, max(heights) + 1, "root"))
    return bars


def _lines(diagram: Diagram, width: int) -> list[str]:
    """The lines of text that draw one sentence. A long sentence is folded between words."""
    edges = diagram.edges

    def canvas(bars: list[Bar], levels: int) -> list[str]:
        grid = [[" "] * edges[-1] for _ in range(levels)]
        for bar in bars:
            left, right = diagram.columns(bar)
            room = right - left - 2
            label = bar.label.encode("ascii", "replace").decode()[: max(room - 1, 0)]
            opening, closing = {"<": ("<", "+"), ">": ("+", ">")}.get(bar.arrow, ("[", "]"))
            drawn = f"{opening}{label.center(room, _STROKES[bar.fate])}{closing}"
            drawn = "root" if bar.arrow == "root" else drawn
            grid[bar.level - 1][left : left + len(drawn)] = drawn
        return ["".join(cells) for cells in grid]

    gold, predicted = canvas(diagram.gold, diagram.above), canvas(diagram.predicted, diagram.below)
    lines, first = [diagram.caption, ""], 0
    for stop in range(1, len(edges)):
        if stop == len(edges) - 1 or edges[stop + 1] - edges[first] > width:
            words = "".join(
                diagram.tokens[i] + " " * (edges[i + 1] - edges[i] - wcswidth(diagram.tokens[i]))
                for i in range(first, stop)
            )
            fold = slice(edges[first], edges[stop])
            block = [*(r[fold] for r in reversed(gold)), words, *(r[fold] for r in predicted)]
            lines += [line.rstrip() for line in block if line.strip()] + [""]
            first = stop
    return lines
