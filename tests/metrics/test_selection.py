from itertools import combinations

import numpy as np
import pytest

from gi_eval.metrics.brackets import F1
from gi_eval.metrics.likelihood import Likelihood
from gi_eval.metrics.selection import Best, best_columns
from gi_eval.metrics.strings import Accuracy


def population(random, outputs, sentences):
    """Synthetic outputs of nearly equal quality, as [output, sentence, statistic]."""
    sizes = random.integers(1, 9, sentences)
    chances = random.uniform(0.3, 0.7, sentences) + random.normal(0, 0.005, (outputs, 1))
    matched = random.binomial(sizes, chances)
    return np.stack([matched, np.broadcast_to(2 * sizes, matched.shape)], axis=2) * 1.0


@pytest.mark.parametrize(("sentences", "select_on"), [(8, None), (7, None), (8, 2)])
def test_a_tiny_sample_equals_enumeration(sentences, select_on):
    outputs = population(np.random.default_rng(0), 4, sentences)

    def scores(rows):
        return [200 * sum(o[r, 0] for r in rows) / sum(o[r, 1] for r in rows) for o in outputs]

    def splits(size):
        parts = combinations(range(sentences), size)
        return [(scores(part), scores({*range(sentences)} - {*part})) for part in parts]

    chosen = [
        np.mean([rest for own, rest in zip(*split, strict=True) if own == max(split[0])])
        for split in splits(select_on or sentences // 2)
    ]
    greatest = [max(np.subtract(*split)) / 2 for split in splits(sentences // 2)]
    best = max(scores(range(sentences)))
    expected = best, np.mean(chosen), best - np.quantile(greatest, 0.95)
    assert Best.of(F1(), list(outputs), 0, select_on) == pytest.approx(expected)


@pytest.mark.parametrize(("outputs", "sentences"), [(5, 50), (200, 50)])
def test_the_correction_where_the_truth_is_known(outputs, sentences):
    random, trials = np.random.default_rng(1), 200
    every = population(random, outputs, 2_400)
    truths, errors, flattery, held = F1().score(every.sum(axis=1)), [], [], 0
    for trial in range(trials):
        sample = every[:, random.choice(2_400, sentences)]
        best = Best.of(F1(), list(sample), trial)
        truth = truths[F1().score(sample.sum(axis=1)).argmax()]
        # The luck that all outputs share has mean 0, and would take many more trials to cancel.
        luck = F1().score(sample.sum(axis=1)).mean() - truths.mean()
        errors.append(best.expected - truth - luck)
        flattery.append(best.score - truth - luck)
        held += best.limit <= truth
    assert abs(np.mean(errors)) < 0.5 < np.mean(flattery)
    assert held >= 0.93 * trials


def test_for_a_loss_the_signs_are_reversed():
    outputs = list(population(np.random.default_rng(2), 20, 50))
    best = Best.of(Likelihood(), outputs, 0)
    assert best.score == min(Likelihood().score(each.sum(axis=0)) for each in outputs)
    assert best.score < best.expected < best.limit


def test_the_limit_holds_where_mistakes_are_rare():
    random, held = np.random.default_rng(3), 0
    for trial in range(200):
        # Three models that are right 98 times in 100, on the same strings.
        right = (random.random(50) < 0.98) * 1.0
        output = np.stack([right, np.ones(50), 0 * right, 0 * right, right, np.ones(50)], axis=1)
        held += Best.of(Accuracy(), [output] * 3, trial).limit <= 98
    assert held >= 0.95 * 200
    faultless = np.tile([3.0, 6.0], (50, 1))
    assert best_columns(F1(), [faultless] * 2, 0)["f1_best_low"] is None


def test_choosing_on_nearly_all_sentences_expects_the_same_metric():
    # The short sentences are right and the long ones wrong: F1 is 10, and its mean by sentence 50.
    output = np.array([[1.0, 2.0], [0.0, 18.0]] * 20)
    assert Best.of(F1(), [output] * 2, 0, select_on=39).expected == pytest.approx(10)
