"""`show --memorised`: the sentences and spans that an inducer owes most to having seen them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from gi_eval.data.notes import Note
from gi_eval.data.table import Row, Table
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InputError
from gi_eval.experiments.capacity.halves import Halves
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.systems import System, notes_of
from gi_eval.rademacher.memorised import Memorised

_RUNS, _LEAST_PERCENT = Memorised.usual_runs, 25
_NOTE = Note.on_column(
    f"A span's figure is the share of {_RUNS} runs in which only the fit that saw the sentence had "
    f"it, less those in which only the other had; under {_LEAST_PERCENT}% it is left out. These "
    "sentences are the extremes, so luck flatters them; `gi-eval rademacher --kind memorised` has "
    "the mean."
)


class MostMemorised:
    """For each system, the `count` sentences with the most memorised brackets."""

    def __init__(self, evaluation: Evaluation, systems: list[System], count: int) -> None:
        if evaluation.train or evaluation.training.relimited or evaluation.labelled:
            raise InputError("--memorised fits on halves of CORPUS, so it takes no training data")
        self.evaluation, self.systems, self.count = evaluation, systems, count
        self.halves = [Halves(evaluation, each, _RUNS, evaluation.sample) for each in systems]
        for each in self.halves:
            if not each.is_fitted:
                raise InputError(f"--memorised cannot show {each.system.label} ({each.note})")

    def tasks(self) -> Iterable[Task[Any]]:
        return (task for each in self.halves for task in each.tasks())

    def finish(self, results: Results) -> Table:
        rows = [row for each in self.halves for row in self._rows(each, results)]
        notes = [_NOTE, *notes_of(self.systems), *self.evaluation.notes]
        return Table("memorised", rows, self.evaluation.signature, notes)

    def _rows(self, halves: Halves, results: Results) -> Iterable[Row]:
        corpus, runs, name = self.evaluation.corpus, halves.scored(results), halves.system.label
        if halves.is_of_heads:
            raise InputError(f"--memorised shows brackets, and {name} gives heads")
        totals = np.sum([np.bincount(s.sentence, gains, len(s)) for s, gains in runs], axis=0)
        for place in np.argsort(-totals, kind="stable")[: self.count].tolist():
            gained: Counter[tuple[int, int]] = Counter()
            for spans, gains in runs:
                own = gains[spans.offsets[place] : spans.offsets[place + 1]].tolist()
                gained.update(dict(zip(spans[place], own, strict=True)))
            shares = [(*span, round(100 * gained[span] / _RUNS)) for span in sorted(gained)]
            brackets = _RUNS * max(int(corpus.lengths[place]) - 2, 1)
            yield {
                "inducer": name,
                "sentence": int(corpus.rows[place]) + 1,
                "memorised_percent": 100 * float(totals[place]) / brackets,
                "tokens": corpus.words[place],
                "spans": [list(span) for span in shares if span[2] >= _LEAST_PERCENT],
            }
