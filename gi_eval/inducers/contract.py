"""The one contract between gi-eval and an inducer, built in or not."""

import inspect
from abc import ABC
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

from gi_eval.errors import InputError, require_choice

Supervision = Literal["none", "optional", "required", "oracle"]
# The attributes that say what an inducer reads. The first value of each is its default.
_CHOICES = {
    "tokens": ("words", "tags"),
    "punctuation": ("hidden", "shown"),
    "case": ("protocol", "kept"),
}


class SignedSpan(NamedTuple):
    """A training span: `sign` is +1 for a constituent and -1 for a span that is none."""

    begin: int
    end: int
    label: str
    sign: int


class Inducer(ABC):  # noqa: B024
    """What gi-eval asks of an inducer. Any class with these members will do, subclass or not.

    The arguments of the constructor are its options. A learner of trees needs only `parse`. A
    learner of strings needs only one of `accepts`, `log_prob` and `automaton`.

    fit(sentences, ...)
        Learn from a list of token lists. It may return a mapping of numbers (epochs, loss),
        which become columns. Name any of these parameters to be given it:

        seed      An integer. Tests of the learner then need two seeds or more.
        dev       Held-out sentences without trees, from `--dev`; never the scored ones.
        workdir   An empty folder of this fit's own, for checkpoints and logs.
        tags      The gold tags of `sentences`. Tables then mark that the inducer saw them.
        brackets  For each sentence, its `(begin, end, label, sign)` spans; see `supervision`.
        complete  For each sentence, whether every span not in `brackets` is no constituent.
        labels    For a learner of strings, whether each is accepted. Without this parameter it
                  gets the accepted strings alone.

    accepts(strings)
        For each string, whether it is in the language. The empty string is a string.

    automaton()
        What it has learnt, as a `WFA`.

    log_prob(sentences)
        The natural logarithm of each sentence's probability.

    save(folder), load(folder)
        Write what `fit` learnt into an empty folder, and read it into a new object.

    Attributes:
        supervision: "required" or "optional" to be given `brackets`.
        tokens: "tags" to read gold tags in place of words.
        punctuation: "shown" to read sentences with their punctuation.
        case: "kept" to read the words as they were cased.
        pretrained: True where it has learnt from other text. Tables then say so.
        whole_text: True where `log_prob` is of the very tokens and of the sentence's end, with no
            word merged into a class. Only then does it take part in `--metric compression`.
        max_length: The longest sentence that it takes.
        depends_on: All the files and folders that it reads. Only with this does `run` reuse its
            stored results, and only until one of these or its source changes.
    """

    supervision: Supervision = "none"
    tokens: str = "words"
    punctuation: str = "hidden"
    case: str = "protocol"
    pretrained: bool = False
    whole_text: bool = False
    max_length: int | None = None
    depends_on: Any = ()

    def parse(self, sentences: Any) -> Any:
        """One result for each sentence, seen in training or not. Name `tags` to get those too.

        A result is a list of half-open `(begin, end)` or `(begin, end, label)` spans, an
        `nltk.Tree`, or None for a failure. It may also be a dict with any of `spans`, `heads`
        (for each word, its head's number from 1, or 0 for the root) and `tags` (induced classes).
        Under `--lenient` it may be a string, such as a language model's answer.

        In place of `spans`, the dict may hold an array or tensor that gi-eval decodes. For n words:

        scores     An (n + 1) × (n + 1) matrix, whose [i][j] scores the span (i, j). The tree is
                   the binary one with the greatest sum.
        distances  n - 1 numbers, one between each two words. The tree splits at the greatest.

        It may also hold the sentence's `log_prob`, and `phrases`: lists of word positions from 0,
        for phrases that may have gaps. A list may end in a label.
        """
        raise NotImplementedError


@dataclass(frozen=True)
class Traits:
    """What an inducer needs and offers, as plain data that can cross between processes."""

    supervision: Supervision
    tokens: str
    punctuation: str
    max_length: int | None
    # False where the output does not depend on the training sentences.
    learns: bool
    # True where it can parse a sentence only by being fitted on it too.
    transductive: bool
    # Which of `dev`, `workdir`, `tags` and `labels` its `fit` asks for.
    fit_takes: frozenset[str]
    # Whether `parse` or `log_prob` asks for `tags`.
    parse_takes_tags: bool
    has_log_prob: bool
    can_save: bool
    # Known for the built-in inducers only.
    weight: int = 1
    unknown_words: str | None = None
    has_parse: bool = True
    has_accepts: bool = False
    has_automaton: bool = False
    # True where `fit` cannot do without `labels`.
    needs_labels: bool = False
    whole_text: bool = False
    case: str = "protocol"
    pretrained: bool = False
    # The right-branching bias for its distances. Only a spec or an option sets it.
    bias: float = 0.0
    # Whether its trees are generated text, to be mended. Only --lenient sets it.
    lenient: bool = False
    uses_seed: bool = False

    @classmethod
    def of(cls, inducer: Any) -> "Traits":
        if not is_inducer(inducer):
            raise InputError(
                f"{type(inducer).__name__} has no method parse(sentences), and none of "
                "accepts(strings), log_prob(strings) and automaton()"
            )
        wanted = parameters(inducer, "fit")
        supervision: Any = getattr(inducer, "supervision", "none")
        if supervision != "none" and "brackets" not in wanted:
            raise InputError("a supervised inducer needs a method fit(sentences, brackets)")
        if supervision == "none" and is_required(wanted.get("brackets")):
            raise InputError('fit asks for brackets, so the class needs supervision = "required"')
        if not isinstance(limit := getattr(inducer, "max_length", None), Real | None):
            raise InputError(f"max_length must be a number or None, not {limit!r}")
        declared = {name: getattr(inducer, name, values[0]) for name, values in _CHOICES.items()}
        for name, value in declared.items():
            require_choice(f"value of {name}", value, _CHOICES[name])
        return cls(
            supervision,
            declared["tokens"],
            declared["punctuation"],
            getattr(inducer, "max_length", None),
            learns=has_method(inducer, "fit"),
            transductive=False,
            fit_takes=frozenset(wanted.keys() & {"dev", "workdir", "tags", "labels"}),
            parse_takes_tags=any("tags" in parameters(inducer, m) for m in ("parse", "log_prob")),
            has_log_prob=has_method(inducer, "log_prob"),
            can_save=has_method(inducer, "save") and has_method(inducer, "load"),
            has_parse=has_method(inducer, "parse"),
            has_accepts=has_method(inducer, "accepts"),
            has_automaton=has_method(inducer, "automaton"),
            needs_labels=is_required(wanted.get("labels")),
            whole_text=getattr(inducer, "whole_text", False) is True,
            case=declared["case"],
            pretrained=getattr(inducer, "pretrained", False) is True,
            uses_seed="seed" in wanted,
        )

    @property
    def learns_strings(self) -> bool:
        """Whether it tells strings apart by itself, so that no grammar is read off its trees."""
        is_classifier = self.has_log_prob and "labels" in self.fit_takes
        return self.has_accepts or self.has_automaton or is_classifier or not self.has_parse

    @property
    def models_text(self) -> bool:
        """Whether its `log_prob` is of the text itself, and owes nothing to gold tags."""
        reads_words = self.tokens == "words" and not self.parse_takes_tags
        return self.has_log_prob and self.whole_text and reads_words

    @property
    def takes_brackets(self) -> bool:
        return self.supervision in ("optional", "required")

    @property
    def takes_tags(self) -> bool:
        return "tags" in self.fit_takes or self.parse_takes_tags


def has_method(inducer: object, name: str) -> bool:
    method = getattr(inducer, name, None)
    return callable(method) and getattr(method, "__func__", None) is not Inducer.parse


def is_inducer(value: object) -> bool:
    return any(has_method(value, name) for name in ("parse", "accepts", "log_prob", "automaton"))


def parameters(inducer: object, method: str) -> Mapping[str, inspect.Parameter]:
    """The parameters that gi-eval may fill: all but the sentences."""
    if not has_method(inducer, method):
        return {}
    after_sentences = list(inspect.signature(getattr(inducer, method)).parameters.values())[1:]
    return {each.name: each for each in after_sentences}


def is_required(parameter: inspect.Parameter | None) -> bool:
    return parameter is not None and parameter.default is parameter.empty
