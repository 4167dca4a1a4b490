"""The task behind `--metric compression`: the bits of held-out text under one fit."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from gi_eval.data.arrays import Floats
from gi_eval.data.splits import Split
from gi_eval.engine.store import Arrays
from gi_eval.engine.tasks import Job, UsesModel
from gi_eval.engine.training import Train
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.model import Model
from gi_eval.metrics.compression import SharedCode
from gi_eval.metrics.likelihood import bits


class Price(UsesModel[Floats]):
    """For each sentence, the model's bits plus those of the shared code for what it left unsaid.

    The code is fitted on `training`, unless the model was saved with one.
    """

    verb = "price"
    is_inducers_own = False

    def __init__(self, train: Train, split: Split, training: Split) -> None:
        super().__init__(train, split)
        self.training = training

    def inputs(self) -> Iterable[str]:
        yield self.train.key
        for split in (self.split, self.training):
            yield from (each.tokens("words").digest for each in (split, split.with_punctuation()))

    def job(self) -> Job:
        saved, traits = self.config.saved, self.config.traits
        code = (saved and saved.shared_code(SharedCode)) or SharedCode.of(self.training)
        is_shown = traits.punctuation == "shown"
        marks = np.zeros(len(self.split)) if is_shown else code.log_marks(self.split)
        # Cased text would be another event than the one that the other models pay for.
        text = Text.of(self.split, replace(traits, case="protocol"))
        return partial(_stored_bits, text, code, marks, self.config.is_built_in)

    def decode(self, stored: Arrays) -> Floats:
        return stored["bits"]


def _stored_bits(
    text: Text, code: SharedCode, marks: Floats, is_built_in: bool, model: Model
) -> Arrays:
    merged = model.inducer.merged_words(text.tokens) if is_built_in else {}
    return {"bits": bits(model.log_prob(text) + code.log_merged(text.tokens, merged) + marks)}
