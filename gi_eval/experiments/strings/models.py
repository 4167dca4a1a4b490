"""Models and targets, from files or from Python objects."""

import os
import random
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gi_eval.automata.core import storage
from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.core.weights import finite_array
from gi_eval.automata.core.wfa import WFA, automaton_in
from gi_eval.automata.files.dot import is_dot
from gi_eval.automata.files.nltk_grammars import from_nltk
from gi_eval.automata.files.pautomac import is_pautomac_model
from gi_eval.automata.files.probabilities import NextSymbols, Probabilities, lines_of
from gi_eval.automata.languages.automaton import Automaton
from gi_eval.automata.languages.base import Drawn, Language
from gi_eval.automata.languages.grammar import Grammar
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats
from gi_eval.data.languages import LANGUAGES, Tomita, is_named, parse_lengths
from gi_eval.data.strings import Strings
from gi_eval.engine.training import Train, TrainJob, packed
from gi_eval.errors import InducerError, InputError, errors_in
from gi_eval.formats.grammar import is_weight_first, read_grammar
from gi_eval.formats.shared.unread import known_but_unread
from gi_eval.inducers.outside.languages import language_of
from gi_eval.loading import catalogue
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import as_list
from gi_eval.runtime.seeds import derive

# A rule starts its line. A drawing's arcs look the same, but end in a semicolon.
_RULE = re.compile(r"^[ \t]*[\w/][\w/^<>-]*[ \t]*->.*(?<!;)$", re.MULTILINE)


@dataclass(frozen=True)
class Named(Language):
    """A named language, whose value is 1 or 0. It draws its strings of the given lengths."""

    name: str
    lengths: range

    def log_values(self, strings: Strings) -> Floats:
        return np.where([LANGUAGES[self.name].accepts(each) for each in strings], 0.0, -np.inf)

    @property
    def is_distribution(self) -> bool:
        return False

    @property
    def dfa(self) -> DFA | None:
        if not isinstance(language := LANGUAGES[self.name], Tomita):
            return None
        accepting = np.isin(np.arange(len(language.arcs)), language.accepting)
        return DFA(tuple(language.alphabet), np.array(language.arcs), accepting)

    def sample(self, count: int, seed: int) -> Drawn:
        source = random.Random(derive(seed, "strings"))
        drawn = LANGUAGES[self.name].members(count, self.lengths, source)
        return Drawn(Strings.from_lists(drawn), 0)


@dataclass(frozen=True, eq=False)
class Fitted(Language):
    """An inducer as a target. Each question opens its model, so any worker can ask one."""

    job: TrainJob

    @classmethod
    def of(cls, train: Train) -> "Fitted":
        job = TrainJob(train.config, train.training())
        if not train.is_worth_keeping:
            return cls(job)
        with job.model() as model:
            return cls(replace(job, stored=packed(model, train.config.label)))

    @contextmanager
    def opened(self) -> Iterator[Language]:
        config = self.job.config
        with errors_in(f"the target {config.label}", InducerError), self.job.model() as model:
            yield language_of(model, config.traits)

    def log_values(self, strings: Strings) -> Floats:
        with self.opened() as language:
            return np.where(language.accepts(strings), 0.0, -np.inf)

    @property
    def dfa(self) -> DFA | None:
        with self.opened() as language:
            return language.dfa

    def sample(self, count: int, seed: int) -> Drawn:
        with self.opened() as language:
            return language.sample(count, seed)


Content = Automaton | Grammar | Named | Fitted | Probabilities | NextSymbols


class Given(NamedTuple):
    """A model or a target that the user gave."""

    name: str
    content: Content

    @property
    def digest(self) -> str:
        content = self.content
        if isinstance(content, Automaton):
            return arrays.digest(repr(content.alphabet), *content.weights)
        if isinstance(content, Grammar):
            return arrays.digest(repr(content.rules))
        if isinstance(content, Named):
            return arrays.digest(repr(content))
        if isinstance(content, Fitted):
            return arrays.digest(content.job.config.identity, content.job.training.digest)
        if isinstance(content, Probabilities):
            return arrays.digest(content.values)
        return arrays.digest(content.best, repr(content.probabilities))


def open_models(models: object, strings: int, options: LanguageOptions) -> list[Given]:
    """One model, a list of them, or a dict from names to them."""
    if isinstance(models, Mapping):
        return [
            open_model(each, strings, options)._replace(name=str(n)) for n, each in models.items()
        ]
    listed = as_list(models)
    listed = [listed] if listed and isinstance(listed[0], Real) else listed
    return [open_model(each, strings, options) for each in listed]


def open_model(source: Any, strings: int, options: LanguageOptions) -> Given:
    if isinstance(source, str | os.PathLike):
        return Given(os.fspath(source), _read(source, strings, options))
    if isinstance(source, WFA):
        return Given("automaton", Automaton.of(source))
    if hasattr(source, "productions"):
        return Given("grammar", from_nltk(source))
    if not hasattr(source, "__len__") or np.asarray(source, object).ndim != 1:
        raise InputError(
            "a model is a file, a WFA, an NLTK grammar or a list of probabilities, "
            f"not a {type(source).__name__}"
        )
    values = finite_array("the probabilities", source)
    return Given("probabilities", Probabilities.checked("the list", values, strings))


def _read(source: str | os.PathLike[str], strings: int, options: LanguageOptions) -> Content:
    path, named = Path(source), catalogue.entries().get(str(source))
    if is_named(source):
        return Named(source, parse_lengths(options["lengths"]))
    if isinstance(source, str) and named and named.grammar:
        path = catalogue.CORPORA / named.grammar
    document = storage.read_document(path, options["encoding"])
    if not (storage.is_json(document) or is_pautomac_model(document) or is_dot(document)):
        if refusal := known_but_unread(document, as_model=True):
            raise InputError(refusal)
        if _RULE.search(document.text) or is_weight_first(document):
            grammar = read_grammar([document])
            with errors_in(document.name):
                return from_nltk(grammar)
        lines = lines_of(document)
        widths = [len(line.fields) for line in lines]
        if lines and max(widths) <= 2:
            return Probabilities.read(document.name, lines, strings)
        # AT&T text has a short line for each final state, and starts with a state's number.
        if lines and min(widths) > 2 and re.fullmatch(r"\d*\.\d+|1", lines[0].fields[0]):
            return NextSymbols.read(document.name, lines, strings)
    return Automaton.of(automaton_in(document, options["semiring"]))
