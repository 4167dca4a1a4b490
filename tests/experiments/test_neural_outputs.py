"""Scores, distances and log_prob by every route: lists, classes, files and programs."""

import json
import math
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gi_eval

TREES = [
    "(S (NP (D The) (N owl)) (VP (V saw) (NP (D a) (N mouse))) (. .))",
    "(S (NP (NP (D A) (N cat)) (R too)) (V slept))",
]
WORDS = [["the", "owl", "saw", "a", "mouse"], ["a", "cat", "too", "slept"]]
SPANS = [[(0, 2), (2, 5), (3, 5)], [(0, 2), (0, 3)]]
DISTANCES = [[1.0, 9.0, 5.0, 2.0], [1.0, 2.0, 3.0]]


def records(key):
    matrices = [np.zeros((len(words) + 1,) * 2) for words in WORDS]
    for matrix, spans in zip(matrices, SPANS, strict=True):
        matrix[tuple(zip(*spans, strict=True))] = 0.5
    values = DISTANCES if key == "distances" else [matrix.tolist() for matrix in matrices]
    return [{key: v, "log_prob": -3 * math.log(2) * n} for v, n in zip(values, (5, 4), strict=True)]


class Giving:
    def __init__(self, parses):
        self.parses = parses

    def parse(self, sentences):
        return self.parses


def by_route(route, parses, **options):
    with_tokens = [each | {"tokens": words} for each, words in zip(parses, WORDS, strict=True)]
    Path("p.jsonl").write_text("".join(json.dumps(each) + "\n" for each in with_tokens))
    if route == "program":
        cat = shlex.join([sys.executable, "-c", "print(open('p.jsonl').read())"])
        spec = f"command:run={cat} {{input}},bias={options.pop('bias', 0)}"
        return gi_eval.score(TREES, spec, **options).iloc[0]
    if route == "object":
        return gi_eval.score(TREES, Giving(parses), **options).iloc[0]
    given = {"list": parses, "tokens": with_tokens[::-1], "file": "p.jsonl"}
    given["frame"] = pd.DataFrame(with_tokens)
    return gi_eval.score(TREES, predictions=given[route], **options).iloc[0]


ROUTES = pytest.mark.parametrize("route", ["list", "tokens", "frame", "object", "file", "program"])


@ROUTES
@pytest.mark.parametrize("key", ["scores", "distances"])
def test_every_route_is_decoded_and_has_a_likelihood(route, key):
    row = by_route(route, records(key), metric=["f1", "likelihood"])
    assert (row.f1, row.perplexity) == (100, pytest.approx(2 ** (27 / 11)))
    assert "bias" not in row


@ROUTES
def test_a_bias_is_applied_and_marked(route):
    row = by_route(route, records("distances"), bias=50)
    assert (row.f1, row.bias) == (gi_eval.score(TREES, "right").f1[0], 50)
    with pytest.raises(gi_eval.GiEvalError, match="added to distances"):
        by_route(route, records("scores"), bias=50)


@pytest.mark.parametrize("route", ["list", "frame", "object", "file"])
def test_nulls_infinities_and_tiny_numbers_keep_their_meaning(route):
    scores = np.array(records("scores")[0]["scores"]) * 1e-20
    scores[1, 3] = -np.inf
    upper = np.where(np.tri(6), None, scores).tolist()
    absent = dict.fromkeys(["spans", "scores", "distances"] * (route != "frame"))
    parses = [absent | {"scores": upper}, absent | {"distances": [1e-20, 2e-20, 3e-20]}]
    assert by_route(route, parses).f1 == 100


def test_a_missing_key_is_named(save):
    with pytest.raises(gi_eval.InputError, match='line 1: it needs "tokens"'):
        gi_eval.score(TREES, predictions=save("bare.jsonl", '{"distances": [1]}'))
    misspelt = [{"tokens": words, "distance": [1]} for words in WORDS]
    assert '"distances"' in str(gi_eval.score(TREES, predictions=misspelt).attrs["notes"])


def test_a_bias_must_reach_every_file_of_a_system():
    with pytest.raises(gi_eval.InputError, match="some of the files of a"):
        gi_eval.score(TREES, predictions={"a": [records("distances"), SPANS]}, bias=1.5)


@pytest.mark.parametrize("route", ["list", "object", "file"])
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"scores": np.zeros((4, 4)).tolist()}, r"shape \(4, 4\), and 4 words need \(5, 5\)"),
        ({"scores": [[0.0], [0.0, 1.0]]}, "differ in length"),
        ({"scores": np.full((5, 5), np.nan).tolist()}, r"scores\[0\]\[1\] is NaN"),
        ({"scores": np.tril(np.arange(25).reshape(5, 5)).tolist()}, "below the diagonal"),
        ({"distances": [1, 2, 3, 4]}, "one between each two words"),
        ({"distances": [1, math.nan, 3]}, r"distances\[1\] is NaN"),
        ({"distances": [1, 2, None]}, r"distances\[2\] is NaN or null"),
        ({"distances": ["1", "2", "3"]}, "must be numbers"),
        ({"distances": [1, 2, 3], "log_prob": 7.5}, "0 or less"),
    ],
)
def test_bad_numbers_name_the_sentence(route, bad, message):
    with pytest.raises(gi_eval.GiEvalError, match=f"(sentence|line) 2.*{message}"):
        by_route(route, [records("distances")[0], bad])


@pytest.mark.parametrize(
    "bare", [DISTANCES, [np.array(d) for d in DISTANCES], [np.eye(6), np.eye(5)]]
)
def test_bare_arrays_are_told_their_key(bare):
    with pytest.raises(gi_eval.InputError, match='"distances"'):
        gi_eval.score(TREES, predictions=bare)


def test_rademacher_rows_state_the_bias_too():
    table = gi_eval.rademacher_scores(TREES, predictions=records("distances"), bias=0.3)
    assert list(table.bias) == [0.3]


def test_a_system_may_be_named_like_a_key():
    table = gi_eval.score(TREES, predictions={"scores": records("scores"), "spans": SPANS})
    assert dict(zip(table.inducer, table.f1, strict=True)) == {"scores": 100, "spans": 100}


def test_tensors_with_gradients_will_do():
    torch = pytest.importorskip("torch")
    for key in ("scores", "distances"):
        given = [
            {k: torch.tensor(v, requires_grad=True).bfloat16() for k, v in record.items()}
            for record in records(key)
        ]
        row = gi_eval.score(TREES, predictions=given, metric=["f1", "likelihood"]).iloc[0]
        assert (row.f1, row.log_loss) == (100, pytest.approx(27 / 11, abs=0.02))
    assert gi_eval.score(TREES, predictions=[torch.tensor(spans) for spans in SPANS]).f1[0] == 100


@pytest.mark.parametrize("route", ["list", "object", "file"])
def test_a_score_after_a_span_is_no_label(route):
    parses = [{"spans": [(i, j, (i + j) / 7) for i, j in spans]} for spans in SPANS]
    row = by_route(route, parses, metric=["f1", "labels"])
    assert (row.f1, row.many_to_one) == (100, None)
    parses = [{"spans": [(i, j, j - i) for i, j in spans]} for spans in SPANS]
    assert by_route(route, parses, metric="labels").many_to_one == 80


def test_crossing_brackets_get_a_note():
    table = gi_eval.score(TREES, predictions={"tree": SPANS, "chart": [[(0, 2), (1, 3)], []]})
    assert [note for note in table.attrs["notes"] if "chart: brackets cross each other" in note]


class Trained:
    def __init__(self, spans=()):
        self.spans = spans

    def fit(self, sentences):
        self.spans = [[], []]

    def parse(self, sentences):
        return self.spans


def test_a_trained_object_is_refitted_with_a_note_or_scored_as_it_is():
    refitted = gi_eval.score(TREES, Trained(SPANS))
    assert refitted.f1[0] == 0
    assert any("fit=False" in note for note in refitted.attrs["notes"])
    assert not any("fit=False" in note for note in gi_eval.score(TREES, Trained).attrs["notes"])
    table = gi_eval.score(TREES, [Trained(SPANS), "abl"], fit=False)
    assert (table.f1[0], list(table.scored_on)) == (100, ["as given", "fitted text"])


def test_case_is_kept_for_one_inducer_and_a_class_keeps_its_own_bias():
    Path("cased.py").write_text(
        "class Cased:\n"
        "    def __init__(self, bias=True): self.bias = bias\n"
        "    def parse(self, sentences):\n"
        "        return [[(0, 2)] * (s[0].istitle() and self.bias) for s in sentences]\n"
    )
    specs = [f"cased.py:Cased{options}" for options in ("", ":case=kept", ":case=kept,bias=false")]
    table = gi_eval.score(TREES, specs)
    assert list(table.matched) == [0, 2, 0]
    assert "bias" not in table


@pytest.mark.parametrize("key", ["tags", "log_prob"])
def test_a_tree_under_a_wrong_key_is_not_scored_as_none(small, key):
    class Mistyped:
        def parse(self, sentences):
            return [{"brackets": [(0, 2)], key: s if key == "tags" else -1.0} for s in sentences]

    with pytest.raises(gi_eval.GiEvalError, match="none of spans"):
        gi_eval.score(small, Mistyped)
