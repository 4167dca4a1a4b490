import json
import math
from functools import reduce
from itertools import product

import numpy as np
import pytest

from gi_eval.automata.core import gramians
from gi_eval.automata.core.wfa import WFA
from gi_eval.errors import InputError


def strings_up_to(length):
    return [list(x) for n in range(length + 1) for x in product("ab", repeat=n)]


def all_values(automaton, length):
    """f on every string up to a length, without the automaton's own evaluation."""
    states, values = automaton.initial[None], []
    for _ in range(length + 1):
        values.append(states @ automaton.final)
        states = np.vstack([states @ matrix for matrix in automaton.transitions.values()])
    return np.concatenate(values)


def in_basis(automaton, Q):
    inverse = np.linalg.inv(Q)
    matrices = {symbol: inverse @ A @ Q for symbol, A in automaton.transitions.items()}
    return WFA(Q.T @ automaton.initial, matrices, inverse @ automaton.final)


def test_evaluation_is_the_product_of_matrices(signed):
    strings = strings_up_to(4)
    products = [reduce(np.dot, map(signed.transitions.get, x), signed.initial) for x in strings]
    assert signed.evaluate(strings) == pytest.approx(np.dot(products, signed.final), rel=1e-9)
    assert signed.evaluate([["a", "unseen"]]).tolist() == [0]
    assert signed.evaluate([]).shape == (0,)


def test_a_prefix_may_pass_the_range_of_a_float_but_a_value_may_not():
    automaton = WFA([1], {"up": [[1e10]], "down": [[1e-10]]}, [1])
    assert automaton.evaluate([["up"] * 50 + ["down"] * 100 + ["up"] * 50]) == pytest.approx([1])
    with pytest.raises(InputError, match="string 1 is too large"):
        automaton.evaluate([[], ["up"] * 50])
    with pytest.raises(InputError, match="list of symbols"):
        automaton.evaluate(["up"])


def test_a_string_may_be_an_iterator_but_no_set():
    automaton = WFA([1], {"1": [[0.5]], "2": [[0.25]]}, [1])
    assert automaton.evaluate([map(str, [1, 2, 1])]).tolist() == [1 / 16]
    with pytest.raises(InputError, match="list of symbols"):
        automaton.evaluate([{"1", "2"}])


def test_weight_norm_uses_the_induced_norm_of_the_conjugate():
    automaton = WFA([0.1, 0.2], {"a": [[3, -4], [0, 0]]}, [0.1, 0.1])
    assert [automaton.weight_norm(p) for p in (1, 2, math.inf)] == pytest.approx([7, 5, 4])
    assert [WFA([3, -4], {}, [1, 1]).weight_norm(p) for p in (1, math.inf)] == [7, 4]
    with pytest.raises(InputError, match="p = 1, 2 or inf"):
        automaton.weight_norm(3)


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, math.inf])
def test_function_norms_equal_truncated_sums_in_any_basis(signed, p):
    truth = np.linalg.norm(all_values(signed, 16), p)
    Q = np.random.default_rng(0).normal(size=(3, 3))
    for automaton in (signed, in_basis(signed, Q), in_basis(signed, np.diag([1e-9, 1, 1e9]))):
        assert automaton.function_norm_bounds(p) == pytest.approx((truth, truth), rel=1e-6)


def test_a_slowly_falling_signed_function_gets_an_interval(pfa):
    flipped = WFA(pfa.initial, {"a": -pfa.transitions["a"], "b": pfa.transitions["b"]}, pfa.final)
    turned = in_basis(flipped, np.array([[1, 5.0], [-3, -14]]))
    lower, upper = turned.function_norm_bounds(1)
    assert 0.99 < lower < 1 <= upper < 1.01
    with pytest.raises(InputError, match="known only to lie between"):
        turned.function_norm(1)


def test_hankel_singular_values_equal_those_of_a_large_block_in_any_basis(signed):
    block = strings_up_to(6)
    values = signed.evaluate([u + v for u in block for v in block]).reshape(len(block), -1)
    truth = np.linalg.svd(values, compute_uv=False)[:3]
    for automaton in (signed, in_basis(signed, np.random.default_rng(1).normal(size=(3, 3)))):
        assert automaton.hankel_singular_values() == pytest.approx(truth, abs=1e-7)
        for p in (1, 2.5, math.inf):
            assert automaton.schatten_norm(p) == pytest.approx(np.linalg.norm(truth, p), abs=1e-6)


def test_the_iterative_solver_agrees_with_the_direct_one(signed, monkeypatch):
    direct = signed.hankel_singular_values()
    monkeypatch.setattr(gramians, "_DIRECT_STATES", 0)
    assert in_basis(signed, np.eye(3)).hankel_singular_values() == pytest.approx(direct, abs=1e-9)


def test_a_needless_state_does_not_make_a_norm_diverge():
    padded = WFA([1, 1], {"a": [[0.5, 0], [0, 3]]}, [1, 0])
    for automaton in (padded, in_basis(padded, np.array([[1, 2.0], [-1, 1]]))):
        assert automaton.function_norm(1) == pytest.approx(2)
        assert automaton.function_norm(2) == pytest.approx(math.sqrt(4 / 3))
        assert automaton.hankel_singular_values() == pytest.approx([4 / 3])
    cancelled = WFA([1, 1], {"a": 2 * np.eye(2)}, [1, -1])
    assert cancelled.function_norm(2) == cancelled.schatten_norm(1) == 0


@pytest.mark.parametrize("weight", [1, -1, 1.5])
def test_diverging_norms_say_so(weight):
    automaton = WFA([1], {"a": [[weight]]}, [1])
    for norm in (automaton.function_norm, automaton.schatten_norm):
        for p in (1, 2):
            with pytest.raises(InputError, match="diverges"):
                norm(p)
        with pytest.raises(InputError, match="at least 1"):
            norm(0.5)
    assert automaton.function_norm_bounds(math.inf)[1] == (1 if abs(weight) == 1 else math.inf)


def test_dfa():
    moves = {("even", "a"): "odd", ("odd", "a"): "even", ("even", "b"): "even"}
    dfa = WFA.from_dfa("even", moves, {"odd"})
    assert dfa.evaluate(map(list, ["", "a", "bba", "ab", "aaba"])).tolist() == [0, 1, 1, 0, 1]
    assert dfa.weight_norm(1) == dfa.function_norm(math.inf) == 1
    with pytest.raises(InputError, match="'od' is not a state"):
        WFA.from_dfa("even", moves, {"od"})


@pytest.mark.parametrize("length", [30, 60])
def test_a_huge_finite_language_has_finite_norms(length):
    dfa = WFA.from_dfa(0, {(i, a): i + 1 for i in range(length) for a in "abcd"}, [length])
    assert dfa.function_norm(1) == pytest.approx(4.0**length)
    assert dfa.function_norm(2) == pytest.approx(2.0**length)
    assert dfa.hankel_singular_values() == pytest.approx([2.0**length] * (length + 1))


def test_pfa(pfa):
    assert pfa.weight_norm(1) == 1
    assert pfa.function_norm(1) == pytest.approx(1)
    with pytest.raises(InputError, match=r"sum to 0\.9"):
        WFA.from_pfa([1], {"a": [[0.5]]}, [0.4])
    with pytest.raises(InputError, match="negative"):
        WFA.from_pfa([1], {"a": [[-0.5]]}, [1.5])


def test_hmm_sums_over_hidden_paths():
    start, moves = [0.3, 0.7], [[0.9, 0.1], [0.4, 0.6]]
    emits = {"a": [0.2, 0.5], "b": [0.8, 0.5]}
    hmm = WFA.from_hmm(start, moves, emits)
    paths = product(range(2), repeat=2)
    truth = sum(start[i] * emits["a"][i] * moves[i][j] * emits["b"][j] for i, j in paths)
    assert hmm.evaluate([["a", "b"]]) == pytest.approx([truth])
    assert hmm.weight_norm(1) == 1
    with pytest.raises(InputError, match="emissions of state 0"):
        WFA.from_hmm(start, moves, {"a": [0.2, 1]})


def test_saving_keeps_every_bit(signed, tmp_path):
    signed.save(tmp_path / "a.json")
    loaded = WFA.load(str(tmp_path / "a.json"))
    assert loaded.alphabet == signed.alphabet
    assert all_values(loaded, 3).tolist() == all_values(signed, 3).tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"initial": []}, "a number for each state"),
        ({"initial": ["1"]}, "real numbers"),
        ({"final": [1, 2]}, "shape"),
        ({"final": [math.nan]}, "not finite"),
        ({"final": [10**400]}, "not finite"),
        ({"transitions": [[[1]]]}, "mapping"),
        ({"transitions": {"a": [[1], [1, 2]]}}, "'a' have rows of unequal length"),
        ("{", "line 1: not JSON"),
        ("[]", "a JSON object"),
        ('{"format": 1}', "lacks initial"),
        ('{"format": 1, "format": 1}', "twice"),
        (None, "cannot read"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, change, cause):
    good = {"format": 1, "initial": [1], "final": [1], "transitions": {"a": [[0.5]]}}
    path = tmp_path / "bad.json"
    if change is not None:
        path.write_text(change if isinstance(change, str) else json.dumps(good | change))
    with pytest.raises(InputError, match=cause) as error:
        WFA.load(path)
    assert "bad.json" in str(error.value)
