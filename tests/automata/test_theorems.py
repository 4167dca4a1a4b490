"""Each result against enumeration of every sign vector, or against its formula written out."""

import math
from itertools import product

import numpy as np
import pytest

from gi_eval.automata.bounds import sign_matrix, theorems
from gi_eval.automata.bounds.ascent import ascend
from gi_eval.automata.bounds.sign_matrix import SignMatrix
from gi_eval.automata.bounds.splits import best_split
from gi_eval.automata.bounds.theorems import SignDraws
from gi_eval.automata.core.wfa import WFA
from gi_eval.automata.string_counts import StringCounts

CONJUGATES = [(1, math.inf), (1.25, 5), (2, 2), (3, 1.5), (math.inf, 1)]


def all_signs(m):
    return np.array(list(product([-1.0, 1.0], repeat=m)))


def incidence(keys):
    return np.array([[key == other for other in dict.fromkeys(keys)] for key in keys], float)


def schatten(matrix, q):
    return np.linalg.norm(np.linalg.svd(matrix, compute_uv=False), q)


def hankel_matrix(strings, values):
    cells = [
        (x[:c], x[c:], f) for x, f in zip(strings, values, strict=True) for c in range(len(x) + 1)
    ]
    prefixes, suffixes, entries = zip(*cells, strict=True)
    return incidence(prefixes).T * entries @ incidence(suffixes)


@pytest.mark.parametrize(
    ("m", "n", "k", "L", "r"), [(50, 2, 3, 4, 1), (10**6, 5, 30, 9, 1.5), (1, 9, 900, 0, 3)]
)
def test_theorem_1_is_the_infimum_of_the_printed_formula(m, n, k, L, r):
    eta, top = np.geomspace(1e-9, 1e6, 400_000), r ** (L + 2)
    printed = eta + top * np.sqrt(2 * n * (k * n + 2) * np.log(2 * r + top * (L + 2) / eta) / m)
    assert theorems.theorem_1(m, n, k, L, r) == pytest.approx(printed.min(), rel=1e-7)


def test_corollary_1_is_theorem_1_at_one_eta():
    m, n, k, L = 200, 3, 4, 6
    eta = (L + 2) / m
    printed = eta + math.sqrt(2 * n * (k * n + 2) * math.log(2 + (L + 2) / eta) / m)
    assert theorems.corollary_1(m, n, k, L) == pytest.approx(printed)
    assert theorems.theorem_1(m, n, k, L) < printed


def test_theorem_1_overflows_to_infinity_and_its_logarithm_does_not():
    assert theorems.theorem_1(100, 5, 30, 500, 10) == math.inf
    assert 502 < theorems.log10_theorem_1(100, 5, 30, 500, 10) < 504


@pytest.mark.parametrize(("p", "q"), CONJUGATES)
def test_theorem_2_equals_enumeration(tiny, p, q):
    z = all_signs(len(tiny)) @ incidence([tuple(x) for x in tiny])
    truth = 3 * np.linalg.norm(z, q, axis=1).mean() / len(tiny)
    found = theorems.theorem_2(StringCounts.of(tiny), p, SignDraws(len(tiny), 300, 0), r=3)
    assert (found.runs == 0) == (p in (1, math.inf))
    assert found.value == pytest.approx(truth, abs=4 * (found.se or 0) + 1e-12)


def test_corollaries_2_and_3_enclose_the_truth(tiny):
    m, z = len(tiny), all_signs(len(tiny)) @ incidence([tuple(x) for x in tiny])
    low, high = theorems.corollary_2(m)
    assert low <= np.linalg.norm(z, axis=1).mean() / m <= high + 1e-12
    assert np.abs(z).max(axis=1).mean() / m <= theorems.corollary_3(m, StringCounts.of(tiny).M)


def test_exact_values_for_a_string_with_very_many_copies():
    counts = np.array([400_000])
    limit = math.sqrt(2 * counts[0] / math.pi)
    assert theorems.expected_sum(counts) == pytest.approx(limit, rel=1e-5)
    assert theorems.expected_maximum(counts) == pytest.approx(limit, rel=1e-5)


@pytest.mark.parametrize(("p", "q"), CONJUGATES)
def test_the_best_function_lies_in_the_ball_and_attains_the_dual_norm(p, q):
    z = np.array([3.0, -3, 0, 1, -2])
    f = theorems.best_function(z, p)
    assert np.linalg.norm(f, p) == pytest.approx(1)
    assert z @ f == pytest.approx(np.linalg.norm(z, q))


@pytest.mark.parametrize(("p", "q"), CONJUGATES)
def test_theorem_3_equals_enumeration_and_bounds_what_is_attained(tiny, p, q):
    m, tally, split = len(tiny), StringCounts.of(tiny), best_split(tiny)
    pieces = [(tuple(x[:c]), tuple(x[c:])) for x, c in zip(tiny, split.cuts, strict=True)]
    rows, columns = (incidence(side) for side in zip(*pieces, strict=True))
    norms = np.array([schatten(rows.T * signs @ columns, q) for signs in all_signs(m)])
    lengths = tally.strings.lengths
    attained = [theorems.attained(tally.sums(signs), lengths, p) for signs in all_signs(m)]
    assert (attained <= norms + 1e-9).all()
    matrix = theorems.split_matrix(tally, split.cuts)
    found = theorems.theorem_3(matrix, p, SignDraws(m, 100, 0))
    assert found.value == pytest.approx(norms.mean() / m, abs=4 * found.se + 1e-7)
    if p == 1:
        assert norms.mean() / m <= theorems.corollary_5(m, split.W)
    if p == 2:
        assert norms.mean() / m <= theorems.corollary_4(m) + 1e-12


@pytest.mark.parametrize(("p", "q"), CONJUGATES)
def test_a_real_function_of_h_p_reaches_what_is_claimed(tiny, p, q):
    tally = StringCounts.of(tiny)
    strings, lengths = [tuple(x) for x in tally.strings], tally.strings.lengths
    z = np.random.default_rng(0).normal(size=len(strings))
    weight = (lengths + 1) ** (1 / p)
    candidates = [theorems.best_function(z / weight, p) / weight, z / (lengths + 1)]
    candidates += [z * (lengths == length) for length in set(lengths)]
    reached = max(z @ f / schatten(hankel_matrix(strings, f), p) for f in candidates)
    assert 0 < theorems.attained(z, lengths, p) <= reached + 1e-9
    labelling = hankel_matrix(strings, np.sign(z))
    assert schatten(labelling, p) <= theorems.hankel_radius(tally, p) + 1e-9


@pytest.mark.parametrize("q", [1, 1.5, 2, 3, 40, math.inf])
@pytest.mark.parametrize("dense_side", [1000, 4])
def test_block_norms_equal_a_dense_decomposition(q, dense_side, monkeypatch):
    monkeypatch.setattr(sign_matrix, "DENSE_SIDE", dense_side)
    random = np.random.default_rng(0)
    rows, columns = random.integers(0, 300, (2, 450))
    signs = random.choice([-1.0, 1.0], 450)
    truth = schatten(incidence(rows.tolist()).T * signs @ incidence(columns.tolist()), q)
    matrix = SignMatrix(rows, columns)
    assert matrix.has_wide_blocks == (dense_side == 4)
    found = np.mean([matrix.schatten_norm(signs, q, random) for _ in range(10)])
    if matrix.has_wide_blocks and q not in (2, math.inf):
        assert 0.99 * truth <= found <= (1.02 if q < 2 else 1.15) * truth
    else:
        assert found == pytest.approx(truth, rel=1e-6)


@pytest.mark.parametrize("shape", [(400, 2, 0, 4), (400, 30, 1, 6), (1500, 5, 2, 4)])
def test_corollary_5_holds_against_monte_carlo(random_strings, shape):
    sample = random_strings(*shape)
    m, split = len(sample), best_split(sample, quick=True)
    matrix = theorems.split_matrix(StringCounts.of(sample), split.cuts)
    found = theorems.theorem_3(matrix, 1, SignDraws(m, 20, 0))
    assert found.value + 3 * found.se < theorems.corollary_5(m, split.W) < 5 * found.value


def test_the_ascent_returns_an_automaton_of_the_class_with_the_value_claimed(random_strings):
    strings = random_strings(40, 3, 0, 5)
    random = np.random.default_rng(0)
    z = random.choice([-1.0, 1.0], 40)
    value, matrices, final = ascend(strings, z, 3, 40, random)
    automaton = WFA([1, 0, 0], dict(zip(strings.vocabulary, matrices, strict=True)), final)
    assert automaton.weight_norm(1) == 1
    assert z @ automaton.evaluate(strings) == pytest.approx(value)
    assert value > abs(z.sum()) + 8


def test_the_ascent_nears_the_supremum_over_one_state(tiny):
    tally = StringCounts.of(tiny)
    grid = np.array(list(product(np.linspace(-1, 1, 101), repeat=2)))
    powers = np.array([[x.count("a"), x.count("b")] for x in tally.strings])
    values = (grid[:, None, :] ** powers).prod(axis=2)
    sums = [tally.sums(signs) for signs in all_signs(len(tiny))[::5]]
    truth = np.array([np.abs(values @ z).max() for z in sums])
    found = [ascend(tally.strings, z, 1, 40, np.random.default_rng(0))[0] for z in sums]
    assert (found <= truth + 0.01).all()
    assert np.mean(found) > 0.6 * truth.mean()
