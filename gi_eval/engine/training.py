"""Training a model, keeping it as arrays for the store, and checking that it comes back whole."""

import io
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools
from gi_eval.data.splits import Split
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.errors import GiEvalError, InducerError, InputError
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.inputs import Brackets, Text, Training
from gi_eval.inducers.model import Model
from gi_eval.inducers.outside.languages import language_of
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import log
from gi_eval.runtime.files import temporary_folder

_SENTENCES_TO_CHECK = 20


@dataclass(frozen=True, eq=False)
class Train:
    """One fit of an inducer. One that can do without gold trees gets only the `labelled` ones."""

    config: InducerConfig
    seed: int
    split: Split
    labelled: Bools | None = None
    dev: Split | None = None

    @property
    def sees_trees(self) -> bool:
        supervision = self.config.traits.supervision
        return supervision != "none" and (supervision != "optional" or self.labelled is not None)

    @cached_property
    def key(self) -> str:
        """A hash of what the fit is given, so protocols that keep the same words share a model."""
        return arrays.digest("train", self.config.identity, self.training().digest)

    def training(self) -> Training:
        if self.config.traits.learns and self.config.traits.needs_labels:
            require_labels(self.split, self.config.label)
        brackets = Brackets.of(self.split, labelled=self.labelled) if self.sees_trees else None
        return Training.of(self.split, self.config.traits, self.seed, brackets, self.dev)

    @property
    def weight(self) -> float:
        traits = self.config.traits
        return float(self.split.lengths.sum()) * traits.weight * traits.learns

    @property
    def is_worth_keeping(self) -> bool:
        """Whether to store the model. One of a fold or subset will never parse another corpus."""
        traits = self.config.traits
        return traits.learns and traits.can_save and self.split.is_whole


def require_labels(split: Split, needed_by: str) -> None:
    if split.labels is None:
        raise InputError(
            f"{needed_by} needs labels, and the strings of {split.corpus.name} have none; give a "
            "named language such as tomita4, an Abbadingo or MLRegTest file, or --from stamina "
            "for lines that start with + or -"
        )


@dataclass(frozen=True, eq=False)
class TrainJob:
    """A fit with its data, as a worker is sent it. With `stored`, the model is loaded instead."""

    config: InducerConfig
    training: Training
    stored: Arrays | None = None
    workdir: Path | None = None

    @contextmanager
    def model(self) -> Iterator[Model]:
        wants_folder = bool(self.stored) or "workdir" in self.config.traits.fit_takes
        scratch = temporary_folder() if wants_folder else nullcontext()
        with scratch as folder, self.config.open() as model:
            if not (self.config.saved or self.config.is_frozen or self._load(model, folder)):
                model.fit(self.training, self._emptied_workdir() or folder)
            yield model

    def _load(self, model: Model, folder: Path | None) -> bool:
        if not self.stored or not folder:
            return False
        try:
            unpack(self.stored, model, folder / "model")
        except GiEvalError as error:
            log.warning(f"{self.config.label} is trained again, since {error}")
            return False
        return True

    def _emptied_workdir(self) -> Path | None:
        if self.workdir:
            shutil.rmtree(self.workdir, ignore_errors=True)
            self.workdir.mkdir(parents=True)
        return self.workdir


def packed(model: Model, label: str) -> Arrays | None:
    """A model as arrays for the store. One that cannot be kept costs nothing but a later fit."""
    content = io.BytesIO()
    with temporary_folder() as folder:
        try:
            diagnostics = model.save(folder)
        except GiEvalError as error:
            log.warning(f"the model of {label} is not kept, since {error}")
            return None
        files = sorted(filter(Path.exists, folder.rglob("*")))
        # A `save` that wrote nothing here has another meaning, and `load` would restore nothing.
        if not files or sum(file.stat().st_size for file in files) > limits.STORED_MODEL_BYTES:
            return None
        with zipfile.ZipFile(content, "w", strict_timestamps=False) as archive:
            for file in files:
                archive.write(file, file.relative_to(folder))
    files_array = np.frombuffer(content.getvalue(), np.uint8)
    return {"files": files_array, "diagnostics": as_json(diagnostics)}


def unpack(stored: Arrays, model: Model, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(io.BytesIO(stored["files"].tobytes())) as archive:
        archive.extractall(folder)
    model.load(folder, from_json(stored["diagnostics"]))


def first_answers(model: Model, traits: Traits, training: Text) -> str:
    """A hash of what it says of a few training sentences, by which to know the model again."""
    rows = np.arange(min(len(training.tokens), _SENTENCES_TO_CHECK))
    text = training.take(rows)
    if traits.learns_strings:
        return arrays.digest(language_of(model, traits).log_values(text.tokens).round(6))
    parses = model.parse(text)
    return arrays.digest(parses.spans.digest, "" if parses.heads is None else parses.heads)


def require_same_trees(
    config: InducerConfig, stored: Arrays | None, training: Text, trees: str
) -> None:
    """Check that a model parses as before after `save` and `load`, which may lose part of it."""
    with temporary_folder() as folder, config.open() as model:
        if stored:
            unpack(stored, model, folder)
        if first_answers(model, config.traits, training) != trees:
            what = "answers" if config.traits.learns_strings else "trees"
            raise InducerError(
                f"it gives other {what} after save and load: they lose something, or it is random"
            )
