"""Trees with an index, a class or a score beside each, and n-best lists."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from gi_eval.data.notes import Level, Note
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head, Reading
from gi_eval.formats.ptb import Penn
from gi_eval.formats.shared.brackets import BracketedText
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document

_COLUMNS_AFTER = re.compile(rb"(?<=\))([ |]+-?\d+(\.\d+)?(e-?\d+)?| *\t[^()]+)$")
_SCORE = re.compile(rb"-\d.*|\d+\.\d+(e-?\d+)?")
_INDEX_FIELD = re.compile(rb"[!-'*-~]*\d[!-'*-~]*|[|:#!=-]+")
# Words may be columns too, where a tab or a labelled tree shows that they are outside it.
_WORDS_BEFORE = re.compile(rb"[^(]*\t *\(|\w[^\s(]* +\(\s*\(?[A-Z][^\s()]*\s*\(")
_HEADER = re.compile(rb"[^\d()\t]*(\t[^\d()\t]+)+")
_NESTED = re.compile(rb"\([^)]*(\(|$)|\(.*\(.*\)\s*\)$")


class _Line(NamedTuple):
    columns: list[bytes]
    tree: bytes

    @classmethod
    def of(cls, line: bytes) -> "_Line":
        before, bracket, rest = line.partition(b"(")
        fields = before.split()
        are_numbers = all(len(field) < 99 and _INDEX_FIELD.fullmatch(field) for field in fields)
        if not are_numbers and not _WORDS_BEFORE.match(line):
            return cls([], line)
        tree = (bracket + rest if fields else line).rstrip()
        may_go_on = not tree.endswith(b")") and tree.count(b"(") <= tree.count(b")")
        if may_go_on and (after := _COLUMNS_AFTER.search(tree)):
            return cls([*fields, after[0].strip(b" \t|")], tree[: after.start()])
        return cls(fields, tree)

    @property
    def key(self) -> bytes | None:
        """Its index or class."""
        return self.columns[0] if self.columns and not _SCORE.fullmatch(self.columns[0]) else None


class Numbered(Format):
    """An index, a class or a score beside each tree; of an n-best list, the first tree"""

    example = "1\t(S (NP (DT the) (NN owl)) (VBD slept))\n"

    def recognises(self, head: Head) -> bool:
        if b"(" not in head.data:
            return False
        numbered = trees = nested = depth = rows = 0
        # Ids such as #12 make every line look like a comment.
        for line in map(_Line.of, head.lines or head.data.split(b"\n")[:200]):
            if b"(" not in line.tree and b"\t" in line.tree:
                rows += depth <= 0
            elif depth <= 0:
                numbered, depth = numbered + bool(line.columns), 0
                trees += bool(line.tree)
                nested += bool(_NESTED.match(line.tree))
            depth += line.tree.count(b"(") - line.tree.count(b")")
        return numbered >= 0.9 * trees and 2 * nested > trees + rows

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        return next(self.readings(documents, options))()

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        notes: list[Note] = []
        every = [_without_columns(document, notes) for document in documents]
        trees = [_joined(d, lines) for d, lines in zip(documents, every, strict=True)]
        further: list[Note] = []
        best = [_first_parses(d, lines, further) for d, lines in zip(trees, every, strict=True)]
        for read in Penn().readings(best, options):
            yield partial(_renamed, read, notes + further)
        if further:
            yield from (partial(_renamed, read, notes) for read in Penn().readings(trees, options))
        # The numbers may be words after all, outside the brackets of a chunker.
        yield from Penn().readings(documents, options)


def _renamed(read: Reading, notes: list[Note]) -> Treebank:
    trees = read()
    return replace(trees, format="numbered", notes=(*trees.notes, *notes))


def _joined(document: Document, lines: list[_Line]) -> Document:
    return replace(document, data=b"\n".join(line.tree for line in lines))


def _without_columns(document: Document, notes: list[Note]) -> list[_Line]:
    texts = document.data.split(b"\n")
    lines = list(map(_Line.of, texts))
    is_table = any(
        line.key and line.tree and b"\t" in text.partition(b"(")[0]
        for line, text in zip(lines, texts, strict=True)
    )
    depth = 0
    for number, (line, text) in enumerate(zip(lines, texts, strict=True)):
        left_open = depth + text.count(b"(") - text.count(b")")
        if depth and left_open > 0 and text[:1].isspace():
            lines[number] = _Line([], text)
        elif depth and text[:1].isspace():
            lines[number] = _Line([], _COLUMNS_AFTER.sub(b"", text.rstrip()))
        elif not number and _HEADER.fullmatch(text):
            lines[number] = _Line([], b"")
            notes.append(Note("Took the first line for the names of the columns.", Level.RECORD))
        elif is_table and not depth and b"(" not in text and b"\t" in text.lstrip():
            # A row whose tree is one word, or missing, has no brackets.
            *columns, word = text.split(b"\t")
            lines[number] = _Line(columns, word.strip() or b"(())")
        elif is_table and not depth and _has_second_tree(line.tree):
            raise InputError(
                f"{document.name}, line {number + 1}: the row has several columns of trees; "
                "keep one of them"
            )
        depth = max(left_open, 0) if text.strip() else 0
    return lines


def _has_second_tree(row: bytes) -> bool:
    first, _, rest = row.partition(b"\t")
    return b"(" in rest and first.count(b"(") == first.count(b")") > 0


def _first_parses(document: Document, lines: list[_Line], notes: list[Note]) -> Document:
    """The trees without each sentence's further parses, if the whole file is an n-best list."""
    group = _groups(lines)
    starts = [group[number] for number, line in enumerate(lines) if b"(" in line.tree]
    if len(set(starts)) == len(starts):
        return document
    text = BracketedText([document])
    trees = text.read(text.styles()[0], ReadOptions(skip_bad=True))
    words = trees.words.keep_tokens(trees.is_not_trace).keys()
    at = (trees.line - 1).tolist()
    further = [n for n in range(1, len(trees)) if group[at[n]] == group[at[n - 1]]]
    are_copies = all(lines[at[n]].columns and lines[at[n]] == lines[at[n - 1]] for n in further)
    if (
        are_copies
        or len(set(at)) < len(at)
        or any(words[n] != words[n - 1] for n in further if words[n] and words[n - 1])
    ):
        return document
    kept = list(lines)
    for start in (at[n] for n in further):
        depth = 0
        for number in range(start, len(lines)):
            depth += lines[number].tree.count(b"(") - lines[number].tree.count(b")")
            kept[number] = _Line([], b"")
            if depth <= 0:
                break
    notes.append(
        Note.counting(len(further), "tree", "of an n-best list left out: only first parses count.")
    )
    return _joined(document, kept)


def _groups(lines: list[_Line]) -> list[int]:
    """A number for each line, which the parses of one sentence would share."""
    is_blank = [not line.columns and not line.tree.strip() for line in lines]
    has_blocks = sum(not blank for blank, _ in groupby(is_blank)) > 1
    keys = [key for key, _ in groupby(line.key for line in lines if line.key)]
    # Classes come back, and indices do not.
    if not has_blocks and (not keys or len(set(keys)) < len(keys)):
        return list(range(len(lines)))
    groups, key = [0], None
    for line, blank in zip(lines, is_blank, strict=True):
        groups.append(groups[-1] + (blank or line.key not in (None, key)))
        key = line.key or key
    return groups[1:]
