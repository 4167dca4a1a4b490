"""Where one output of a system comes from: a file, a fit, a fit for each fold, or a vote."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats
from gi_eval.data.parses import Parses
from gi_eval.data.splits import Split
from gi_eval.engine.tasks import CodeLength, LogProb, Parse, Results, Task, UsesModel
from gi_eval.engine.training import Train
from gi_eval.inducers.shared.charts import Chart, best_trees
from gi_eval.loading.pairing.predictions import Predictions
from gi_eval.metrics.base import Output
from gi_eval.metrics.matching import Match, crosses

T = TypeVar("T", bound=UsesModel[Any])


@dataclass(eq=False)
class PlannedOutput:
    """An output that is yet to be computed. Together, the splits of `parses` make up `split`."""

    split: Split
    parses: list[Parse] = field(default_factory=list)
    log_probs: list[LogProb] = field(default_factory=list)
    known: Output | None = None
    # Their fits need not be those of `parses`, as none may have seen the sentences that it codes.
    code_lengths: list[CodeLength] = field(default_factory=list)
    # Where its own fit saw the sentences: the output of other fits, which gives the likelihood.
    held_out: "PlannedOutput | None" = None

    @classmethod
    def of_fits(
        cls, split: Split, fits: list[tuple[Train, Split]], with_log_probs: bool = False
    ) -> "PlannedOutput":
        log_probs = [LogProb(*fit) for fit in fits if with_log_probs]
        return cls(split, [Parse(*fit) for fit in fits], log_probs)

    def tasks(self) -> Iterator[Task[Any]]:
        yield from (*self.parses, *self.log_probs, *self.code_lengths)
        yield from self.held_out.tasks() if self.held_out else ()

    def on(self, test: Split) -> "PlannedOutput":
        """What the same fits say of `test`. No sentence goes to a fit that saw its tree."""
        if np.array_equal(self.split.rows, test.rows):
            return self

        def shares(tasks: list[T]) -> Iterator[tuple[T, Train, Split]]:
            for place, part in shared_among([task.split for task in tasks], test) if tasks else ():
                task, train = tasks[place], tasks[place].train
                learns = train.config.traits.learns
                yield task, train if learns else Train(train.config, train.seed, test), part

        fits = [(train, part) for _, train, part in shares(self.parses)]
        tested = PlannedOutput.of_fits(test, fits, bool(self.log_probs))
        tested.code_lengths = [
            CodeLength(fit, part, task.training) for task, fit, part in shares(self.code_lengths)
        ]
        return tested

    def get(self, results: Results) -> Output:
        if self.known is None:
            self.known = self.assemble(results)
        return self.known

    def assemble(self, results: Results) -> Output:
        pieces, split = [task.split for task in self.parses], self.split
        order = np.argsort(np.concatenate([piece.rows for piece in pieces]))
        parses = results[self.parses[0]]
        if len(pieces) > 1:
            lengths = np.concatenate([piece.lengths for piece in pieces])
            parses = Parses.concat([results[task] for task in self.parses]).take(order, lengths)
        columns = zip(*(results[task] for task in self.log_probs), strict=True)
        log_probs, tokens = [np.concatenate(column)[order] for column in columns] or _given(parses)
        if self.held_out:
            unseen = self.held_out.get(results)
            log_probs, tokens = unseen.log_probs, unseen.token_counts
        spans = split.corpus.protocol.induced(parses.spans, split.lengths)
        return Output(split, spans, parses, log_probs, tokens, text_bits=self._text_bits(results))

    def _text_bits(self, results: Results) -> Floats | None:
        if not self.code_lengths:
            return None
        order = np.argsort(np.concatenate([task.split.rows for task in self.code_lengths]))
        return np.concatenate([results[task] for task in self.code_lengths])[order]


def _given(parses: Parses) -> tuple[Floats, Floats] | tuple[None, None]:
    """The ln P and the tokens of each sentence, if all the parses came with them."""
    if parses.likelihood is None or np.isnan(parses.likelihood).any():
        return None, None
    return parses.likelihood[:, 0], parses.likelihood[:, 1]


def tasks_of(planned: Iterable[PlannedOutput]) -> Iterator[Task[Any]]:
    return (task for output in planned for task in output.tasks())


def shared_among(folds: list[Split], test: Split) -> Iterator[tuple[int, Split]]:
    """The part of `test` for each fold's fit: what it held out, and a share of the rest."""
    owner = np.arange(len(test)) % len(folds)
    for place, fold in enumerate(folds):
        owner[np.isin(test.rows, fold.rows)] = place
    for place in np.unique(owner).tolist():
        yield place, test.within(np.flatnonzero(owner == place), "test set")


@dataclass(eq=False)
class AveragedOutput(PlannedOutput):
    """The binary tree with the most votes. A system's seeds or files share its one vote."""

    voters: list[list[PlannedOutput]] = field(default_factory=list)
    seed: int = 0

    def tasks(self) -> Iterator[Task[Any]]:
        return tasks_of(output for seeds in self.voters for output in seeds)

    def on(self, test: Split) -> PlannedOutput:
        voters = [[output.on(test) for output in seeds] for seeds in self.voters]
        return AveragedOutput(test, voters=voters, seed=self.seed)

    def assemble(self, results: Results) -> Output:
        split = self.split
        chart = Chart(split.lengths)
        votes = np.zeros(chart.size)
        for seeds in self.voters:
            for output in seeds:
                votes[chart.cells_of(output.get(results).spans.distinct())] += 1 / len(seeds)
        trees = best_trees(chart, votes, self.seed)
        return Output(split, split.corpus.protocol.induced(trees, split.lengths), Parses(trees))


def output_of(file: Predictions, scored: Split) -> Output:
    corpus, parses, words = scored.corpus, file.parses, file.predicted_words
    spans = file.brackets(corpus)
    if not scored.is_whole:
        parses, spans = parses.take(scored.rows, corpus.lengths), spans.take(scored.rows)
    if words is not None:
        words = words[arrays.take_rows(arrays.offsets_of(corpus.lengths), scored.rows)[0]]
    log_probs, tokens = _given(parses)
    return _FileOutput(scored, spans, parses, log_probs, tokens, predicted_words=words, file=file)


@dataclass(frozen=True, eq=False, kw_only=True)
class _FileOutput(Output):
    file: Predictions

    @cached_property
    def match(self) -> Match:
        split, protocol = self.split, self.split.corpus.protocol
        if requoted := self.file.requoted:
            # Brackets are compared with the quotes in place, and reported over the corpus's words.
            both = (spans.take(split.rows) for spans in (requoted.gold, requoted.predicted))
            return replace(Match.under(protocol, *both), gold=split.gold, predicted=self.spans)
        match = Match.under(protocol, split.gold, self.spans)
        if self.file.unfit is None:
            return match
        # A bracket that does not fit gold's words is predicted, and wrong.
        unfit = self.file.unfit.take(split.rows)
        predicted = self.spans.union(unfit)
        correct = np.insert(match.correct, self.spans.offsets[unfit.sentence + 1], False)
        return Match(split.gold, predicted, match.found, correct, crosses(predicted, split.gold))
