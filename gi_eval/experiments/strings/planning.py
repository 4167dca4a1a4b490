"""The command `language`, from its arguments to its experiment."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from gi_eval.automata.files.probabilities import NextSymbols, Probabilities
from gi_eval.automata.languages.automaton import Automaton
from gi_eval.automata.languages.base import Language
from gi_eval.automata.languages.inside import require_parsable
from gi_eval.automata.languages.questions import Questions, redrawn
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats
from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split, nested_samples
from gi_eval.data.table import Table
from gi_eval.engine.runner import execute
from gi_eval.engine.training import Train
from gi_eval.errors import InputError, require_choice, require_count
from gi_eval.experiments.strings.evaluation import (
    LanguageEvaluation,
    ModelRow,
    ScoreInducedGrammar,
    ScoreLearner,
    ScoreLogProb,
    StringTest,
    numbered,
)
from gi_eval.experiments.strings.models import Given, open_model, open_models, row_of_model
from gi_eval.experiments.strings.pairs import are_pairs, plan_pairs
from gi_eval.experiments.strings.samples import (
    as_trained,
    members,
    open_test,
    open_training,
    reading,
    symbol_notes,
)
from gi_eval.experiments.systems import require_usable
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.outside.languages import Origins
from gi_eval.loading.load import Source
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import as_list
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.seeds import derive

_OF_TREES = "grammar of its trees"


def language(
    test: Corpus | Source, models: object, inducers: object, options: LanguageOptions
) -> Table:
    return execute(plan_language(test, models, inducers, options), options)


def plan_language(
    test: Corpus | Source, models: object, inducers: object, options: LanguageOptions
) -> LanguageEvaluation:
    if are_pairs(test, options):
        return plan_pairs(test, models, inducers, options)
    specs, by = as_list(inducers), options["by"]
    if by is not None:
        require_choice("--by", by, ["length"])
    corpus, seed, truth = open_test(test, options), options["seed"], options["target"]
    configs = [InducerConfig.of(spec) for spec in specs]
    models = models if isinstance(models, Mapping) else as_list(models)
    # Cleaning would change what other models read, and undo what the user asked for.
    are_alone = not models and truth is None and options["train"] is None
    may_clean = are_alone and not options["keep_case"] and not isinstance(test, Corpus)
    corpus, on_cleaning = as_trained(corpus, configs, may_clean)
    target = None if truth is None else open_model(truth, len(corpus), options)
    asked, notes = _test(corpus, target, options)
    strings, signature = asked.questions.test, corpus.signature(seed)
    signature += " | tokens:tags" * (options["tokens"] == "tags")
    entries = []
    for model in open_models(models, len(corpus), options):
        entries.append(row_of_model(model, asked))
        if isinstance(model.content, Automaton):
            notes += symbol_notes(model.name, model.content.alphabet, strings)
    needs_training = any(_needs_training(config, options) for config in configs)
    train = open_training(test, options) if needs_training else corpus
    entries += [entry for each in configs for entry in _of_config(each, train, asked, options)]
    if needs_training:
        notes += symbol_notes(
            "The training sample", train.tokens(options["tokens"]).vocabulary, strings
        )
        if train.words.digest == corpus.words.digest:
            notes.append("The test strings are the training strings, so their scores flatter.")
        elif seen := int(asked.split.also_in(Split.whole(train)).sum()):
            notes.append(
                f"The training sample also has {seen:,} of the {len(corpus):,} test strings."
            )
        notes += [f"Training corpus: {note}" for note in train.notes]
        signature += f" | train:{train.name} #{train.source.digest[:10]}"
    elif not configs and (options["train"] is not None or options["sizes"]):
        raise InputError("--train and --sizes are for learners; name one, as in -i spectral")
    for config in configs:
        if config.saved and (seen := config.saved.count_seen(corpus.words)):
            notes.append(
                f"{config.label} was trained on {seen:,} of these {len(corpus):,} strings."
            )
    if not entries:
        raise InputError("there is nothing to score; give a model, or -i spectral --train SAMPLE")
    if target:
        signature += f" | target:{target.name} #{target.digest[:10]}"
    logs = _target_logs(target, asked) if target else None
    notes = [*on_cleaning, *notes, *corpus.notes]
    return LanguageEvaluation(
        asked, numbered(entries), logs, signature, notes, by, options["per_sentence"]
    )


def _test(
    corpus: Corpus, target: Given | None, options: LanguageOptions
) -> tuple[StringTest, list[str]]:
    split, seed, notes = Split.whole(corpus), options["seed"], []
    labels, content = corpus.source.labels, target.content if target else None
    labels = None if labels is None else labels[corpus.rows]
    membership = labels is not None and bool(labels.any())
    questions = Questions(corpus.tokens(options["tokens"]), seed, True, membership)
    if labels is not None and not labels.all():
        unknown = plural(int(np.count_nonzero(labels == 0)), "test string")
        notes.append(f"No label for {unknown}; accuracy is over the others, if any.")
    if isinstance(content, NextSymbols):
        questions = Questions(questions.test, seed, False, False, content)
        if content.has_spare_line:
            notes.append(
                "Warning: the target has one line more than there are prefixes, as the contest's "
                "own file for problem 4 has. Lines were paired from the top, and the last left out."
            )
    elif target and isinstance(content, Language) and not options["by"]:
        require_count("--samples", options["samples"], 1, limits.GRAMMAR_SENTENCES)
        try:
            drawn = content.sample(options["samples"], derive(seed, "target"))
        except InputError as error:
            raise InputError(f"the target {target.name}: {error}") from None
        questions = replace(questions, target=content, target_sample=drawn.strings)
        notes += [f"The target: {remark}." for remark in redrawn(drawn.abandoned)]
        notes.append(f"Precision and recall are each over {plural(len(drawn.strings), 'draw')}.")
    elif isinstance(content, Language):
        notes.append("Precision and recall are over draws, so --by length leaves them out.")
    settings = repr((seed, membership, options["samples"], target and target.digest, options["by"]))
    return StringTest(split, questions, arrays.digest(questions.test.digest, settings)), notes


def _target_logs(target: Given, test: StringTest) -> Floats | None:
    content = target.content
    if isinstance(content, Probabilities):
        if (content.values < 0).any():
            raise InputError(f"the target {target.name} has a negative probability")
        return content.logs
    if not isinstance(content, Automaton) or not content.is_distribution:
        return None
    logs = content.log_values(test.questions.test)
    if not (logs > -np.inf).any():
        raise InputError(f"the target {target.name} gives no test string a value above 0")
    return logs


def _needs_training(config: InducerConfig, options: LanguageOptions) -> bool:
    """Whether an inducer needs training strings.

    A parser that learns nothing still needs them to read a grammar off, unless it has log_prob.
    """
    traits = config.traits
    has_own_values = traits.has_log_prob and options["train"] is None
    return traits.learns or not (traits.learns_strings or has_own_values)


def _of_fixed_parser(
    config: InducerConfig, split: Split, test: StringTest, tokens: str
) -> ModelRow:
    require_usable(config, split.corpus)
    if test.questions.next_symbols or not _scores_the_same_strings(config, split, tokens):
        if (
            _scores_the_same_strings(config, split.with_punctuation(), tokens)
            and test.questions.values
        ):
            raise InputError(f"{config.label} reads punctuation; give --punctuation keep")
        raise InputError(f"{config.label} is scored here by a grammar; give --train SAMPLE")
    task = ScoreLogProb(test, Train(config, test.questions.seed, split))
    return ModelRow(config.label, task, Origins("log_prob", "log_prob"))


def _of_config(
    config: InducerConfig, train: Corpus, test: StringTest, options: LanguageOptions
) -> Iterator[ModelRow]:
    whole, tokens = Split.whole(train), options["tokens"]
    is_trained = _needs_training(config, options)
    sizes = as_list(options["sizes"]) if is_trained else []
    row_of = _of_inducer if is_trained else _of_fixed_parser
    row_of = _of_learner if config.traits.learns_strings else row_of
    for size, (split,) in nested_samples(whole, sizes or [len(whole)], 1, options["seed"]).items():
        yield replace(row_of(config, split, test, tokens), size=size if sizes else None)


def _of_learner(config: InducerConfig, split: Split, test: StringTest, tokens: str) -> ModelRow:
    config = reading(config, tokens, split.corpus, test.split.corpus)
    if config.traits.learns and not members(split).any():
        raise InputError(f"{split.corpus.name} has no accepted string for {config.label}")
    origins = Origins("own model", "own model") if config.is_built_in else Origins.of(config.traits)
    if origins.probabilities is None:
        test = test.without_values()
    train = Train(config, test.questions.seed, split)
    return ModelRow(config.label, ScoreLearner(test, train), origins)


def _of_inducer(config: InducerConfig, split: Split, test: StringTest, tokens: str) -> ModelRow:
    """The row of an inducer of trees.

    It learns from the accepted strings. Empty ones have no tree, and go to the grammar.
    """
    if test.questions.next_symbols:
        raise InputError(f"{config.label} cannot guess the next symbol; spectral and ngram can")
    require_usable(config, split.corpus)
    require_parsable(test.questions.test)
    if config.traits.supervision in ("required", "oracle"):
        split.corpus.require_trees(config.label, "give --train a treebank or a grammar")
    is_member = members(split)
    rows = np.flatnonzero(is_member & (split.lengths > 0))
    if not len(rows):
        raise InputError(f"{split.corpus.name} has no accepted string for {config.label}")
    fitted = split if len(rows) == len(split) else split.within(rows, "accepted strings")
    train, empty = Train(config, test.questions.seed, fitted), int(is_member.sum()) - len(rows)
    if not _scores_the_same_strings(config, test.split, tokens):
        grammar = ScoreInducedGrammar(test, config.label, train, tokens, empty)
        return ModelRow(config.label, grammar, Origins(_OF_TREES, _OF_TREES))
    require_usable(config, test.split.corpus)
    grammar = ScoreInducedGrammar(test.without_values(), config.label, train, tokens, empty)
    origins = Origins(_OF_TREES, "log_prob")
    return ModelRow(config.label, grammar, origins, log_prob=ScoreLogProb(test, train))


def _scores_the_same_strings(config: InducerConfig, test: Split, tokens: str) -> bool:
    traits = config.traits
    read = test.with_punctuation() if traits.punctuation == "shown" else test
    is_same = traits.tokens == tokens and np.array_equal(read.lengths, test.lengths)
    return traits.has_log_prob and is_same
