"""The bound on an automaton's error."""

import math
from itertools import product

import numpy as np
import pytest

from gi_eval import WFA
from gi_eval.automata.bounds.risk import margin_bound, risk_bound
from gi_eval.automata.bounds.theorems import theorem_1
from gi_eval.data.strings import Strings
from tests.languages.problems import EVEN_AS, even_as

DOMAIN = ["".join(string) for n in range(4) for string in product("ab", repeat=n)]


def lookup(values):
    """A tree of prefixes with the given value at each string of the domain."""
    matrices = {a: np.zeros((len(DOMAIN), len(DOMAIN))) for a in "ab"}
    for place, string in enumerate(DOMAIN[1:], 1):
        matrices[string[-1]][DOMAIN.index(string[:-1]), place] = 1
    return WFA(np.eye(len(DOMAIN))[0], matrices, values)


def test_the_guarantee_holds_for_an_automaton_fitted_to_the_sample():
    """Labels are noisy, each string gets its commoner one, and the true error is known exactly."""
    random, m, delta = np.random.default_rng(0), 3_000, 0.05
    accepted = np.resize([0.95, 0.05, 0.9, 0.1, 0.5], len(DOMAIN))
    everything = Strings.from_lists(DOMAIN)
    bounds, errors, sample_errors = np.zeros((3, 200))
    for trial in range(200):
        drawn = random.integers(len(DOMAIN), size=m)
        labels = np.where(random.random(m) < accepted[drawn], 1, -1)
        signs = np.where(np.bincount(drawn, labels) > 0, 1, -1)
        bounds[trial] = risk_bound(lookup(signs), everything.take(drawn), labels, delta).value
        errors[trial] = np.where(signs > 0, 1 - accepted, accepted).mean()
        sample_errors[trial] = np.mean(signs[drawn] != labels)
    assert bounds.max() < 0.5
    assert np.mean(errors > bounds) <= delta
    # The sample's error alone is no guarantee, so the trials can tell.
    assert np.mean(errors > sample_errors) > 0.5


def test_the_formula():
    assert margin_bound(0.1, 0.02, 800, 0.05) == pytest.approx(
        0.14 + 3 * (math.log(40) / 1600) ** 0.5
    )


def test_a_class_chosen_after_seeing_the_automaton_takes_only_a_share_of_delta(program, save):
    """One of six families, 1 / (n (n + 1)) for two states, and a third each for r = 1 and ρ = 1."""
    arguments = "bounds", save("train", even_as(0, 2_000, 30)), "--norm", 2, "--delta", 0.1
    arguments += (
        "--automaton",
        save("even.att", EVEN_AS),
        "--test",
        save("test", "2 2\n1 0\n1 1 a\n"),
    )
    row, counted = program.rows(*arguments)[-2:]
    assert counted["value"] == pytest.approx(1 - (0.1 / (48 * 6)) ** (1 / 2_000))
    deviation = 3 * math.sqrt(math.log(2 * 6 * 6 * 3 * 3 / 0.1) / 4_000)
    assert row["value"] == pytest.approx(2 * theorem_1(2_000, 2, 2, 30) + deviation)
    assert (row["vacuous"], row["sample_error"], row["heldout_error"]) == (False, 0, 0.5)


def test_memorised_noise_gets_a_vacuous_bound():
    labels = np.random.default_rng(0).choice([-1, 1], len(DOMAIN))
    bound = risk_bound(lookup(labels), Strings.from_lists(DOMAIN), labels, 0.05)
    assert bound.value > 1


def test_another_alphabet_gets_a_warning(program, save):
    WFA([1], {"a": [[0.3]], "c": [[0.3]]}, [0.4]).save("other.json")
    printed = program("bounds", save("train", even_as(0, 50)), "--automaton", "other.json").stdout
    assert all(part in " ".join(printed.split()) for part in ("as 'b'", "as 'c'", "is vacuous"))


def test_an_error_needs_labels(program, save):
    arguments = "--automaton", save("even.att", EVEN_AS), "--delta", 0.1
    assert "no labels" in program.error("bounds", save("text", "a b\n"), *arguments)


def test_a_bound_through_class_r_worked_by_hand():
    """f is ±1/4 on four strings, each seen 500 times. So ‖f‖_inf = 1/4 and ρ = 1/4.

    R_inf of radius 1/4, over the margin, has the complexity Σ E|z_x| / m. Both the radius and
    the margin are 16 steps below 1, and so each takes 2 / (3 × 17 × 18) of δ.
    """
    labels = np.array([1, -1, 1, -1])
    values = np.append(labels / 4, np.zeros(len(DOMAIN) - 4))
    strings = Strings.from_lists(DOMAIN[:4] * 500)
    bound = risk_bound(lookup(values), strings, np.tile(labels, 500), 0.05)
    complexity = 4 * 500 * math.comb(500, 250) / 2**500 / 2_000
    delta = 0.05 / 6 * (2 / (3 * 17 * 18)) ** 2
    assert (bound.class_name, bound.margin_error) == ("R_inf", 0)
    assert (bound.radius, bound.margin) == pytest.approx((0.25, 0.25))
    assert bound.value == pytest.approx(2 * complexity + 3 * math.sqrt(math.log(2 / delta) / 4_000))
