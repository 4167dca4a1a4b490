"""The command `rademacher`, and the rows and notes that `curve` shares with it."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from gi_eval.data.corpus import Corpus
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
from gi_eval.experiments.strings.capacity import is_about_strings, plan_command
from gi_eval.experiments.systems import System, notes_of
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading.load import Source
from gi_eval.metrics.subsets import WHOLE, subsets_of
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.options.capacity import RademacherOptions, Signing
from gi_eval.options.declaration import as_list, narrowed
from gi_eval.options.scoring import Evaluating
from gi_eval.rademacher.registry import notes_on

REFITTED_ON_SAMPLE = (
    "Fits to random signs use the scored sample, whatever --train and --train-max-length say; "
    "those options change only F1 and the errors."
)


def rademacher(
    corpus: Corpus | Source, inducers: object, predictions: object, options: RademacherOptions
) -> Table:
    inducers = [InducerConfig.of(each) for each in as_list(inducers)]
    if is_about_strings(corpus, inducers, options):
        return execute(plan_command(corpus, inducers, predictions, options), options)
    return execute(RademacherScores(*open_scored(corpus, inducers, predictions, options)), options)


def open_scored(
    corpus: Corpus | Source,
    inducers: object,
    predictions: object,
    options: Evaluating,
    adds_memorised: bool = False,
) -> tuple[Evaluation, list[System], Settings]:
    """Open the corpus and systems. Plain text will do where no kind or metric needs gold."""
    settings = Settings.of(narrowed(Signing, options))
    evaluation = open_evaluation(corpus, options, needs_trees=False)
    loaded, lead = evaluation.corpus, evaluation.metrics[0]
    if loaded.source.has_trees:
        return evaluation, open_systems(evaluation, inducers, predictions, options), settings
    if loaded.source.labels is not None and lead.needs_trees and as_list(predictions):
        raise InputError(
            f"{loaded.name} has labelled strings, and a file cannot be refitted to random labels; "
            "for an automaton, use `gi-eval bounds --automaton FILE`, or name a learner with -i"
        )
    settings.require_no_gold(loaded)
    needs_gold = not adds_memorised and all(kind.needs_gold for kind in settings.kinds.values())
    if lead.needs_trees and (lead.key != "f1" or needs_gold):
        loaded.require_trees(
            "this score", "--kind memorised and `gi-eval overfit` work on plain text"
        )
    systems = open_systems(evaluation, inducers, predictions, options)
    return with_random_points(evaluation, systems), systems, settings


class RademacherScores:
    """A row for each entry and subset."""

    def __init__(self, evaluation: Evaluation, systems: list[System], settings: Settings) -> None:
        require_points(evaluation, settings)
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
        return table_of("rademacher", rows, self.evaluation, self.systems, notes)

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


def _notes_on_limits(entries: list[ScoreRow], whole: Evaluation) -> list[str]:
    sizes = ((entry.name, len(entry.halved or entry.evaluation.sample)) for entry in entries)
    limited = {name: size for name, size in sizes if size < len(whole.sample)}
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
    for member in entry.members:
        row |= member.marks
    return row | measurement.facts


def _mean(values: Sequence[float | None], weights: list[int] | None = None) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known, weights) if known and len(known) == len(values) else None


def table_of(
    name: str, rows: list[Row], evaluation: Evaluation, systems: list[System], own: list[str]
) -> Table:
    notes = notes_on(rows)
    if evaluation.corpus.protocol.labelled and any(row.get("recall") == 0 for row in rows):
        notes.append(
            "A system has recall 0, so it cannot fit noise either; its labels may not match gold. "
            "For a system without labels, use --unlabelled."
        )
    has_own_training = evaluation.train or evaluation.training.relimited
    # On a curve, it is the training corpus that `memorised` halves.
    on_sample = [r for r in rows if "unit" in r or not (name == "curve" and evaluation.train)]
    if has_own_training and any(row.get("refitted") for row in on_sample):
        notes.append(REFITTED_ON_SAMPLE)
    if not evaluation.has_gold and any("unit" in row and row["runs"] for row in rows):
        notes.append(RANDOM_POINTS)
    notes += [*own, *notes_of(systems), *evaluation.notes]
    return Table(name, rows, evaluation.signature, notes, {"metrics": [*evaluation.metric_names]})


def require_points(evaluation: Evaluation, settings: Settings) -> None:
    if settings.signs_gold and not evaluation.sample.gold.total:
        corpus = evaluation.corpus
        raise InputError(
            f"protocol {corpus.protocol} leaves no gold constituent in {corpus.name}, "
            "so there is no sample to draw signs for"
        )
