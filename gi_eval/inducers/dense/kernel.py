"""The inside-outside algorithm for sentences of one length, as matrix products.

Each span holds a vector that sums to 1, and apart from it the logarithm of its scale, so no
length underflows. The rules are contracted with each word once, and the split points of a span
are summed before the rules are applied. The outside pass is the derivative of the inside pass:
`by_x` is the derivative of ln P by `x`.

A chart is indexed [width, symbol, column], where column = begin × sentences + sentence. The spans
of one width are then one run of columns, and so are their left children, and their right ones.

The products that differ from span to span are compiled, each with its derivative.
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

    def __init__(
        self,
        grammar: DenseGrammar,
        sentences: Ints,
        bias: Floats | None = None,
    ) -> None:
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
        self.shares: dict[int, Floats] = {}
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
        count, shares = self.grammar.nonterminals, self.shares[width]
        pairs = self._pairs[: count * count * shares.shape[1]].reshape(count, count, -1)
        pairs.fill(0)
        add_pairs(pairs, self.chart, shares, self.batch)
        return pairs.reshape(count * count, -1)

    def _fill(self, width: int, bias: Floats | None) -> None:
        count, batch, kind = self.grammar.nonterminals, self.batch, self.words.dtype
        spans = (self.length - width + 1) * batch
        scales = self._starting[1:width, :spans] + self._ending[width - 1 : 0 : -1, -spans:]
        largest = scales.max(0)
        shares = self.shares[width] = np.exp(scales - largest, dtype=kind)
        if width == 2:
            sums = word_sums(self.first[count:], 0, self.words, batch, spans)
        else:
            rest, last_word = self.chart[width - 1], (width - 1) * batch
            sums = shares[0] * word_sums(self.first, 0, rest, batch, spans)
            sums += shares[-1] * word_sums(self.last, last_word, rest, 0, spans)
        if width > 3:
            sums += self.grammar.inner @ self.pairs(width)
        self.chart[width, :, :spans], self.totals[width] = _normalised(sums)
        largest += np.log(self.totals[width])
        if bias is not None:
            largest += bias[width].ravel()[:spans]
        self._starting[width, :spans] = self._ending[width, -spans:] = largest


class Outside:
    """The outside pass. It adds the derivatives of `repeats` · ln P to `gradient`, if given."""

    def __init__(
        self, inside: Inside, gradient: Gradient | None = None, repeats: Floats | None = None
    ) -> None:
        self._inside, self._gradient, grammar = inside, gradient, inside.grammar
        self._by_chart, self._by_words = np.zeros_like(inside.chart), np.zeros_like(inside.words)
        self._by_first, self._by_last = np.zeros_like(inside.first), np.zeros_like(inside.last)
        by_probs = (1 if repeats is None else repeats) / inside.scaled_probs
        by_top = self._by_chart[-1, :, : inside.batch] if inside.length > 1 else self._by_words
        by_top += np.outer(grammar.weights.root[inside.roots], by_probs)
        for width in range(inside.length, 1, -1):
            self._hand_down(width)
        by_first = self._by_first.reshape(-1, len(inside.tokens))
        by_last = self._by_last.reshape(-1, len(inside.tokens))
        self._by_words += grammar.word_first.T @ by_first + grammar.word_last.T @ by_last
        if gradient is not None:
            gradient.root[inside.roots] += inside.top @ by_probs
            gradient.word_first += by_first @ inside.words.T
            gradient.word_last += by_last @ inside.words.T
            add_columns(gradient.words, inside.tokens, self._by_words / inside.word_totals)

    def spans(self) -> Floats:
        """[width, nonterminal, begin, sentence]: the chance that the tree has that node."""
        inside = self._inside
        chances: Floats = self._by_chart * inside.chart
        return chances.reshape(inside.length + 1, -1, inside.length, inside.batch)

    def preterminals(self) -> Floats:
        """[preterminal, position, sentence]: the chance that the word has that class."""
        chances: Floats = self._by_words * self._inside.words
        return chances.reshape(-1, self._inside.length, self._inside.batch)

    def _hand_down(self, width: int) -> None:
        inside, undo = self._inside, undo_word_sums
        count, batch, shares = inside.grammar.nonterminals, inside.batch, inside.shares[width]
        by_sums = self._by_chart[width, :, : shares.shape[1]] / inside.totals[width]
        if width == 2:
            first, by_first = inside.first[count:], self._by_first[count:]
            undo(first, 0, inside.words, batch, by_sums, by_first, self._by_words)
            return
        rest, by_rest, last_word = inside.chart[width - 1], self._by_chart[width - 1], width - 1
        undo(inside.first, 0, rest, batch, by_sums * shares[0], self._by_first, by_rest)
        undo(inside.last, last_word * batch, rest, 0, by_sums * shares[-1], self._by_last, by_rest)
        if width > 3:
            by_pairs = (inside.grammar.inner.T @ by_sums).reshape(count, count, -1)
            undo_pairs(by_pairs, inside.chart, shares, batch, self._by_chart)
            if self._gradient is not None:
                self._gradient.inner += by_sums @ inside.pairs(width).T


def _normalised(vectors: Floats) -> tuple[Floats, Floats]:
    """A span that no rule can make stays 0, with a tiny scale."""
    totals = vectors.sum(0) + np.finfo(vectors.dtype).tiny
    return vectors / totals, totals


@vector_kernel
def add_pairs(pairs: Floats, chart: Floats, shares: Floats, batch: int) -> None:
    """pairs[y, z] += share · left[y] · right[z], for each split into two nonterminals."""
    width, spans = len(shares) + 1, np.uint64(shares.shape[1])
    left = np.empty_like(shares[0])
    for y in range(len(pairs)):
        for split in range(2, width - 1):
            rest, shift = width - split, np.uint64(split * batch)
            for span in range(spans):
                left[span] = shares[split - 1, span] * chart[split, y, span]
            for z in range(len(pairs)):
                for span in range(spans):
                    pairs[y, z, span] += left[span] * chart[rest, z, span + shift]


@vector_kernel
def undo_pairs(
    by_pairs: Floats, chart: Floats, shares: Floats, batch: int, by_chart: Floats
) -> None:
    width, spans = len(shares) + 1, np.uint64(shares.shape[1])
    left, by_left = np.empty_like(shares[0]), np.empty_like(shares[0])
    for y in range(len(by_pairs)):
        for split in range(2, width - 1):
            rest, shift = width - split, np.uint64(split * batch)
            for span in range(spans):
                left[span] = shares[split - 1, span] * chart[split, y, span]
                by_left[span] = 0
            for z in range(len(by_pairs)):
                for span in range(spans):
                    by_pair = by_pairs[y, z, span]
                    by_left[span] += by_pair * chart[rest, z, span + shift]
                    by_chart[rest, z, span + shift] += by_pair * left[span]
            for span in range(spans):
                by_chart[split, y, span] += shares[split - 1, span] * by_left[span]


@vector_kernel
def word_sums(rules: Floats, word_at: int, siblings: Floats, sibling_at: int, spans: int) -> Floats:
    """sums[parent] = Σ rules[sibling, parent] · siblings[sibling], where one child is a word."""
    word, other = np.uint64(word_at), np.uint64(sibling_at)
    sums = np.zeros((rules.shape[1], spans), rules.dtype)
    for parent in range(len(sums)):
        for sibling in range(len(siblings)):
            for span in range(np.uint64(spans)):
                rule = rules[sibling, parent, span + word]
                sums[parent, span] += rule * siblings[sibling, span + other]
    return sums


@vector_kernel
def undo_word_sums(
    rules: Floats,
    word_at: int,
    siblings: Floats,
    sibling_at: int,
    by_sums: Floats,
    by_rules: Floats,
    by_siblings: Floats,
) -> None:
    word, other = np.uint64(word_at), np.uint64(sibling_at)
    for sibling in range(len(siblings)):
        for parent in range(len(by_sums)):
            for span in range(np.uint64(by_sums.shape[1])):
                by_sum = by_sums[parent, span]
                by_rules[sibling, parent, span + word] += by_sum * siblings[sibling, span + other]
                by_siblings[sibling, span + other] += by_sum * rules[sibling, parent, span + word]


@vector_kernel
def add_columns(totals: Floats, places: Ints, columns: Floats) -> None:
    for row in range(len(totals)):
        for column in range(len(places)):
            totals[row, places[column]] += columns[row, column]
