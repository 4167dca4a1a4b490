"""The command `rademacher`, and the rows and notes that `curve` shares with it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.table import Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InducerError, InputError
from gi_eval.experiments.capacity import labels, risk
from gi_eval.experiments.capacity.halves import notes_on_halves
from gi_eval.experiments.capacity.measure import Measured, Measurement, OnBrackets, OnHalves
from gi_eval.experiments.capacity.settings import (
    ScoreRow,
    Settings,
)
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import asks_for_strings, open_evaluation, open_systems
from gi_eval.experiments.strings import guarantees
from gi_eval.experiments.systems import System, notes_of
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading.load import Source
from gi_eval.metrics.subsets import WHOLE
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.options.capacity import RademacherOptions, Signing
from gi_eval.options.declaration import as_list, narrowed
from gi_eval.options.scoring import Evaluating
from gi_eval.rademacher.registry import notes_on

REFITTED_ON_SAMPLE = Note(
    "Fits to random signs use the scored sample, and so does the gap, whatever --train and "
    "--train-max-length say; those options change only F1 and the errors."
)
_UNLABELLED = Note(
    "Accuracy and a guarantee need labels, and these strings have none. Each learner was fitted "
    "to random labels alone."
)


def rademacher(
    corpus: Corpus | Source, inducers: object, predictions: object, options: RademacherOptions
) -> Table:
    return execute(RademacherScores(*open_scored(corpus, inducers, predictions, options)), options)


def open_scored(
    corpus: Corpus | Source, inducers: object, predictions: object, options: Evaluating
) -> tuple[Evaluation, list[System], Settings]:
    """Open the corpus and systems. Plain text will do where no kind or metric needs gold."""
    settings = Settings.of(narrowed(Signing, options))
    configs = [InducerConfig.of(each) for each in as_list(inducers)]
    opened = open_evaluation(corpus, options, False, asks_for_strings(configs, options))
    evaluation = accuracy_alone(opened)
    settings, lead = settings.suited_to(evaluation, "kind" not in options), evaluation.metrics[0]
    if lead.needs_trees and (lead.key != "f1" or "none" in settings.kinds):
        instead = "--kind memorised and `gi-eval overfit` work on plain text"
        evaluation.corpus.require_trees("this score", instead)
    # The systems come last: no option of theirs mends a corpus without gold.
    return evaluation, open_systems(opened, configs, predictions, options), settings


def accuracy_alone(evaluation: Evaluation) -> Evaluation:
    """The evaluation, with only accuracy where its metrics are the usual ones of strings."""
    if not (test := evaluation.strings) or not test.has_usual_metrics:
        return evaluation
    test = replace(test, questions=replace(test.questions, values=False))
    return replace(evaluation, strings=test, metric_names=("accuracy",))


def measurement_of(
    evaluation: Evaluation, entry: ScoreRow, settings: Settings, runs: int, earlier: int = 0
) -> Measurement:
    if evaluation.strings:
        return labels.OnLabels(evaluation, entry, settings, runs)
    if entry.kind.signs_sentences:
        return OnHalves(evaluation, entry, settings, runs)
    if not evaluation.has_gold:
        return Measurement(evaluation, entry, settings)
    return OnBrackets(evaluation, entry, settings, runs, earlier)


class RademacherScores:
    """A row for each entry and subset."""

    def __init__(self, evaluation: Evaluation, systems: list[System], settings: Settings) -> None:
        require_points(evaluation, settings)
        self.evaluation, self.systems = evaluation, systems
        self.subsets = evaluation.subsets(settings.by, evaluation.train or evaluation.sample)
        self.measurements = [
            measurement_of(evaluation, entry, settings, settings.runs_of(entry))
            for entry in settings.entries(evaluation, systems)
        ]
        self.risks: dict[Measurement, risk.Risk] = {
            each: risk.Risk(each, settings.delta)
            for each in self.measurements
            if settings.delta and isinstance(each, OnBrackets) and each.entry.kind.on_usual_scale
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
        return table_of("rademacher", rows, self.evaluation, self.systems, notes)

    def _rows(self, measurement: Measurement, results: Results) -> Iterable[Row]:
        rows = []
        for subset in self.subsets:
            measured = measurement.on(subset, results)
            # Strings may be tested at a length that they were not trained on.
            if measured.n or self.evaluation.strings:
                rows.append(subset.columns | summary_row(measurement, [measured]))
                if bound := self.risks.get(measurement):
                    rows[-1] |= bound.columns(subset, measured, results)
        if not rows and measurement.entry.kind.signs_sentences:
            # Its note says why there is no figure.
            return [summary_row(measurement, [measurement.on(WHOLE, results)])]
        return rows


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
    row |= measurement.pooled(repeats)
    seen = [measurement.evaluation.provenance(member) for member in entry.members]
    for key in ("gold_tags", "gold_trees"):
        row[key] = seen[0][key] if len(seen) == 1 else any(member[key] for member in seen)
    for member in entry.members:
        row |= member.marks
    return row | measurement.facts


def _mean(values: Sequence[float | None], weights: list[int] | None = None) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known, weights) if known and len(known) == len(values) else None


def table_of(
    name: str, rows: list[Row], evaluation: Evaluation, systems: list[System], own: list[Note]
) -> Table:
    notes = notes_on_halves(evaluation, rows) + notes_on(rows)
    if evaluation.corpus.protocol.labelled and any(row.get("recall") == 0 for row in rows):
        notes.append(
            Note(
                "A system has recall 0, so it cannot fit noise either; its labels may not match "
                "gold. For a system without labels, use --unlabelled."
            )
        )
    has_own_training = evaluation.train or evaluation.training.relimited
    # On a curve, it is the training corpus that `memorised` halves.
    on_sample = [r for r in rows if "unit" in r or not (name == "curve" and evaluation.train)]
    if evaluation.strings:
        notes += [
            Note.on_column(text, k) for k, text in labels.NOTES.items() if any(k in r for r in rows)
        ]
        guarantees.mark_chosen(rows)
        notes += guarantees.notes_on(rows)
        if evaluation.sample.labels is None:
            notes.append(_UNLABELLED)
    elif has_own_training and any(row.get("refitted") for row in on_sample):
        notes.append(REFITTED_ON_SAMPLE)
    notes += [*own, *notes_of(systems), *evaluation.notes]
    return Table(name, rows, evaluation.signature, notes, {"metrics": [*evaluation.metric_names]})


def require_points(evaluation: Evaluation, settings: Settings) -> None:
    if settings.signs_gold and evaluation.has_gold and not evaluation.sample.gold.total:
        corpus = evaluation.corpus
        raise InputError(
            f"protocol {corpus.protocol} leaves no gold constituent in {corpus.name}, "
            "so there is no sample to draw signs for"
        )
