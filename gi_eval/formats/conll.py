"""Dependencies in columns. Each word with dependents gives the span of its subtree."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import repeat
from typing import cast

from gi_eval.data.treebank import NO_HEAD, NO_TAG, Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head, Parsed, Reading
from gi_eval.formats.shared.builder import Annotated, BrokenTreeError, ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Block, Document, blocks

_DECLARED = re.compile(rb"#\s*global\.columns\s*=(.*)")
_INDEX = re.compile(rb"\d+([-.]\d+)?")
_NUMBER = re.compile(rb"-1|\d{1,4}")
_RANGE_OR_EMPTY_NODE = re.compile(rb"(\d{1,9})(?:-([1-9]\d{0,8})|\.[1-9]\d*)")
# Lines that only part sentences: their markup, and the fence of a block of code.
_BETWEEN = re.compile(rb"\n(</?(s|p|doc|text)\b[^\t\n]*>|```\w*) *(?=\n)")


@dataclass(frozen=True)
class Layout:
    width: int
    word: int
    # The first of these that is not `_` is the tag.
    tags: tuple[int, ...]
    head: int | None
    index: int | None = 0
    # What the file writes for the root's head: 0, or -1 where it counts words from 0.
    root: int = 0
    # Columns of semantic roles follow, as many as the sentence has predicates.
    is_ragged: bool = False
    # How many columns after the head's the relation stands, if the file has that column.
    relation: int | None = 1
    # In CoNLL-2008, the column of the whole word, of which `word` may be one part.
    unsplit: int | None = None

    def has_width(self, fields: list[bytes]) -> bool:
        return len(fields) >= self.width if self.is_ragged else len(fields) == self.width

    def split(self, line: bytes) -> list[bytes]:
        fields = line.split(b"\t")
        return fields if len(fields) == self.width or self.has_width(fields) else line.split()

    def fits(self, line: bytes) -> bool:
        if not self.has_width(fields := self.split(line)):
            return False
        if self.index is not None and not _INDEX.fullmatch(fields[self.index].strip()):
            return False
        if self.unsplit and not fields[self.unsplit].startswith((b"_", fields[self.word])):
            return False
        return self.head is None or bool(_NUMBER.fullmatch(fields[self.head].strip()))


CONLL_U = Layout(10, 1, (3, 4), 6)
# Among those that fit equally well, the first is taken.
_LAYOUTS = (
    CONLL_U,
    *(replace(CONLL_U, width=width) for width in (7, 8, 9)),
    Layout(11, 5, (3, 7), 8, is_ragged=True, unsplit=1),  # CoNLL-2008
    Layout(12, 1, (4, 5), 8, is_ragged=True, relation=2),  # CoNLL-2009
    replace(CONLL_U, width=11, is_ragged=True),
    Layout(7, 1, (3,), 5),  # CoreNLP
    Layout(6, 1, (3,), 4),
    Layout(5, 1, (2,), 3),
    Layout(4, 1, (2,), 3),
    Layout(4, 0, (1,), 2, index=None),  # Malt-TAB
    Layout(3, 0, (1,), 2, index=None),
)


def layout_of(head: Head) -> Layout | None:
    """The columns of a file of dependencies; None if it does not look like one."""
    if declared := _DECLARED.search(head.data[:4096]):
        return _declared(declared[1].split())
    rows = head.lines
    if not any(map(_NUMBER.fullmatch, b" ".join(rows[:20]).split())):
        return None
    widths = Counter(len(row.split(b"\t") if b"\t" in row else row.split()) for row in rows)
    if max(widths.values()) < len(rows) / 2 and min(widths) < 11:
        return None
    possible = [layout for layout in _LAYOUTS if layout.width in widths or layout.is_ragged]
    best = max(possible, key=lambda layout: head.share(layout.fits))
    if head.share(best.fits) < 0.5:
        return _without_heads(head)
    table = [best.split(row) for row in rows if best.fits(row)]
    heads = {int(fields[best.head or 0]) for fields in table}
    if best.width >= CONLL_U.width and b"\t" in rows[0]:
        is_tree = not all(field.isdigit() for field in table[0])
    else:
        has_words = any(_is_word(fields[best.word].strip(), b"\t" in rows[0]) for fields in table)
        is_tree = has_words and min(heads) <= 0 and _heads_stay_inside(head, best)
    return replace(best, root=min(0, *heads)) if is_tree else None


def _is_word(field: bytes, has_tabs: bool) -> bool:
    """Strings of letters and digits can fit a layout by chance."""
    return not field.isdigit() and (has_tabs or len(field) > 1)


def _heads_stay_inside(head: Head, layout: Layout) -> bool:
    """Most words of a sentence have a head in it, and one in a few dozen is a root."""
    inside = total = roots = 0
    for block in re.split(rb"\n\s*\n|</s>", head.data[:20_000]):
        rows = [
            layout.split(line) for line in map(bytes.strip, block.split(b"\n")) if layout.fits(line)
        ]
        heads = [int(fields[layout.head or 0]) for fields in rows]
        counts = layout.index is None or not rows or rows[0][layout.index].strip() in (b"0", b"1")
        inside += counts * sum(number <= len(rows) for number in heads)
        roots += heads.count(min(0, *heads)) if heads else 0
        total += len(rows)
    return inside >= 0.7 * total and roots <= max(0.5 * total, 1)


def _without_heads(head: Head) -> Layout | None:
    """CoNLL's columns with `_` for each head, or damaged ones that the reader will name."""
    for width in (10, 9, 8, 7):
        layout = replace(CONLL_U, width=width)
        unparsed = replace(layout, head=None)
        rows = [layout.split(line) for line in head.lines if unparsed.fits(line)]
        if 2 * sum(row[6].strip() in (b"_", b"-") for row in rows) >= len(head.lines):
            return layout
    return None


def _declared(names: list[bytes]) -> Layout | None:
    """The layout of CoNLL-U Plus, which names its columns."""
    column = {name.decode(errors="replace"): place for place, name in enumerate(names)}
    if "FORM" not in column:
        return None
    tags = tuple(column[name] for name in ("UPOS", "XPOS") if name in column)
    head, index = column.get("HEAD"), column.get("ID")
    relation = column["DEPREL"] - head if head is not None and "DEPREL" in column else None
    return Layout(len(names), column["FORM"], tags, head, index, relation=relation)


class Conll(Format):
    """Dependencies: CoNLL-U, CoNLL-X, and shorter forms down to word, tag and head"""

    example = (
        "1\tthe\t_\tDET\t_\t_\t2\tdet\t_\t_\n"
        "2\towl\t_\tNOUN\t_\t_\t3\tnsubj\t_\t_\n"
        "3\tslept\t_\tVERB\t_\t_\t0\troot\t_\t_\n"
    )

    def recognises(self, head: Head) -> bool:
        return layout_of(head) is not None

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        return _read(documents, options, may_lack_heads=False)

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        yield partial(self.read, documents, options)
        # A parser may leave words without a head. A treebank may not.
        yield partial(_read, documents, options, may_lack_heads=True)

    def write(self, parsed: Parsed) -> Iterator[str]:
        if parsed.heads is None and not parsed.tags:
            raise InputError(
                "the format conll holds heads and tags, and there are neither; "
                "write the brackets with --to ptb or --to jsonl"
            )
        blank = parsed.words.map(lambda _: "_")
        given = parsed.words, parsed.tags or blank, parsed.head_lists(), parsed.relations or blank
        for number, *columns in zip(parsed.ids, *given, strict=True):
            yield f"# sent_id = {number}"
            for index, (word, tag, head, name) in enumerate(zip(*columns, strict=True), 1):
                relation = name if name != "_" else "dep" if head else "root"
                link = "_\t_" if head is None else f"{head}\t{relation}"
                yield f"{index}\t{word}\t_\t{tag}\t_\t_\t{link}\t_\t_"
            yield ""


def _read(documents: list[Document], options: ReadOptions, may_lack_heads: bool) -> Treebank:
    documents = [replace(d, data=_BETWEEN.sub(b"\n", b"\n%b\n" % d.data)[1:]) for d in documents]
    layouts = [layout_of(Head.of(document)) for document in documents]
    usual = next(filter(None, layouts), CONLL_U)
    files = [(document, own or usual) for document, own in zip(documents, layouts, strict=True)]
    has_trees = any(
        layout.head is not None and any(layout.fits(line) for _, line in document.lines())
        for document, layout in files
    )
    builder, needs_heads = TreebankBuilder("conll", options), has_trees and not may_lack_heads
    for document, layout in files:
        for block in blocks(document, layout.fits):
            with builder.sentence_at(document.name, block[0][0]):
                builder.add_annotated(_sentence(block, layout, needs_heads), has_trees)
    return builder.build(has_trees=has_trees)


def _sentence(block: Block, layout: Layout, needs_heads: bool) -> Annotated:
    """Each column is read and checked as a whole, which is quicker than a line at a time."""
    numbers, rows, multiwords = [], [], []
    for number, line in block:
        fields = layout.split(line)
        is_word = layout.index != 0 or fields[0].isdigit()
        if is_word or not (other := _RANGE_OR_EMPTY_NODE.fullmatch(fields[0].strip())):
            if len(fields) != layout.width and not layout.has_width(fields):
                cause = f"expected {layout.width} columns, found {len(fields)}"
                raise BrokenTreeError(cause, number)
            numbers.append(number)
            rows.append(fields)
        elif other[2] and layout.word < len(fields):
            size = int(other[2]) - int(other[1]) + 1
            multiwords.append((len(rows), size, fields[layout.word].strip().decode()))
    if not rows:
        raise BrokenTreeError("the sentence has only ranges and empty nodes, and no word")
    columns, first = list(zip(*rows, strict=False)), 1 + layout.root

    def column(place: int | None) -> list[str]:
        if place is None or place >= len(columns):
            return ["_"] * len(rows)
        text = b"\n".join(columns[place])
        return (
            (b"\n".join(map(bytes.strip, columns[place])) if b" " in text else text)
            .decode()
            .split("\n")
        )

    if layout.index is not None and (given := column(layout.index)) != _numerals(first, len(rows)):
        at = next(at for at, index in enumerate(given) if index != str(first + at))
        raise BrokenTreeError(f"expected word {first + at}, found {given[at][:40]!r}", numbers[at])
    if "" in (words := column(layout.word)):
        raise BrokenTreeError("the word is empty", numbers[words.index("")])
    heads = list(map(_head_places(layout.root, needs_heads), given := column(layout.head)))
    if None in heads:
        at = heads.index(None)
        cause = f"the head of {words[at]!r} is {given[at][:40]!r}, not a number"
        raise BrokenTreeError(cause, numbers[at])
    tags = ["_"] * len(rows)
    for place in layout.tags:
        if "_" in tags:
            tags = [
                new if old == "_" else old for old, new in zip(tags, column(place), strict=True)
            ]
    if layout.unsplit:
        # The first column of tags is of the whole word.
        choices = zip(tags, column(layout.tags[-1]), words, column(layout.unsplit), strict=True)
        tags = [tag if word == whole else of_part for tag, of_part, word, whole in choices]
    surface = words.copy() if multiwords else words
    for start, size, form in multiwords:
        if form and 0 < size <= len(words) - start:
            surface[start : start + size] = [form, *repeat("", size - 1)]
    has_relation = layout.head is not None and layout.relation is not None
    relations = column((layout.head or 0) + (layout.relation or 0) if has_relation else None)
    tags = [NO_TAG if tag == "_" else tag for tag in tags] if "_" in tags else tags
    return Annotated(words, tags, cast(list[int], heads), relations, surface)


@cache
def _numerals(first: int, count: int) -> list[str]:
    return list(map(str, range(first, first + count)))


@cache
def _head_places(root: int, needs_heads: bool) -> Callable[[str], int | None]:
    """A function from a head as it is written to its place in the sentence, or None."""

    @cache
    def place(head: str) -> int | None:
        if (head.isascii() and head.isdigit() and len(head) <= 9) or head == str(root):
            return int(head) - root - 1
        return NO_HEAD if head in ("_", "-") and not needs_heads else None

    return place
