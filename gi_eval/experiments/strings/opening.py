"""What an evaluation of strings has beside its corpora: the target, the metrics and the models."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gi_eval.automata.files.probabilities import NextSymbols, Probabilities
from gi_eval.automata.languages.automaton import Automaton
from gi_eval.automata.languages.base import Language
from gi_eval.automata.languages.questions import Questions, redrawn
from gi_eval.data.arrays import Floats
from gi_eval.data.corpus import Corpus
from gi_eval.data.languages import is_named
from gi_eval.data.notes import Note
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.engine.training import Train
from gi_eval.errors import InputError, require_count
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.strings.answers import StringTest
from gi_eval.experiments.strings.models import Fitted, Given, open_model, open_models
from gi_eval.experiments.strings.samples import reading, symbol_notes
from gi_eval.experiments.systems import System, gather, numbered
from gi_eval.experiments.training import is_grammar_file
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.contract import is_inducer
from gi_eval.loading import catalogue
from gi_eval.loading.load import Source
from gi_eval.options.automata import LanguageOptions
from gi_eval.options.declaration import as_list, narrowed
from gi_eval.options.scoring import Evaluating
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.seeds import derive

# An inducer's name stands alone, or before a colon. A file's has a suffix or a folder.
_SPEC = re.compile(r"[\w-]+$|[^:]{2,}:")
_SPARE_LINE = Note(
    "The target has one line more than there are prefixes, as the contest's own file for problem "
    "4 has. Lines were paired from the top, and the last left out."
)


def open_string_test(
    source: Corpus | Source, evaluation: Evaluation, options: LanguageOptions
) -> StringTest:
    corpus, tokens = evaluation.corpus, options["tokens"]
    strings, labels, notes = corpus.tokens(tokens), corpus.source.labels, []
    if labels is not None and (unknown := int(np.count_nonzero(labels[corpus.rows] == 0))):
        count = plural(unknown, "test string")
        notes.append(Note(f"No label for {count}; accuracy is over the others, if any."))
    test = StringTest(
        Questions(),
        tokens,
        is_drawn=is_named(source) or is_grammar_file(source, corpus),
        signature=" | tokens:tags" if tokens == "tags" else "",
        notes=notes,
    )
    if options["target"] is None:
        named = open_model(source, len(corpus), options).content if is_named(source) else None
        return replace(test, target_dfa=named.dfa if isinstance(named, Language) else None)
    target, questions = _open_target(evaluation, options), test.questions
    _require_own_strings(target, test)
    if isinstance(content := target.content, NextSymbols):
        questions = Questions(values=False, next_symbols=content)
        notes += [_SPARE_LINE] if content.has_spare_line else []
    elif isinstance(content, Language) and not options["by"]:
        require_count("--samples", options["samples"], 1, limits.GRAMMAR_SENTENCES)
        questions = Questions(target=content, draws=options["samples"])
        try:
            drawn = content.sample(questions.draws, derive(evaluation.seed, "target"))
        except InputError as error:
            if not isinstance(content, Fitted):
                raise InputError(f"the target {target.name}: {error}") from None
            notes.append(Note(f"No recall, since the target cannot be sampled: {error}."))
        else:
            questions = replace(questions, target_sample=drawn.strings)
            notes += [Note(f"The target: {remark}.") for remark in redrawn(drawn.abandoned)]
        draws = plural(questions.draws, "draw")
        notes.append(Note.on_column(f"Precision and recall are each over {draws}."))
    elif isinstance(content, Language):
        notes.append(Note("Precision and recall are over draws, so --by length leaves them out."))
    sample = questions.target_sample
    return replace(
        test,
        questions=questions,
        target_digest=target.digest + (sample.digest if sample else str(questions.draws)),
        target_dfa=content.dfa if isinstance(content, Language) else None,
        target_logs=_target_logs(target, strings),
        signature=f"{test.signature} | target:{target.name} #{target.digest[:10]}",
    )


def _open_target(evaluation: Evaluation, options: LanguageOptions) -> Given:
    """A model, or whatever -i takes. A file or a named language wins over an inducer's name."""
    target = options["target"]
    is_name = isinstance(target, str) and not (os.path.lexists(target) or is_named(target))
    is_spec = is_name and bool(_SPEC.match(str(target))) and target not in catalogue.entries()
    if not (is_spec or is_inducer(target)):
        return open_model(target, len(evaluation.corpus), options)
    config = InducerConfig.of(target)
    if not config.traits.learns_strings:
        raise InputError(
            f"the target {config.label} learns trees, and has no method accepts(strings); give "
            "the file that `gi-eval induce --to grammar` writes"
        )
    if config.traits.learns and not evaluation.train:
        raise InputError(
            f"the target {config.label} needs strings to learn from; give --train SAMPLE, or a "
            "model that `gi-eval train` saved, as model:path=FOLDER"
        )
    sample = evaluation.train or evaluation.sample
    train = Train(reading(config, options["tokens"]), evaluation.seed, sample)
    return Given(config.label, Fitted.of(train))


def metrics_of(test: StringTest, sample: Split) -> tuple[str, ...]:
    """The metrics that the strings and the target allow. The first that a system has leads."""
    allowed = {
        "pautomac": test.target_logs is not None,
        "ndcg5": test.questions.next_symbols is not None,
        "language-f1": test.questions.target_sample is not None,
        "language-precision": bool(test.questions.target and not test.questions.target_sample),
        "accuracy": sample.labels is not None and test.questions.next_symbols is None,
        "likelihood": test.questions.values,
    }
    return tuple(name for name, is_allowed in allowed.items() if is_allowed)


def open_string_systems(
    evaluation: Evaluation, inducers: object, models: object, given: Mapping[str, Any]
) -> list[System]:
    """A system for each model, and then for each inducer."""
    test, corpus, systems = evaluation.strings, evaluation.corpus, []
    assert test is not None
    for model in open_models(models, len(corpus), narrowed(LanguageOptions, given)):
        _require_own_strings(model, test)
        notes = []
        if isinstance(model.content, Automaton):
            notes = symbol_notes(model.name, model.content.alphabet, corpus.tokens(test.tokens))
        systems.append(System(model.name, notes=tuple(notes), model=model))
    configs = [InducerConfig.of(each) for each in as_list(inducers)]
    if not test.of_pairs:
        configs = [reading(c, test.tokens) if c.traits.learns_strings else c for c in configs]
    has_whole_answers = test.of_pairs or test.questions.target or test.questions.next_symbols
    if has_whole_answers and not evaluation.train:
        # Draws, prefixes and pairs are asked of one model, so no folds can stand in.
        for config in (each for each in configs if test.needs_training(each, False)):
            raise InputError(f"{config.label} needs strings to learn from; give --train SAMPLE")
    for config in configs:
        (system,) = gather(corpus, [config], (), narrowed(Evaluating, given))
        allows_new = test.of_pairs or (
            config.traits.unknown_words and not corpus.source.holds_strings
        )
        if evaluation.train and not allows_new:
            known = evaluation.train.tokens(test.tokens).vocabulary
            notes = symbol_notes("The training sample", known, corpus.tokens(test.tokens))
            system = replace(system, notes=(*system.notes, *notes))
        systems.append(system)
    return numbered(systems)


def _require_own_strings(model: Given, test: StringTest) -> None:
    if test.is_drawn and isinstance(model.content, Probabilities | NextSymbols):
        raise InputError(
            f"{model.name} has a line for each test string, and these are drawn afresh; give the "
            "file of strings that it was made for"
        )


def _target_logs(target: Given, strings: Strings) -> Floats | None:
    content = target.content
    if isinstance(content, Probabilities):
        if (content.values < 0).any():
            raise InputError(f"the target {target.name} has a negative probability")
        return content.logs
    if not isinstance(content, Automaton) or not content.is_distribution:
        return None
    logs = content.log_values(strings)
    if not (logs > -np.inf).any():
        raise InputError(f"the target {target.name} gives no test string a value above 0")
    return logs
