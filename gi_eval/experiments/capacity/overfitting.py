"""The command `overfit`: gaps and stability over random halves, and optimism in choosing a seed."""

import math
from collections.abc import Iterable, Sequence
from math import isfinite
from statistics import fmean
from typing import Any

import numpy as np

from gi_eval.data.arrays import Bools
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.spans import Spans
from gi_eval.data.table import About, Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.engine.training import Train
from gi_eval.errors import InputError, require_choice, require_count
from gi_eval.experiments.capacity.halves import Halves
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import open_experiment
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.systems import System, notes_of
from gi_eval.loading.load import Source
from gi_eval.metrics.agreement import agreements
from gi_eval.metrics.attachment import as_pairs
from gi_eval.metrics.base import NotMeasurable, Output
from gi_eval.metrics.likelihood import Likelihood
from gi_eval.metrics.matching import Counts, Match, f1
from gi_eval.metrics.subsets import WHOLE
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.options.capacity import OverfitOptions
from gi_eval.rademacher.memorised import Memorised
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import stream

DRAWS = 1_000
_NOTE = (
    "Each split fits on a random half, and on the other. gap: F1 on the sentences that a fit saw, "
    "less that on the same sentences unseen. stability: F1 between two fits, on the sentences that "
    "neither saw. Intervals are 95% t intervals for the mean over splits of this corpus."
)
_NOTES = {
    "memorised": f"{Memorised.explanation} It takes one run for each split.",
    "log_loss_gap": (
        "log loss gap: bits a token on the held-out sentences less those on the fitted ones. It "
        "includes the cost of words that the fit never saw."
    ),
    "selection_optimism": (
        "selection optimism: choose the best seed on a few random sentences; this is its F1 there "
        f"less its F1 on the rest, over {DRAWS:,} such choices. Its interval covers those "
        "draws only."
    ),
}


def overfit(
    corpus: Corpus | Source, inducers: object, predictions: object, options: OverfitOptions
) -> Table:
    evaluation, systems = open_experiment(corpus, inducers, predictions, options, needs_trees=False)
    select_on = options["select_on"]
    if "select_on" not in options:
        select_on = min(select_on, len(evaluation.sample) // 2)
    return execute(Overfitting(evaluation, systems, options["splits"], select_on), options)


class Overfitting:
    def __init__(
        self, evaluation: Evaluation, systems: list[System], splits: int, select_on: int
    ) -> None:
        require_count("--splits", splits, 2, limits.FITS)
        self.evaluation, corpus = evaluation, evaluation.corpus
        if len(corpus) < 3:
            raise InputError(
                f"overfit needs at least 3 sentences, and {corpus.name} has {len(corpus)}"
            )
        for system in systems:
            system.require_its_gold(corpus)
        self.halves = {
            each: Halves(evaluation, each, splits, evaluation.sample, _has_log_prob(each))
            for each in systems
        }
        # Seeds or files to choose among. A single seed would cost a fit and tell nothing.
        self.seeds = {
            system: evaluation.outputs(system)
            for system in systems
            if not system.config or system.config.saved or len(evaluation.seeds) > 1
        }
        if self.seeds and select_on >= len(corpus):
            raise InputError(f"--select-on must be less than the {len(corpus):,} sentences")
        self.systems, self.select_on = systems, select_on
        require_choice("--metric", ",".join(evaluation.metric_names), ("f1", "attachment"))
        self.key = evaluation.metrics[0].key
        self.has_gold = (
            corpus.heads is not None if evaluation.is_of_heads else corpus.source.has_trees
        )

    def tasks(self) -> Iterable[Task[Any]]:
        for system, halves in self.halves.items():
            yield from tasks_of([*self.seeds.get(system, ()), *self._fixed(system)])
            yield from halves.tasks()

    def _fixed(self, system: System) -> list[PlannedOutput]:
        """The one output of an inducer that learns nothing; it stands for a fit on any half."""
        config, sample = system.config, self.evaluation.sample
        if not config or config.saved or system.learns:
            return []
        return [
            PlannedOutput.of_fits(sample, [(Train(config, self.evaluation.seed, sample), sample)])
        ]

    def finish(self, results: Results) -> Table:
        evaluation, rows, notes = (
            self.evaluation,
            [],
            [_NOTE] if any(s.config for s in self.systems) else [],
        )
        if evaluation.is_of_heads:
            notes.append("These figures are of heads: read directed attachment for F1.")
        if not self.has_gold:
            gold, gap = ("heads", "gap") if evaluation.is_of_heads else ("trees", "F1 gap")
            notes.append(
                f"There are no gold {gold}, so there is no {gap} and no selection optimism."
            )
        for system in self.systems:
            halves = self.halves[system]
            row = {"inducer": system.label, "splits": None if halves.why_none else halves.runs}
            row |= {"sentences": len(evaluation.corpus)}
            try:
                row |= self._of_splits(halves, results)
                row |= self._of_seeds(system, results) if system in self.seeds else {}
            except NotMeasurable as error:
                raise InputError(f"--metric attachment of {system.label}: {error}") from None
            row |= halves.beside(results)
            if halves.why_none:
                notes.append(f"{system.label} has no gap and no memorised: {halves.why_none}.")
            seen = evaluation.provenance(system)
            rows.append(row | {key: value for key, value in seen.items() if key != "scored_on"})
        notes += [note for key, note in _NOTES.items() if any(r.get(key) is not None for r in rows)]
        said = [*map(Note.on_column, notes), *notes_of(self.systems), *evaluation.notes]
        about: About = {"metrics": list(evaluation.metric_names)}
        return Table("overfit", rows, evaluation.signature, said, about)

    def _of_splits(self, halves: Halves, results: Results) -> Row:
        runs = [
            (plus, one.get(results), other.get(results))
            for plus, (one, other) in zip(halves.plus, halves.fits, strict=True)
        ]
        for output in self._fixed(halves.system):
            nobody = np.zeros(len(halves.sample), bool)
            runs = [(nobody, output.get(results), output.get(results))] * halves.runs
        splits = [self._measures(*run, *runs[place - 1]) for place, run in enumerate(runs)]
        return _summary(splits, self.key)

    def _of_seeds(self, system: System, results: Results) -> Row:
        outputs = [planned.get(results) for planned in self.seeds[system]]
        row: Row = {"seeds": len(outputs)}
        if not system.config or system.config.saved:
            if len(outputs) > 1:
                row["stability"] = agreements([list(map(self._items, outputs))]).f1.item()
            how = ", as in 'mine=seed*.txt'" if system.predictions else ""
            row["note"] = "cannot be refitted, so there is no gap; stability " + (
                "is F1 between its seeds" if len(outputs) > 1 else f"needs several seeds{how}"
            )
        if self.has_gold:
            counts = list(map(self._counts, outputs))
            found = selection_optimism(counts, self.select_on, self.evaluation.seed)
            row |= {"select_on": self.select_on} | _interval("selection_optimism", found)
        return row

    def _measures(
        self, plus: Bools, one: Output, other: Output, earlier: Bools, *before: Output
    ) -> dict[str, float]:
        """One split's figures. Its stability is against the fits of the split before it."""
        matched = brackets = 0
        for seen, output in ((plus, one), (~plus, other)):
            for also_seen, rival in zip((earlier, ~earlier), before, strict=True):
                rows = np.flatnonzero(~seen & ~also_seen)
                own, theirs = (self._items(each).take(rows) for each in (output, rival))
                counts = Match.of(own, theirs).counts()
                matched, brackets = matched + counts.matched.sum(), brackets + counts.brackets.sum()
        found = {"stability": float(f1(np.array(matched), np.array(brackets)))}
        measured = {self.key: self.evaluation.metrics[0]} if self.has_gold else {}
        if one.log_probs is not None:
            measured["log_loss"] = Likelihood()
        for key, metric in measured.items():
            try:
                of_one, of_other = (metric.measure(each, WHOLE) for each in (one, other))
            except NotMeasurable:
                if key == self.key:
                    raise
                return found | {"log_loss_gap": math.inf}
            for name, first in (("train", plus), ("heldout", ~plus)):
                totals = of_one[first].sum(axis=0) + of_other[~first].sum(axis=0)
                found[f"{name}_{key}"] = float(metric.score(totals))
            excess = found[f"train_{key}"] - found[f"heldout_{key}"]
            found |= {"gap": excess} if key == self.key else {"log_loss_gap": -excess}
        return found

    def _items(self, output: Output) -> Spans:
        """Its brackets, or its arcs in a form whose F1 is directed attachment."""
        if self.evaluation.is_of_heads:
            return as_pairs(output.parses.heads, output.split.lengths)
        return output.spans

    def _counts(self, output: Output) -> Counts:
        if not self.evaluation.is_of_heads:
            return output.match.counts()
        gold = as_pairs(output.split.heads, output.split.lengths)
        return Match.of(gold, self._items(output)).counts()


def _has_log_prob(system: System) -> bool:
    return bool(system.traits and system.traits.has_log_prob)


def _summary(splits: list[dict[str, float]], score: str) -> Row:
    row: Row = {}
    for key in (f"train_{score}", f"heldout_{score}", "gap", "stability"):
        values = [split[key] for split in splits if key in split]
        found = Estimate.mean_of(values) if values else None
        row |= _interval(key, found) if score not in key else {key: found and found.value}
    if row["stability_low"] is not None:
        row["stability_low"] = max(row["stability_low"], 0.0)
        row["stability_high"] = min(row["stability_high"], 100.0)
    if any("log_loss_gap" in split for split in splits):
        if not all(isfinite(split["log_loss_gap"]) for split in splits):
            return row | {"note": "no log loss gap: log_prob gave a sentence probability 0"}
        row |= {
            key: fmean(s[key] for s in splits) for key in ("train_log_loss", "heldout_log_loss")
        }
        row |= _interval("log_loss_gap", Estimate.mean_of([s["log_loss_gap"] for s in splits]))
    return row


def _interval(key: str, found: Estimate | None) -> Row:
    """The mean, and its 95% t interval."""
    from scipy.special import stdtrit

    if found is None or found.se is None:
        return dict.fromkeys((key, f"{key}_low", f"{key}_high"))
    margin = float(stdtrit(found.runs - 1, 0.975)) * found.se
    return {
        key: found.value,
        f"{key}_low": found.value - margin,
        f"{key}_high": found.value + margin,
    }


def selection_optimism(outputs: Sequence[Counts], select_on: int, seed: int) -> Estimate:
    """F1 of the best output on `select_on` random sentences, less its F1 on all the others.

    Outputs that tie are averaged, so their order does not matter.
    """
    counts = np.array([[each.matched, each.brackets] for each in outputs]).transpose(2, 1, 0)
    totals, random, excess = counts.sum(axis=0), stream(seed, "selection"), []
    for _ in range(DRAWS):
        chosen = counts[random.choice(len(counts), select_on, replace=False)].sum(axis=0)
        there, elsewhere = f1(*chosen), f1(*(totals - chosen))
        excess.append((there - elsewhere)[there == there.max()].mean())
    return Estimate.mean_of(excess)
