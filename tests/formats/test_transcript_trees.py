"""CHAT's %mor and %gra tiers. The transcript is invented."""

import re

import pytest

import gi_eval

CHAT = """\
@UTF8
@Begin
*MOT:\tthat's the [/] the owl , Ann .
%mor:\tpro:dem|that~cop|be&3S det:art|the n|owl cm|cm n:prop|Ann .
%gra:\t1|2|SUBJ 2|0|ROOT 3|4|DET 4|2|PRED 5|2|LP
\t6|2|COM 7|2|PUNCT
*CHI:\tmore xxx mi:ce +...
%mor:\tqn|more n|mouse&PL +...
%gra:\t1|2|QUANT 2|0|INCROOT 3|2|PUNCT
*CHI:\tno tiers here .
*MOT:\tdon't wanna ?
%mor:\tmod|do~neg|not v|want~inf|to ?
%gra:\t1|3|AUX 2|1|NEG 3|5|ROOT 4|3|INF 5|3|PUNCT
*MOT:\tl'ami dort .
%mor:\tdet|le$n|ami v|dormir .
%gra:\t1|2|DET 2|3|SUBJ 3|0|ROOT 4|3|PUNCT
*MOT:\tone too many .
%mor:\tnum|one adv|too .
%gra:\t1|2|DET 2|0|ROOT 3|2|PUNCT
*MOT:\tgo round .
%mor:\tv|go adv|round .
%gra:\t1|2|X 2|1|X 3|1|PUNCT
@End
"""


def test_the_tiers_are_gold(save):
    corpus = gi_eval.load_corpus(save("a.cha", CHAT))
    assert list(map(" ".join, corpus.words)) == [
        "that 's the owl ann",
        "more mice",
        "do n't want to",
        "l' ami dort",
    ]
    assert corpus.tags[0] == ["pro:dem", "cop", "det:art", "n", "n:prop"]
    assert corpus.heads.tolist() == [1, -1, 3, 1, 1, 1, -1, 2, 0, -1, 2, 1, 2, -1]
    assert corpus.relations[1] == ["QUANT", "INCROOT"]
    assert "Left out 3 utterances without a tree" in " ".join(corpus.notes)
    assert len(gi_eval.load_corpus("a.cha", speakers="MOT")) == 3


@pytest.mark.parametrize(("tiers", "has_tags"), [("gra", True), ("gra|mor", False)])
def test_without_trees_it_is_text(save, tiers, has_tags):
    corpus = gi_eval.load_corpus(save("a.cha", re.sub(rf"%({tiers}):.*\n(\t.*\n)?", "", CHAT)))
    assert (len(corpus), corpus.heads, corpus.tags is not None) == (7, None, has_tags)
    assert corpus.words[0][0] == ("that" if has_tags else "that's")


def test_a_parser_that_keeps_clitics_joined_is_aligned(save):
    gold = save("a.cha", CHAT.partition("*CHI")[0] + "@End\n")
    heads = {"that's": 0, "the": 3, "owl": 1, ",": 1, "Ann": 1, ".": 1}
    lines = [f"{n}\t{w}\t_\tX\t_\t_\t{h}\tdet\t_\t_\n" for n, (w, h) in enumerate(heads.items(), 1)]
    row = gi_eval.score(gold, (), save("pred", "".join(lines))).iloc[0]
    # Only "the" is right: of 5 gold words and 4 predicted ones.
    assert [row.directed, row.las, row.aligned_percent] == pytest.approx([200 / 9, 200 / 9, 60])
