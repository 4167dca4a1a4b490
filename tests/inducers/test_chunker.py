import random
import re
from itertools import pairwise, product
from math import prod

import numpy as np
import pytest

import gi_eval
from gi_eval.data.strings import Strings
from gi_eval.inducers.chunker import SOURCE, TARGET, ChunkAutomaton, Chunker
from gi_eval.inducers.shared.stretches import Stretches
from tests.support import crosses

ARC = {"BIOS"[a] + "BIOS"[b]: arc for arc, (a, b) in enumerate(zip(SOURCE, TARGET, strict=True))}


def paths(automaton, words):
    """Each way to chunk the words, with its probability."""
    spelt = ("".join(path) for path in product("BIO", repeat=len(words)))
    return {
        path: automaton.start["BIO".index(path[0])]
        * prod(
            automaton.weights[word, ARC[(path + "S")[i : i + 2]]] for i, word in enumerate(words)
        )
        for path in spelt
        if re.fullmatch("(BI+|O)+", path)
    }


def fitted(sentences, **options):
    chunker = Chunker(**options)
    chunker.fit(Strings.from_lists(sentences))
    return chunker


@pytest.mark.parametrize("seed", range(3))
def test_likelihood_best_path_and_em_match_enumeration(seed):
    source = np.random.default_rng(seed)
    automaton = ChunkAutomaton(np.array([0.3, 0, 0.7, 0]), source.random((4, 8)) / 8)
    offsets = np.cumsum([0, 1, 2, 3, 5, 6, 1])
    words = source.integers(0, 4, offsets[-1], np.int32)
    counts, starts, totals, best = np.zeros((4, 8)), np.zeros(4), [], ""
    for first, stop in pairwise(offsets):
        weights = paths(automaton, words[first:stop])
        totals.append(sum(weights.values()))
        best += max(weights, key=weights.get)
        for path, weight in weights.items():
            starts["BIO".index(path[0])] += weight / totals[-1]
            for i, word in enumerate(words[first:stop]):
                counts[word, ARC[(path + "S")[i : i + 2]]] += weight / totals[-1]
    assert automaton.log_prob(words, offsets) == pytest.approx(np.log(totals))
    assert "".join("BIO"[state] for state in automaton.states(words, offsets)) == best

    improved, _ = automaton.improved(words, offsets, 0.1)
    arcs = counts.sum(axis=0) + 0.1
    emissions = (counts + 0.1) / (counts + 0.1).sum(axis=0)
    assert improved.weights == pytest.approx(emissions * arcs / np.bincount(SOURCE, arcs)[SOURCE])
    assert improved.start[[0, 2]] == pytest.approx((starts[[0, 2]] + 0.1) / 6.2)


def test_em_never_lowers_the_likelihood(flights):
    words, automaton, found = (
        flights.words,
        ChunkAutomaton.uniform(len(flights.words.vocabulary)),
        [],
    )
    for _ in range(30):
        automaton, likelihood = automaton.improved(words.ids, words.offsets, 1e-9)
        found.append(likelihood)
    assert np.diff(found).min() > 0


def test_the_probabilities_of_all_sentences_sum_to_one():
    training = [[]] * 3000 + [["a"]] * 150 + [["a", "a"], ["a", ","], ['"', "a"], ["b"], [","]] * 9
    chunker = fitted(training, min_count=10)
    classes = ["a", "unseen", ",", "!", '"', "("]
    every = Strings.from_lists(s for length in range(7) for s in product(classes, repeat=length))
    by_length = np.bincount(every.lengths, np.exp(chunker.log_prob(every)))
    assert 1 - by_length[-1] < by_length.sum() < 1
    assert by_length[-1] < 1e-4
    rare, unseen = chunker.log_prob(Strings.from_lists([["a", "b"], ["a", "zz"]]))
    assert rare == unseen


def test_chunks_nest_and_stay_within_stretches(flights):
    source = random.Random(0)
    sentences = [
        [
            token
            for word in words
            for token in [word, *source.choices(["", ",", '"'], [8, 1, 1])]
            if token
        ]
        for words in flights.words
    ]
    text = Strings.from_lists(sentences)
    parsed = fitted(sentences).parse(text)
    assert {"C1", "C2"} <= set(parsed.labels)
    for spans, stretches in zip(parsed, Stretches.of(text).spans, strict=True):
        assert len(set(spans)) == len(spans)
        assert not any(crosses(one, other) for one in spans for other in spans)
        assert all(any(b <= begin < end - 1 < e for b, e in stretches) for begin, end in spans)


@pytest.mark.parametrize("training", [[], [["a"]], [[".", "!"]], [["a", "b"] * 1000]])
def test_odd_corpora_give_finite_results(training):
    chunker, text = fitted(training), Strings.from_lists([["zz"], ["."], ["a", "q"] * 1000])
    assert len(chunker.parse(text)) == 3
    assert np.isfinite(chunker.log_prob(text)).all()
    assert len(chunker.parse(Strings.from_lists([]))) == 0


def test_its_score_on_the_penn_sample(data):
    assert gi_eval.score("ptb-sample", "chunker").f1[0] >= 35
