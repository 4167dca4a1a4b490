"""The learner that only remembers."""

import numpy as np

from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.shared.charts import Chart
from gi_eval.inducers.shared.yields import Yields


class Lookup(BuiltIn):
    """The majority sign of each yield: the most that a function of yields can overfit."""

    supervision = "required"
    tokens = "tags"

    def fit(self, sentences: Strings, seed: int, brackets: Brackets | None = None) -> None:
        assert brackets is not None
        self._yields = Yields(sentences)
        chart = self._yields.chart
        listed = chart.cells_of(brackets.spans)
        signs = -np.repeat(brackets.complete, np.diff(chart.offsets)).astype(np.int32)
        # A whole sentence goes unlisted because it is not scored, not because it is no phrase.
        signs[chart.cells_of(Spans.whole(sentences.lengths))] = 0
        signs[listed] = 0
        np.add.at(signs, listed, brackets.signs.astype(signs.dtype))
        votes = np.bincount(self._yields.of_training, signs, minlength=self._yields.count + 1)
        self._accepted = votes > 0

    def state(self) -> State:
        return {"training": self._yields.training, "accepted": self._accepted}

    def restore(self, state: State) -> None:
        self._yields, self._accepted = Yields(state["training"]), state["accepted"]

    def parse(self, sentences: Strings) -> Spans:
        accepted = self._accepted[self._yields.of(sentences)]
        return Chart(sentences.lengths).spans_at(np.flatnonzero(accepted))
