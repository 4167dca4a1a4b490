"""Making a model of strings and asking it the questions, as work for the engine."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gi_eval.automata.languages.base import Language
from gi_eval.automata.languages.grammar import read_off
from gi_eval.automata.languages.questions import Questions
from gi_eval.automata.learning.learners import Learner
from gi_eval.data import arrays
from gi_eval.data.parses import Parses
from gi_eval.data.protocol import with_root
from gi_eval.data.splits import Split
from gi_eval.engine.fits import Parse, Train
from gi_eval.engine.tasks import Arrays, Task, as_json, from_json, version_of
from gi_eval.experiments.string_samples import labelled_strings
from gi_eval.formats.base import Parsed


class Answers(NamedTuple):
    found: Arrays
    remarks: list[str]


@dataclass(frozen=True, eq=False)
class StringTest:
    """`digest` stands for all that the questions are made from."""

    split: Split
    questions: Questions
    digest: str

    def without_values(self) -> "StringTest":
        return StringTest(
            self.split, replace(self.questions, values=False), f"{self.digest}, no values"
        )


class StringTask(Task[Answers]):
    def __init__(self, test: StringTest, label: str, name: str) -> None:
        self.test, self.label = test, label
        self.corpus, self.name = test.split.corpus.name, name

    @property
    def inducer(self) -> str:
        return self.label

    def decode(self, stored: Arrays) -> Answers:
        return Answers(stored, from_json(stored["remarks"]))


class ScoreModel(StringTask):
    def __init__(self, test: StringTest, label: str, model: Language, digest: str) -> None:
        super().__init__(test, label, "score the strings")
        self.model, self.digest = model, digest

    def inputs(self) -> Iterable[str]:
        return self.test.digest, self.digest

    def job(self) -> "_StringJob":
        return _StringJob(self.model, self.test.questions)


class ScoreLearner(StringTask):
    fits = 1

    def __init__(
        self,
        test: StringTest,
        label: str,
        learner: str,
        settings: dict[str, int],
        split: Split,
        tokens: str,
    ) -> None:
        super().__init__(test, label, f"fit on {split.name} of {split.corpus.name}; score")
        self._learner = partial(Learner, learner, settings, seed=test.questions.seed)
        self._settings, self._split, self._tokens = (
            (learner, sorted(settings.items())),
            split,
            tokens,
        )

    def inputs(self) -> Iterable[str]:
        strings, labels = labelled_strings(self._split, self._tokens)
        known = arrays.digest("" if labels is None else labels)
        return self.test.digest, repr(self._settings), strings.digest, known

    def job(self) -> "_StringJob":
        learner = self._learner(*labelled_strings(self._split, self._tokens))
        return _StringJob(learner, self.test.questions)


class ScoreInducedGrammar(StringTask):
    """The grammar is read off an inducer's trees for its own training strings."""

    def __init__(self, test: StringTest, label: str, train: Train, tokens: str, empty: int) -> None:
        super().__init__(test, label, f"read a grammar off {train.split.name}; score")
        # With the config, a change to the inducer's files makes the stored result stale.
        self.config, self.needs = train.config, (Parse(train, train.split),)
        self._split, self._tokens, self._empty = train.split, tokens, empty

    @property
    def version(self) -> str:
        return version_of(None) + version_of(self.config)

    def inputs(self) -> Iterable[str]:
        words = self._split.tokens(self._tokens)
        return self.test.digest, self.needs[0].key, words.digest, str(self._empty)

    def job(self, *needed: Parses) -> "_StringJob":
        (parses,), split = needed, self._split
        spans = with_root(parses.spans, split.lengths)
        parsed = Parsed(split.rows.tolist(), split.tokens(self._tokens), spans, parses.classes)
        return _StringJob(partial(read_off, parsed, self._empty), self.test.questions)


@dataclass(frozen=True)
class _StringJob:
    made: Language | Callable[[], Language]
    questions: Questions

    def run(self, model: Any) -> Arrays:
        made = self.made if isinstance(self.made, Language) else self.made()
        found, remarks = self.questions.answers(made)
        return {name: np.asarray(array) for name, array in found.items()} | {
            "remarks": as_json(remarks)
        }
