"""Heads in every command that scores brackets."""

import json

import numpy as np
import pytest

import gi_eval

# Word, tag, head and relation. The comma is not scored.
GOLD = [
    "the DET 3 det|old ADJ 3 amod|owl NOUN 5 nsubj|, PUNCT 5 punct|slept VERB 0 root",
    "see VERB 0 root|the DET 3 det|owl NOUN 1 obj",
]
LAYOUTS = {
    "CoNLL-U": "{0}\t{1}\t_\t{2}\t_\t_\t{3}\t{4}\t_\t_",
    "CoNLL-2009": "{0}\t{1}\t_\t_\t{2}\t_\t_\t_\t{3}\t_\t{4}\t_\t_\t_",
    "Malt-TAB": "{1}\t{2}\t{3}\t{4}",
}
OF_HEADS = ("--metric", "attachment", "--jobs", 1)


def conll(sentences, layout=LAYOUTS["CoNLL-U"]):
    lines = (
        [layout.format(n, *word.split()) for n, word in enumerate(sentence.split("|"), 1)]
        for sentence in sentences
    )
    return "".join("\n".join(own) + "\n\n" for own in lines)


@pytest.fixture
def gold(save):
    return save("gold.conllu", conll(GOLD))


@pytest.fixture
def chains(save):
    """Forty different sentences of four words, in which each word's head is the next."""
    return save("chains", conll(f"w{n} A 2 a|b B 3 b|c C 4 c|d D 0 root" for n in range(40)))


class Remembers:
    """Both of its trees have the subtrees (0, 2) and (0, 3), so only their heads differ."""

    def fit(self, sentences):
        self.seen = set(map(tuple, sentences))

    def parse(self, sentences):
        return [
            {"heads": [2, 3, 4, 0] if tuple(s) in self.seen else [3, 1, 4, 0]} for s in sentences
        ]


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("tag", {"DET": (2, 50), "NOUN": (2, 50), "VERB": (2, 50), "ADJ": (1, 100)}),
        ("distance", {"root": (2, 50), "1": (3, 100), "2": (2, 0)}),
    ],
)
def test_subsets_of_words(program, gold, by, expected):
    rows = program.rows("score", gold, "-i", "head-next", *OF_HEADS, "--by", by)
    assert [(r["subset"], (r["words"], r["directed"])) for r in rows] == list(expected.items())
    assert not any(row.get("f1") for row in rows)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_relations_are_read_from_each_layout(program, save, layout):
    gold = save("gold", conll(GOLD, layout))
    rows = program.rows("score", gold, "-i", "head-next", *OF_HEADS, "--by", "relation")
    found = {row["subset"]: row["directed"] for row in rows}
    assert found == {"det": 50, "root": 50, "amod": 100, "nsubj": 100, "obj": 0}


def test_subsets_of_words_say_what_they_need(program, save, gold):
    assert "--metric attachment" in program.error("score", gold, "-i", "right", "--by", "tag")
    bare = save("bare", conll(GOLD, "{1}\t{2}\t{3}"))
    error = program.error("score", bare, "-i", "head-next", *OF_HEADS, "--by", "relation")
    assert "needs gold relations" in error


def test_agreement_of_heads(program, gold):
    systems = ("-i", "head-next", "-i", "head-previous", "-i", "right")
    rows = {(r["inducer"], r["versus"]): r for r in program.rows("agree", gold, gold, *systems)}
    chains = rows["head-next", "head-previous"]
    assert (chains["directed"], chains["undirected"]) == (0, pytest.approx(500 / 7))
    assert pytest.approx(400 / 7) in [row.get("directed") for row in rows.values()]
    assert rows["head-next", "right"].get("directed") is None
    assert "no two sets of heads" in program.error("agree", gold, *systems[2:], *OF_HEADS)


def test_overfitting_of_heads_that_brackets_do_not_show(chains):
    of_brackets, of_heads = (
        gi_eval.overfit(chains, [Remembers], metric=metric, splits=3, jobs=1).iloc[0]
        for metric in ("f1", "attachment")
    )
    assert of_brackets.gap == 0
    assert (of_heads.train_directed, of_heads.heldout_directed, of_heads.gap) == (100, 50, 50)
    assert (of_heads.memorised_percent, of_heads.stability) == (50, 100)
    assert of_brackets.memorised_of == of_heads.memorised_of == "heads"


def test_a_curve_of_heads(chains):
    options = {"metric": "attachment", "kind": "memorised", "runs": 3, "jobs": 1}
    table = gi_eval.curve(chains, [Remembers], sizes=[10, 40], **options)
    assert table.test_directed.tolist() == [62.5, 100]
    assert table.memorised_percent.tolist() == [50, 50]


def test_show_draws_the_arcs_of_the_worst_sentence(program, gold):
    arguments = ("show", gold, "-i", "head-next", *OF_HEADS, "--worst", 1)
    (row,) = program.rows(*arguments)
    assert (row["gold_heads"], row["heads"]) == ([0, 3, 1], [2, 3, 0])
    drawn = ["root", "  +.....>", "      <=+", "see the owl", "  <x+ <=+", "        root"]
    assert "\n".join(drawn) in program(*arguments).stdout
    assert "no heads" in program.error("show", gold, "-i", "right", *OF_HEADS)


def test_the_page_draws_arcs_and_says_that_the_gap_is_of_heads(program, chains, tmp_path):
    out = tmp_path / "run"
    quick = ("--no-bounds", "--kind", "memorised", "--sizes", 20, "--runs", 2, "--out", out)
    shown = program("run", chains, "-i", "dmv", "-i", "head-previous", *OF_HEADS, *quick)
    assert "gap: how much better UAS is" in shown.stdout
    page = (out / "report.html").read_text()
    assert "head-previous, sentence 1: UAS 0.0" in page
    # From the middle of the first word to the middle of the second, under the words.
    assert 'wrong" data-arrow="&gt;" style="grid-area: 4 / 2 / auto / 4"' in page
    assert "crosses gold" not in page


def test_heads_may_be_an_array_of_whole_floats(save):
    gold = save("gold", conll(GOLD[1:]))
    table = gi_eval.score(gold, predictions=[{"heads": np.array([0.0, 3, 1])}], metric="attachment")
    assert table.directed[0] == 100
    with pytest.raises(gi_eval.InputError, match="numbers from 0 to 3"):
        gi_eval.score(gold, predictions=[{"heads": np.array([0, 2.5, 1])}])


@pytest.mark.parametrize(
    ("heads", "cause"), [([2, 1, 0], "cycle"), ([1, 3, 0], "cycle"), ([0, 3, 0], "than one root")]
)
def test_heads_that_are_no_tree_are_an_error(program, save, heads, cause):
    gold = save("gold", conll(GOLD[1:]))
    record = {"tokens": ["see", "the", "owl"], "spans": [], "heads": heads}
    error = program.error("score", gold, save("bad", json.dumps(record)))
    assert "bad, line 1" in error
    assert cause in error
    with pytest.raises(gi_eval.InputError, match=f"see the owl.*{cause}"):
        gi_eval.score(gold, predictions=[{"heads": heads}])


def test_a_prediction_may_have_as_many_roots_as_its_treebank(program, save):
    forest = save("forest", conll(["yes INTJ 0 root|see VERB 0 root|it PRON 2 obj"]))
    assert program.rows("score", forest, forest, *OF_HEADS)[0]["directed"] == 100
