"""The Rademacher table and the learning curve."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split, nested_samples
from gi_eval.data.table import Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InducerError, InputError
from gi_eval.experiments.capacity import risk
from gi_eval.experiments.capacity.measure import Measured, Measurement, measurement_of
from gi_eval.experiments.capacity.settings import (
    RANDOM_POINTS,
    ScoreRow,
    Settings,
    with_random_points,
)
from gi_eval.experiments.evaluation import Evaluation, open_evaluation, open_systems
from gi_eval.experiments.scoring.score_notes import on_fitted_likelihood, require_measurable
from gi_eval.experiments.systems import System, notes_of
from gi_eval.loading.load import Source
from gi_eval.metrics.significance import band
from gi_eval.metrics.subsets import WHOLE, subsets_of
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.options.capacity import CurveOptions, RademacherOptions, Signing
from gi_eval.options.declaration import as_list, narrowed
from gi_eval.options.scoring import Evaluating
from gi_eval.rademacher.registry import KINDS, notes_on

REFITTED_ON_SAMPLE = (
    "Fits to random signs use the scored sample, whatever --train and --train-max-length say; "
    "those options change only F1 and the errors."
)


def rademacher(
    corpus: Corpus | Source, inducers: object, predictions: object, options: RademacherOptions
) -> Table:
    return execute(RademacherScores(*_open(corpus, inducers, predictions, options)), options)


def curve(corpus: Corpus | Source, inducers: object, options: CurveOptions) -> Table:
    evaluation, systems, settings = _open(corpus, inducers, (), options)
    require_measurable(evaluation, systems)
    sizes = as_list(options["sizes"])
    return execute(Curve(evaluation, systems, settings, sizes, options["repeats"]), options)


def _open(
    corpus: Corpus | Source, inducers: object, predictions: object, options: Evaluating
) -> tuple[Evaluation, list[System], Settings]:
    """Open the corpus and systems. Plain text will do where no kind or metric needs gold."""
    settings = Settings.of(narrowed(Signing, options))
    evaluation = open_evaluation(corpus, options, needs_trees=False)
    loaded, lead = evaluation.corpus, evaluation.metrics[0]
    if loaded.source.has_trees:
        return evaluation, open_systems(evaluation, inducers, predictions, options), settings
    settings.require_no_gold(loaded)
    if lead.needs_trees and (
        lead.key != "f1" or all(k.needs_gold for k in settings.kinds.values())
    ):
        loaded.require_trees(
            "this score", "--kind memorised and `gi-eval overfit` work on plain text"
        )
    systems = open_systems(evaluation, inducers, predictions, options)
    return with_random_points(evaluation, systems), systems, settings


class RademacherScores:
    """A row for each entry and subset."""

    def __init__(self, evaluation: Evaluation, systems: list[System], settings: Settings) -> None:
        _require_points(evaluation, settings)
        self.evaluation, self.systems = evaluation, systems
        self.subsets = subsets_of(evaluation.sample, settings.by)
        self.measurements = [
            measurement_of(entry.evaluation, entry, settings, settings.runs_of(entry))
            for entry in settings.entries(evaluation, systems)
        ]
        self.risks = {
            each: risk.Risk(each, settings.delta)
            for each in self.measurements
            if settings.delta is not None and each.entry.kind.on_usual_scale
        }

    def tasks(self) -> Iterable[Task[Any]]:
        for measurement in self.measurements:
            yield from measurement.tasks()
        for bound in self.risks.values():
            yield from bound.tasks()

    def finish(self, results: Results) -> Table:
        rows = []
        for measurement in self.measurements:
            head = {"inducer": measurement.entry.label, "kind": measurement.entry.name}
            try:
                rows += [head | row for row in self._rows(measurement, results)]
            except InducerError as error:
                rows.append(head | {"error": str(error)})
        notes = [risk.NOTE] if self.risks else []
        notes += _notes_on_limits([each.entry for each in self.measurements], self.evaluation)
        return _table("rademacher", rows, self.evaluation, self.systems, notes)

    def _rows(self, measurement: Measurement, results: Results) -> Iterable[Row]:
        rows = []
        for subset in self.subsets:
            if (measured := measurement.on(subset, results)).n:
                rows.append(subset.columns | summary_row(measurement, [measured]))
                if bound := self.risks.get(measurement):
                    rows[-1] |= bound.columns(subset, measured, results)
        if not rows and measurement.entry.kind.signs_sentences:
            # Its note says why there is no figure.
            return [summary_row(measurement, [measurement.on(WHOLE, results)])]
        return rows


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
        _require_points(evaluation, settings)
        self.evaluation, self.systems = evaluation, systems
        entries = settings.entries(evaluation, systems)
        samples = {
            own: _growing(own, evaluation, sizes, repeats)
            for own in dict.fromkeys([evaluation, *(entry.evaluation for entry in entries)])
        }
        self.points = [
            (size, _shared_out(repeated, entry, settings))
            for entry in entries
            for size, repeated in samples[entry.evaluation].items()
        ]

    def tasks(self) -> Iterable[Task[Any]]:
        return (task for _, repeats in self.points for each in repeats for task in each.tasks())

    def finish(self, results: Results) -> Table:
        rows = []
        for size, repeats in self.points:
            entry = repeats[0].entry
            head: Row = {"inducer": entry.label, "kind": entry.name, "size": size}
            try:
                rows.append(head | self._row(repeats, results))
            except InducerError as error:
                rows.append(head | {"error": str(error)})
        what = "of the training corpus" if self.evaluation.train else "the same for every inducer"
        notes = [f"Each size is refitted on nested random subsets, {what}; n is their mean."]
        if self.evaluation.metrics[0].needs_log_prob:
            notes += on_fitted_likelihood(self.evaluation, self.systems)
        return _table("curve", rows, self.evaluation, self.systems, notes)

    def _row(self, repeats: list[Measurement], results: Results) -> Row:
        measured = [each.on(WHOLE, results) for each in repeats]
        row = summary_row(repeats[0], measured) | {"repeats": len(measured)}
        for key in dict.fromkeys(("f1", self.evaluation.metrics[0].key)):
            scores = [score for each in measured if (score := each.accuracy[key]) is not None]
            row |= {
                f"{key}_min": min(scores, default=None),
                f"{key}_max": max(scores, default=None),
            }
        evaluation, lead = self.evaluation, self.evaluation.metrics[0]
        has_seeds = len(repeats[0].outputs) > 1 and not repeats[0].entry.is_family
        if has_seeds and row[lead.key] is not None:
            outputs = [[output.get(results) for output in each.outputs] for each in repeats]
            row |= band(lead, outputs, evaluation.seed)
        return row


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


def _notes_on_limits(entries: list[ScoreRow], whole: Evaluation) -> list[str]:
    limited = {e.name: len(e.evaluation.sample) for e in entries if e.evaluation is not whole}
    return [
        f"{name} is taken on {count:,} random sentences, to save time, and so has its own n and "
        f"chance; `gi-eval rademacher --kind {name}` takes all."
        for name, count in limited.items()
    ]


def summary_row(measurement: Measurement, repeats: list[Measured]) -> Row:
    entry, score = measurement.entry, Estimate.pooled(each.score for each in repeats)
    n = fmean([each.n for each in repeats if each.n or not entry.kind.signs_sentences] or [0])
    row: Row = {"n": int(n) if n.is_integer() else n, "runs": score.runs}
    if entry.kind.signs_sentences and not score.runs:
        row = dict.fromkeys([*row, *repeats[0].columns])
    row |= {"mean": score.value if score.runs else None, "sd": score.sd, "se": score.se}
    drawn = [each for each in repeats if each.score.runs]
    chances = [entry.kind.chance(each.n) for each in drawn]
    for place, key in enumerate(("chance", "chance_sd")):
        row[key] = _mean([chance[place] for chance in chances], [d.score.runs for d in drawn])
    for key in repeats[0].accuracy:
        row[key] = _mean([each.accuracy[key] for each in repeats])
    for key in drawn[0].columns if drawn else ():
        row[key] = max(each.columns[key] for each in drawn)
    seen = [measurement.evaluation.provenance(member) for member in entry.members]
    for key in ("gold_tags", "gold_trees"):
        row[key] = seen[0][key] if len(seen) == 1 else any(member[key] for member in seen)
    if any("punctuation" in member for member in seen):
        row["punctuation"] = "shown"
    return row | measurement.facts


def _shared_out(
    repeats: list[Evaluation], entry: ScoreRow, settings: Settings
) -> list[Measurement]:
    """A measurement for each repeat, with its share of the runs."""
    runs = range(settings.runs_of(entry))
    shares = [len(runs[index :: len(repeats)]) for index in range(len(repeats))]
    if entry.kind.signs_sentences:
        # It rises with the runs that it scores together, so one subset gets them all.
        shares = [len(runs)] + [0] * (len(repeats) - 1)
    # Where the training corpus grows, all repeats have one sample, and so one stream of signs.
    return [
        measurement_of(each, entry, settings, shares[i], sum(shares[:i]) if each.train else 0)
        for i, each in enumerate(repeats)
    ]


def _mean(values: Sequence[float | None], weights: list[int] | None = None) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known, weights) if known and len(known) == len(values) else None


def _table(
    name: str, rows: list[Row], evaluation: Evaluation, systems: list[System], own: list[str]
) -> Table:
    notes = notes_on(rows)
    if evaluation.corpus.protocol.labelled and any(row.get("recall") == 0 for row in rows):
        notes.append(
            "A system has recall 0, so it cannot fit noise either; its labels may not match gold. "
            "For a system without labels, use --unlabelled."
        )
    has_own_training = evaluation.train or evaluation.training.relimited
    if has_own_training and any(row.get("refitted") for row in rows):
        notes.append(REFITTED_ON_SAMPLE)
    if not (evaluation.has_gold or all(KINDS[row["kind"]].signs_sentences for row in rows)):
        notes.append(RANDOM_POINTS)
    notes += [*own, *notes_of(systems), *evaluation.notes]
    return Table(name, rows, evaluation.signature, notes, {"metrics": [*evaluation.metric_names]})


def _require_points(evaluation: Evaluation, settings: Settings) -> None:
    if settings.signs_gold and not evaluation.sample.gold.total:
        corpus = evaluation.corpus
        raise InputError(
            f"protocol {corpus.protocol} leaves no gold constituent in {corpus.name}, "
            "so there is no sample to draw signs for"
        )
