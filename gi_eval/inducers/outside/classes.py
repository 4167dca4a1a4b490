"""Finding a user's class by its name, and what a class or object is made of."""

import hashlib
import importlib.util
import inspect
import os
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from gi_eval.data import arrays
from gi_eval.errors import InducerError, InputError, unknown
from gi_eval.inducers.outside.dependencies import Dependencies, existing
from gi_eval.inducers.outside.python import is_library, users_code
from gi_eval.inducers.spec import options_of

_PACKAGE = str(Path(__file__).parents[2]) + os.sep


def find_class(path: str) -> Any:
    """The class named `module:Class`, `module.Class` or `file.py:Class`. Only a host calls this."""
    module_name, _, attribute = path.rpartition(":" if ":" in path else ".")
    try:
        module = _import(module_name)
    except InducerError as error:
        raise InputError(str(error)).with_trace_of(error) from error
    return class_in(module, attribute, path)


def class_in(module: ModuleType, attribute: str, path: str) -> Any:
    found: Any = module
    module_name = path.removesuffix(attribute)[:-1]
    for part in attribute.split("."):
        if not hasattr(found, part):
            classes = [key for key, value in vars(found).items() if isinstance(value, type)]
            raise unknown(f"class in {module_name}", part, classes)
        found = getattr(found, part)
    if not isinstance(found, type):
        raise InputError(f"{path} is not a class")
    return found


def dependencies_of_class(inducer: Any, options: dict[str, Any]) -> Dependencies:
    """The files of a class in its host, where every loaded module of the user's is its own."""
    code = {*existing(_users_modules().values()), *_source_files(type(inducer))}
    defaults = (option.default for option in options_of(type(inducer)).values())
    named = [*options.values(), *filter(Path.is_file, existing(defaults)), *_held_files(inducer)]
    return Dependencies.of(code, named, _declared(inducer))


def dependencies_of_object(inducer: Any) -> Dependencies:
    """The files of an object, and the code that is loaded: in a notebook, the two can differ."""
    import cloudpickle

    names = (_users_modules().keys() - {"__main__"}) | {type(inducer).__module__}
    modules = [sys.modules[name] for name in sorted(names) if name in sys.modules]
    members = [
        value
        for module in modules
        for name, value in vars(module).items()
        # A notebook's own variables are many, and few are of the inducer.
        if name.isupper()
        or (
            module.__name__ != "__main__"
            and type(value) in (str, bytes, int, float, bool)
            and name[:2] != "__"
        )
        or getattr(value, "__module__", None) == module.__name__
    ]
    parts = [part for value in (*type(inducer).__mro__, *members) for part in _parts(value)]
    # An object that cannot be serialised is never taken for another.
    pickled = uuid.uuid4().hex
    with suppress(Exception):
        pickled = hashlib.sha256(cloudpickle.dumps(inducer)).hexdigest()
    named = [*_source_files(type(inducer)), *_held_files(inducer)]
    return Dependencies.of((), named, _declared(inducer), arrays.digest(pickled, *parts))


def importable_name(kind: type) -> str | None:
    """A name by which another process can find the class, if there is one."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    if not file or "<locals>" in kind.__qualname__ or kind.__module__ == "__main__":
        return None
    in_package = is_library(file) or "." in kind.__module__
    return f"{kind.__module__ if in_package else Path(file).resolve()}:{kind.__qualname__}"


def _users_modules() -> dict[str, Path]:
    """The file of each loaded module that is neither a library nor a part of gi-eval."""
    modules = [(n, m) for n, m in list(sys.modules.items()) if isinstance(m, ModuleType)]
    files = {name: vars(module).get("__file__") for name, module in modules}
    return {
        name: Path(file)
        for name, file in files.items()
        if isinstance(file, str) and not is_library(file) and not file.startswith(_PACKAGE)
        if Path(file).is_absolute()
    }


def _declared(inducer: Any) -> list[str]:
    declared = getattr(inducer, "depends_on", ())
    is_one = isinstance(declared, str) or not isinstance(declared, Iterable | None)
    declared = [declared] if is_one else list(declared or ())
    for name in declared:
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"depends_on must hold names of files and folders, not {name!r}")
    return list(map(os.fspath, declared))


def _held_files(inducer: Any) -> list[Path]:
    """The files that its attributes name. Compiled code may open them unseen."""
    held = [*getattr(inducer, "__dict__", {}).values(), *vars(type(inducer)).values()]
    return [path for path in existing(held) if path.is_file()]


def _source_files(kind: type) -> set[Path]:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    if not is_library(file):
        return set(existing([file]))
    top = Path(sys.modules[kind.__module__.partition(".")[0]].__file__ or file)
    return set(top.parent.rglob("*.py")) if top.name == "__init__.py" else {Path(file)}


def _import(name: str) -> ModuleType:
    is_file, path = name.endswith(".py"), Path(name).expanduser().resolve()
    if is_file and not path.is_file():
        raise InputError(f"no such file: {name}")
    # Last on the path, so that a local file cannot shadow a library.
    local = [str(path.parent), str(Path.cwd())] if is_file else [str(Path.cwd())]
    sys.path[:] = [*(entry for entry in sys.path if entry not in ("", *local)), *local]
    with users_code(f"importing {name}"):
        return _import_file(path) if is_file else import_module(name)


def _import_file(path: Path) -> ModuleType:
    """Import a file, under its own name where that is free, so that `multiprocessing` finds it."""
    usual = importlib.util.find_spec(path.stem) if path.stem.isidentifier() else None
    is_free = usual is not None and usual.origin == str(path)
    name = path.stem if is_free else f"_gi_eval_user_{path.stem.replace('.', '_')}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        # Compiled afresh: Python's own cache misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return sys.modules[name]


def _parts(value: object) -> Iterator[str]:
    """What a value consists of, where that is spelt the same in every process."""
    if isinstance(value, type):
        own = (item for name, item in vars(value).items() if name != "__module__")
        yield from (part for item in own if not isinstance(item, type) for part in _parts(item))
    elif isinstance(value, staticmethod | classmethod):
        yield from _parts(value.__func__)
    elif inspect.isfunction(value):
        yield from _parts((value.__code__, value.__defaults__))
    elif isinstance(value, CodeType):
        yield from _parts((value.co_code, value.co_names, value.co_consts))
    elif isinstance(value, tuple | frozenset):
        parts = [part for item in value for part in _parts(item)]
        yield from parts if isinstance(value, tuple) else sorted(parts)
    elif isinstance(value, str | bytes | int | float):
        yield repr(value)
