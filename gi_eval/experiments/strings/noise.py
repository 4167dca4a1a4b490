"""Fitting a learner of strings to random labels, and the scores and bounds of such runs."""

import math
from collections.abc import Iterable
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from gi_eval.automata.bounds.risk import complexity_of, radii_of, with_signs
from gi_eval.automata.bounds.theorems import expected_sum
from gi_eval.automata.core.evaluation import signed_logs
from gi_eval.automata.core.wfa import weights_of
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.engine.tasks import Job, Task
from gi_eval.engine.training import TrainJob
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Text, Training
from gi_eval.inducers.outside.languages import language_of
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.montecarlo.signs import Signs
from gi_eval.rademacher.formulas import chance

_LARGEST_LOG = 300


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
    def seconds(self) -> float:
        return self.config.traits.fit_cost.of(self.sample.lengths)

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
    if automaton is not None:
        signed = with_signs(automaton, strings.vocabulary)
        value_signs, logs = signed_logs(signed.alphabet, weights_of(signed), strings)
        # Values whose square no float holds have no score, and so no bound.
        if logs.max() < _LARGEST_LOG:
            values = value_signs * np.exp(logs)
            is_dfa = signed.weight_norm(1) == 1 and np.array_equal(values, decisions)
            found = as_json([signed.states, radii_of(signed, is_dfa)])
            return {"decisions": decisions, "values": values, "class": found}
    return {"decisions": decisions, "class": as_json([automaton.states if automaton else 0, {}])}


class Draws(NamedTuple):
    """The runs on one sample, and which of its strings to score."""

    runs: list[Run]
    strings: Strings
    rows: Ints


def score_columns(samples: list[Draws]) -> Row:
    """The score over all runs. What depends on the sample alone is averaged over the runs too."""
    runs, shares = [run for each in samples for run in each.runs], [len(s.runs) for s in samples]
    tallies = [StringCounts.of(each.strings.take(each.rows)) for each in samples]
    n = fmean((tally.m for tally in tallies), shares)
    score = _score(samples, "decisions")
    row: Row = {"n": int(n) if n.is_integer() else n, "runs": score.runs}
    row |= {"mean": score.value, "sd": score.sd, "se": score.se}
    row["chance"] = fmean((chance(tally.m) for tally in tallies), shares)
    row["ceiling"] = fmean((2 * expected_sum(t.counts) / t.m for t in tallies), shares)
    row |= {"alphabet": max(t.k for t in tallies), "L": max(t.L for t in tallies)}
    if not (automata := [run for run in runs if run.states]):
        return row
    row["states"] = states = max(run.states for run in automata)
    if any(run.values is None for run in automata):
        return row
    # The class must hold the automaton of every run.
    names = [name for name in automata[0].radii if all(name in run.radii for run in automata)]
    radii = {name: max(run.radii[name] for run in automata) for name in names}
    bound, name, radius = min(
        (
            2 * fmean((complexity_of(name, radius, tally, states) for tally in tallies), shares),
            "A" if name.startswith("A") else name,
            radius,
        )
        for name, radius in radii.items()
    )
    row |= {"class": name, "radius": radius, "class_bound": bound if bound < math.inf else None}
    if all(np.array_equal(run.values, run.decisions) for run in runs):  # type: ignore[arg-type]
        return row | {"bound_of": "decisions"}
    values = _score(samples, "values")
    return row | {"bound_of": "values", "values_mean": values.value, "values_se": values.se}


def _score(samples: list[Draws], of: str) -> Estimate:
    """|(2/n) Σ σ_i h(x_i)|, where h is the decisions or the values."""
    return Estimate.mean_of(
        [
            0.0 if (h := getattr(run, of)) is None else 2 * abs(np.mean((run.signs * h)[each.rows]))
            for each in samples
            for run in each.runs
        ]
    )
