"""The generalisation bound of a row, whether it is a guarantee, and the error that was measured."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any

from gi_eval.data.notes import Note
from gi_eval.data.table import Row
from gi_eval.engine.tasks import Results, Task
from gi_eval.experiments.capacity.measure import Measured, OnBrackets
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.systems import System
from gi_eval.metrics.subsets import WHOLE, Subset
from gi_eval.rademacher.base import Points
from gi_eval.rademacher.formulas import generalisation_bound, massart

NOTE = Note.on_column(
    "bound: true error ≤ sample error + R/2 + sqrt(ln(1/δ)/2n), with error = 1 - recall. "
    "It holds with probability 1 - δ only where it is called a guarantee; 1 or more says "
    "nothing. Errors are means over seeds or files."
)


class Risk:
    """A row's generalisation bound: of a family's best member, or of the mean over seeds."""

    def __init__(self, measurement: OnBrackets, delta: float) -> None:
        self.measurement, self.delta = measurement, delta
        evaluation, entry = measurement.evaluation, measurement.entry
        config, train, seeds = entry.members[0].config, evaluation.train, evaluation.seeds
        self.bounded = measurement.hypotheses
        self.trained: list[PlannedOutput] = []
        self.held_out: list[PlannedOutput] = []
        if entry.is_family or not config or config.saved:
            return
        if not config.traits.learns:
            self.trained = self.held_out = self.bounded
        elif not train:
            sample = evaluation.sample
            self.bounded = self.trained = [
                evaluation.plan_fits(config, seed, [(sample, sample)]) for seed in seeds
            ]
            self.held_out = [evaluation.cross_validated(config, seed) for seed in seeds]
        else:
            # The sample is held out, and its subsets are not the training corpus's.
            self.held_out = self.bounded
            if train.corpus.source.has_trees and not measurement.settings.by:
                self.trained = [
                    evaluation.plan_fits(config, seed, [(train, train)]) for seed in seeds
                ]

    def tasks(self) -> Iterable[Task[Any]]:
        return tasks_of([*self.bounded, *self.trained, *self.held_out])

    def columns(self, subset: Subset, measured: Measured, results: Results) -> Row:
        is_family, caveat = self.measurement.entry.is_family, self._caveat()
        errors = self._errors(self.bounded, subset, results)
        sample_error = min(errors) if is_family else fmean(errors)
        complexity = self._complexity(subset, measured, results)
        if is_family and not caveat:
            # The theorem wants R in expectation over samples: Massart bounds that, a mean does not.
            complexity = massart(measured.n, len(self.bounded))
        sides = (self._errors(side, subset, results) for side in (self.trained, self.held_out))
        training, unseen = (fmean(side) if side else None for side in sides)
        return {
            "delta": self.delta,
            "sample_error": sample_error,
            "complexity": complexity,
            "bound": generalisation_bound(sample_error, complexity, measured.n, self.delta),
            "guarantee": not caveat,
            "bound_status": f"indication: {caveat}" if caveat else "guarantee",
            "train_error": training,
            "heldout_error": unseen,
        }

    def _complexity(self, subset: Subset, measured: Measured, results: Results) -> float:
        """The R of the bound. For a fixed score it is the mean over seeds."""
        each, entry = self.measurement, self.measurement.entry
        if entry.is_family or entry.refits or len(each.outputs) == 1:
            return measured.score.value
        points = each.points(subset)
        found = (points.hypothesis(output.get(results).match.found) for output in each.outputs)
        scores = (entry.kind.of_outputs(h[None], points.n, each.signs, each.runs) for h in found)
        return fmean(score.value for score in scores)

    def _errors(
        self, planned: list[PlannedOutput], subset: Subset, results: Results
    ) -> list[float]:
        errors = []
        for output in (each.get(results) for each in planned):
            whole = Points(output.split.gold, self.measurement.settings.unit)
            points = whole if subset is WHOLE else self.measurement.points(subset)
            errors += [points.error(output.match.found)] if points.n else []
        return errors

    def _caveat(self) -> str | None:
        """Why the conditions of the theorem may fail, if they may."""
        for system in self.measurement.entry.members:
            if reason := _not_fixed_beforehand(self.measurement.evaluation, system):
                return reason
        if self.measurement.settings.unit != "sentence":
            return "constituents of one sentence are not independent (see --unit sentence)"
        return None


def _not_fixed_beforehand(evaluation: Evaluation, system: System) -> str | None:
    if system.averaged:
        return "its members may have been fitted on this sample"
    if not system.config:
        return "a file may have been fitted on this sample"
    if system.supervision == "oracle":
        return "it reads the gold trees"
    if system.config.traits.pretrained:
        return "it may have seen this sample in pretraining"
    if not system.config.is_built_in:
        return "an outside inducer may learn from the sentences that it parses"
    if system.learns and not evaluation.train:
        return "fitted on this sample, and R is at best a lower estimate for its class"
    if system.seen_in_training or (system.learns and evaluation.also_in_training):
        return "the training corpus shares sentences with this sample"
    return None
