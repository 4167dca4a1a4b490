import random
from collections import defaultdict
from math import prod

import numpy as np
import pytest

import gi_eval
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.inducers.ccm import Ccm, allowance, span_marginals, split_marginals
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.shared.charts import Chart
from gi_eval.runtime import limits
from tests.support import binary_trees, crosses, random_trees


def assert_marginals(chart, found, weight_of):
    for index, length in enumerate(chart.lengths.tolist()):
        weights = {tree: weight_of(index, tree) for tree in binary_trees(0, length)}
        for begin, end in chart.all_spans()[index]:
            share = sum(w for tree, w in weights.items() if (begin, end) in tree) / sum(
                weights.values()
            )
            expected = 1 if end - begin == 1 else share
            assert found[chart.cell(index, begin, end)] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_marginals_of_a_fitted_model_match_enumeration(seed):
    corpus = gi_eval.load_corpus(random_trees(random.Random(seed), 12, lengths=(2, 7)))
    model, chart = Ccm(iterations=3), Chart(corpus.lengths)
    model.fit(corpus.words, 0)
    weights = model.weights(corpus.words)
    found = span_marginals(chart, weights)
    assert_marginals(chart, found, lambda i, tree: prod(weights[chart.cell(i, *s)] for s in tree))


def test_the_initialiser_is_the_law_of_uniform_splits():
    chart = Chart(np.arange(1, 8))
    found = split_marginals(chart.all_spans(), chart.lengths)
    assert_marginals(chart, found, lambda _, tree: prod(1 / (e - b - 1) for b, e in tree))


@pytest.mark.parametrize("seed", range(4))
def test_training_admits_only_trees_that_respect_the_signs(seed):
    corpus = gi_eval.load_corpus(random_trees(random.Random(seed), 12, lengths=(4, 7)))
    signs = np.random.default_rng(seed).integers(-1, 2, corpus.gold.total)
    brackets, chart = Brackets.of(Split.whole(corpus), signs=signs), Chart(corpus.lengths)

    def respects(index, tree):
        crossing = any(crosses(s, given) for s in tree for given in brackets.positive[index])
        return not crossing and tree.isdisjoint(brackets.negative[index])

    assert_marginals(chart, span_marginals(chart, allowance(chart, brackets)), respects)


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_long_sentences_neither_overflow_nor_vanish(scale):
    chart = Chart(np.array([300]))
    weights = scale * np.exp(np.random.default_rng(0).normal(0, 2, chart.size))
    assert span_marginals(chart, weights).sum() == pytest.approx(2 * 300 - 1)


def test_it_learns_without_gold_and_better_with_some(ptb10):
    row = gi_eval.score(ptb10, "ccm").iloc[0]
    assert row.f1 >= 63
    assert not row.gold_trees
    helped = gi_eval.score(ptb10, "ccm", supervised_fraction=0.3).iloc[0]
    assert (helped.sentences, helped.gold_trees) == (379, True)
    assert helped.f1 > row.f1 + 2


def test_smoothing_by_width_is_that_of_a_plain_count():
    words = gi_eval.load_corpus(random_trees(random.Random(0), 12, lengths=(2, 7))).words
    chart = Chart(words.lengths)
    start = iter(split_marginals(chart.all_spans(), chart.lengths))
    by_yield, by_width = defaultdict(list), defaultdict(list)
    for sentence, spans in zip(words, chart.all_spans(), strict=True):
        for (begin, end), probability in zip(spans, start, strict=False):
            by_yield[tuple(sentence[begin:end])].append(probability)
            by_width[end - begin].append(probability)
    model = Ccm(iterations=0, smoothing="width")
    model.fit(words, 0)
    model.restore(model.state() | {"context_ratio": np.ones_like(model.state()["context_ratio"])})
    sentence = [*"abcab", "unseen", *"dca"]
    weights = model.weights(Strings.from_lists([sentence]))
    for (begin, end), weight in zip(Chart(np.array([9])).all_spans()[0], weights, strict=True):
        own, alike = by_yield[tuple(sentence[begin:end])], by_width[end - begin]
        probability = (sum(own) + 10 * (sum(alike) + 0.5) / (len(alike) + 1)) / (len(own) + 10)
        assert weight == pytest.approx(probability / (1 - probability))


@pytest.mark.parametrize("labelled", [None, 0.5])
def test_an_overlong_sentence_is_counted_and_costs_the_others_nothing(monkeypatch, labelled):
    monkeypatch.setattr(limits, "CUBIC_WORDS", 7)
    trees = random_trees(random.Random(0), 12, lengths=(4, 7))
    mixed = [*trees[:5], *random_trees(random.Random(1), 1, lengths=(8, 8)), *trees[5:]]

    def parse(corpus):
        whole, model = Split.whole(gi_eval.load_corpus(corpus)), Ccm(iterations=2)
        model.fit(whole.corpus.words, 0, labelled and Brackets.of(whole))
        return model, list(model.parse(whole.corpus.words))

    (alone, expected), (model, found) = parse(trees), parse(mixed)
    assert found[:6] == [*expected[:5], [(begin, 8) for begin in range(7)]]
    assert (alone.fallbacks, model.fallbacks) == (0, 1)
    assert (model.state()["yield_ratio"] == alone.state()["yield_ratio"]).all()


@pytest.mark.parametrize("spec", ["ccm", "ccm:smoothing=width"])
def test_a_corpus_of_one_overlong_sentence(spec):
    row = gi_eval.score([f"(S (NP (DT a) (NN b)) {'(NN w) ' * 299})"], spec).iloc[0]
    assert (row.sentences, row.fallbacks) == (1, 1)


def test_a_sentence_whose_weight_overflows_does_not_disturb_its_neighbours():
    chart = Chart(np.array([6] * 20 + [2, 1, 3]))
    weights = np.exp(np.random.default_rng(0).normal(0, 2, chart.size))
    # A factor on all spans of a sentence changes none of its marginals.
    factors = np.repeat([1, 1e80, 1e-80] * 7 + [1, 1], np.diff(chart.offsets))
    found = span_marginals(chart, weights * factors)
    assert_marginals(chart, found, lambda i, tree: prod(weights[chart.cell(i, *s)] for s in tree))


def test_the_default_is_the_published_smoothing_up_to_ten_words():
    words = gi_eval.load_corpus(random_trees(random.Random(0), 30, lengths=(2, 10))).words
    default, published = Ccm(), Ccm(smoothing="fixed")
    default.fit(words, 0)
    published.fit(words, 0)
    # A factor on all spans changes no tree's probability.
    factors = default.weights(words) / published.weights(words)
    assert factors == pytest.approx(factors[0])


def test_the_default_beats_right_branching_on_sentences_of_all_lengths(data):
    ccm, right = gi_eval.score("ptb-sample", ["ccm", "right"], jobs=1).f1
    assert ccm > 41 > right
