"""The command `show`: gold and predicted brackets of single sentences, each with its fate."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.spans import Spans
from gi_eval.data.table import About, Row, Table
from gi_eval.data.treebank import NO_HEAD
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InducerError, InputError, require_count
from gi_eval.experiments.capacity.most_memorised import MostMemorised
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import open_evaluation, open_systems
from gi_eval.experiments.outputs import tasks_of
from gi_eval.experiments.scoring.categories import Categories
from gi_eval.experiments.scoring.mistakes import Mistakes, Sentences
from gi_eval.experiments.scoring.score_notes import require_measurable
from gi_eval.experiments.systems import System, notes_of
from gi_eval.loading.load import Source
from gi_eval.metrics.attachment import NO_HEADS, Attachment
from gi_eval.metrics.base import Output
from gi_eval.metrics.matching import f1
from gi_eval.metrics.subsets import WHOLE
from gi_eval.options.declaration import as_list, declared
from gi_eval.options.scoring import ShowOptions

_LONGEST_ON_PAGE = 10


def show(
    corpus: Corpus | Source, inducers: object, predictions: object, options: ShowOptions
) -> Table:
    evaluation = open_evaluation(corpus, options, needs_trees=False)
    if not (options["memorised"] or options["categories"]):
        instead = "`gi-eval induce` writes an inducer's trees, and --categories N shows its labels"
        evaluation.corpus.require_trees("`show`", instead)
    systems = open_systems(evaluation, inducers, predictions, options)
    views = ("sentences", "worst", "errors", "memorised", "per_sentence", "categories")
    if len(asked := [declared(ShowOptions)[v].flag for v in views if options.get(v)]) > 1:
        raise InputError(f"{' and '.join(asked)} show different things; choose one")
    if options["memorised"]:
        return execute(MostMemorised(evaluation, systems, options["memorised"]), options)
    if options["categories"]:
        return execute(Categories(evaluation, systems, options["categories"]), options)
    require_measurable(evaluation, systems)
    if evaluation.is_of_heads and (options["errors"] or options["per_sentence"]):
        raise InputError(f"{asked[0]} is of brackets; for heads, use `gi-eval score --by relation`")
    if options["errors"]:
        return execute(Mistakes(evaluation, systems, options["errors"]), options)
    if options["per_sentence"]:
        return execute(Sentences(evaluation, systems), options)
    numbers = as_list(options["sentences"])
    table = execute(Examples(evaluation, systems, numbers, options["worst"]), options)
    if evaluation.is_of_heads and not any("heads" in row for row in table.rows):
        raise InputError(f"--metric attachment: {NO_HEADS}")
    return table


class Examples:
    """The sentences with `numbers` (from 1, as in the file), or else each system's worst."""

    def __init__(
        self, evaluation: Evaluation, systems: list[System], numbers: Sequence[int], worst: int
    ) -> None:
        require_count("--worst", worst, 1)
        self.evaluation, self.systems, self.worst = evaluation, systems, worst
        self.chosen = [_place_of(evaluation, number) for number in numbers]

    def tasks(self) -> Iterable[Task[Any]]:
        return tasks_of(self.evaluation.outputs(system)[0] for system in self.systems)

    def finish(self, results: Results) -> Table:
        rows = []
        for system in self.systems:
            # The table of scores reports a failure.
            with suppress(InducerError):
                output = self.evaluation.outputs(system)[0].get(results)
                is_of_heads = self.evaluation.is_of_heads and output.parses.heads is not None
                places = self.chosen or _worst_first(output, is_of_heads)[: self.worst].tolist()
                rows += [_row(system, output, place) | _heads(output, place) for place in places]
        notes = notes_of(self.systems) + self.evaluation.notes
        about: About = {"metrics": ["attachment" if self.evaluation.is_of_heads else "f1"]}
        return Table("examples", rows, self.evaluation.signature, notes, about)


def typical_sentences(evaluation: Evaluation, count: int = 2) -> list[int]:
    """Sentences short enough for a page, with the most gold brackets; no system has a say."""
    split = evaluation.scored
    excess = np.maximum(split.lengths - _LONGEST_ON_PAGE, 0)
    places = np.lexsort((-split.gold.counts, excess))[:count]
    numbers: list[int] = (split.corpus.rows[split.rows[np.sort(places)]] + 1).tolist()
    return numbers


def _place_of(evaluation: Evaluation, number: int) -> int:
    corpus = evaluation.corpus
    require_count("--sentence", number, 1)
    if number > len(corpus.source):
        raise InputError(f"there is no sentence {number}: {corpus.name} has {len(corpus.source):,}")
    places = np.flatnonzero(corpus.rows[evaluation.scored.rows] == number - 1)
    if not len(places):
        raise InputError(f"sentence {number} is not scored: the protocol or a filter left it out")
    return int(places[0])


def _worst_first(output: Output, is_of_heads: bool) -> Ints:
    """The sentences, the worst first: by F1 or directed attachment, then by their errors."""
    if is_of_heads:
        right, *_, words = Attachment().statistics(output, WHOLE).T
        return np.lexsort((2 * right - words, right / words))
    counts = output.match.counts()
    return np.lexsort((2 * counts.matched - counts.brackets, f1(counts.matched, counts.brackets)))


def _heads(output: Output, place: int) -> Row:
    """Gold and predicted heads, counted from 1, where there are both."""
    if (gold := output.split.heads) is None or (predicted := output.parses.heads) is None:
        return {}
    words = slice(*arrays.offsets_of(output.split.lengths)[place : place + 2])
    own = 1 if output.predicted_words is None else output.predicted_words[words].mean()
    row: Row = {"directed": float(200 * np.mean(gold[words] == predicted[words]) / (1 + own))}
    for key, heads in (("gold_heads", gold), ("heads", predicted)):
        row[key] = [None if head == NO_HEAD else head + 1 for head in heads[words].tolist()]
    return row


def _row(system: System, output: Output, place: int) -> Row:
    split, match = output.split, output.match

    def brackets(spans: Spans, chosen: Bools) -> list[list[object]]:
        marks = chosen[spans.offsets[place] : spans.offsets[place + 1]]
        return [list(span) for span, mark in zip(spans.labelled(place), marks, strict=True) if mark]

    matched = brackets(match.gold, match.found)
    total = int(match.gold.counts[place] + match.predicted.counts[place])
    return {
        "inducer": system.label,
        **({"file": system.predictions[0].file} if system.predictions[1:] else {}),
        "sentence": int(split.corpus.rows[split.rows[place]]) + 1,
        "f1": float(f1(len(matched), total)),
        "tokens": split.corpus.words[int(split.rows[place])],
        "matched": matched,
        "missed": brackets(match.gold, ~match.found),
        "crossing": brackets(match.predicted, match.crossing),
        "extra": brackets(match.predicted, ~match.correct & ~match.crossing),
    }
