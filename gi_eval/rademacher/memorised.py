"""The Rademacher score without labels: the signs choose which sentences a learner sees.

Signs that choose the training half are Steinke and Zakynthinou's (COLT 2020). The supremum over
treebanks is our own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import ClassVar, NamedTuple

import numpy as np

from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.rademacher.base import Kind
from gi_eval.rademacher.structures import Structures
from gi_eval.runtime.seeds import stream


class Run(NamedTuple):
    """Which sentences have the sign +, and all the parses after a fit on those and on the rest."""

    plus: Bools
    after_plus: Parses
    after_minus: Parses
    seed: int = 0


class Scored(NamedTuple):
    """The trees that the other runs choose, and this run's D at each of their items."""

    spans: Spans
    gains: Ints

    def keep(self, kept: Bools) -> "Scored":
        return Scored(self.spans.keep(kept), self.gains[kept])


@dataclass(frozen=True)
class Share:
    """A share of `n` items in each run, with the standard error and 95% margin of its mean."""

    n: int
    of_runs: Estimate
    se: float
    margin: float

    @classmethod
    def of(cls, scored: Sequence[Scored], seeds: Sequence[int] = ()) -> "Share":
        """The mean of D over the items of the runs' trees.

        The runs choose each other's trees, so their spread alone understates the error. What they
        share stays within a sentence. So the variance is that between sentences, plus as much of
        that between runs as single cells do not explain: two-way clustering. With several
        `seeds`, the runs of each count as one.
        """
        from scipy.special import stdtrit

        counts = np.array([spans.counts for spans, _ in scored])
        gains = np.array([np.bincount(s.sentence, values, len(s)) for s, values in scored])
        gains, counts = (each[:, counts.any(axis=0)] for each in (gains, counts))
        (runs, sentences), total = gains.shape, counts.sum()
        residuals = (gains - gains.sum() / total * counts) / total
        if len(set(seeds)) > 1:
            residuals = np.equal.outer(np.unique(seeds), seeds) @ residuals
        by_sentence, by_run, by_cell = (
            float(np.square(sums).sum()) * sums.size / max(sums.size - 1, 1)
            for sums in (residuals.sum(axis=0), residuals.sum(axis=1), residuals)
        )
        of_runs = max(by_run - by_cell, 0.0)
        variance = by_sentence + of_runs
        # Satterthwaite's degrees of freedom.
        denominator = by_sentence**2 / max(sentences - 1, 1) + of_runs**2 / (len(residuals) - 1)
        quantile = float(stdtrit(variance**2 / denominator, 0.975)) if denominator else 0.0
        margin = quantile * sqrt(variance)
        shares = Estimate.mean_of(gains.sum(axis=1) * runs / total)
        return cls(max(round(total / runs), 1), shares, sqrt(variance), margin)


def _difference(run: Run, structures: Structures) -> tuple[Ints, Ints]:
    """The items that only one fit has, and D there: +1 if it saw their sentence, else -1."""
    plus_less_minus = np.zeros(structures.size, np.int8)
    plus_less_minus[structures.items(run.after_plus)] = 1
    plus_less_minus[structures.items(run.after_minus)] -= 1
    items, signs = np.flatnonzero(plus_less_minus), np.where(run.plus, 1, -1).astype(np.int8)
    return items, plus_less_minus[items] * signs[structures.as_spans(items).sentence]


class Memorised(Kind):
    """The share of a tree's brackets that a learner gives only to sentences that it was fitted on.

    Its signs are drawn on sentences, it chooses the training rows, and it scores its runs together.
    """

    title = "memorised"
    explanation = (
        "memorised % is the share of a tree's brackets (or heads, if it gives heads) that an "
        "inducer gives only because it was trained on that sentence. It needs no gold trees. It "
        "is a lower estimate, and noise can take it a little below 0."
    )
    signs_sentences = True
    on_usual_scale = False
    usual_runs: ClassVar = 8

    def chance(self, n: int) -> tuple[float, float | None]:
        return 0.0, None

    def plus_half(self, seed: int, sample: str, sentences: int, run: int) -> Bools:
        """For each sentence, whether its sign is + in this run. Half of them are."""
        return stream(seed, "halves", sample, run).permutation(sentences) < sentences // 2

    def of_runs(self, runs: Sequence[Run], structures: Structures, seed: int) -> list[Scored]:
        """For each run r, D_r on G_r = argmax over treebanks G of Σ_{s in G} Σ_{r' ≠ r} D_r'(s).

        Another seed may memorise other spans, so its runs only break ties.
        """
        differences, scored = [_difference(run, structures) for run in runs], []
        for run, (items, values) in zip(runs, differences, strict=True):
            own, others = np.zeros(structures.size, np.int8), np.zeros(structures.size)
            own[items] = values
            for other, (theirs, gains) in zip(runs, differences, strict=True):
                if other is not run:
                    others[theirs] += gains if other.seed == run.seed else gains / len(runs)
            chosen, kept = structures.best(others, seed)
            scored.append(Scored(structures.as_spans(chosen), own[chosen] * kept))
        return scored
