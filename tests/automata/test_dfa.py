"""DFAs as tables: equivalence, minimisation, and their files."""

import unicodedata
from itertools import product

import numpy as np
import pytest

import gi_eval
from gi_eval import WFA, InputError
from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.core.wfa import automaton_of_dfa, dfa_of
from gi_eval.data.strings import Strings

OCTAGON = """digraph g {
    s0 [shape="doublecircle" label="n0"];
    s1 [shape="octagon" label="n1"];
    s2 [shape="doubleoctagon" label="n2"];
    s0 -> s1 [label="x"];
    s1 -> s2 [label="y"];
__start0 [label="" shape="none" width="0" height="0"];
__start0 -> s0;
}
"""


def random_dfa(random, alphabet=("a", "b"), lowest=0):
    n = random.integers(1, 6)
    return DFA(alphabet, random.integers(lowest, n, (n, len(alphabet))), random.random(n) < 0.5)


def for_aalpy(dfa):
    automata = pytest.importorskip("aalpy.automata")
    states = [automata.DfaState(f"s{q}", bool(yes)) for q, yes in enumerate(dfa.accepting)]
    for state, row in zip(states, dfa.table, strict=True):
        state.transitions = {a: states[r] for a, r in zip(dfa.alphabet, row, strict=True)}
    return automata.Dfa(states[dfa.start], states)


def test_equivalence_agrees_with_aalpy():
    bisimilar = pytest.importorskip("aalpy.utils").bisimilar
    random, equivalent = np.random.default_rng(0), 0
    strings = [list(each) for length in range(9) for each in product("ab", repeat=length)]
    batch = Strings.from_lists(strings)
    for trial in range(300):
        one = random_dfa(random)
        other = random_dfa(random) if trial % 5 else one.minimal()
        found = one.counterexample(other)
        assert (found is None) == bisimilar(for_aalpy(one), for_aalpy(other))
        differing = [strings[i] for i in np.flatnonzero(one.accepts(batch) != other.accepts(batch))]
        assert found is None or (found in differing and len(found) == len(differing[0]))
        equivalent += found is None
    assert 60 < equivalent < 200


def test_a_table_gives_the_values_of_its_matrices_and_has_its_residuals_as_states():
    random = np.random.default_rng(1)
    strings = [list(each) for length in range(6) for each in product("ab", repeat=length)]
    joined = Strings.from_lists([u + v for u in strings for v in strings])
    for _ in range(30):
        dfa = random_dfa(random, lowest=-1)
        initial, matrices, final = dfa.weights()
        dense = WFA(initial / 2, dict(zip("ab", matrices, strict=True)), 2 * final)
        values = dense.evaluate(joined)
        assert np.array_equal(dfa.accepts(joined), values)
        assert dfa.minimal().states == len(np.unique(values.reshape(len(strings), -1), axis=0))


@pytest.mark.parametrize("suffix", ["json", "att", "dot"])
@pytest.mark.parametrize("alphabet", [("0", "1"), ("1", "2"), ('"', "a,b", "x/y", "\\", "&lt;")])
def test_a_saved_dfa_is_read_back(suffix, alphabet):
    random = np.random.default_rng(2)
    for _ in range(20):
        dfa = random_dfa(random, alphabet, -1)
        automaton_of_dfa(dfa).save(f"a.{suffix}")
        assert dfa_of(WFA.load(f"a.{suffix}")).counterexample(dfa) is None


def test_a_dfa_may_be_too_large_for_matrices():
    n = 20_000
    cycle = WFA.from_dfa(0, {(q, "a"): (q + 1) % n for q in range(n)}, [0, 7])
    cycle.save("cycle.dot")
    assert WFA.load("cycle.dot").evaluate([["a"] * 7, ["a"] * 8]).tolist() == [1, 0]


def test_aalpy_s_symbols_may_have_slashes_and_arguments():
    dfa = DFA(("open/file", "put(a,b)"), np.array([[1, 0], [1, 0]]), np.array([False, True]))
    for_aalpy(dfa).save("saved")
    assert dfa_of(WFA.load("saved.dot")).counterexample(dfa) is None


@pytest.mark.parametrize(
    "text",
    [
        OCTAGON,
        "// by hand\ndigraph { rankdir=LR\nnode [shape=doublecircle] a; c\nnode [shape=circle]\n"
        "edge [label=x] a -> b /* b -> a */ b -> c [label=y][color=red] __start -> a }",
    ],
)
def test_the_accepting_states_of_a_graph(save, text):
    found = WFA.load(save("a.dot", text)).evaluate([[], ["x"], ["x", "y"], ["y"]])
    assert found.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("doubleoctagon", "tripleoctagon", "s2 has the shape 'tripleoctagon'"),
        ('"x"', '"x,y"', "one symbol"),
        ('"x"', '"x / 0"', "no output"),
        ("double", "", "no accepting state"),
        ("s1 -> s2", "s1 -> {s2 s0}", "line 6"),
        ("}", "", "closing brace"),
    ],
)
def test_a_graph_that_could_be_misread_is_refused(save, old, new, cause):
    with pytest.raises(InputError, match=cause):
        WFA.load(save("a.dot", OCTAGON.replace(old, new)))


@pytest.mark.parametrize(
    "text",
    [
        '{"format": 1, "initial": [1], "final": [0.5], "transitions": {"é": [[0.5]]}}',
        "0 0 é\n0\n",
        'digraph {\na [shape=doublecircle]\na -> a [label="é"]\n__start0 -> a\n}',
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_symbols_are_normalised_as_text_is(save, text, form):
    model, symbol = (
        save("model", unicodedata.normalize("NFD", text)),
        unicodedata.normalize(form, "é"),
    )
    test = save("test.txt", f"+ {symbol}\n- b\n")
    assert gi_eval.language(test, model, from_format="stamina", jobs=1).accuracy[0] == 100
    assert WFA.load(model).evaluate([[symbol]])[0] > 0


def test_one_symbol_in_two_forms_is_refused():
    with pytest.raises(InputError, match="two Unicode forms"):
        WFA([1], {"\u00e9": [[0.5]], "e\u0301": [[0.1]]}, [1])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (
            "1  Top  Clause\n3  Clause  Thing runs\n\n# nouns\n1  Thing  otter\n",
            "without their arr",
        ),
        ("dfa {x,y} {\n\ts0 [initial,accepting] {\n\t\tx -> s0\n\t}\n}\n", "TAF"),
        ("HOA: v1\nStates: 1\n", "HOA"),
        ("@DFA 1\n0 a 1\n", "FAdo"),
        ('<?xml version="1.0"?><structure>\n<type>fa</type></structure>\n', "JFLAP"),
        ("Ops a:1 x:0\n\nAutomaton A\nStates q\n", "Timbuk"),
    ],
)
def test_a_model_in_another_notation_is_refused_by_name(program, save, text, name):
    file = save("model.txt", text)
    assert name in program.error("corpus", file)
    assert name in program.error("language", "tomita1", file)
    assert name in program.error("bounds", "tomita1", "--automaton", file)
