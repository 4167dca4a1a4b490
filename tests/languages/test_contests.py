"""The scores of PAutomaC, SPiCe and Abbadingo, on synthetic problems."""

from itertools import product

import numpy as np
import pytest

import gi_eval
from gi_eval.automata.languages.ngram import NGram
from gi_eval.data.strings import Strings
from tests.languages.problems import EVEN_AS, Machine, abbadingo, counted, even_as


def by_name(rows):
    return {row["inducer"]: row for row in rows}


def pautomac(p, q):
    return 2 ** -(p / p.sum() @ np.log2(q / q.sum()))


@pytest.mark.parametrize("seed", range(3))
def test_the_target_scores_the_minimum_and_the_learner_nearly(program, save, seed):
    machine = Machine(seed)
    train, test = machine.draw(8_000), list(dict.fromkeys(machine.draw(600)))
    p = np.array([machine.probability(string) for string in test])
    save("solution", "\n".join(map(str, [len(p), *p / p.sum()])))
    rows = program.rows(
        *("language", save("test", counted(test)), save("model", machine.model_text())),
        *("-i", "spectral", "-i", "ngram:order=1", "--train", save("train", counted(train))),
        *("--target", "solution", "--jobs", 1),
    )
    target, learnt, unigram = rows
    assert target["pautomac"] == pytest.approx(pautomac(p, p), rel=1e-9)
    assert target["pautomac_minimum"] == pytest.approx(pautomac(p, p), rel=1e-9)
    assert 0 < learnt["pautomac_excess"] < 0.4 < unigram["pautomac_excess"]
    assert unigram["p"] < 0.01
    assert unigram["versus"] == "model"


def test_scores_of_a_list_of_probabilities():
    strings, p, q = [["a"], [], ["b", "a"]], np.array([0.5, 0.2, 0.1]), np.array([0.1, 0.3, 0.2])
    row = gi_eval.language(strings, list(q), target=list(p)).iloc[0]
    assert row.pautomac == pytest.approx(pautomac(p, q))
    assert row.pautomac_excess == pytest.approx(100 * (pautomac(p, q) / pautomac(p, p) - 1))
    assert row.log_loss == pytest.approx(-np.log2(q).sum() / 6)
    assert row.log_loss_low is row.log_loss_high is None


def test_next_symbols(program, save):
    machine = Machine(5, symbols=7)
    prefixes = [string[: len(string) // 2] for string in machine.draw(200)]
    save("train", counted(machine.draw(3_000), 7))
    arguments = ["language", save("test", counted(prefixes, 7)), "--jobs", 1]
    arguments += [save("model", machine.model_text()), "--target", "target"]
    save("target", machine.spice_text(prefixes))
    target, learnt, unigram = program.rows(
        *arguments, "-i", "spectral", "-i", "ngram:order=1", "--train", "train"
    )
    assert target["ndcg5"] == pytest.approx(1)
    assert unigram["ndcg5"] < 0.99 < learnt["ndcg5"] <= 1

    save("target", machine.spice_text([*prefixes, ()]))
    assert program.rows(*arguments)[0]["ndcg5"] == pytest.approx(1)
    assert "one line more" in program(*arguments).stdout
    save("target", machine.spice_text(prefixes[1:]))
    assert "199 lines for 200" in program.error(*arguments)


def test_ndcg_by_hand(save):
    ranks_a_end_b = gi_eval.WFA([1], {"0": [[0.5]], "1": [[0.2]]}, [0.3])
    target = save("target", "1.0 1 1.0\n1.0 -1 1.0\n")
    row = gi_eval.language([["0"], []], ranks_a_end_b, target=target).iloc[0]
    assert row.ndcg5 == pytest.approx((1 / 2 + 1 / np.log2(3)) / 2)


def test_labels_are_learnt(program, save):
    rows = program.rows(
        *("language", save("test", even_as(0, 200)), save("even.att", EVEN_AS), "--jobs", 1),
        *("-i", "spectral", "-i", "ngram:order=2", "--train", save("train", even_as(1, 300))),
    )
    assert [row["accuracy"] == 100 for row in rows] == [True, True, False]


def test_labels_are_learnt_from_long_strings_alone(save):
    def sample(seed, count):
        letters = np.random.default_rng(seed).choice(["a", "b"], (count, 16))
        strings = list(map("".join, letters))
        return save(f"{seed}.txt", abbadingo(strings, ["aaaa" in s for s in strings]))

    found = gi_eval.language(sample(0, 200), (), "spectral", train=sample(1, 1_500), jobs=1)
    assert found.balanced_accuracy[0] > 90


def test_accuracy_by_hand(program, save):
    save("test", "5 2\n1 1 b\n1 1 a\n1 0\n0 1 a\n-1 1 a\n")
    (row,) = program.rows("language", "test", save("even.att", EVEN_AS))
    assert row["accuracy"] == 75
    assert row["balanced_accuracy"] == pytest.approx(100 * (2 / 3 + 1) / 2)


@pytest.mark.parametrize("order", [1, 2, 4])
def test_an_ngram_is_a_distribution_after_every_history(order):
    sample = Strings.from_lists([list(map(str, string)) for string in Machine(0).draw(50)])
    model = NGram(sample, np.ones(50, int), order)
    histories = [list(history) for n in range(5) for history in product("012x", repeat=n)]
    _, chances = model.next_symbols(Strings.from_lists(histories))
    assert (chances > 0).all()
    assert chances.sum(axis=1) == pytest.approx(1)
