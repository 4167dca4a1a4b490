"""A sheet as LaTeX floats that fit a page of two columns."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, groupby

from gi_eval.report.columns import Cell, Column
from gi_eval.report.escaping import latex
from gi_eval.report.sheets import Sheet, notes_on

# In points, for the 11-point styles of ACL, which leave the least room for a character.
_COLUMN, _PAGE, _CHARACTER, _NARROW, _GAP, _WIDE_GAP = 219, 455, 4.7, 2.8, 6, 12
_LINES_A_PAGE, _MOST_LINES_OF_NOTES = 50, 20
# Longer text is wrapped, and a longer heading is folded.
_WIDEST_TEXT, _WIDEST_HEADING = 150, 60

_DETAIL = re.compile("sentences|strings|pairs|words|matched|gold|predicted|scored_on|.*_best.*")
_FIT = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
    r"\makebox[\linewidth]{\usebox0}\par\medskip"
)


def as_latex(sheet: Sheet) -> list[str]:
    """A table that is too wide goes on in blocks below, and one too long in further floats."""
    if sheet.has_details:
        sheet = _with_columns(sheet, [not _DETAIL.fullmatch(c.key) for c in sheet.columns])
        sheet = replace(sheet, notes=notes_on(sheet.columns, sheet.notes))
    blocks = list(_blocks(sheet))
    notes = [*filter(None, [sheet.bold_note]), *map(str, sheet.notes)]
    is_wide = max(map(_width, blocks)) > _COLUMN
    spare = min(((_PAGE if is_wide else _COLUMN) - _width(b)) / len(b.columns) for b in blocks)
    # Columns get LaTeX's usual padding where there is room.
    padding = int(min(_GAP + max(spare, 0), _WIDE_GAP) / 2)
    room = _LINES_A_PAGE - min(
        sum(len(n) // (130 if is_wide else 60) + 1 for n in notes), _MOST_LINES_OF_NOTES
    )
    floats: list[list[str]] = []
    free = 0
    for part in (part for block in blocks for part in _parts(block, room)):
        if _height(part) > free:
            floats.append([])
            free = room
        floats[-1] += _tabular(part)
        free -= _height(part)
    lines = [r"% Needs \usepackage{booktabs}. With graphicx, it also shrinks to a narrow page."]
    environment = "table*" if is_wide else "table"
    for number, tabulars in enumerate(floats, 1):
        below = [*(notes if number == len(floats) else ()), *sheet.signatures]
        if sheet.is_bare:
            lines, below = lines + [f"% {latex(each)}" for each in below], []
        lines += [
            rf"\begin{{{environment}}}[{'tp' if is_wide else 'htbp'}]",
            rf"\caption{{{_prose(sheet.caption)}{' (continued)' if number > 1 else ''}}}",
            rf"\smallskip\centering\footnotesize\setlength{{\tabcolsep}}{{{padding}pt}}",
            *tabulars,
            r"\raggedright\scriptsize",
            *(_prose(note) + r"\par" for note in below),
            rf"\end{{{environment}}}",
        ]
    return lines


def _prose(words: str) -> str:
    return latex(words).replace("/", r"/\allowbreak{}")


def _points(words: str) -> float:
    """About how wide they are in print. A character that the fonts lack is a code point."""
    narrow = sum(map(words.count, " .,:;()-ilft"))
    capitals = sum(map(str.isupper, words)) + sum(map(words.count, "mw±%="))
    foreign = 8 * latex(words).count("{[}U+")
    return _CHARACTER * (len(words) - narrow + capitals / 2 + foreign) + _NARROW * narrow


def _folded(heading: str) -> list[str]:
    if _points(heading) <= _WIDEST_HEADING:
        return [heading]
    cuts = [place + 1 for place, character in enumerate(heading[:-1]) if character in " :,/"]
    cut = min(cuts, key=lambda place: abs(2 * place - len(heading)), default=len(heading))
    return [part for part in (heading[:cut].strip(), heading[cut:].strip()) if part]


def _widths(sheet: Sheet) -> list[float]:
    widths = []
    for place, column in enumerate(sheet.columns):
        cells = [row[place] for row in sheet.cells]
        texts = [f"{cell.text} ± {cell.spread}" if cell.spread else cell.text for cell in cells]
        widths.append(max(map(_points, [*texts, *_folded(column.header)])))
    return widths


def _width(sheet: Sheet) -> float:
    return sum(min(width, _WIDEST_TEXT) + _GAP for width in _widths(sheet))


def _height(sheet: Sheet) -> int:
    wrapped = (max(_points(cell.text) for cell in row) // _WIDEST_TEXT for row in sheet.cells)
    return len(sheet.cells) + int(sum(wrapped)) + 4


def _blocks(sheet: Sheet) -> Iterator[Sheet]:
    """The sheet, cut into blocks that fit the page. Each repeats the columns that name a row."""
    widths = [min(width, _WIDEST_TEXT) + _GAP for width in _widths(sheet)]
    naming = ("mark", "inducer", "seed", "subset", "kind", "size", "versus", "class", "result")
    first = next((p for p, c in enumerate(sheet.columns) if c.numeric), len(widths))
    names = [p for p, c in enumerate(sheet.columns) if c.key == "size" or p < first]
    names = [p for p in names if sheet.columns[p].key in (*naming, "tags")] or [0]
    blocks = [list(names)]
    rest = [place for place in range(len(widths)) if place not in names]

    def bond(place: int) -> object:
        """What a column shares with those that must stay in its block.

        A score stays with its interval.
        """
        column = sheet.columns[place]
        return column.group or place - column.key.endswith("_low")

    for _, group in groupby(rest, bond):
        places = list(group)
        if blocks[-1] != names and sum(widths[p] for p in blocks[-1] + places) > _PAGE:
            blocks.append(list(names))
        blocks[-1] += places
    for places in blocks:
        yield _with_columns(sheet, [place in places for place in range(len(widths))])


def _with_columns(sheet: Sheet, kept: list[bool]) -> Sheet:
    cells = [list(compress(row, kept)) for row in sheet.cells]
    return replace(sheet, columns=list(compress(sheet.columns, kept)), cells=cells)


def _parts(sheet: Sheet, lines: int) -> Iterator[Sheet]:
    rows = max(len(sheet.cells) * (lines - 4) // (_height(sheet) - 4), 1)
    for start in range(0, len(sheet.cells), rows):
        yield replace(sheet, cells=sheet.cells[start : start + rows])


def _tabular(sheet: Sheet) -> list[str]:
    sides = [
        "r" if column.numeric else f"p{{{_WIDEST_TEXT}pt}}" if width > _WIDEST_TEXT else "l"
        for column, width in zip(sheet.columns, _widths(sheet), strict=True)
    ]
    spreads = sheet.widest_spreads
    rows = [" & ".join(map(_cell, row, spreads, sides)) + r" \\" for row in sheet.cells]
    return [
        rf"\sbox0{{\begin{{tabular}}{{{''.join(sides)}}}",
        r"\toprule",
        *(_groups(sheet) if sheet.has_groups else ()),
        " & ".join(map(_heading, sheet.columns, spreads)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        _FIT,
    ]


def _heading(column: Column, widest_spread: str) -> str:
    first, *rest = map(latex, _folded(column.header))
    side = "c" if widest_spread else "r" if column.numeric else "l"
    heading = rf"\shortstack[{side}]{{{first}\\{rest[0]}}}" if rest else first
    return rf"\multicolumn{{1}}{{c}}{{{heading}}}" if widest_spread else heading


def _groups(sheet: Sheet) -> list[str]:
    headings, rules, start = [], "", 1
    for group, count in sheet.groups:
        headings.append(rf"\multicolumn{{{count}}}{{c}}{{{latex(group)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + count - 1}}}" if group else ""
        start += count
    return [" & ".join(headings) + r" \\", rules]


def _cell(cell: Cell, widest_spread: str, side: str) -> str:
    if side.startswith("p"):
        return rf"\parbox[t]{{\hsize}}{{\raggedright {_prose(cell.text)}\strut}}"
    shown = latex(cell.text)
    if side == "r" and shown.startswith("-"):
        shown = f"$-${shown[1:]}"
    shown = rf"\textbf{{{shown}}}" if cell.is_best else shown
    if cell.spread:
        padding = "0" * (len(widest_spread) - len(cell.spread))
        return rf"{shown} $\pm$ {cell.spread}" + (rf"\phantom{{{padding}}}" if padding else "")
    return rf"{shown}\phantom{{ $\pm$ {widest_spread}}}" if widest_spread and shown else shown
