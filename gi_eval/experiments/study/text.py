"""What a study measures on plain text, where there are no trees to score against."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from gi_eval.data.notes import Note
from gi_eval.data.spans import NO_LABEL
from gi_eval.data.table import Table
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InputError
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.scoring.tables import Agreement, OfSystems, Scores
from gi_eval.experiments.systems import System

SUITE = ("abl", "ccm", "chunker", "inside-outside", "neural-pcfg")
BASELINE = "ngram"
_LEAST_SENTENCES, _EXAMPLE_WORDS = 3, 8
_NOTE = Note.on_column(
    "There are no gold trees, and no figure here shows a grammar to be right. agreement: mean F1 "
    "with the other learners."
)


def on_plain_text(evaluation: Evaluation) -> Evaluation:
    """The evaluation with compression in place of F1."""
    corpus = evaluation.corpus
    if len(corpus) < _LEAST_SENTENCES:
        held = "is all one sentence" if len(corpus) == 1 else "has only two sentences"
        raise InputError(
            f"{corpus.name} {held}, and a study holds some out; give it a sentence a line, or "
            "cut raw text with --tokenise words"
        )
    names = ("compression" if name == "f1" else name for name in evaluation.metric_names)
    evaluation = replace(evaluation, metric_names=tuple(dict.fromkeys(names)))
    for name, metric in zip(evaluation.metric_names, evaluation.metrics, strict=True):
        if metric.needs_trees:
            corpus.require_trees(f"--metric {name}", "leave it out, and compression leads")
    return evaluation


class TextScores:
    """The table of scores, with each system's `agreement`."""

    def __init__(self, evaluation: Evaluation, systems: list[System]) -> None:
        self.scores = Scores(evaluation, systems)
        with_trees = [system for system in systems if system.gives_trees]
        self.agreement = Agreement(evaluation, with_trees)

    def tasks(self) -> Iterable[Task[Any]]:
        return self.scores.tasks()

    def finish(self, results: Results) -> Table:
        table, pairs = self.scores.finish(results), self.agreement.finish(results).rows
        learners = {each.label for each in self.agreement.systems if each.learns or not each.config}
        for row in table.rows:
            name = row["inducer"]
            others = [
                pair["f1"]
                for pair in pairs
                for one, other in (("inducer", "versus"), ("versus", "inducer"))
                if pair[one] == name and pair[other] in learners - {name}
            ]
            row["agreement"] = fmean(others) if others else None
        return replace(table, notes=[_NOTE, *table.notes])


class TextExamples(OfSystems):
    """Each system's trees for two sentences of a length that suits the page."""

    def finish(self, results: Results) -> Table:
        split, rows = self.evaluation.scored, []
        places = np.sort(np.argsort(abs(split.lengths - _EXAMPLE_WORDS), kind="stable")[:2])
        for system, (output, *_) in self.outputs(results)[0].items():
            for place in places.tolist():
                row = int(split.rows[place])
                spans = [
                    [begin, end, "" if label == NO_LABEL else label]
                    for begin, end, label in output.parses.spans.labelled(place)
                    if begin < end
                ]
                where = {"inducer": system.label, "sentence": int(split.corpus.rows[row]) + 1}
                rows.append(where | {"tokens": split.corpus.words[row], "spans": spans})
        return self.table("examples", rows, [])
