"""Collecting sentences one by one, for the readers that are written in Python."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from gi_eval.data.arrays import Ints
from gi_eval.data.gaps import contiguous_pieces
from gi_eval.data.notes import Note
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import NO_HEAD, NO_TAG, Treebank
from gi_eval.errors import InputError
from gi_eval.runtime import limits

Node = tuple[Sequence[int], str]
# A sentence's words, their tags, and its phrases.
Tree = tuple[list[str], list[str], list[Node]]
TOO_DEEP = f"the tree is nested past the limit of {limits.TREE_DEPTH:,} levels"


@dataclass(frozen=True)
class ReadOptions:
    skip_bad: bool = False
    # For a corpus that is sampled from a grammar. The seed also breaks a decoder's ties.
    size: int = 1000
    seed: int = 0
    # The right-branching bias for a file of distances.
    bias: float = 0.0
    # For spreadsheets, transcripts and raw text.
    column: str | None = None
    speakers: tuple[str, ...] = ()
    tokenise: str | None = None
    # Whether the lines of plain text are strings of symbols, and not sentences.
    as_strings: bool = False


class Annotated(NamedTuple):
    """A sentence of a dependency treebank, with the fields of `Treebank`."""

    words: Sequence[str]
    tags: Sequence[str]
    heads: Sequence[int]
    relations: Sequence[str]
    surface: Sequence[str]


class BrokenTreeError(Exception):
    """What is wrong with one sentence. The builder adds the file, and the line unless given."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def broken_tree(origin: str, cause: object, options: ReadOptions) -> str:
    """The message to count a broken tree by, if such trees are skipped."""
    if not options.skip_bad:
        raise InputError(f"{origin}: {cause} (--skip-bad skips broken trees and counts them)")
    return f"{origin}: {cause}"


def _require_modest(words: int) -> None:
    """Refuse a huge sentence: to list each node's words takes quadratic room in a deep tree."""
    if words > 2 * limits.SENTENCE_WORDS:
        limit = limits.SENTENCE_WORDS
        raise BrokenTreeError(f"a sentence of {words:,} words is past the limit of {limit:,}")


class OpenTree:
    """A tree that is read from left to right, as its brackets open and close."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.tags: list[str] = []
        self.nodes: list[Node] = []
        # For each phrase that is still open, its place among the nodes and its first word.
        self.unclosed: list[tuple[int, int]] = []

    def open(self, label: str = NO_LABEL) -> None:
        self.unclosed.append((len(self.nodes), len(self.words)))
        self.nodes.append(((), label))

    def add(self, word: str, tag: str = NO_TAG) -> None:
        self.words.append(word)
        self.tags.append(tag)

    def close(self, line: int | None = None) -> None:
        if not self.unclosed:
            raise BrokenTreeError("unbalanced tree: a closing bracket too many", line)
        place, begin = self.unclosed.pop()
        self.nodes[place] = range(begin, len(self.words)), self.nodes[place][1]

    def finished(self) -> Tree:
        if self.unclosed:
            raise BrokenTreeError("unbalanced tree: a bracket is never closed")
        return self.words, self.tags, self.nodes


def in_word_order(tree: Tree, positions: Sequence[int]) -> Tree:
    """A tree with its words sorted by `positions`, which may leave gaps in its phrases.

    >>> in_word_order((["wake", "up", "him"], ["V", "P", "N"], [(range(2), "VP")]), [0, 7, 3])
    (['wake', 'him', 'up'], ['V', 'N', 'P'], [([0, 2], 'VP')])
    """
    words, tags, nodes = tree
    _require_modest(len(words))
    if len(set(positions)) < len(positions):
        raise BrokenTreeError("two words have the same position")
    order = sorted(range(len(words)), key=positions.__getitem__)
    place = sorted(range(len(words)), key=order.__getitem__)
    moved: list[Node] = [(sorted(map(place.__getitem__, own)), label) for own, label in nodes]
    return [words[leaf] for leaf in order], [tags[leaf] for leaf in order], moved


def composed(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFC", word)


class _Names:
    """Symbols numbered as they come."""

    def __init__(self) -> None:
        self._index: dict[str, int] = defaultdict(count().__next__)
        self._ids = array("i")

    def extend(self, names: Iterable[str]) -> None:
        self._ids.fromlist([*map(self._index.__getitem__, names)])

    def repeat(self, name: str, times: int) -> None:
        self._ids += array("i", [self._index[name]]) * times

    def strings(self, offsets: list[int]) -> Strings:
        names = [composed(name) for name in self._index]
        return Strings.from_ids(np.array(self._ids, np.int32), np.array(offsets), names)


class TreebankBuilder:
    def __init__(self, format_name: str, options: ReadOptions) -> None:
        self._format, self._options = format_name, options
        self._words, self._tags, self._labels = _Names(), _Names(), _Names()
        self._word_offsets, self._node_offsets = [0], [0]
        # The begin and end of each piece of a node, and the pieces that continue another.
        self._pieces, self._continuing, self._heads = array("i"), array("i"), array("i")
        self._files: dict[str, int] = {}
        self._origins: list[tuple[int, int]] = []
        self._ids: list[int | None] = []
        self._string_labels: list[int] = []
        self._relations, self._surface = _Names(), _Names()
        self._broken: list[str] = []
        self._broken_before: list[int] = []
        self._at = (0, 0)

    @contextmanager
    def sentence_at(self, file: str, line: int) -> Iterator[None]:
        """Inside, `add` takes the sentence, or an error says what is wrong with it."""
        self._at = (self._files.setdefault(file, len(self._files)), line)
        try:
            yield
        except (BrokenTreeError, InputError) as error:
            origin = f"{file}, line {getattr(error, 'line', None) or line}"
            self._broken.append(broken_tree(origin, error, self._options))
            self._broken_before.append(len(self._origins))

    def add(
        self,
        words: Sequence[str],
        tags: Sequence[str] | None = None,
        nodes: Sequence[Node] = (),
        identifier: int | None = None,
        heads: Sequence[int] = (),
        label: int | None = None,
        spans: Ints | None = None,
    ) -> None:
        """Add one sentence.

        A node is a label and its words' positions: a range, or any rising sequence. `spans` are
        rows of (begin, end), for unlabelled nodes that are known to fit.
        """
        for positions, _ in nodes:
            if isinstance(positions, range) and not (
                0 <= positions.start <= positions.stop <= len(words)
            ):
                span = (positions.start, positions.stop)
                raise BrokenTreeError(f"the span {span} does not fit the {len(words)} words")
        self._words.extend(words)
        self._heads += array("i", heads) if heads else array("i", [NO_HEAD]) * len(words)
        if tags is None:
            self._tags.repeat(NO_TAG, len(words))
        else:
            self._tags.extend(tags)
        if label is not None:
            self._string_labels.append(label)
        if spans is not None:
            self._pieces.frombytes(spans.astype(np.int32, copy=False).tobytes())
            self._labels.repeat(NO_LABEL, len(spans))
        labels = []
        for positions, name in nodes:
            for number, piece in enumerate(contiguous_pieces(positions)):
                if number:
                    self._continuing.append(len(self._pieces) // 2)
                self._pieces.extend(piece)
                labels.append(name)
        self._labels.extend(labels)
        self._word_offsets.append(self._word_offsets[-1] + len(words))
        self._node_offsets.append(len(self._pieces) // 2)
        self._origins.append(self._at)
        self._ids.append(identifier)

    def add_annotated(self, sentence: Annotated, has_tree: bool) -> None:
        """Add a sentence with its heads. A treebank has all its sentences added so, or none."""
        words, tags, heads, relations, surface = sentence
        self.add(words, tags, subtrees(heads, tags) if has_tree else (), heads=heads)
        self._relations.extend(relations or ["_"] * len(words))
        self._surface.extend(surface)

    def build(self, *, has_trees: bool = True, notes: Sequence[Note] = ()) -> Treebank:
        begin, end = np.array(self._pieces, np.int32).reshape(-1, 2).T
        labels = self._labels.strings(self._node_offsets)
        file, line = np.array(self._origins, np.int32).reshape(-1, 2).T
        heads = np.array(self._heads, np.int32)
        relations, surface = (
            names.strings(self._word_offsets) for names in (self._relations, self._surface)
        )
        return Treebank(
            words=self._words.strings(self._word_offsets),
            tags=self._tags.strings(self._word_offsets),
            nodes=Spans(begin, end, labels.ids, labels.offsets, labels.vocabulary),
            continues=np.bincount(self._continuing, minlength=len(begin)) > 0,
            files=tuple(self._files),
            file=file,
            line=line,
            format=self._format,
            has_trees=has_trees,
            ids=tuple(self._ids),
            broken=tuple(self._broken),
            broken_before=tuple(self._broken_before),
            notes=tuple(notes),
            heads=heads if (heads != NO_HEAD).any() else None,
            relations=None if {"_", "-", ""}.issuperset(relations.vocabulary) else relations,
            surface=surface if "" in surface.vocabulary else None,
            labels=np.array(self._string_labels, np.int8) if self._string_labels else None,
        )


def subtrees(heads: Sequence[int], tags: Sequence[str]) -> list[Node]:
    """Each word with dependents gives the phrase of all the words under it.

    >>> subtrees([1, 2, -1], ["D", "N", "V"])
    [([0, 1, 2], 'VP'), ([0, 1], 'NP')]
    """
    _require_modest(len(heads))
    for word, head in enumerate(heads):
        if head >= len(heads):
            raise BrokenTreeError(f"word {word + 1} has head {head + 1}, which does not exist")
    return [
        (below, f"{tags[word]}P" if tags[word] else NO_LABEL)
        for word, below in _descendants(heads, "heads")
    ]


def phrases(words: int, parents: Sequence[int], labels: Sequence[str]) -> list[Node]:
    """The phrases of a tree that is given by each node's parent.

    `parents` has the words first and then the phrases, which `labels` names; -1 is none.
    """
    _require_modest(max(words, len(labels) // 2))
    return [
        ([item for item in below if item < words], labels[node - words])
        for node, below in _descendants(parents, "phrases")
    ]


def _descendants(parents: Sequence[int], what: str) -> list[tuple[int, list[int]]]:
    """Each item that has children, parents first, with itself and all that is under it."""
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for item, parent in enumerate(parents):
        children[max(parent, -1)].append(item)
    order, waiting = [], children[-1][::-1]
    while waiting:
        order.append(waiting.pop())
        waiting += children[order[-1]][::-1]
    if len(order) < len(parents):
        raise BrokenTreeError(f"the {what} form a cycle")
    size = [1] * (len(parents) + 1)
    for item in reversed(order):
        size[max(parents[item], -1)] += size[item]
    # In this order an item is followed by exactly its descendants.
    return [
        (item, sorted(order[place : place + size[item]]))
        for place, item in enumerate(order)
        if children[item]
    ]
