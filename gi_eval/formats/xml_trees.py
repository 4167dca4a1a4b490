"""Alpino and TIGER XML. Both are read by word position, since a phrase may have a gap."""

import re
from abc import ABC, abstractmethod
from functools import partial
from pathlib import PurePath
from typing import NoReturn
from xml.parsers import expat

from gi_eval.data.spans import NO_LABEL
from gi_eval.data.treebank import NO_TAG, Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.builder import (
    BrokenTreeError,
    ReadOptions,
    TreebankBuilder,
    phrases,
    ranks,
    require_modest,
)
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime import limits

Attributes = dict[str, str]
_WESTERN = re.compile("utf.*|.*8859.?15?|latin.?1|.*1252|.*ascii", re.IGNORECASE)


class XmlReader(ABC):
    def __init__(self, document: Document, builder: TreebankBuilder) -> None:
        self.name, self.builder = document.name, builder
        self.has_tree = False
        # The line and name of each file that this one includes.
        self.included: list[tuple[int, str]] = []
        self._parser = expat.ParserCreate("utf-8")
        self._parser.XmlDeclHandler = partial(self._check_encoding, document.encoding)
        self._data = document.data.lstrip()
        self._lines_skipped = document.data.count(b"\n", 0, len(document.data) - len(self._data))

    @classmethod
    def read_all(cls, documents: list[Document], builder: TreebankBuilder) -> Treebank:
        for document in documents:
            reader = cls(document, builder)
            reader._run()
            for line, name in reader.included:
                if not any(PurePath(each.name).name.startswith(name) for each in documents):
                    raise InputError(
                        f"{document.name}, line {line}: a part of the corpus is in the external "
                        f"subcorpus {name!r}; give the folder that holds all its files"
                    )
        return builder.build()

    def _run(self) -> None:
        self._parser.StartElementHandler = self.start
        self._parser.EndElementHandler = self.end
        self._parser.EntityDeclHandler = lambda *_: self.refuse("entity declarations are not read")
        try:
            self._parser.Parse(self._data, True)
        except expat.ExpatError as error:
            self.refuse(f"broken XML: {expat.ErrorString(error.code)}")

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines_skipped

    def end_record(self) -> None:
        """A sentence without a tree is counted, like a broken one."""
        with self.builder.sentence_at(self.name, self.line):
            if not self.has_tree:
                raise BrokenTreeError("the sentence has no tree")
        self.has_tree = False

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self.name}, line {self.line}: {cause}") from None

    def _check_encoding(self, used: str | None, _: str, declared: str | None, __: int) -> None:
        if used == "cp1252" and declared and not _WESTERN.fullmatch(declared):
            self.refuse(f"the file says that it is in {declared}; give --encoding {declared}")

    @abstractmethod
    def start(self, element: str, attributes: Attributes) -> None: ...

    @abstractmethod
    def end(self, element: str) -> None: ...


class Alpino(Format):
    """Alpino XML"""

    example = (
        '<alpino_ds><node cat="top"><node cat="np"><node begin="0" pos="det" word="de"/>'
        '<node begin="1" pos="noun" word="uil"/></node><node begin="2" pos="verb" word="sliep"/>'
        "</node></alpino_ds>"
    )

    def recognises(self, head: Head) -> bool:
        return head.data.lstrip().startswith(b"<") and bool(
            re.search(rb"<alpino|<node\b[^<>]*\sword\s*=", head.data)
        )

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        return _AlpinoReader.read_all(documents, TreebankBuilder("alpino", options))


class _AlpinoReader(XmlReader):
    def __init__(self, document: Document, builder: TreebankBuilder) -> None:
        super().__init__(document, builder)
        self._leaves: list[Attributes] = []
        # Each phrase is [first leaf, leaf after its last] and its category.
        self._phrases: list[tuple[list[int], str]] = []
        self._open: list[list[int]] = []
        self._tree_line = 0

    def start(self, element: str, attributes: Attributes) -> None:
        if element != "node":
            return
        if not self._open:
            self._leaves, self._phrases, self._tree_line = [], [], self.line
        if len(self._open) == limits.TREE_DEPTH:
            self.refuse(f"the tree is nested past the limit of {limits.TREE_DEPTH:,} levels")
        self._open.append([len(self._leaves)])
        if "word" in attributes:
            self._leaves.append(attributes)
        else:
            self._phrases.append((self._open[-1], attributes.get("cat", NO_LABEL)))

    def end(self, element: str) -> None:
        if element == "alpino_ds":
            self.end_record()
        if element != "node":
            return
        self.has_tree = True
        self._open.pop().append(len(self._leaves))
        if not self._open:
            with self.builder.sentence_at(self.name, self._tree_line):
                self._add_tree()

    def _add_tree(self) -> None:
        require_modest(len(self._leaves))
        try:
            begins = [int(leaf["begin"]) for leaf in self._leaves]
        except (KeyError, ValueError):
            raise BrokenTreeError("a word has no number as its begin") from None
        if not all(leaf["word"].strip() for leaf in self._leaves):
            raise BrokenTreeError("a word is empty")
        places = ranks(begins)
        leaves = sorted(self._leaves, key=lambda leaf: int(leaf["begin"]))
        self.builder.add(
            [leaf["word"] for leaf in leaves],
            [leaf.get("pos") or leaf.get("pt", NO_TAG) for leaf in leaves],
            [
                (sorted(places[first:stop]), "TOP" if category == "top" else category)
                for (first, stop), category in self._phrases
            ],
        )


class Tiger(Format):
    """TIGER XML"""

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

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        return _TigerReader.read_all(documents, TreebankBuilder("tiger", options))


class _TigerReader(XmlReader):
    def __init__(self, document: Document, builder: TreebankBuilder) -> None:
        super().__init__(document, builder)
        self._begin_graph()

    def _begin_graph(self) -> None:
        self._leaves: list[Attributes] = []
        self._phrases: list[Attributes] = []
        # Each edge is the number of a phrase and the id of its child.
        self._edges: list[tuple[int, str]] = []
        self._in_phrase = False
        self._tree_line = self.line

    def start(self, element: str, attributes: Attributes) -> None:
        if element == "graph":
            self._begin_graph()
        elif element == "subcorpus" and (external := attributes.get("external")):
            self.included.append((self.line, re.split(r"[:/\\]", external)[-1]))
        elif element == "t":
            self._leaves.append(attributes)
        elif element == "nt":
            self._phrases.append(attributes)
            self._in_phrase = True
        elif element == "edge" and self._in_phrase:
            self._edges.append((len(self._phrases) - 1, attributes.get("idref", "")))
        elif element == "edge" and self._leaves:
            self.refuse("an edge starts at a word; dependencies are read from CoNLL files only")

    def end(self, element: str) -> None:
        if element == "nt":
            self._in_phrase = False
        elif element == "s":
            self.end_record()
        elif element == "graph":
            self.has_tree = True
            with self.builder.sentence_at(self.name, self._tree_line):
                self._add_tree()
            self._begin_graph()

    def _add_tree(self) -> None:
        words = [leaf.get("word", leaf.get("form", "")).strip() for leaf in self._leaves]
        if not all(words):
            raise BrokenTreeError("a terminal has no word")
        items = [*self._leaves, *self._phrases]
        number = {item.get("id"): place for place, item in enumerate(items)}
        if len(number) < len(items):
            raise BrokenTreeError("two nodes have the same id")
        parents = [-1] * len(items)
        for phrase, child in self._edges:
            if child not in number:
                raise BrokenTreeError(f"an edge leads to {child[:40]!r}, which does not exist")
            if parents[number[child]] not in (-1, len(words) + phrase):
                raise BrokenTreeError(f"the node {child[:40]!r} has two parents")
            parents[number[child]] = len(words) + phrase
        labels = [phrase.get("cat", NO_LABEL) for phrase in self._phrases]
        labels = ["TOP" if label == "VROOT" else label for label in labels]
        tags = [leaf.get("pos", NO_TAG) for leaf in self._leaves]
        self.builder.add(words, tags, phrases(len(words), parents, labels))
