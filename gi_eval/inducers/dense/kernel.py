"""The inside-outside algorithm for sentences of one length, as matrix products.

Each span holds a vector that sums to 1, and apart from it the logarithm of its scale, so no
length underflows. The rules are contracted with each word once, and the split points of a span
are summed before the rules are applied. The outside pass is the backward pass of the inside pass:
`grad_x` is the gradient of ln P with respect to `x`, and has the shape of `x`.

A chart is indexed [width, symbol, column], where column = begin × sentences + sentence. The spans
of one width are then one run of columns, and so are their left children, and their right ones.

The products that differ from span to span are compiled, each with its backward pass.
The last axis of every array runs over spans, so the inner loops are long even for a small
grammar. Their indices are unsigned, which lets the compiler take several spans at once.
"""

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.inducers.dense.grammar import DenseGrammar, Gradient
from gi_eval.runtime.kernels import vector_kernel


class Inside:
    """The inside pass over `sentences`, an array [sentence, position] of words.

    `bias[width, begin, sentence]` is added to the logarithm of each tree that has that span.
    """

    def __init__(self, grammar: DenseGrammar, sentences: Ints, bias: Floats | None = None) -> None:
        self.grammar, self.tokens = grammar, sentences.T.ravel()
        self.batch, self.length = sentences.shape
        columns, count = len(self.tokens), grammar.nonterminals
        self.words, self.word_totals = _normalised(grammar.weights.words.take(self.tokens, 1))
        # [sibling, parent, column]: the rules with that word as the left child, and as the right.
        self.first = (grammar.word_first @ self.words).reshape(-1, count, columns)
        self.last = (grammar.word_last @ self.words).reshape(count, count, columns)
        self.chart = np.zeros((self.length + 1, count, columns), self.words.dtype)
        # The logarithm of each span's scale, in the column of its first word and of its last.
        self._starting, self._ending = np.zeros((2, self.length + 1, columns))
        self._starting[1] = self._ending[1] = np.log(self.word_totals)
        # For each width, [split - 1, column]: the scale of a split, over that of the largest.
        self.scales: dict[int, Floats] = {}
        self._pairs = np.empty(count * count * columns, self.words.dtype)
        self.totals: dict[int, Floats] = {}
        for width in range(2, self.length + 1):
            self._fill(width, bias)
        self.roots = slice(count) if self.length > 1 else slice(count, None)
        self.top = self.chart[-1, :, : self.batch] if self.length > 1 else self.words
        self.top_scales = self._starting[-1, : self.batch]
        self.scaled_probs = grammar.weights.root[self.roots] @ self.top
        self.log_probs: Floats = np.log(self.scaled_probs) + self.top_scales

    def pairs(self, width: int) -> Floats:
        """[left × right, column]: two nonterminals' product, summed over splits.

        All widths share one array: to fill it twice is quicker than to fetch each from memory.
        """
        count, scales = self.grammar.nonterminals, self.scales[width]
        pairs = self._pairs[: count * count * scales.shape[1]].reshape(count, count, -1)
        pairs.fill(0)
        pairs_forward(pairs, self.chart, scales, self.batch)
        return pairs.reshape(count * count, -1)

    def _fill(self, width: int, bias: Floats | None) -> None:
        count, batch, kind = self.grammar.nonterminals, self.batch, self.words.dtype
        spans = (self.length - width + 1) * batch
        log_scales = self._starting[1:width, :spans] + self._ending[width - 1 : 0 : -1, -spans:]
        largest = log_scales.max(0)
        scales = self.scales[width] = np.exp(log_scales - largest, dtype=kind)
        if width == 2:
            sums = word_forward(self.first[count:], 0, self.words, batch, spans)
        else:
            rest, last_word = self.chart[width - 1], (width - 1) * batch
            sums = scales[0] * word_forward(self.first, 0, rest, batch, spans)
            sums += scales[-1] * word_forward(self.last, last_word, rest, 0, spans)
        if width > 3:
            sums += self.grammar.inner @ self.pairs(width)
        self.chart[width, :, :spans], self.totals[width] = _normalised(sums)
        largest += np.log(self.totals[width])
        if bias is not None:
            largest += bias[width].ravel()[:spans]
        self._starting[width, :spans] = self._ending[width, -spans:] = largest


class Outside:
    """The outside pass. It adds the gradient of `repeats` · ln P to `gradient`, if given."""

    def __init__(
        self, inside: Inside, gradient: Gradient | None = None, repeats: Floats | None = None
    ) -> None:
        self._inside, self._gradient = inside, gradient
        grammar, batch = inside.grammar, inside.batch
        self._grad_chart = np.zeros_like(inside.chart)
        self._grad_words = np.zeros_like(inside.words)
        self._grad_first, self._grad_last = np.zeros_like(inside.first), np.zeros_like(inside.last)
        grad_probs = (1 if repeats is None else repeats) / inside.scaled_probs
        grad_top = self._grad_chart[-1, :, :batch] if inside.length > 1 else self._grad_words
        grad_top += np.outer(grammar.weights.root[inside.roots], grad_probs)
        for width in range(inside.length, 1, -1):
            self._backward(width)
        grad_first = self._grad_first.reshape(-1, len(inside.tokens))
        grad_last = self._grad_last.reshape(-1, len(inside.tokens))
        self._grad_words += grammar.word_first.T @ grad_first + grammar.word_last.T @ grad_last
        if gradient is not None:
            gradient.root[inside.roots] += inside.top @ grad_probs
            gradient.word_first += grad_first @ inside.words.T
            gradient.word_last += grad_last @ inside.words.T
            add_columns(gradient.words, inside.tokens, self._grad_words / inside.word_totals)

    def spans(self) -> Floats:
        """[width, nonterminal, begin, sentence]: the probability that the tree has that node."""
        inside = self._inside
        marginals: Floats = self._grad_chart * inside.chart
        return marginals.reshape(inside.length + 1, -1, inside.length, inside.batch)

    def preterminals(self) -> Floats:
        """[preterminal, position, sentence]: the probability that the word has that class."""
        marginals: Floats = self._grad_words * self._inside.words
        return marginals.reshape(-1, self._inside.length, self._inside.batch)

    def _backward(self, width: int) -> None:
        """Pass the gradient of the spans of one width on to their children and the rules."""
        inside, grad_first, grad_last = self._inside, self._grad_first, self._grad_last
        count, batch, scales = inside.grammar.nonterminals, inside.batch, inside.scales[width]
        grad_sums = self._grad_chart[width, :, : scales.shape[1]] / inside.totals[width]
        if width == 2:
            rules, grad_rules = inside.first[count:], grad_first[count:]
            word_backward(rules, 0, inside.words, batch, grad_sums, grad_rules, self._grad_words)
            return
        rest, grad_rest = inside.chart[width - 1], self._grad_chart[width - 1]
        last_word = (width - 1) * batch
        word_backward(inside.first, 0, rest, batch, grad_sums * scales[0], grad_first, grad_rest)
        word_backward(inside.last, last_word, rest, 0, grad_sums * scales[-1], grad_last, grad_rest)
        if width > 3:
            grad_pairs = (inside.grammar.inner.T @ grad_sums).reshape(count, count, -1)
            pairs_backward(grad_pairs, inside.chart, scales, batch, self._grad_chart)
            if self._gradient is not None:
                self._gradient.inner += grad_sums @ inside.pairs(width).T


def _normalised(vectors: Floats) -> tuple[Floats, Floats]:
    """A span that no rule can make stays 0, with a tiny scale."""
    totals = vectors.sum(0) + np.finfo(vectors.dtype).tiny
    return vectors / totals, totals


@vector_kernel
def pairs_forward(pairs: Floats, chart: Floats, scales: Floats, batch: int) -> None:
    """pairs[y, z] += scale · left[y] · right[z], for each split into two nonterminals.

    Shapes: pairs [left, right, span], chart [width, nonterminal, column], scales [split - 1, span].
    """
    width, spans = len(scales) + 1, np.uint64(scales.shape[1])
    left = np.empty_like(scales[0])
    for y in range(len(pairs)):
        for split in range(2, width - 1):
            rest, shift = width - split, np.uint64(split * batch)
            for span in range(spans):
                left[span] = scales[split - 1, span] * chart[split, y, span]
            for z in range(len(pairs)):
                for span in range(spans):
                    pairs[y, z, span] += left[span] * chart[rest, z, span + shift]


@vector_kernel
def pairs_backward(
    grad_pairs: Floats, chart: Floats, scales: Floats, batch: int, grad_chart: Floats
) -> None:
    """The backward pass of `pairs_forward`, with its shapes. It adds to `grad_chart`."""
    width, spans = len(scales) + 1, np.uint64(scales.shape[1])
    left, grad_left = np.empty_like(scales[0]), np.empty_like(scales[0])
    for y in range(len(grad_pairs)):
        for split in range(2, width - 1):
            rest, shift = width - split, np.uint64(split * batch)
            for span in range(spans):
                left[span] = scales[split - 1, span] * chart[split, y, span]
                grad_left[span] = 0
            for z in range(len(grad_pairs)):
                for span in range(spans):
                    grad_pair = grad_pairs[y, z, span]
                    grad_left[span] += grad_pair * chart[rest, z, span + shift]
                    grad_chart[rest, z, span + shift] += grad_pair * left[span]
            for span in range(spans):
                grad_chart[split, y, span] += scales[split - 1, span] * grad_left[span]


@vector_kernel
def word_forward(
    rules: Floats, word_at: int, siblings: Floats, sibling_at: int, spans: int
) -> Floats:
    """sums[parent, span] = Σ rules · siblings over the sibling, where the other child is a word.

    Shapes: rules [sibling, parent, column], siblings [sibling, column]. The first span reads them
    at the columns `word_at` and `sibling_at`.
    """
    word, other = np.uint64(word_at), np.uint64(sibling_at)
    sums = np.zeros((rules.shape[1], spans), rules.dtype)
    for parent in range(len(sums)):
        for sibling in range(len(siblings)):
            for span in range(np.uint64(spans)):
                rule = rules[sibling, parent, span + word]
                sums[parent, span] += rule * siblings[sibling, span + other]
    return sums


@vector_kernel
def word_backward(
    rules: Floats,
    word_at: int,
    siblings: Floats,
    sibling_at: int,
    grad_sums: Floats,
    grad_rules: Floats,
    grad_siblings: Floats,
) -> None:
    """The backward pass of `word_forward`. It adds to `grad_rules` and `grad_siblings`."""
    word, other = np.uint64(word_at), np.uint64(sibling_at)
    for sibling in range(len(siblings)):
        for parent in range(len(grad_sums)):
            for span in range(np.uint64(grad_sums.shape[1])):
                grad = grad_sums[parent, span]
                grad_rules[sibling, parent, span + word] += grad * siblings[sibling, span + other]
                grad_siblings[sibling, span + other] += grad * rules[sibling, parent, span + word]


@vector_kernel
def add_columns(totals: Floats, places: Ints, columns: Floats) -> None:
    """totals[:, places[c]] += columns[:, c]; totals is [class, word], columns [class, token]."""
    for row in range(len(totals)):
        for column in range(len(places)):
            totals[row, places[column]] += columns[row, column]
