"""The command `show`: gold against predicted brackets, by sentence, and the commonest errors."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.spans import NO_LABEL, Spans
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
from gi_eval.experiments.scoring.score_notes import require_measurable
from gi_eval.experiments.scoring.tables import OfSystems
from gi_eval.experiments.systems import System, notes_of
from gi_eval.loading.load import Source
from gi_eval.metrics.attachment import NO_HEADS, Attachment
from gi_eval.metrics.base import Output
from gi_eval.metrics.matching import f1
from gi_eval.metrics.subsets import WHOLE
from gi_eval.options.declaration import as_list, declared
from gi_eval.options.scoring import ShowOptions

_LONGEST_ON_PAGE = 10
_CONTEXT = 2
_ON_MISTAKES = (
    "wrong: predicted and not in gold; crossing counts those that also cut a gold bracket. "
    "missed: in gold and not predicted. %: of all the system's brackets of that kind."
)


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
    if options["per_seed"] and not (options["errors"] or options["per_sentence"]):
        raise InputError("in `show`, --per-seed goes with --errors")
    if options["memorised"]:
        return execute(MostMemorised(evaluation, systems, options["memorised"]), options)
    if options["categories"]:
        return execute(Categories(evaluation, systems, options["categories"]), options)
    require_measurable(evaluation, systems)
    if evaluation.is_of_heads and (options["errors"] or options["per_sentence"]):
        raise InputError(f"{asked[0]} is of brackets; for heads, use `gi-eval score --by relation`")
    if options["errors"]:
        for system in () if options["per_seed"] else systems:
            system.require_seeds()
        mistakes = Mistakes(evaluation, systems, options["errors"], options["per_seed"])
        return execute(mistakes, options)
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
        outputs, rows = {}, []
        for system in self.systems:
            # The table of scores reports a failure.
            with suppress(InducerError):
                outputs[system] = self.evaluation.outputs(system)[0].get(results)
        have_heads = [output.parses.heads is not None for output in outputs.values()]
        evaluation = self.evaluation.with_heads(have_heads)
        for (system, output), has_heads in zip(outputs.items(), have_heads, strict=True):
            is_of_heads = evaluation.is_of_heads and has_heads
            places = self.chosen or _worst_first(output, is_of_heads)[: self.worst].tolist()
            rows += [_row(system, output, place) | _heads(output, place) for place in places]
        notes = notes_of(self.systems) + evaluation.notes
        about: About = {"metrics": ["attachment" if evaluation.is_of_heads else "f1"]}
        return Table("examples", rows, evaluation.signature, notes, about)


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


@dataclass(frozen=True)
class Mistakes(OfSystems):
    """The `count` tag sequences most often wrong, and most often missed, over a system's seeds."""

    count: int
    per_seed: bool

    def finish(self, results: Results) -> Table:
        if self.per_seed:
            pools = [(name, [output]) for name, output in self.named_outputs(results)]
        else:
            pools = [({"inducer": s.label}, seeds) for s, seeds in self.outputs(results)[0].items()]
        rows = []
        for name, outputs in pools:
            matches = [output.match for output in outputs]
            wrong = Spans.concat([match.predicted.keep(~match.correct) for match in matches])
            crossing = np.concatenate([match.crossing[~match.correct] for match in matches])
            missed = Spans.concat([match.gold.keep(~match.found) for match in matches])
            name |= {"seeds": len(outputs)} if outputs[1:] else {}
            rows += [name | {"kind": "wrong"} | row for row in self._commonest(wrong, crossing)]
            rows += [name | {"kind": "missed"} | row for row in self._commonest(missed)]
        notes = [_ON_MISTAKES if rows else "No bracket is wrong, and none is missed."]
        if any("seeds" in row for row in rows):
            notes.append("Counts are summed over a system's seeds; --per-seed keeps them apart.")
        if not self.evaluation.corpus.tags:
            notes.append("The corpus has no tags, so its words stand in for them.")
        return self.table("errors", rows, list(map(Note.on_column, notes)))

    def _commonest(self, spans: Spans, crossing: Bools | None = None) -> Iterator[Row]:
        """`spans` are the mistakes in the scored sentences, one seed after another."""
        split = self.evaluation.scored
        sentences = spans.sentence % len(split)
        words, tags = split.tokens("words"), split.tokens("tags" if split.corpus.tags else "words")
        yields = tags.substrings(sentences, spans.begin, spans.end)
        keys = np.array(yields.keys(), object)
        for key, count in Counter(keys).most_common(self.count):
            places = np.flatnonzero([each == key for each in keys])
            # The example is from the shortest sentence.
            shown = int(places[np.argmin(split.lengths[sentences[places]])])
            sentence = int(sentences[shown])
            label = spans.labels[np.bincount(spans.label[places]).argmax()]
            yield {
                "tags": " ".join(yields[shown]),
                "label": None if label == NO_LABEL else label,
                "count": count,
                "percent": 100 * count / spans.total,
                "crossing": None if crossing is None else int(crossing[places].sum()),
                "sentence": int(split.corpus.rows[split.rows[sentence]]) + 1,
                "example": _in_context(words[sentence], spans.begin[shown], spans.end[shown]),
            }


@dataclass(frozen=True)
class Sentences(OfSystems):
    """A row for each seed or file and each sentence."""

    def finish(self, results: Results) -> Table:
        rows = []
        for name, output in self.named_outputs(results):
            split, counts = output.split, output.match.counts()
            columns: Row = {"sentence": split.corpus.rows[split.rows] + 1, "length": split.lengths}
            columns |= counts._asdict() | {"f1": f1(counts.matched, counts.brackets)}
            lists = {key: values.tolist() for key, values in columns.items()}
            if output.log_probs is not None:
                lists["log_prob"] = [p if p > -np.inf else None for p in output.log_probs.tolist()]
            lists["tokens"] = list(split.tokens("words"))
            for values in zip(*lists.values(), strict=True):
                rows.append(name | dict(zip(lists, values, strict=True)))
        return self.table("sentences", rows, [])


def _in_context(words: list[str], begin: int, end: int) -> str:
    """A span in brackets, with a few words on each side.

    >>> _in_context("we saw the big old owl".split(), 3, 5)
    '… saw the [big old] owl'
    """
    before = ["…", *words[begin - _CONTEXT : begin]] if begin > _CONTEXT else words[:begin]
    after = [*words[end : end + _CONTEXT], "…"] if end + _CONTEXT < len(words) else words[end:]
    return " ".join([*before, f"[{' '.join(words[begin:end])}]", *after])
