"""One inducer: writing its trees, and saving its model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gi_eval.commands.working import working
from gi_eval.data.corpus import Corpus
from gi_eval.data.protocol import with_root
from gi_eval.data.table import Table
from gi_eval.errors import InputError
from gi_eval.experiments.induction import Induced, Induction
from gi_eval.experiments.saving import train_and_save
from gi_eval.experiments.setup import open_evaluation, open_systems
from gi_eval.experiments.string_samples import open_strings, without_empty_strings
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.saved import MANIFEST
from gi_eval.loading.load import Source
from gi_eval.options.declaration import PathLike, declared, with_defaults
from gi_eval.options.fitting import InduceOptions, TrainOptions
from gi_eval.options.reading import Loading
from gi_eval.runtime.threads import thread_limit


def induce(
    corpus: Corpus | Source, inducers: object, predictions: object, given: Mapping[str, Any]
) -> Induced:
    options = with_defaults(InduceOptions, given)
    with working(options) as runner:
        evaluation = open_evaluation(corpus, options, needs_trees=False)
        systems = open_systems(evaluation, inducers, predictions, options)
        return runner.execute(Induction(evaluation, systems))


def induce_grammar(
    corpus: Corpus | Source, inducers: object, predictions: object, given: Mapping[str, Any]
) -> tuple[str, list[str]]:
    """The grammar's text, and the notes. It must spell the sample's strings as they are."""
    from gi_eval.automata.files.nltk_grammars import grammar_text
    from gi_eval.automata.languages.grammar import read_off

    loaded, empty = without_empty_strings(open_strings(corpus, given))
    others = {k: v for k, v in given.items() if k == "seed" or k not in declared(Loading)}
    parsed, signature, notes = induce(loaded, inducers, predictions, others)
    assert parsed.spans is not None
    parsed = replace(parsed, spans=with_root(parsed.spans, parsed.words.lengths))
    return grammar_text(read_off(parsed, empty)), [*notes, signature]


def train(
    corpus: Corpus | Source, inducer: object, output: PathLike, given: Mapping[str, Any]
) -> Table:
    options = with_defaults(TrainOptions, given)
    if not output:
        raise InputError("name the folder to save the model in, as in -o my-model")
    with working(options), thread_limit(options["jobs"]):
        evaluation = open_evaluation(corpus, options, needs_trees=False)
        config, dev = InducerConfig.of(inducer), evaluation.training.dev
        folder = Path(output).expanduser()
        replaces = (folder / MANIFEST).is_file()
        row = train_and_save(config, evaluation.corpus, dev, evaluation.seed, folder)
    notes = [f"Use it as -i model:path={output}", *evaluation.notes]
    notes += ["It replaces the model that was there."] * replaces
    row = {k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in row.items()}
    return Table("model", [row], evaluation.signature, notes)
