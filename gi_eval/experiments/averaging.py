"""The tree average of several systems: the binary tree whose spans have the most votes."""

from dataclasses import dataclass, field

import numpy as np

from gi_eval.data.parses import Parses
from gi_eval.engine.tasks import Results
from gi_eval.experiments.outputs import PlannedOutput
from gi_eval.inducers.shared.charts import Chart, best_trees
from gi_eval.metrics.base import Output


@dataclass(eq=False)
class AveragedOutput(PlannedOutput):
    """Each system has one vote, which its seeds or files share."""

    voters: list[list[PlannedOutput]] = field(default_factory=list)
    seed: int = 0

    @property
    def sources(self) -> list[PlannedOutput]:
        return [output for seeds in self.voters for output in seeds]

    def assemble(self, results: Results) -> Output:
        split = self.split
        chart = Chart(split.lengths)
        votes = np.zeros(chart.size)
        for seeds in self.voters:
            for output in seeds:
                votes[chart.cells_of(output.get(results).spans.distinct())] += 1 / len(seeds)
        trees = best_trees(chart, votes, self.seed)
        return Output(split, split.corpus.protocol.induced(trees, split.lengths), Parses(trees))
