"""Training one model and saving it, for `-i model:path=FOLDER` to use."""

from pathlib import Path
from typing import Any

from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row
from gi_eval.engine.fits import Train, TrainJob
from gi_eval.engine.packing import first_trees, require_same_trees
from gi_eval.errors import GiEvalError, InducerError, InputError
from gi_eval.experiments.systems import require_usable
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.model import Model
from gi_eval.inducers.outside.classes import importable_name
from gi_eval.inducers.registry import BUILT_IN, SAVED
from gi_eval.inducers.saved import SavedModel, require_replaceable
from gi_eval.inducers.spec import Spec, options_of, spell
from gi_eval.runtime.feedback import log
from gi_eval.runtime.files import temporary_folder


def train_and_save(
    config: InducerConfig, corpus: Corpus, dev: Split | None, seed: int, folder: Path
) -> Row:
    traits, name = config.traits, _lasting_name(config)
    require_usable(config, corpus)
    require_replaceable(folder)
    if traits.supervision == "required":
        corpus.require_trees(config.label, "train it on a treebank")
    train = Train(config, seed, Split.whole(corpus), dev=dev)
    training = train.training()
    is_program, code = config.name == "command", _code_of(config)
    with temporary_folder() as state:
        assert state is not None
        try:
            with TrainJob(config, training).model() as model:
                diagnostics = model.save(state)
                trees = None if config.is_built_in else _trees_if_any(model, training.text)
        except InducerError as error:
            raise InducerError(f"{config.label}: {error}").with_trace_of(error) from error
        fields = {
            "inducer": name,
            "options": {key: spell(value) for key, value in _all_options(config).items()},
            "tokens": traits.tokens,
            "punctuation": traits.punctuation,
            "protocol": str(corpus.protocol),
            "trained_on": corpus.signature(seed),
            "gold_tags": traits.tokens == "tags" or (traits.takes_tags and corpus.source.has_tags),
            "gold_trees": train.sees_trees,
            "diagnostics": diagnostics,
        }
        if not config.is_built_in:
            directory = Path(config.options.get("directory", ".") if is_program else ".")
            fields |= {"directory": str(directory.expanduser().resolve()), "code": code}
        saved = SavedModel.of(fields)
        # A fit that was stopped by the dev sentences has seen those too.
        seen = [dev.tokens("words")] if dev and "dev" in traits.fit_takes else []
        saved.write(folder, state, Strings.concat([corpus.words, *seen]))
    if trees:
        _warn_unless_same(folder, training.text, trees)
    row: Row = {"inducer": config.label, "sentences": len(corpus), "folder": str(folder)}
    row |= {"gold_tags": saved.gold_tags, "gold_trees": saved.gold_trees}
    return row | {f"fit_{key}" if key in row else key: v for key, v in diagnostics.items()}


def _trees_if_any(model: Model, text: Text) -> str | None:
    """A `parse` that fails must not cost the model that has just been trained."""
    try:
        return first_trees(model, text)
    except GiEvalError as error:
        log.warning(f"the model is saved unchecked, since {error}")
        return None


def _warn_unless_same(folder: Path, text: Text, trees: str) -> None:
    try:
        saved = InducerConfig.of(str(Spec(SAVED, {"path": str(folder)})))
        require_same_trees(saved, None, text, trees)
    except GiEvalError as error:
        log.warning(f"do not trust the model in {folder}: {error}")


def _code_of(config: InducerConfig) -> str:
    """An object is loaded as a class by its path, whose files are found in another way."""
    return config.dependencies.code_digest if config.template is None else ""


def _all_options(config: InducerConfig) -> dict[str, Any]:
    """The defaults too, so that a release that changes one does not change a saved model."""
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
