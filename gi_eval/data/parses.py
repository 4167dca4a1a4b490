"""What a system says about some sentences."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import permutations
from statistics import fmean

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.gaps import Phrases, contiguous, with_gaps
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import heads_among
from gi_eval.errors import InputError


@dataclass(frozen=True, eq=False)
class Parses:
    spans: Spans
    # For each token, the position of its head in the sentence; -1 for the root, NO_HEAD for none.
    heads: Ints | None = None
    # The induced class of each token.
    classes: Strings | None = None
    # How many sentences got a stand-in for a parse.
    fallbacks: int = 0
    # The numbers that `fit` returned.
    diagnostics: dict[str, float] = field(default_factory=dict)
    # For each sentence: the ln P that came with its parse (NaN for none), and the tokens read.
    likelihood: Floats | None = None
    # The phrases with gaps, which `spans` cannot hold.
    gapped: Phrases | None = None
    # For each token, the label of the arc from its head.
    relations: Strings | None = None
    # For each generated parse: whether it was well formed, and whether it kept the words.
    fidelity: Bools | None = None

    @classmethod
    def concat(cls, parts: Sequence["Parses"]) -> "Parses":
        """The parses of several fits, whose diagnostics are averaged."""
        heads = [part.heads for part in parts if part.heads is not None]
        classes = [part.classes for part in parts if part.classes is not None]
        relations = [part.relations for part in parts if part.relations is not None]
        fidelities = [part.fidelity for part in parts if part.fidelity is not None]
        likelihoods = [part.likelihood for part in parts if part.likelihood is not None]
        return cls(
            Spans.concat([part.spans for part in parts]),
            np.concatenate(heads) if len(heads) == len(parts) else None,
            Strings.concat(classes) if len(classes) == len(parts) else None,
            sum(part.fallbacks for part in parts),
            mean_diagnostics(parts),
            np.concatenate(likelihoods) if len(likelihoods) == len(parts) else None,
            with_gaps(own for part in parts for own in part.gapped or [()] * len(part.spans)),
            Strings.concat(relations) if len(relations) == len(parts) else None,
            np.concatenate(fidelities) if len(fidelities) == len(parts) else None,
        )

    def take(self, rows: Ints, lengths: Ints) -> "Parses":
        """The parses of some sentences. `lengths` are those of all the sentences."""
        heads, classes = self.heads, self.classes and self.classes.take(rows)
        if heads is not None:
            heads = heads[arrays.take_rows(arrays.offsets_of(lengths), rows)[0]]
        own = None if self.likelihood is None else self.likelihood[rows]
        spans, gapped = self.spans.take(rows), self.gapped and [self.gapped[row] for row in rows]
        taken = Parses(spans, heads, classes, self.fallbacks, self.diagnostics, own, gapped)
        fidelity = None if self.fidelity is None else self.fidelity[rows]
        relations = self.relations and self.relations.take(rows)
        return replace(taken, relations=relations, fidelity=fidelity)


def likelihood_of(log_probs: Sequence[float], lengths: Ints) -> Floats | None:
    """Each sentence's log_prob and number of tokens; None if no sentence has a log_prob."""
    return None if np.isnan(log_probs).all() else np.stack([log_probs, lengths], axis=1)


def without_scores(spans: Spans) -> Spans:
    """The spans without their labels, if those are floats, and so scores.

    >>> [without_scores(Spans.from_lists([[(0, 2, label)]])).labels for label in (1.0, 7)]
    [('X',), ('7',)]
    """
    return spans.relabel(lambda label: NO_LABEL if label else label) if _scores(spans) else spans


def chosen_spans(spans: Spans) -> Bools:
    """Which spans a system chose. In a chart, which has crossings or 0s and 1s, those over 0.5."""
    scores = _scores(spans)
    pairs = (pair for row in range(len(spans)) for pair in permutations(spans[row], 2))
    are_crossing = scores and any(a < c < b < d for (a, b), (c, d) in pairs)
    if not (are_crossing or set(scores.values()) == {0, 1}):
        return np.ones(spans.total, bool)
    if not all(0 <= score <= 1 for score in scores.values()):
        raise InputError(
            "spans that cross have scores that are no probabilities, so it is not clear which are "
            'chosen; list only those, or give the whole matrix as {"scores": ...}'
        )
    chosen: Bools = np.array([scores.get(label, 1) > 0.5 for label in spans.labels])[spans.label]
    return chosen


def _scores(spans: Spans) -> dict[str, float]:
    labels = set(spans.labels) - {"", NO_LABEL}
    with suppress(ValueError):
        if not all(label.lstrip("-").isdigit() for label in labels):
            return {label: float(label) for label in labels}
    return {}


def mean_diagnostics(parts: Sequence[Parses]) -> dict[str, float]:
    names = dict.fromkeys(name for part in parts for name in part.diagnostics)
    return {n: fmean(p.diagnostics[n] for p in parts if n in p.diagnostics) for n in names}


@dataclass(frozen=True, eq=False)
class Punctuation:
    """Moves spans between sentences with their punctuation and the same without it.

    `is_word` marks, among the tokens of the first, those that the second keeps.

    >>> comma = Punctuation(np.array([True, False, True, True]), np.array([0, 4]))
    >>> comma.put_back(Spans.from_lists([[(1, 3)]]))[0]
    [(2, 4)]
    >>> comma.take_out(Parses(Spans.from_lists([[(1, 4), (1, 2), (2, 4)]]))).spans[0]
    [(1, 3)]
    """

    is_word: Bools
    offsets: Ints

    def put_back(self, spans: Spans) -> Spans:
        """A span runs from its first word to its last, with only the marks between them."""
        places, start = np.flatnonzero(self.is_word), self.offsets[spans.sentence]
        first = arrays.offsets_of(self.is_word)[start]
        begin, end = places[first + spans.begin] - start, places[first + spans.end - 1] + 1 - start
        return Spans(begin, end, spans.label, spans.offsets, spans.labels)

    def over_words(self, spans: Spans) -> Spans:
        """The spans counted without the marks, which leaves a span of marks alone empty."""
        before, start = arrays.offsets_of(self.is_word), self.offsets[spans.sentence]
        begin, end = (before[start + side] - before[start] for side in (spans.begin, spans.end))
        return replace(spans, begin=begin, end=end)

    def take_out(self, parses: Parses) -> Parses:
        moved, before = self.over_words(parses.spans), arrays.offsets_of(self.is_word)
        moved = moved.keep(moved.widths > 0)
        if parses.gapped:
            # A gap that held only punctuation closes.
            phrases = [
                [(self._among_words(np.array(words), first, before), label) for words, label in own]
                for own, first in zip(parses.gapped, self.offsets, strict=False)
            ]
            moved = moved.union(contiguous(phrases))
            parses = replace(parses, gapped=with_gaps(phrases))
        # Spans that differed only in their punctuation are now one.
        columns = np.stack([moved.label, moved.end, moved.begin, moved.sentence])
        order, is_first = np.lexsort(columns), np.ones(moved.total, bool)
        is_first[order[1:]] = np.diff(columns[:, order]).any(axis=0)
        moved = moved.keep(is_first)
        heads, classes = parses.heads, parses.classes and parses.classes.keep_tokens(self.is_word)
        if heads is not None:
            position = before[:-1] - np.repeat(before[self.offsets[:-1]], np.diff(self.offsets))
            heads = heads_among(heads, self.offsets, np.where(self.is_word, position, -1))
        relations = parses.relations and parses.relations.keep_tokens(self.is_word)
        return replace(parses, spans=moved, heads=heads, classes=classes, relations=relations)

    def _among_words(self, positions: Ints, first: int, before: Ints) -> tuple[int, ...]:
        tokens = first + positions
        return tuple((before[tokens[self.is_word[tokens]]] - before[first]).tolist())
