"""The decoders against brute force, and their ties."""

from collections import Counter

import numpy as np
import pytest

from gi_eval.data.decoding import Decoder, log_prob_of
from tests.support import binary_trees


def splits_at_greatest(tree, distances):
    def split(begin, end):
        inner = [j for i, j in tree if i == begin and j < end]
        return max(inner, default=begin + 1)

    return all(distances[split(i, j) - 1] == max(distances[i : j - 1]) for i, j in tree)


def decoded(decoder, *arguments):
    return list(map(tuple, decoder.spans(*arguments).tolist()))


@pytest.mark.parametrize("words", range(1, 8))
@pytest.mark.parametrize("scale", [1e-12, 1, 1e12, "ties"])
def test_both_decoders_equal_brute_force(words, scale):
    rng, trees = np.random.default_rng(words), binary_trees(0, words)
    for trial in range(15):
        scores = rng.normal(size=(words + 1, words + 1))
        scores = scores.round() if scale == "ties" else scores * scale
        scores[np.tril_indices(words + 1)] = np.nan
        sums = {tree: sum(scores[span] for span in sorted(tree)) for tree in trees}
        found = frozenset(decoded(Decoder(), {"scores": scores}, words, trial))
        assert sums[found] == max(sums.values())

        distances = scores[0, 2:].tolist()
        found = frozenset(decoded(Decoder(), {"distances": distances}, words, trial))
        assert found in [tree for tree in trees if splits_at_greatest(tree, distances)]


@pytest.mark.parametrize("value", [0, 0.1, -3e9])
@pytest.mark.parametrize(("key", "shape"), [("scores", (5, 5)), ("distances", 3)])
def test_constants_lean_to_neither_side(key, shape, value):
    record = {key: np.full(shape, value)}
    spans = Counter(span for row in range(1000) for span in decoded(Decoder(), record, 4, row))
    for left, right in ((0, 2), (2, 4)), ((0, 3), (1, 4)):
        assert spans[left] > 200
        assert abs(spans[left] - spans[right]) < 4 * (spans[left] + spans[right]) ** 0.5
    by_seed = [[decoded(Decoder(seed), record, 4, row) for row in range(20)] for seed in (1, 1, 2)]
    assert by_seed[0] == by_seed[1] != by_seed[2]


@pytest.mark.parametrize("sign", [1, -1])
def test_the_bias_is_to_the_right_whatever_the_sign(sign):
    tree = decoded(Decoder(bias=0.01), {"distances": [sign] * 4}, 5, 0)
    assert tree == [(0, 5), (1, 5), (2, 5), (3, 5)]


def test_the_bias_is_that_of_kim_and_others():
    # The mean is 2, so the first distance gains 2 · bias, the second half of that, the last none.
    record = {"distances": [1, 1.5, 3.5]}
    assert (0, 3) in decoded(Decoder(bias=1.24), record, 4, 0)
    assert (1, 4) in decoded(Decoder(bias=1.26), record, 4, 0)


def test_masked_spans_are_avoided():
    scores = np.zeros((5, 5))
    scores[[0, 1, 0, 0], [3, 4, 4, 1]] = -np.inf
    assert set(decoded(Decoder(), {"scores": scores}, 4, 0)) == {(0, 4), (0, 2), (2, 4)}


def test_a_log_prob_past_the_range_of_a_float_is_minus_infinity():
    assert log_prob_of({"log_prob": -(10**400)}) == -np.inf
