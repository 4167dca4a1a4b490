"""The command `overfit`: gaps and stability over random splits, and optimism in choosing a seed."""

import math
from collections.abc import Iterable, Sequence
from math import isfinite
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.spans import Spans
from gi_eval.data.table import About, Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InducerError, InputError, require_choice, require_count
from gi_eval.experiments.capacity.halves import Halves
from gi_eval.experiments.evaluation import Evaluation, open_experiment
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.systems import System, notes_of
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading.load import Source
from gi_eval.metrics.agreement import agreements
from gi_eval.metrics.attachment import as_pairs
from gi_eval.metrics.base import NotMeasurable, Output
from gi_eval.metrics.likelihood import Likelihood
from gi_eval.metrics.matching import Counts, Match, f1
from gi_eval.metrics.subsets import Subset
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.options.capacity import OverfitOptions
from gi_eval.rademacher.memorised import Memorised
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import derive, stream

DRAWS = 1_000
_NOTE = (
    "Each split has two training thirds and a held-out third. gap: F1 on the fitted sentences less "
    "F1 on the held-out ones. stability: F1 between the two fits on the held-out ones. Intervals "
    "are 95% t intervals for the mean over splits of this corpus."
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


class _TwoFits(NamedTuple):
    """The fits of one split. Each parses its own third and the third that is `held` out."""

    fits: list[PlannedOutput]
    held: Ints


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
        self.splits = {
            system: [self._two_fits(system.config, number) for number in range(splits)]
            for system in systems
            if system.config and not system.config.saved
        }
        # Seeds or files to choose among. A single seed would cost a fit and tell nothing.
        self.seeds = {
            system: evaluation.outputs(system)
            for system in systems
            if system not in self.splits or len(evaluation.seeds) > 1
        }
        if self.seeds and select_on >= len(corpus):
            raise InputError(f"--select-on must be less than the {len(corpus):,} sentences")
        self.systems, self.select_on = systems, select_on
        require_choice("--metric", ",".join(evaluation.metric_names), ("f1", "attachment"))
        self.key = evaluation.metrics[0].key
        self.has_gold = (
            corpus.heads is not None if evaluation.is_of_heads else corpus.source.has_trees
        )
        self.halves = {
            each: Halves(evaluation, each, splits, evaluation.sample) for each in systems
        }

    def tasks(self) -> Iterable[Task[Any]]:
        fits = [fit for splits in self.splits.values() for s in splits for fit in s.fits]
        yield from tasks_of([*fits, *(each for seeds in self.seeds.values() for each in seeds)])
        for halves in self.halves.values():
            yield from halves.tasks()

    def finish(self, results: Results) -> Table:
        evaluation, rows, notes = self.evaluation, [], [_NOTE] * bool(self.splits)
        if evaluation.is_of_heads:
            notes.append("These figures are of heads: read directed attachment for F1.")
        if not self.has_gold:
            gold, gap = ("heads", "gap") if evaluation.is_of_heads else ("trees", "F1 gap")
            notes.append(
                f"There are no gold {gold}, so there is no {gap} and no selection optimism."
            )
        for system in self.systems:
            splits = self.splits.get(system, [])
            row = {"inducer": system.label, "splits": len(splits) or None}
            row |= {"sentences": len(evaluation.corpus)}
            try:
                row |= self._of_splits(splits, results)
                row |= self._of_seeds(system, results) if system in self.seeds else {}
            except NotMeasurable as error:
                raise InputError(f"--metric attachment of {system.label}: {error}") from None
            halves = self.halves[system]
            row |= halves.beside(results)
            if halves.why_none:
                notes.append(f"{system.label} has no memorised: {halves.why_none}.")
            seen = evaluation.provenance(system)
            rows.append(row | {key: value for key, value in seen.items() if key != "scored_on"})
            if system.traits and system.traits.transductive:
                notes.append(
                    f"{system.label} has no {{train}} file, so it saw the held-out words too; "
                    "its gap is understated and its stability overstated."
                )
        notes += [note for key, note in _NOTES.items() if any(r.get(key) is not None for r in rows)]
        notes += [*notes_of(self.systems), *evaluation.notes]
        about: About = {"metrics": list(evaluation.metric_names)}
        return Table("overfit", rows, evaluation.signature, notes, about)

    def _of_splits(self, splits: list[_TwoFits], results: Results) -> Row:
        """The columns of the splits. If `log_prob` fails, only the log loss is left out."""
        try:
            return _summary([self._measures(split, results) for split in splits], self.key)
        except InducerError as error:
            for fit in (fit for split in splits for fit in split.fits):
                fit.log_probs, fit.known = [], None
            row = _summary([self._measures(split, results) for split in splits], self.key)
            return row | {"note": f"no log loss gap: {error}"}

    def _of_seeds(self, system: System, results: Results) -> Row:
        outputs = [planned.get(results) for planned in self.seeds[system]]
        row: Row = {"seeds": len(outputs)}
        if system not in self.splits:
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

    def _two_fits(self, config: InducerConfig, number: int) -> _TwoFits:
        whole, seed = self.evaluation.sample, self.evaluation.seed
        *thirds, held = map(np.sort, np.array_split(whole.shuffled(seed, "overfit", number), 3))
        fits = [
            self.evaluation.fit(
                config,
                derive(seed, "overfit", number, side),
                whole.within(third, f"third {side + 1} of split {number + 1}"),
                whole.within(np.union1d(third, held), "that and the held-out third"),
                with_log_probs=config.traits.has_log_prob,
            )
            for side, third in enumerate(thirds)
        ]
        for task in (task for fit in fits for task in fit.log_probs):
            task.is_optional = True
        return _TwoFits(fits, whole.rows[held])

    def _measures(self, split: _TwoFits, results: Results) -> dict[str, float]:
        outputs = [fit.get(results) for fit in split.fits]
        unseen = [np.isin(output.split.rows, split.held) for output in outputs]
        pairs = list(zip(outputs, unseen, strict=True))
        one, other = (self._items(output).take(np.flatnonzero(u)) for output, u in pairs)
        found = {"stability": Match.of(one, other).counts().f1}
        if self.has_gold:
            counts = [(self._counts(output), u) for output, u in pairs]
            train = found[f"train_{self.key}"] = fmean(c.take(~u).f1 for c, u in counts)
            heldout = found[f"heldout_{self.key}"] = fmean(c.take(u).f1 for c, u in counts)
            found["gap"] = train - heldout
        if outputs[0].log_probs is not None:
            found["train_log_loss"] = fmean(_log_loss(output, ~u) for output, u in pairs)
            found["heldout_log_loss"] = fmean(_log_loss(output, u) for output, u in pairs)
            found["log_loss_gap"] = found["heldout_log_loss"] - found["train_log_loss"]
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


def _log_loss(output: Output, chosen: Bools) -> float:
    try:
        return Likelihood().values(output, Subset({}, sentences=chosen))["log_loss"]
    except NotMeasurable:
        return math.inf


def _summary(splits: list[dict[str, float]], score: str) -> Row:
    row: Row = {}
    for key in (f"train_{score}", f"heldout_{score}", "gap", "stability"):
        values = [split[key] for split in splits if key in split]
        found = Estimate.mean_of(values) if values else None
        row |= _interval(key, found) if score not in key else {key: found and found.value}
    if row["stability_low"] is not None:
        row["stability_low"] = max(row["stability_low"], 0.0)
        row["stability_high"] = min(row["stability_high"], 100.0)
    if splits and "log_loss_gap" in splits[0]:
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
