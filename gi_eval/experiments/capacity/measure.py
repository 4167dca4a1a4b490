"""The Monte Carlo estimate of one row's Rademacher score, and the fits that it needs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean
from typing import Any

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools
from gi_eval.data.table import Row
from gi_eval.engine.store import Arrays
from gi_eval.engine.tasks import Job, Results, Task
from gi_eval.engine.training import Train
from gi_eval.errors import require_count
from gi_eval.experiments.capacity.halves import Halves
from gi_eval.experiments.capacity.settings import ScoreRow, Settings
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.systems import System
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Brackets, Training
from gi_eval.metrics.base import NotMeasurable
from gi_eval.metrics.subsets import WHOLE, Subset, has_recall_only
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.rademacher.base import Points, Trial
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
    """One row's Rademacher score, beside the system's accuracy. This base has only the latter."""

    def __init__(self, evaluation: Evaluation, entry: ScoreRow, settings: Settings) -> None:
        self.evaluation, self.entry, self.settings = evaluation, entry, settings

    @cached_property
    def outputs(self) -> list[PlannedOutput]:
        return [output for each in self.entry.members for output in self.evaluation.outputs(each)]

    @property
    def facts(self) -> Row:
        """The columns that say how the score was taken."""
        return {"refitted": False, "note": None}

    def tasks(self) -> Iterable[Task[Any]]:
        return tasks_of(self.outputs)

    def on(self, subset: Subset, results: Results) -> Measured:
        return Measured(0, Estimate(0.0), self.accuracy(self.outputs, subset, results), {})

    def pooled(self, repeats: list[Measured]) -> Row:
        """The further columns of one row that stands for all these samples."""
        drawn = [each.columns for each in repeats if each.score.runs]
        return {key: max(each[key] for each in drawn) for key in drawn[0]} if drawn else {}

    def accuracy(
        self, planned: list[PlannedOutput], subset: Subset, results: Results
    ) -> dict[str, float | None]:
        """The mean over seeds; for a family, its best member's."""
        evaluation, outputs = self.evaluation, [output.get(results) for output in planned]
        lead, is_family = evaluation.metrics[0], self.entry.is_family
        summary = max if is_family else fmean
        accuracy: dict[str, float | None] = (
            {} if evaluation.strings else {"f1": None, "recall": None}
        )
        if evaluation.has_gold and self.entry.members[0].gives_trees:
            counts = [subset.counts(output.match) for output in outputs]
            accuracy["recall"] = summary([seed.recall for seed in counts])
            if not has_recall_only(evaluation.sample, self.settings.by):
                accuracy["f1"] = summary([seed.f1 for seed in counts])
        if lead.key not in accuracy:
            accuracy[lead.key] = None
            # The table of scores says why a system has none.
            with suppress(NotMeasurable):
                scores = [lead.values(output, subset)[lead.key] for output in outputs]
                best = min if is_family and lead.higher_is_better is False else summary
                accuracy[lead.key] = best(scores) if scores else None
        return accuracy


class OnBrackets(Measurement):
    """The signs are on gold brackets. `earlier` is the number of their draws that are used up."""

    def __init__(
        self, evaluation: Evaluation, entry: ScoreRow, settings: Settings, runs: int, earlier: int
    ) -> None:
        super().__init__(evaluation, entry, settings)
        sample, self.runs = evaluation.sample, runs
        total = Points(sample.gold, settings.unit).total
        name = f"{sample.name} after {earlier}" if earlier and not entry.refits else sample.name
        self.signs = entry.kind.signs(evaluation.seed, name, total)
        self.hypotheses = self.outputs
        if entry.is_family and settings.resamples:
            self.hypotheses = [output for each in entry.members for output in self._resampled(each)]
        refits = runs if entry.refits and total else 0
        self.refits = [FitToSigns(self, earlier + run) for run in range(refits)]

    @property
    def facts(self) -> Row:
        return {"unit": self.settings.unit, "refitted": self.entry.refits, "note": self.entry.note}

    def tasks(self) -> Iterable[Task[Any]]:
        return [*super().tasks(), *tasks_of(self.hypotheses), *self.refits]

    def points(self, subset: Subset) -> Points:
        gold = self.evaluation.sample.gold
        return Points(gold, self.settings.unit, subset.holds(gold) if subset.holds else None)

    def on(self, subset: Subset, results: Results) -> Measured:
        points, kind = self.points(subset), self.entry.kind
        accuracy = self.accuracy(self.outputs, subset, results)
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

    @cached_property
    def plain_fit(self) -> Train:
        """A fit on the sample as it is, whose brackets each run replaces by its signs."""
        evaluation, config = self.evaluation, self.entry.members[0].config
        assert config is not None
        return Train(config, evaluation.seeds[0], evaluation.sample, dev=evaluation.training.dev)

    @cached_property
    def refit_key(self) -> str:
        sample = self.evaluation.sample
        scoring = (self.entry.kind, self.signs, self.settings.unit, str(sample.corpus.protocol))
        return arrays.digest(self.plain_fit.key, sample.gold.digest, repr(scoring))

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
                folds = [(half, evaluation.sample)]
                fits.append(evaluation.plan_fits(system.config, own_seed, folds))
        return fits


class OnHalves(Measurement):
    """The signs choose the training sentences. F1 never comes from these fits on halves."""

    def __init__(
        self, evaluation: Evaluation, entry: ScoreRow, settings: Settings, runs: int
    ) -> None:
        super().__init__(evaluation, entry, settings)
        self.halves = Halves(evaluation, entry.members[0], runs, entry.halved or evaluation.sample)

    @property
    def facts(self) -> Row:
        return {"refitted": self.halves.is_fitted, "note": self.halves.note}

    def tasks(self) -> Iterable[Task[Any]]:
        return [*super().tasks(), *self.halves.tasks()]

    def on(self, subset: Subset, results: Results) -> Measured:
        accuracy = self.accuracy(self.outputs, subset, results)
        share = self.halves.share(results, subset)
        columns = self.halves.row(results, subset)
        del columns["gap_note"]
        if share is None:
            return Measured(0, Estimate(0.0), accuracy, columns)
        return Measured(share.n, share.of_runs.times(2), accuracy, columns | {"se": 2 * share.se})


class FitToSigns(Task[Bools]):
    """Fits an inducer to one draw of signs, and stores which gold constituents it finds."""

    config: InducerConfig
    fits = 1

    def __init__(self, measurement: OnBrackets, run: int) -> None:
        self.measurement, self.run, self.config = measurement, run, measurement.plain_fit.config
        self.sample = measurement.evaluation.sample
        self.corpus = self.sample.corpus.name
        self.name = f"{measurement.entry.name} run {run + 1} on {self.sample.name}"

    def inputs(self) -> Iterable[str]:
        return self.measurement.refit_key, str(self.run)

    @property
    def weight(self) -> float:
        return self.measurement.plain_fit.weight

    def job(self) -> Job:
        sample, traits, train = self.sample, self.config.traits, self.measurement.plain_fit
        signs = self.measurement.signs.of_run(self.run)
        brackets = Brackets.of(
            sample, signs=self.measurement.points(WHOLE).constituent_signs(signs)
        )
        trial = Trial(
            self.config,
            Training.of(sample, traits, train.seed, brackets, train.dev),
            sample.gold,
            sample.lengths,
            sample.corpus.protocol,
            sample.punctuation if traits.punctuation == "shown" else None,
        )
        return partial(_found_points, trial)

    def decode(self, stored: Arrays) -> Bools:
        return np.unpackbits(stored["found"], count=self.sample.gold.total).astype(bool)


def _found_points(trial: Trial, _: None) -> Arrays:
    return {"found": np.packbits(trial.found())}
