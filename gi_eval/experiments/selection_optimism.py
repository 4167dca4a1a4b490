"""How much choosing the best of several outputs on a few gold trees flatters the one chosen."""

from collections.abc import Sequence

import numpy as np

from gi_eval.metrics.matching import Counts, f1
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.runtime.seeds import stream

DRAWS = 1_000


def selection_optimism(outputs: Sequence[Counts], select_on: int, seed: int) -> Estimate:
    """F1 of the best output on `select_on` random sentences, less its F1 on all the others.

    Outputs that tie are averaged, so their order does not matter.
    """
    counts = np.array([[each.matched, each.brackets] for each in outputs]).transpose(2, 1, 0)
    totals, random, excess = counts.sum(axis=0), stream(seed, "selection"), []
    for _ in range(DRAWS):
        chosen = counts[random.choice(len(counts), select_on, replace=False)].sum(axis=0)
        there, elsewhere = f1(*chosen), f1(*(totals - chosen))
        excess.append((there - elsewhere)[there == there.max()].mean())
    return Estimate.mean_of(excess)
