"""The Monte Carlo estimate of one row's Rademacher score on one sample."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from gi_eval.data.table import Row
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import require_count
from gi_eval.experiments.capacity.refitting import FitToSigns, Refitting
from gi_eval.experiments.capacity.settings import ScoreRow, Settings
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.systems import System
from gi_eval.metrics.base import NotMeasurable, Output
from gi_eval.metrics.subsets import Subset, has_recall_only
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.rademacher.base import Points
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import derive


@dataclass(frozen=True)
class Measured:
    """The score on one subset, and the system's accuracy there."""

    n: int
    score: Estimate
    accuracy: dict[str, float | None]
    columns: Row


class Measurement:
    """`earlier` counts the runs that others make on the same sample, which it must not repeat."""

    def __init__(
        self,
        evaluation: Evaluation,
        entry: ScoreRow,
        settings: Settings,
        runs: int,
        earlier: int = 0,
    ) -> None:
        self.evaluation, self.entry, self.settings, self.runs = evaluation, entry, settings, runs
        sample = evaluation.sample
        total = Points(sample.gold, settings.unit).total
        name = f"{sample.name} after {earlier}" if earlier and not entry.refits else sample.name
        self.signs = entry.kind.signs(evaluation.seed, name, total)
        # F1 never comes from the fits on halves, which parse their own training sentences too.
        self.outputs = [output for each in entry.members for output in evaluation.outputs(each)]
        self.hypotheses = self.outputs
        if entry.is_family and settings.resamples:
            self.hypotheses = [output for each in entry.members for output in self._resampled(each)]
        self.refits = self._refits(range(earlier, earlier + runs)) if entry.refits and total else []

    def tasks(self) -> Iterable[Task[Any]]:
        return [*tasks_of(self.outputs), *tasks_of(self.hypotheses), *self.refits]

    def points(self, subset: Subset) -> Points:
        gold = self.evaluation.sample.gold
        return Points(gold, self.settings.unit, subset.holds(gold) if subset.holds else None)

    def on(self, subset: Subset, results: Results) -> Measured:
        points, kind = self.points(subset), self.entry.kind
        accuracy = self._accuracy([output.get(results) for output in self.outputs], subset)
        if not (n := points.n):
            return Measured(0, Estimate(0.0), accuracy, {})
        if self.entry.refits:
            fitted = ((points.hypothesis(results[task]), task.run) for task in self.refits)
            scores = [kind.of_refit(h, n, self.signs, run) for h, run in fitted]
            return Measured(n, Estimate.mean_of(scores) if scores else Estimate(0.0), accuracy, {})
        members = self.hypotheses if self.entry.is_family else self.hypotheses[:1]
        found = (points.hypothesis(output.get(results).match.found) for output in members)
        distinct = np.stack(list({h.tobytes(): h for h in found}.values()))
        columns = kind.family_columns(n, len(distinct)) if self.entry.is_family else {}
        return Measured(n, kind.of_outputs(distinct, n, self.signs, self.runs), accuracy, columns)

    def _accuracy(self, outputs: list[Output], subset: Subset) -> dict[str, float | None]:
        """The mean over seeds; for a family, its best member's."""
        lead, is_family = self.evaluation.metrics[0], self.entry.is_family
        counts = [subset.counts(output.match) for output in outputs]
        summary = max if is_family else fmean
        recall_only = has_recall_only(self.evaluation.sample, self.settings.by)
        accuracy: dict[str, float | None] = {
            "f1": None if recall_only else summary([seed.f1 for seed in counts]),
            "recall": summary([seed.recall for seed in counts]),
        }
        if not self.evaluation.has_gold:
            accuracy = dict.fromkeys(accuracy)
        if lead.key not in accuracy:
            accuracy[lead.key] = None
            # The table of scores says why a system has none.
            with suppress(NotMeasurable):
                scores = [lead.values(output, subset)[lead.key] for output in outputs]
                is_least = is_family and lead.higher_is_better is False
                accuracy[lead.key] = min(scores) if is_least else summary(scores)
        return accuracy

    def _refits(self, runs: range) -> list[FitToSigns]:
        evaluation, entry = self.evaluation, self.entry
        config, seed, dev = entry.members[0].config, evaluation.seeds[0], evaluation.training.dev
        assert config is not None
        sample, unit = evaluation.sample, self.settings.unit
        refitting = Refitting(entry.kind, config, seed, sample, dev, unit, self.signs)
        return [FitToSigns(refitting, entry.name, run) for run in runs]

    def _resampled(self, system: System) -> list[PlannedOutput]:
        """A learner's fits on random halves, each of which parses the whole sample."""
        evaluation, resamples = self.evaluation, self.settings.resamples
        require_count(
            "--resamples times --seeds", resamples * len(evaluation.seeds), 0, limits.FITS
        )
        if not (system.config and system.learns):
            return evaluation.outputs(system)
        training, fits = evaluation.train or evaluation.sample, []
        for seed in evaluation.seeds:
            for number in range(resamples):
                order = training.shuffled(evaluation.seed, "half", seed, number)
                half = training.within(order[: (len(order) + 1) // 2], f"half {number + 1}")
                own_seed = derive(seed, "half", number)
                fits.append(evaluation.fit(system.config, own_seed, half, evaluation.sample))
        return fits
