"""The task of fitting a learner to one run's signs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools
from gi_eval.data.parses import Parses
from gi_eval.data.splits import Split
from gi_eval.engine.fits import Parse, Train
from gi_eval.engine.tasks import Arrays, Task, code_version
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Brackets, Training
from gi_eval.metrics.matching import Match
from gi_eval.montecarlo.signs import Signs
from gi_eval.rademacher.base import Kind, Points, Trial
from gi_eval.runtime.seeds import derive


@dataclass(frozen=True, eq=False)
class Refitting:
    """What all the runs of one learner on one sample share."""

    kind: Kind
    config: InducerConfig
    seed: int
    sample: Split
    dev: Split | None
    unit: str
    signs: Signs

    @cached_property
    def plain_fit(self) -> Parse:
        return Parse(Train(self.config, self.seed, self.sample, dev=self.dev), self.sample)

    @cached_property
    def key(self) -> str:
        scoring = (self.kind, self.signs, self.unit, str(self.sample.corpus.protocol))
        return arrays.digest(self.plain_fit.key, self.sample.gold.digest, repr(scoring))

    @cached_property
    def seconds(self) -> float:
        """Of one run."""
        traits, lengths = self.config.traits, self.sample.lengths
        texts = self.kind.text_lengths(lengths, self.sample.gold)
        return sum(traits.fit_cost.of(text) + traits.parse_cost.of(lengths) for text in texts)

    def trial(self, run: int, first: Parses | None) -> Trial:
        sample, traits, protocol = self.sample, self.config.traits, self.sample.corpus.protocol
        signs = Points(sample.gold, self.unit).constituent_signs(self.signs.of_run(run))
        brackets = Brackets.of(sample, signs=signs) if self.kind.gives_brackets else None
        predicted = first and protocol.induced(first.spans, sample.lengths)
        return Trial(
            self.config,
            Training.of(sample, traits, self.seed, brackets, self.dev),
            sample.gold,
            signs,
            sample.lengths,
            protocol,
            sample.punctuation if traits.punctuation == "shown" else None,
            Match.under(protocol, sample.gold, predicted).found if predicted else None,
            derive(self.signs.seed, *self.signs.name, "trial", run),
        )


class FitToSigns(Task[Bools]):
    """Such a fit serves one score only, so only the points that it found are kept."""

    def __init__(self, refitting: Refitting, kind_name: str, run: int) -> None:
        self.refitting, self.run, self.config = refitting, run, refitting.config
        sample, self.fits = refitting.sample, refitting.kind.fits_a_run
        self.corpus, self.name = sample.corpus.name, f"{kind_name} run {run + 1} on {sample.name}"
        self.needs = (refitting.plain_fit,) if refitting.kind.starts_from_fit else ()

    def inputs(self) -> Iterable[str]:
        return self.refitting.key, str(self.run)

    @property
    def seconds(self) -> float:
        return self.refitting.seconds

    @property
    def version(self) -> str:
        return super().version + code_version("data", "rademacher")

    def job(self, first: Parses | None = None) -> "_TrialJob":
        return _TrialJob(self.refitting.kind, self.refitting.trial(self.run, first))

    def decode(self, stored: Arrays) -> Bools:
        return np.unpackbits(stored["found"], count=self.refitting.sample.gold.total).astype(bool)


@dataclass(frozen=True)
class _TrialJob:
    kind: Kind
    trial: Trial

    def run(self, model: None) -> Arrays:
        return {"found": np.packbits(self.kind.fit_to_signs(self.trial))}
