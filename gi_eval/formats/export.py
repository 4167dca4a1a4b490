"""NEGRA's export format, versions 3 and 4: each word and phrase names its parent."""

import re
from collections.abc import Iterator

from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.builder import (
    BrokenTreeError,
    ReadOptions,
    Tree,
    TreebankBuilder,
    phrases,
)
from gi_eval.formats.shared.documents import Block, Document, split_words

_START = re.compile(rb"#(BOS\s+\w|BOT\s+[A-Z]|FORMAT\s+\d)")
_PHRASE = re.compile("#[0-9]{3,}")
_COMMENT = re.compile(rb"(\s\d*)%%.*")


class Export(Format):
    """NEGRA export: #BOS, a line for each word and phrase, #EOS"""

    example = (
        "#BOS 1\ndie\tART\t--\tNK\t500\nEule\tNN\t--\tNK\t500\nschlief\tVVFIN\t--\tHD\t501\n"
        "#500\tNP\t--\tSB\t501\n#501\tS\t--\t--\t0\n#EOS 1\n"
    )

    def recognises(self, head: Head) -> bool:
        return bool(_START.search(head.data)) and (b"#EO" in head.data or b"\t" in head.data)

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("export", options)
        for document in documents:
            for block in _blocks(document):
                with builder.sentence_at(document.name, block[0][0]):
                    builder.add(*_tree(block))
        return builder.build()


def _blocks(document: Document) -> Iterator[Block]:
    """The lines of each sentence. The tables of tags between #BOT and #EOT are passed over."""
    block: Block = []
    in_table = False
    for number, line in document.lines():
        if line.startswith((b"#BOT", b"#EOT", b"#BOS")):
            in_table = line.startswith(b"#BOT")
        if in_table or not line or line.startswith((b"%%", b"#EOT", b"#FORMAT")):
            continue
        if block and line.startswith(b"#BOS"):
            yield block
            block = []
        block.append((number, line))
        if line.startswith(b"#EOS"):
            yield block
            block = []
    if block:
        yield block


def _tree(block: Block) -> Tree:
    if not block[0][1].startswith(b"#BOS") or not block[-1][1].startswith(b"#EOS"):
        raise BrokenTreeError("a sentence must start with #BOS and end with #EOS")
    lines = [(number, _COMMENT.sub(rb"\1", line)) for number, line in block[1:-1]]
    # A phrase's line has no word with a space, so it shows whether there is a column of lemmas.
    last = split_words(lines[-1][1]) if lines else [""]
    lemmas = 1 - len(last) % 2 if _PHRASE.fullmatch(last[0]) else None
    rows = [_row(number, line, lemmas) for number, line in lines]
    leaves = [row for row in rows if not _PHRASE.fullmatch(row[0])]
    inner = [row for row in rows if _PHRASE.fullmatch(row[0])]
    place = {"0": -1} | {name[1:]: len(leaves) + n for n, (name, _, _) in enumerate(inner)}
    if len(place) <= len(inner):
        raise BrokenTreeError("two phrases have the same number")
    for name, _, parent in rows:
        if parent not in place:
            raise BrokenTreeError(f"the parent of {name!r} is {parent!r}, which does not exist")
    parents = [place[parent] for _, _, parent in leaves + inner]
    labels = ["TOP" if label == "VROOT" else label for _, label, _ in inner]
    words, tags = ([row[column] for row in leaves] for column in (0, 1))
    return words, tags, phrases(len(leaves), parents, labels)


def _row(number: int, line: bytes, expected: int | None) -> tuple[str, str, str]:
    """The word, tag and parent. Version 4 adds a lemma, and secondary edges come in pairs."""
    fields = [field.strip().decode() for field in line.split(b"\t") if field.strip()]
    lemmas = 1 - len(fields) % 2
    # Only a word or a lemma holds a space. Elsewhere it parts two columns.
    spaced = any(" " in field for field in fields[1 + lemmas :])
    if len(fields) < 5 or spaced or expected not in (None, lemmas):
        fields = split_words(line)
    if len(fields) < 5:
        raise BrokenTreeError(f"expected at least 5 columns, found {len(fields)}", number)
    lemmas = 1 - len(fields) % 2
    return fields[0], fields[1 + lemmas], fields[4 + lemmas]
