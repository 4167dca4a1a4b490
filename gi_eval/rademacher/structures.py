"""What `memorised` takes its supremum over: the items of a parse, and the best set of them."""

from abc import ABC, abstractmethod

import numpy as np

from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.inducers.shared.charts import Chart, best_trees


class Structures(ABC):
    """All the analyses of some sentences. Each is a set of items, numbered below `size`."""

    size: int

    @abstractmethod
    def items(self, parses: Parses) -> Ints:
        """The items that these parses have. Some may be listed twice."""

    @abstractmethod
    def best(self, scores: Floats, seed: int) -> tuple[Ints, Bools]:
        """The items of a full analysis of each sentence, and which of them to keep.

        Those that are kept make the analysis with the greatest total score.
        """

    @abstractmethod
    def as_spans(self, items: Ints) -> Spans:
        """The words that each item covers. `items` are grouped by sentence, in rising order."""


class Bracketings(Structures):
    """Trees of any branching. An item is a span of more than one word and fewer than all."""

    def __init__(self, lengths: Ints) -> None:
        self.chart = Chart(lengths)
        self.size = self.chart.size

    def items(self, parses: Parses) -> Ints:
        return self._inner_cells(parses.spans)

    def best(self, scores: Floats, seed: int) -> tuple[Ints, Bools]:
        """Every tree is a binary tree less some spans, so a span that scores below 0 costs 0."""
        cells = self._inner_cells(best_trees(self.chart, np.maximum(scores, 0), seed))
        return cells, scores[cells] > 0

    def as_spans(self, items: Ints) -> Spans:
        return self.chart.spans_at(items)

    def _inner_cells(self, spans: Spans) -> Ints:
        is_inner = (spans.widths > 1) & ~spans.covers(self.chart.lengths)
        return self.chart.cells_of(spans.keep(is_inner))
