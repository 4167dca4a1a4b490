"""Phrases with gaps. They are few, so they are plain lists beside the arrays of `Spans`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Ints
from gi_eval.data.decoding import plain
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError

# The positions of its words, in rising order, and its label.
Phrase = tuple[tuple[int, ...], str]
# The phrases of each sentence, parents before children.
Phrases = Sequence[Sequence[Phrase]]


def checked_phrases(given: Any, length: int) -> list[Phrase]:
    """A user's `phrases`: lists of word positions, each of which may end in a label.

    >>> checked_phrases([[3, 0], [1, 2, "NP"]], 4)
    [((0, 3), 'X'), ((1, 2), 'NP')]
    """
    try:
        lists = [list(map(plain, phrase)) for phrase in (() if given is None else plain(given))]
    except TypeError:
        raise InputError("the phrases must be lists of word positions, as in [[0, 3]]") from None
    phrases = []
    for words in lists:
        label = words.pop() if len(words) > 1 and isinstance(words[-1], str) else NO_LABEL
        for word in words:
            if isinstance(word, bool) or word not in range(length):
                raise InputError(
                    f"a phrase has the position {word!r:.40}, and the words are 0 to {length - 1}"
                )
        phrases.append((tuple(sorted(set(map(int, words)))), label))
    return phrases


def has_gap(positions: Sequence[int]) -> bool:
    return bool(positions) and positions[-1] - positions[0] >= len(positions)


def contiguous_pieces(positions: Sequence[int]) -> list[tuple[int, int]]:
    """The spans that some rising positions make up.

    >>> contiguous_pieces([0, 1, 4])
    [(0, 2), (4, 5)]
    """
    if not has_gap(positions):
        return [(positions[0], positions[-1] + 1)] if positions else []
    cuts = [i for i in range(1, len(positions)) if positions[i] > positions[i - 1] + 1]
    return [(positions[a], positions[b - 1] + 1) for a, b in pairwise([0, *cuts, len(positions)])]


def contiguous(phrases: Phrases) -> Spans:
    """The phrases that have words and no gap."""
    return Spans.from_lists(
        [(words[0], words[-1] + 1, label) for words, label in own if words and not has_gap(words)]
        for own in phrases
    )


def with_gaps(phrases: Iterable[Iterable[Phrase]]) -> Phrases | None:
    """The phrases that have a gap; None if no sentence has one."""
    found = [[phrase for phrase in own if has_gap(phrase[0])] for own in phrases]
    return found if any(found) else None


def gapped_nodes(treebank: Treebank, position: Ints, rows: Ints) -> Phrases | None:
    """The nodes that `Treebank.project` leaves out for their gaps, in the sentences `rows`.

    A row may be `len(treebank)`, for a sentence that it lacks.
    """
    nodes, continues = treebank.nodes, treebank.continues
    if not continues.any():
        return None
    before, remaining = arrays.offsets_of(position >= 0), position[position >= 0].tolist()
    start = treebank.words.offsets[nodes.sentence]
    first, stop = (before[start + side].tolist() for side in (nodes.begin, nodes.end))
    bounds = np.append(np.flatnonzero(~continues), nodes.total)
    found: list[list[Phrase]] = [[] for _ in range(len(treebank) + 1)]
    for node in np.flatnonzero(np.diff(bounds) > 1):
        own = range(bounds[node], bounds[node + 1])
        pieces = contiguous_pieces([token for p in own for token in range(first[p], stop[p])])
        if len(pieces) > 1:
            # As in a span, a piece takes in the punctuation that a system never saw.
            words = (w for a, b in pieces for w in range(remaining[a], remaining[b - 1] + 1))
            label = nodes.labels[nodes.label[own[0]]]
            found[nodes.sentence[own[0]]].append((tuple(words), label))
    return with_gaps(found[row] for row in rows.tolist())
