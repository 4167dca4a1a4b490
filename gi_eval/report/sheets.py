"""A table as text cells with a caption and notes, ready for any format that people read."""

from dataclasses import dataclass, replace
from itertools import groupby

from gi_eval.data.notes import Level, Note
from gi_eval.data.table import Row, Table
from gi_eval.options.fitting import Arranging
from gi_eval.report.arranging import Arrangement, arranged, corpus_of, parts_of
from gi_eval.report.columns import Cell, Column, cells_of, is_ceiling, plain, score, text
from gi_eval.report.layouts import (
    ERROR,
    GIVEN,
    MARK,
    column_for,
    columns_in,
    has_values,
    layout_of,
)

Filled = list[tuple[Column, list[Cell]]]
SUBSETS = {
    "label": "gold label",
    "length": "sentence length",
    "width": "span width",
    "relation": "gold relation",
    "tag": "gold tag",
    "distance": "distance to the head",
}


@dataclass(frozen=True)
class Sheet:
    title: str
    subject: str
    columns: list[Column]
    cells: list[list[Cell]]
    notes: list[Note]
    signatures: list[str]
    # For the formats that have bold type.
    bold_note: str = ""
    # What the figures show, in a few sentences.
    conclusion: str = ""
    # What the numbered marks in its rows stand for.
    key: str = ""
    # True where nothing is to be printed under it.
    is_bare: bool = False
    # True for scores whose columns were not asked for, of which a paper prints fewer.
    has_details: bool = False

    @property
    def caption(self) -> str:
        return self.title + self.subject

    @property
    def has_groups(self) -> bool:
        return any(column.group for column in self.columns)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each shared heading, and how many columns it spans."""
        return [(name, len(list(own))) for name, own in groupby(c.group for c in self.columns)]

    @property
    def widest_spreads(self) -> list[str]:
        """Each column's widest spread. Every cell leaves room for it, so that the means line up."""
        return [max((c.spread for c in cells), key=len) for cells in zip(*self.cells, strict=True)]


def sheets_of(table: Table) -> list[Sheet]:
    """The sheets of a table: one, or for a symmetric table a matrix for each score."""
    if not layout_of(table).is_symmetric or table.source:
        return [_sheet_of(table)]
    keys = ["f1", "sentence_f1"] if table.about.get("metrics", ["f1"])[0] != "attachment" else []
    keys += [key for key in ("directed", "undirected") if has_values(table.rows, key)]
    displays: list[Arranging] = [{"pivot": "versus", "columns": [key]} for key in keys or ["f1"]]
    *first, last = (_sheet_of(*arranged([table], display)) for display in displays)
    return [*(replace(sheet, notes=[]) for sheet in first), last]


def _sheet_of(table: Table) -> Sheet:
    layout = layout_of(table)
    if not layout.columns:
        return _sideways(table)
    title = layout.title
    if not table.source:
        filled = _filled([*columns_in(table), ERROR], table.rows)
        sheet = _sheet(title, _subject_of(table), _with_spreads_named(filled), table)
        return replace(sheet, has_details=layout.is_scores)
    table = table.source
    plan = Arrangement.of(table, table.about["display"])
    columns = [column_for(table, key) for key in plan.keys]
    columns = [replace(c, spread="") if c.spread in plan.keys else c for c in columns]
    names = [column_for(table, n) if n in ("size", "radius") else text(n) for n in plan.names]
    if "seed" in plan.names and "file" not in plan.keys and not plan.pivot:
        names.append(text("file"))
    subject = _subject_of(table, plan.pivot)
    if not plan.pivot:
        filled = _filled([*names, *_marks(plan.keys), *columns, ERROR], table.rows)
        return _sheet(title, subject, _with_spreads_named(filled), table)
    filled = _pivoted(table, plan, names, columns)
    if len(columns) == 1:
        header = columns[0].header
        title = header[:1].upper() + header[1:] if layout.is_scores else f"{title} ({header})"
    spreads = {_meaning(c.spread) for c in columns if has_values(table.rows, c.spread)}
    subject += f" ({'; '.join(sorted(spreads, key=str.lower))})" if spreads else ""
    return _sheet(title, subject, filled, table)


def _meaning(spread: str) -> str:
    if spread.endswith("se"):
        return "Rademacher scores ± se"
    over = "runs" if spread in ("sd", "fixed_sd") else "seeds"
    return f"{'fixed: ' if spread == 'fixed_sd' else ''}mean ± sd over {over}"


def _marks(keys: list[str]) -> list[Column]:
    """The columns that go with any score: what its system saw."""
    letter = [MARK] if "beats" in keys else []
    return [column for column in (*letter, *GIVEN) if column.key not in keys]


def _filled(columns: list[Column], rows: list[Row]) -> Filled:
    filled = [(column, cells_of(column, rows)) for column in columns]
    return [(column, cells) for column, cells in filled if any(cell.text for cell in cells)]


def _with_spreads_named(filled: Filled) -> Filled:
    def named(column: Column) -> Column:
        return replace(column, header=f"{column.header} ± {column.spread.rpartition('_')[2]}")

    return [(named(c) if any(cell.spread for cell in cells) else c, cells) for c, cells in filled]


def _pivoted(table: Table, plan: Arrangement, names: list[Column], columns: list[Column]) -> Filled:
    lines = plan.lines(table.rows)
    # What a system saw on any corpus counts for its whole line.
    heads = [{k: v for row in line.values() for k, v in row.items() if v} for line in lines]
    heads = [{"gold_tags": False, "gold_trees": False} | head for head in heads]
    heads = [next(iter(line.values())) | head for line, head in zip(lines, heads, strict=True)]
    marks = _marks(plan.keys) if plan.pivot != "inducer" else []
    filled = _filled([*names, *marks], heads)
    columns = list(map(_as_in_papers, columns))
    cells = {
        column: dict(zip(map(id, table.rows), cells_of(column, table.rows), strict=True))
        for column in columns
    }
    for value in plan.values(table.rows):
        heading = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
        for column in columns:
            found = [
                Cell("failed") if row.get("error") else cells[column].get(id(row), Cell())
                for row in (line.get(value, {}) for line in lines)
            ]
            labels = (heading, "") if len(columns) == 1 else (column.header, heading)
            filled.append((replace(column, header=labels[0], group=labels[1]), found))
    return filled


def _as_in_papers(column: Column) -> Column:
    """The column with one decimal, if it is a percentage."""
    if column.style != ".2f":
        return column
    return score(column.key, column.header, column.higher_is_better, ".1f", column.spread or "none")


def _sheet(title: str, subject: str, filled: Filled, table: Table) -> Sheet:
    rows = [list(cells) for cells in zip(*(cells for _, cells in filled), strict=True)]
    bold_note = ""
    if any(cell.is_best for row in rows for cell in row):
        bold_note = "Bold: the best score, which need not be significantly better."
        if ceilings := dict.fromkeys(row["inducer"] for row in table.rows if is_ceiling(row)):
            bold_note += f" Not ranked, having seen the scored trees: {', '.join(ceilings)}."
    columns = [column for column, _ in filled]
    notes = notes_on(columns, table.notes)
    return Sheet(title, subject, columns, rows, notes, list(parts_of(table)), bold_note)


def notes_on(columns: list[Column], notes: list[Note]) -> list[Note]:
    return [
        note
        for note in notes
        if note.level == Level.FIGURE
        or (note.level == Level.COLUMN and any(note.explains(column.key) for column in columns))
    ]


def _sideways(table: Table) -> Sheet:
    """A table of one row, set as a list."""
    cells = [
        [Cell(key.replace("_", " ")), Cell(plain(key, [row]).show(row))]
        for row in table.rows
        for key, value in row.items()
        if value is not None
    ]
    columns = [text("property"), text("value")]
    return Sheet(table.name.capitalize(), "", columns, cells, table.notes, [table.signature])


def _subject_of(table: Table, pivot: str | None = None) -> str:
    """What follows the title: the corpus, and whatever else is the same in every row."""
    row = next((row for row in table.rows if not row.get("error")), {})
    by = [SUBSETS.get(row["by"]) or str(row["by"])] if row.get("by") else []
    by += [pivot] if pivot in ("kind", "size", "seed") else []
    if len(parts_of(table)) > 1:
        return " by " + " and ".join([*by, "corpus"])
    corpus = "" if "task" in row else corpus_of(table.signature)
    subject = (f" on {corpus}" if corpus else "") + (f", by {' and '.join(by)}" if by else "")
    sample = layout_of(table).sample
    return subject + sample(table, row) if sample and row else subject


def notes_as_asked(table: Table, notes: list[Note]) -> list[Note]:
    """What --notes leaves of them. Those for the record are under no table."""
    last = {"full": Level.COLUMN, "short": Level.FIGURE, "none": 0}
    return [note for note in notes if note.level <= last[table.about.get("note_level", "full")]]
