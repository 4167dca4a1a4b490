"""Work that is described first and done later, so that it can be listed, shared and resumed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import msgspec
import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats
from gi_eval.data.gaps import Phrases
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.engine.training import Train
from gi_eval.errors import InputError
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.model import Model
from gi_eval.metrics.compression import SharedCode
from gi_eval.metrics.likelihood import bits

T = TypeVar("T", covariant=True)
U = TypeVar("U")


# A task with its data, as a worker is sent it. It takes the model that `train` fitted, or None.
Job = Callable[[Any], Arrays]


class Task(ABC, Generic[T]):
    """One piece of work, and the unit that is stored. Only its job copies the sentences."""

    # Its line in a dry run.
    corpus: str
    name: str
    config: InducerConfig | None = None
    # The fit whose model it uses. Tasks with equal fits share one model.
    train: Train | None = None
    # The tasks whose results its job is made from.
    needs: tuple["Task[Any]", ...] = ()
    # How many fits it makes by itself.
    fits: int = 0
    # Whether, for an outside inducer, its result owes nothing to the code of gi-eval.
    is_inducers_own: bool = False

    @property
    def inducer(self) -> str:
        return self.config.label if self.config else "automata"

    @cached_property
    def key(self) -> str:
        """A hash of all that decides its result, but for the code that computes it."""
        return arrays.digest(type(self).__name__, *self.inputs())

    @property
    def weight(self) -> float:
        """Its order of magnitude in microseconds, without that of its `train`."""
        return 0.0

    @abstractmethod
    def inputs(self) -> Iterable[str]: ...

    @abstractmethod
    def job(self, *needed: Any) -> Job: ...

    @abstractmethod
    def decode(self, stored: Arrays) -> T: ...


class Results(Protocol):
    def __getitem__(self, task: Task[U]) -> U:
        """Raises `InducerError` if the task failed."""


class Experiment(Protocol[T]):
    """The tasks that a table needs, and the table made of their results."""

    def tasks(self) -> Iterable[Task[Any]]: ...

    def finish(self, results: Results) -> T: ...


@cache
def code_version() -> str:
    """A hash of the source that results come from, without its lines of comment."""
    package = Path(__file__).parents[1]
    files = sorted(set(package.rglob("*.py")) - set((package / "report").rglob("*.py")))
    sources = (file.read_text(encoding="utf-8") for file in files)
    return arrays.digest(*(re.sub(r"(?m)^ *(#.*)?\n", "", source) for source in sources))


class UsesModel(Task[T]):
    """A question to one fitted model about some sentences."""

    train: Train
    config: InducerConfig
    verb: str
    is_inducers_own = True

    def __init__(self, train: Train, split: Split) -> None:
        self.train, self.config, self.split = train, train.config, split
        self.corpus, fitted = split.corpus.name, train.split
        is_held_out = split.corpus is not fitted.corpus or not np.array_equal(
            split.rows, fitted.rows
        )
        if is_held_out and self.config.is_given_object and self.config.traits.learns:
            raise InputError(
                f"{self.config.label} is an object, which may have been trained on the sentences "
                "that are held out here; pass fit=True to train copies of it all the same, "
                "fit=False to score it as it is, or its class"
            )
        source = "" if fitted.corpus.name == self.corpus else f" of {fitted.corpus.name}"
        fit = f"fit on {fitted.name}{source}; " if train.config.traits.learns else ""
        self.name = f"seed {train.seed}: {fit}{self.verb} {split.name}"

    def inputs(self) -> Iterable[str]:
        return self.train.key, Text.of(self.split, self.config.traits).digest

    @property
    def weight(self) -> float:
        traits = self.config.traits
        return float(self.split.lengths.sum()) * (1 if traits.learns else traits.weight)


class Parse(UsesModel[Parses]):
    """A model's parses of some sentences, over the scored words even if it read punctuation."""

    verb = "parse"

    def inputs(self) -> Iterable[str]:
        yield from super().inputs()
        if bias := self.config.traits.bias:
            yield f"bias {bias}"
        if self.config.traits.lenient:
            yield "lenient"

    def job(self) -> Job:
        return partial(_stored_parses, Text.of(self.split, self.config.traits, self.train.seed))

    def decode(self, stored: Arrays) -> Parses:
        rest = from_json(stored["rest"])
        begin, end, label, offsets = (stored[key] for key in ("begin", "end", "label", "offsets"))
        classes, relations = (
            Strings(stored[key], stored["word_offsets"], tuple(rest[key])) if key in rest else None
            for key in ("classes", "relations")
        )
        spans = Spans(begin, end, label, offsets, tuple(rest["labels"]))
        parses = Parses(spans, stored.get("heads"), classes, rest["fallbacks"], rest["diagnostics"])
        gapped = msgspec.convert(rest.get("gapped"), Phrases | None)
        parses = replace(parses, likelihood=stored.get("likelihood"), gapped=gapped)
        parses = replace(parses, relations=relations, fidelity=stored.get("fidelity"))
        shown = self.config.traits.punctuation == "shown"
        return self.split.punctuation.take_out(parses) if shown else parses


class LogProb(UsesModel[tuple[Floats, Floats]]):
    """For each sentence, ln P and the number of tokens that the model read."""

    verb = "log_prob of"

    def job(self) -> Job:
        return partial(_stored_log_probs, Text.of(self.split, self.config.traits))

    def decode(self, stored: Arrays) -> tuple[Floats, Floats]:
        return stored["log_probs"], stored["tokens"].astype(float)


class SpeltLogProb(LogProb):
    """As `LogProb`, but a word that a built-in model merges into a class pays for its spelling."""

    def inputs(self) -> Iterable[str]:
        return *super().inputs(), self.train.split.with_punctuation().tokens("words").digest

    def job(self) -> Job:
        text = Text.of(self.split, self.config.traits)
        return partial(_stored_log_probs, text, code=SharedCode.of(self.train.split))


def _stored_parses(text: Text, model: Model) -> Arrays:
    parses = model.parse(text)
    spans = parses.spans
    stored: Arrays = {"begin": spans.begin.astype(np.int16), "end": spans.end.astype(np.int16)}
    stored |= {"label": spans.label, "offsets": spans.offsets}
    rest = {"labels": spans.labels, "fallbacks": parses.fallbacks, "gapped": parses.gapped}
    optional = {"heads": parses.heads, "likelihood": parses.likelihood, "fidelity": parses.fidelity}
    stored |= {key: values for key, values in optional.items() if values is not None}
    for key, symbols in (("classes", parses.classes), ("relations", parses.relations)):
        if symbols:
            stored |= {key: symbols.ids, "word_offsets": symbols.offsets}
            rest[key] = symbols.vocabulary
    return stored | {"rest": as_json(rest | {"diagnostics": parses.diagnostics})}


def _stored_log_probs(text: Text, model: Model, code: SharedCode | None = None) -> Arrays:
    spelt = code.log_merged(text.tokens, model.inducer.merged_words(text.tokens)) if code else 0
    return {"log_probs": model.log_prob(text) + spelt, "tokens": text.tokens.lengths}


class CodeLength(UsesModel[Floats]):
    """For each sentence, the model's bits plus those of the shared code for what it left unsaid.

    The code is fitted on `training`, unless the model was saved with one.
    """

    verb = "code length of"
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
