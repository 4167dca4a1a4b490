"""Alpino and TIGER XML. Both are read by word position, since a phrase may have a gap."""

import re
from abc import abstractmethod
from pathlib import PurePath
from typing import NoReturn
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat

from gi_eval.data.spans import NO_LABEL
from gi_eval.data.treebank import NO_TAG, Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.builder import (
    TOO_DEEP,
    BrokenTreeError,
    OpenTree,
    ReadOptions,
    Tree,
    TreebankBuilder,
    in_word_order,
    phrases,
)
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime import limits


class _XmlFormat(Format):
    # The format's name, the element that holds a sentence, and the one that holds its tree.
    name: str
    sentence_tag: str
    tree_tag: str

    @abstractmethod
    def tree(self, root: Element) -> Tree: ...

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder(self.name, options)
        for document in documents:
            _Reader(self, document, builder, documents).run()
        return builder.build()


class _Reader:
    """Reads one file, a tree at a time. Unlike ElementTree's parser, expat knows its line."""

    def __init__(
        self, kind: _XmlFormat, document: Document, builder: TreebankBuilder, corpus: list[Document]
    ) -> None:
        self._kind, self._document, self._builder, self._corpus = kind, document, builder, corpus
        self._parser = expat.ParserCreate("utf-8")
        self._data = document.data.lstrip()
        self._lines_skipped = document.data.count(b"\n", 0, len(document.data) - len(self._data))
        self._unclosed: list[Element] = []
        # Where the sentence's tree starts; 0 while it has none.
        self._tree_line = 0

    def run(self) -> None:
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.EntityDeclHandler = lambda *_: self._refuse("entity declarations are not read")
        try:
            self._parser.Parse(self._data, True)
        except expat.ExpatError as error:
            self._refuse(f"broken XML: {expat.ErrorString(error.code)}")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._unclosed) == limits.TREE_DEPTH:
            self._refuse(TOO_DEEP)
        if tag == "edge" and self._unclosed and all(each.tag != "nt" for each in self._unclosed):
            self._refuse("an edge starts at a word; dependencies are read from CoNLL files only")
        if self._unclosed:
            self._unclosed.append(SubElement(self._unclosed[-1], tag, attributes))
        elif tag == self._kind.tree_tag:
            self._unclosed, self._tree_line = [Element(tag, attributes)], self._line
        elif tag == "subcorpus" and (external := attributes.get("external")):
            name = re.split(r"[:/\\]", external)[-1]
            if not any(PurePath(each.name).name.startswith(name) for each in self._corpus):
                self._refuse(
                    f"a part of the corpus is in the external subcorpus {name!r}; "
                    "give the folder that holds all its files"
                )

    def _end(self, tag: str) -> None:
        if self._unclosed:
            element = self._unclosed.pop()
            if not self._unclosed:
                with self._builder.sentence_at(self._document.name, self._tree_line):
                    self._builder.add(*self._kind.tree(element))
        elif tag == self._kind.sentence_tag:
            with self._builder.sentence_at(self._document.name, self._line):
                if not self._tree_line:
                    raise BrokenTreeError("the sentence has no tree")
            self._tree_line = 0

    @property
    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines_skipped

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self._document.name}, line {self._line}: {cause}") from None


class Alpino(_XmlFormat):
    """Alpino XML"""

    name, sentence_tag, tree_tag = "alpino", "alpino_ds", "node"
    example = (
        '<alpino_ds><node cat="top"><node cat="np"><node begin="0" pos="det" word="de"/>'
        '<node begin="1" pos="noun" word="uil"/></node><node begin="2" pos="verb" word="sliep"/>'
        "</node></alpino_ds>"
    )

    def recognises(self, head: Head) -> bool:
        return head.data.lstrip().startswith(b"<") and bool(
            re.search(rb"<alpino|<node\b[^<>]*\sword\s*=", head.data)
        )

    def tree(self, root: Element) -> Tree:
        tree = OpenTree()
        # None marks the end of a phrase.
        waiting: list[Element | None] = [root]
        while waiting:
            if (node := waiting.pop()) is None:
                tree.close()
                continue
            if node.tag == "node" and "word" in node.attrib:
                tree.add(node.attrib["word"], node.get("pos") or node.get("pt", NO_TAG))
            elif node.tag == "node":
                tree.open("TOP" if node.get("cat") == "top" else node.get("cat", NO_LABEL))
                waiting.append(None)
            waiting += reversed(node)
        try:
            begins = [int(n.attrib["begin"]) for n in root.iter("node") if "word" in n.attrib]
        except (KeyError, ValueError):
            raise BrokenTreeError("a word has no number as its begin") from None
        if not all(map(str.strip, tree.words)):
            raise BrokenTreeError("a word is empty")
        return in_word_order(tree.finished(), begins)


class Tiger(_XmlFormat):
    """TIGER XML"""

    name, sentence_tag, tree_tag = "tiger", "s", "graph"
    example = (
        '<corpus><s><graph><terminals><t id="1" word="die" pos="ART"/>'
        '<t id="2" word="Eule" pos="NN"/><t id="3" word="schlief" pos="VVFIN"/></terminals>'
        '<nonterminals><nt id="500" cat="NP"><edge idref="1"/><edge idref="2"/></nt>'
        "</nonterminals></graph></s></corpus>"
    )

    def recognises(self, head: Head) -> bool:
        return head.data.lstrip().startswith(b"<") and (
            b"<terminals" in head.data or b"<subcorpus" in head.data
        )

    def tree(self, root: Element) -> Tree:
        leaves, inner = list(root.iter("t")), list(root.iter("nt"))
        edges = [(n, edge) for n, nt in enumerate(inner, len(leaves)) for edge in nt.iter("edge")]
        words = [leaf.get("word", leaf.get("form", "")).strip() for leaf in leaves]
        if not all(words):
            raise BrokenTreeError("a terminal has no word")
        number = {item.get("id"): place for place, item in enumerate(leaves + inner)}
        if len(number) < len(leaves) + len(inner):
            raise BrokenTreeError("two nodes have the same id")
        parents = [-1] * len(number)
        for parent, edge in edges:
            if (child := edge.get("idref", "")) not in number:
                raise BrokenTreeError(f"an edge leads to {child[:40]!r}, which does not exist")
            if parents[number[child]] not in (-1, parent):
                raise BrokenTreeError(f"the node {child[:40]!r} has two parents")
            parents[number[child]] = parent
        labels = ["TOP" if nt.get("cat") == "VROOT" else nt.get("cat", NO_LABEL) for nt in inner]
        tags = [leaf.get("pos", NO_TAG) for leaf in leaves]
        return words, tags, phrases(len(words), parents, labels)
