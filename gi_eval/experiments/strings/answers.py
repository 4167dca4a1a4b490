"""What is asked about test strings, and how a system's answers become an `Output`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.files.probabilities import NextSymbols, Probabilities
from gi_eval.automata.languages.automaton import MASS_TOLERANCE
from gi_eval.automata.languages.grammar import Grammar
from gi_eval.automata.languages.inside import require_parsable
from gi_eval.automata.languages.questions import Questions, pop_dfa
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats
from gi_eval.data.notes import Note
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.table import Row
from gi_eval.engine.answers import (
    Answers,
    Asked,
    GrammarAnswers,
    LearnerAnswers,
    ModelAnswers,
    OwnValues,
)
from gi_eval.engine.store import Arrays
from gi_eval.engine.tasks import Results, Task
from gi_eval.engine.training import Train
from gi_eval.errors import InputError
from gi_eval.experiments.outputs import PlannedOutput, shared_among
from gi_eval.experiments.strings.guarantees import Fit
from gi_eval.experiments.strings.models import Given, Named
from gi_eval.experiments.strings.samples import cleaned_for
from gi_eval.experiments.systems import require_usable
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.outside.languages import Origins
from gi_eval.inducers.strings import NOTHING
from gi_eval.metrics.base import Output
from gi_eval.metrics.strings import with_stand_ins

# The strings to fit on, and those to ask about.
Fold = tuple[Split, Split]
_OF_TREES = "grammar of its trees"
_FOR_EACH_STRING = {"logs", "accepts", "gains", "same_classes", "in_vocabulary", "merged"}


@dataclass(frozen=True, eq=False)
class StringTest:
    """What an evaluation asks of its systems where it scores strings, and not trees."""

    questions: Questions
    tokens: str = "words"
    # A hash of the target, and ln of its value for each test string if it is a distribution.
    target_digest: str = ""
    target_logs: Floats | None = None
    # The DFA of the target, or else of the named language that is tested on.
    target_dfa: DFA | None = None
    # Whether the strings are minimal pairs, each good sentence before its bad one.
    of_pairs: bool = False
    # Whether gi-eval drew them, from a grammar or a named language.
    is_drawn: bool = False
    # Whether the metrics are all that the strings allow, so that one which no system has may go.
    has_usual_metrics: bool = True
    signature: str = ""
    notes: list[Note] = field(default_factory=list)

    def needs_training(self, config: InducerConfig, has_training: bool) -> bool:
        """A parser that learns nothing still needs strings to read its grammar off."""
        traits = config.traits
        has_own_values = self.of_pairs or (traits.has_log_prob and not has_training)
        return traits.learns or not (traits.learns_strings or has_own_values)

    def of_model(self, model: Given, split: Split, seed: int) -> PlannedOutput:
        content = model.content
        if isinstance(content, NextSymbols):
            raise InputError(f"{model.name} holds SPiCe's next symbols; give it as --target")
        if self.questions.next_symbols and isinstance(content, Probabilities | Grammar | Named):
            raise InputError(f"{model.name} cannot guess the next symbol; automata and n-grams can")
        if isinstance(content, Probabilities):
            answers = {"logs": content.logs, "accepts": content.logs > -np.inf, "remarks": []}
            return PlannedOutput(split, known=self.output(split, answers, Origins("file", "file")))
        if isinstance(content, Grammar):
            require_parsable(split.tokens(self.tokens))
        origin = {Grammar: "grammar", Named: "definition"}.get(type(content), "automaton")
        task = ModelAnswers(self._asked(split, seed), model.name, content, model.digest)
        return AnsweredOutput(
            split, test=self, parts=[(split, [task])], origins=Origins(origin, origin)
        )

    def of_fits(
        self, config: InducerConfig, seed: int, split: Split, folds: list[Fold], dev: Split | None
    ) -> "AnsweredOutput":
        """An inducer's answers for `split`, which the second parts of `folds` make up."""
        planned = [self._tasks(config, seed, *fold, dev) for fold in folds]
        return AnsweredOutput(
            split,
            test=self,
            parts=[(asked, tasks) for (_, asked), (tasks, _) in zip(folds, planned, strict=True)],
            origins=planned[0][1],
            config=config,
            training=[training for training, _ in folds],
            again=lambda other, own: self.of_fits(config, seed, other, own, dev),
        )

    def output(self, split: Split, answers: dict[str, Any], origins: Origins) -> Output:
        """The answers in the form that the metrics take, with the columns that describe them."""
        notes = [Note(f"{remark}.") for remark in answers.pop("remarks")]
        facts: Row = {"states": int(answers["states"])} if "states" in answers else {}
        if split.labels is not None and "accepts" in answers:
            facts["membership_from"] = origins.membership
        log_probs = None
        if (logs := answers.get("logs")) is not None and self.of_pairs:
            answers["pair_logs"] = logs
        elif logs is not None:
            strings = split.tokens(self.tokens)
            answers["filled_logs"] = with_stand_ins(logs, strings)
            if self.target_logs is not None:
                answers["target_logs"] = self.target_logs[split.rows]
            _, distinct = np.unique(StringCounts.of(strings).kind, return_index=True)
            log_mass = np.logaddexp.reduce(logs[distinct])
            # Strings that differ only in merged words are one event, so their sum may exceed 1.
            is_normal = log_mass <= np.log1p(MASS_TOLERANCE) or np.any(answers.get("merged"))
            if answers.get("is_distribution", True) and is_normal:
                log_probs = answers["filled_logs"]
                if abs(log_mass) < 1e-4 and len(distinct) > 20:
                    notes.append(
                        Note("its values sum to 1 over the test alone, which flatters it.")
                    )
            if log_probs is not None or self.target_logs is not None:
                facts["probabilities_from"] = origins.probabilities
                answers["nonpositive"] = split.members & (logs == -np.inf)
                if not (logs > -np.inf).any():
                    notes.append(Note("it gives no test string a value above 0."))
        nothing, lengths = Spans.empty(len(split)), split.lengths * 1.0
        return Output(
            split, nothing, Parses(nothing), log_probs, lengths, answers, facts, tuple(notes)
        )

    def _asked(self, split: Split, seed: int, values: bool = True) -> Asked:
        values, membership = values and self.questions.values, split.labels is not None
        questions = replace(self.questions, values=values, membership=membership)
        return Asked(questions, split, self.tokens, seed, self.target_digest)

    def _tasks(
        self, config: InducerConfig, seed: int, training: Split, asked: Split, dev: Split | None
    ) -> tuple[list[Answers], Origins]:
        """The tasks of one fit, of which a later one's answers win, and where these come from."""
        traits = config.traits
        if traits.supervision in ("required", "oracle"):
            training.corpus.require_trees(config.label, "give --train a treebank or a grammar")
        if self.of_pairs:
            if not traits.has_log_prob:
                raise InputError(
                    f"{config.label} has no method log_prob, so it cannot judge minimal pairs"
                )
            own = Split.whole(cleaned_for(config, asked.corpus))
            train = Train(config, seed, training if traits.learns else own, dev=dev)
            return [OwnValues(train, own, of_pairs=True)], Origins(None, "log_prob")
        if traits.learns and not training.members.any():
            if training.is_whole:
                raise InputError(
                    f"{training.corpus.name} has no accepted string for {config.label}"
                )
            # A small subsample leaves nothing to learn from, and so nothing is accepted.
            nothing = ModelAnswers(self._asked(asked, seed, False), config.label, NOTHING, "")
            return [nothing], Origins("own model", None)
        if not traits.learns_strings:
            return self._of_parser(Train(config, seed, training, dev=dev), asked)
        origins = Origins("own model", "own model") if config.is_built_in else Origins.of(traits)
        questions = self._asked(asked, seed, origins.probabilities is not None)
        train = Train(config, seed, training, dev=dev)
        tasks: list[Answers] = [LearnerAnswers(questions, train)]
        is_text = self.target_logs is None and not asked.corpus.source.holds_strings
        if traits.unknown_words and self.questions.values and is_text:
            # Its log_prob allows for new words, and is what `score` takes.
            tasks.append(OwnValues(train, asked))
        return tasks, origins

    def _of_parser(self, train: Train, asked: Split) -> tuple[list[Answers], Origins]:
        """An inducer of trees learns from the accepted strings. Empty ones go to its grammar."""
        config, training, traits = train.config, train.split, train.config.traits
        if self.questions.next_symbols:
            raise InputError(f"{config.label} cannot guess the next symbol; spectral and ngram can")
        require_usable(config, training.corpus)
        read = asked.with_punctuation() if traits.punctuation == "shown" else asked
        has_values = traits.has_log_prob and traits.tokens == self.tokens
        reads_the_same = np.array_equal(read.lengths, asked.lengths)
        if not traits.learns and training is asked:
            if has_values and reads_the_same:
                return [OwnValues(train, asked)], Origins("log_prob", "log_prob")
            if has_values:
                raise InputError(f"{config.label} reads punctuation; give --punctuation keep")
            raise InputError(f"{config.label} is scored here by a grammar; give --train SAMPLE")
        require_parsable(asked.tokens(self.tokens))
        rows = np.flatnonzero(training.members & (training.lengths > 0))
        if not len(rows):
            raise InputError(f"{training.corpus.name} has no accepted string for {config.label}")
        empty = int(training.members.sum()) - len(rows)
        if len(rows) < len(training):
            train = replace(train, split=training.within(rows, "accepted strings"))
        if not (has_values and reads_the_same and self.questions.values):
            grammar = GrammarAnswers(self._asked(asked, train.seed), train, empty)
            return [grammar], Origins(_OF_TREES, _OF_TREES)
        grammar = GrammarAnswers(self._asked(asked, train.seed, False), train, empty)
        return [grammar, OwnValues(train, asked)], Origins(_OF_TREES, "log_prob")


@dataclass(eq=False, kw_only=True)
class AnsweredOutput(PlannedOutput):
    """A model's answers for the strings of `split`: from one model, or from a fit for each fold."""

    test: StringTest
    parts: list[tuple[Split, list[Answers]]]
    origins: Origins
    # For an inducer: what each part's model was fitted on, and a way to plan other folds.
    config: InducerConfig | None = None
    training: list[Split] = field(default_factory=list)
    again: Callable[[Split, list[Fold]], "AnsweredOutput"] | None = None

    def tasks(self) -> Iterator[Task[Any]]:
        return (task for _, tasks in self.parts for task in tasks)

    def on(self, test: Split) -> PlannedOutput:
        if self.again is None or np.array_equal(self.split.rows, test.rows):
            return self
        shares = shared_among([part for part, _ in self.parts], test)
        return self.again(test, [(self.training[place], part) for place, part in shares])

    def on_training(self) -> list[PlannedOutput]:
        """What each fit says of its own training strings."""
        return [self.again(each, [(each, each)]) for each in self.training if self.again]

    def assemble(self, results: Results) -> Output:
        parts: list[Arrays] = []
        for _, tasks in self.parts:
            own = [results[task] for task in tasks]
            parts.append({name: value for each in own for name, value in each.items()})
            parts[-1]["remarks"] = np.array([r for each in own for r in each["remarks"]], object)
        order = np.argsort(np.concatenate([part.rows for part, _ in self.parts]))
        sample = None
        if self.config and self.config.traits.learns:
            sample = self.training[0] if len(parts) == 1 else self.split
        answers: dict[str, Any] = {"fits": [Fit(pop_dfa(part), sample) for part in parts]}
        for name in set(parts[0]).intersection(*parts):
            values = [part[name] for part in parts]
            if name in _FOR_EACH_STRING:
                answers[name] = np.concatenate(values)[order]
            elif name == "remarks":
                answers[name] = list(dict.fromkeys(np.concatenate(values)))
            else:
                answers[name] = max(values) if name == "states" else np.min(values, axis=0)
        origins, config = self.origins, self.config
        has_own_values = any(isinstance(task, OwnValues) for task in self.tasks())
        if config and has_own_values and not self.test.of_pairs:
            is_possible = answers["logs"] > -np.inf
            # A log_prob that rules out no string says nothing about membership.
            rules_out = not config.is_built_in and not is_possible[self.split.lengths > 0].all()
            if rules_out or origins.membership == "log_prob":
                answers["accepts"], origins = is_possible, origins._replace(membership="log_prob")
        output = self.test.output(self.split, answers, origins)
        if config and (merged := int(np.sum(answers.get("merged", 0)))):
            output.facts.update(unknown_words=config.traits.unknown_words, merged_words=merged)
        return output
