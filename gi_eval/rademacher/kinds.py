"""The kinds of score that the papers define: of one output, a family, or a learner given signs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.table import Row
from gi_eval.errors import InputError
from gi_eval.inducers.contract import Traits
from gi_eval.montecarlo.signs import Signs
from gi_eval.rademacher.base import Kind
from gi_eval.runtime.seeds import stream


class NoScore(Kind):
    """No Rademacher score, and so none of the fits that one costs."""

    on_usual_scale = False


class Fixed(Kind):
    """The paper's score of one output. Its mean depends on the sample's size alone."""

    title = "fixed: every inducer is at chance"
    explanation = (
        "fixed is the same for every inducer: σ·h(x) is a fair sign whatever h is, so the mean "
        "depends on n alone. It equals chance up to its standard error; do not rank by it."
    )
    explanation_by: ClassVar = {
        "sentence": "fixed does not refit anything. With one sign a sentence it lies below chance, "
        "by as much as sentences' recalls lie between 0 and 1; do not rank by it."
    }


class Family(Kind):
    """In each run, the best of all the systems, seeds and resamples given."""

    title = "family: the best member of each run"
    explanation = (
        "family takes the best member in each run, so it passes chance only as far as the "
        "members differ, and never passes Massart's bound. F1 is the best member's."
    )
    family_of = "all"


class Refit(Kind):
    """A learner is trained on each run's random signs, as brackets or as labels of strings."""

    title = "refit: fitting signs given as brackets"
    explanation = (
        "refit trains the learner on each run's random signs: chance is no ability to fit noise, "
        "2 is all of it. It is a lower estimate of the complexity of the learner's class."
    )
    explanation_by: ClassVar = {
        "string": "refit: how well a learner's decisions fit random labels, from chance up to the "
        "ceiling, which is twice R_inf and is reached by storing the labels. Sampling error may "
        "pass it."
    }
    stand_in = "its fixed score"

    def refits(self, traits: Traits) -> bool:
        return traits.takes_brackets

    def why_not_refitted(self, traits: Traits | None) -> str:
        if traits is None:
            return f"a file cannot be refitted: {self.stand_in}; --kind family takes several"
        reason = "it does not learn" if traits.supervision == "oracle" else "takes no supervision"
        return f"{reason}: {self.stand_in}"


@dataclass(frozen=True)
class SparseSigns(Signs):
    """+1 and -1 each with `probability`, and otherwise 0."""

    probability: float

    def of_run(self, run: int) -> Ints:
        draws = stream(self.seed, *self.name, run).random(self.points)
        return (draws < self.probability).view(np.int8) - (draws >= 1 - self.probability)

    def sums(self, hypotheses: Floats, runs: int) -> Iterator[Floats]:
        for run in range(runs):
            yield np.einsum("n,hn->h", self.of_run(run), hypotheses)[None]


@dataclass(frozen=True)
class Transductive(Refit):
    """The semi-supervised score: a refit on signs that are mostly 0."""

    transductive_fraction: float = 0.5

    title = "transductive"
    explanation = (
        "transductive refits on signs that are mostly 0, on its own scale; one fixed output "
        "scores 0 in expectation."
    )
    family_of = "unfitted"
    on_usual_scale = False
    stand_in = "one fixed output"

    def __post_init__(self) -> None:
        if not 0 < self.transductive_fraction < 1:
            raise InputError(
                "--transductive-fraction must lie strictly between 0 and 1, not "
                f"{self.transductive_fraction}: transductive needs both labelled and unlabelled "
                "points (with all labelled, use --kind refit)"
            )

    def signs(self, seed: int, sample: str, points: int) -> Signs:
        """p = mu / (m + u)²."""
        if points < 2:
            raise InputError(f"transductive needs at least 2 points, and {sample} has {points}")
        m = min(max(round(self.transductive_fraction * points), 1), points - 1)
        return SparseSigns(seed, ("transductive", sample), points, m * (points - m) / points**2)

    def formula(self, sums: Floats, n: int, signs: Signs) -> Floats:
        """(1/m + 1/u) max over h of Σ σ_i h(x_i), where 1/m + 1/u = 1/(pn)."""
        assert isinstance(signs, SparseSigns)
        scores: Floats = sums.max(axis=1) / (signs.probability * n)
        return scores

    def chance(self, n: int) -> tuple[float, float | None]:
        return 0.0, None

    def family_columns(self, n: int, members: int) -> Row:
        return {"members": members}
