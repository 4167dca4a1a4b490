"""One inducer's trees, as they are before a protocol decides which brackets count."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from gi_eval.data.protocol import with_root
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InputError
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.outputs import tasks_of
from gi_eval.experiments.systems import System, notes_of, require_usable
from gi_eval.formats.base import Parsed
from gi_eval.runtime.feedback import plural


class Induced(NamedTuple):
    parsed: Parsed
    signature: str
    notes: list[str]


class Induction:
    """Of several systems, the last is their average."""

    def __init__(self, evaluation: Evaluation, systems: list[System]) -> None:
        self.evaluation, self.system, self.notes = evaluation, systems[-1], notes_of(systems)
        fitted = (evaluation.train or evaluation.sample).corpus
        for system in systems:
            if system.config and system.learns:
                require_usable(system.config, fitted)
            if system.supervision == "oracle":
                evaluation.corpus.require_trees(system.label, "abl works on plain text")
            if system.supervision == "required":
                fitted.require_trees(system.label, "give it a treebank with --train CORPUS")
        if not self.system.averaged and (
            len(systems) > 1 or len(evaluation.outputs(self.system)) > 1
        ):
            raise InputError(
                "induce writes one tree a sentence; join systems or seeds with --average"
            )

    def tasks(self) -> Iterable[Task[Any]]:
        return tasks_of(self.evaluation.outputs(self.system))

    def finish(self, results: Results) -> Induced:
        evaluation, corpus = self.evaluation, self.evaluation.corpus
        (planned,) = evaluation.outputs(self.system)
        output, notes = planned.get(results), [*self.notes, *evaluation.notes]
        parses, spans = output.parses, output.parses.spans
        if len(planned.parses) > 1:
            spans = with_root(output.spans, corpus.lengths)
            notes.append("Each sentence was parsed by a fit on the other folds.")
        if parses.fallbacks:
            count = plural(parses.fallbacks, "sentence")
            notes.append(f"No parse for {count}; a fallback stands in.")
        ids = corpus.rows.tolist()
        parsed = Parsed(ids, corpus.words, spans.in_tree_order(), parses.classes, parses.heads)
        return Induced(parsed, evaluation.signature, notes)
