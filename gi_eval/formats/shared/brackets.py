"""Bracketed trees: Penn style, Penn style with lemmas, and bare."""

import re
from dataclasses import replace

import numpy as np

from gi_eval.data import arrays, treebank
from gi_eval.data.arrays import Ints
from gi_eval.data.notes import Level, Note
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import TYPED_DEPENDENCY
from gi_eval.formats.shared import bracket_scan as scanner
from gi_eval.formats.shared.bracket_scan import CLOSE, FILE_END, OPEN
from gi_eval.formats.shared.builder import TOO_DEEP, ReadOptions, broken_tree, composed
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime import limits

_LEAF_WORDS = {"bare": 0, "ptb": 1, "ptb-lemma": 2}
_COMMENT_STARTS = ("#", "%", ";", "//", "*", "<", "==", "--")
_SGML_BEFORE_TREE = re.compile(rb"\n(?:<[^<>\n]*>[ \t]*)+(?=\()")
_COMMENT_START = re.compile(rb"/~?\*\s")
_COMMENT_BLOCK = re.compile(rb"\n[ \t]*/~?\*\s[^\0]*?\*~?/")
_FEATURES = re.compile("(?<=.)##.*##$")
# Some parsers leave brackets as they are where they are words or tags: `(-LRB- ()`, `($( ")`.
_BRACKET_LEAF = re.compile(rb"\((?!TOP|ROOT|S1)([^\s()]+|\$?\(|\))[ \t]+([()])\)|\((\$\()\s")
_NOTHING_READ = "; no tree could be read, so check the notation, which --from names"
_CAUSES = {
    scanner.UNCLOSED: "unbalanced tree: a bracket is never closed",
    scanner.EXTRA_CLOSE: "unbalanced tree: a closing bracket too many",
    scanner.STRAY_TEXT: "the text {!r} stands outside any tree",
    scanner.NO_WORD: "the tag {!r} has no word",
    scanner.TOO_DEEP: TOO_DEEP,
}
_TOKENS_EXAMINED = 20_000
_NAMES = {"(": "LRB", ")": "RRB", " ": "SPC"}
_CHARACTERS = {name: character for character, name in _NAMES.items()}
_NEEDS_ESCAPE = re.compile("[() ]|-(?:LRB|RRB|SPC)")
_ESCAPED = re.compile(r"-(LRB|RRB|SPC)([-\\])")
_BRACKET_TAGS = ("-LRB-", "-RRB-")


class BracketedText:
    """Several files of brackets, which can be read in more than one way."""

    def __init__(self, documents: list[Document]) -> None:
        self._files = tuple(document.name for document in documents)
        self._lines_before = arrays.offsets_of([d.data.count(b"\n") + 1 for d in documents[:-1]])
        data = b"".join(part for d in documents for part in (b"\n", d.data, b"\0"))
        if b"<" in data and b"\n<" in data:
            data = _SGML_BEFORE_TREE.sub(b"\n", data)
        if any(_COMMENT_START.search(document.data, 0, 4096) for document in documents):
            data = _COMMENT_BLOCK.sub(lambda found: b"\n" * found[0].count(b"\n"), data)
        if any(TYPED_DEPENDENCY.search(document.data, 0, 2**14) for document in documents):
            data = TYPED_DEPENDENCY.sub(b"", data)
        self._documents = documents
        self._tokens, symbols = scanner.tokenize(data)
        self._symbols = composed(symbols).split(" ")[:-1]

    def styles(self) -> list[str]:
        """The formats that the text may have, the likeliest first."""
        return likely_styles(self._tokens, self._symbols)

    def read(self, format_name: str, options: ReadOptions) -> Treebank:
        return with_vocabulary(self.draft(format_name, options))

    def draft(self, format_name: str, options: ReadOptions) -> Treebank:
        """The trees, whose words still point into the list of all symbols, in no order.

        Sorting a vocabulary is slow, so a dialect that changes the words does it once, afterwards.
        """
        found = self._scan(format_name, margin_starts_tree=True)
        if len(found.faults) and format_name != "bare" and (escaped := self._escaped()):
            faults = escaped._scan(format_name, margin_starts_tree=True).faults
            if len(faults) < len(found.faults):
                return escaped.draft(format_name, options)
        notes: tuple[Note, ...] = ()
        if len(found.faults):
            # Unless the file does not indent at all, which spoils nearly every tree.
            loose = self._scan(format_name, margin_starts_tree=False)
            trees = len(loose.trees)
            if not len(loose.faults) and len(found.trees) / 50 <= trees <= 2 * len(found.faults):
                found = loose
                notes = (Note("Trees were taken to go on over unindented lines.", Level.RECORD),)
        if len(found.comments):
            first = f"The first: {self._origin(found.comments[0])}."
            notes += (
                Note.counting(
                    len(found.comments), "tree", "on comment lines left out.", detail=first
                ),
            )
        hint = "" if len(found.trees) or options.skip_bad else _NOTHING_READ
        broken = tuple(
            broken_tree(
                self._origin(line), _CAUSES[fault].format(self._symbol(symbol)) + hint, options
            )
            for line, fault, symbol in found.faults.tolist()
        )
        word_offsets, node_offsets = (np.append(0, found.trees[:, column]) for column in (0, 1))
        unnamed = NO_LABEL if format_name == "bare" else ""
        labels = self._strings(found.nodes[:, 2], node_offsets, unnamed).map(_label)
        file, line = self._locate(found.trees[:, 2])
        begin, end = found.nodes[:, 0], found.nodes[:, 1]
        return Treebank(
            words=Strings(found.words[:, 0], word_offsets, tuple(unescape_all(self._symbols))),
            tags=self._strings(found.words[:, 1], word_offsets, "").map(_label),
            nodes=Spans(begin, end, labels.ids, node_offsets, labels.vocabulary),
            continues=np.zeros(len(begin), bool),
            files=self._files,
            file=file,
            line=line,
            format=format_name,
            broken=broken,
            broken_before=tuple(np.searchsorted(found.trees[:, 2], found.faults[:, 0]).tolist()),
            notes=notes,
        )

    def _escaped(self) -> "BracketedText | None":
        documents = [replace(d, data=_BRACKET_LEAF.sub(_escape, d.data)) for d in self._documents]
        return BracketedText(documents) if documents != self._documents else None

    def _scan(self, format_name: str, margin_starts_tree: bool) -> scanner.Trees:
        if format_name == "bare":
            comments = [not symbol.strip("#") for symbol in self._symbols]
        else:
            comments = [symbol.startswith(_COMMENT_STARTS) for symbol in self._symbols]
        return scanner.scan(
            self._tokens,
            np.array(comments, bool),
            leaf_words=_LEAF_WORDS[format_name],
            margin_starts_tree=margin_starts_tree,
            max_depth=limits.TREE_DEPTH,
        )

    def _strings(self, symbols: Ints, offsets: Ints, unnamed: str) -> Strings:
        # The stand-ins TRACE and UNNAMED index these two from the end.
        return Strings.from_ids(symbols, offsets, [*self._symbols, treebank.TRACE, unnamed])

    def _symbol(self, number: int) -> str:
        return self._symbols[number][:40] if self._symbols else ""

    def _locate(self, lines: Ints) -> tuple[Ints, Ints]:
        file = np.searchsorted(self._lines_before, lines) - 1
        return file, lines - self._lines_before[file]

    def _origin(self, overall_line: int) -> str:
        file, line = self._locate(np.array([overall_line]))
        return f"{self._files[file[0]]}, line {line[0]}"


def with_vocabulary(draft: Treebank) -> Treebank:
    words = draft.words
    return replace(draft, words=Strings.from_ids(words.ids, words.offsets, words.vocabulary))


def _label(text: str) -> str:
    """SPMRL's `NN##features##` is `NN`."""
    return _FEATURES.sub("", unescape_label(text))


def _escape(leaf: re.Match[bytes]) -> bytes:
    tag, word, tag_alone = (escape((part or b"").decode()) for part in leaf.groups())
    return (f"({tag_alone} " if tag_alone else f"({tag} {word})").encode()


def likely_styles(tokens: Ints, symbols: list[str]) -> list[str]:
    # A long header is not what is examined.
    start = max(int(np.argmax(tokens[: 2**22] == OPEN)) - 100, 0) if len(tokens) else 0
    head = tokens[start : start + _TOKENS_EXAMINED]
    head = head[head > FILE_END]
    if _has_lemmas(head, symbols):
        return ["ptb-lemma", "ptb", "bare"]
    return ["ptb", "bare"] if _has_labels(head, symbols) else ["bare", "ptb"]


def _has_lemmas(head: Ints, symbols: list[str]) -> bool:
    """Nearly every leaf is (tag word lemma), and some words are their own lemma."""
    opens = np.flatnonzero(head[:-4] == OPEN)
    label, first, second, third = (head[opens + step] for step in (1, 2, 3, 4))
    is_leaf = (label >= 0) & (first >= 0)
    pairs = is_leaf & (second >= 0) & (third == CLOSE)
    spoken = sum(not symbols[word].startswith("*") for word in first[is_leaf])
    same = sum(
        symbols[word].lower() == symbols[lemma].lower()
        for word, lemma in zip(first[pairs], second[pairs], strict=True)
    )
    return bool(pairs.sum() >= 0.9 * spoken and same > 0.2 * pairs.sum())


def _has_labels(head: Ints, symbols: list[str]) -> bool:
    """Labels are mostly capitals; failing that, they head phrases and words stand under tags."""
    follows_open = head[1:][head[:-1] == OPEN]
    labels = [symbols[token] for token in follows_open[follows_open >= 0]]
    capitals = sum(label.isupper() and label[0] != "[" for label in labels)
    # Labelled trees have a label after most brackets; a failed parse, (()), has no place for one.
    places = np.count_nonzero(follows_open != CLOSE) - np.count_nonzero(follows_open == CLOSE)
    if 2 * capitals > len(labels) > 0.35 * places:
        return True
    leaves = np.count_nonzero((head[1:] == CLOSE) & (head[:-1] >= 0))
    tagged = np.count_nonzero((head[3:] == CLOSE) & (head[2:-1] >= 0) & (head[:-3] == OPEN))
    after_phrase = np.count_nonzero((head[1:] >= 0) & (head[:-1] == CLOSE))
    words = np.count_nonzero(head >= 0) - len(labels)
    mostly_labelled = len(labels) >= 0.75 * len(follows_open) and len(labels) > leaves
    # A right-branching bare tree looks labelled too, but has one leaf to many "labels".
    bushy = 5 * leaves >= len(labels) + 2
    depth = np.cumsum(head == OPEN) - np.cumsum(head == CLOSE)
    bushy &= np.any((head[:-1] == CLOSE) & (head[1:] == OPEN) & (depth[:-1] > 0))
    return bool(mostly_labelled and bushy and tagged >= 0.9 * words and after_phrase <= words / 20)


def escape(word: str) -> str:
    r"""Spell a word so that it can stand in a bracketed tree and be read back.

    >>> escape(":-) a"), escape("-LRB-"), unescape(escape("-LRB-"))
    (':--RRB--SPC-a', '-LRB\\-', '-LRB-')
    """
    return _NEEDS_ESCAPE.sub(
        lambda found: f"-{_NAMES[found[0]]}-" if found[0] in _NAMES else f"{found[0]}\\", word
    )


def unescape(word: str) -> str:
    if "-" not in word:
        return word
    return _ESCAPED.sub(
        lambda found: _CHARACTERS[found[1]] if found[2] == "-" else f"-{found[1]}", word
    )


def unescape_all(words: list[str]) -> list[str]:
    """The words as they were before `escape`.

    In one pass, since a vocabulary may be large. No word holds a line break.
    """
    return unescape("\n".join(words)).split("\n")


def escape_label(label: str) -> str:
    return label if label in _BRACKET_TAGS else escape(label)


def unescape_label(label: str) -> str:
    return label if label in _BRACKET_TAGS else unescape(label)
