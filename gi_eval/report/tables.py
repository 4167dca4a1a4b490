"""Tables in five formats. No column mixes signatures, and so none mixes protocols."""

import csv
import io
import json
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from gi_eval.data.notes import Level, Note
from gi_eval.data.table import Table
from gi_eval.errors import require_choice
from gi_eval.report import escaping
from gi_eval.report.arranging import joined
from gi_eval.report.columns import Cell, Column
from gi_eval.report.latex import as_latex
from gi_eval.report.names import shortened
from gi_eval.report.overview import conclusions, conclusions_on_overfit, overview_of
from gi_eval.report.sections import summary_of
from gi_eval.report.sheets import Sheet, notes_as_asked, sheets_of
from gi_eval.runtime.feedback import plural

FORMAT = 1
FORMATS = ("text", "json", "csv", "markdown", "latex")

# Of the first screen, and the width of all notes. No name is cut to less than the last.
_WIDTH, _HEIGHT, _LEAST_NAME = 100, 30, 20
_EXPENDABLE = (
    *("seeds", "remark", "balanced_accuracy", "stability", "memorised_percent_low", "gap_low"),
    "agreement",
)


def render(tables: Sequence[Table], format_name: str, summarised: bool = True) -> str:
    """The tables in one format.

    If `summarised`, a comparison in plain text is cut down to its overview, and for people the
    comparisons of several corpora get a summary too.
    """
    require_choice("--format", format_name, FORMATS)
    if format_name == "text" and not any(table.rows for table in tables):
        return "".join(f"{escaping.printable(str(note))}\n" for t in tables for note in t.notes)
    if format_name in _FOR_PEOPLE:
        tables = [*tables, *(summary_of(tables) if summarised else ())]
        set_out = _first_screen if summarised and format_name == "text" else sheets_of
        sheets = (_noted(sheet, t) for t in tables if t.rows for sheet in set_out(t))
        return "\n".join("\n".join(_FOR_PEOPLE[format_name](sheet)) + "\n" for sheet in sheets)
    return _json(joined(tables)) if format_name == "json" else _csv(joined(tables))


def _noted(sheet: Sheet, table: Table) -> Sheet:
    sheet = replace(sheet, notes=notes_as_asked(table, sheet.notes))
    is_bare = table.about.get("note_level") == "none"
    return replace(sheet, bold_note="", is_bare=True) if is_bare else sheet


def _first_screen(table: Table) -> list[Sheet]:
    """A comparison's overview, made to fit the screen as far as its rows and metrics allow."""
    if table.name == "overfit" and not table.source:
        said = " ".join(conclusions_on_overfit(table))
        return [replace(sheet, conclusion=said) for sheet in sheets_of(table)]
    if table.name != "comparison" or table.source:
        return sheets_of(table)
    names = [row["inducer"] for row in table.rows]
    longest = max(map(len, names))
    # Names are cut first, down to a limit; then the columns that matter least are left out.
    for count in range(len(_EXPENDABLE) + 1):
        room = longest - _excess(_overview(table, {}, _EXPENDABLE[:count]))
        if room >= min(longest, _LEAST_NAME):
            break
    sheet = _overview(table, shortened(names, max(room, _LEAST_NAME)), _EXPENDABLE[:count])
    # The notes that change a figure come first, and stay even if the screen is too short for them.
    least = sum(note.level == Level.FIGURE for note in sheet.notes)
    counts = range(len(sheet.notes), max(least, 1) - 1, -1)
    sheets = [sheet, *(_with_first_notes(sheet, count) for count in counts)]
    return [next((s for s in sheets if "\n".join(_text(s)).count("\n") < _HEIGHT), sheets[-1])]


def _overview(comparison: Table, names: dict[str, str], left_out: Sequence[str]) -> Sheet:
    rows = [row | {"inducer": names.get(row["inducer"], row["inducer"])} for row in comparison.rows]
    comparison = replace(comparison, rows=rows)
    overview = overview_of(comparison)
    # A group is named once.
    neighbours = pairwise([{}, *overview.rows])
    rows = [r | {"saw": None} if r["saw"] == above.get("saw") else r for above, r in neighbours]
    (sheet,) = sheets_of(replace(overview, rows=rows))
    sheet = _with_remarks_below(sheet) if "remark" in left_out else sheet
    sheet = with_columns(sheet, lambda key: key not in left_out)
    said = [overview.about.get("scale", ""), " ".join(conclusions(comparison))]
    signature = textwrap.wrap(comparison.signature, _WIDTH, break_on_hyphens=False)
    sheet = replace(sheet, conclusion="\n".join(filter(None, said)), signatures=signature)
    return _noted(sheet, comparison)


def with_columns(sheet: Sheet, is_kept: Callable[[str], bool]) -> Sheet:
    """The sheet with only some columns, and without the notes that explain the others."""
    kept = [place for place, column in enumerate(sheet.columns) if is_kept(column.key)]
    columns = [sheet.columns[place] for place in kept]
    notes = [
        note
        for note in sheet.notes
        if note.level == Level.FIGURE or any(note.explains(column.key) for column in columns)
    ]
    cells = [[row[place] for place in kept] for row in sheet.cells]
    return replace(sheet, columns=columns, cells=cells, notes=notes)


def _excess(sheet: Sheet) -> int:
    """How many characters too wide it is for the first screen."""
    return max(map(len, _lines(sheet))) - _WIDTH


def _with_remarks_below(sheet: Sheet) -> Sheet:
    """With a number in place of each row's remarks, and those under the table."""
    wordy = with_columns(sheet, lambda key: key in ("remark", "error"))
    said = [", ".join(filter(None, (cell.text for cell in row))) for row in wordy.cells]
    marks = {text: f"[{n}]" for n, text in enumerate(dict.fromkeys(filter(None, said)), 1)}
    sheet = with_columns(sheet, lambda key: key not in ("remark", "error"))
    cells = [[*row, Cell(marks.get(text, ""))] for row, text in zip(sheet.cells, said, strict=True)]
    key = "  ".join(f"{mark} {text}" for text, mark in marks.items())
    return replace(
        sheet, columns=[*sheet.columns, Column("", "", str, False)], cells=cells, key=key
    )


def _with_first_notes(sheet: Sheet, count: int) -> Sheet:
    """The sheet with its first notes as one paragraph, which takes fewer lines."""
    rest = len(sheet.notes) - count
    more = [f"report.html has {plural(rest, 'more note')}."] if rest else []
    return replace(sheet, notes=[Note(" ".join([*map(str, sheet.notes[:count]), *more]))])


def _json(table: Table) -> str:
    content = {
        "signature": table.signature,
        "rows": table.full_rows(),
        "notes": list(map(str, table.notes)),
    }
    text = json.dumps({"format": FORMAT} | content, allow_nan=False, ensure_ascii=False, indent=1)
    return f"{text}\n"


def _csv(table: Table) -> str:
    def cell(value: object) -> object:
        if isinstance(value, list):
            return json.dumps(value, ensure_ascii=False)
        return escaping.spreadsheet(value) if isinstance(value, str) else value

    table = replace(table, rows=[{"signature": table.signature} | row for row in table.rows])
    columns = sorted(table.columns, key="signature".__eq__)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(cell, columns))
    writer.writerows([cell(row.get(key)) for key in columns] for row in table.rows)
    return text.getvalue()


def footer(notes: Sequence[Note], *signatures: str) -> list[str]:
    wrapped = [
        textwrap.fill(
            escaping.printable(str(note)),
            _WIDTH,
            initial_indent="- ",
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for note in notes
    ]
    return ["", *wrapped, *map(escaping.printable, signatures)]


def _grid(sheet: Sheet, write: Callable[[Cell], str]) -> list[list[str]]:
    widths = list(map(len, sheet.widest_spreads))

    def padded(cell: Cell, width: int) -> str:
        spread = f" ± {cell.spread}" if cell.spread else ""
        return write(cell) + spread.ljust(width + 3 if width else 0)

    return [list(map(padded, row, widths)) for row in sheet.cells]


def _tabulated(sheet: Sheet, rows: list[list[str]], style: str, headers: Sequence[str] = ()) -> str:
    from tabulate import tabulate

    sides = ["right" if column.numeric else "left" for column in sheet.columns]
    return tabulate(
        rows, headers, style, colalign=sides, disable_numparse=True, preserve_whitespace=True
    )


def _lines(sheet: Sheet) -> list[str]:
    headers = [[column.header for column in sheet.columns]]
    if sheet.has_groups:
        groups = [column.group for column in sheet.columns]
        headers.insert(0, [b * (a != b) for a, b in zip(["", *groups], groups, strict=False)])
    rows = [*headers, *_grid(sheet, lambda cell: cell.text)]
    # As rows, the headers get no padding, which keeps a table of many columns narrow.
    table = _tabulated(sheet, [list(map(escaping.printable, row)) for row in rows], "plain")
    lines = [line.rstrip() for line in table.split("\n")]
    lines.insert(len(headers), "-" * min(max(map(len, lines)), 2 * _WIDTH))
    return lines


def _text(sheet: Sheet) -> list[str]:
    lines = [*_lines(sheet), *textwrap.wrap(escaping.printable(sheet.key), _WIDTH)]
    if sheet.conclusion:
        said = map(escaping.printable, sheet.conclusion.split("\n"))
        lines += ["", *(textwrap.fill(each, _WIDTH, break_on_hyphens=False) for each in said)]
    return [escaping.printable(sheet.caption), "", *lines, *footer(sheet.notes, *sheet.signatures)]


def _markdown(sheet: Sheet) -> list[str]:
    def write(cell: Cell) -> str:
        return f"**{cell.text}**" if cell.is_best else escaping.markdown(cell.text)

    headers = [escaping.markdown(f"{c.group} {c.header}".strip()) for c in sheet.columns]
    notes = filter(None, (sheet.bold_note, *map(str, sheet.notes), *sheet.signatures))
    return [
        f"**{escaping.markdown(sheet.title)}**{escaping.markdown(sheet.subject)}",
        "",
        _tabulated(sheet, _grid(sheet, write), "pipe", headers),
        "",
        *(f"- {escaping.markdown(note)}" for note in notes),
    ]


_FOR_PEOPLE = {"text": _text, "markdown": _markdown, "latex": as_latex}
