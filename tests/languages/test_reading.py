"""Test strings are read as the model's training text was, or the table says otherwise."""

import re
import shlex
import sys

import pytest

import gi_eval

TEXT = "The owl sleeps .\nThe owls sleep .\nAn owl hunts .\n" * 3
ASKED = "The owl sleeps .\nthe owl sleeps .\nthe owl sleeps\nOwl\n"
CHAT = (
    "@UTF8\n@Begin\n@Participants:\tCHI Target_Child, MOT Mother\n"
    "*CHI:\towl sleep .\n*MOT:\tthe owl sleeps .\n@End\n"
)


class Fits:
    def fit(self, strings, y, *more):
        pass

    def accepts(self, strings):
        return [True] * len(strings)


class FitsLabels(Fits):
    def fit(self, strings, labels):
        pass


@pytest.fixture
def saved(save):
    save("text", TEXT), save("asked", ASKED)
    gi_eval.train("text", "ngram", "words", protocol="standard")
    gi_eval.train("text", "chunker", "marks")
    return "model:path=words", "model:path=marks"


def per_sentence(test, specs, **options):
    return gi_eval.language(test, (), specs, per_sentence=True, jobs=1, **options)


def warnings_of(table):
    return [
        note for note in table.attrs["notes"] if re.search("other case or|stop is joined", note)
    ]


def test_a_saved_model_reads_text_as_it_was_trained(saved):
    words, marks = (per_sentence("asked", spec) for spec in saved)
    assert list(map(" ".join, words.tokens)) == ["the owl sleeps"] * 3 + ["owl"]
    assert words.log_prob[0] == words.log_prob[2]
    assert marks.log_prob[0] == marks.log_prob[1] != marks.log_prob[2]
    assert not warnings_of(words) + warnings_of(marks)


def test_models_that_read_differently_are_warned_of(saved):
    found = per_sentence("asked", saved)
    assert " ".join(found.tokens[0]) == "The owl sleeps ."
    first, second = warnings_of(found)
    assert "--punctuation drop" in first
    assert "--punctuation keep" in second
    assert not warnings_of(per_sentence("asked", saved[0], punctuation="drop"))
    for options in ({"keep_case": True}, {"train": "text"}, {"punctuation": "keep"}):
        assert warnings_of(per_sentence("asked", saved[0], **options))


def test_a_model_that_reads_punctuation_asks_for_it(saved):
    with pytest.raises(gi_eval.InputError, match="--punctuation keep"):
        per_sentence("asked", saved[1], protocol="standard")


def test_labels_are_not_read_as_symbols(save):
    sample = save("sample", "+ a b\n- b\n+ a\n")
    for command in (
        lambda: gi_eval.rademacher_scores(sample, FitsLabels, runs=2, jobs=1),
        lambda: gi_eval.language(sample, (), "ngram", train=sample, jobs=1),
        lambda: gi_eval.language([["a"]], (), FitsLabels, train=sample, jobs=1),
        lambda: gi_eval.bounds(sample),
    ):
        with pytest.raises(gi_eval.InputError, match="--from stamina"):
            command()


@pytest.mark.parametrize("tokenise", [None, "words"])
def test_stops_that_touch_the_words_of_pairs(save, tokenise):
    pairs = save("pairs", "The owl sleep!\nThe owl sleeps!\n")
    options = {"from_format": "zorro", "train": save("text", TEXT), "tokenise": tokenise}
    found = per_sentence(pairs, "ngram", **options)
    assert found.tokens[0][-1] == "sleeps"
    assert not warnings_of(found)


@pytest.mark.parametrize(
    ("name", "content", "options", "wrong"),
    [
        ("a.cha", CHAT, {"speakers": "-CHI"}, {"speakers": "GRA"}),
        ("a.csv", "id,text\n1,the owl sleeps .\n", {"column": "text"}, {"column": "GRA"}),
    ],
)
def test_options_that_only_the_training_text_can_use(save, name, content, options, wrong):
    asked, only = save("asked", "the owl sleeps .\n"), save("only", "the owl sleeps .\n")
    found = per_sentence(asked, "ngram", train=save(name, content), **options)
    assert found.log_prob[0] == per_sentence(asked, "ngram", train=only).log_prob[0]
    with pytest.raises(gi_eval.InputError):
        per_sentence(asked, "ngram", train=only, **options)
    with pytest.raises(gi_eval.InputError, match="GRA"):
        per_sentence(name, "ngram", train=only, **wrong)


@pytest.mark.parametrize(
    ("text", "cure"), [("0 1 a\n", "0 Infinity"), ("# semiring: real\n0 1 a 0.5\n", "0 0")]
)
def test_a_program_s_automaton_that_accepts_nothing(save, text, cure):
    def scored(written):
        call = shlex.join([sys.executable, str(save("learner.py", f"print({written!r})"))])
        sample = save("sample", "+ a\n- a a\n- b\n- a b\n")
        spec = f"command:automaton={call}"
        return gi_eval.language(sample, (), spec, from_format="stamina", jobs=1)

    with pytest.raises(gi_eval.InducerError, match=f"`{cure}`"):
        scored(text)
    assert scored(text + cure).accuracy[0] == 75


def test_a_parameter_of_fit_that_cannot_be_filled():
    with pytest.raises(gi_eval.InducerError, match="give y a default, or name it `labels`"):
        gi_eval.language("tomita1", (), Fits, sample_size=10, jobs=1)


def test_an_automaton_s_bounds_have_no_note_on_the_usual_radius():
    automaton = gi_eval.WFA.from_dfa(0, {(0, "1"): 0}, [0])
    for options, has_note in (({"automaton": automaton}, False), ({}, True)):
        notes = gi_eval.bounds("tomita1", sample_size=10, runs=2, **options).attrs["notes"]
        assert ("--radius fit" in " ".join(notes)) == has_note


def test_a_model_that_lost_only_listed_marks_keeps_the_others(save):
    text = save("text", "the owl , too , sleeps .\nan owl hunts .\n" * 3)
    gi_eval.train(text, "ngram", "listed", punctuation_list=",")
    found = per_sentence(text, "model:path=listed")
    assert " ".join(found.tokens[0]) == "the owl too sleeps ."
    (warning,) = warnings_of(per_sentence(text, "model:path=listed", keep_case=True))
    assert warning.endswith("--punctuation-list ','.")
