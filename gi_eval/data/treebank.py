"""Sentences and trees as a file gave them, before any protocol has cleaned them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.notes import Note
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings

TRACE = "-NONE-"
NO_TAG = ""
NO_HEAD = -2
WRAPPERS = frozenset({"", "TOP", "ROOT"})
_DUMMY_TAGS = frozenset({NO_TAG, "X", "XX", "_", TRACE})


@dataclass(frozen=True, eq=False)
class Treebank:
    """Sentences with their tags and phrases, as a file gave them.

    `nodes` are the phrases, parents before children; tags are not nodes.

    A node whose words are not contiguous is stored as its contiguous pieces, from left to
    right, with `continues` set on all but the first.
    """

    words: Strings
    tags: Strings
    nodes: Spans
    continues: Bools
    files: tuple[str, ...]
    file: Ints
    line: Ints
    format: str
    has_trees: bool = True
    ids: tuple[int | None, ...] = ()
    broken: tuple[str, ...] = ()
    # For each broken tree, the number of sentences before it.
    broken_before: tuple[int, ...] = ()
    notes: tuple[Note, ...] = ()
    # For each token, the position of its head in the sentence; -1 for the root, NO_HEAD for none.
    heads: Ints | None = None
    # For each token, the label of the arc from its head.
    relations: Strings | None = None
    # Where there are multiword tokens: for each token, its part of the raw text. The first word of
    # a multiword token has all of it, and the others have "".
    surface: Strings | None = None
    # For each string: 1 if it is in the language, -1 if it is not, 0 if that is unknown.
    labels: Ints | None = None
    # Of predictions: as in `Parses`, and the bias with which their distances were decoded.
    likelihood: Floats | None = None
    bias: float = 0.0
    # For each token, whether it is a trace or markup under another tag than TRACE.
    empty: Bools | None = None
    # Of minimal pairs: each sentence as its file has it, as a single token.
    raw: Strings | None = None

    def __len__(self) -> int:
        return len(self.words)

    def origin(self, sentence: int) -> str:
        return f"{self.files[self.file[sentence]]}, line {self.line[sentence]}"

    def excerpt(self, sentence: int, words: int = 12) -> str:
        tokens = self.words[sentence]
        return repr(" ".join(tokens[:words])[:200] + (" ..." if len(tokens) > words else ""))

    @property
    def holds_strings(self) -> bool:
        """Whether these are strings of symbols, which no protocol should clean as sentences."""
        return self.format in ("pautomac", "dyck") or self.labels is not None

    @property
    def has_tags(self) -> bool:
        return not _DUMMY_TAGS.issuperset(self.tags.vocabulary)

    @cached_property
    def is_not_trace(self) -> Bools:
        """For each token, whether it is a word, and not a trace or markup."""
        found = self.tags.where(TRACE.__ne__)
        return found if self.empty is None else found & ~self.empty

    @cached_property
    def without_traces(self) -> Strings:
        return self.words if self.is_not_trace.all() else self.words.keep_tokens(self.is_not_trace)

    @cached_property
    def digest(self) -> str:
        parts = (self.words.digest, self.tags.digest, self.nodes.digest, self.continues)
        return arrays.digest(
            *parts, *(part for part in (self.labels, self.empty) if part is not None)
        )

    def project(self, position: Ints) -> tuple[Spans, Ints]:
        """The nodes over new positions, given one for each token (-1 for a token that goes).

        A node left with no word goes. So does one whose remaining words are not contiguous;
        the second result counts those in each sentence, and `gaps.gapped_nodes` gives them.
        """
        nodes = self.nodes
        stays = position >= 0
        before = arrays.offsets_of(stays, np.int32)
        start = np.repeat(self.words.offsets[:-1].astype(np.int32), nodes.counts)
        first, stop = before[start + nodes.begin], before[start + nodes.end]
        alive = stop > first
        scattered = np.zeros(len(self), np.int64)
        if self.continues.any():
            heads = np.flatnonzero(~self.continues)
            words = np.add.reduceat(stop - first, heads)
            first[heads] = np.minimum.reduceat(np.where(alive, first, before[-1]), heads)
            stop[heads] = np.maximum.reduceat(np.where(alive, stop, 0), heads)
            has_gap = (words > 0) & (stop[heads] - first[heads] > words)
            scattered = np.bincount(nodes.sentence[heads[has_gap]], minlength=len(self))
            alive = np.zeros(nodes.total, bool)
            alive[heads] = (words > 0) & ~has_gap
        remaining = position[stays]
        begin, end = remaining[first[alive]], remaining[stop[alive] - 1] + 1
        offsets = arrays.offsets_of(alive, np.int32)[nodes.offsets]
        return Spans(begin, end, nodes.label[alive], offsets, nodes.labels), scattered

    def project_heads(self, position: Ints) -> Ints | None:
        """For each token that stays, the new position of its nearest ancestor that stays."""
        if self.heads is None:
            return None
        return heads_among(self.heads, self.words.offsets, position)

    def positions(self, kept: Bools) -> Ints:
        """The place of each token among the kept ones of its sentence; -1 if it is not kept."""
        before = arrays.offsets_of(kept, np.int32)
        position = before[:-1] - np.repeat(before[self.words.offsets[:-1]], self.words.lengths)
        return np.where(kept, position, -1)


def heads_among(heads: Ints, offsets: Ints, position: Ints) -> Ints:
    """The heads of the tokens that have a new position. A head that goes passes on its own.

    >>> heads_among(np.array([1, 2, -1]), np.array([0, 3]), np.array([0, -1, 1])).tolist()
    [1, -1]
    """
    root, lengths = len(heads), np.diff(offsets)
    above = np.append(np.where(heads < 0, root, heads + np.repeat(offsets[:-1], lengths)), root)
    goes = np.append(position < 0, False)
    # Each step doubles the distance covered, and a cycle of tokens that go ends at the root.
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        above = np.where(goes[above], above[above], above)
    return np.where(heads == NO_HEAD, NO_HEAD, np.append(position, -1)[above[:-1]])[position >= 0]
