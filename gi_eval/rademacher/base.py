"""What a kind of Rademacher score is, and its points. A hypothesis h is ±1 at each point."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.parses import Punctuation
from gi_eval.data.protocol import Protocol
from gi_eval.data.spans import Spans
from gi_eval.data.table import Row
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.inputs import Training
from gi_eval.metrics.matching import Match
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.montecarlo.signs import Signs
from gi_eval.rademacher.formulas import chance, chance_sd, massart
from gi_eval.runtime.files import temporary_folder

UNITS = ("constituent", "sentence")


@dataclass(frozen=True, eq=False)
class Points:
    """The gold constituents, or the sentences that have one.

    A subset keeps the numbering, and so the signs, of the whole: its h is 0 elsewhere.
    """

    gold: Spans
    unit: str
    within: Bools | None = None

    @property
    def total(self) -> int:
        return self.gold.total if self.unit == "constituent" else len(self.gold)

    @property
    def n(self) -> int:
        return int(np.count_nonzero(self._per_point(np.ones(self.gold.total, bool))))

    def hypothesis(self, found: Bools) -> Floats:
        """h is +1 for a constituent found and -1 for one missed; for a sentence, 2 recall - 1."""
        size = self._per_point(np.ones(self.gold.total, bool))
        return (2.0 * self._per_point(found) - size) / np.maximum(size, 1)

    def error(self, found: Bools) -> float:
        """1 - recall, averaged over the points."""
        return (1 - float(self.hypothesis(found).sum()) / self.n) / 2

    def constituent_signs(self, signs: Ints) -> Ints:
        return signs if self.unit == "constituent" else signs[self.gold.sentence]

    def _per_point(self, marked: Bools) -> Ints:
        marked = marked if self.within is None else marked & self.within
        if self.unit == "constituent":
            return marked.view(np.int8)
        return arrays.row_sums(marked, self.gold.offsets)


@dataclass(frozen=True, eq=False)
class Trial:
    """All that a worker needs for one fit to random signs. The learner gets only a `Training`."""

    config: InducerConfig
    # The sample, with this run's signs as its brackets.
    training: Training
    # The points, over the scored words.
    points: Spans
    lengths: Ints
    protocol: Protocol
    # Present where the learner reads punctuation that is not scored.
    punctuation: Punctuation | None

    def found(self) -> Bools:
        """Fit a new model, parse the sample, and tell which points it finds."""
        wants_folder = "workdir" in self.config.traits.fit_takes
        scratch = temporary_folder() if wants_folder else nullcontext()
        with scratch as workdir, self.config.open() as model:
            model.fit(self.training, workdir)
            parses = model.parse(self.training.text)
        if self.punctuation:
            parses = self.punctuation.take_out(parses)
        predicted = self.protocol.induced(parses.spans, self.lengths)
        return Match.under(self.protocol, self.points, predicted).found


@dataclass(frozen=True)
class Kind:
    """A kind of Rademacher score. Its defaults are those of the paper's score.

    `gi-eval list` shows the first line of a subclass's docstring. A dataclass field of a subclass
    takes the value of the option with its name.
    """

    # Above its panel in a figure, and under a table.
    title: ClassVar[str] = ""
    explanation: ClassVar[str] = ""
    # In place of `explanation`, for a unit for which that does not hold.
    explanation_by: ClassVar[dict[str, str]] = {}
    # Which systems share one row as a family: none, all, or also those that are not refitted.
    family_of: ClassVar[Literal["none", "all", "unfitted"]] = "none"
    # Whether it has the scale of Theorem 1, so that `--delta` applies and `run` can show it by F1.
    on_usual_scale: ClassVar[bool] = True
    # Whether its signs fall on sentences and choose the training rows, as in `memorised`. Such a
    # kind is made of ordinary fits, has no trials, and scores all its runs together.
    signs_sentences: ClassVar[bool] = False

    def signs(self, seed: int, sample: str, points: int) -> Signs:
        return Signs(seed, ("signs", sample), points)

    def formula(self, sums: Floats, n: int, signs: Signs) -> Floats:
        """max over h of |(2/n) Σ σ_i h(x_i)|, from those sums for each run and each h."""
        scores: Floats = 2 / n * np.abs(sums).max(axis=1)
        return scores

    def chance(self, n: int) -> tuple[float, float | None]:
        """The mean and standard deviation for one h that does not depend on the signs."""
        return chance(n), chance_sd(n)

    def family_columns(self, n: int, members: int) -> Row:
        return {"members": members, "massart": massart(n, members)}

    def refits(self, traits: Traits) -> bool:
        """Whether this inducer is fitted anew to each run's signs."""
        return False

    def why_not_refitted(self, traits: Traits | None) -> str | None:
        """The note on a row that this kind would refit, but cannot. A file has no traits."""
        return None

    def of_outputs(self, hypotheses: Floats, n: int, signs: Signs, runs: int) -> Estimate:
        """The score of hypotheses that stay the same in every run."""
        blocks = (self.formula(sums, n, signs) for sums in signs.sums(hypotheses, runs))
        return Estimate.pooled(map(Estimate.mean_of, blocks))

    def of_refit(self, hypothesis: Floats, n: int, signs: Signs, run: int) -> float:
        """The score of the hypothesis that was fitted to this run's signs."""
        agreement = (signs.of_run(run) * hypothesis).sum()
        return float(self.formula(np.array([[agreement]]), n, signs)[0])
