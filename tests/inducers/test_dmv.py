"""The dependency model and its baseline, against an enumeration of projective trees."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.stats import chisquare

import gi_eval
from gi_eval.data.arcs import Arcs
from gi_eval.data.strings import Strings
from gi_eval.inducers.baselines import HeadRandom
from gi_eval.inducers.dmv import GO, STOP, Dmv, best_heads, expectations, harmonic_counts
from tests.metrics.plain_heads import projective_trees


def uses(heads):
    """How often a tree uses each arc and each choice, by the model's own story."""
    arcs, choices = np.zeros((len(heads), len(heads))), np.zeros((len(heads), 2, 2, 2))
    for word, head in enumerate(heads):
        arcs[word if head < 0 else head, word] = 1
        for side, others in enumerate((heads[:word], heads[word + 1 :])):
            for earlier in range(others.count(word)):
                choices[word, side, min(earlier, 1), GO] += 1
            choices[word, side, min(others.count(word), 1), STOP] += 1
    return np.concatenate([arcs.ravel(), choices.ravel()])


@pytest.mark.parametrize("seed", range(4))
def test_likelihood_counts_and_best_tree_equal_the_enumeration(seed):
    random, arcs = np.random.default_rng(seed), Arcs(np.array([3, 1, 6, 2, 5, 4]))
    weights, valence = random.random(arcs.size) ** 3, random.random((21, 2, 2, 2))
    log_totals, of_arcs, of_choices = expectations(arcs, weights, valence)
    heads = best_heads(arcs, weights, valence, seed)
    for row, length in enumerate(arcs.lengths):
        cells, words = slice(*arcs.offsets[row : row + 2]), slice(*arcs.tokens[row : row + 2])
        trees = projective_trees(length)
        used = np.array([uses(tree) for tree in trees])
        probabilities = np.exp(used @ np.log(np.append(weights[cells], valence[words])))
        assert log_totals[row] == pytest.approx(math.log(probabilities.sum()))
        counts = np.append(of_arcs[cells], of_choices[words])
        assert counts == pytest.approx(probabilities @ used / probabilities.sum())
        assert tuple(heads[words]) == trees[probabilities.argmax()]


@pytest.mark.parametrize("length", [100, 300])
def test_a_long_sentence_does_not_underflow(length):
    """Half of the words are 1e12 times as rare as the others, whatever their head."""
    arcs, of_word = Arcs(np.array([length])), np.repeat([1e-13, 0.1], length // 2)
    valence = np.full((length, 2, 2, 2), 0.5)
    (log_total,), of_arcs, _ = expectations(arcs, np.tile(of_word, length), valence)
    trees = math.comb(3 * length - 2, length - 1) // length
    expected = math.log(trees) + np.log(of_word).sum() + (3 * length - 1) * math.log(0.5)
    assert log_total == pytest.approx(expected)
    assert of_arcs.reshape(length, length).sum(axis=0) == pytest.approx(1)


@pytest.mark.parametrize(("tokens", "smoothing"), [("tags", 1e-4), ("words", 0.3)])
def test_em_never_lowers_the_likelihood(small, tokens, smoothing):
    text, log_probs = small.tokens(tokens), []
    for iterations in range(25):
        model = Dmv(iterations, tolerance=0, smoothing=smoothing)
        bits = model.fit(text, 0)["train_bits"]
        log_probs.append(model.log_prob(text).sum())
        assert bits == pytest.approx(-log_probs[-1] / len(text.ids) / math.log(2))
    assert (np.diff(log_probs) > -1e-9).all()
    assert log_probs[-1] > log_probs[0] + 50


def test_the_probabilities_of_all_sentences_sum_to_one():
    model = Dmv(min_count=1, smoothing=0.05)
    model.fit(Strings.from_lists([["a"]] * 20 + [["b", "a"]]), 0)
    sentences = [words for n in range(1, 8) for words in product(["a", "b", "new"], repeat=n)]
    assert 0.995 < np.exp(model.log_prob(Strings.from_lists(sentences))).sum() <= 1


def test_the_harmonic_start_of_three_words():
    arcs = Arcs(np.array([3]))
    assert 9 * harmonic_counts(arcs, "dependents")[0] == pytest.approx([3, 4, 2, 3, 3, 3, 2, 4, 3])
    of_arcs, of_choices = harmonic_counts(arcs, "head")
    assert 9 * of_arcs == pytest.approx([3, 3, 2, 4, 3, 4, 2, 3, 3])
    # The first word has no left side. On its right it takes nothing with probability 6/9 × 7/9.
    assert 81 * of_choices[0].ravel() == pytest.approx([81, 0, 0, 0, 42, 39, 39, 6])


def test_ties_go_to_no_one_tree():
    arcs = Arcs(np.full(200, 3))
    heads = best_heads(arcs, np.ones(arcs.size), np.ones((600, 2, 2, 2)), 0)
    assert set(map(tuple, heads.reshape(-1, 3))) == set(projective_trees(3))


@pytest.mark.parametrize("length", [2, 3, 5])
def test_head_random_is_uniform(length):
    heads = HeadRandom().parse(Strings.from_lists([["w"] * length] * 20_000)).heads
    drawn = Counter(map(tuple, heads.reshape(-1, length).tolist()))
    assert drawn.keys() == set(projective_trees(length))
    assert chisquare(list(drawn.values())).pvalue > 0.01


def test_dmv_beats_the_baselines_on_short_penn_sentences(data):
    table = gi_eval.score(
        "nltk:dependency_treebank", ["dmv", "head-next"], max_length=10, metric="attachment"
    )
    assert table.directed[0] >= 44 > table.directed[1]


@pytest.mark.parametrize("smoothing", [0.1, 0.5])
def test_the_m_step_leaves_the_smoothing_its_share(smoothing):
    """What is learnt has 1 - smoothing of each distribution, and the backoff has the rest."""
    model = Dmv(smoothing=smoothing, min_count=1, iterations=3)
    model.fit(Strings.from_lists(["ab", "abb", "ba", "a"]), 0)
    contexts = model.pairs // len(model.unigram)
    learnt = np.bincount(contexts, model.pair_probs, len(model.backoff))
    assert learnt + model.backoff == pytest.approx(1)
    assert model.backoff[contexts] == pytest.approx(smoothing)
    assert model.valence.sum(axis=-1) == pytest.approx(1 - smoothing)


def test_the_default_beats_the_baselines_on_universal_dependencies(data):
    specs = ["dmv", "head-next", "dmv:leaves=false"]
    table = gi_eval.score("ud-atis:test", specs, metric="attachment", jobs=1)
    assert table.directed[0] > 45 > table.directed[1]
    assert table.directed[2] == pytest.approx(17.5, abs=0.1)


def test_function_words_are_leaves_only_among_universal_tags():
    text = [["VERB", "ADP", "NOUN"], ["NOUN", "ADP", "DET", "NOUN"], ["ADP", "DET"]] * 5
    model, sentences = Dmv(), Strings.from_lists(text)
    assert model.fit(sentences, 0)["forced_leaves"] == 25
    heads = model.parse(Strings.from_lists(text[:2])).heads
    assert 1 not in heads[:3]
    assert {1, 2}.isdisjoint(heads[3:])
    # A sentence of function words alone still has a tree.
    assert np.isfinite(model.log_prob(sentences)).all()
    assert "forced_leaves" not in Dmv().fit(Strings.from_lists([*text, ["AUX", "VBN"]]), 0)
