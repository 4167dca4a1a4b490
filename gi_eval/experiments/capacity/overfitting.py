"""The command `overfit`: the measures from fits on halves, and the best of several outputs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any

from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.splits import Split
from gi_eval.data.table import About, Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InducerError, InputError, require_count
from gi_eval.experiments.capacity.halves import Halves, notes_on_halves
from gi_eval.experiments.capacity.tables import REFITTED_ON_SAMPLE, accuracy_alone
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import open_experiment
from gi_eval.experiments.outputs import tasks_of
from gi_eval.experiments.scoring.checkpoints import single_files_as_one
from gi_eval.experiments.scoring.score_notes import require_measurable
from gi_eval.experiments.systems import System, notes_of
from gi_eval.loading.load import Source
from gi_eval.metrics.agreement import agreements
from gi_eval.metrics.base import NotMeasurable, Output
from gi_eval.metrics.selection import best_columns, notes_on_best
from gi_eval.metrics.subsets import WHOLE, Subset, has_recall_only
from gi_eval.options.capacity import OverfitOptions
from gi_eval.options.declaration import as_list
from gi_eval.runtime import limits

_NO_GOLD = Note.on_column(
    "There is no gold, so there is no gap and no best output; --metric compression needs none."
)


def overfit(
    corpus: Corpus | Source, inducers: object, predictions: object, options: OverfitOptions
) -> Table:
    evaluation, systems = open_experiment(corpus, inducers, predictions, options, False, None)
    evaluation, sample = accuracy_alone(evaluation), evaluation.sample
    systems = single_files_as_one(systems, "files")
    if evaluation.has_gold or not evaluation.metrics[0].needs_trees:
        require_measurable(evaluation, systems)
    require_count("--splits", options["splits"], 2, limits.FITS)
    sizes = sorted(set(as_list(options["select_on"])))
    if sizes and sizes[-1] > len(sample):
        raise InputError(f"--select-on {sizes[-1]} is more than the {len(sample):,} sentences")
    if sizes and options["by"]:
        raise InputError("--select-on chooses on the whole corpus, so it cannot go with --by")
    if has_recall_only(sample, options["by"]):
        raise InputError("--by label takes a protocol that scores labels; give length or width")
    planned = Overfitting(evaluation, systems, options["splits"], sample, options["by"], sizes)
    return execute(planned, options)


class Overfitting:
    """A row for each system and subset, or for each size of `select_on`.

    With `select_on` None it leaves the best output out, as the scores of a study have it.
    """

    def __init__(
        self,
        evaluation: Evaluation,
        systems: list[System],
        runs: int,
        sample: Split,
        by: str | None = None,
        select_on: Sequence[int] | None = None,
    ) -> None:
        self.evaluation, self.systems, self.select_on = evaluation, systems, select_on
        self.subsets = evaluation.subsets(by) if by else [WHOLE]
        self.lead = evaluation.metrics[0]
        self.has_gold = evaluation.has_gold or not self.lead.needs_trees
        self.halves = [Halves(evaluation, each, runs, sample, True) for each in systems]
        planned = {each: evaluation.outputs(each) for each in systems if select_on is not None}
        # One output leaves nothing to choose from, so it is not worth its fit.
        self.choices = {system: own for system, own in planned.items() if len(own) > 1}

    def tasks(self) -> Iterable[Task[Any]]:
        for halves in self.halves:
            yield from halves.tasks()
            yield from tasks_of(self.choices.get(halves.system, ()))

    def finish(self, results: Results) -> Table:
        evaluation, rows = self.evaluation.with_heads(list(self._have_heads(results))), []
        self.lead = evaluation.metrics[0]
        for halves in self.halves:
            halves.evaluation = evaluation
            head, seen = {"inducer": halves.system.label}, evaluation.provenance(halves.system)
            del seen["scored_on"]
            try:
                own = [row for each in self.subsets for row in self._rows(halves, each, results)]
                rows += [head | row | seen for row in own]
            except InducerError as error:
                rows.append(head | {"error": str(error)})
        notes = notes_on_halves(evaluation, rows) + notes_on_best(self.lead, rows)
        notes += [] if self.has_gold else [_NO_GOLD]
        if (evaluation.train or evaluation.training.relimited) and not evaluation.strings:
            notes += [REFITTED_ON_SAMPLE] if any(each.is_fitted for each in self.halves) else []
        notes += [*notes_of(self.systems), *evaluation.notes]
        about: About = {"metrics": list(evaluation.metric_names)}
        return Table("overfit", rows, evaluation.signature, notes, about)

    def _have_heads(self, results: Results) -> Iterator[bool]:
        """Whether each system gives heads. A study asks its scores, so that one metric leads."""
        for halves in () if self.evaluation.strings else self.halves:
            planned = halves.fits[0] if halves.fits else self.choices.get(halves.system, [])
            planned = self.evaluation.outputs(halves.system) if self.select_on is None else planned
            with suppress(InducerError):
                yield from (each.get(results).parses.heads is not None for each in planned[:1])

    def _rows(self, halves: Halves, subset: Subset, results: Results) -> list[Row]:
        sample = self.evaluation.sample
        is_empty = subset.by == "width" and self.has_gold and not subset.of_spans(sample.gold).total
        if is_empty or not (sentences := len(subset.of_sentences(sample.rows))):
            return []
        row: Row = {**subset.columns, "sentences": sentences, **halves.row(results, subset)}
        notes, choices = [row.pop("gap_note")], [Row()]
        outputs = [planned.get(results) for planned in self.choices.get(halves.system, ())]
        if outputs:
            row["seeds"] = len(outputs)
            if halves.why_none and halves.system.gives_trees and subset is WHOLE:
                row["stability"] = agreements([list(map(halves.items, outputs))]).f1.item()
            try:
                choices = self._choices(outputs, subset) if self.has_gold else choices
            except NotMeasurable as error:
                notes.append(f"no best: {error}")
        elif self.select_on is not None and (self.select_on or not halves.system.config):
            how = "--seeds 5" if halves.system.config else "several, as 'mine=seed*.txt'"
            notes.append(f"one output leaves nothing to choose from: give {how}")
        return [row | each | {"note": "; ".join(filter(None, notes)) or None} for each in choices]

    def _choices(self, outputs: list[Output], subset: Subset) -> list[Row]:
        """The mean of the outputs, and their best as chosen on each number of sentences."""
        lead, seed = self.lead, self.evaluation.seed
        if lead.higher_is_better is None:
            raise NotMeasurable(f"neither end of {lead.columns[lead.key]} is better")
        statistics = [lead.measure(output, subset) for output in outputs]
        row = {lead.key: fmean(float(lead.score(each.sum(axis=0))) for each in statistics)}
        if not self.select_on:
            return [row | best_columns(lead, statistics, seed)]
        return [
            row | {"select_on": size} | best_columns(lead, statistics, seed, size)
            for size in self.select_on
        ]
