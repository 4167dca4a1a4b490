"""`curve` on files: the checkpoints of training runs, and three ways to choose among them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath
from statistics import fmean

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.table import Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results
from gi_eval.errors import InputError
from gi_eval.experiments.opening import open_experiment
from gi_eval.experiments.scoring import score_notes
from gi_eval.experiments.scoring.rows import Scored
from gi_eval.experiments.scoring.tables import OfSystems
from gi_eval.experiments.systems import OF_CHECKPOINT, STEP_WORDS, System
from gi_eval.loading.load import Source
from gi_eval.metrics.base import Output
from gi_eval.metrics.likelihood import rank_correlation
from gi_eval.metrics.selection import best_columns, notes_on_best
from gi_eval.metrics.subsets import WHOLE
from gi_eval.options.capacity import CurveOptions, Kinds, MonteCarlo, Sizes
from gi_eval.options.declaration import declared
from gi_eval.runtime.feedback import plural

# With any fraction or k, so that neither 4.57 nor 2k passes for a whole number.
_NUMBER = r"[0-9]{1,18}(?:\.[0-9]+|k)?"
_OF_SEEDS = (
    "Each rule chooses one step for all the seeds of a run, by their mean. What is expected of the "
    "best step, and its limit, hold for these seeds and not for new ones."
)
_CORRELATION = (
    "rank correlation: Spearman's, of {} with the likelihood over one run's checkpoints; at +1 the "
    "likelier checkpoint always scores higher."
)


def checkpoints(
    corpus: Corpus | Source, inducers: object, predictions: object, options: CurveOptions
) -> Table:
    for name, option in (declared(Kinds) | declared(MonteCarlo) | declared(Sizes)).items():
        if name in options:
            raise InputError(f"{option.flag} is for curves by size; files are drawn by their step")
    if options["average"]:
        raise InputError("--average makes one tree of all the checkpoints; use it with `score`")
    evaluation, systems = open_experiment(corpus, inducers, predictions, options, needs_trees=False)
    have_heads = [file.parses.heads is not None for each in systems for file in each.predictions]
    evaluation = evaluation.with_heads(have_heads)
    names = evaluation.metric_names
    if not evaluation.corpus.source.has_trees:
        names = names if "metric" in options else ("likelihood",)
    elif evaluation.metrics[0].needs_log_prob:
        names = (*(name for name in names if name != "likelihood"), "f1")[:1] + names
    if any(file.parses.likelihood is not None for system in systems for file in system.predictions):
        names = (*names, "likelihood")
    evaluation = replace(evaluation, metric_names=tuple(dict.fromkeys(names)))
    if any(metric.needs_trees for metric in evaluation.metrics):
        evaluation.corpus.require_trees("this score", "give each parse a log_prob, and no --metric")
    runs = single_files_as_one(systems, "checkpoints")
    return execute(Checkpoints(evaluation, runs, options["select_on"]), options)


@dataclass(frozen=True)
class Checkpoints(OfSystems):
    """A row for each run and step, over any seeds. An inducer has one row, with no step."""

    select_on: int | None = None

    def __post_init__(self) -> None:
        score_notes.require_measurable(self.evaluation, self.systems)
        if self.select_on and self.select_on >= len(self.evaluation.scored):
            count = plural(len(self.evaluation.scored), "sentence")
            raise InputError(f"--select-on {self.select_on} leaves none of the {count} to score")

    def finish(self, results: Results) -> Table:
        evaluation, lead = self.evaluation, self.evaluation.metrics[0]
        scored: list[Scored] = []
        on_steps = []
        for system, outputs in self.outputs(results)[0].items():
            if system.config:
                scored.append(Scored(evaluation, system, outputs, WHOLE))
                continue
            steps = _steps(system)
            seeds = max(map(len, steps.values()))
            if lacking := [step for step, places in steps.items() if len(places) < seeds]:
                note = Note.counting(
                    len(lacking), "step", "left out, as not every seed has a file."
                )
                on_steps.append(note.about(system.label))
            run = [self._at(s, system, outputs, steps[s]) for s in steps if s not in lacking]
            self._compare(run)
            scored += run
        score_notes.require_a_figure(scored)
        for each in scored:
            each.row[f"test_{lead.key}"] = each.row[lead.key]
            each.add_intervals()
        rows = [{"inducer": None, "step": None} | each.row for each in scored]
        notes = on_steps + notes_on_best(lead, rows) + score_notes.on_rows(evaluation, scored)
        notes += score_notes.on_scores(evaluation, [e for e in scored if e.system.predictions])
        return self.table("checkpoints", rows, [*map(Note.on_column, self._notes(rows)), *notes])

    def _at(self, step: int, run: System, outputs: list[Output], places: list[int]) -> Scored:
        """The row of one step: the mean of its files, one for each seed."""
        files = replace(run, predictions=tuple(run.predictions[place] for place in places))
        scored = Scored(self.evaluation, files, [outputs[place] for place in places], WHOLE)
        # Here the best is a step, not a seed.
        scored.row = {k: v for k, v in scored.row.items() if not re.search("_best|_optimism", k)}
        if not places[1:] and (file := files.predictions[0].file) not in (None, run.label):
            scored.row["file"] = file
        scored.row["step"] = step
        return scored

    @property
    def _part(self) -> int:
        """The number of sentences whose gold trees choose a checkpoint."""
        lead = self.evaluation.metrics[0]
        can_choose = lead.needs_trees and lead.higher_is_better is not None
        return (self.select_on or len(self.evaluation.scored)) if can_choose else 0

    def _compare(self, run: list[Scored]) -> None:
        """Mark the checkpoints that each rule chooses, and score them on the same sentences."""
        evaluation, lead = self.evaluation, self.evaluation.metrics[0]
        rows, chosen = [each.row for each in run], {"last": run[-1]}
        if likely := [each for each in run if each.row.get("log_loss") is not None]:
            chosen["likeliest"] = min(likely, key=lambda each: each.row["log_loss"])
        is_part = evaluation.scored.shuffled(evaluation.seed, "checkpoints") < self._part

        def score(each: Scored, on_part: bool) -> float:
            return fmean(float(lead.score(s[is_part == on_part].sum(axis=0))) for s in each.leading)

        if self._part and (measured := [each for each in run if each.leading]):
            best = max if lead.higher_is_better else min
            chosen["best by gold"] = best(measured, key=lambda each: score(each, on_part=True))
            if len(measured) > 1:
                outputs = [np.stack(each.leading, axis=1) for each in measured]
                columns = best_columns(lead, outputs, evaluation.seed, self.select_on)
                chosen["best by gold"].row.update(columns)
        correlation = None if lead.needs_log_prob else rank_correlation(rows, lead.key, "log_loss")
        for each in run:
            rules = [rule for rule, choice in chosen.items() if choice is each]
            has_rest = rules and self._part and self.select_on and each.leading
            rest = score(each, on_part=False) if has_rest else None
            each.row["chosen_as"] = ", ".join(rules) or None
            each.row.update({f"rest_{lead.key}": rest, "rank_correlation": correlation})

    def _notes(self, rows: list[Row]) -> Iterator[str]:
        lead, rest = self.evaluation.metrics[0], len(self.evaluation.scored) - self._part
        if self._part and not self.select_on:
            yield "best by gold: on the trees of all the sentences, which is supervision."
        elif self._part:
            yield (
                f"best by gold: on the trees of {plural(self._part, 'random sentence')}, which is "
                f"supervision. The choices are compared on the rest, {rest:,}."
            )
        if any("seeds" in row and row["step"] is not None for row in rows):
            yield _OF_SEEDS
        if any(row.get("rank_correlation") is not None for row in rows):
            yield _CORRELATION.format(lead.columns[lead.key])
        if "likelihood" not in self.evaluation.metric_names:
            yield 'To follow the likelihood too, give each parse a "log_prob".'


def single_files_as_one(systems: list[System], name: str) -> list[System]:
    """Files that are given one by one, as a shell spells out a glob, are one system."""
    single = [s for s in systems if len(s.predictions) == 1 and s.predictions[0].file == s.label]
    if len(single) < 2:
        return systems
    files = tuple(system.predictions[0] for system in single)
    run = System(name, None, files, tuple(n for each in single for n in each.notes))
    return [run, *(system for system in systems if system not in single)]


def _steps(run: System) -> dict[int, list[int]]:
    """Each step, in order, with the places of its files. Those from Python are counted from 1.

    Files of one step are of different seeds, whose names must differ in more than a step or loss.
    """
    files = [each.file or str(place) for place, each in enumerate(run.predictions, 1)]
    seeds = [OF_CHECKPOINT.sub(r"\1", file) for file in files]
    if seeds == files:
        # Without a word such as epoch, the step is the only number that differs.
        seeds = [re.sub("[0-9]+", "", file) for file in files]
    steps: dict[int, list[int]] = {}
    for step, place in sorted(zip(steps_of(files), range(len(files)), strict=True)):
        if twins := [files[other] for other in steps.get(step, ()) if seeds[other] == seeds[place]]:
            raise InputError(
                f"{twins[0]} and {files[place]} are both step {step} of {run.label}; each run "
                "needs a NAME=GLOB of its own"
            )
        steps.setdefault(step, []).append(place)
    most = max(map(len, steps.values()))
    has_seeds = most > 1 or len({tuple(re.findall(r"(?i)seed[-_=]?\d+", f)) for f in files}) > 1
    if has_seeds and most < len(set(seeds)):
        raise InputError(
            f"no step of {run.label} has a file from each of its {len(set(seeds))} seeds, told by "
            "the rest of their names; give each seed a NAME=GLOB of its own"
        )
    return steps


def steps_of(files: list[str]) -> list[int]:
    """The number after a word such as epoch, or else the one that differs between the names.

    A name includes its folder's.

    >>> steps_of(["seed1/epoch08_loss4.57.jsonl", "seed1/epoch10_loss0.31.jsonl"])
    [8, 10]
    """
    names = ["/".join(PurePath(file).parts[-2:]).lower().removesuffix(".bz2") for file in files]
    numbers = [re.findall(_NUMBER, name) for name in names]
    if [] in numbers:
        raise InputError(f"{files[numbers.index([])]} has no number in its name to give its step")
    # Not "epochs20", which is a setting, nor "500step_71", whose number comes first.
    patterns = (rf"(?<![0-9]){word}[-_=. ]?({_NUMBER})" for word in STEP_WORDS)
    after = ([re.findall(pattern, name) for name in names] for pattern in patterns)
    found = [[each[-1] for each in own] for own in after if all(own)]
    if not found and len(set(map(len, numbers))) == 1:
        columns = [list(own) for own in zip(*numbers, strict=True)]
        differing = [own for own in columns if len(set(own)) > 1] or columns[-1:]
        found = differing if len(differing) == 1 else []
    counts = [list(map(int, own)) for own in found if all(map(str.isdigit, own))]
    # An epoch and a step in one name must put the files in the same order.
    in_order = zip(*sorted(zip(*counts, strict=True)), strict=True)
    if not counts or any(list(own) != sorted(own) for own in in_order):
        raise InputError(
            f"the step of {files[0]} and the files with it is not clear from their names; "
            "give each one whole number after step or epoch, as in step500.jsonl"
        )
    return max(counts, key=lambda own: len(set(own)))
