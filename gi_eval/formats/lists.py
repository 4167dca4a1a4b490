"""Trees as nested lists or tuples of words, as Python's `print` or `json.dumps` writes them."""

import ast
import re
from collections.abc import Iterator
from functools import cache, partial

from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import Format, Head, Reading
from gi_eval.formats.shared.builder import (
    TOO_DEEP,
    BrokenTreeError,
    OpenTree,
    ReadOptions,
    TreebankBuilder,
)
from gi_eval.formats.shared.documents import Document, filled_lines
from gi_eval.formats.shared.language_check import require_trees
from gi_eval.runtime import limits

_STRING = r"""u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*\""""
_PIECE = re.compile(rf"({_STRING})|([^\s,])")
_ESCAPE = re.compile(r"\\(.)")
_CLOSING = {"[": "]", "(": ")"}


class NestedLists(Format):
    """Nested Python or JSON lists: [['the', 'owl'], 'slept']"""

    example = "[['the', 'owl'], 'slept']\n"

    def recognises(self, head: Head) -> bool:
        # One line of several flat lists is a whole corpus saved as JSON, not one tree.
        if len(head.lines) == 1 and re.fullmatch(r"\[(\[w+\]){3,}\]", _shape(head.lines[0])):
            return False
        if not re.match(rb"""[\[( ]*u?['"]""", head.lines[0] if head.lines else b""):
            return False
        lists = head.share(lambda line: b"," in line and _is_tree(_shape(line)))
        return lists > 0 and lists + head.share(lambda line: _shape(line) in ("w", "[w]")) > 0.5

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("lists", options)
        is_nested = False
        for name, number, line in filled_lines(documents, b"#"):
            with builder.sentence_at(name, number):
                tree = _tree(line.decode())
                builder.add(*tree.finished())
                is_nested |= len(tree.nodes) > 1
        return builder.build(has_trees=is_nested)

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        read = cache(partial(self.read, documents, options))
        yield lambda: require_trees(read())
        yield read


def _shape(line: bytes) -> str:
    """A line's brackets, with w for each quoted word and ? for any other character.

    >>> _shape(b"[['a', 'b'], 7]")
    '[[ww]?]'
    """
    pieces = _PIECE.findall(line.decode(errors="replace"))
    return "".join("w" if word else other if other in "[]()" else "?" for word, other in pieces)


def _is_tree(shape: str) -> bool:
    return bool(re.fullmatch(r"[\[(][][()w]*[])]", shape)) and "w" in shape


def _tree(line: str) -> OpenTree:
    tree, awaited = OpenTree(), list[str]()
    for string, other in _PIECE.findall(line):
        if not awaited and (tree.words or tree.nodes):
            raise BrokenTreeError("the line goes on after its tree has ended")
        if string:
            tree.add(_word(string))
        elif len(awaited) > limits.TREE_DEPTH:
            raise BrokenTreeError(TOO_DEEP)
        elif other in _CLOSING:
            tree.open()
            awaited.append(_CLOSING[other])
        elif awaited and other == awaited.pop():
            tree.close()
        else:
            raise BrokenTreeError(f"expected a quoted word or a bracket, found {other!r}")
    return tree


def _word(string: str) -> str:
    word = string.removeprefix("u")[1:-1]
    if "\\" in word:
        try:
            # JSON spells a rare character as two surrogates, which the round trip joins.
            escaped = ast.literal_eval(_ESCAPE.sub(_as_in_python, string))
            word = escaped.encode("utf-16", "surrogatepass").decode("utf-16")
        except (SyntaxError, ValueError):
            raise BrokenTreeError(f"the word {string[:40]} has a broken escape") from None
    if not word or re.search("[\0\t\n\r\f\v]", word):
        raise BrokenTreeError("a word is empty, or holds a tab or a line break")
    return word


def _as_in_python(escape: re.Match[str]) -> str:
    if escape[1] not in "/\\'\"bfnrtuUx":
        raise ValueError(escape[0])
    return "/" if escape[1] == "/" else escape[0]
