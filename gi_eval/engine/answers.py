"""The tasks that ask a model about strings: their values, their membership, and its own draws."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from gi_eval.automata.languages.base import Language
from gi_eval.automata.languages.grammar import read_off
from gi_eval.automata.languages.questions import Questions
from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.protocol import with_root
from gi_eval.data.splits import Split
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.engine.tasks import Job, Parse, Task, UsesModel
from gi_eval.engine.training import Train
from gi_eval.errors import InducerError
from gi_eval.formats.base import Parsed
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.model import Model
from gi_eval.inducers.outside.languages import language_of
from gi_eval.metrics.compression import SharedCode


class Asked(NamedTuple):
    """Questions about the `tokens` of `split`. `digest` is a hash of any target among them."""

    questions: Questions
    split: Split
    tokens: str
    seed: int
    digest: str

    def inputs(self) -> Iterable[str]:
        settings = self.questions.values, self.questions.membership, self.seed
        return self.split.tokens(self.tokens).digest, repr(settings), self.digest

    def job(self, language: Callable[[Any], Language]) -> Job:
        """`language` makes the model of strings from the fitted model, if there is one."""
        ask = partial(self.questions.answers, test=self.split.tokens(self.tokens), seed=self.seed)
        return partial(_stored_answers, ask, language)


class Answers(Task[Arrays]):
    """A model's answers by name, with its `remarks`."""

    def decode(self, stored: Arrays) -> Arrays:
        return stored | {"remarks": from_json(stored["remarks"])}


class ModelAnswers(Answers):
    """The answers of a given automaton, grammar or named language."""

    def __init__(self, asked: Asked, label: str, model: Language, digest: str) -> None:
        self.asked, self.label, self.model, self.digest = asked, label, model, digest
        self.corpus, self.name = asked.split.corpus.name, f"answers for {asked.split.name}"

    @property
    def inducer(self) -> str:
        return self.label

    def inputs(self) -> Iterable[str]:
        return *self.asked.inputs(), self.digest

    def job(self) -> Job:
        return self.asked.job(partial(_given, self.model))


class LearnerAnswers(Answers, UsesModel[Arrays]):
    """The answers of a learner of strings."""

    verb = "answers for"
    is_inducers_own = False

    def __init__(self, asked: Asked, train: Train) -> None:
        super().__init__(train, asked.split)
        self.asked = asked

    def inputs(self) -> Iterable[str]:
        return *self.asked.inputs(), self.train.key

    def job(self) -> Job:
        return self.asked.job(partial(language_of, traits=self.config.traits))


class GrammarAnswers(Answers):
    """The answers of the grammar that is read off an inducer's trees for its training strings.

    `empty` of those strings were empty, and so have no tree.
    """

    def __init__(self, asked: Asked, train: Train, empty: int) -> None:
        self.asked, self.fitted, self.empty = asked, train.split, empty
        # With the config, a change to the inducer's files makes the stored result stale.
        self.config, self.needs = train.config, (Parse(train, train.split),)
        self.corpus = asked.split.corpus.name
        self.name = f"read a grammar off {train.split.name}; answers for {asked.split.name}"

    def inputs(self) -> Iterable[str]:
        words = self.fitted.tokens(self.asked.tokens)
        return *self.asked.inputs(), self.needs[0].key, words.digest, str(self.empty)

    def job(self, *needed: Parses) -> Job:
        (parses,), split = needed, self.fitted
        spans = with_root(parses.spans, split.lengths)
        parsed = Parsed(split.rows.tolist(), split.tokens(self.asked.tokens), spans, parses.classes)
        return self.asked.job(partial(_grammar_of, parsed, self.empty))


class OwnValues(Answers, UsesModel[Arrays]):
    """What an inducer's own `log_prob` gives each string.

    With `of_pairs`, a word that a built-in model merges into a class also pays for its spelling.
    """

    verb = "log_prob of"
    is_inducers_own = False

    def __init__(self, train: Train, split: Split, of_pairs: bool = False) -> None:
        super().__init__(train, split)
        self.of_pairs = of_pairs

    def inputs(self) -> Iterable[str]:
        return *super().inputs(), str(self.of_pairs), repr(self._code)

    @cached_property
    def _code(self) -> SharedCode | None:
        """For minimal pairs, the words of the training text, where that is known."""
        if not self.of_pairs:
            return None
        if saved := self.config.saved:
            return saved.shared_code(SharedCode)
        return SharedCode.of(self.train.split) if self.config.traits.learns else None

    def job(self) -> Job:
        traits, is_built_in = self.config.traits, self.config.is_built_in
        text = Text.of(self.split, traits)
        values = partial(_own_values, text, traits.has_parse, is_built_in)
        if not self.of_pairs:
            return partial(_with_merged, values, text) if is_built_in else values
        if is_built_in and traits.unknown_words:
            # A model that was saved without its code spells by the letters of the pairs.
            values = partial(_with_spelling, values, text, self._code or SharedCode.of(self.split))
        if not self._code:
            return values
        words = self.split.tokens("words")
        unknown = arrays.row_sums(words.ids_in(self._code.tokens) < 0, words.offsets)
        return partial(_with_vocabulary, values, unknown == 0)


def _given(language: Language, _: None) -> Language:
    return language


def _grammar_of(parsed: Parsed, empty: int, _: None) -> Language:
    return read_off(parsed, empty)


def _stored_answers(ask: Any, language: Callable[[Any], Language], model: Model | None) -> Arrays:
    answers, remarks = ask(language(model))
    return {name: np.asarray(each) for name, each in answers.items()} | {
        "remarks": as_json(remarks)
    }


def _own_values(text: Text, is_parser: bool, is_built_in: bool, model: Model) -> Arrays:
    """No tree has an empty string, so that gets probability 0 from a parser that cannot take it."""
    is_empty = is_parser & (text.tokens.lengths == 0)
    logs = np.full(len(is_empty), -np.inf)

    def ask(rows: Ints) -> None:
        if len(rows):
            logs[rows] = model.log_prob(text.take(rows))

    ask(np.flatnonzero(~is_empty))
    if not is_built_in:
        with suppress(InducerError):
            ask(np.flatnonzero(is_empty))
    is_lost = (logs[is_empty] == -np.inf).any()
    remarks = ["its log_prob gives the empty string no probability"] if is_lost else []
    return {"logs": logs, "remarks": as_json(remarks)}


def _with_merged(values: Job, text: Text, model: Model) -> Arrays:
    is_merged = text.tokens.where(model.inducer.merged_words(text.tokens).__contains__)
    return values(model) | {"merged": arrays.row_sums(is_merged, text.tokens.offsets)}


def _with_vocabulary(values: Job, is_known: Bools, model: Model) -> Arrays:
    return values(model) | {"in_vocabulary": is_known}


def _with_spelling(values: Job, text: Text, code: SharedCode, model: Model) -> Arrays:
    merged = model.inducer.merged_words(text.tokens)
    # No word holds a line break, so a class cannot be taken for one.
    keys = text.tokens.map(lambda word: f"\n{merged[word]}" if word in merged else word).keys()
    is_same = [good == bad for good, bad in zip(keys[::2], keys[1::2], strict=True)]
    stored = values(model)
    logs = stored["logs"] + code.log_merged(text.tokens, merged)
    return stored | {"logs": logs, "same_classes": np.repeat(is_same, 2)}
