"""Where one output of a system comes from: a file, one fit, or a fit for each fold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gi_eval.data.parses import Parses
from gi_eval.data.splits import Split
from gi_eval.engine.fits import LogProb, Parse, Train
from gi_eval.engine.tasks import Results, Task
from gi_eval.metrics.base import Output


@dataclass(eq=False)
class PlannedOutput:
    """Together, the splits of `parses` make up `split`."""

    split: Split
    parses: list[Parse] = field(default_factory=list)
    log_probs: list[LogProb] = field(default_factory=list)
    known: Output | None = None

    @classmethod
    def of_fits(
        cls, split: Split, fits: list[tuple[Train, Split]], with_log_probs: bool = False
    ) -> "PlannedOutput":
        log_probs = [LogProb(*fit) for fit in fits if with_log_probs]
        return cls(split, [Parse(*fit) for fit in fits], log_probs)

    @property
    def sources(self) -> list["PlannedOutput"]:
        """The outputs that this one is made from."""
        return []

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
        likelihood = [np.concatenate(column)[order] for column in columns]
        spans = split.corpus.protocol.induced(parses.spans, split.lengths)
        return Output(split, spans, parses, *likelihood)


def tasks_of(planned: Iterable[PlannedOutput]) -> Iterator[Task[Any]]:
    for output in planned:
        yield from tasks_of(output.sources)
        yield from output.parses
        yield from output.log_probs
