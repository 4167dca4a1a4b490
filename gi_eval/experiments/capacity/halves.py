"""The fits on random halves that every measure of overfitting shares, and `memorised` of them."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any

import numpy as np

from gi_eval.data.arrays import Bools
from gi_eval.data.splits import Split
from gi_eval.data.table import Row
from gi_eval.engine.tasks import Results, Task
from gi_eval.engine.training import Train
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.systems import System
from gi_eval.metrics.attachment import as_pairs
from gi_eval.metrics.base import Output
from gi_eval.metrics.subsets import WHOLE, Subset
from gi_eval.rademacher.dependency_trees import DependencyTrees
from gi_eval.rademacher.memorised import Memorised, Run, Scored, Share
from gi_eval.rademacher.structures import Bracketings

_LEAST_SENTENCES = 4
_KEYS = ("memorised_percent", "memorised_percent_low", "memorised_percent_high")


class Halves:
    """One system's runs on `sample`. Each fits on a random half, and then on the rest."""

    def __init__(
        self,
        evaluation: Evaluation,
        system: System,
        runs: int,
        sample: Split,
        with_log_probs: bool = False,
    ) -> None:
        self.evaluation, self.system, self.runs, self.kind = evaluation, system, runs, Memorised()
        self.sample, self._with_log_probs = sample, with_log_probs
        self.why_none = self._why_none()
        system.require_its_gold(sample.corpus)
        fitted = range(runs if system.learns and not self.why_none else 0)
        self.plus = [
            self.kind.plus_half(evaluation.seed, sample.name, len(sample), run) for run in fitted
        ]
        self.fits = [
            (self._fit(plus, "+", run), self._fit(~plus, "-", run))
            for run, plus in enumerate(self.plus, 1)
        ]
        self._scored: list[Scored] = []
        # True for an inducer that gives heads, which is known once it has parsed.
        self.is_of_heads = evaluation.is_of_heads

    @property
    def note(self) -> str | None:
        if self.why_none:
            return self.why_none
        if not self.fits:
            is_known = self.system.config and self.system.config.is_built_in
            return "does not learn" if is_known else "has no fit, so earlier training is not seen"
        return "of heads, not brackets" if self.is_of_heads else None

    def tasks(self) -> Iterable[Task[Any]]:
        return tasks_of(fit for pair in self.fits for fit in pair)

    def scored(self, results: Results) -> list[Scored]:
        """For each run, the trees that the other runs choose, and what it gains on them."""
        if not self._scored:
            runs = [
                Run(plus, one.get(results).parses, other.get(results).parses)
                for plus, (one, other) in zip(self.plus, self.fits, strict=True)
            ]
            if runs:
                self.is_of_heads = any(run.after_plus.heads is not None for run in runs)
            lengths, seed = self.sample.lengths, self.evaluation.seed
            structures = DependencyTrees(lengths) if self.is_of_heads else Bracketings(lengths)
            self._scored = self.kind.of_runs(runs, structures, seed)
            if not runs:
                # What learns nothing parses a sentence alike, whichever half it is given.
                items, _ = structures.best(np.zeros(structures.size), seed)
                nothing = Scored(structures.as_spans(items), np.zeros(len(items), np.int8))
                self._scored = [nothing] * self.runs
        return self._scored

    def share(self, results: Results, subset: Subset = WHOLE) -> Share | None:
        """None where there is no figure, or the subset has no item."""
        if self.why_none:
            return None
        scored = self.scored(results)
        if self.is_of_heads and not subset.has_whole_sentences:
            return None
        if subset.holds:
            scored = [run.keep(subset.holds(run.spans)) for run in scored]
        return Share.of(scored) if any(run.spans.total for run in scored) else None

    def columns(self, share: Share | None, results: Results, subset: Subset = WHOLE) -> Row:
        """The percentage with its interval, and the gap in gold recall from the same fits."""
        if share is None:
            return dict.fromkeys(_KEYS)
        ends = (share.of_runs.value + side * share.margin for side in (0, -1, 1))
        row: Row = {
            key: 100 * min(max(end, -1.0), 1.0) for key, end in zip(_KEYS, ends, strict=True)
        }
        if self.fits:
            row["memorised_of"] = "heads" if self.is_of_heads else "brackets"
        return row | {"memorised_sentences": len(self.sample)} | self._recalls(results, subset)

    def beside(self, results: Results) -> Row:
        """Its columns in a row that is about something else."""
        share = self.share(results)
        row: Row = {"memorised": share and 2 * share.of_runs.value}
        row |= {"memorised_se": share and 2 * share.se, "memorised_runs": share and self.runs}
        return row | self.columns(share, results) | {"memorised_note": self.note}

    def _recalls(self, results: Results, subset: Subset) -> Row:
        if not self.evaluation.has_gold:
            return {}
        heads, lengths = self.sample.heads, self.sample.lengths
        if self.is_of_heads and heads is None:
            return {}
        gold = as_pairs(heads, lengths) if self.is_of_heads else self.sample.gold
        within = subset.holds(gold) if subset.holds else np.ones(gold.total, bool)
        if not within.any():
            return {}
        if not self.fits:
            return {"recall_gap": 0.0}
        seen, unseen = [], []
        for plus, pair in zip(self.plus, self.fits, strict=True):
            one, other = (self._found(fit.get(results)) for fit in pair)
            seen.append(100 * np.where(plus[gold.sentence], one, other)[within].mean())
            unseen.append(100 * np.where(plus[gold.sentence], other, one)[within].mean())
        recalls = {"seen_recall": fmean(seen), "unseen_recall": fmean(unseen)}
        return recalls | {"recall_gap": fmean(seen) - fmean(unseen)}

    def _found(self, output: Output) -> Bools:
        """For each gold arc or bracket, whether the output has it."""
        if not self.is_of_heads:
            return output.match.found
        return np.equal(output.parses.heads, self.sample.heads)  # type: ignore[arg-type]

    def _fit(self, chosen: Bools, sign: str, run: int) -> PlannedOutput:
        """All fits have one seed: a seed for each run would hide what depends on the seed."""
        evaluation, sample, config = self.evaluation, self.sample, self.system.config
        assert config is not None
        half = sample.within(np.flatnonzero(chosen), f"{sign} half of run {run}")
        train = Train(config, evaluation.seeds[0], half, dev=evaluation.training.dev)
        return PlannedOutput.of_fits(sample, [(train, sample)], self._with_log_probs)

    def _why_none(self) -> str | None:
        config = self.system.config
        if not config:
            return f"cannot be refitted: it is {'an average' if self.system.averaged else 'a file'}"
        if not self.system.gives_trees:
            return "it gives no trees"
        if config.saved:
            return "cannot be refitted: it is a saved model; name its inducer instead"
        if config.is_frozen or (config.traits.pretrained and not config.traits.learns):
            return "cannot be refitted: it was trained elsewhere"
        if config.traits.transductive:
            return "no unseen sentence: it trains on what it parses, having no {train} file"
        if np.count_nonzero(self.sample.lengths > 2) < _LEAST_SENTENCES:
            return (
                f"too few sentences: to halve them takes {_LEAST_SENTENCES} of three words or more"
            )
        if not self.runs:
            return "too many sentences for `run`: `gi-eval curve` takes all"
        if self.runs < 2:
            return "too few runs: it takes 2, as each is scored on trees that the others choose"
        return None
