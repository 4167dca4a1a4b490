import random
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import gi_eval
from gi_eval.data.strings import Strings
from gi_eval.inducers.shared.charts import Chart, best_trees
from gi_eval.inducers.shared.yields import Yields
from tests.support import binary_trees, random_trees


def induced(sentences, inducer, **options):
    return [frozenset(map(tuple, s)) for s in gi_eval.induce(sentences, inducer, **options).spans]


@pytest.mark.parametrize(
    ("name", "inner"),
    [
        ("left", {(0, 2), (0, 3), (0, 4)}),
        ("right", {(1, 5), (2, 5), (3, 5)}),
        ("balanced", {(0, 2), (2, 5), (3, 5)}),
    ],
)
def test_branching(name, inner):
    assert induced(["a b c d e", "a b"], name) == [inner | {(0, 5)}, {(0, 2)}]


def test_random_is_uniform_over_binary_trees():
    counts = Counter(induced(["a b c d e f"] * 8400, "random"))
    assert counts.keys() == set(binary_trees(0, 6))
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_random_does_not_overflow_on_long_sentences():
    trees = induced([" ".join("a" * 2000)] * 40, "random")
    assert {len(tree) for tree in trees} == {1999}
    # A quarter of all long trees split off the first word.
    assert 3 <= sum((1, 2000) in tree for tree in trees) <= 18


def test_oracle_finds_every_gold_bracket():
    assert gi_eval.score(random_trees(random.Random(0), 50), "oracle").recall[0] == 100


@pytest.mark.parametrize("seed", range(5))
def test_the_decoder_finds_the_best_tree(seed):
    chart = Chart(np.array([1, 7, 2, 5, 6]))
    scores = np.random.default_rng(seed).normal(size=chart.size)
    for index, spans in enumerate(best_trees(chart, scores, seed)):
        cells = {s: chart.cell(index, *s) for s in chart.all_spans()[index]}
        trees = binary_trees(0, int(chart.lengths[index]))
        assert set(spans) == max(trees, key=lambda tree: sum(scores[cells[s]] for s in tree))


def test_yields_share_a_number_exactly_when_they_are_equal():
    source = random.Random(0)
    training, new = (
        [source.choices("abc", k=source.randint(1, 8)) for _ in range(20)] for _ in "12"
    )

    def texts(sentences):
        spans = Chart(Strings.from_lists(sentences).lengths).all_spans()
        return [
            "".join(w[b:e]) for w, cells in zip(sentences, spans, strict=True) for b, e in cells
        ]

    yields = Yields(Strings.from_lists(training))
    number = dict(zip(texts(training), yields.of_training.tolist(), strict=True))
    assert sorted(number.values()) == list(range(yields.count))
    assert yields.of_training.tolist() == [number[text] for text in texts(training)]
    assert yields.of(Strings.from_lists(new)).tolist() == [
        number.get(t, yields.count) for t in texts(new)
    ]


def test_lookup_takes_the_majority_of_each_yield(save):
    lines = ["(S (P (A a) (B b)) (C c))"] * 2 + ["(S (A a) (P (B b) (C c)))", "(S (A a) (B b))"]
    train = save("train", "\n".join(lines))
    assert induced(["a b c a b"], "lookup:tokens=words", train=train) == [{(0, 2), (3, 5)}]
