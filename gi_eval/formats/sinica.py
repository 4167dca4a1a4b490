"""The Sinica Treebank: `#1:1.[1] S(role:NP(role:tag:word|...)|...)#mark(CATEGORY)`."""

import re

from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.builder import BrokenTreeError, OpenTree, ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document, filled_lines

_START = re.compile(rb"^[ \t]*(#\S+[ \t]+)?[A-Z%][^\s()]*\((\w+:[^\s()|]+\()*\w+:\w\S*:", re.M)
_LINE = re.compile(r"(?:#\S+\s+)?(.*?)(?:#\s*([^#()\s]*)\s*(?:\((\w+)\))?)?")
_PIECE = re.compile(r"([^()|]+)(\(?)|([()])")


class Sinica(Format):
    """Sinica trees: S(agent:NP(Head:Nab:owls)|Head:VA:sleep)"""

    example = "#1:1.[1] S(agent:NP(property:VH:小|Head:Nab:貓)|Head:VA:睡)#。(PERIODCATEGORY)\n"

    def recognises(self, head: Head) -> bool:
        # The usual lines start with #, which `head.lines` takes for comments.
        lines = head.data[:4096].strip().split(b"\n")
        return 2 * sum(bool(_START.match(line)) for line in lines) >= sum(map(bool, lines)) > 0

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("sinica", options)
        for name, number, line in filled_lines(documents, b"# "):
            with builder.sentence_at(name, number):
                builder.add(*_tree(line.decode()).finished())
        return builder.build()


def _tree(line: str) -> OpenTree:
    tree, found = OpenTree(), _LINE.fullmatch(line)
    assert found
    for text, opens, bracket in _PIECE.findall(found[1].strip()):
        fields = [field.strip() for field in text.split(":")]
        if bracket == "(" or (not tree.unclosed and (tree.nodes or not opens)):
            raise BrokenTreeError(f"{(text or bracket)[:40]!r} stands outside any phrase")
        if bracket:
            tree.close()
        elif opens:
            tree.open(fields[-1])
        elif len(fields) >= 3 and all(fields):
            tree.add(fields[-1], fields[-2])
        else:
            raise BrokenTreeError(f"expected role:tag:word, found {text[:40]!r}")
    if mark := found[2]:
        tree.add(mark, found[3] or "CATEGORY")
    return tree
