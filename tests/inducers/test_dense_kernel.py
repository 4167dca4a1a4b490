"""The inside-outside kernel, the network and EM, against enumeration and closed forms."""

import math
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gi_eval.inducers.dense.ascent import Adam
from gi_eval.inducers.dense.grammar import DenseGrammar, Gradient, Weights
from gi_eval.inducers.dense.inference import Epoch, Pieces, Posterior, best_epoch, log_probs
from gi_eval.inducers.dense.inside_outside import em_epochs, random_weights
from gi_eval.inducers.dense.kernel import Inside, Outside
from gi_eval.inducers.dense.network import Network
from gi_eval.runtime import limits
from tests.inducers.plain_dense import enumerated


def tiny(random, nonterminals=2, preterminals=2, words=3):
    symbols = nonterminals + preterminals
    shapes = (symbols,), (nonterminals, symbols, symbols), (preterminals, words)
    return Weights(*(random.lognormal(size=shape) for shape in shapes)).normalised()


def pieces(sentences):
    return Pieces.of(np.concatenate(sentences), np.cumsum([0, *map(len, sentences)]))


def slopes(weights, sentences, repeats=None, bias=None):
    grammar = DenseGrammar(weights)
    gradient, inside = Gradient(grammar), Inside(grammar, sentences, bias)
    return inside, Outside(inside, gradient, repeats), gradient.total()


def differences(objective, values, step=1e-6):
    found = np.empty_like(values)
    for place in np.ndindex(values.shape):
        kept = values[place]
        values[place] = kept + step
        above = objective()
        values[place] = kept - step
        found[place] = (above - objective()) / (2 * step)
        values[place] = kept
    return found


@pytest.mark.parametrize("biased", [False, True])
@pytest.mark.parametrize("length, preterminals", [(1, 3), (2, 3), (3, 3), (4, 3), (5, 2)])
def test_likelihood_marginals_and_counts_match_enumeration(length, preterminals, biased):
    random = np.random.default_rng(length)
    weights, sentences = tiny(random, 2, preterminals), random.integers(3, size=(2, length))
    bias = biased * random.normal(size=(length + 1, length, 2))
    inside, outside, gradient = slopes(weights, sentences, bias=bias if biased else None)
    plain = [enumerated(weights, sentences[row], bias[..., row]) for row in range(2)]
    for row, (total, nodes, _) in enumerate(plain):
        assert inside.log_probs[row] == pytest.approx(math.log(total), abs=1e-12)
        begin, end = np.triu_indices(length + 1, 2)
        assert_allclose(outside.spans()[end - begin, :, begin, row], nodes[begin, end, :2])
        at = np.arange(length)
        assert_allclose(outside.preterminals()[:, :, row].T, nodes[at, at + 1, 2:])
    for part in range(3):
        assert_allclose(weights[part] * gradient[part], sum(each[2][part] for each in plain))


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    weights, sentences, repeats = tiny(random, 2, 3), random.integers(3, size=(3, 7)), [1, 2, 0.5]
    gradient = slopes(weights, sentences, np.array(repeats))[2]
    for part, found in zip(weights, gradient, strict=True):
        plain = differences(
            lambda: Inside(DenseGrammar(weights), sentences).log_probs @ repeats, part
        )
        assert_allclose(found, plain, rtol=1e-5, atol=1e-7)


def test_the_gradient_through_the_network_matches_finite_differences():
    random, network = np.random.default_rng(0), Network(2, 3, 4, 3, np.float64)
    network.flat[:] = random.normal(0.2, 0.5, network.flat.shape)
    sentences = random.integers(4, size=(2, 5))
    found = network.gradient(slopes(network.weights(), sentences)[2]).copy()
    plain = differences(
        lambda: Inside(DenseGrammar(network.weights()), sentences).log_probs.sum(), network.flat
    )
    assert (plain != 0).mean() > 0.8, "most units must be active, or little is tested"
    assert_allclose(found, plain, rtol=1e-5, atol=1e-7)


def test_adam_follows_its_definition():
    random, found = np.random.default_rng(0), np.zeros(5, np.float32)
    adam, (plain, mean, square) = Adam(found), np.zeros((3, 5))
    for step, size in enumerate([0.1, 10, 1, 0.5], 1):
        slope = size * random.normal(size=5)
        adam.step(slope.astype(np.float32), 0.01)
        slope *= min(1, 3 / np.linalg.norm(slope))
        mean, square = 0.75 * mean + 0.25 * slope, 0.999 * square + 0.001 * slope**2
        plain += 0.01 * mean / (1 - 0.75**step) / np.sqrt(square / (1 - 0.999**step))
    assert_allclose(found, plain, rtol=1e-4)


def test_the_posterior_of_mixed_lengths_matches_enumeration():
    random = np.random.default_rng(0)
    weights, sentences = tiny(random), [random.integers(3, size=n) for n in (4, 1, 3, 4, 2)]
    grammar = DenseGrammar(weights.as_type(np.float32))
    posterior, logs = (
        Posterior.of(grammar, pieces(sentences)),
        log_probs(grammar, pieces(sentences)),
    )
    classes = []
    for row, words in enumerate(sentences):
        total, nodes, _ = enumerated(weights, words)
        begin, end = np.triu_indices(len(words) + 1, 2)
        cells = posterior.chart.cell(row, begin, end)
        assert logs[row] == pytest.approx(math.log(total), rel=1e-5)
        assert_allclose(posterior.spans[cells], nodes[begin, end].sum(1), rtol=1e-5)
        assert (posterior.labels[cells] == nodes[begin, end].argmax(1)).all()
        classes += [nodes[at, at + 1, 2:].argmax() for at in range(len(words))]
    assert posterior.classes.tolist() == classes


def catalan(number):
    return math.comb(2 * number, number) // (number + 1)


def test_200_words_do_not_underflow():
    """With uniform rules all trees are alike, so Catalan numbers give the answer."""
    ones = Weights(np.ones(4), np.ones((2, 4, 4)), np.ones((2, 1000)))
    weights, words = ones.normalised().as_type(np.float32), np.arange(200)[None]
    inside, outside, gradient = slopes(weights, words)
    expected = math.log(catalan(199)) + 399 * math.log(1 / 2) + 200 * math.log(1 / 1000)
    assert math.exp(expected) == 0
    assert inside.log_probs[0] == pytest.approx(expected, rel=1e-6)
    for width in (2, 100, 199):
        share = catalan(width - 1) * catalan(200 - width) / catalan(199)
        assert outside.spans()[width, :, 1].sum() == pytest.approx(share, rel=1e-3)
    assert (weights.rules * gradient.rules).sum() == pytest.approx(199, rel=1e-3)


def test_single_precision_holds_for_200_words_under_uneven_rules():
    random = np.random.default_rng(0)
    weights = Weights(*(part**6 for part in tiny(random, 3, 5, 50))).normalised()
    words = random.integers(50, size=(1, 200))
    single, double = (slopes(weights.as_type(kind), words) for kind in (np.float32, np.float64))
    assert_allclose(single[0].log_probs, double[0].log_probs, rtol=1e-6)
    assert_allclose(single[1].spans(), double[1].spans(), atol=1e-3)


def test_past_the_limit_the_likelihood_is_that_of_the_trees_that_keep_the_parts(monkeypatch):
    monkeypatch.setattr(limits, "CUBIC_WORDS", 2)
    random = np.random.default_rng(0)
    weights, words = tiny(random, 2, 1), random.integers(3, size=6)
    bias = np.full((7, 6), -np.inf)
    bias[[2, 2, 2, 4, 6], [0, 2, 4, 2, 0]] = 0
    found = log_probs(DenseGrammar(weights), pieces([words]))
    assert found[0] == pytest.approx(math.log(enumerated(weights, words, bias)[0]))


@pytest.mark.parametrize("seed", range(3))
def test_em_never_lowers_the_likelihood(seed):
    random = np.random.default_rng(seed)
    text = pieces([random.integers(4, size=n) for n in random.integers(1, 8, size=40)])
    epochs = list(islice(em_epochs(random_weights(2, 4, random), text, 0), 40))
    found = [log_probs(DenseGrammar(each.weights), text).sum() / text.size for each in epochs]
    assert_allclose([each.log_prob for each in epochs], found, rtol=1e-6)
    assert np.diff(found).min() > -1e-6
    assert found[-1] > found[0] + 0.1


def test_a_round_of_em_gives_the_expected_counts_of_enumeration():
    start, sentences = tiny(np.random.default_rng(0)), [[0, 1, 2], [1], [0, 1, 2], [2, 2, 0, 1]]
    counts = zip(*(enumerated(start, words)[2] for words in sentences), strict=True)
    _, after = islice(em_epochs(start, pieces(sentences), 0), 2)
    for found, plain in zip(after.weights, Weights(*map(sum, counts)).normalised(), strict=True):
        assert_allclose(found, plain, atol=5e-4)


def test_stopping_keeps_the_epoch_likeliest_on_held_out_text():
    def epoch(chance):
        words = np.array([[chance, 1 - chance]])
        return Epoch(Weights(np.array([0.0, 1]), np.full((1, 2, 2), 0.25), words))

    epochs = map(epoch, [0.1, 0.3, 0.2, 0.5, 0.4, 0.3, 0.9])
    assert best_epoch(epochs, pieces([[0]]), 2).diagnostics == {"epochs": 4, "held_out_bits": 1}
