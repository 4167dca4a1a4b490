"""The strings of contests and benchmarks: PAutomaC, SPiCe, Abbadingo, MLRegTest, FLaRe and more."""

import re
from collections.abc import Iterator, Sequence

from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head, Parsed, Reading
from gi_eval.formats.shared.builder import BrokenTreeError, ReadOptions, TreebankBuilder, composed
from gi_eval.formats.shared.documents import Document, filled_lines, split_words
from gi_eval.formats.shared.language_check import require_meant_blanks
from gi_eval.runtime.feedback import plural

_HEADER = re.compile(rb"\d{1,9}\s+\d{1,9}")
_ABBADINGO_LABELS = {b"1": 1, b"+1": 1, b"0": -1, b"-1": 0, b"?": 0}
_ABBADINGO_WRITTEN = {1: 1, -1: 0, 0: -1}
_STAMINA_LABELS = {"+": 1, "-": -1, "?": 0}
_STAMINA_ROW = re.compile(rb"[-+?](\s+\d+)*")
_BRACKETS = re.compile(rb"[][(){}<>\s]+|([][(){}<>]\w+\s*)+")
_BRACKET = re.compile(r"\S\w*")
_FLARE_LABELS = {b"1": 1, b"0": -1}
_MLREGTEST_LABELS = {"TRUE": 1, "FALSE": -1}
_MLREGTEST_ROW = re.compile(rb"(\S+ *\t\s*(?i:true|false)|(\S+ +)?(TRUE|FALSE))")


def _share_with_length(head: Head, column: int) -> float:
    """The fraction of rows under a header in which `column` counts the symbols after it."""
    if len(head.lines) < 2 or not _HEADER.fullmatch(head.lines[0]):
        return 0
    rows = [line.split()[column:] for line in head.lines[1:]]
    return sum(row[:1] == [b"%d" % (len(row) - 1)] for row in rows) / len(rows)


def _announced_rows(document: Document) -> tuple[int, list[tuple[int, list[bytes]]]]:
    """The size of the alphabet, and the numbered rows under the header."""
    lines = [(number, line) for number, line in document.lines() if line]
    if not lines:
        return 0, []
    (start, header), *rows = lines
    where = f"{document.name}, line {start}"
    if not _HEADER.fullmatch(header):
        raise InputError(f"{where}: expected the number of strings and of symbols")
    count, alphabet = map(int, header.split())
    if count != len(rows):
        raise InputError(
            f"{where}: {count} strings are announced, but {len(rows)} follow; "
            "if this line is a string too, use --from text"
        )
    return alphabet, [(number, line.split()) for number, line in rows]


def _after_length(fields: Sequence[bytes]) -> list[str]:
    if not fields or not fields[0].isdigit() or len(fields[0]) > 9:
        raise BrokenTreeError("expected the string's length and then its symbols")
    if (length := int(fields[0])) != len(fields) - 1:
        raise BrokenTreeError(f"the length is {length}, but {len(fields) - 1} symbols follow")
    return [field.decode() for field in fields[1:]]


class Pautomac(Format):
    """PAutomaC and SPiCe strings"""

    example = "2 3\n3 0 2 1\n2 1 1\n"

    def recognises(self, head: Head) -> bool:
        return _share_with_length(head, 0) >= 0.5

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        """The count and the alphabet's size, then each string's length and symbols."""
        builder = TreebankBuilder("pautomac", options)
        for document in documents:
            alphabet, rows = _announced_rows(document)
            for number, fields in rows:
                with builder.sentence_at(document.name, number):
                    builder.add(_symbols(fields, alphabet))
        return builder.build(has_trees=False)


def _symbols(fields: list[bytes], alphabet: int) -> list[str]:
    if not all(field.isdigit() and len(field) <= 9 for field in fields):
        raise BrokenTreeError("expected a length and then symbols, all whole numbers")
    symbols = list(map(int, _after_length(fields)))
    if symbols and max(symbols) >= alphabet:
        raise BrokenTreeError(f"symbol {max(symbols)} is outside the alphabet of {alphabet}")
    return [str(symbol) for symbol in symbols]


class Abbadingo(Format):
    """Abbadingo strings: a header, then label, length and symbols"""

    example = "2 2\n1 3 0 1 1\n0 2 1 0\n"

    def recognises(self, head: Head) -> bool:
        # The row `1 0` is a string in PAutomaC's format too.
        share = _share_with_length(head, 1)
        if share < 0.5 or share <= _share_with_length(head, 0):
            return False
        # Any line of two digits that ends in 0 would pass for an empty string.
        return any(
            len(row) > 2 and row[0] in _ABBADINGO_LABELS for row in map(bytes.split, head.lines)
        )

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("abbadingo", options)
        for document in documents:
            rows = _announced_rows(document)[1]
            labels = {fields[0] for _, fields in rows}
            if b"-1" in labels and b"0" not in labels and labels & {b"1", b"+1"}:
                raise InputError(
                    f"{document.name} has the labels 1 and -1 alone, and in Abbadingo's format -1 "
                    "is unknown; write 0 for a rejected string, or ? for an unknown one"
                )
            for number, (label, *fields) in rows:
                with builder.sentence_at(document.name, number):
                    if label not in _ABBADINGO_LABELS:
                        raise BrokenTreeError(
                            f"the label is {label.decode()[:40]!r}, "
                            "not 1 (accepted), 0 (rejected) or -1 (unknown)"
                        )
                    builder.add(_after_length(fields), label=_ABBADINGO_LABELS[label])
        return builder.build(has_trees=False)

    def write(self, parsed: Parsed) -> Iterator[str]:
        yield f"{len(parsed.words)} {len(parsed.words.vocabulary)}"
        labels = [0] * len(parsed.words) if parsed.labels is None else parsed.labels.tolist()
        for label, length, line in zip(labels, parsed.words.lengths, parsed.lines(), strict=True):
            yield f"{_ABBADINGO_WRITTEN[label]} {length} {line}".rstrip(" ")


class Stamina(Format):
    """StaMinA strings: + 0 1 1"""

    example = "+ 0 1 1\n- 1 0\n"

    def recognises(self, head: Head) -> bool:
        return head.share(_STAMINA_ROW.fullmatch) > 0.9

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("stamina", options)
        for name, number, line in filled_lines(documents, b"#"):
            with builder.sentence_at(name, number):
                sign, *symbols = split_words(line)
                if sign not in _STAMINA_LABELS:
                    raise BrokenTreeError(f"expected +, - or ?, found {sign[:40]!r}")
                builder.add(symbols, label=_STAMINA_LABELS[sign])
        return builder.build(has_trees=False)


class Dyck(Format):
    """Strings of brackets alone, such as Dyck words; a bracket may have an index: (0 )0"""

    example = "( ( ) ) ( )\n[()]\n"

    def recognises(self, head: Head) -> bool:
        # Parsers write these for a sentence that they fail on.
        is_failure = head.share({b"()", b"(())", b"[]"}.__contains__) == 1
        return head.share(_BRACKETS.fullmatch) == 1 and not is_failure

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("dyck", options)
        for document in documents:
            for number, line in document.lines():
                with builder.sentence_at(document.name, number):
                    if line and not _BRACKETS.fullmatch(line):
                        raise BrokenTreeError("expected brackets alone; see --from text")
                    builder.add(_BRACKET.findall(line.decode()))
        return builder.build(has_trees=False)

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        for document in documents:
            require_meant_blanks(document, "dyck")
        return super().readings(documents, options)


class MlRegTest(Format):
    """MLRegTest strings: abba, a tab, then TRUE or FALSE"""

    example = "abba\tTRUE\nbab\tFALSE\n"

    def recognises(self, head: Head) -> bool:
        return head.share(_MLREGTEST_ROW.fullmatch) > 0.5

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("mlregtest", options)
        for name, number, line in filled_lines(documents):
            with builder.sentence_at(name, number):
                *string, label = split_words(line)
                if len(string) > 1 or label.upper() not in _MLREGTEST_LABELS:
                    raise BrokenTreeError("expected a string, a tab, and TRUE or FALSE")
                builder.add(composed("".join(string)), label=_MLREGTEST_LABELS[label.upper()])
        return builder.build(has_trees=False)


def read_flare(documents: list[Document], options: ReadOptions) -> Treebank:
    """Splits of FLaRe (Butoi et al. 2025): each one's `labels.txt`, and then its `main.tok`."""
    builder = TreebankBuilder("flare", options)
    for answers, strings in zip(documents[::2], documents[1::2], strict=True):
        labels = [label for _, _, label in filled_lines([answers])]
        lines = list(strings.lines())
        if not _FLARE_LABELS.keys() >= set(labels):
            raise InputError(f"{answers.name}: expected 1 or 0 on each line")
        if len(lines) != len(labels):
            raise InputError(
                f"{answers.name} has {plural(len(labels), 'label')}, but {strings.name} has "
                f"{plural(len(lines), 'line')}; a blank line there is the empty string"
            )
        for (number, line), label in zip(lines, labels, strict=True):
            with builder.sentence_at(strings.name, number):
                builder.add(split_words(line), label=_FLARE_LABELS[label])
    return builder.build(has_trees=False)
