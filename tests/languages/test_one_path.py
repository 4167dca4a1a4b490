"""Strings take the seeds, folds and tests of trees. Whole rows are checked against hand work."""

import zlib
from itertools import product
from statistics import fmean, stdev

import numpy as np
import pytest

import gi_eval
from gi_eval.inducers.config import InducerConfig
from gi_eval.metrics.significance import holm

STRINGS = [list(s) for n in range(1, 6) for s in product("ab", repeat=n)]


def labelled(strings, is_accepted):
    return "".join(f"{'-+'[is_accepted(s)]} {' '.join(s)}\n" for s in strings)


class Guesser:
    """Its seed decides how often it is right about whether a string ends in a."""

    def __init__(self, salt=0):
        self.salt = salt

    def fit(self, strings, seed):
        self.random = np.random.default_rng([seed, self.salt])
        self.skill = self.random.uniform(0.5, 1)

    def accepts(self, strings):
        return [(s[-1] == "a") == (self.random.random() < self.skill) for s in strings]


class Stores:
    """Right about the strings that it saw, unless they begin with b b; rejects the rest."""

    def fit(self, strings, labels):
        pairs = zip(strings, labels, strict=True)
        self.known = {tuple(s): label != (s[:2] == ["b", "b"]) for s, label in pairs}

    def accepts(self, strings):
        return [self.known.get(tuple(s), False) for s in strings]


@pytest.fixture
def ending(save):
    path = save("ending", labelled(STRINGS, lambda s: s[-1] == "a"))
    return gi_eval.load_corpus(path, from_format="stamina")


def test_each_seed_draws_its_own_training_strings():
    options = {"sizes": 50, "sample_size": 300, "jobs": 1}
    seen = []

    class Spy:
        def fit(self, strings, labels):
            seen.append(zlib.crc32(repr(strings).encode()))

        def accepts(self, strings):
            return [True] * len(strings)

    for source in ({}, {"train": gi_eval.load_corpus("tomita4", seed=9)}):
        gi_eval.language(
            "tomita4", (), Spy, seeds=3, repeats=2, **options | source | {"sample_size": None}
        )
        assert len(set(seen)) == 6
        seen.clear()
    row = gi_eval.language("tomita4", (), "ngram", seeds=4, **options).iloc[0]
    each = [
        gi_eval.language("tomita4", (), "ngram", seeds=[s], **options).accuracy[0] for s in range(4)
    ]
    assert (row.accuracy, row.accuracy_sd) == pytest.approx((fmean(each), stdev(each)))
    assert row.accuracy_high - row.accuracy > stdev(each)


def test_two_copies_of_a_random_learner_seldom_differ(ending):
    # An object's code is searched for among all modules, which is slow, so that is done once.
    copies = [InducerConfig.of(Guesser(salt)) for salt in range(2)]
    options = {"train": ending, "seeds": 5, "jobs": 1}
    rows = [gi_eval.compare(ending, copies, seed=5 * n, **options).iloc[0] for n in range(100)]
    assert fmean(row.p < 0.05 for row in rows) <= 0.07
    # The test strings alone would find a difference far more often.
    assert fmean(row.p_sentences < 0.05 for row in rows) > 0.2


def test_p_is_corrected_for_all_pairs(ending):
    learners = [Guesser(salt) for salt in range(4)]
    pairs = gi_eval.compare(ending, learners, train=ending, seeds=2, jobs=1)
    assert pairs.p_holm.tolist() == holm(pairs.p.to_numpy()).tolist() != pairs.p.tolist()
    found = gi_eval.language(ending, (), learners, train=ending, seeds=2, jobs=1)
    best = found.inducer[found.accuracy.idxmax()]
    with_best = pairs[(pairs.inducer == best) | (pairs.versus == best)]
    assert found.p.dropna().tolist() == with_best.p_holm.tolist() != with_best.p.tolist()
    assert set(found.versus.dropna()) == {best}


def test_a_file_alone_is_cross_validated(ending):
    row = gi_eval.language(ending, (), Stores, jobs=1).iloc[0]
    assert (row.scored_on, row.strings, row.accuracy) == ("5 folds", 62, 50)
    assert gi_eval.score(ending, Stores, jobs=1).accuracy[0] == 50


def test_the_errors_of_a_learner_that_is_wrong_in_training_too(save):
    """It inverts 3 of its 14 training labels, and rejects the 24 accepted test strings of 48."""
    train, test = (
        save(name, labelled(strings, lambda s: s[-1] == "a"))
        for name, strings in (("train", STRINGS[:14]), ("test", STRINGS[14:]))
    )
    found = gi_eval.rademacher_scores(test, Stores, train=train, from_format="stamina", runs=2)
    row = found.iloc[0]
    assert (row.n, row.ceiling, row.accuracy) == (14, 2, 50)
    assert (row.sample_error, row.heldout_error) == pytest.approx((3 / 14, 1 / 2))


def test_a_test_is_never_the_draw_that_a_model_was_trained_on():
    options = {"sample_size": 100, "lengths": "20-30"}
    gi_eval.train("tomita7", "ngram", "saved", **options)
    row = gi_eval.language("tomita7", (), "model:path=saved", **options).iloc[0]
    assert row.scored_on == "held out"
    with pytest.raises(gi_eval.InputError, match="drawn afresh"):
        gi_eval.language("tomita7", [0.01] * 100, **options)
