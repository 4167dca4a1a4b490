"""The command `curve`: each system fitted anew at each size, and scored on one test set."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.splits import Split, nested_samples, usual_sizes
from gi_eval.data.table import Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InducerError, InputError
from gi_eval.experiments.capacity.halves import Halves
from gi_eval.experiments.capacity.measure import Measurement
from gi_eval.experiments.capacity.settings import ScoreRow, Settings
from gi_eval.experiments.capacity.tables import (
    measurement_of,
    open_scored,
    require_points,
    summary_row,
    table_of,
)
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.scoring.checkpoints import checkpoints
from gi_eval.experiments.scoring.score_notes import require_measurable
from gi_eval.experiments.systems import System
from gi_eval.inducers.contract import Traits
from gi_eval.loading.load import Source
from gi_eval.metrics.significance import band
from gi_eval.metrics.subsets import WHOLE
from gi_eval.options.capacity import CurveOptions
from gi_eval.options.declaration import as_list
from gi_eval.rademacher.registry import KINDS

# On fewer sentences a gap's interval is too wide to be worth its fits.
_LEAST_USUAL = 50


def curve(
    corpus: Corpus | Source, inducers: object, predictions: object, options: CurveOptions
) -> Table:
    if as_list(predictions):
        return checkpoints(corpus, inducers, predictions, options)
    if options["select_on"]:
        raise InputError("--select-on chooses among checkpoints; give their files, as 'NAME=GLOB'")
    evaluation, systems, settings = open_scored(corpus, inducers, (), options)
    require_measurable(_across_sizes(evaluation), systems)
    sizes, repeats = as_list(options["sizes"]), options["repeats"]
    return execute(Curve(evaluation, systems, settings, sizes, repeats), options)


def _across_sizes(evaluation: Evaluation) -> Evaluation:
    """Compression in place of a log loss, which can rise as a model merges fewer rare words."""
    is_loss = evaluation.metrics[0].needs_log_prob and not evaluation.strings
    return replace(evaluation, metric_names=("compression",)) if is_loss else evaluation


class Curve:
    """A row for each system, kind and size. With a training corpus, it is that which grows."""

    def __init__(
        self,
        evaluation: Evaluation,
        systems: list[System],
        settings: Settings,
        sizes: Sequence[int],
        repeats: int,
    ) -> None:
        evaluation = _across_sizes(evaluation)
        require_points(evaluation, settings)
        self.evaluation, self.systems = evaluation, systems
        growing = _growing(evaluation, sizes, repeats)
        self.points = [
            (size, _shared_out(repeated, entry, settings.runs_of(entry, on_curve=True), settings))
            for entry in _entries(evaluation, systems, settings)
            for size, repeated in growing.items()
        ]
        most = len(settings.affordable(evaluation, evaluation.train or evaluation.sample))
        self.halves: dict[tuple[tuple[System, ...], int], Halves] = {}
        for size, (first, *_) in growing.items() if settings.has_halves else ():
            runs, halved = settings.halvings if size <= most else 0, first.train or first.sample
            self.halves |= {((s,), size): Halves(first, s, runs, halved, True) for s in systems}
        self.test = evaluation.sample
        if not evaluation.train:
            self.test = settings.affordable(evaluation, evaluation.sample)
        outputs = {o for _, repeated in self.points for each in repeated for o in each.outputs}
        self.tested = {output: output.on(self.test) for output in outputs}

    def tasks(self) -> Iterable[Task[Any]]:
        for measurement in (each for _, repeats in self.points for each in repeats):
            yield from measurement.tasks()
            yield from tasks_of(self.tested[output] for output in measurement.outputs)
        for halves in self.halves.values():
            yield from halves.tasks()

    def finish(self, results: Results) -> Table:
        rows = []
        for size, repeats in self.points:
            entry = repeats[0].entry
            head: Row = {"inducer": entry.label, "kind": entry.name, "size": size}
            try:
                halves = None if entry.is_family else self.halves.get((entry.members, size))
                of_halves = halves.row(results) if halves else {}
                rows.append(head | of_halves | self._row(repeats, results))
            except InducerError as error:
                rows.append(head | {"error": str(error)})
        return table_of("curve", rows, self.evaluation, self.systems, self._notes(rows))

    def _notes(self, rows: list[Row]) -> list[Note]:
        evaluation = self.evaluation
        what = "of the training corpus" if evaluation.train else "the same for every inducer"
        what += "; n is their mean" if any(row.get("runs") for row in rows) else ""
        notes = [f"Each size is refitted on nested random subsets, {what}."]
        if not evaluation.train and self._is_cross_validated:
            notes.append(
                f"Every size is tested on the same {len(self.test):,} sentences. A subset is cut "
                f"into {evaluation.folds} folds, so that no fit is scored on one that it saw."
            )
        elif not evaluation.train:
            seen = ", but a learner of text was fitted on some (% seen); --train keeps them apart"
            notes.append(
                f"Every size is tested on the same {len(self.test):,} sentences. No learner saw "
                f"their trees{seen if any('test_seen_percent' in row for row in rows) else ''}."
            )
        return list(map(Note.on_column, notes))

    @property
    def _is_cross_validated(self) -> bool:
        return bool(self.evaluation.strings or self.evaluation.metrics[0].needs_text_bits)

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
        return row

    def _text_seen(self, repeats: list[Measurement], traits: Traits) -> Row:
        """How much of the test set a learner was fitted on, unless it is held out."""
        is_held_out = self.evaluation.train or self._is_cross_validated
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
        accuracies = [first.accuracy(seeds, WHOLE, results) for seeds in planned]
        for key in (key for key in accuracies[0] if key != "recall"):
            scores = [score for each in accuracies if (score := each[key]) is not None]
            row[key] = fmean(scores) if len(scores) == len(outputs) else None
            row[f"{key}_min"] = min(scores, default=None)
            row[f"{key}_max"] = max(scores, default=None)
        if len(first.outputs) > 1 and not first.entry.is_family and row[lead.key] is not None:
            row |= band(lead, outputs, self.evaluation.seed)
        return row


def _entries(evaluation: Evaluation, systems: list[System], settings: Settings) -> list[ScoreRow]:
    """The rows of each kind, and of the kind `none` for the systems that give no trees."""
    if "none" in settings.kinds or evaluation.strings:
        return settings.entries(evaluation, systems)
    unsigned = [system for system in systems if not system.gives_trees]
    signed = settings.entries(evaluation, [system for system in systems if system.gives_trees])
    return signed + [ScoreRow("none", KINDS["none"](), (each,), evaluation) for each in unsigned]


def usual_sizes_of_text(sentences: int) -> list[int]:
    """The usual sizes, less those too small to learn from, unless that leaves under three."""
    usual = usual_sizes(sentences)
    return [size for size in usual if size >= _LEAST_USUAL or size in usual[-3:]]


def _growing(whole: Evaluation, sizes: Sequence[int], repeats: int) -> dict[int, list[Evaluation]]:
    """For each size, an evaluation for each repeat."""
    growing = whole.train or whole.sample

    def on(repeat: int, split: Split) -> Evaluation:
        if split is growing:
            return whole
        if not whole.train:
            return replace(whole, sample=split)
        training = replace(whole.training, corpus=split, subsample=(len(split), repeat))
        return replace(whole, training=training)

    if not (sizes or whole.strings):
        sizes = usual_sizes_of_text(len(growing))
    nested = nested_samples(growing, sizes, repeats, whole.seed)
    return {size: [on(*each) for each in enumerate(splits)] for size, splits in nested.items()}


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
