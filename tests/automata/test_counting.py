"""The class of DFAs: its size, its complexity, and the bound on a DFA's error."""

import math
from itertools import product

import numpy as np
import pytest

import gi_eval
from gi_eval.automata.bounds import counting
from gi_eval.automata.bounds.classes import BoundOptions, ClassBounds
from gi_eval.automata.bounds.theorems import corollary_1
from gi_eval.data.strings import Strings


def values(strings, states, runs=100):
    findings = ClassBounds(strings, BoundOptions(runs=runs, quick=False), 0).dfa_class(states)
    return {each.result: each.share.value for each in findings}


def random_strings(random, count, longest, alphabet="ab"):
    lengths = random.integers(0, longest + 1, count)
    return [random.choice(list(alphabet), length).tolist() for length in lengths]


@pytest.mark.parametrize(("n", "k"), [(1, 2), (2, 2), (3, 2), (4, 2), (5, 2), (3, 3), (6, 1)])
def test_the_formula_counts_the_tables_that_are_enumerated(n, k):
    tables = counting.all_tables(n, k)
    assert len(np.unique(tables.reshape(-1, n * k), axis=0)) << n == counting.count_dfas(n, k)
    assert k != 2 or len(tables) == [1, 12, 216, 5248, 160675][n - 1]


def test_the_estimate_for_a_large_class_is_an_upper_bound():
    assert 0 < counting.log_count(101, 2) - math.log(counting.count_dfas(101, 2)) < 40


@pytest.mark.parametrize(
    ("wrong", "m", "n", "k", "percent"),
    [
        (0, 1000, 2, 2, 0.862),
        (0, 1000, 4, 2, 1.718),
        (0, 200, 4, 2, 8.300),
        (50, 1000, 4, 2, 10.111),
        (0, 20000, 50, 10, 8.867),
        (7, 7, 1, 2, 100),
    ],
)
def test_the_error_bound(wrong, m, n, k, percent):
    assert 100 * counting.error_bound(wrong, m, n, k, 0.05) == pytest.approx(percent, abs=5e-4)


@pytest.mark.parametrize(
    ("n", "exact", "bound", "paper"),
    [(2, 0.056, 0.0880, 0.429), (3, 0.093, 0.1221, 0.598), (4, 0.120, 0.1506, 0.765)],
)
def test_a_thousand_binary_strings(n, exact, bound, paper):
    found = values(Strings.from_lists(random_strings(np.random.default_rng(0), 1000, 20)), n, 60)
    assert found["counting"] == pytest.approx(bound, abs=5e-5)
    assert found["enumeration"] == pytest.approx(exact, abs=0.005)
    assert 0.75 * found["enumeration"] < found["lower-estimate"] <= found["enumeration"]
    assert corollary_1(1000, n, 2, 20) == pytest.approx(paper, abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_the_lower_estimate_and_the_bound_enclose_the_complexity(seed):
    random = np.random.default_rng(seed)
    sample = [["a"], *random_strings(random, random.integers(40), 6, "abc"[: 1 + seed % 3])]
    found = values(Strings.from_lists(sample), 1 + seed % 3, 20)
    assert 0 < found["lower-estimate"] <= found["enumeration"] <= found["counting"]


@pytest.mark.parametrize(("seed", "n"), [(0, 1), (1, 2), (2, 2), (3, 3)])
def test_enumeration_equals_brute_force(seed, n):
    sample, labellings = [["a", "b"], *random_strings(np.random.default_rng(seed), 6, 4)], set()
    for targets, final in product(product(range(n), repeat=2 * n), product((-1, 1), repeat=n)):
        ends = []
        for string in sample:
            state = 0
            for symbol in string:
                state = targets[2 * state + (symbol == "b")]
            ends.append(final[state])
        labellings.add(tuple(ends))
    signs = np.array(list(product((-1, 1), repeat=7)))
    expected = (signs @ np.array(list(labellings)).T).max(axis=1).mean() / 7
    assert values(Strings.from_lists(sample), n)["enumeration"] == pytest.approx(expected)


def test_a_class_that_is_too_large_is_not_enumerated():
    table = gi_eval.bounds("tomita4", states=[2, 9, 10**6], lower=False, norm=2, jobs=1)
    own = table[table["class"] == "DFA"]
    assert list(zip(own.states, own.result, strict=True)) == [
        *((2, "counting"), (2, "enumeration"), (9, "counting"), (10**6, "counting"))
    ]
