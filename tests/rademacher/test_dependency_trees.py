"""`memorised` for heads."""

import numpy as np
import pytest

from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.rademacher.dependency_trees import DependencyTrees
from tests.metrics.plain_heads import dependency_trees


@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_the_best_tree_is_the_best_of_all_with_one_root(length):
    structures = DependencyTrees(np.full(300, length))
    scores = np.random.default_rng(length).integers(-9, 9, structures.size).astype(float)
    cells, kept = structures.best(scores, 0)
    one = DependencyTrees(np.array([length]))
    trees = [one.items(Parses(Spans.empty(1), np.array(t))) for t in dependency_trees(length)]
    assert kept.all()
    assert set(map(tuple, cells.reshape(300, -1) % length**2)) <= set(map(tuple, trees))
    best = scores.reshape(300, -1)[:, trees].sum(axis=2).max(axis=1)
    assert scores[cells].reshape(300, -1).sum(axis=1).tolist() == best.tolist()
