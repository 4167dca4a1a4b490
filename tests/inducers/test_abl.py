import random
import re
import shutil
from pathlib import Path

import pytest

import gi_eval
from gi_eval.data.strings import Strings
from gi_eval.inducers.abl import alignment
from gi_eval.inducers.abl.model import Abl
from tests.inducers import naive_abl

INPUTS = ("ptb-sample-10", "ud-atis-test")


def sentences_of(seed, lengths, vocabulary):
    source = random.Random(seed)
    return [[f"w{source.randrange(vocabulary)}" for _ in range(length)] for length in lengths]


def parse(training, sentences=None, seed=0, **options):
    abl = Abl(**options)
    abl.fit(Strings.from_lists(training), seed)
    return abl.parse(Strings.from_lists(sentences or training))


def typed(spans):
    return [
        {(b, e): int(label[3:]) for b, e, label in spans.labelled(i)} for i in range(len(spans))
    ]


@pytest.mark.parametrize("part", ["unequal", "equal", "both"])
@pytest.mark.parametrize("align", ["default", "biased"])
@pytest.mark.parametrize("seed", range(3))
def test_spans_and_types_are_those_of_a_pass_in_order(monkeypatch, seed, align, part):
    monkeypatch.setattr(alignment, "_RANGE", 7)
    sentences = sentences_of(seed, [1, 2, 2, 3, 3, *range(1, 10), *range(4, 9)], 4 + 3 * seed)
    found = parse(sentences, select="none", part=part, align=align)
    assert typed(found) == naive_abl.hypotheses(sentences, part, align == "biased")


@pytest.mark.parametrize("vocabulary", [3, 6, 12])
def test_pairs_that_can_propose_nothing_new_are_passed_over(monkeypatch, vocabulary):
    monkeypatch.setattr(alignment, "_RANGE", 8)
    sentences = sentences_of(vocabulary, [3, 4, 5, 6, 7] * 24, vocabulary)
    assert typed(parse(sentences, select="none")) == naive_abl.hypotheses(sentences, "unequal")


@pytest.mark.parametrize("seed", range(4))
def test_repeated_sentences_change_nothing(monkeypatch, seed):
    monkeypatch.setattr(alignment, "_RANGE", 7)
    sentences = random.Random(seed).choices(sentences_of(seed, [2, 3, 4, 5, 6] * 2, 3), k=40)
    found = parse(sentences, select="none", part="both")
    assert typed(found) == naive_abl.hypotheses(sentences, "both")


@pytest.mark.parametrize(
    ("align", "rules"),
    [
        ("all", [naive_abl.every_gap]),
        ("suffix", [naive_abl.suffixes]),
        ("prefix", [naive_abl.prefixes]),
        ("affix", [naive_abl.suffixes, naive_abl.prefixes]),
    ],
)
@pytest.mark.parametrize("vocabulary", [3, 8, 25])
def test_the_other_alignments_follow_their_rules(monkeypatch, align, rules, vocabulary):
    def expected(words, others):
        return {(0, len(words))}.union(*(rule(words, b) for b in others for rule in rules))

    monkeypatch.setattr(alignment, "_RANGE", 4)
    training = sentences_of(vocabulary, [1, 2, 3, 5, 7, 8], vocabulary)
    training += training[2:4]
    unseen = sentences_of(1, [4, 6, 9], vocabulary + 2)
    found = parse(training, training + unseen, select="none", align=align)
    assert list(map(set, found)) == [
        expected(words, training[:row] + training[row + 1 :])
        for row, words in enumerate(training + unseen)
    ]


def test_what_follows_one_word_has_one_type():
    one, two = typed(parse([list("abcd"), list("ebf")], select="none", align="affix"))
    assert one[2, 4] == two[2, 3] != one[0, 1] == two[0, 1] != 0


def test_without_merging_only_spans_that_were_new_together_share_a_type():
    sentences = sentences_of(0, [3, 4, 5, 6] * 4, 6)
    ours = typed(parse(sentences, select="none", merge=False))
    plain = naive_abl.unmerged_types(sentences)
    assert [row.keys() for row in ours] == [row.keys() for row in plain]
    both = {(a[span], b[span]) for a, b in zip(ours, plain, strict=True) for span in a}
    assert len(both) == len(dict(both)) == len({name for _, name in both})


@pytest.mark.parametrize("options", ["align=all,part=equal", "align=suffix,merge=false"])
def test_options_that_do_not_go_together(options):
    with pytest.raises(gi_eval.InputError, match="needs"):
        gi_eval.induce(["a b"], f"abl:{options}")


@pytest.mark.parametrize("select", ["leaf", "branch", "first"])
def test_a_few_training_sentences_get_the_trees_that_they_have_among_all(select):
    training, rows = sentences_of(0, [5, 6, 7, 8] * 10, 12), [31, 2, 17, 2, 39, 20, 8]
    few = parse(training, [training[row] for row in rows], select=select)
    every = typed(parse(training, select=select))
    assert typed(few) == [every[row] for row in rows]


@pytest.mark.parametrize("vocabulary", [2, 5, 40, 300])
def test_alignment_past_one_and_two_machine_words(vocabulary):
    sentences = sentences_of(vocabulary, [63, 5, 129, 64, 200, 65, 128, 30, 127, 64], vocabulary)
    found = parse(sentences, select="none", part="both")
    assert typed(found) == naive_abl.hypotheses(sentences, "both")


@pytest.mark.parametrize("seed", range(5))
def test_selection(seed):
    sentences = sentences_of(seed, [3, 4, 5, 6, 7] * 4, 9)
    found = naive_abl.hypotheses(sentences)
    assert list(map(set, parse(sentences, select="first"))) == list(map(naive_abl.first, found))
    for select in ("leaf", "branch"):
        for index, spans in enumerate(parse(sentences, select=select)):
            assert set(spans) in naive_abl.possible_selections(
                sentences, found, index, select == "branch"
            )


@pytest.mark.parametrize("seed", range(5))
def test_an_unseen_sentence_meets_only_the_training_ones(seed):
    training, unseen = sentences_of(seed, [3, 4, 5, 6] * 4, 7), sentences_of(seed + 9, [7] * 6, 9)
    known = naive_abl.hypotheses(training)
    parsed = {s: parse(training, unseen, select=s) for s in ("none", "first", "leaf", "branch")}
    for index, words in enumerate(unseen):
        own = naive_abl.unseen_hypotheses(training, known, words)
        assert set(parsed["none"][index]) == own.keys()
        assert set(parsed["first"][index]) == naive_abl.first(own)
        for select in ("leaf", "branch"):
            everything = ([*training, words], [*known, own], len(training), select == "branch")
            assert set(parsed[select][index]) in naive_abl.possible_selections(*everything)


def test_a_training_sentence_keeps_its_analysis_among_unseen_ones():
    training = sentences_of(0, [4, 5, 6, 7] * 3, 6)
    mixed = parse(training, [["new", "w1"], training[5], training[0]])
    assert [mixed[1], mixed[2]] == [parse(training)[5], parse(training)[0]]


def test_a_thousand_words():
    sentences = sentences_of(0, [1000, 990, 20], 200)
    assert [
        (0, len(words)) in spans for words, spans in zip(sentences, parse(sentences), strict=True)
    ] == [True] * 3


@pytest.mark.parametrize("name", INPUTS)
@pytest.mark.parametrize("select", ["none", "first"])
def test_output_is_that_of_the_original_program(reference, program, name, select):
    def spans(text):
        return [set(re.findall(r"\(\d+,\d+,\[\d+\]\)", line)) for line in text.splitlines()]

    source = reference / f"abl/{name}.txt"
    ours = program(
        "induce", source, "-i", f"abl:select={select}", "--to", "abl", "--punctuation", "keep"
    )
    assert spans(ours.stdout) == spans((reference / f"abl/{name}.{select}.abl").read_text())


@pytest.mark.parametrize(
    ("align", "mode", "more"),
    [
        ("all", "all", 0),
        ("biased", "biased", 0),
        ("suffix", "st1", 190),
        ("prefix", "st2", 294),
        ("affix", "st3", 484),
    ],
)
def test_every_span_of_the_original_program_is_proposed(reference, align, mode, more):
    lines = (reference / f"abl/ptb-sample-10.{mode}.abl").read_text().splitlines()
    rows = [line.split("@@@") for line in lines if "@@@" in line]
    ours, extra = parse([words.split() for words, _ in rows], select="none", align=align), 0
    for spans, (_, text) in zip(ours, rows, strict=True):
        theirs = {(int(b), int(e)) for b, e in re.findall(r"\((\d+),(\d+),", text)}
        assert theirs <= set(spans)
        extra += sum(begin < end or not more for begin, end in set(spans) - theirs)
    assert extra == more


@pytest.mark.parametrize("name", INPUTS)
def test_branch_agrees_with_the_original_program(reference, name):
    theirs = reference / f"abl/{name}.branch.abl"
    assert gi_eval.score(theirs, "abl:select=branch", punctuation="keep").f1[0] >= 97


def test_leaf_has_no_branching_bias(ptb10):
    assert 33.5 <= gi_eval.score(ptb10, "abl").f1[0] <= 36.5


@pytest.mark.skipif(not shutil.which("abl_align"), reason="the original ABL is not on PATH")
def test_the_original_program_through_the_command_adapter(ptb10, save):
    script = save("abl.sh", '#!/bin/sh\nabl_align -a wm -p u -i "$1" | abl_select -s f\n')
    Path(script).chmod(0o755)
    table = gi_eval.score(ptb10, ["command:run=./abl.sh {input}", "abl:select=first"])
    assert table.matched[0] == table.matched[1]
    assert table.predicted[0] == table.predicted[1]
