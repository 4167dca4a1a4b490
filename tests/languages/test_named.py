"""The named languages, against definitions that share nothing with the product's."""

import random
import re
from collections import Counter
from itertools import product

import pytest

import gi_eval
from gi_eval.data.languages import LANGUAGES


def cancels(string):
    shorter = string.replace("()", "").replace("[]", "")
    return not string or (shorter != string and cancels(shorter))


ODD_ONES_THEN_ODD_ZEROS = "(?<!1)1(11)*(?!1).*(?<!0)0(00)*(?!0)"
DEFINITIONS = {
    "tomita1": lambda s: re.fullmatch("1*", s),
    "tomita2": lambda s: re.fullmatch("(10)*", s),
    "tomita3": lambda s: not re.search(ODD_ONES_THEN_ODD_ZEROS, s),
    "tomita4": lambda s: "000" not in s,
    "tomita5": lambda s: s.count("0") % 2 == s.count("1") % 2 == 0,
    "tomita6": lambda s: (s.count("0") - s.count("1")) % 3 == 0,
    "tomita7": lambda s: re.fullmatch("0*1*0*1*", s),
    "dyck1": cancels,
    "dyck2": cancels,
    "anbn": lambda s: re.fullmatch("a*b*", s) and s.count("a") == s.count("b"),
    "anbncn": lambda s: re.fullmatch("a*b*c*", s) and s.count("a") == s.count("b") == s.count("c"),
    "palindromes": lambda s: all(s[i] == s[-1 - i] for i in range(len(s))),
}


def all_strings(name, lengths):
    return ["".join(s) for n in lengths for s in product(LANGUAGES[name].alphabet, repeat=n)]


@pytest.mark.parametrize("name", LANGUAGES)
def test_it_agrees_with_its_definition_on_all_short_strings(name):
    strings = all_strings(name, range(15 - 2 * len(LANGUAGES[name].alphabet) + 1))
    assert [LANGUAGES[name].accepts(s) for s in strings] == [
        bool(DEFINITIONS[name](s)) for s in strings
    ]
    assert not LANGUAGES[name].accepts([LANGUAGES[name].alphabet[:2]])


@pytest.mark.parametrize("name", LANGUAGES)
def test_members_of_one_length_are_drawn_evenly(name):
    drawn = Counter(LANGUAGES[name].members(3000, range(6, 7), random.Random(0)))
    assert drawn.keys() == set(filter(DEFINITIONS[name], all_strings(name, [6])))
    expected = 3000 / len(drawn)
    assert all(abs(count - expected) < 4.5 * expected**0.5 for count in drawn.values())


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_sample_is_balanced_and_rightly_labelled(name):
    corpus = gi_eval.load_corpus(name, lengths="4-12", sample_size=100)
    strings = list(map("".join, corpus.words))
    assert (corpus.source.labels > 0).tolist() == [bool(DEFINITIONS[name](s)) for s in strings]
    assert corpus.source.labels.sum() == 0
    assert set(corpus.lengths) <= set(range(4, 13))


def test_half_of_the_rejected_strings_are_near_misses():
    words = gi_eval.load_corpus("anbn", lengths="10-20", sample_size=200).words
    rejected = ["".join(s) for s in words if not DEFINITIONS["anbn"]("".join(s))]
    assert 50 <= sum(bool(re.fullmatch("a*b?a*b*a?b*", s)) for s in rejected) <= 60


@pytest.mark.parametrize("number", range(1, 8))
def test_rpni_learns_each_tomita_language_exactly(number, save):
    pytest.importorskip("aalpy")
    name = f"tomita{number}"
    # Automata of at most 5 states that differ do so on a string of at most 9 symbols.
    lines = [
        f"{'+' if DEFINITIONS[name](s) else '-'} {' '.join(s)}\n"
        for s in all_strings(name, range(11))
    ]
    found = gi_eval.language(save("all", "".join(lines)), (), "rpni", train=name, jobs=1)
    assert found.accuracy[0] == 100
    assert found.states[0] <= 5


def test_longer_test_strings_by_length(program):
    arguments = "language", "anbn", "anbn", "-i", "ngram", "--lengths", "0-12", "--jobs", 1
    rows = program.rows(*arguments, "--train-lengths", "0-4", "--by", "length")
    perfect, ngram = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    assert [row["subset"] for row in ngram] == [*map(str, range(11)), "11-15"]
    assert sum(row["strings"] for row in ngram) == 1000
    assert {row["accuracy"] for row in perfect} == {100}
    assert ngram[4]["accuracy"] == 100 > ngram[-1]["accuracy"]


def test_a_note_counts_the_test_strings_that_were_trained_on():
    found = gi_eval.language([["a"], ["a"], ["b", "a"]], (), "ngram", train=[["a"], ["b"]], jobs=1)
    assert any("2 of the 3 test strings" in note for note in found.attrs["notes"])


@pytest.mark.parametrize(
    ("lengths", "message"), [("5", "accepts no"), ("0", "rejects too few"), ("9-3", "--lengths")]
)
def test_lengths_that_cannot_be_had(lengths, message):
    with pytest.raises(gi_eval.InputError, match=message):
        gi_eval.load_corpus("anbn", lengths=lengths)


@pytest.mark.parametrize("text", ["( ( ) )\n( )\n) (\n", "(())\r\n()\r\n)(\r\n"])
def test_dyck_words_are_strings(save, text):
    found = gi_eval.language(save("words", text), (), "ngram", train="words", per_sentence=True)
    assert list(map("".join, found.tokens)) == ["(())", "()", ")("]


def test_an_undefined_nonterminal_is_refused(save):
    with pytest.raises(gi_eval.InputError, match=r"typo\.pcfg.*no rule for Np"):
        gi_eval.language([["a"]], save("typo.pcfg", "S -> Np [1.0]\nNP -> 'a' [1.0]\n"))
