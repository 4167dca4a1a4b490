"""Trees as nested lists or tuples of words, as Python's `print` or `json.dumps` writes them."""

import ast
import re
from collections.abc import Iterator
from functools import cache, partial

from gi_eval.data.spans import NO_LABEL
from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import Format, Head, Reading
from gi_eval.formats.shared.builder import BrokenTreeError, Node, ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document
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
        for document in documents:
            for number, line in document.lines():
                if line and not line.startswith(b"#"):
                    with builder.sentence_at(document.name, number):
                        words, nodes = _tree(line.decode())
                        builder.add(words, None, nodes)
                        is_nested |= len(nodes) > 1
        return builder.build(has_trees=is_nested)

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        read = cache(partial(self.read, documents, options))
        yield lambda: require_trees(read())
        yield read


def _shape(line: bytes) -> str:
    """
    >>> _shape(b"[['a', 'b'], 7]")
    '[[ww]?]'
    """
    pieces = _PIECE.findall(line.decode(errors="replace"))
    return "".join("w" if word else other if other in "[]()" else "?" for word, other in pieces)


def _is_tree(shape: str) -> bool:
    return bool(re.fullmatch(r"[\[(][][()w]*[])]", shape)) and "w" in shape


def _tree(line: str) -> tuple[list[str], list[Node]]:
    words: list[str] = []
    extents: list[list[int]] = []
    unclosed: list[tuple[list[int], str]] = []
    for string, other in _PIECE.findall(line):
        if not unclosed and (words or extents):
            raise BrokenTreeError("the line goes on after its tree has ended")
        if string:
            words.append(_word(string))
        elif len(unclosed) > limits.TREE_DEPTH:
            raise BrokenTreeError(
                f"the tree is nested past the limit of {limits.TREE_DEPTH:,} levels"
            )
        elif other in _CLOSING:
            extents.append([len(words)])
            unclosed.append((extents[-1], _CLOSING[other]))
        elif unclosed and other == unclosed[-1][1]:
            unclosed.pop()[0].append(len(words))
        else:
            raise BrokenTreeError(f"expected a quoted word or a bracket, found {other!r}")
    if unclosed:
        raise BrokenTreeError("unbalanced tree: a bracket is never closed")
    return words, [(range(*extent), NO_LABEL) for extent in extents]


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
