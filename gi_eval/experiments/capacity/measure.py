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
from gi_eval.data.parses import Parses
from gi_eval.data.table import Row
from gi_eval.engine.store import Arrays
from gi_eval.engine.tasks import Job, Parse, Results, Task
from gi_eval.engine.training import Train
from gi_eval.errors import require_count
from gi_eval.experiments.capacity.halves import Halves
from gi_eval.experiments.capacity.settings import ScoreRow, Settings
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.systems import System
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Brackets, Training
from gi_eval.metrics.base import NotMeasurable, Output
from gi_eval.metrics.matching import Match
from gi_eval.metrics.subsets import WHOLE, Subset, has_recall_only
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.rademacher.base import Kind, Points, Trial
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
    """Estimates one row's Rademacher score. `earlier` is the number of sign draws already used."""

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
        refits = runs if entry.refits and total else 0
        self.refits = [FitToSigns(self, earlier + run) for run in range(refits)]

    @property
    def facts(self) -> Row:
        """The columns that say how the score was taken."""
        return {"unit": self.settings.unit, "refitted": self.entry.refits, "note": self.entry.note}

    def tasks(self) -> Iterable[Task[Any]]:
        return [*tasks_of(self.outputs), *tasks_of(self.hypotheses), *self.refits]

    def points(self, subset: Subset) -> Points:
        gold = self.evaluation.sample.gold
        return Points(gold, self.settings.unit, subset.holds(gold) if subset.holds else None)

    def on(self, subset: Subset, results: Results) -> Measured:
        points, kind = self.points(subset), self.entry.kind
        accuracy = self.accuracy([output.get(results) for output in self.outputs], subset)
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

    def accuracy(self, outputs: list[Output], subset: Subset) -> dict[str, float | None]:
        """The mean over seeds; for a family, its best member's."""
        lead, is_family = self.evaluation.metrics[0], self.entry.is_family
        counts = [subset.counts(output.match) for output in outputs]
        summary = max if is_family else fmean
        recall_only = has_recall_only(self.evaluation.sample, self.settings.by)
        accuracy: dict[str, float | None] = {
            "f1": None if recall_only else summary([seed.f1 for seed in counts]),
            "recall": summary([seed.recall for seed in counts]),
        }
        if not (self.evaluation.has_gold and self.entry.members[0].gives_trees):
            accuracy = dict.fromkeys(accuracy)
        if lead.key not in accuracy:
            accuracy[lead.key] = None
            # The table of scores says why a system has none.
            with suppress(NotMeasurable):
                scores = [lead.values(output, subset)[lead.key] for output in outputs]
                is_least = is_family and lead.higher_is_better is False
                accuracy[lead.key] = min(scores) if is_least else summary(scores)
        return accuracy

    @cached_property
    def plain_fit(self) -> Parse:
        """The inducer's trees for the sample, after a fit on the sample as it is."""
        evaluation, config = self.evaluation, self.entry.members[0].config
        assert config is not None
        train = Train(config, evaluation.seeds[0], evaluation.sample, dev=evaluation.training.dev)
        return Parse(train, evaluation.sample)

    @cached_property
    def refit_key(self) -> str:
        sample = self.evaluation.sample
        scoring = (self.entry.kind, self.signs, self.settings.unit, str(sample.corpus.protocol))
        return arrays.digest(self.plain_fit.key, sample.gold.digest, repr(scoring))

    @cached_property
    def refit_seconds(self) -> float:
        traits, sample = self.plain_fit.config.traits, self.evaluation.sample
        texts = self.entry.kind.text_lengths(sample.lengths, sample.gold)
        return sum(traits.fit_cost.of(t) + traits.parse_cost.of(sample.lengths) for t in texts)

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


class OnHalves(Measurement):
    """The same for a kind whose signs choose the training sentences."""

    def __init__(
        self, evaluation: Evaluation, entry: ScoreRow, settings: Settings, runs: int
    ) -> None:
        super().__init__(evaluation, entry, settings, 0)
        self.halves = Halves(evaluation, entry.members[0], runs, entry.halved or evaluation.sample)

    @property
    def facts(self) -> Row:
        return {"refitted": bool(self.halves.fits), "note": self.halves.note}

    def tasks(self) -> Iterable[Task[Any]]:
        return [*super().tasks(), *self.halves.tasks()]

    def on(self, subset: Subset, results: Results) -> Measured:
        accuracy = self.accuracy([output.get(results) for output in self.outputs], subset)
        share = self.halves.share(results, subset)
        columns = self.halves.columns(share, results, subset)
        if share is None:
            return Measured(0, Estimate(0.0), accuracy, columns)
        return Measured(share.n, share.of_runs.times(2), accuracy, columns | {"se": 2 * share.se})


def measurement_of(
    evaluation: Evaluation, entry: ScoreRow, settings: Settings, runs: int, earlier: int = 0
) -> Measurement:
    if entry.kind.signs_sentences:
        return OnHalves(evaluation, entry, settings, runs)
    return Measurement(evaluation, entry, settings, runs, earlier)


class FitToSigns(Task[Bools]):
    """Fits an inducer to one draw of signs, and stores which gold constituents it finds."""

    config: InducerConfig

    def __init__(self, measurement: Measurement, run: int) -> None:
        self.measurement, self.run, self.config = measurement, run, measurement.plain_fit.config
        self.kind, self.sample = measurement.entry.kind, measurement.evaluation.sample
        self.corpus, self.fits = self.sample.corpus.name, self.kind.fits_a_run
        self.name = f"{measurement.entry.name} run {run + 1} on {self.sample.name}"
        self.needs = (measurement.plain_fit,) if self.kind.starts_from_fit else ()

    def inputs(self) -> Iterable[str]:
        return self.measurement.refit_key, str(self.run)

    @property
    def seconds(self) -> float:
        return self.measurement.refit_seconds

    def job(self, first: Parses | None = None) -> Job:
        sample, traits, protocol = self.sample, self.config.traits, self.sample.corpus.protocol
        stream, train = self.measurement.signs, self.measurement.plain_fit.train
        signs = self.measurement.points(WHOLE).constituent_signs(stream.of_run(self.run))
        brackets = Brackets.of(sample, signs=signs) if self.kind.gives_brackets else None
        predicted = first and protocol.induced(first.spans, sample.lengths)
        trial = Trial(
            self.config,
            Training.of(sample, traits, train.seed, brackets, train.dev),
            sample.gold,
            signs,
            sample.lengths,
            protocol,
            sample.punctuation if traits.punctuation == "shown" else None,
            Match.under(protocol, sample.gold, predicted).found if predicted else None,
            derive(stream.seed, *stream.name, "trial", self.run),
        )
        return partial(_found_points, self.kind, trial)

    def decode(self, stored: Arrays) -> Bools:
        return np.unpackbits(stored["found"], count=self.sample.gold.total).astype(bool)


def _found_points(kind: Kind, trial: Trial, _: None) -> Arrays:
    return {"found": np.packbits(kind.fit_to_signs(trial))}
