"""inside-outside, neural-pcfg and ensemble as a user meets them."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from nltk import Tree
from numpy.testing import assert_allclose

import gi_eval
from gi_eval.data.strings import Strings
from gi_eval.inducers.chunker import Chunker
from gi_eval.inducers.dense.grammar import Vocabulary, Weights
from gi_eval.inducers.dense.inside_outside import InsideOutside, random_weights
from gi_eval.inducers.dense.neural import Ensemble, NeuralPcfg
from gi_eval.inducers.punct import Punct
from gi_eval.inducers.shared.stretches import Stretches
from gi_eval.runtime import limits
from tests.inducers.plain_dense import enumerated, sample
from tests.support import binary_trees, crosses

QUICK = {
    "inside-outside": InsideOutside(nonterminals=2, epochs=3),
    "neural-pcfg": NeuralPcfg(nonterminals=2, preterminals=3, width=8, epochs=1),
    "ensemble": Ensemble(grammars=2, nonterminals=2, epochs=1),
}
TEXT = [s.split() for s in ("the owl slept .", "a bat , the owl , flew", "the bat saw a owl")] * 10


@pytest.fixture(params=QUICK)
def inducer(request):
    return replace(QUICK[request.param])


def fitted(inducer, sentences, seed=0):
    found = inducer.fit(Strings.from_lists(sentences), seed)
    assert np.isfinite(list(found.values())).all()
    return inducer


def likeliest(inducer, sentences):
    """Training has local optima, so likelihood picks the seed."""
    fits = [fitted(replace(inducer), sentences, seed) for seed in range(3)]
    return max(fits, key=lambda each: each.log_prob(Strings.from_lists(sentences)).sum())


def assert_sound(inducer, sentences):
    """Each sentence gets a probability, and a binary tree over what the inducer takes as words."""
    text = Strings.from_lists(sentences)
    logs, parses = inducer.log_prob(text), inducer.parse(text)
    assert np.isfinite(logs).all() and (logs <= 1e-6).all()
    marks = (".", ",", "!", "``") * (not isinstance(inducer, InsideOutside))
    for tokens, spans in zip(sentences, parses.spans, strict=True):
        assert len(set(spans)) == max(sum(token not in marks for token in tokens) - 1, 0)
        assert not any(crosses(one, other) for one in spans for other in spans)
    return parses


def test_inside_outside_recovers_the_weights_of_a_small_grammar():
    """S → A S 0.3 | S B 0.2 | A B 0.5."""
    words = np.array([[0.7, 0.3, 0, 0], [0, 0, 0.4, 0.6]])
    known = Weights(np.array([1.0, 0, 0]), np.array([[[0, 0, 0.2], [0.3, 0, 0.5], [0] * 3]]), words)
    random = np.random.default_rng(0)
    text = [["abcd"[word] for word in sample(known, random)] for _ in range(3000)]
    best = likeliest(InsideOutside(nonterminals=1), text)
    found, columns = best.grammar.weights, [best.state()["vocabulary"].index(w) for w in "abcd"]

    def distance(classes):
        order = np.array([0, *classes])
        renamed = found.root[order], found.rules[:, order][:, :, order], found.words[order[1:] - 1]
        parts = zip((*renamed[:2], renamed[2][:, columns]), known, strict=True)
        return max(abs(one - other).max() for one, other in parts)

    assert min(map(distance, permutations((1, 2)))) < 0.03


def test_the_neural_pcfg_learns_the_trees_of_a_small_grammar():
    """S → S C 0.6 | A B 0.4, with no guide."""
    rules = np.zeros((1, 4, 4))
    rules[0, 0, 3], rules[0, 1, 2] = 0.6, 0.4
    known, random = Weights(np.eye(4)[0], rules, np.eye(3)), np.random.default_rng(0)
    text = [["abc"[word] for word in sample(known, random)] for _ in range(1000)]
    model = likeliest(
        NeuralPcfg(nonterminals=1, preterminals=6, width=8, guided=0, held_out=0), text
    )
    tests = Strings.from_lists([list("ab"), list("abccc")])
    assert_allclose(model.log_prob(tests), np.log([0.4, 0.4 * 0.6**3]), atol=0.2)
    assert set(model.parse(tests).spans[1]) == {(0, end) for end in range(2, 6)}


def test_the_ensemble_gives_the_tree_with_most_votes(flights):
    text = [tree.leaves()[-4:] for tree in flights.to_nltk()[:200] if len(tree.leaves()) > 3]
    model = Ensemble(grammars=2, nonterminals=1, epochs=1, chunker=0.3, punct=0.1)
    state, tests = fitted(model, text).state(), Strings.from_lists(text[:40])
    # Random grammars, since trained ones mostly agree with the other members.
    random, size = np.random.default_rng(0), state["words"].shape[-1]
    grammars = [random_weights(1, size, random) for _ in range(2)]
    model.restore(state | Weights(*map(np.stack, zip(*grammars, strict=True)))._asdict())
    chunker, punct = fitted(Chunker(), text), fitted(Punct("auto"), text)
    members = zip(tests, chunker.parse(tests), punct.parse(tests), strict=True)
    trees = model.parse(tests).spans
    for (tokens, chunks, branches), spans in zip(members, trees, strict=True):
        words = Vocabulary.restored(state).ids(Strings.from_lists([tokens]))
        votes = np.mean([enumerated(each, words)[1].sum(2) for each in grammars], 0)
        for member, vote in ((chunks, 0.3), (branches, 0.1)):
            for span in member:
                votes[span] += vote
        totals = {tree: sum(votes[span] for span in tree) for tree in binary_trees(0, 4)}
        assert totals[frozenset(spans)] == pytest.approx(max(totals.values()), abs=1e-5)
    assert len({frozenset(spans) for spans in trees}) > 1


def test_no_span_of_the_neural_pcfg_cuts_a_stretch():
    random = np.random.default_rng(0)
    text = Strings.from_lists(random.choice(["the", "owl", "a", "bat", ","], (50, 12)).tolist())
    trees = fitted(replace(QUICK["neural-pcfg"]), TEXT).parse(text).spans
    for spans, stretches in zip(trees, Stretches.of(text).spans, strict=True):
        assert not any(crosses(*pair) for pair in product(spans, stretches))


def test_unseen_words_and_odd_sentences(inducer):
    odd = [["zz", "1,5", "猫"], ["owl"], [".", "!"], [",", "``", "owl", ",", ",", "a", "zz"]]
    assert assert_sound(fitted(inducer, TEXT), odd).fallbacks == 0


@pytest.mark.parametrize(
    "training", [[["owl"]], [["owl"]] * 40, [["a", "b"]], [["a", "b", "c"]] * 40, [["a"] * 90]]
)
def test_tiny_corpora_without_punctuation(inducer, training):
    assert_sound(fitted(inducer, training), [*training[:1], *TEXT[:3]])


@pytest.mark.parametrize("training", [[], [[]]])
def test_a_corpus_with_no_words_is_refused(inducer, training):
    with pytest.raises(gi_eval.InputError, match="no words"):
        fitted(inducer, training)


def test_punctuation_alone_is_no_training_text():
    with pytest.raises(gi_eval.InputError, match="no words"):
        fitted(NeuralPcfg(), [[".", "!"]])


def test_an_overlong_sentence_gets_a_tree_and_is_counted(inducer):
    long = ["the", "owl", ",", "a"] * (limits.CUBIC_WORDS // 3 + 1)
    model = fitted(inducer, [*TEXT, long])
    assert assert_sound(model, [TEXT[0], long]).fallbacks == 1


def test_the_same_trees_on_one_job_and_two(small):
    specs = ["inside-outside:epochs=3", "neural-pcfg:epochs=1", "ensemble:epochs=1,grammars=2"]
    one, two = (
        gi_eval.show(small, specs, seed=5, jobs=jobs, sentences=range(1, len(small) + 1))
        for jobs in (1, 2)
    )
    assert one.equals(two)


def test_the_seed_matters(inducer):
    text = Strings.from_lists(TEXT)
    first, again, other = (fitted(replace(inducer), TEXT, s).log_prob(text) for s in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize("spec", ["punct:direction=auto", "chunker", "emile", *QUICK])
def test_other_gold_trees_and_tags_change_nothing(spec, small):
    trees = small.to_nltk()
    flat = [Tree("X", [Tree("NN", [word]) for word in tree.leaves()]) for tree in trees]
    true, false = (gi_eval.induce(each, QUICK.get(spec, spec), jobs=1) for each in (trees, flat))
    assert true.spans.tolist() == false.spans.tolist()
    assert any(true.spans)


@pytest.mark.parametrize(
    "spec",
    [
        *("inside-outside:nonterminals=0", "inside-outside:tolerance=-1", "ensemble:grammars=0"),
        *("neural-pcfg:rate=0", "neural-pcfg:held_out=1", "neural-pcfg:guided=nan"),
        *("ensemble:punct=-1", "ensemble:epochs=0", "inside-outside:tolerance=nan"),
    ],
)
def test_bad_options_are_refused(spec, small):
    with pytest.raises(gi_eval.InputError, match=spec.split(":")[1].split("=")[0]):
        gi_eval.score(small, spec)
