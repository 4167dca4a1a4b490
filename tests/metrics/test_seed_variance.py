"""Tests and intervals over seeds, on simulated systems whose truth is known."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import gi_eval
from gi_eval.metrics.brackets import F1, SentenceF1
from gi_eval.metrics.significance import Variation, holm, interval, p_with_seeds, paired_tests

SENTENCES, SEED_SD = 200, 0.05
# The seeds' scores also vary by the luck of single brackets, of which a sentence has 6.
DEVIATION = np.hypot(SEED_SD, 0.5 / np.sqrt(6 * SENTENCES))


def system(random, gold, seeds, skill=0.5, sd=SEED_SD):
    skills = skill + sd * random.standard_normal(seeds)
    return [np.stack([random.binomial(gold, each), 2 * gold], axis=1) * 1.0 for each in skills]


def p_values(systems):
    """With the least `p_sentences`, so that only the seeds can hold a false finding back."""
    spread = [Variation.of(each, F1().score) for each in systems]
    return np.array([p_with_seeds(*pair, 1e-4) for pair in combinations(spread, 2)])


def trials(count, *systems):
    random = np.random.default_rng(0)
    for _ in range(count):
        gold = random.integers(1, 12, SENTENCES)
        yield [system(random, gold, *each) for each in systems]


@pytest.mark.parametrize(("seeds", "sd"), [(5, SEED_SD), (5, 0), (2, SEED_SD)])
def test_two_groups_of_seeds_of_one_system_seldom_differ(seeds, sd):
    found = [p_values(pair)[0] < 0.05 for pair in trials(400, *[(seeds, 0.5, sd)] * 2)]
    assert np.mean(found) <= 0.06


@pytest.mark.parametrize("seeds", [(2, 10), (3, 10), (5, 5)])
def test_the_level_holds_for_any_numbers_of_seeds(seeds):
    found = [p_values(pair)[0] < 0.05 for pair in trials(1000, *zip(seeds))]
    assert 0.005 < np.mean(found) <= 0.055


def test_what_seeds_and_sentences_share_is_counted_once():
    """Seeds with means 51, 49 and 50 are good and bad on alternate sentences."""
    one = np.tile([60.0, 40.0], 25)
    seeds = [np.stack([scores, np.ones(50)], axis=1) for scores in (one + 1, 99 - one, one)]
    variation = Variation.of(seeds, SentenceF1().score)
    of_sentences = variation.influence @ variation.influence
    # The mean varies by (10/3)² / 49 over sentences, all of which is the seeds' own noise.
    assert of_sentences == pytest.approx((10 / 3) ** 2 / 49)
    assert variation.in_both == pytest.approx((300 - 100 / 3) / 49 / 6)
    low, high = interval(SentenceF1(), seeds, 0)
    assert (high - low) / 2 == pytest.approx(stats.t.ppf(0.975, 2) / np.sqrt(3))


def test_a_gap_of_three_seed_deviations_is_found():
    pairs = trials(100, (5, 0.4 + 3 * DEVIATION), (5, 0.4))
    assert np.mean([p_values(pair)[0] < 0.05 for pair in pairs]) > 0.9


def test_it_is_found_in_most_tables_of_seven():
    tables = trials(100, (5, 0.4 + 3 * DEVIATION), *[(5, 0.4)] * 6)
    found = np.array([holm(p_values(table)) < 0.05 for table in tables])
    assert found[:, :6].mean() > 0.5
    assert found[:, 6:].any(axis=1).mean() <= 0.07


def test_the_interval_holds_the_true_mean():
    ends = [interval(F1(), each, 0) for (each,) in trials(400, (3,))]
    assert 0.93 <= np.mean([low <= 50 <= high for low, high in ends]) <= 0.98


def constant(scores):
    return [np.tile([score, 1.0], (50, 1)) for score in scores]


def test_where_sentences_do_not_vary_it_is_students_welchs_or_banerjees_t():
    one, other, metric = [50, 53, 47, 55], [44, 45, 46.5], SentenceF1()
    for theirs, expected in [
        ([44, 45, 46.5, 41], stats.ttest_ind(one, [44, 45, 46.5, 41], equal_var=False)),
        ([45], stats.ttest_1samp(one, 45)),
        ([45] * 4, stats.ttest_1samp(one, 45)),
    ]:
        (test,) = paired_tests(metric, [constant(one), constant(theirs)], [(0, 1)], 0).values()
        assert test.p == pytest.approx(expected.pvalue)
        assert test.p_sentences < 0.001
    (test,) = paired_tests(metric, [constant(one), constant(other)], [(0, 1)], 0).values()
    margins = [stats.t.isf(test.p / 2, len(each) - 1) * stats.sem(each) for each in (one, other)]
    assert np.hypot(*margins) == pytest.approx(np.mean(one) - np.mean(other))
    assert interval(metric, constant(one), 0) == pytest.approx(
        tuple(stats.ttest_1samp(one, 0).confidence_interval())
    )


def test_where_seeds_hardly_vary_it_is_the_paired_t_over_sentences():
    random = np.random.default_rng(0)
    one, other = random.uniform(0, 100, (2, 60))
    systems = [[np.stack([s + shift, s**0], 1) for shift in (0, 1e-6)] for s in (one + 9, other)]
    spread = [Variation.of(each, SentenceF1().score) for each in systems]
    expected = stats.ttest_rel(one + 9, other).pvalue
    assert p_with_seeds(*spread, 1e-9) == pytest.approx(expected, rel=1e-3)


def test_seeds_change_nothing_for_deterministic_inducers(small):
    keys = ["f1_low", "f1_high", "p_vs_first", "beats"]
    once, thrice = (gi_eval.score(small, ["balanced", "right"], seeds=n) for n in (1, 3))
    assert once[keys].equals(thrice[keys])


def test_the_table_says_what_was_tested(small):
    seeds = [gi_eval.induce(small, "random", seed=seed) for seed in range(4)]
    table = gi_eval.compare(small, ["left", "right"], {"a": seeds[:2], "b": seeds[2:]})
    assert [table.tested_over[n] for n in (0, 1, 5)] == [
        "sentences and seeds",
        "sentences and one system's seeds",
        "sentences",
    ]
    assert table.p[1] > table.p_sentences[1]
    assert table.p[5] == table.p_sentences[5]
    single = gi_eval.compare(small, "left", {"a": seeds[0]})
    assert any(note.endswith("not of its learner: a.") for note in single.attrs["notes"])
    alone = gi_eval.compare(small, ["left", "right"])
    assert "over seeds" not in " ".join(alone.attrs["notes"])
