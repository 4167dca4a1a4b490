"""Error analysis, against counts made by plain loops."""

from collections import Counter

import gi_eval
from gi_eval.report.names import shortened
from tests.support import OWLS


def test_the_commonest_errors(small):
    expected = {"wrong": Counter(), "missed": Counter()}
    for tags, gold in zip(small.tags, small.gold, strict=True):
        right = {(begin, len(tags)) for begin in range(1, len(tags) - 1)}
        for kind, spans in (("wrong", right - set(gold)), ("missed", set(gold) - right)):
            expected[kind].update(" ".join(tags[begin:end]) for begin, end in spans)
    table = gi_eval.show(small, "right", errors=4)
    for kind, counts in expected.items():
        rows = table[table.kind == kind]
        assert list(rows["count"]) == [count for _, count in counts.most_common(4)]
        for row in rows.to_dict("records"):
            assert row["count"] == counts[row["tags"]]
            assert row["percent"] == 100 * row["count"] / counts.total()
            words = row["example"].partition("[")[2].partition("]")[0]
            assert len(words.split()) == len(row["tags"].split())
            assert words in " ".join(small.words[row["sentence"] - 1])


def test_a_row_for_each_sentence_adds_up(program, save):
    gold = save("owls.mrg", OWLS)
    rows = program.rows("show", gold, "-i", "right", "--per-sentence")
    (total,) = program.rows("score", gold, "-i", "right")
    assert [row["sentence"] for row in rows] == [1, 3, 4]
    for key in ("matched", "gold", "predicted", "crossing"):
        assert sum(row[key] for row in rows) == total[key]
    assert "[the owl] saw" in program("show", gold, "-i", "right", "--errors", 2).stdout
    assert "choose one" in program.error("show", gold, "-i", "right", "--errors", 2, "--worst", 1)


def test_labels_are_drawn_as_a_heat_map(save):
    spans = [[(0, 2, "a"), (2, 5, "b"), (3, 5, "a")], [(0, 3, "a")], [(1, 4, "a"), (0, 2, "c")]]
    axes = gi_eval.plot(gi_eval.score(save("owls.mrg", OWLS), (), spans, metric="labels")).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["NP", "VP"]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a", "b"]
    assert [text.get_text() for text in axes.texts] == ["3", "1", "", "1"]


def test_figure_labels_keep_what_differs():
    names = [
        f"experiments/wsj/{m}/hidden256/seed{s}/test.jsonl" for m in ("tn", "cp") for s in "12"
    ]
    for name, label in shortened(names, 24).items():
        assert len(label) <= 24
        assert name.split("/")[2] in label and name[-12] in label


def test_a_perfect_parse_is_said_to_have_no_errors(program, save):
    path = save("gold.mrg", "(S (NP (DT the) (NN owl)) (VBD slept))")
    assert "No bracket is wrong" in program("show", path, path, "--errors", 3).stdout


def test_errors_are_pooled_over_seeds(save):
    gold = save("gold.mrg", "(S (NP (D a) (N b)) (VP (V c) (R d)))\n(S (NP (D e) (N f)) (V g))")
    seeds = [[[(1, 3)], [(1, 3)]], [[(0, 2), (0, 3)], [(1, 3)]]]
    table = gi_eval.show(gold, (), {"m": seeds}, errors=5)
    assert table[["seeds", "kind", "tags", "count", "sentence"]].values.tolist() == [
        [2, "wrong", "N V", 3, 2],
        [2, "wrong", "D N V", 1, 1],
        [2, "missed", "D N", 3, 2],
        [2, "missed", "V R", 2, 1],
    ]
    assert list(table.percent) == [75, 25, 60, 40]
    assert list(table.crossing[:2]) == [3, 1]
    apart = gi_eval.show(gold, (), {"m": seeds}, errors=5, per_seed=True)
    assert apart[apart.tags == "N V"][["seed", "count"]].values.tolist() == [[1, 2], [2, 1]]
