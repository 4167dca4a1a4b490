"""`refit` on strings: fits to random labels, and the bound of a class that holds the results."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from gi_eval.automata.bounds import counting
from gi_eval.automata.bounds.risk import DFA_RADII, complexity_of, radii_of
from gi_eval.automata.bounds.theorems import expected_sum
from gi_eval.automata.core.evaluation import signed_logs
from gi_eval.automata.core.wfa import dfa_of, weights_of
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.engine.tasks import Job, Results, Task
from gi_eval.engine.training import TrainJob
from gi_eval.errors import InputError
from gi_eval.experiments.capacity.measure import Measured, Measurement
from gi_eval.experiments.capacity.settings import ScoreRow, Settings
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import PlannedOutput, tasks_of
from gi_eval.experiments.strings.answers import AnsweredOutput
from gi_eval.experiments.strings.guarantees import DELTA, guarantee
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Text, Training
from gi_eval.inducers.outside.languages import language_of
from gi_eval.metrics.base import Output
from gi_eval.metrics.subsets import Subset
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.montecarlo.signs import Signs
from gi_eval.rademacher.formulas import generalisation_bound

_LARGEST_LOG = 300
# How many symbols the local search may read for one run.
_SEARCH_STEPS = 4_000_000
NOTES = {
    "class_bound": "class bound: the least bound on the score for a class that holds the automaton "
    "of every run, from counting DFAs or from Balle and Mohri. At the ceiling it is vacuous.",
    "values_mean": "Where a row has a score of values, the class bound is a bound on that, and not "
    "on the score of the decisions, which are only the values' signs.",
}


class Run(NamedTuple):
    """σ and h for each string; with an automaton, its f for each string, size and radii."""

    signs: Ints
    decisions: Ints
    values: Floats | None
    states: int
    radii: dict[str, float]


class FitToLabels(Task[Run]):
    """One fit to random labels. A learner that takes none is given the strings with a +."""

    config: InducerConfig
    fits = 1

    def __init__(self, config: InducerConfig, sample: Split, seed: int, run: int) -> None:
        self.config, self.sample, self.seed, self.run = config, sample, seed, run
        self.corpus, self.name = sample.corpus.name, f"refit run {run + 1} on {sample.name}"

    def inputs(self) -> Iterable[str]:
        drawn = repr((self.sample.name, self.seed, self.run))
        return self.config.identity, self._strings.digest, drawn

    @property
    def weight(self) -> float:
        return float(self.sample.lengths.sum()) * self.config.traits.weight

    def job(self) -> Job:
        return partial(_fit_to_signs, self.config, self._strings, self._signs, self.seed)

    def decode(self, stored: Arrays) -> Run:
        states, radii = from_json(stored["class"])
        return Run(self._signs, stored["decisions"], stored.get("values"), states, radii)

    @property
    def _strings(self) -> Strings:
        return self.sample.tokens(self.config.traits.tokens)

    @property
    def _signs(self) -> Ints:
        return Signs(self.seed, ("strings", self.sample.name), len(self.sample)).of_run(self.run)


def _fit_to_signs(
    config: InducerConfig, strings: Strings, signs: Ints, seed: int, _: None
) -> Arrays:
    traits = config.traits
    if "labels" in traits.fit_takes:
        training = Training(Text(strings), seed, labels=signs > 0)
    else:
        training = Training(Text(strings.take(np.flatnonzero(signs > 0))), seed)
    if traits.learns and not len(training.text.tokens):
        # With nothing to learn from, it accepts nothing, and f = 0 is in every class.
        return {"decisions": -np.ones_like(signs), "class": as_json([0, {}])}
    with TrainJob(config, training).model() as model:
        decisions = np.where(language_of(model, traits).accepts(strings), 1, -1).astype(np.int8)
        automaton = model.automaton() if traits.has_automaton else None
    if automaton and (dfa := dfa_of(automaton)) and (dfa.accepts(strings) == (decisions > 0)).all():
        found = as_json([dfa.minimal(strings.vocabulary).states, DFA_RADII])
        return {"decisions": decisions, "values": decisions.astype(float), "class": found}
    if automaton is not None:
        value_signs, logs = signed_logs(automaton.alphabet, weights_of(automaton), strings)
        # Values whose square no float holds have no score, and so no bound.
        if logs.max() < _LARGEST_LOG:
            found = as_json([automaton.states, radii_of(automaton)])
            return {"decisions": decisions, "values": value_signs * np.exp(logs), "class": found}
    return {"decisions": decisions, "class": as_json([automaton.states if automaton else 0, {}])}


class _RunsOnSample(NamedTuple):
    """The runs on one sample, and which of its strings to score."""

    runs: list[Run]
    strings: Strings
    rows: Ints


@dataclass(frozen=True)
class _MeasuredOnLabels(Measured):
    sample: _RunsOnSample
    # For each labelled string, whether a fit to the true labels is wrong: in training, and tested.
    mistakes: tuple[Floats, Floats]
    outputs: list[Output]


class OnLabels(Measurement):
    """The signs are labels of the strings that a learner is trained on."""

    def __init__(
        self, evaluation: Evaluation, entry: ScoreRow, settings: Settings, runs: int
    ) -> None:
        super().__init__(evaluation, entry, settings)
        (system,), self.points = entry.members, evaluation.train or evaluation.sample
        if not (config := system.config):
            raise InputError(
                f"{system.label} is a file, and cannot be refitted to random labels; for an "
                "automaton, use `gi-eval bounds --automaton FILE`, or name a learner with -i"
            )
        if not config.traits.learns_strings:
            raise InputError(
                f"{config.label} learns trees, and has no method accepts(strings); "
                "`gi-eval language` scores it beside learners of strings"
            )
        if not runs and entry.name == "none" and not self.outputs:
            raise InputError(
                "without a Rademacher score there is only accuracy, which needs labels, and these "
                "strings have none; give a named language such as tomita4, or a labelled file"
            )
        self.refits = [
            FitToLabels(config, self.points, evaluation.seed, run) for run in range(runs)
        ]
        self.strings = self.points.tokens(config.traits.tokens)
        fitted = [output for output in self.outputs if isinstance(output, AnsweredOutput)]
        self.trained = [each for output in fitted for each in output.on_training()]
        self.held_out = [output.on(Split.whole(evaluation.corpus)) for output in fitted]

    @cached_property
    def outputs(self) -> list[PlannedOutput]:
        """Without true labels a learner has a score, but no accuracy."""
        has_labels = self.points.labels is not None and self.evaluation.sample.labels is not None
        return self.evaluation.outputs(self.entry.members[0]) if has_labels else []

    @property
    def facts(self) -> Row:
        note = None if self.entry.refits else "does not learn: its fixed score"
        return {"unit": "string", "refitted": self.entry.refits, "note": note}

    def tasks(self) -> Iterable[Task[Any]]:
        return [*super().tasks(), *self.refits, *tasks_of([*self.trained, *self.held_out])]

    def on(self, subset: Subset, results: Results) -> Measured:
        rows = np.flatnonzero(np.isin(self.points.lengths, subset.lengths))
        runs = [results[task] for task in self.refits] if len(rows) else []
        sample = _RunsOnSample(runs, self.strings, rows)
        score = _score([sample], "decisions") if runs else Estimate(0.0)
        accuracy = self.accuracy(self.outputs, subset, results)
        mistakes = (
            _mistakes(self.trained, subset, results),
            _mistakes(self.held_out, subset, results),
        )
        outputs = [output.get(results) for output in self.outputs]
        return _MeasuredOnLabels(len(rows), score, accuracy, {}, sample, mistakes, outputs)

    def pooled(self, repeats: list[Measured]) -> Row:
        measured = [each for each in repeats if isinstance(each, _MeasuredOnLabels)]
        samples = [each.sample for each in measured if each.sample.runs]
        row = _class_columns(samples, self.evaluation.seed) if samples else {}
        trained, held_out = map(np.concatenate, zip(*(m.mistakes for m in measured), strict=True))
        if len(trained):
            row["sample_error"] = float(trained.mean())
        if len(held_out):
            row["heldout_error"] = float(held_out.mean())
            row["test_accuracy"] = 100 * (1 - row["heldout_error"])
        if (delta := self.settings.delta) and samples and len(trained):
            score, n = _score(samples, "decisions").value, len(samples[0].rows)
            row["bound"] = generalisation_bound(row["sample_error"], score, n, delta)
            row["bound_status"] = "indication"
        outputs, test = [o for each in measured for o in each.outputs], self.evaluation.strings
        assert test is not None
        return row | guarantee(outputs, test.tokens, bool(self.settings.by), delta or DELTA)


def _mistakes(outputs: list[PlannedOutput], subset: Subset, results: Results) -> Floats:
    wrong = [np.zeros(0)]
    for output in outputs:
        labels, lengths = output.split.labels, output.split.lengths
        assert labels is not None
        is_wrong = output.get(results).answers["accepts"] != (labels > 0)
        wrong.append(is_wrong[(labels != 0) & np.isin(lengths, subset.lengths)])
    return np.concatenate(wrong)


def _class_columns(samples: list[_RunsOnSample], seed: int) -> Row:
    """The ceiling and the class bound. What depends on the sample is averaged over the runs."""
    runs, shares = [run for each in samples for run in each.runs], [len(s.runs) for s in samples]
    tallies = [StringCounts.of(each.strings.take(each.rows)) for each in samples]
    row: Row = {"ceiling": fmean((2 * expected_sum(t.counts) / t.m for t in tallies), shares)}
    row |= {"alphabet": max(t.k for t in tallies), "L": max(t.L for t in tallies)}
    if not (automata := [run for run in runs if run.states]):
        return row
    row["states"] = states = max(run.states for run in automata)
    if any(run.values is None for run in automata):
        return row
    # The class must hold the automaton of every run.
    names = [name for name in automata[0].radii if all(name in run.radii for run in automata)]
    radii = {name: max(run.radii[name] for run in automata) for name in names}
    bounds = {
        name: 2 * fmean((complexity_of(name, radius, tally, states) for tally in tallies), shares)
        for name, radius in radii.items()
    }
    bound = bounds[name := min(bounds, key=bounds.__getitem__)]
    row |= {"class": "A" if name.startswith("A") else name, "radius": radii[name]}
    row["class_bound"] = bound if bound < math.inf else None
    row["vacuous"] = bound >= row["ceiling"] * (1 - 1e-12)
    if "DFA" in bounds:
        row |= {"counting_bound": bounds["DFA"], "paper_bound": bounds["A_1"]}
        row |= _dfa_complexity(samples, tallies, states, seed) if name == "DFA" else {}
    if all(np.array_equal(run.values, run.decisions) for run in runs):  # type: ignore[arg-type]
        return row | {"bound_of": "decisions"}
    values = _score(samples, "values")
    return row | {"bound_of": "values", "values_mean": values.value, "values_se": values.se}


def _dfa_complexity(
    samples: list[_RunsOnSample], tallies: list[StringCounts], states: int, seed: int
) -> Row:
    """The score of the best DFA of that size on the signs of each run, or a lower estimate."""
    pairs, scores = list(zip(samples, tallies, strict=True)), []
    is_exact = all(counting.can_enumerate(tally, states, len(s.runs)) for s, tally in pairs)
    for (runs, _, rows), tally in pairs:
        z = np.column_stack([tally.sums(run.signs[rows].astype(float)) for run in runs])
        if is_exact:
            best = counting.enumerated_suprema(tally.strings, states, z)
        else:
            best = counting.searched_suprema(
                tally.strings, states, z, _SEARCH_STEPS * len(runs), seed
            )
        # The learner's own DFA is in the class too.
        own = [abs(np.sum((run.signs * run.decisions)[rows])) for run in runs]
        scores += (2 * np.maximum(best, own) / tally.m).tolist()
    result = "enumeration" if is_exact else "lower-estimate"
    return {"class_complexity": fmean(scores), "class_complexity_from": result}


def _score(samples: list[_RunsOnSample], of: str) -> Estimate:
    """|(2/n) Σ σ_i h(x_i)|, where h is the decisions or the values."""
    return Estimate.mean_of(
        [
            0.0 if (h := getattr(run, of)) is None else 2 * abs(np.mean((run.signs * h)[each.rows]))
            for each in samples
            for run in each.runs
        ]
    )
