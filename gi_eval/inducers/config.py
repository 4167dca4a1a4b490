"""A checked description of an inducer, from which any worker can make a fresh model."""

import copy
import sys
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from keyword import iskeyword
from pathlib import Path
from typing import Any, cast

from gi_eval.data import arrays
from gi_eval.errors import GiEvalError, InducerError, InputError, require_choice, unknown
from gi_eval.inducers.base import BuiltIn
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.model import Model
from gi_eval.inducers.outside.dependencies import Dependencies
from gi_eval.inducers.outside.python import NO_DISTANCES, users_code
from gi_eval.inducers.registry import BUILT_IN, EXTRA_OF, SAVED, plugins
from gi_eval.inducers.saved import MANIFEST, SavedModel
from gi_eval.inducers.spec import SHARED, Spec, construct, options_of, parse_options, spell
from gi_eval.runtime.files import note_input
from gi_eval.runtime.registry import require_extra


@dataclass(frozen=True, eq=False)
class InducerConfig:
    label: str
    name: str
    options: dict[str, Any]
    traits: Traits
    dependencies: Dependencies = field(default_factory=Dependencies)
    # For a class that is named by its path: a `ClassPath`.
    hosted: Any = None
    # A user's own object, which is copied for every fit and so never changes.
    template: Any = None
    saved: SavedModel | None = None
    # True for a class or object that is scored without a call of its `fit`.
    is_frozen: bool = False
    # True where the user made `template`, may have trained it, and has not said whether to fit it.
    is_given_object: bool = False
    # The working folder of the command, which relative paths start from on every worker.
    folder: Path = field(default_factory=Path.cwd)

    @classmethod
    def of(cls, inducer: object) -> "InducerConfig":
        """From a spec, or from a class or object."""
        if isinstance(inducer, InducerConfig):
            return inducer
        inducer = spec_of_built_in(inducer) or inducer
        label = inducer if isinstance(inducer, str) else _label_of(inducer)
        try:
            config = _of_spec(label) if isinstance(inducer, str) else _of_object(inducer, label)
        except GiEvalError as error:
            message = str(error) if isinstance(error, _NoSuchInducer) else f"{label}: {error}"
            raise InputError(message).with_trace_of(error) from error
        if config.template is inducer:
            config = replace(config, is_given_object=True)
        for path in (*config.dependencies.files, *([config.saved.folder] if config.saved else ())):
            note_input(path)
        return config

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN and self.name != "command"

    @cached_property
    def identity(self) -> str:
        """A hash that is the same for any two spellings of one inducer."""
        made_of = (sorted(self.options.items()), self.saved and self.saved.folder.name)
        files = self.dependencies.digest if self.saved else self.dependencies.loaded
        frozen = ["frozen"] if self.is_frozen else []
        return arrays.digest(self.name, repr(made_of), files, *frozen)

    def frozen(self) -> "InducerConfig":
        """The same inducer, which parses as it is."""
        traits = replace(self.traits, supervision="none", learns=False, fit_takes=frozenset())
        return replace(self, traits=replace(traits, uses_seed=False), is_frozen=True)

    @contextmanager
    def open(self) -> Iterator[Model]:
        """A model that is not yet fitted, unless it is a saved one."""
        with self._new_model() as model:
            if self.saved:
                model.load(self.saved.state, self.saved.diagnostics)
            yield model

    def require_length(self, longest: int) -> None:
        limit = self.traits.max_length
        if limit is not None and longest > limit:
            raise InputError(
                f"{self.label} takes sentences of up to {limit} words, and the longest here has "
                f"{longest:,}; use --max-length {limit} or less"
            )

    def working_folder(self) -> Path:
        """`folder`, or the worker's own if it lacks that and the inducer has no file there."""
        if self.folder.is_dir():
            return self.folder
        for file in (*self.dependencies.code, *self.dependencies.data):
            if file.is_relative_to(self.folder):
                raise InducerError(f"a worker cannot find {file}; it needs the same paths")
        return Path.cwd()

    @contextmanager
    def _new_model(self) -> Iterator[Model]:
        if self.hosted:
            from gi_eval.inducers.outside.hosts import hosting

            with hosting(replace(self.hosted, folder=self.working_folder())) as host:
                host.renew(self.options)
                yield cast(Model, host)
        elif self.template is not None:
            with users_code("copying the inducer"):
                model = Model(copy.deepcopy(self.template))
            yield model
        else:
            options = dict(self.options)
            if self.name == "command":
                directory = Path(options.get("directory", ".")).expanduser()
                options["directory"] = str(self.working_folder() / directory)
            with closing(_built_in(self.name, options)) as inducer:
                yield Model(inducer)


class _NoSuchInducer(InputError):
    """The error for an unknown inducer. Its message names the inducer already."""


def spec_of_built_in(inducer: object) -> str | None:
    """The spec that a built-in class or object stands for."""
    kind = inducer if isinstance(inducer, type) else type(inducer)
    names = [n for n in BUILT_IN if BUILT_IN.path(n) == f"{kind.__module__}:{kind.__qualname__}"]
    if not names:
        return None
    values = {} if inducer is kind else vars(inducer)
    defaults = {each.name: each.default for each in fields(kind)} if is_dataclass(kind) else {}
    defaults |= {key: getattr(kind, key, None) for key in ("tokens", "punctuation", "case")}
    changed = {k: spell(v) for k, v in values.items() if k in defaults and v != defaults[k]}
    return str(Spec(names[0], {key.removesuffix("_"): value for key, value in changed.items()}))


def _of_spec(text: str) -> InducerConfig:
    spec = Spec.parse(text)
    label = spec.options.get("label") or text
    is_saved = spec.name == SAVED
    config = (
        _of_saved(label, spec.options) if is_saved else _of_name(label, spec.name, spec.options)
    )
    chosen = {
        key: SHARED[key].parse(spec.options[key])
        for key in spec.options.keys() & SHARED.keys() - {"label"}
        # A class with an option of the same name keeps that name for itself.
        if key == "tokens" or not _declares(config, key)
    }
    if chosen.get("bias") and config.is_built_in and not config.traits.pretrained:
        raise InputError(NO_DISTANCES)
    return replace(config, traits=replace(config.traits, **chosen))


def _of_name(label: str, name: str, texts: dict[str, str]) -> InducerConfig:
    if name in BUILT_IN:
        if name in EXTRA_OF:
            require_extra(EXTRA_OF[name], "it")
        options = parse_options(BUILT_IN[name], texts)
        inducer = _built_in(name, options)
        return InducerConfig(label, name, options, inducer.traits(), inducer.dependencies())
    from gi_eval.inducers.outside.hosts import ClassPath, hosting

    path = _class_path(name)
    if (kind := _class_in_memory(path)) is not None:
        options = parse_options(kind, texts)
        with users_code("the constructor"):
            made = construct(kind, options)
        return _of_object(made, label)
    where = ClassPath(path)
    with hosting(where) as host:
        options, traits, dependencies = host.describe(texts)
    return InducerConfig(label, name, options, traits, dependencies, hosted=where)


def _class_in_memory(path: str) -> Any:
    """A class of the running script or notebook, which no other process can import."""
    name, _, attribute = path.rpartition(":" if ":" in path else ".")
    module = sys.modules.get(name)
    if module is None or (name != "__main__" and getattr(module, "__spec__", None)):
        return None
    from gi_eval.inducers.outside.classes import class_in

    return class_in(module, attribute, path)


def _built_in(name: str, options: dict[str, Any]) -> BuiltIn:
    arguments = {f"{key}_" if iskeyword(key) else key: value for key, value in options.items()}
    made: Any = BUILT_IN[name](**arguments)
    inducer: BuiltIn = made.inducer() if name == "command" else made
    return inducer


def _declares(config: InducerConfig, option: str) -> bool:
    from gi_eval.inducers.outside.hosts import hosting

    if not config.hosted:
        return config.template is not None and option in options_of(type(config.template))
    with hosting(config.hosted) as host:
        return bool(host.declares(option))


def _class_path(name: str) -> str:
    installed = plugins()
    path = installed.get(name, name)
    module, _, attribute = path.rpartition(":" if ":" in path else ".")
    if module in BUILT_IN or module == SAVED:
        raise InputError(f"options are written key=value, as in {module}:key={attribute}")
    if path.endswith(".py"):
        raise InputError(f"name the class too, as in {path}:MyInducer")
    if Path(name, MANIFEST).is_file():
        raise InputError(f"this is a saved model; name it as {SAVED}:path={name}")
    if Path(name).is_file():
        raise InputError("this is a file, not an inducer; give it without -i, or as predictions=")
    if not module:
        raise _NoSuchInducer(str(unknown("inducer", name, [*BUILT_IN, SAVED, *installed])))
    return path


def _of_saved(label: str, texts: dict[str, str]) -> InducerConfig:
    for key in texts:
        require_choice("option", key, ("path", "label", "bias"))
    if "path" not in texts:
        raise InputError(f"give the folder that `gi-eval train` wrote, as in {SAVED}:path=FOLDER")
    saved = SavedModel.read(Path(texts["path"]).expanduser())
    # Relative paths mean what they meant in training, unless the model has left that machine.
    directory = Path(saved.directory) if Path(saved.directory).is_dir() else Path()
    where = {"directory": str(directory.resolve())} if saved.inducer == "command" else {}
    with chdir(directory):
        inner = _of_name(label, saved.inducer, saved.options | where)
    traits = replace(
        inner.traits,
        supervision="none",
        tokens=saved.tokens,
        punctuation=saved.punctuation,
        case=saved.case,
        bias=saved.bias,
        uses_seed=False,
        learns=False,
        fit_takes=frozenset(),
    )
    own = inner.dependencies
    files = replace(own, data=own.data | Dependencies.of((), (), [saved.path]).data)
    return replace(inner, traits=traits, dependencies=files, saved=saved)


def _of_object(inducer: Any, label: str) -> InducerConfig:
    from gi_eval.inducers.outside.classes import dependencies_of_object

    with users_code("the constructor"):
        template = inducer() if isinstance(inducer, type) else inducer
    traits = Model(template).traits()
    name = f"{type(template).__module__}:{type(template).__qualname__}"
    dependencies = dependencies_of_object(template)
    return InducerConfig(label, name, {}, traits, dependencies, template=template)


def _label_of(inducer: object) -> str:
    name = getattr(inducer, "label", None)
    kind = inducer if isinstance(inducer, type) else type(inducer)
    return name if isinstance(name, str) else kind.__name__
