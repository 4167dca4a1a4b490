"""The commands for one inducer: `induce` writes its trees, and `train` saves its model."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gi_eval.automata.core.wfa import texts_of
from gi_eval.automata.files.nltk_grammars import grammar_text
from gi_eval.automata.languages.grammar import read_off
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.protocol import with_root
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row, Table, Written
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.engine.training import Train, TrainJob, first_answers, require_same_trees
from gi_eval.errors import (
    GiEvalError,
    InducerError,
    InputError,
    errors_in,
    require_choice,
    require_count,
)
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import open_evaluation, open_experiment
from gi_eval.experiments.outputs import tasks_of
from gi_eval.experiments.strings.samples import without_empty_strings
from gi_eval.experiments.systems import System, notes_of, require_usable
from gi_eval.formats.base import WITH_GAPS, Parsed
from gi_eval.formats.registry import FORMATS, write
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.model import Model
from gi_eval.inducers.outside.classes import importable_name
from gi_eval.inducers.registry import BUILT_IN, SAVED
from gi_eval.inducers.saved import MANIFEST, SavedModel, require_replaceable
from gi_eval.inducers.spec import Spec, options_of, spell
from gi_eval.loading.load import Source, open_corpus
from gi_eval.metrics.compression import SharedCode
from gi_eval.options.declaration import as_list, declared, narrowed
from gi_eval.options.fitting import InduceCommand, InduceOptions, TrainCommand
from gi_eval.options.reading import Loading
from gi_eval.runtime import limits
from gi_eval.runtime.feedback import log, plural
from gi_eval.runtime.files import temporary_folder, write_atomically, writing_to

# The options that a corpus no longer takes once it is loaded.
_USED_UP = dict.fromkeys(declared(Loading).keys() - {"seed"})


class Induced(NamedTuple):
    parsed: Parsed
    signature: str
    notes: list[Note]


def induce(
    corpus: Corpus | Source, inducers: object, predictions: object, options: InduceCommand
) -> Written:
    to, written = options["to"], [name for name in FORMATS if FORMATS[name].is_written()]
    require_choice("output format", to, [*written, "grammar", "automaton"])
    if to == "automaton":
        return _induced_automaton(corpus, inducers, predictions, options)
    if to != "grammar":
        parsed, signature, notes = induced_trees(corpus, inducers, predictions, options)
        if parsed.gapped and to not in (*WITH_GAPS, "conll"):
            notes.append(Note(f"Only {' and '.join(WITH_GAPS)} hold its phrases with gaps."))
        return Written(write(parsed, to), signature, notes)
    # A grammar must spell the sample's strings as they are.
    loaded, empty = without_empty_strings(open_corpus(corpus, options, as_strings=True))
    rest = narrowed(InduceOptions, options, **_USED_UP)
    parsed, signature, notes = induced_trees(loaded, inducers, predictions, rest)
    assert parsed.spans is not None
    parsed = replace(parsed, spans=with_root(parsed.spans, parsed.words.lengths))
    if "all-strings" in loaded.protocol.changes and not loaded.source.holds_strings:
        notes.append(
            Note(
                "A grammar is of the strings as they stand, so case, punctuation and one-word "
                "sentences were kept; --protocol standard cleans them as other commands do."
            )
        )
    return Written(grammar_text(read_off(parsed, empty)), signature, notes)


def _induced_automaton(
    corpus: Corpus | Source, inducers: object, predictions: object, options: InduceCommand
) -> Written:
    """The automaton of one fit to the whole sample, in the format of the output's suffix."""
    evaluation, (system, *others) = open_experiment(
        corpus, inducers, predictions, options, as_strings=True
    )
    if others or evaluation.seeds[1:] or not (config := system.config):
        raise InputError("--to automaton takes one learner and one seed, as in -i rpni")
    if not config.traits.has_automaton:
        raise InputError(f"{config.label} has no method automaton(); rpni and alergia have one")
    fit = Train(config, evaluation.seed, evaluation.train or evaluation.sample)
    fit = replace(fit, dev=evaluation.training.dev)
    with errors_in(config.label, InducerError), TrainJob(config, fit.training()).model() as model:
        automaton = model.automaton()
    if automaton is None:
        raise InputError(
            f"{config.label} mixes its automaton with an n-gram; give states=N, or write the "
            "automaton alone with `gi-eval spectral -o FILE`"
        )
    path = Path(options["output"] or "").expanduser()
    texts = texts_of(automaton, path.suffix)
    for ending in texts.keys() - {""}:
        write_atomically(path.with_name(path.name + ending), texts[ending])
    note = Note(f"The automaton has {plural(automaton.states, 'state')}.")
    return Written(texts[""], evaluation.signature, [note, *fit.split.corpus.notes_on_use()])


def induced_trees(
    corpus: Corpus | Source, inducers: object, predictions: object, options: InduceOptions
) -> Induced:
    # It gives trees and no figure, so a user need not say whether an object was trained.
    options = narrowed(InduceOptions, options, fit=options["fit"])
    opened = open_experiment(corpus, inducers, predictions, options, needs_trees=False)
    return execute(Induction(*opened), options)


def train(corpus: Corpus | Source, inducers: object, options: TrainCommand) -> Table:
    if not (output := options["output"]):
        raise InputError("name the folder to save the model in, as in -o my-model")
    if len(specs := as_list(inducers)) != 1:
        raise InputError(f"train takes one inducer, as in -i abl; it was given {len(specs)}")
    if options["jobs"] is not None:
        require_count("--jobs", options["jobs"], 1, limits.JOBS)
    config, folder = InducerConfig.of(specs[0]), Path(output).expanduser()
    if config.traits.learns_strings:
        corpus = open_corpus(corpus, options, as_strings=True)
        options = narrowed(TrainCommand, options, **_USED_UP)
    evaluation = open_evaluation(corpus, options, needs_trees=False)
    notes = [Note(f"Use it as -i model:path={output}"), *evaluation.notes]
    if (folder / MANIFEST).is_file():
        notes.append(Note("It replaces the model that was there."))
    row = _train_and_save(
        config, evaluation.corpus, evaluation.training.dev, evaluation.seed, folder
    )
    row = {k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in row.items()}
    return Table("model", [row], evaluation.signature, notes)


class Induction:
    """One system's trees, or the average of several, before a protocol drops any brackets."""

    def __init__(self, evaluation: Evaluation, systems: list[System]) -> None:
        self.evaluation, self.system, self.notes = evaluation, systems[-1], notes_of(systems)
        fitted = (evaluation.train or evaluation.sample).corpus
        for system in systems:
            if system.config and system.learns:
                require_usable(system.config, fitted)
            if system.supervision == "oracle":
                evaluation.corpus.require_trees(system.label, "abl works on plain text")
            if system.supervision == "required":
                fitted.require_trees(system.label, "give it a treebank with --train CORPUS")
        is_several = len(systems) > 1 or len(evaluation.outputs(self.system)) > 1
        if is_several and not self.system.averaged:
            raise InputError(
                "induce writes one tree a sentence; join systems or seeds with --average"
            )

    def tasks(self) -> Iterable[Task[Any]]:
        return tasks_of(self.evaluation.outputs(self.system))

    def finish(self, results: Results) -> Induced:
        evaluation, corpus = self.evaluation, self.evaluation.corpus
        (planned,) = evaluation.outputs(self.system)
        output, notes = planned.get(results), [*self.notes, *evaluation.notes_on_text]
        parses, spans = output.parses, output.parses.spans
        if len(planned.parses) > 1:
            spans = with_root(output.spans, corpus.lengths)
            notes.append(Note("Each sentence was parsed by a fit on the other folds."))
        if parses.fallbacks:
            count = plural(parses.fallbacks, "sentence")
            notes.append(Note(f"No parse for {count}; a fallback stands in."))
        ids = corpus.rows.tolist()
        spans = spans.in_tree_order()
        parsed = Parsed(ids, corpus.words, spans, parses.classes, parses.heads, parses.gapped)
        return Induced(parsed, evaluation.signature, notes)


def _train_and_save(
    config: InducerConfig, corpus: Corpus, dev: Split | None, seed: int, folder: Path
) -> Row:
    traits, name = config.traits, _lasting_name(config)
    require_usable(config, corpus)
    require_replaceable(folder)
    if traits.supervision == "required":
        corpus.require_trees(config.label, "train it on a treebank")
    train = Train(config, seed, Split.whole(corpus), dev=dev)
    training = train.training()
    # An object is loaded in another way than a class or a program, and has no hash of its code.
    code = config.dependencies.code_digest if config.template is None else ""
    with temporary_folder() as state:
        with errors_in(config.label, InducerError), TrainJob(config, training).model() as model:
            diagnostics = model.save(state)
            trees = _answers_if_any(model, config, training.text)
        fields = {
            "inducer": name,
            "options": {key: spell(value) for key, value in _all_options(config).items()},
            "tokens": traits.tokens,
            "punctuation": traits.punctuation,
            "case": traits.case,
            "bias": traits.bias,
            "protocol": str(corpus.protocol),
            "trained_on": corpus.signature(seed),
            "gold_tags": traits.tokens == "tags" or (traits.takes_tags and corpus.source.has_tags),
            "gold_trees": train.sees_trees,
            "diagnostics": diagnostics,
        }
        if not config.is_built_in:
            directory = Path(config.options.get("directory", ".") if name == "command" else ".")
            fields |= {"directory": str(directory.expanduser().resolve()), "code": code}
        saved = SavedModel.of(fields)
        # A fit that was stopped by the dev sentences has seen those too.
        seen = [dev.tokens("words")] if dev and "dev" in traits.fit_takes else []
        shared_code = SharedCode.of(train.split) if traits.models_text else None
        saved.write(folder, state, Strings.concat([corpus.words, *seen]), shared_code)
    if trees:
        _warn_unless_same(folder, training.text, trees)
    row: Row = {"inducer": config.label, "sentences": len(corpus), "folder": str(folder)}
    row |= {"gold_tags": saved.gold_tags, "gold_trees": saved.gold_trees}
    return row | {f"fit_{key}" if key in row else key: v for key, v in diagnostics.items()}


def _answers_if_any(model: Model, config: InducerConfig, text: Text) -> str | None:
    """A hash of an outside model's first answers. A failure must not cost the trained model."""
    try:
        return None if config.is_built_in else first_answers(model, config.traits, text)
    except GiEvalError as error:
        log.warning(f"the model is saved unchecked, since {error}")
        return None


def _warn_unless_same(folder: Path, text: Text, trees: str) -> None:
    try:
        # The output is read back on purpose.
        with writing_to(()):
            saved = InducerConfig.of(str(Spec(SAVED, {"path": str(folder)})))
        require_same_trees(saved, None, text, trees)
    except GiEvalError as error:
        log.warning(f"do not trust the model in {folder}: {error}")


def _all_options(config: InducerConfig) -> dict[str, Any]:
    """Its options with their defaults, so that a later default does not change a saved model."""
    declared = options_of(BUILT_IN[config.name]) if config.is_built_in else {}
    return {name: option.default for name, option in declared.items()} | config.options


def _lasting_name(config: InducerConfig) -> str:
    """The name by which a later command, in any folder, finds the inducer."""
    if config.saved:
        raise InputError(f"{config.label} is a saved model already")
    if not config.traits.can_save:
        needs = {
            "command": "separate commands, train= and parse=, that share only {model}",
            "oracle": "the gold trees of whatever it parses",
        }.get(config.name, "the methods save(folder) and load(folder)")
        raise InputError(f"{config.label} cannot be saved: it needs {needs}")
    if config.template is not None:
        if name := importable_name(type(config.template)):
            return name
        raise InputError(f"{config.label} cannot be saved: define its class in a file of its own")
    file, _, class_name = config.name.rpartition(":")
    is_file = file.endswith(".py")
    return f"{Path(file).expanduser().resolve()}:{class_name}" if is_file else config.name
