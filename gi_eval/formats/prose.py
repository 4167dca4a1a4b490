"""Text that was not made for a parser: raw prose, and a column of a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, pairwise

import regex

from gi_eval.data.notes import Note
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.shared.builder import BrokenTreeError, ReadOptions, TreebankBuilder, composed
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural

Rows = list[tuple[int, list[str]]]

# Punkt's trained models are a download, so it is told only these.
_ABBREVIATIONS = "mr mrs ms dr prof st jr sr vs cf e.g i.e u.s a.m p.m"
# NLTK gives up on a huge text, so after 1,000 lines one that ends a sentence ends a paragraph too.
_LINE, _CLEAR_END = r"^.*\S.*\n?", r"(?:\s|\b\p{Ll}{3,})[.!?][ \t]*\n"
_PARAGRAPH = regex.compile(rf"(?m)(?:{_LINE}){{1,1000}}(?:(?<!{_CLEAR_END}){_LINE})*")
_STOP = regex.compile(r"(?V1)[.!?]\W*(\s|$)|[\p{Sentence_Terminal}--[.!?]]")
# NLTK knows the marks of English only, and not all of their typeset forms.
_OTHER_STOP = regex.compile(r"(?V1)[\p{Sentence_Terminal}--[.!?]]++[\p{Pe}\p{Pf}]*+\K")
_OTHER_MARK = regex.compile(r"(?V1)[\p{P}--[\p{ASCII}\p{Hyphen}·׳״]]")
_APOSTROPHE = regex.compile(r"(?<=\w)’(?=\w)")
# As in: "Why?" she asked.
_SPEECH_GOES_ON = regex.compile(r"(?<=[?!][\"'”’»])\s+\p{Ll}")
_JOINED_STOP = regex.compile(r"\w\w[.!?]\W*$")
_QUOTES = {"``": '"', "''": '"'}
_LONGEST_ONLY_SENTENCE = 100
# A tab comes first, so that it parts a table of one column, whose sentences may hold commas.
_DELIMITERS = "\t,;|"
_ROWS_ABOVE_HEADER = 20


def read_prose(documents: list[Document], options: ReadOptions) -> Treebank:
    """Raw text, cut into sentences and then into words or characters."""
    builder, unit = TreebankBuilder("prose", options), options.tokenise or "words"
    for document in documents:
        for line, tokens in _tokenised(document.text, unit):
            with builder.sentence_at(document.name, line):
                builder.add(tokens)
    note = Note.on_column(
        f"Cut the text into sentences and {unit}; a single line break ends no sentence."
    )
    found = builder.build(has_trees=False, notes=[note])
    if len(found) == 1 and len(found.words.ids) > _LONGEST_ONLY_SENTENCE:
        raise InputError(
            f"{found.files[0]} is all one sentence, of {len(found.words.ids):,} {unit}; end "
            "each sentence with a full stop, or put it on a line of its own"
        )
    return found


def _tokenised(text: str, unit: str) -> Iterator[tuple[int, list[str]]]:
    """Each sentence's line and tokens. In a paragraph without any stop, each line is a sentence.

    >>> [tokens for _, tokens in _tokenised("Dr. Owl didn’t\\nwake. “Oh!”", "words")]
    [['Dr.', 'Owl', 'did', "n't", 'wake', '.'], ['“', 'Oh', '!', '”']]
    """
    text, line, done = composed(text), 1, 0
    sentences_of, words_of = _tokenisers()
    for paragraph in _PARAGRAPH.finditer(text):
        part = paragraph[0]
        for run in _OTHER_STOP.split(part) if _STOP.search(part) else part.split("\n"):
            if len(run) > limits.PARAGRAPH_CHARACTERS:
                raise InputError(
                    f"the paragraph that starts {run[:30]!r} is past the limit of "
                    f"{limits.PARAGRAPH_CHARACTERS:,} characters; part it with blank lines"
                )
            for sentence in filter(None, map(str.strip, sentences_of(run))):
                start = text.index(sentence, done)
                line, done = line + text.count("\n", done, start), start + len(sentence)
                if unit == "characters":
                    yield line, regex.findall(r"(?=\S)\X", sentence)
                else:
                    spaced = _OTHER_MARK.sub(r" \g<0> ", _APOSTROPHE.sub("'", sentence))
                    words = words_of(" ".join(spaced.split()))
                    yield line, [_QUOTES.get(word, word) for word in words]
                line += sentence.count("\n")


@cache
def _tokenisers() -> tuple[Callable[[str], list[str]], Callable[[str], list[str]]]:
    from nltk.tokenize import NLTKWordTokenizer
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    punkt = PunktSentenceTokenizer(parameters)

    def sentences_of(text: str) -> list[str]:
        ends = [end for _, end in punkt.span_tokenize(text) if not _SPEECH_GOES_ON.match(text, end)]
        return [text[begin:end] for begin, end in pairwise([0, *ends])]

    return sentences_of, NLTKWordTokenizer().tokenize


def read_column(documents: list[Document], options: ReadOptions) -> Treebank:
    """One column of a CSV or TSV file: a sentence a cell, unless `tokenise` cuts the cells."""
    builder, empty, joined = TreebankBuilder("csv", options), 0, 0
    for document in documents:
        header, column, rows = _table(document, options.column)
        for line, cells in rows:
            if cells == header or not any(cells):
                continue
            with builder.sentence_at(document.name, line):
                if any(cells[len(header) :]):
                    raise BrokenTreeError(
                        f"the row has {len(cells)} cells and the header {len(header)}; a cell "
                        "that holds the separator needs quotation marks"
                    )
                if not (cell := "".join(cells[column : column + 1])):
                    empty += 1
                elif options.tokenise:
                    for _, tokens in _tokenised(cell, options.tokenise):
                        builder.add(tokens)
                else:
                    builder.add(cell.split())
                    joined += bool(_JOINED_STOP.search(cell))
    notes = [Note(f"Left out {plural(empty, 'row')} with an empty cell.")] if empty else []
    if joined:
        count = plural(joined, "cell")
        notes.append(
            Note(f"A stop is joined to the last word of {count}; --tokenise words parts them.")
        )
    return builder.build(has_trees=False, notes=notes)


def is_named_table(document: Document) -> bool:
    return bool(regex.search(r"(?i)\.[ct]sv(\.(gz|bz2|xz))?$", document.name))


def columns_of(document: Document) -> list[str]:
    """The header under the separator that gives most of the first rows one width above 1."""
    best, header = 0, document.text.strip().split("\n", 1)[:1]
    for delimiter in _DELIMITERS:
        with suppress(InputError):
            rows = [cells for _, cells in _rows(document, delimiter, 200) if any(cells)]
            widths = [len(cells) for cells in rows]
            width = max(widths, key=widths.count, default=0)
            if width > 1 and widths.count(width) > max(best, len(rows) / 2):
                full = (cells for cells in rows if sum(map(bool, cells)) > 1)
                best, header = widths.count(width), next(full, rows[0])
    return [name for name in header if name]


def needs_column(document: Document, lacking: str | None = None) -> InputError:
    cause = f"has no column {lacking!r}" if lacking else "is a table"
    names = ", ".join(name[:40] for name in columns_of(document)[:30])
    return InputError(f"{document.name} {cause}; name one of its columns with --column: {names}")


def _table(document: Document, name: str | None) -> tuple[list[str], int, Rows]:
    """The header, the place of the column in it, and the rows below it."""
    document.require_size(limits.CSV_BYTES, "a table")
    if not document.text.strip():
        return [], 0, []
    if name is None and len(columns_of(document)) != 1:
        raise needs_column(document)
    name = composed(name or columns_of(document)[0]).strip()
    headers = []
    for delimiter in _DELIMITERS:
        # Line by line, so that a fault further down is not taken for a wrong separator.
        for number, line in enumerate(document.text.split("\n")[:_ROWS_ABOVE_HEADER], 1):
            cells = _cells(next(csv.reader([line[:50_000]], delimiter=delimiter), []))
            same = [n for n, cell in enumerate(cells) if cell.casefold() == name.casefold()]
            if places := [n for n in same if cells[n] == name] or same:
                headers.append((cells, places, number, delimiter))
    if not headers:
        raise needs_column(document, name)
    header, places, number, delimiter = max(headers, key=lambda found: len(found[0]))
    if len(places) > 1:
        raise InputError(f"{document.name} has {len(places)} columns called {name!r}")
    return header, places[0], [row for row in _rows(document, delimiter) if row[0] > number]


def _rows(document: Document, delimiter: str, most: int | None = None) -> Rows:
    """The line and the cells of each row."""
    lines = io.StringIO(document.text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: Rows = []
    line = 1
    try:
        for cells in islice(reader, most):
            rows.append((line, _cells(cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        if delimiter != "\t":
            raise InputError(
                f"{document.name}, line {line}: the quotation marks of this row are not those of "
                f"a CSV file ({error})"
            ) from None
        # Most programs write tabs without quoting, so the marks belong to the text.
        plain = islice(document.text.split("\n"), most)
        return [(number, _cells(row.split("\t"))) for number, row in enumerate(plain, 1)]
    return rows


def _cells(cells: list[str]) -> list[str]:
    return [composed(cell).strip() for cell in cells]
