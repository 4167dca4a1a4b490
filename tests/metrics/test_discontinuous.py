"""Phrases with gaps: against a plain count of sets, and against disco-dop's evaluator."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

import gi_eval
from tests.support import random_trees, write_corpus

GOLD = "(S (VP (VB 0=wake) (RP 3=up)) (NP (DT 1=the) (NN 2=owl)))\n"
GAP_KEYS = ("gap_f1", "gap_precision", "gap_recall", "gap_gold")
# In disco-dop's style, with settings that EVALB lacks.
PARAMETERS = """\
DELETE_LABEL ROOT
DELETE_LABEL punct
DELETE_LABEL P
DELETE_WORD d
EQ_LABEL N V
DISC_ONLY 0
"""


def scrambled(seed, count=150):
    """Gold and predicted trees over the same words, as discbracket text and as (words, label)."""
    draw, sides = random.Random(seed), ([], [])
    for _ in range(count):
        words = draw.choices("abcd,", k=draw.randint(2, 6))
        for side in sides:
            if not side or side is sides[0] or draw.random() < 0.7:
                (tree,) = random_trees(draw, 1, lengths=(len(words), len(words)))
                places = list(range(len(words)))
                places.insert(draw.randrange(len(words)), places.pop())
                for leaf, place in zip(tree.treepositions("leaves"), places, strict=True):
                    tree[leaf] = f"{place}={words[place]}"
                    tree[leaf[:-1]].set_label("punct" if words[place] == "," else "noun")
            side.append(tree)
    return sides


def as_text(trees):
    return "".join(f"(ROOT {tree.pformat(margin=10**9)})\n" for tree in trees)


def plain_sets(tree):
    """The phrases that the standard protocol counts."""
    words = sorted(leaf for leaf in tree.leaves() if leaf[-1] != ",")
    nodes = (frozenset(words.index(w) for w in t.leaves() if w in words) for t in tree.subtrees())
    return {node for node in nodes if 1 < len(node) < len(words)}


def score(gold, predictions, **options):
    table = gi_eval.score(gold, predictions=predictions, metric="discontinuous", **options)
    return table.iloc[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_scores_equal_a_plain_count_of_sets(save, seed):
    gold, predicted = scrambled(seed)
    counts = Counter()
    for one, other in zip(map(plain_sets, gold), map(plain_sets, predicted), strict=True):
        for name, sets in (("gold", one), ("predicted", other), ("both", one & other)):
            counts[name] += len(sets)
            counts[f"gap {name}"] += sum(max(s) - min(s) >= len(s) for s in sets)
    row = score(save("gold", as_text(gold)), save("predicted", as_text(predicted)))
    assert 0 < counts["gap both"] < counts["gap gold"] == row.gap_gold
    assert row.all_f1 == pytest.approx(
        200 * counts["both"] / (counts["gold"] + counts["predicted"])
    )
    assert row.gap_recall == pytest.approx(100 * counts["gap both"] / counts["gap gold"])
    assert row.gap_precision == pytest.approx(100 * counts["gap both"] / counts["gap predicted"])
    assert row.gap_f1 == pytest.approx(2 / (1 / row.gap_recall + 1 / row.gap_precision))


@pytest.mark.parametrize(
    ("labelled", "expected"),
    [(1, [60.08, 32.0, 30.77, 33.33]), (0, [68.22, 32.0, 30.77, 33.33])],
)
def test_the_scores_equal_those_of_disco_dop(save, labelled, expected):
    """The figures are those of `discodop eval` 0.6a0 on these files; the last three, --disconly."""
    gold, predicted = map(save, ("gold", "predicted"), map(as_text, scrambled(7)))
    parameters = save("own.prm", f"{PARAMETERS}LABELED {labelled}\n")
    row = score(gold, predicted, protocol="evalb", prm=parameters)
    assert [round(row[key], 2) for key in ("all_f1", *GAP_KEYS[:3])] == expected


@pytest.mark.parametrize(
    ("setting", "expected"), [("LABELED 1", 0), ("LABELED 0", 100), ("EQ_LABEL VP XP", 100)]
)
def test_the_label_of_a_phrase_with_a_gap_counts(save, setting, expected):
    files = save("gold", GOLD), save("other", GOLD.replace("VP", "XP"))
    assert score(*files, protocol="evalb", prm=save("own.prm", setting)).gap_f1 == expected


@pytest.mark.parametrize("protocol", ["standard", "evalb", "katrenko2010"])
def test_without_gaps_all_f1_is_f1_and_the_gap_cells_are_empty(program, protocol):
    arguments = "-i random --seeds 2 --metric discontinuous --jobs 1 --unlabelled --protocol"
    (row,) = program.rows("score", "flights", *arguments.split(), protocol)
    assert row["all_f1"] == row["f1"] > 0
    assert [row[key] for key in GAP_KEYS] == [None] * 4


def test_a_missed_phrase_costs_all_f1_and_the_note_names_the_metric(save, program):
    files = save("gold", GOLD), save("flat", "(S (VB wake) (NP (DT the) (NN owl)) (RP up))")
    row = score(*files)
    assert (row.f1, round(row.all_f1), row.gap_recall, row.gap_gold) == (100, 67, 0, 1)
    assert "--metric discontinuous" in program("score", *files).stdout
    assert "Dropped" not in program("score", *files, "--metric", "discontinuous").stdout


@pytest.mark.parametrize(
    "text",
    [
        "#BOS 1\nwake VB -- HD 500\nthe DT -- NK 501\nowl NN -- NK 501\nup RP -- MO 500\n"
        "#500 VP -- OC 502\n#501 NP -- OA 502\n#502 S -- -- 0\n#EOS 1\n",
        """<corpus><body><s id="s1"><graph root="S"><terminals><t id="0" word="wake" pos="VB"/>
        <t id="1" word="the" pos="DT"/><t id="2" word="owl" pos="NN"/><t id="3" word="up" pos="RP"/>
        </terminals><nonterminals><nt id="V" cat="VP"><edge idref="0"/><edge idref="3"/></nt>
        <nt id="N" cat="NP"><edge idref="1"/><edge idref="2"/></nt>
        <nt id="S" cat="S"><edge idref="V"/><edge idref="N"/></nt>
        </nonterminals></graph></s></body></corpus>""",
    ],
    ids=["export", "tiger"],
)
def test_gaps_are_read_from_other_formats(save, text):
    row = score(save("gold", text), save("predicted", GOLD), protocol="evalb")
    assert (row.all_f1, row.gap_f1, row.gap_gold) == (100, 100, 1)


class Returns:
    def __init__(self, result, punctuation="hidden"):
        self.result, self.punctuation = result, punctuation

    def parse(self, sentences):
        return [self.result for _ in sentences]


@pytest.mark.parametrize(
    "result",
    [
        {"phrases": [[3, 0], {1, 2}]},
        {"spans": [(1, 3)], "phrases": [[0, 3, "VP"], [0, 3]]},
        {"heads": [3, 3, 0, 1], "phrases": [[0, 3], [1, 2]]},
    ],
)
def test_phrases_come_from_inducers_lists_and_files(save, program, result):
    gold = save("gold", GOLD)
    assert score(gold, (), inducers=[Returns(result)], jobs=1).all_f1 == 100
    assert score(gold, {"mine": [result]}).all_f1 == 100
    (record,) = gi_eval.induce(gold, Returns(result), jobs=1).to_dict("records")
    assert score(gold, save("written", json.dumps(record))).all_f1 == 100
    written = program("induce", gold, "written", "--to", "discbracket").stdout
    assert score(gold, save("trees", written)).all_f1 == 100


def test_the_subtrees_of_crossing_arcs_have_gaps(save):
    row = score(save("gold", GOLD), (), inducers=[Returns({"heads": [3, 3, 0, 1]})], jobs=1)
    assert (row.gap_f1, row.predicted) == (100, 0)


def test_a_gap_that_held_only_punctuation_closes(save):
    gold = save("gold", "(S (VP (VB 0=wake) (RP 4=up)) (NP (DT 1=the) (NN 3=owl)) (, 2=,))")
    inducer = Returns({"phrases": [[0, 2, 4], [1, 3]]}, "shown")
    assert score(gold, (), inducers=[inducer], jobs=1)[["f1", "gap_f1"]].tolist() == [100, 100]


@pytest.mark.parametrize("phrases", [[[0, 4]], [[-1, 2]], [[0, 1.5]], [0, 3], [["wake", "up"]]])
def test_a_position_outside_the_sentence_is_an_error(save, program, phrases):
    gold, record = save("gold", GOLD), {"tokens": ["wake", "the", "owl", "up"], "phrases": phrases}
    assert "bad, line 1" in program.error("score", gold, save("bad", json.dumps(record)))
    with pytest.raises(gi_eval.GiEvalError, match=r"wake the owl up.*position"):
        score(gold, (), inducers=[Returns({"phrases": phrases})], jobs=1)


def test_crossing_phrases_are_not_written_as_a_tree(save, program):
    record = {"tokens": ["a", "b", "c", "d"], "phrases": [[0, 2], [0, 3]]}
    assert "sentence 1" in program.error(
        "corpus", save("a", json.dumps(record)), "--to=discbracket"
    )


def test_alpino_survives_being_written_and_read_back(data):
    def nodes(corpus):
        return [
            (Counter(corpus.phrases.labelled(row)), Counter(corpus.gapped[row]))
            for row in range(len(corpus))
        ]

    options = {"punctuation": "keep", "keep_case": True}
    alpino = gi_eval.load_corpus("alpino", **options)
    Path("alpino.dbr").write_text(write_corpus(alpino, "discbracket"), encoding="utf-8")
    back = gi_eval.load_corpus("alpino.dbr", **options)
    assert (back.words.digest, back.tags.digest) == (alpino.words.digest, alpino.tags.digest)
    assert nodes(back) == nodes(alpino)
    row = score("alpino", "alpino.dbr", significance=False)
    assert (row.all_f1, row.gap_f1, row.gap_gold) == (100, 100, 6243)
