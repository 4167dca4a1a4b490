"""The sample that a score is taken on, where that is not the whole of a treebank."""

from dataclasses import replace

import numpy as np

from gi_eval.data.splits import Split
from gi_eval.errors import InputError
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.systems import System
from gi_eval.inducers.baselines import Random
from gi_eval.runtime.seeds import derive

RANDOM_POINTS = (
    "There are no gold trees, so the points are the spans of a random binary tree of each "
    "sentence, and there is no F1."
)


def with_random_points(evaluation: Evaluation, systems: list[System]) -> Evaluation:
    """Plain text, with a seeded random tree standing in for each gold one."""
    corpus, trees = evaluation.corpus, Random()
    for system in systems:
        if system.supervision in ("required", "oracle"):
            corpus.require_trees(system.label, "abl and chunker work on plain text")
    trees.fit(corpus.words, derive(evaluation.seed, "points"))
    source = replace(corpus.source, has_trees=True)
    random = replace(corpus, source=source, phrases=trees.parse(corpus.words))
    if not random.gold.total:
        raise InputError(f"the sentences of {corpus.name} are too short to have spans inside them")
    return replace(evaluation, sample=Split.whole(random), has_gold=False)


def within_limits(evaluation: Evaluation, sentences: int, words: int) -> Evaluation:
    """On as many random sentences as both limits allow, and at least one."""
    sample = evaluation.sample
    order = sample.shuffled(evaluation.seed, "limited")[:sentences]
    count = max(int(np.searchsorted(np.cumsum(sample.lengths[order]), words, "right")), 1)
    if count == len(sample):
        return evaluation
    return replace(evaluation, sample=sample.within(order[:count], f"{count} random sentences"))
