"""Text that was not made for a parser: raw prose, and a column of a spreadsheet."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise
from statistics import mean, median_high

import regex

from gi_eval.data.notes import Note
from gi_eval.data.treebank import Treebank
from gi_eval.errors import DoubtfulTextError, InputError
from gi_eval.formats.shared.builder import BrokenTreeError, ReadOptions, TreebankBuilder, composed
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural

Rows = list[tuple[int, list[str]]]

_PARAGRAPH = regex.compile(r"(?m)(?:^.*\S.*\n?)+")
_LINE = regex.compile(r".*\S.*")
_CLOSING = r"[\"'\p{Pe}\p{Pf}]*"
_FINAL_STOP = regex.compile(rf"\p{{Sentence_Terminal}}{_CLOSING}$")
_INNER_STOP = regex.compile(rf"\p{{Ll}}{{3}}[.!?]{_CLOSING} +\S|[。！？]{_CLOSING}\w")
# The splitter would leave whatever stands between these in one sentence.
_ENCLOSING = regex.compile(r"[\p{Ps}\p{Pe}\p{Pi}\p{Pf}\"'`\n](?<!\w['’](?=\w))")
# NLTK knows the marks of English only, and not all of their typeset forms.
_OTHER_MARK = regex.compile(r"(?V1)[\p{P}--[\p{ASCII}\p{Hyphen}·׳״]]")
_APOSTROPHE = regex.compile(r"(?<=\w)’(?=\w)")
_CLOSING_MARKS = regex.compile(_CLOSING)
_GOES_ON = regex.compile(r"(?<![!?])\s+\p{Ll}|[,;:]")
_CAPITALISED = regex.compile(r"\W*\p{Lu}")
_JOINED_MARK = regex.compile(
    r"\p{Ll}\p{L}([.!?][\"”]?$|, )|(?<!\S)\p{Ll}{3,}[.!?][\"”]? +\W?\p{Lu}"
)
_FREE_MARK = regex.compile(r"\s[.,!?](\s|$)")
_QUOTES = {"``": '"', "''": '"'}
_LONGEST_ONLY_SENTENCE = 100
_LINES_EXAMINED = 2_000
# A tab comes first, so that it parts a table of one column, whose sentences may hold commas.
_DELIMITERS = "\t,;|"
# A comma between spaces is a token.
_SEPARATOR = regex.compile(r'["\t]|\S[,;|]|[,;|]\S')
_ROWS_ABOVE_HEADER = 20


def read_prose(documents: list[Document], options: ReadOptions, by_line: bool = False) -> Treebank:
    """Raw text, cut into sentences and then into words or characters."""
    builder, unit = TreebankBuilder("prose", options), options.tokenise or "words"
    for document in documents:
        parts = _PARAGRAPH if not by_line and _is_wrapped(document) else _LINE
        for line, tokens in _tokenised(document.text, unit, parts):
            with builder.sentence_at(document.name, line):
                builder.add(tokens)
    found = builder.build(has_trees=False)
    if len(found) == 1 and len(found.words.ids) > _LONGEST_ONLY_SENTENCE:
        raise InputError(
            f"{found.files[0]} is all one sentence, of {len(found.words.ids):,} {unit}; end "
            "each sentence with a full stop, or put it on a line of its own"
        )
    return found


def _is_wrapped(document: Document) -> bool:
    """Whether sentences go on over line breaks. If the file leaves that open, it is refused."""
    lines = [line.strip() for line in document.text.split("\n")[:_LINES_EXAMINED]]
    filled = list(filter(None, lines))
    breaks = [(a, b) for a, b in pairwise(lines) if a and b and not _FINAL_STOP.search(a)]
    if not breaks:
        return False
    ends = sum(bool(_FINAL_STOP.search(line)) for line in filled)
    has_inner_stops = 2 * sum(bool(_INNER_STOP.search(line)) for line in filled) > ends
    starts = [b for a, b in pairwise([".", *filled]) if _FINAL_STOP.search(a)]
    goes_on = mean(after[0].islower() for _, after in breaks) > 0.5
    is_cased = ends > 0 and mean(bool(_CAPITALISED.match(start)) for start in starts) > 0.8
    if not has_inner_stops and not (goes_on and is_cased):
        return False
    if goes_on and is_cased and len(starts) >= 5:
        return True
    width = sorted(map(len, filled))[(len(filled) - 1) * 9 // 10]
    if median_high(len(before) for before, _ in breaks) >= 0.7 * width:
        return True
    if mean(after[0].isupper() for _, after in breaks) > 0.5:
        return False
    raise InputError(
        f"{document.name}, line {lines.index(breaks[0][0]) + 1}: this line has no stop, and its "
        "sentence may or may not go on. Join the lines of each sentence, or add --from text to "
        "end a sentence at every line break"
    )


def is_raw(lines: Sequence[str]) -> bool:
    """Whether stops and commas touch the words, more often than abbreviations explain."""
    lines = [line[:5000] for line in lines[:_LINES_EXAMINED]]
    joined = sum(bool(_JOINED_MARK.search(line)) for line in lines)
    return joined > max(len(lines) / 5, sum(bool(_FREE_MARK.search(line)) for line in lines))


def untokenised(name: str) -> InputError:
    return DoubtfulTextError(
        f"{name} is raw text, whose punctuation touches the words; --tokenise words cuts it into "
        "sentences and words, and --from text splits it at spaces alone"
    )


def _tokenised(text: str, unit: str, parts: regex.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
    """Each sentence's line and tokens. No sentence goes on from one of the `parts` to the next.

    >>> [tokens for _, tokens in _tokenised("Dr. Owl didn’t\\nwake. “Oh!”", "words", _PARAGRAPH)]
    [['Dr.', 'Owl', 'did', "n't", 'wake', '.'], ['“', 'Oh', '!', '”']]
    """
    from nltk.tokenize import NLTKWordTokenizer

    text, line, done = composed(text), 1, 0
    for sentence in chain.from_iterable(map(_sentences, parts.findall(text))):
        start = text.index(sentence, done)
        line, done = line + text.count("\n", done, start), start + len(sentence)
        if len(sentence) > limits.SENTENCE_CHARACTERS:
            raise InputError(
                f"the sentence that starts {sentence[:30]!r} is past the limit of "
                f"{limits.SENTENCE_CHARACTERS:,} characters; part it with stops or blank lines"
            )
        if unit == "characters":
            yield line, characters(sentence)
        else:
            spaced = _OTHER_MARK.sub(r" \g<0> ", _APOSTROPHE.sub("'", sentence))
            words = NLTKWordTokenizer().tokenize(" ".join(spaced.split()))
            yield line, [_QUOTES.get(word, word) for word in words]
        line += sentence.count("\n")


def characters(text: str) -> list[str]:
    return list(regex.findall(r"(?=\S)\X", text))


def _sentences(text: str) -> list[str]:
    """
    >>> _sentences('"Why?" she asked. It cost approx. ten. (Stop. Go.) Done')
    ['"Why?" she asked.', 'It cost approx. ten.', '(Stop.', 'Go.)', 'Done']
    """
    from sentencex import segment

    cuts, done = [0], 0
    for piece in segment("en", _ENCLOSING.sub(" ", text))[:-1]:
        end = _CLOSING_MARKS.match(text, done + len(piece.rstrip())).end()
        done += len(piece)
        # In text with capitals, a small letter after a stop starts no sentence.
        if not (_CAPITALISED.match(text, cuts[-1]) and _GOES_ON.match(text, end)):
            cuts.append(end)
    return [found for a, b in pairwise([*cuts, len(text)]) if (found := text[a:b].strip())]


def read_column(documents: list[Document], options: ReadOptions, is_checked: bool) -> Treebank:
    """One column of a CSV or TSV file: a sentence a cell, unless `tokenise` cuts the cells."""
    builder, empty = TreebankBuilder("csv", options), 0
    for document in documents:
        header, column, rows = _table(document, options.column or "")
        texts = [cell for _, cells in rows[:_LINES_EXAMINED] for cell in cells[column : column + 1]]
        if is_checked and not options.tokenise and is_raw(texts):
            raise untokenised(document.name)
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
                    for _, tokens in _tokenised(cell, options.tokenise, _PARAGRAPH):
                        builder.add(tokens)
                else:
                    builder.add(cell.split())
    note = Note.on_column(f"Left out {plural(empty, 'row')} with an empty cell.")
    return builder.build(has_trees=False, notes=[note] if empty else [])


def is_named_table(document: Document) -> bool:
    return bool(regex.search(r"(?i)\.[ct]sv(\.(gz|bz2|xz))?$", document.name))


def require_no_table(document: Document) -> None:
    """Refuse a CSV or TSV file, unless it starts with a sentence that no header could be."""
    first = document.text.strip().partition("\n")[0].strip()
    is_sentence = _FINAL_STOP.search(first) and not _SEPARATOR.search(first)
    if is_named_table(document) and first and not is_sentence:
        raise DoubtfulTextError(f"{needs_column(document)}; --from text reads each line whole")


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


def _table(document: Document, name: str) -> tuple[list[str], int, Rows]:
    """The header, the place of the column in it, and the rows below it."""
    document.require_size(limits.CSV_BYTES, "a table")
    if not document.text.strip():
        return [], 0, []
    name = composed(name).strip()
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
            if reader.line_num > line and _are_whole_rows(cells, delimiter):
                raise csv.Error("a quotation runs over several rows")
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


def _are_whole_rows(cells: list[str], delimiter: str) -> bool:
    """Whether each line of a quoted row is a row as wide, so that the marks only seem a pair."""
    rows = [line.split(delimiter) for line in delimiter.join(cells).split("\n")]
    are_wide = len(cells) > 1 and all(len(row) == len(cells) for row in rows)
    return are_wide and (delimiter == "\t" or all(row[0].isdigit() for row in rows))


def _cells(cells: list[str]) -> list[str]:
    return [composed(cell).strip() for cell in cells]
