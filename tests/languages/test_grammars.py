"""Precision and recall against a grammar, the parser behind them, and rebuilding a grammar."""

import math
import random
import textwrap
from itertools import product
from pathlib import Path

import nltk
import numpy as np
import pytest

import gi_eval
from gi_eval.automata.files.nltk_grammars import from_nltk
from gi_eval.data.strings import Strings
from tests.languages.problems import HALVES

STRINGS = [list(string) for n in range(6) for string in product("ab", repeat=n)]


def random_rules(seed, shortest):
    source = random.Random(seed)
    symbols = ["S", "A", "B", "'a'", "'b'", "'a'", "'b'"]
    return {
        left: sorted(
            {" ".join(source.choices(symbols, k=source.randint(shortest, 3))) for _ in range(3)}
            | {source.choice(symbols[3:])}
        )
        for left in "SAB"
    }


@pytest.mark.parametrize("seed", range(25))
def test_membership_agrees_with_nltk(seed):
    """The grammars have long, empty and unary rules, and cycles of them."""
    rules = random_rules(seed, 0)
    grammar = nltk.CFG.fromstring([f"{left} -> {' | '.join(rules[left])}" for left in rules])
    parser = nltk.ChartParser(grammar)

    def accepts(string):
        if not all(f"'{symbol}'" in str(rules) for symbol in string):
            return False
        spanning = {"start": 0, "end": len(string), "lhs": grammar.start(), "is_complete": True}
        return any(True for _ in parser.chart_parse(string).select(**spanning))

    strings = STRINGS[:15] + random.Random(seed).sample(STRINGS[15:], 10)
    found = from_nltk(grammar).accepts(Strings.from_lists(strings))
    assert found.tolist() == list(map(accepts, strings))


@pytest.mark.parametrize("seed", range(8))
def test_probabilities_are_sums_over_nltk_s_trees(seed):
    rules = {
        left: [right for right in rights if right not in ("S", "A", "B")]
        for left, rights in random_rules(seed, 1).items()
    }
    grammar = nltk.CFG.fromstring([f"{left} -> {' | '.join(rules[left])}" for left in rules])

    def probability(string):
        trees = nltk.ChartParser(grammar).parse(string)
        return sum(math.prod(1 / len(rules[t.label()]) for t in tree.subtrees()) for tree in trees)

    found = np.exp(from_nltk(grammar).log_values(Strings.from_lists(STRINGS[1:31])))
    assert found == pytest.approx(list(map(probability, STRINGS[1:31])))


def test_empty_and_unary_cycles_are_summed():
    grammar = nltk.PCFG.fromstring("S -> S [0.5] | E 'a' E [0.5]\nE -> E E [0.25] | [0.75]")
    assert from_nltk(grammar).log_values(Strings.from_lists(["a"])) == pytest.approx(0, abs=1e-9)


def test_a_grammar_against_itself(program):
    (row,) = program.rows("language", "flights", "flights", "--target", "flights")
    assert row["language_precision"] == row["language_recall"] == 100


def test_an_extra_rule_costs_what_its_weight_says(program, save):
    """A string avoids 'b' with chance 0.4 / (0.4 + 0.2)."""
    save("halves.pcfg", HALVES)
    save("extra.pcfg", "S -> 'a' S [0.4] | 'a' [0.4] | 'b' [0.2]")
    arguments = "language", "halves.pcfg", "--samples", 20_000
    (more,) = program.rows(*arguments, "extra.pcfg", "--target", "halves.pcfg")
    (less,) = program.rows(*arguments, "halves.pcfg", "--target", "extra.pcfg")
    assert more["language_recall"] == less["language_precision"] == 100
    assert more["language_precision"] == pytest.approx(200 / 3, abs=1)
    assert less["language_recall"] == pytest.approx(200 / 3, abs=1)
    assert more["language_f1"] == pytest.approx(80, abs=1)


def test_an_automaton_is_sampled_by_its_weights():
    model = gi_eval.WFA([1, 0], {"a": [[0.4, 0.4], [0, 0]], "b": [[0, 0.2], [0, 0]]}, [0, 1])
    found = gi_eval.language([["a"]], model, target=nltk.PCFG.fromstring(HALVES), samples=20_000)
    assert found.language_precision[0] == pytest.approx(200 / 3, abs=1)
    assert found.language_recall[0] == 100


@pytest.mark.parametrize("states", ["auto", 2])
def test_short_strings_are_kept_and_halves_is_learnt(save, states):
    learnt = gi_eval.spectral(save("halves.pcfg", HALVES), states=states)
    values = learnt.attrs["automaton"].evaluate([[], ["a"], ["a", "a"]])
    assert values == pytest.approx([0, 0.5, 0.25], abs=0.04)
    assert learnt.states[0] == 2
    assert learnt.mass[0] == pytest.approx(1, abs=0.01)


def test_case_and_brackets_are_symbols():
    learnt = gi_eval.spectral([["(", "A", ")"], ["a"], ["."], []] * 5, states=6)
    assert learnt.attrs["automaton"].evaluate([["(", "A", ")"], ["."], []]) == pytest.approx(0.25)


@pytest.mark.parametrize("spec", ["right", "abl", "oracle"])
def test_a_written_grammar_is_the_one_that_language_scores(program, spec):
    few = "--max-length", 6, "--jobs", 1
    program("induce", "flights", "-i", spec, "--to", "grammar", "-o", "induced.pcfg", *few)
    assert nltk.PCFG.fromstring(Path("induced.pcfg").read_text()).productions()
    (row,) = program.rows("language", "flights", "induced.pcfg", *few)
    assert row["nonpositive"] == 0
    if spec == "abl":
        (direct,) = program.rows("language", "flights", "-i", spec, "--train", "flights", *few)
        assert direct["log_loss"] == pytest.approx(row["log_loss"])


def test_an_inducer_s_own_probabilities_are_used(save):
    own = """
    class Flat:
        def fit(self, sentences): pass
        def parse(self, sentences): return [[] for _ in sentences]
        def log_prob(self, sentences): return [-3.0 * (len(s) + 1) for s in sentences]
    """
    spec, text = save("flat.py", textwrap.dedent(own)) + ":Flat", [["a", "b"], ["b", "a", "a"]]
    found = gi_eval.language(text, (), spec, train=text, jobs=1)
    assert found.log_loss[0] == pytest.approx(3 / math.log(2))
    assert found.probabilities_from[0] == "log_prob"


def test_the_grammar_of_awkward_strings(program, save):
    save("text", "o' \" A\n(\n")
    text = program("induce", "text", "--from", "text", "-i", "right", "--to", "grammar").stdout
    found = gi_eval.language([["o'", '"', "A"], ["("]], save("induced.pcfg", text))
    assert found.log_loss[0] == pytest.approx(np.log2(27) / 6)


def test_the_average_of_several_inducers(program, save):
    save("text", "a b c d\n")
    specs = ["right", "right:label=again", "left"]
    options = [word for spec in specs for word in ("-i", spec)]
    right = program("induce", "text", "-i", "right").stdout
    assert program("induce", "text", *options, "--average").stdout == right
    assert "--average" in program.error("induce", "text", *options)
    averaged = gi_eval.induce("text", specs, average=True)
    assert averaged.spans[0] == gi_eval.induce("text", "right").spans[0]
