"""Applying a dense PCFG to a text in batches: probabilities and early stopping."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.inducers.dense.grammar import DenseGrammar, Weights
from gi_eval.inducers.dense.kernel import Inside, Outside
from gi_eval.inducers.shared.charts import Chart
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import stream
from gi_eval.runtime.threads import thread_map

# From the places [sentence, position] of a batch's words to the kernel's `bias`.
Bias = Callable[[Ints], Floats]


@dataclass(frozen=True, eq=False)
class Pieces:
    """Piece i is the `lengths[i]` items of `words` from `starts[i]` on."""

    words: Ints
    starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, words: Ints, offsets: Ints) -> "Pieces":
        return cls(words, offsets[:-1], np.diff(offsets))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def size(self) -> int:
        return int(self.lengths.sum())

    def take(self, rows: Ints | Bools) -> "Pieces":
        return Pieces(self.words, self.starts[rows], self.lengths[rows])

    def cut(self, longest: int) -> tuple["Pieces", Ints]:
        """The fewest equal parts within `longest`, and the piece that each came from.

        >>> parts, source = Pieces.of(np.arange(9), np.array([0, 2, 2, 9])).cut(3)
        >>> parts.lengths.tolist(), source.tolist()
        ([2, 2, 2, 3], [0, 2, 2, 2])
        """
        counts = -(-self.lengths // longest)
        source, part = np.repeat(np.arange(len(self)), counts), arrays.ranges(0 * counts, counts)
        begin, end = (self.lengths[source] * at // counts[source] for at in (part, part + 1))
        return Pieces(self.words, self.starts[source] + begin, end - begin), source

    def places(self, rows: Ints) -> Ints:
        """[row, position]: where the words of `rows`, all of one length, lie in `words`."""
        places: Ints = self.starts[rows, None] + np.arange(self.lengths[rows[0]])
        return places

    def sentences(self, rows: Ints) -> Ints:
        return self.words[self.places(rows)]

    def batches(self, size: int) -> Iterator[Ints]:
        """Rows of one length, in their order, with about `size` words in all or fewer."""
        for length in np.unique(self.lengths).tolist():
            rows = np.flatnonzero(self.lengths == length)
            yield from np.array_split(rows, min(-(-len(rows) * length // size), len(rows)))


def batch_size(nonterminals: int) -> int:
    """As many words as keep the kernel's arrays in the processor's cache."""
    return min(max(100_000 // nonterminals**2, 400), 8_000)


def log_probs(grammar: DenseGrammar, sentences: Pieces) -> Floats:
    """ln P of each sentence.

    One past the limit gets a lower bound: the sum over only those trees that branch right
    from each of its equal parts to the next.
    """
    parts, source = sentences.cut(limits.CUBIC_WORDS)
    found, scales = np.zeros(len(sentences)), np.empty(len(parts))
    count = grammar.nonterminals
    tops = np.empty((len(parts), count))
    for rows in parts.batches(batch_size(count)):
        inside = Inside(grammar, parts.sentences(rows))
        found[source[rows]], scales[rows] = inside.log_probs, inside.top_scales
        tops[rows] = inside.top[:count].T
    for sentence in np.flatnonzero(sentences.lengths > limits.CUBIC_WORDS):
        *earlier, rest = tops[source == sentence]
        scale = scales[source == sentence].sum()
        for top in reversed(earlier):
            rest = grammar.inner @ np.outer(top, rest).ravel()
            scale, rest = scale + np.log(rest.sum()), rest / rest.sum()
        found[sentence] = scale + np.log(grammar.weights.root[:count] @ rest)
    return found


@dataclass(frozen=True, eq=False)
class Posterior:
    """For each cell of `chart`, its probability of being a constituent and its likeliest label."""

    chart: Chart
    spans: Floats
    # -1 where the span was not considered.
    labels: Ints
    # The likeliest preterminal of each word.
    classes: Ints

    @classmethod
    def of(cls, grammar: DenseGrammar, sentences: Pieces, bias: Bias | None = None) -> "Posterior":
        """The posterior of some sentences under a grammar.

        A sentence past the limit is read in equal parts, each a constituent.
        """
        chart, (parts, source) = Chart(sentences.lengths), sentences.cut(limits.CUBIC_WORDS)
        spans, labels = np.zeros(chart.size, np.float32), np.full(chart.size, -1, np.int8)
        classes, shifts = np.zeros_like(sentences.words), parts.starts - sentences.starts[source]

        def read(rows: Ints) -> None:
            places = parts.places(rows)
            outside = Outside(Inside(grammar, parts.words[places], bias and bias(places)))
            classes[places] = outside.preterminals().argmax(0).T
            begin, end = np.triu_indices(places.shape[1] + 1, 2)
            nodes = outside.spans()[end - begin, :, begin]
            cells = chart.cell(source[rows], *(at[:, None] + shifts[rows] for at in (begin, end)))
            spans[cells], labels[cells] = nodes.sum(1), nodes.argmax(1)

        thread_map(read, list(parts.batches(batch_size(grammar.nonterminals))), "parsing")
        return cls(chart, spans, labels, classes)

    def labelled(self, trees: Spans) -> Spans:
        label = self.labels[self.chart.cells_of(trees)].astype(np.int32) + 1
        names = (NO_LABEL, *(f"NT-{symbol}" for symbol in range(label.max(initial=0))))
        return Spans(trees.begin, trees.end, label, trees.offsets, names)

    @property
    def class_names(self) -> list[str]:
        return [f"T-{symbol}" for symbol in range(self.classes.max(initial=0) + 1)]

    @property
    def fallbacks(self) -> int:
        return int((self.chart.lengths > limits.CUBIC_WORDS).sum())


class Epoch(NamedTuple):
    weights: Weights
    # The mean of ln P for a training word, where training finds it on the way.
    log_prob: float | None = None


class Trained(NamedTuple):
    weights: Weights
    diagnostics: dict[str, float]


def require_words(words: Strings) -> None:
    if not len(words.ids):
        raise InputError("the training text has no words to learn from")


def require_share(held_out: float) -> None:
    if not 0 <= held_out <= 0.5:
        raise InputError(f"held_out must lie between 0 and 0.5, not {held_out}")


def hold_out(text: Pieces, dev: Pieces | None, share: float, seed: int) -> tuple[Pieces, Pieces]:
    """What to train on, and what to stop on: `dev`, or else a random share of `text`."""
    if dev is not None and len(dev):
        return text, dev
    is_held = stream(seed, "held out").permutation(len(text)) < int(share * len(text))
    return text.take(~is_held), text.take(is_held)


def best_epoch(epochs: Iterable[Epoch], held_out: Pieces, patience: int) -> Trained:
    """The epoch likeliest on `held_out`, once `patience` more did no better; or else the last."""
    best, best_score, waited = None, -np.inf, 0
    for number, epoch in enumerate(epochs, 1):
        found: dict[str, float] = {"epochs": number}
        if epoch.log_prob is not None:
            found["train_bits"] = -epoch.log_prob / math.log(2)
        if len(held_out):
            score = log_probs(DenseGrammar(epoch.weights), held_out).sum() / held_out.size
            waited = 0 if score > best_score else waited + 1
            if waited == patience:
                break
            if waited:
                continue
            best_score, found["held_out_bits"] = score, -score / math.log(2)
        best = Trained(epoch.weights, found)
    assert best is not None
    return best
