from itertools import product

import numpy as np
import pytest

from gi_eval.automata.core.weights import Weights
from gi_eval.automata.core.wfa import automaton_of, weights_of
from gi_eval.automata.learning.automatic import track
from gi_eval.automata.learning.contexts import SubstringBlocks, marked
from gi_eval.automata.learning.refinement import expected_counts
from gi_eval.automata.learning.spectral import Cells, HankelBlock, block_weights, learn
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError


def strings_up_to(length):
    return [list(x) for n in range(length + 1) for x in product("ab", repeat=n)]


def draw(pfa, m, seed):
    random = np.random.default_rng(seed)
    choices = np.hstack([*pfa.transitions.values(), pfa.final[:, None]]).cumsum(axis=1)
    strings = []
    for state in random.choice(pfa.states, m, p=pfa.initial):
        strings.append([])
        while True:
            symbol, state = divmod(np.searchsorted(choices[state], random.random()), pfa.states)
            if symbol == len(pfa.alphabet):
                break
            strings[-1].append(pfa.alphabet[symbol])
    return Strings.from_lists(strings)


def exact_block(automaton, basis):
    strings = [u + a + v for a, u, v in product([[], ["a"], ["b"]], basis, basis)]
    values = automaton.evaluate(strings).reshape(3, len(basis), len(basis))
    plain, shifted = np.nonzero(values[0]), np.nonzero(values[1:])
    cells = Cells(*plain, values[0][plain]), Cells(*shifted[1:], values[1:][shifted])
    return HankelBlock(("a", "b"), values[0].shape, *cells, shifted[0])


@pytest.mark.parametrize(("length", "states"), [(2, 3), (2, 6), (6, 3), (6, 6)])
def test_an_exact_block_gives_back_the_function(signed, length, states):
    basis, strings = strings_up_to(length), strings_up_to(7)
    learnt = automaton_of(("a", "b"), block_weights(exact_block(signed, basis), states, 0))
    assert learnt.states == 3
    assert learnt.evaluate(strings) == pytest.approx(signed.evaluate(strings), rel=1e-8, abs=1e-14)


def test_the_error_falls_as_the_sample_grows(pfa):
    strings = strings_up_to(8)
    truth = pfa.evaluate(strings)
    errors = [
        np.abs(learn(draw(pfa, m, 0), 2).evaluate(strings) - truth).sum()
        for m in (200, 2000, 20_000)
    ]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < min(0.03, errors[0] / 3)


def test_enough_states_give_back_the_empirical_distribution(tiny):
    strings = strings_up_to(4)
    frequencies = [list(tiny).count(x) / len(tiny) for x in strings]
    assert learn(tiny, 50).evaluate(strings) == pytest.approx(frequencies, abs=1e-10)


def test_substring_statistics_give_back_the_empirical_distribution(tiny):
    strings = strings_up_to(4)
    counts = np.ones(len(tiny), int)
    weights = SubstringBlocks(tiny, counts, 100).weights(counts, 100, 50)
    frequencies = [list(tiny).count(x) / len(tiny) for x in strings]
    found = automaton_of(tiny.vocabulary, weights).evaluate(strings)
    assert found == pytest.approx(frequencies, abs=1e-8)


def test_following_a_distribution_gives_its_log_loss(pfa):
    sample = draw(pfa, 50, 0)
    following = marked(sample.ids_in(pfa.alphabet), sample.offsets, 2)
    log_loss = -np.log2(pfa.evaluate(sample)).sum() / len(following)
    assert track(weights_of(pfa), following).log_loss == pytest.approx(log_loss, abs=0.005)


def test_expected_counts_are_sums_over_all_paths(tiny):
    random, symbols = np.random.default_rng(0), len(tiny.vocabulary)
    weights = Weights(*(random.uniform(0.1, 1, shape) for shape in (3, (symbols, 3, 3), 3)))
    copies, totals = random.integers(1, 4, len(tiny)), Weights(*map(np.zeros_like, weights))
    for string, times in zip(np.split(tiny.ids, tiny.offsets[1:-1]), copies, strict=True):
        paths = np.array(list(product(range(3), repeat=len(string) + 1)))
        moves = np.broadcast_to(string, paths[:, 1:].shape), paths[:, :-1], paths[:, 1:]
        chances = weights.matrices[moves].prod(axis=1)
        chances *= weights.initial[paths[:, 0]] * weights.final[paths[:, -1]]
        chances *= times / chances.sum()
        np.add.at(totals.initial, paths[:, 0], chances)
        np.add.at(totals.matrices, moves, chances[:, None])
        np.add.at(totals.final, paths[:, -1], chances)
    for found, total in zip(expected_counts(weights, tiny, copies), totals, strict=True):
        assert found == pytest.approx(total, rel=1e-4)


def test_a_block_with_repeated_singular_values_gives_the_same_bits_each_time():
    sample = Strings.from_lists([[f"a{i}", f"b{i}"] for i in range(200)])
    first, second = (learn(sample, 10, seed=5).evaluate(sample).tolist() for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("strings", "options", "cause"),
    [
        ([], {"states": 2}, "no strings"),
        (["ab"], {"states": 0}, "--states"),
        (["ab"], {"states": 2, "basis": 0}, "--basis"),
        (["abcdef"], {"states": 2, "basis": 1}, "raise --basis"),
        ([[str(i) for i in range(300)]], {"states": 500}, "fewer states"),
    ],
)
def test_bad_input(strings, options, cause):
    with pytest.raises(InputError, match=cause):
        learn(Strings.from_lists(strings), **options)
