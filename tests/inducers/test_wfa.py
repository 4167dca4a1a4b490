import math

import numpy as np
import pytest

from gi_eval.automata.core.weights import Weights
from gi_eval.automata.core.wfa import WFA
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.inducers import wfa
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.shared.charts import Chart
from gi_eval.inducers.wfa import Wfa


def supervision_of(gold):
    return Brackets(gold, np.ones(gold.total, np.int8), np.ones(len(gold), bool))


def signed(spans, signs):
    return Brackets(Spans.from_lists(spans), np.array(signs, np.int8), np.zeros(len(spans), bool))


def inner(spans, length):
    return {span for span in spans if span != (0, length)}


def test_span_scores_equal_the_automaton_run_on_each_yield():
    random = np.random.default_rng(0)
    weights = Weights(random.normal(size=3), random.normal(size=(2, 3, 3)), random.normal(size=3))
    automaton = WFA(weights.initial, dict(zip("ab", weights.matrices, strict=True)), weights.final)
    sentences = Strings.from_lists(["abba", "b", "abcab"])
    chart = Chart(sentences.lengths)
    scores, spans = np.zeros(chart.size), chart.all_spans()
    ids = sentences.ids_in("ab")
    wfa._add_scores((0, 3), ids, sentences.offsets, chart.offsets, weights, -1.0, scores)
    values = automaton.evaluate(sentences.substrings(spans.sentence, spans.begin, spans.end))
    assert scores == pytest.approx(-np.log1p(np.abs(values) / wfa._FLOOR) * (spans.widths > 0))


def test_it_finds_known_phrases_in_a_new_sentence():
    training = Strings.from_lists(["DNV", "VDN", "PDNV"] * 3)
    gold = Spans.from_lists([[(0, 2)], [(1, 3)], [(0, 3), (1, 3)]] * 3)
    inducer = Wfa()
    inducer.fit(training, 0, supervision_of(gold))
    assert {(0, 2), (3, 6), (4, 6)} <= set(inducer.parse(Strings.from_lists(["DNVPDN"]))[0])


@pytest.mark.parametrize(("sign", "expected"), [(1, (0, 2)), (-1, (1, 3))])
def test_it_follows_signs_of_one_kind_alone(sign, expected):
    sentences = Strings.from_lists(["abc"] * 8)
    inducer = Wfa()
    inducer.fit(sentences, 0, signed([[(0, 2)]] * 8, [sign] * 8))
    assert [inner(spans, 3) for spans in inducer.parse(sentences)] == [{expected}] * 8


@pytest.mark.parametrize("training", [[], ["a"], ["ab"], ["abc", "a"]])
def test_any_training_set_gives_binary_trees(training):
    inducer = Wfa()
    inducer.fit(Strings.from_lists(training), 0, supervision_of(Spans.empty(len(training))))
    parsed = inducer.parse(Strings.from_lists(["z", "xy", "abzab", "ab" * 150]))
    assert parsed.counts.tolist() == [0, 1, 4, 299]


def test_many_states_shrink_the_vocabulary(monkeypatch):
    monkeypatch.setattr(wfa, "_MOST_WEIGHTS", 3 * 5**2)
    inducer = Wfa(states=5)
    inducer.fit(Strings.from_lists(["abcde", "abcde", "abc"]), 0, supervision_of(Spans.empty(3)))
    assert max(len(weights.matrices) for _, weights in inducer._automata) == 3 + 1


@pytest.mark.parametrize("option", ["states", "basis", "width"])
@pytest.mark.parametrize("value", [0, 10**9, math.nan])
def test_bad_options(option, value):
    with pytest.raises(InputError, match=option):
        Wfa(**{option: value})


def test_it_beats_right_branching_on_held_out_sentences(ptb10):
    fold = np.random.default_rng(0).permutation(len(ptb10.tags)) % 5
    matched = right_matched = 0
    for held_out in range(5):
        training, test = np.flatnonzero(fold != held_out), np.flatnonzero(fold == held_out)
        inducer, sentences = Wfa(), ptb10.tags.take(test)
        inducer.fit(ptb10.tags.take(training), 0, supervision_of(ptb10.gold.take(training)))
        parses = zip(
            inducer.parse(sentences), ptb10.gold.take(test), sentences.lengths, strict=True
        )
        for parsed, gold, length in parses:
            matched += len(inner(parsed, length) & set(gold))
            right_matched += sum(end == length for _, end in gold)
    # Both give binary trees, so F1 is in proportion to the matches.
    assert matched > 1.08 * right_matched
