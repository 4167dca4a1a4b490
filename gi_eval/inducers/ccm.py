"""Klein and Manning's constituent-context model, trained by EM.

Every span, empty ones too, emits its yield and its context, each from one distribution if it
is a constituent and from another if it is not. A tree's weight is then the product, over its
spans, of the ratio of the two.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.shared.charts import (
    Chart,
    best_trees,
    cubic_batches,
    right_branch,
    without_overlong,
)
from gi_eval.inducers.shared.yields import Yields
from gi_eval.runtime import limits
from gi_eval.runtime.kernels import inlined, kernel
from gi_eval.runtime.threads import thread_map

# Not zero, so that a sentence keeps some tree whatever its signs are.
_RULED_OUT = 1e-12
# How many sentences of one length go through the loops together, for the vector instructions.
_ABREAST = 16
# A total weight outside this range may have lost some of its terms.
_LEAST, _MOST = 1e-120, 1e120
# The published counts were set for sentences of up to this many words.
_TAPER_FROM = 10


@dataclass
class Ccm(BuiltIn):
    """Klein and Manning's constituent-context model; it respects any brackets that it is given."""

    iterations: Annotated[int, "rounds of EM"] = 20
    constituent: Annotated[float, "count added to each event as a constituent"] = 2.0
    distituent: Annotated[float, "count added to each event as a non-constituent"] = 8.0
    smoothing: Annotated[
        Literal["tapered", "fixed", "width"],
        "the prior that a yield is a constituent: falling past 10 words, flat, or its width's mean",
    ] = "tapered"

    supervision = "optional"
    tokens = "tags"

    weight = 10

    def __post_init__(self) -> None:
        require_count("iterations", self.iterations, 0, 10_000)
        if not all(1e-6 <= count <= 1e6 for count in (self.constituent, self.distituent)):
            raise InputError("constituent and distituent must lie between 1e-6 and 1e6")

    def fit(self, sentences: Strings, seed: int, brackets: Brackets | None = None) -> None:
        short = np.flatnonzero(sentences.lengths <= limits.CUBIC_WORDS)
        if len(short) < len(sentences):
            sentences, brackets = sentences.take(short), brackets and _take(brackets, short)
        self.seed, self._vocabulary = seed, sentences.vocabulary
        self._yields = Yields(sentences)
        chart, yields = self._yields.chart, self._yields.of_training.astype(np.intp)
        spans = chart.all_spans()
        self._contexts, contexts = self._around(sentences, spans)
        yield_ratio = self._yield_estimator(yields, spans.widths)
        context_counts = np.bincount(contexts)
        posterior, allowed = split_marginals(spans, chart.lengths), None
        if brackets is not None:
            allowed = allowance(chart, brackets)
            marked = np.bincount(brackets.spans.sentence, minlength=len(sentences)) > 0
            posterior = np.where(marked[spans.sentence], span_marginals(chart, allowed), posterior)
        for iteration in range(self.iterations + 1):
            self._yield_ratio = yield_ratio(posterior)
            self._context_ratio = self._ratio(contexts, context_counts, posterior)
            if iteration < self.iterations:
                weights = self._yield_ratio.take(yields)
                weights *= self._context_ratio.take(contexts)
                if allowed is not None:
                    weights *= allowed
                posterior = span_marginals(chart, weights)

    def state(self) -> State:
        return {
            "training": self._yields.training,
            "contexts": self._contexts,
            "yield_ratio": self._yield_ratio,
            "context_ratio": self._context_ratio,
        }

    def restore(self, state: State) -> None:
        self._yields, self._vocabulary = Yields(state["training"]), state["training"].vocabulary
        self._yield_ratio, self._context_ratio = state["yield_ratio"], state["context_ratio"]
        self._contexts = state["contexts"]

    def parse(self, sentences: Strings) -> Spans:
        """The tree with the most expected spans for each sentence.

        A sentence too long for a cubic parser is right-branched, and counted.
        """
        short = without_overlong(sentences)
        overlong = short.lengths < sentences.lengths
        self.fallbacks = int(overlong.sum())
        trees = best_trees(Chart(short.lengths), np.log(self.weights(short)), self.seed)
        return right_branch(trees, sentences, overlong) if self.fallbacks else trees

    def weights(self, sentences: Strings) -> Floats:
        """For each cell, how much likelier its yield and context are as a constituent."""
        spans = Chart(sentences.lengths).all_spans()
        (around, contexts), yields = self._around(sentences, spans), self._yields.of(sentences)
        if self.smoothing != "fixed":
            yields = np.where(yields == self._yields.count, yields + spans.widths, yields)
        place = np.searchsorted(self._contexts, around)
        place[np.append(self._contexts, -1)[place] != around] = -1
        return self._yield_ratio[yields] * self._context_ratio[place][contexts]

    def _ratio(self, events: Ints, counts: Ints, posterior: Floats) -> Floats:
        """P(event | constituent) / P(event | not), and last that of an unseen event."""
        inside: Floats = np.bincount(events, posterior, len(counts) + 1).astype(float, copy=False)
        # In place, since there are nearly as many yields as spans.
        outside = np.negative(inside)
        outside[:-1] += counts
        np.maximum(outside, 0, out=outside)
        outside += self.distituent
        inside += self.constituent
        scale = outside.sum() / inside.sum()
        inside /= outside
        inside *= scale
        return inside

    def _yield_estimator(self, yields: Ints, widths: Ints) -> Callable[[Floats], Floats]:
        """From a posterior to the odds of each yield, and then of an unseen one of each width.

        Most long yields occur once, so fixed counts would make them all as likely as short ones.
        """
        if self.smoothing == "fixed":
            return partial(self._ratio, yields, np.bincount(yields))
        size, added = limits.CUBIC_WORDS + 1, self.constituent + self.distituent
        width_of = np.concatenate([np.zeros(self._yields.count, np.int64), np.arange(size)])
        width_of[yields] = widths
        counts, spans = np.bincount(yields, None, len(width_of)), np.bincount(widths, None, size)

        def odds(posterior: Floats) -> Floats:
            # Under uniform splits too, a span's probability falls with the square of its width.
            mean = self.constituent / added * (_TAPER_FROM / np.arange(size).clip(_TAPER_FROM)) ** 2
            if self.smoothing == "width":
                mean = (np.bincount(widths, posterior, size) + 0.5) / (spans + 1)
            return _smoothed_odds(yields, posterior, counts, width_of, added * mean, added)

        return odds

    def _around(self, sentences: Strings, spans: Spans) -> tuple[Ints, Ints]:
        """The distinct contexts, and which one each span has.

        A context is a number for the tokens on both sides; 0 is the edge and 1 is unseen.
        """
        padded = np.insert(sentences.ids_in(self._vocabulary) + 2, sentences.offsets, 0)
        start = (sentences.offsets[:-1] + np.arange(len(sentences)))[spans.sentence]
        before, after = padded[start + spans.begin], padded[start + spans.end + 1]
        contexts, first = arrays.number_pairs(before, after)
        return before[first].astype(np.int64) * (len(self._vocabulary) + 2) + after[first], contexts


@kernel
def _smoothed_odds(
    yields: Ints, posterior: Floats, counts: Ints, widths: Ints, priors: Floats, added: float
) -> Floats:
    """`yields` and `posterior` are [cell], `priors` is [width], and the rest are [yield]."""
    odds = np.zeros(len(counts))
    for cell in range(len(yields)):
        odds[yields[cell]] += posterior[cell]
    for each in range(len(odds)):
        inside, prior = odds[each], priors[widths[each]]
        odds[each] = (inside + prior) / (max(counts[each] - inside, 0.0) + added - prior)
    return odds


def _take(brackets: Brackets, rows: Ints) -> Brackets:
    items, _ = arrays.take_rows(brackets.spans.offsets, rows)
    return Brackets(brackets.spans.take(rows), brackets.signs[items], brackets.complete[rows])


def split_marginals(spans: Spans, lengths: Ints) -> Floats:
    """The probability of each span if every node splits at a uniformly chosen point."""
    width = np.maximum(spans.widths, 1)
    edges = (spans.begin == 0).astype(int) + (spans.end == lengths[spans.sentence])
    probability: Floats = np.choose(edges, [2 / (width * (width + 1.0)), 1 / width, 1.0])
    return np.where(spans.widths > 0, probability, 0.0)


def allowance(chart: Chart, brackets: Brackets) -> Floats:
    """For each cell 1, or next to 0 if its span is marked - or crosses one marked +."""
    ruled_out = _crosses(chart, brackets.positive)
    ruled_out[chart.cells_of(brackets.negative)] = True
    return np.where(ruled_out, _RULED_OUT, 1.0)


def _crosses(chart: Chart, given: Spans) -> Bools:
    """Each given span is crossed by two rectangles of cells, which are runs along `begin`."""
    change = np.zeros(chart.size + 1, np.int64)
    length = chart.lengths[given.sentence]
    for ends, begins in (
        ((given.begin + 1, given.end), (np.zeros_like(given.begin), given.begin)),
        ((given.end + 1, length + 1), (given.begin + 1, given.end)),
    ):
        runs = np.maximum(ends[1] - ends[0], 0)
        row = chart.cell(np.repeat(given.sentence, runs), 0, arrays.ranges(ends[0], runs))
        np.add.at(change, row + np.repeat(begins[0], runs), 1)
        np.add.at(change, row + np.repeat(begins[1], runs), -1)
    return np.cumsum(change[:-1]) > 0


def span_marginals(chart: Chart, weights: Floats) -> Floats:
    """For each cell, the probability that its span is a node of the tree."""
    marginals, done = np.zeros(chart.size), chart.lengths == 0
    order = np.argsort(chart.lengths, kind="stable")

    def work(batch: tuple[int, int]) -> None:
        rows = order[slice(*batch)]
        _unscaled(rows, chart.lengths, chart.offsets, weights, marginals, done)
        if len(rows := rows[~done[rows]]):
            _scaled(rows, chart.lengths, chart.offsets, weights, marginals)

    thread_map(work, cubic_batches(chart.lengths[order]), "inside-outside")
    return marginals


@kernel
def _unscaled(
    rows: Ints, lengths: Ints, cells: Ints, weights: Floats, marginals: Floats, done: Bools
) -> None:
    """Inside-outside without scaling, on `count` sentences of one length at a time.

    rows       (batch,) the sentences to do, sorted by length
    lengths    (sentences,) their numbers of words
    cells      (sentences + 1,) where each sentence's chart starts
    weights    (chart size,) the weight of each span
    marginals  (chart size,) output: the posterior probability of each span
    done       (sentences,) output: False where the total weight is out of range

    The tables `inside`, `splits` (inside, before the span's own weight) and `posterior` are
    indexed [width, begin × count + lane], with a lane for each sentence of the group.
    """
    first = 0
    while first < len(rows):
        length, count = lengths[rows[first]], 1
        while count < min(_ABREAST, len(rows) - first) and lengths[rows[first + count]] == length:
            count += 1
        group, first = rows[first : first + count], first + count
        if length == 0:
            continue
        shape = (length + 1, length * count)
        inside, splits, posterior = np.ones(shape), np.zeros(shape), np.zeros(shape)
        for width in range(2, length + 1):
            total = splits[width, : (length - width + 1) * count]
            for left in range(1, width):
                _add_products(total, inside[left], inside[width - left, left * count :])
            for begin in range(length - width + 1):
                cell = (begin + width) * (begin + width + 1) // 2 + begin
                for lane in range(count):
                    place = begin * count + lane
                    inside[width, place] = total[place] * weights[cells[group[lane]] + cell]

        for lane in range(count):
            posterior[length, lane] = 1.0
            done[group[lane]] = _LEAST < inside[length, lane] < _MOST
        for width in range(length, 0, -1):
            share = splits[width, : (length - width + 1) * count]
            for begin in range(length - width + 1):
                cell = (begin + width) * (begin + width + 1) // 2 + begin
                for lane in range(count):
                    place = begin * count + lane
                    # Until here `posterior` holds the outside weight, over the total weight.
                    scale = 1.0 if width == length else inside[width, place]
                    marginal = posterior[width, place] * scale
                    marginals[cells[group[lane]] + cell] = marginal
                    share[place] = marginal / share[place] if share[place] > 1e-300 else 0.0
            for left in range(1, width):
                right, shift, size = width - left, left * count, len(share)
                _add_products(posterior[left, :size], share, inside[right, shift:])
                _add_products(posterior[right, shift : shift + size], share, inside[left])


@inlined
def _add_products(total: Floats, one: Floats, other: Floats) -> None:
    for place in range(len(total)):
        total[place] += one[place] * other[place]


@kernel
def _scaled(rows: Ints, lengths: Ints, cells: Ints, weights: Floats, marginals: Floats) -> None:
    """Inside-outside with a scale for each width, against overflow. Arguments as in `_unscaled`.

    `inside`, `splits` and `posterior` are indexed [width, begin]. `rescale[width, left]` brings
    the product of two children, the first of width `left`, to their parent's scale.
    """
    for sentence in rows:
        length, origin = lengths[sentence], cells[sentence]
        inside = np.zeros((length + 1, length))
        splits = np.zeros((length + 1, length))
        rescale = np.zeros((length + 1, length))
        log_scale = np.zeros(length + 1)
        for begin in range(length):
            inside[1, begin] = 1.0
        for width in range(2, length + 1):
            starts = length - width + 1
            top = -np.inf
            for left in range(1, width):
                top = max(top, log_scale[left] + log_scale[width - left])
            for left in range(1, width):
                factor = np.exp(log_scale[left] + log_scale[width - left] - top)
                rescale[width, left] = factor
                for begin in range(starts):
                    product = inside[left, begin] * inside[width - left, begin + left]
                    splits[width, begin] += factor * product
            largest = 0.0
            for begin in range(starts):
                end = begin + width
                weight = weights[origin + end * (end + 1) // 2 + begin]
                inside[width, begin] = splits[width, begin] * weight
                largest = max(largest, inside[width, begin])
            log_scale[width] = top + np.log(largest) if largest > 0 else -1e30
            for begin in range(starts if largest > 0 else 0):
                inside[width, begin] /= largest

        # From the root down, a node passes its probability to each split in proportion.
        posterior = np.zeros((length + 1, length))
        posterior[length, 0] = 1.0
        for width in range(length, 0, -1):
            starts = length - width + 1
            for begin in range(starts):
                end, total = begin + width, splits[width, begin]
                marginals[origin + end * (end + 1) // 2 + begin] = posterior[width, begin]
                splits[width, begin] = posterior[width, begin] / total if total > 1e-300 else 0.0
            for left in range(1, width):
                factor = rescale[width, left]
                for begin in range(starts):
                    product = inside[left, begin] * inside[width - left, begin + left]
                    share = splits[width, begin] * factor * product
                    posterior[left, begin] += share
                    posterior[width - left, begin + left] += share
