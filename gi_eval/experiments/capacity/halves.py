"""The fits on random halves, and every measure of overfitting that is taken from them."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean
from typing import Any, ClassVar

import numpy as np

from gi_eval.automata.languages.questions import Questions
from gi_eval.data.arrays import Bools, Floats
from gi_eval.data.notes import Note
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.table import Row
from gi_eval.engine.tasks import CodeLength, Results, SpeltLogProb, Task
from gi_eval.engine.training import Train
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.systems import System
from gi_eval.metrics.attachment import as_pairs
from gi_eval.metrics.base import Metric, NotMeasurable, Output
from gi_eval.metrics.brackets import F1
from gi_eval.metrics.likelihood import Likelihood
from gi_eval.metrics.matching import Match
from gi_eval.metrics.registry import score_name
from gi_eval.metrics.significance import interval
from gi_eval.metrics.subsets import WHOLE, Subset
from gi_eval.rademacher.dependency_trees import DependencyTrees
from gi_eval.rademacher.memorised import Memorised, Run, Scored, Share
from gi_eval.rademacher.structures import Bracketings

_LEAST_SENTENCES = 4


def _with_ends(key: str) -> tuple[str, str, str]:
    return key, f"{key}_low", f"{key}_high"


class Gap(Metric):
    """How much better a metric is on seen sentences. A row is its statistics seen, then unseen."""

    columns: ClassVar = {"gap": "gap"}
    limits = (None, None)

    def __init__(self, metric: Metric) -> None:
        self.metric = metric

    def statistics(self, output: Output, subset: Subset) -> Floats:
        raise NotMeasurable("it takes two fits")

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        seen, unseen = map(self.metric.score, np.split(totals, 2, axis=-1))
        gap = unseen - seen if self.metric.higher_is_better is False else seen - unseen
        return {"gap": gap, "train": seen, "heldout": unseen}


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
        self.sample = sample
        has_log_prob = bool(system.traits and system.traits.has_log_prob)
        self._with_log_probs = has_log_prob and (with_log_probs or self.lead.needs_log_prob)
        self.why_none = self._why_none()
        if not evaluation.strings:
            system.require_its_gold(sample.corpus)
        config, test = system.config, evaluation.strings
        learns = test.needs_training(config, True) if test and config else system.learns
        self.is_fitted = learns and not self.why_none
        # Each seed needs two runs, as `memorised` scores one on the trees of another.
        seeds = evaluation.seeds[: runs // 2 if self.is_fitted else 1]
        self.seeds = [] if self.why_none else [seeds[run % len(seeds)] for run in range(runs)]
        self.plus = [
            self.kind.plus_half(evaluation.seed, sample.name, len(sample), run)
            for run in range(len(self.seeds))
        ]
        if self.is_fitted:
            self.fits = list(map(self._fits_of_run, range(runs)))
        else:
            # What learns nothing answers alike, whichever half it is given.
            self.fits = [(self._fit(sample, seeds[0]),) * 2] * runs if self.seeds else []
        self._scored: list[Scored] = []
        # True for an inducer that gives heads, which is known once it has parsed.
        self.is_of_heads = evaluation.is_of_heads

    @property
    def lead(self) -> Metric:
        return self.evaluation.metrics[0]

    @property
    def note(self) -> str | None:
        if self.why_none:
            return self.why_none
        if not self.is_fitted:
            is_known = self.system.config and self.system.config.is_built_in
            return "does not learn" if is_known else "has no fit, so earlier training is not seen"
        is_unasked = self.is_of_heads and not self.evaluation.is_of_heads
        return "memorised is of heads, not brackets" if is_unasked else None

    def tasks(self) -> Iterable[Task[Any]]:
        return tasks_of(dict.fromkeys(fit for pair in self.fits for fit in pair))

    def row(self, results: Results, subset: Subset = WHOLE) -> Row:
        """Every measure. `gap_note` says why one is missing, or how to read them."""
        measures = ("gap", "stability", "memorised_percent")
        row: Row = {key: None for measure in measures for key in _with_ends(measure)}
        if self.why_none:
            return row | {"gap_note": self.note}
        pairs = [(one.get(results), other.get(results)) for one, other in self.fits]
        measured, reasons = {"gap": self.lead} if self._has_gold else {}, []
        has_likelihood = self._with_log_probs and not self.evaluation.strings
        if has_likelihood and not self.lead.needs_log_prob and subset.by in (None, "length"):
            measured["log_loss_gap"] = Likelihood()
        for key, metric in measured.items():
            try:
                row |= self._gap(key, metric, pairs, subset)
            except NotMeasurable as error:
                reasons.append(f"no {key.replace('_', ' ')}: {error}")
        row |= {"gap_runs": self.runs, "gap_sentences": len(self.sample)}
        row |= self._stability(pairs, subset) | self._memorised(results, subset)
        if row["gap"] is not None and row["gap_low"] is None:
            reasons.append("too few sentences for an interval")
            row |= dict.fromkeys(_with_ends("memorised_percent")[1:])
        return row | {"gap_note": "; ".join(filter(None, [*reasons, self.note])) or None}

    def scored(self, results: Results) -> list[Scored]:
        """For each run, the trees that the other runs choose, and what it gains on them."""
        if not self._scored:
            runs = [
                Run(plus, one.get(results).parses, other.get(results).parses, seed)
                for plus, (one, other), seed in zip(self.plus, self.fits, self.seeds, strict=True)
            ]
            self.is_of_heads = any(run.after_plus.heads is not None for run in runs)
            lengths, seed = self.sample.lengths, self.evaluation.seed
            structures = DependencyTrees(lengths) if self.is_of_heads else Bracketings(lengths)
            if self.is_fitted:
                self._scored = self.kind.of_runs(runs, structures, seed)
            else:
                items, _ = structures.best(np.zeros(structures.size), seed)
                nothing = Scored(structures.as_spans(items), np.zeros(len(items), np.int8))
                self._scored = [nothing] * self.runs
        return self._scored

    def share(self, results: Results, subset: Subset = WHOLE) -> Share | None:
        """The share that is memorised. None where there is none, or the subset has no item."""
        has_trees = self.system.gives_trees and not self.evaluation.strings
        if self.why_none or not has_trees or subset.by not in (None, "length", "width"):
            return None
        scored = self.scored(results)
        if self.is_of_heads and not subset.has_whole_sentences:
            return None
        if subset.holds:
            scored = [run.keep(subset.holds(run.spans)) for run in scored]
        return Share.of(scored, self.seeds) if any(run.spans.total for run in scored) else None

    @property
    def _has_gold(self) -> bool:
        return self.sample.corpus.source.has_trees or not self.lead.needs_trees

    def _gap(
        self, key: str, metric: Metric, pairs: list[tuple[Output, Output]], subset: Subset
    ) -> Row:
        runs = []
        for plus, pair in zip(self.plus, pairs, strict=True):
            one, other = (metric.measure(output, subset) for output in pair)
            is_plus = subset.of_sentences(plus)[:, None]
            runs.append(np.where(is_plus, np.hstack([one, other]), np.hstack([other, one])))
        if not np.any(runs):
            raise NotMeasurable("there is nothing to score")
        gap, draws = Gap(metric), self._independent(runs)
        scores = gap.aggregate(np.sum(draws, axis=1))
        row = {f"{side}_{metric.key}": fmean(scores[side]) for side in ("train", "heldout")}
        figures = fmean(scores["gap"]), *interval(gap, draws, self.evaluation.seed)
        merges = metric.needs_log_prob and self.system.traits and self.system.traits.unknown_words
        if merges and self.evaluation.strings and (figures[2] or 0) < 0:
            raise NotMeasurable("new words cost only their class; --metric compression spells them")
        return dict(zip(_with_ends(key), figures, strict=True)) | row

    def _independent(self, runs: list[Floats]) -> list[Floats]:
        """The statistics of each run or, where there are several seeds, of each seed's runs."""
        seeds = np.array(self.seeds)
        if len(distinct := np.unique(seeds)) == 1:
            return runs
        return [np.array(runs)[seeds == seed].mean(axis=0) for seed in distinct]

    def _stability(self, pairs: list[tuple[Output, Output]], subset: Subset) -> Row:
        """How far each run agrees with the one before, in the fits that did not see a sentence."""
        answers = (
            "accepts" in pairs[0][0].answers if self.evaluation.strings else self.system.gives_trees
        )
        if not answers or subset.by not in (None, "length", "width"):
            return {}
        unseen = [self._unseen(plus, *pair) for plus, pair in zip(self.plus, pairs, strict=True)]
        before = [unseen[-1], *unseen[:-1]]
        counts = (subset.counts(Match.of(*both)) for both in zip(unseen, before, strict=True))
        runs = [np.stack([each.matched, each.brackets], axis=1).astype(float) for each in counts]
        if not np.any(runs):
            return {}
        mean = fmean(F1().score(np.sum(runs, axis=1)))
        ends = interval(F1(), runs, self.evaluation.seed)
        return dict(zip(_with_ends("stability"), (mean, *ends), strict=True))

    def _unseen(self, plus: Bools, one: Output, other: Output) -> Spans:
        """Each sentence's items, from the fit that did not see it."""
        both = Spans.concat([self.items(one), self.items(other)])
        return both.take(np.arange(len(plus)) + len(plus) * plus)

    def items(self, output: Output) -> Spans:
        """Its brackets; or its arcs or decisions, in a form whose F1 is the share that agree."""
        if self.evaluation.strings:
            accepts = output.answers["accepts"].astype(np.int32)
            return as_pairs(accepts, np.ones_like(accepts))
        if self.evaluation.is_of_heads and output.parses.heads is not None:
            return as_pairs(output.parses.heads, output.split.lengths)
        return output.spans

    def _memorised(self, results: Results, subset: Subset) -> Row:
        if (share := self.share(results, subset)) is None:
            return {}
        ends = (share.of_runs.value + side * share.margin for side in (0, -1, 1))
        shares = (100 * min(max(end, -1.0), 1.0) for end in ends)
        row: Row = dict(zip(_with_ends("memorised_percent"), shares, strict=True))
        if self.is_fitted:
            row["memorised_of"] = "heads" if self.is_of_heads else "brackets"
        return row

    def _fits_of_run(self, run: int) -> tuple[PlannedOutput, PlannedOutput]:
        one, other = (
            self.sample.within(np.flatnonzero(chosen), f"{sign} half of run {run + 1}")
            for sign, chosen in (("+", self.plus[run]), ("-", ~self.plus[run]))
        )
        return self._fit(one, self.seeds[run]), self._fit(other, self.seeds[run])

    def _fit(self, half: Split, seed: int) -> PlannedOutput:
        """What a fit on `half` says of the whole sample."""
        sample, config = self.sample, self.system.config
        assert config is not None
        dev = self.evaluation.training.dev if self.is_fitted else None
        if test := self.evaluation.strings:
            # A target's values are for the test strings, and no gap needs them.
            questions = Questions(values=self.lead.needs_log_prob)
            test = replace(test, questions=questions, target_logs=None, target_digest="")
            return test.of_fits(config, seed, sample, [(half, sample)], dev)
        train = Train(config, seed, half, dev=dev)
        output = PlannedOutput.of_fits(sample, [(train, sample)], self._with_log_probs)
        if output.log_probs and config.is_built_in and config.traits.unknown_words:
            # A class costs less than a rare word, so unseen text would look the likelier.
            output.log_probs = [SpeltLogProb(train, sample)]
        if self.lead.needs_text_bits and config.traits.models_text:
            output.code_lengths.append(CodeLength(train, sample, half))
        return output

    def _why_none(self) -> str | None:
        config, lead, strings = self.system.config, self.lead, self.evaluation.strings
        if not config:
            return f"cannot be refitted: it is {'an average' if self.system.averaged else 'a file'}"
        has_text_bits = lead.needs_text_bits and config.traits.models_text
        if not (self.system.gives_trees or strings or self._with_log_probs or has_text_bits):
            return "it gives no trees"
        if config.saved:
            return "cannot be refitted: it is a saved model; name its inducer instead"
        if config.is_frozen or (config.traits.pretrained and not config.traits.learns):
            return "cannot be refitted: it was trained elsewhere"
        if config.traits.transductive:
            return "no unseen sentence: it trains on what it parses, having no {train} file"
        if lead.needs_answers and (lead.key != "accuracy" or self.sample.labels is None):
            return "no gap: on strings it takes labels to train on, or --metric likelihood"
        if np.count_nonzero(self.sample.lengths > (-1 if strings else 2)) < _LEAST_SENTENCES:
            which = "" if strings else " of three words or more"
            return f"too few sentences: to halve them takes {_LEAST_SENTENCES}{which}"
        if not self.runs:
            return "too many sentences for `run`: `gi-eval curve` takes all"
        if self.runs < 2:
            return "too few runs: it takes 2, as each is scored on trees that the others choose"
        return None


def notes_on_halves(evaluation: Evaluation, rows: list[Row]) -> list[Note]:
    """What the measures in these rows are, and how many runs and sentences gave them."""
    measured = [row for row in rows if row.get("gap_runs")]
    if not measured:
        return []
    counts = {row["gap_sentences"] for row in measured}
    items, score = (
        "strings" if evaluation.strings else "sentences",
        score_name(evaluation.metrics[0]),
    )
    how = " random" if max(counts) < len(evaluation.sample) and not evaluation.strings else ""
    sample = f"{max(counts):,}{how} {items}" if len(counts) == 1 else "each sample"
    runs = f"{measured[0]['gap_runs']} runs on halves of {sample}"
    texts = {
        "gap": f"gap: how much better {score} is on the {items} that a fit saw than on the same "
        f"ones unseen, over {runs}.",
        "log_loss_gap": "log loss gap: bits a token on unseen sentences less those on seen ones.",
        "stability": f"stability: how far two fits agree on {items} that neither saw.",
        "memorised_percent": f"memorised % is from {runs}.",
    }
    return [
        Note.on_column(text, key.removesuffix("_percent"))
        for key, text in [*texts.items(), ("memorised_percent", Memorised.explanation)]
        if any(row.get(key) is not None for row in measured)
    ]
