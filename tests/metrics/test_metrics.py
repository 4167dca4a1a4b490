"""Each metric against scikit-learn, a plain script or a count made by hand."""

import math
import random
import re
from itertools import combinations, product
from statistics import fmean, stdev

import pytest
from nltk import Tree
from sklearn.metrics import homogeneity_completeness_v_measure
from sklearn.metrics.cluster import contingency_matrix

import gi_eval
from gi_eval.metrics.registry import METRICS
from tests.support import OWLS, ROOT, one_line, random_tree, random_trees, tree_spans


def top_labels(tree):
    spans = {}
    for begin, end, label in tree_spans(tree):
        if 1 < end - begin < len(tree.leaves()):
            spans.setdefault((begin, end), label)
    return spans


def reparsed(rng, trees, labels="abc"):
    return [Tree("S", [random_tree(rng, tree.leaves(), labels)]) for tree in trees]


def lines(trees):
    return "".join(one_line(tree) + "\n" for tree in trees)


@pytest.mark.parametrize("seed", range(12))
def test_labels_equal_scikit_learn(seed):
    rng = random.Random(seed)
    words = [tree.leaves() for tree in random_trees(rng, 60, lengths=(3, 7))]
    gold_labels = rng.choice(["N", "NV", "NVPQR"])
    gold = [Tree("S", [random_tree(rng, each, gold_labels)]) for each in words]
    predicted = reparsed(rng, gold, [f"c{n}" for n in range([1, 3, 8, 500][seed % 4])])
    for by, keeps in [
        (None, lambda span, tree: True),
        ("width", lambda span, tree: span[1] - span[0] == 2),
        ("length", lambda span, tree: len(tree.leaves()) == 3),
    ]:
        table = gi_eval.score(gold, predictions=predicted, metric="labels", by=by)
        row = table[table.matched > 0].iloc[0]
        spans = [
            (label, top_labels(theirs).get(span))
            for ours, theirs in zip(gold, predicted, strict=True)
            for span, label in top_labels(ours).items()
            if keeps(span, ours)
        ]
        truth, induced = zip(*(pair for pair in spans if pair[1]), strict=True)
        h, c, v = homogeneity_completeness_v_measure(truth, induced)
        mapped = contingency_matrix(truth, induced).max(axis=0).sum() / len(truth)
        found = row[["many_to_one", "homogeneity", "completeness", "v_measure"]]
        assert [*found, row.recall_homogeneity] == pytest.approx(
            [100 * each for each in (mapped, h, c, v, h * len(truth) / len(spans))], abs=1e-8
        )


def test_the_labels_interval_holds_the_score_with_a_category_for_almost_every_span(flights):
    row = gi_eval.score(flights, "abl", metric="labels").iloc[0]
    assert row.many_to_one_low < row.many_to_one < row.many_to_one_high


@pytest.mark.parametrize(
    ("inducer", "right"), [("head-next", (2443, 3222, 3372)), ("head-previous", (1069, 3502, 4680))]
)
def test_attachment_baselines_on_atis(data, inducer, right):
    row = gi_eval.score("ud-atis:test", inducer, metric="attachment").iloc[0]
    assert [row.directed, row.undirected, row.ned] == pytest.approx([n / 65.8 for n in right])


def conll(*sentences):
    return "\n".join(
        "".join(
            f"{n}\t{word}\t_\t{'PUNCT' if word == ',' else 'NOUN'}\t_\t_\t{head}\tdep\t_\t_\n"
            for n, (word, head) in enumerate(zip(words, heads, strict=True), 1)
        )
        for words, heads in sentences
    )


def test_attachment_of_a_file_counts_a_missing_sentence_as_wrong(save):
    gold = save("gold", conll(("ab,cd", [2, 4, 4, 0, 4]), ("ef", [2, 0])))
    # a: its grandparent. b: its own dependent. c: right. d: right, through the comma.
    predicted = save("pred", conll(("ab,cd", [4, 1, 4, 0, 3])))
    row = gi_eval.score(gold, (), predicted, metric="attachment", allow_missing=True).iloc[0]
    assert [row.directed, row.undirected, row.ned] == pytest.approx([200 / 6, 300 / 6, 400 / 6])


def lean(trees):
    def is_word(child):
        return len(child.leaves()) == 1

    splits = [node for tree in trees for node in tree.subtrees(lambda node: len(node) > 1)]
    return 100 * fmean(is_word(node[0]) - is_word(node[-1]) for node in splits)


@pytest.mark.parametrize("protocol", ["standard", "katrenko2010", "evalb"])
def test_branching_equals_a_walk_over_the_trees(protocol):
    rng = random.Random(0)
    gold = random_trees(rng, 50, lengths=(2, 9))
    predicted = reparsed(rng, gold)
    table = gi_eval.score(gold, ["right", "left"], predicted, metric="branching", protocol=protocol)
    splits = sum(len(tree.leaves()) - 1 for tree in gold)
    utmost = 100 * (splits - len(gold)) / splits
    assert list(table.right_branching) == pytest.approx([lean(predicted), utmost, -utmost])
    assert list(table.gold_right_branching) == pytest.approx([lean(gold)] * 3)
    assert "beats" not in table


def f1(one, other):
    return 200 * len(one & other) / (len(one) + len(other)) if one or other else 100


def sentence_f1(one, other):
    pairs = zip(one, other, strict=True)
    return fmean(f1(top_labels(a).keys(), top_labels(b).keys()) for a, b in pairs)


def pooled_f1(*files):
    return f1(*({(n, s) for n, t in enumerate(f) for s in top_labels(t)} for f in files))


@pytest.fixture
def files(save):
    rng = random.Random(1)
    gold = random_trees(rng, 40, lengths=(2, 7))
    systems = {name: [reparsed(rng, gold) for _ in range(n)] for name, n in [("a", 4), ("b", 2)]}
    for name, seeds in systems.items():
        for number, trees in enumerate(seeds):
            save(f"{name}{number}.mrg", lines(trees))
    save("gold", lines(gold))
    save("text", "".join(" ".join(tree.leaves()) + "\n" for tree in gold))
    return gold, systems


@pytest.mark.parametrize("metric", ["f1", "sentence-f1", "branching"])
def test_sentence_f1_over_seeds_equals_a_plain_script(files, program, metric):
    gold, systems = files
    (row,) = program.rows("score", "gold", "a*.mrg", "--metric", metric)
    scores = [sentence_f1(gold, seed) for seed in systems["a"]]
    pairs = list(combinations(systems["a"], 2))
    expected = {
        "sentence_f1": fmean(scores),
        "sentence_f1_sd": stdev(scores),
        "sentence_f1_best": max(scores),
        "self_sentence_f1": fmean(sentence_f1(*pair) for pair in pairs),
        "self_f1": fmean(pooled_f1(*pair) for pair in pairs),
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected)


def test_per_seed_gives_each_output_its_own_row(files, program):
    gold, systems = files
    rows = program.rows("score", "gold", "a*.mrg", "-i", "random", "--seeds", 2, "--per-seed")
    assert [row["seed"] for row in rows] == [1, 2, 3, 4, 0, 1]
    assert [row["f1"] for row in rows[:4]] == pytest.approx(
        [pooled_f1(gold, seed) for seed in systems["a"]]
    )
    assert rows[-1]["f1"] == gi_eval.score("gold", "random", seed=1).f1[0]
    assert "beats" not in rows[0]


@pytest.mark.parametrize("block", [7, 2**18])
def test_agreement_equals_a_plain_script_and_needs_no_gold(files, program, monkeypatch, block):
    monkeypatch.setattr("gi_eval.metrics.agreement._BLOCK_SPANS", block)
    _, systems = files
    a, b = systems.values()
    rows = program.rows("agree", "text", "a=a*.mrg", "b=b*.mrg", "one=a0.mrg")
    expected = {
        ("a", "a"): combinations(a, 2),
        ("a", "b"): product(a, b),
        ("a", "one"): product(a, a[:1]),
        ("b", "b"): combinations(b, 2),
        ("b", "one"): product(b, a[:1]),
    }
    assert [(row["inducer"], row["versus"]) for row in rows] == list(expected)
    for row, pairs in zip(rows, map(list, expected.values()), strict=True):
        assert row["pairs"] == len(pairs)
        assert row["f1"] == pytest.approx(fmean(pooled_f1(*pair) for pair in pairs))
        assert row["sentence_f1"] == pytest.approx(fmean(sentence_f1(*pair) for pair in pairs))


def test_repeated_spans_agree_one_to_one(save):
    thrice, twice = "(S (A (A (A (T a) (T b)))) (T c))", "(S (B (B (T a) (T b))) (T c))"
    table = gi_eval.agree(save("a", thrice), (), ["a", save("b", twice)], protocol="evalb")
    assert table.f1[0] == pytest.approx(200 * 3 / 7)


def test_outputs_without_brackets_agree_fully(save):
    table = gi_eval.agree(save("text", "a b\nc d\n"), ["left", "right"])
    assert (table.f1[0], table.sentence_f1[0]) == (100, 100)


class Uniform:
    """Each token has probability 1 / size, and the word `never` has 0."""

    def __init__(self, size=4, tokens="words"):
        self.size, self.tokens = size, tokens

    def fit(self, sentences):
        pass

    def parse(self, sentences):
        return [[] for _ in sentences]

    def log_prob(self, sentences):
        return [-math.inf if "never" in s else -len(s) * math.log(self.size) for s in sentences]


def test_likelihood_on_plain_text(save):
    text = save("text", "a b c\nd e\nf g\n" * 5)
    table = gi_eval.score(text, [Uniform(), Uniform(8), "right"], metric="likelihood", fit=True)
    assert [*table.log_loss[:2], *table.perplexity[:2]] == pytest.approx([1.4, 2.1, 2**1.4, 2**2.1])
    assert table.beats[0] == "b"
    assert math.isnan(table.log_loss[2])
    notes = " ".join(table.attrs["notes"])
    assert all(words in notes for words in ("log_prob", "same tokens"))
    lengths = gi_eval.score(text, Uniform, metric="likelihood", by="length")
    assert list(zip(lengths.subset, lengths.sentences, strict=True)) == [("2", 10), ("3", 5)]


def test_probability_zero_gives_no_figure(save):
    trees = save("trees", "(S (T a) (T b))\n(S (T never) (T b))\n")
    table = gi_eval.score(trees, Uniform, metric=["likelihood", "f1"])
    assert (table.log_loss[0], table.f1[0]) == (None, 100)
    assert "probability 0 to 1 sentence" in " ".join(table.attrs["notes"])


def test_likelihoods_of_other_tokens_are_not_tested(small):
    systems = [Uniform(), Uniform(8), Uniform(2, "tags")]
    assert list(gi_eval.score(small, systems, metric="likelihood", fit=True).beats) == ["b", "", ""]
    assert len(gi_eval.compare(small, systems, metric="likelihood", fit=True)) == 1


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("score owls -i head-next --metric f1,attachment", "no gold heads"),
        ("score heads -i right --metric attachment", "predictions have no heads"),
        ("compare heads -i right head-next --metric attachment", "predictions have no heads"),
        ("score owls -i right --metric labels", "predicted brackets have no labels"),
        ("score owls -i right --metric labels --by length", "predicted brackets have no labels"),
        ("score bare -i abl --metric labels", "gold brackets of bare have no labels"),
        ("score owls -i right --metric likelihood", "log_prob"),
        ("agree owls -i right", "two systems"),
    ],
)
def test_what_the_data_cannot_give_is_named(save, program, line, missing):
    save("owls", OWLS)
    save("heads", conll(("abc", [2, 0, 2])))
    save("bare", "(X (X (T a) (T b)) (T c))")
    assert missing in program.error(*line.split())


@pytest.mark.parametrize("metric", ["sentence-f1", "labels", "branching"])
def test_recall_by_label_is_there_whatever_the_metric(small, metric):
    plain = gi_eval.score(small, "abl", by="label", seeds=2)
    table = gi_eval.score(small, "abl", by="label", seeds=2, metric=metric)
    assert table[["recall", "recall_sd"]].equals(plain[["recall", "recall_sd"]])
    assert "not by label" in " ".join(table.attrs["notes"])


def test_one_dummy_label_gets_a_note(small, save):
    right = [Tree.fromstring(f"(NT-1 (T {w[0]}) (NT-1 {' '.join(w[1:])}))") for w in small.words]
    table = gi_eval.score(small, "abl", {"dummy": right}, metric="labels")
    assert any(note.endswith("about the system: dummy.") for note in table.attrs["notes"])


def test_the_commands_of_the_page_run(program):
    page = (ROOT / "docs/metrics.md").read_text()
    for line in re.findall(r"^```sh\ngi-eval (.*)$", page, re.M):
        assert "right" in program(*line.split(), "--jobs", 1).stdout
    keys = {key for name in METRICS for key in (name, *METRICS[name].columns)}
    assert {key for key in keys if f"`{key}`" not in page} == set()
