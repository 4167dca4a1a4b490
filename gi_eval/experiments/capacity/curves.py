"""The command `curve`: each system fitted anew at each size, and scored on one test set."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split, nested_samples
from gi_eval.data.table import Row, Table
from gi_eval.engine.pricing import Price
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task, UsesModel
from gi_eval.engine.training import Train
from gi_eval.errors import InducerError, InputError
from gi_eval.experiments.capacity.halves import Halves
from gi_eval.experiments.capacity.measure import Measurement, measurement_of
from gi_eval.experiments.capacity.settings import ScoreRow, Settings
from gi_eval.experiments.capacity.tables import open_scored, require_points, summary_row, table_of
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import AveragedOutput, PlannedOutput, tasks_of
from gi_eval.experiments.scoring.checkpoints import checkpoints
from gi_eval.experiments.scoring.score_notes import on_fitted_likelihood, require_measurable
from gi_eval.experiments.strings.capacity import is_about_strings, plan_command
from gi_eval.experiments.systems import System
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.contract import Traits
from gi_eval.loading.load import Source
from gi_eval.metrics.significance import band
from gi_eval.metrics.subsets import WHOLE
from gi_eval.options.capacity import CurveOptions
from gi_eval.options.declaration import as_list
from gi_eval.rademacher.memorised import Memorised
from gi_eval.rademacher.registry import KINDS

T = TypeVar("T", bound=UsesModel[Any])


def curve(
    corpus: Corpus | Source, inducers: object, predictions: object, options: CurveOptions
) -> Table:
    """The command `curve`.

    Without `--kind`, the rows are those of `fixed`, with `memorised` as further columns.
    """
    if as_list(predictions):
        return checkpoints(corpus, inducers, predictions, options)
    if options["select_on"]:
        raise InputError("--select-on chooses among checkpoints; give their files, as 'NAME=GLOB'")
    inducers = [InducerConfig.of(each) for each in as_list(inducers)]
    if is_about_strings(corpus, inducers, options):
        sizes = as_list(options["sizes"])
        return execute(plan_command(corpus, inducers, (), options, sizes), options)
    adds_memorised = "kind" not in options
    evaluation, systems, settings = open_scored(corpus, inducers, (), options, adds_memorised)
    require_measurable(evaluation, systems)
    sizes, repeats = as_list(options["sizes"]), options["repeats"]
    return execute(Curve(evaluation, systems, settings, sizes, repeats, adds_memorised), options)


class Curve:
    """A row for each system, kind and size. With a training corpus, it is that which grows."""

    def __init__(
        self,
        evaluation: Evaluation,
        systems: list[System],
        settings: Settings,
        sizes: Sequence[int],
        repeats: int,
        adds_memorised: bool = False,
    ) -> None:
        require_points(evaluation, settings)
        self.evaluation, self.systems = evaluation, systems
        growing = cache(lambda own: _growing(own, evaluation, sizes, repeats))
        self.points: list[tuple[int, list[Measurement]]] = []
        most = len(settings.affordable(evaluation.train or evaluation.sample, evaluation.seed))
        for entry in _entries(evaluation, systems, settings):
            samples = growing(entry.evaluation)
            if entry.kind.signs_sentences and min(samples) > most:
                samples = _growing(evaluation, evaluation, [most], repeats) | samples
            for size, repeated in samples.items():
                # Past its limit `memorised` has no runs, and its row holds the scores alone.
                is_affordable = size <= most or not entry.kind.signs_sentences
                runs = settings.runs_of(entry) if is_affordable else 0
                self.points.append((size, _shared_out(repeated, entry, runs, settings)))
        self.test = evaluation.sample
        if not evaluation.train:
            self.test = settings.affordable(evaluation.sample, evaluation.seed)
        outputs = {o for _, repeated in self.points for each in repeated for o in each.outputs}
        self.tested = {output: _on_test_set(output, self.test) for output in outputs}
        self.beside = {}
        for _, (first, *_) in self.points if adds_memorised else ():
            own = first.evaluation
            runs = min(settings.runs, Memorised.runs_in_study)
            self.beside[first] = Halves(own, first.entry.members[0], runs, own.train or own.sample)

    def tasks(self) -> Iterable[Task[Any]]:
        for measurement in (each for _, repeats in self.points for each in repeats):
            yield from measurement.tasks()
            yield from tasks_of(self.tested[output] for output in measurement.outputs)
        for halves in self.beside.values():
            yield from halves.tasks()

    def finish(self, results: Results) -> Table:
        rows = []
        for size, repeats in self.points:
            entry = repeats[0].entry
            head: Row = {"inducer": entry.label, "kind": entry.name, "size": size}
            try:
                rows.append(head | self._row(repeats, results))
            except InducerError as error:
                rows.append(head | {"error": str(error)})
        return table_of("curve", rows, self.evaluation, self.systems, self._notes(rows))

    def _notes(self, rows: list[Row]) -> list[str]:
        evaluation = self.evaluation
        what = "of the training corpus" if evaluation.train else "the same for every inducer"
        what += "; n is their mean" * any(row.get("runs") for row in rows)
        notes = [f"Each size is refitted on nested random subsets, {what}."]
        if not evaluation.train and evaluation.metrics[0].needs_text_bits:
            notes.append(
                f"Every size is tested on the same {len(self.test):,} sentences. A subset is cut "
                f"into {evaluation.folds} folds, so that no fit prices a sentence that it saw."
            )
        elif not evaluation.train:
            seen = ", but a learner of text was fitted on some (% seen); --train keeps them apart"
            notes.append(
                f"Every size is tested on the same {len(self.test):,} sentences. No learner saw "
                f"their trees{seen if any('test_seen_percent' in row for row in rows) else ''}."
            )
        for runs in {halves.runs for halves in self.beside.values()}:
            notes.append(f"{Memorised.explanation} It has {runs} runs of its own here.")
        if evaluation.metrics[0].needs_log_prob:
            notes.append(
                "Warning: log loss is not comparable across sizes. With more text a model merges "
                "fewer rare words, so its loss can rise as it improves; use --metric compression."
            )
            notes += on_fitted_likelihood(evaluation, self.systems)
        return notes

    def _row(self, repeats: list[Measurement], results: Results) -> Row:
        first, measured = repeats[0], [each.on(WHOLE, results) for each in repeats]
        row = summary_row(first, measured) | {"repeats": len(measured)}
        row |= self._scores(repeats, [each.outputs for each in repeats], results)
        on_test = [[self.tested[output] for output in each.outputs] for each in repeats]
        row |= {f"test_{k}": v for k, v in self._scores(repeats, on_test, results).items()}
        traits = first.entry.members[0].traits
        if traits and not first.entry.is_family:
            row |= {"learns": traits.learns, "reads": traits.tokens}
            row |= self._text_seen(repeats, traits)
        return row | self.beside[first].beside(results) if self.beside else row

    def _text_seen(self, repeats: list[Measurement], traits: Traits) -> Row:
        """How much of the test set a learner was fitted on, unless it is held out."""
        is_held_out = self.evaluation.train or self.evaluation.metrics[0].needs_text_bits
        if is_held_out or not traits.learns or traits.supervision == "required":
            return {}
        seen = fmean(np.isin(self.test.rows, r.evaluation.sample.rows).mean() for r in repeats)
        return {"test_seen_percent": 100.0 if traits.transductive else 100 * seen}

    def _scores(
        self, repeats: list[Measurement], planned: list[list[PlannedOutput]], results: Results
    ) -> Row:
        """F1 and the leading score: their mean and range over repeats, and a band over seeds."""
        lead, first, row = self.evaluation.metrics[0], repeats[0], {}
        outputs = [[output.get(results) for output in seeds] for seeds in planned]
        accuracies = [first.accuracy(seeds, WHOLE) for seeds in outputs]
        for key in dict.fromkeys(("f1", lead.key)):
            scores = [score for each in accuracies if (score := each[key]) is not None]
            row[key] = fmean(scores) if len(scores) == len(outputs) else None
            row[f"{key}_min"] = min(scores, default=None)
            row[f"{key}_max"] = max(scores, default=None)
        if len(first.outputs) > 1 and not first.entry.is_family and row[lead.key] is not None:
            row |= band(lead, outputs, self.evaluation.seed)
        return row


def _entries(evaluation: Evaluation, systems: list[System], settings: Settings) -> list[ScoreRow]:
    """The rows of each kind, and of the kind `none` for the systems that give no trees."""
    if "none" in settings.kinds:
        return settings.entries(evaluation, systems)
    unsigned = [system for system in systems if not system.gives_trees]
    signed = settings.entries(evaluation, [system for system in systems if system.gives_trees])
    return signed + [ScoreRow("none", KINDS["none"](), (each,), evaluation) for each in unsigned]


def _on_test_set(output: PlannedOutput, test: Split) -> PlannedOutput:
    """What the fits behind `output` say of `test`. No learner is fitted again.

    Under cross-validation a sentence goes to the fit that held it out, and one that is in no fold
    to any. So no learner is scored on trees that it saw.
    """
    if np.array_equal(output.split.rows, test.rows):
        return output
    if isinstance(output, AveragedOutput):
        voters = [[_on_test_set(each, test) for each in seeds] for seeds in output.voters]
        return AveragedOutput(test, voters=voters, seed=output.seed)
    fits = [(train, part) for _, train, part in _shared_among(output.parses, test)]
    tested = PlannedOutput.of_fits(test, fits, bool(output.log_probs))
    for task, train, part in _shared_among(output.prices, test) if output.prices else ():
        tested.prices.append(Price(train, part, task.training))
    return tested


def _shared_among(tasks: list[T], test: Split) -> Iterator[tuple[T, Train, Split]]:
    """Each task with its fit, and the sentences of `test` that go to it."""
    owner = np.arange(len(test)) % len(tasks)
    for number, task in enumerate(tasks):
        owner[np.isin(test.rows, task.split.rows)] = number
    for number, task in enumerate(tasks):
        train = (
            task.train if task.config.traits.learns else Train(task.config, task.train.seed, test)
        )
        if len(places := np.flatnonzero(owner == number)):
            yield task, train, test.within(places, "test set")


def _growing(
    own: Evaluation, whole: Evaluation, sizes: Sequence[int], repeats: int
) -> dict[int, list[Evaluation]]:
    """For each size, an evaluation for each repeat. `own` may be a limited part of `whole`."""
    growing = own.train or own.sample
    sizes = sizes if own is whole else [min(size, len(growing)) for size in sizes]

    def on(split: Split) -> Evaluation:
        if split is growing:
            return own
        if own.train:
            return replace(own, training=replace(own.training, corpus=split))
        return replace(own, sample=split)

    nested = nested_samples(growing, sizes, repeats, own.seed)
    return {size: list(map(on, splits)) for size, splits in nested.items()}


def _shared_out(
    repeats: list[Evaluation], entry: ScoreRow, count: int, settings: Settings
) -> list[Measurement]:
    """A measurement for each repeat, with its share of the runs."""
    runs = range(count)
    shares = [len(runs[index :: len(repeats)]) for index in range(len(repeats))]
    if entry.kind.signs_sentences:
        entry = replace(entry, halved=repeats[0].train or repeats[0].sample)
        # It rises with the runs that it scores together, so one subset gets them all.
        shares = [len(runs)] + [0] * (len(repeats) - 1)
    # Where the training corpus grows, all repeats have one sample, and so one stream of signs.
    return [
        measurement_of(each, entry, settings, shares[i], sum(shares[:i]) if each.train else 0)
        for i, each in enumerate(repeats)
    ]
