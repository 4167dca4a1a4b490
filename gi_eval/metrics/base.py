"""What a metric is. Intervals, tests, subsets and curves all follow from its two methods."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.notes import Note
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.table import Row
from gi_eval.errors import InputError
from gi_eval.metrics.matching import Match
from gi_eval.metrics.subsets import BY, Subset


@dataclass(frozen=True, eq=False)
class Output:
    """One seed or file of a system, on the sentences of `split`."""

    split: Split
    # The brackets that the protocol counts, and everything as the system gave it.
    spans: Spans
    parses: Parses
    # For each sentence, ln P and the number of tokens that the model read, if a metric asked.
    log_probs: Floats | None = None
    token_counts: Floats | None = None
    # For a model of strings: its answers, under the names in `metrics.strings`; the columns that
    # describe it; and what must be said of its answers.
    answers: Mapping[str, Any] = field(default_factory=dict)
    facts: Row = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    # For each sentence, the bits of its whole text under a fit that did not see it.
    text_bits: Floats | None = None
    # For each word, how many predicted words start in it, where the system cut its own.
    predicted_words: Ints | None = None

    @cached_property
    def match(self) -> Match:
        return Match.under(self.split.corpus.protocol, self.split.gold, self.spans)


class NotMeasurable(InputError):
    """The data lack what a metric needs. The message says what, and names no system."""


class Metric(ABC):
    """A score, as statistics for each sentence and a function of their totals.

    The first line of its docstring appears in `gi-eval list`.
    """

    # Its keys in a row, with their headers. The first is the one that is tested and drawn.
    columns: ClassVar[dict[str, str]]
    # None where neither direction is better.
    higher_is_better: ClassVar[bool | None] = True
    # The ends of its axis in a figure, and of an interval; None leaves an end to the data.
    limits: ClassVar[tuple[float | None, float | None]] = (0, 100)
    # How its figures are written, where they are not percentages with two decimals.
    style: ClassVar[str] = ".2f"
    # Its keys that are counts of gold's, and no scores.
    counts: ClassVar[tuple[str, ...]] = ()
    # Its keys that stand beside a score, and get no rank, spread or interval.
    descriptive: ClassVar[tuple[str, ...]] = ()
    # For each key that is made of right-or-wrong answers: the places of their counts among the
    # statistics, as (right, all), for each proportion that it depends on.
    proportions: ClassVar[dict[str, list[tuple[int, int]]]] = {}
    # The key whose interval is given in place of the first one's.
    interval_of: ClassVar[str] = ""
    needs_trees: ClassVar[bool] = True
    needs_log_prob: ClassVar[bool] = False
    needs_text_bits: ClassVar[bool] = False
    needs_answers: ClassVar[bool] = False
    # The values of `--by` for which it is defined.
    by: ClassVar[tuple[str, ...]] = BY
    # What a reader of its figures must know.
    note: ClassVar[str] = ""

    @abstractmethod
    def statistics(self, output: Output, subset: Subset) -> Floats:
        """A row of numbers for each sentence of the subset, which add up over sentences.

        `NotMeasurable` says what the output lacks.
        """

    @abstractmethod
    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        """A value, or NaN, for each of `columns`. The statistics are the last axis of `totals`."""

    def require_gold(self, split: Split) -> None:  # noqa: B027
        """Raise `NotMeasurable` if the corpus lacks what the metric needs, before any work."""

    def caveat(self, output: Output) -> str:
        """Why this output's figure may mislead. A note adds the names of the systems."""
        return ""

    @property
    def needs_parses(self) -> bool:
        return not (self.needs_log_prob or self.needs_text_bits or self.needs_answers)

    @property
    def key(self) -> str:
        return next(iter(self.columns))

    def score(self, totals: Floats) -> Floats:
        return self.aggregate(totals)[self.key]

    def measure(self, output: Output, subset: Subset) -> Floats:
        """The statistics, where the corpus and the subset allow them."""
        if subset.by and subset.by not in self.by:
            raise NotMeasurable(f"it is defined --by {' or '.join(self.by)}, not by {subset.by}")
        self.require_gold(output.split)
        return self.statistics(output, subset)

    def values(self, output: Output, subset: Subset) -> dict[str, float]:
        totals = self.measure(output, subset).sum(axis=0)
        return {key: float(value) for key, value in self.aggregate(totals).items()}


def ratio(part: Floats, whole: Floats) -> Floats:
    """part / whole; 0 where there is no whole, as in a resample that drew nothing to count.

    >>> ratio(np.array([1.0, 0.0]), np.array([4.0, 0.0])).tolist()
    [0.25, 0.0]
    """
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), 0.0)
