import random
import shutil
from collections import Counter
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from nltk import Tree

import gi_eval
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.rademacher.taught import lessons, spans_to_teach
from tests.support import OWLS, random_trees, tree_spans


class Deaf:
    def fit(self, sentences):
        self.heard = len(sentences)

    def parse(self, sentences):
        return [[(i, len(words)) for i in range(len(words))] for words in sentences]


class Obedient:
    """It brackets what it has heard alone, unless a later such span crosses it."""

    def fit(self, sentences):
        self.heard = {tuple(words): when for when, words in enumerate(sentences)}

    def parse(self, sentences):
        return [self.spans(tuple(words)) for words in sentences]

    def spans(self, words):
        every = [
            (b, e) for e in range(len(words) + 1) for b in range(e) if words[b:e] in self.heard
        ]
        when = {(b, e): self.heard[words[b:e]] for b, e in every}
        return [
            (b, e)
            for b, e in every
            if all(when.get((b + step, e + step), -1) < when[b, e] for step in (-1, 1))
        ]


def taught(corpus, inducers, **options):
    return gi_eval.rademacher_scores(corpus, inducers, kind="taught", **{"runs": 3} | options)


def test_lessons_are_those_of_a_plain_twin():
    trees = random_trees(random.Random(0), 30)
    spans, expected = [[s[:2] for s in tree_spans(tree)] for tree in trees], []
    for tree, own in zip(trees, spans, strict=True):
        words = tree.leaves()
        expected += [x for b, e in own for x in (words[b:e], [*words[:b], "X", *words[e:]])]
    made = lessons(Strings.from_lists(t.leaves() for t in trees), Spans.from_lists(spans), "X")
    assert list(made) == [lesson for lesson in expected if len(lesson) > 1]


def test_one_that_ignores_its_text_scores_its_fixed_value_exactly(small):
    table = gi_eval.rademacher_scores(small, Deaf, kind=["fixed", "taught"], runs=5)
    assert list(table.refitted) == [False, True]
    assert table["mean"][0] == table["mean"][1] > 0


def test_one_that_obeys_its_lessons_scores_near_2():
    names = iter(range(10**6))
    trees = random_trees(random.Random(1), 60, lengths=(5, 9))
    for tree in trees:
        for place in tree.treepositions("leaves"):
            tree[place] = f"w{next(names)}"
    assert taught(trees, Obedient)["mean"][0] > 1.9


def test_a_tiny_sample_matches_enumeration():
    """Each point starts its sentence, so a - lesson can only move right."""
    sentences = ["abc", "abd", "cab", "bca", "abc"]
    trees = [Tree("S", [Tree("P", list(s[:2])), s[2]]) for s in sentences]

    def score(signs):
        text, model = list(map(list, sentences)), Obedient()
        for _ in range(3):
            model.fit(text)
            h = [1 if (0, 2) in spans else -1 for spans in model.parse(sentences)]
            for (a, b, c), sign, found in zip(sentences, signs, h, strict=True):
                if sign != found:
                    text += [[a, b], ["?", c]] if sign > 0 else [[b, c], [a, "?"]]
        return abs(2 / 5 * np.dot(signs, h))

    row = taught(trees, Obedient, runs=400).iloc[0]
    exact = np.mean([score(signs) for signs in product((-1, 1), repeat=5)])
    assert row["mean"] == pytest.approx(exact, abs=4 * row.se)
    assert exact - row.chance > 8 * row.se


@pytest.mark.parametrize("punctuation", ["hidden", "shown"])
def test_the_inducer_gets_text_and_nothing_else(save, punctuation):
    calls = []

    class Spy(Deaf):
        supervision = "optional"

        def fit(self, sentences, *more, brackets=None, complete=None, seed=None, **named):
            calls.append((sentences, seed, (more, brackets, complete, named)))

    Spy.punctuation = punctuation
    taught(save("owls", OWLS), Spy, rounds=3)
    sample, words = calls[0][0], {word for words in calls[0][0] for word in words}
    assert (len(calls), "," in words) == (1 + 3 * 3, punctuation == "shown")
    for sentences, seed, rest in calls[1:]:
        assert (sentences[:3], seed, rest) == (sample, 0, ((), None, None, {}))
        assert {word for lesson in sentences for word in lesson} - words == {"xphrase"}


def test_plain_text_subsets_and_jobs(small):
    text = list(small.words)
    row = taught(text, "abl").iloc[0]
    assert (row.n, row.f1) == (sum(len(words) - 2 for words in text), None)
    assert row["mean"] > 2 * row.chance
    assert taught(text, "abl", by="width").n.sum() == row.n
    assert taught(text, "abl", jobs=2)["mean"][0] == row["mean"]
    assert gi_eval.curve(text, "abl", kind="taught", runs=3)["mean"].iloc[-1] == row["mean"]
    with pytest.raises(gi_eval.InputError, match="--kind memorised"):
        gi_eval.rademacher_scores(text, "abl", kind="refit")


def test_a_kind_that_cannot_apply_says_which_would(small):
    table = gi_eval.rademacher_scores(small, ["abl", "lookup"], kind=["refit", "taught"], runs=1)
    assert "--kind taught" in table.note[0]
    assert "--kind refit" in table.note[3]
    with pytest.raises(gi_eval.InputError, match="--rounds belongs to --kind taught"):
        gi_eval.rademacher_scores(small, "abl", rounds=3)


def test_taught_orders_abls_options(ptb10):
    table = taught(ptb10, ["abl:tokens=tags", "abl:select=first", "abl"], runs=2)
    assert table["mean"].is_monotonic_increasing
    assert table["mean"][2] >= 0.7


def test_a_run_teaches_on_a_limited_sample_and_says_so(flights):
    trees = flights.to_nltk() * 2
    gi_eval.run(trees, Deaf, kind="taught", refit_runs=1, sizes=[50, 1156], bounds=False, out="out")
    stored = (Path("out") / "rademacher.md").read_text()
    sizes = list(pd.read_csv("out/curve.csv")["size"])
    assert sizes[0] == 50 < sizes[1] <= 600
    assert f"taught is taken on {sizes[1]} random sentences" in stored


@pytest.mark.skipif(not shutil.which("abl_align"), reason="the original ABL is not installed")
def test_the_original_abl_gets_the_score_of_first(ptb10):
    original = "command:run=sh -c 'abl_align -a wm -p u | abl_select -s f',format=abl"
    table = taught(ptb10.to_nltk()[:120], [original, "abl:select=first"], runs=2)
    assert table["mean"][0] == table["mean"][1]


def test_a_minus_point_is_crossed_from_either_side_where_both_fit():
    points = Spans.from_lists([[(0, 2), (1, 3), (2, 4), (0, 4)]] * 200)
    trial = SimpleNamespace(points=points, lengths=np.full(200, 4), signs=np.full(800, -1))
    taught = list(spans_to_teach(trial, np.ones(800, bool), np.random.default_rng(0)))
    assert {(first, last) for first, _, last in taught} == {((1, 3), (1, 3))}
    sides = Counter(middle for _, middle, _ in taught)
    assert (sides.keys(), sides[0, 2]) == ({(0, 2), (2, 4)}, pytest.approx(100, abs=30))


def test_lessons_allow_for_the_punctuation_that_is_shown():
    class Reader(Obedient):
        punctuation = "shown"

    trees = [f"(S (, ,) (, ,) (P (N a{n}) (N b{n})) (N c{n}))" for n in range(30)]
    assert taught(trees, Reader)["mean"][0] == 2
