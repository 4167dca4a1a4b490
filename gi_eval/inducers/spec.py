"""Specs such as `name:key=value`, and the options that a constructor declares."""

import inspect
import math
import numbers
import os
import re
import types
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec

from gi_eval.errors import InputError, require_choice, unknown

_OPTIONS_START = re.compile(r":(?=\s*[A-Za-z_]\w*\s*=)")
# A comma ends a value only before the next key, so a command line can hold commas.
_OPTION = re.compile(
    r"""\s*([A-Za-z_]\w*)\s*=\s*(?:"([^"]*)"|'([^']*)'|(.*?))\s*(?:,(?=\s*[A-Za-z_]\w*\s*=)|\Z)""",
    re.DOTALL,
)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a finite number"}
_NUMBERS = {numbers.Integral: int, numbers.Real: float, numbers.Number: float}
_PLAIN = (str, int, float, bool, type(None))
REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Spec:
    """An inducer's name and the texts of its options.

    >>> Spec.parse("pcfg:horizontal=1,parent=true")
    Spec(name='pcfg', options={'horizontal': '1', 'parent': 'true'})
    >>> print(Spec("models.py:Chunker", {"stop": "a,b=c"}))
    models.py:Chunker:stop="a,b=c"
    """

    name: str
    options: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> "Spec":
        name, *rest = _OPTIONS_START.split(text.strip(), maxsplit=1)
        options: dict[str, str] = {}
        for key, *values in _OPTION.findall("".join(rest)):
            if key in options:
                raise InputError(f"{text}: the option {key} is given twice")
            options[key] = "".join(values)
        return cls(name, options)

    def __str__(self) -> str:
        options = ",".join(f"{key}={_quoted(value)}" for key, value in self.options.items())
        return f"{self.name}:{options}" if options else self.name


def _quoted(value: str) -> str:
    if not re.search(r",\s*\w+\s*=", value):
        return value
    return f"'{value}'" if '"' in value else f'"{value}"'


@dataclass(frozen=True)
class InducerOption:
    name: str
    kind: Any
    default: Any
    help: str = ""

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(map(str, get_args(self.kind))) if get_origin(self.kind) is Literal else ()

    def parse(self, text: str) -> Any:
        """The value that a spec's text stands for, of the first of its types that can read it."""
        if self.choices:
            require_choice(f"value of {self.name}", text, self.choices)
        is_union = get_origin(self.kind) in (Union, types.UnionType)
        kinds = get_args(self.kind) if is_union else (self.kind,)
        if self.kind in (Any, object, type(None), type(REQUIRED)):
            kinds = (type(None), int, float, bool, str)
        if type(None) in kinds and text.lower() == "none":
            return None
        for kind in kinds:
            with suppress(Exception):
                return _convert(kind, text)
        expected = " or ".join(map(_described, kinds))
        raise InputError(f"{self.name} must be {expected}, not {text!r}")


# What every inducer takes, beside its own options.
SHARED = {
    "tokens": InducerOption("tokens", Literal["words", "tags"], None, "what it reads"),
    "punctuation": InducerOption(
        "punctuation", Literal["hidden", "shown"], None, "whether it reads punctuation too"
    ),
    "case": InducerOption(
        "case", Literal["protocol", "kept"], None, "whether it reads the words as they were cased"
    ),
    "bias": InducerOption("bias", float, 0.0, "the right-branching bias added to its distances"),
    "label": InducerOption("label", str, None, "the name of its row"),
}


def parse_options(factory: Any, texts: dict[str, str]) -> dict[str, Any]:
    """The arguments for its constructor, without those that equal their defaults."""
    declared = options_of(factory)
    for key in texts:
        if key not in declared and key not in SHARED:
            raise unknown("option", key, {**SHARED, **declared})
    for option in declared.values():
        if option.default is REQUIRED and option.name not in texts:
            raise InputError(f"the option {option.name} must be given")
    values = {key: declared[key].parse(text) for key, text in texts.items() if key in declared}
    # Other values stay text until `construct`, since only the class's process can import them.
    plain = {key: v if type(v) in _PLAIN else texts[key] for key, v in values.items()}
    return {key: value for key, value in plain.items() if value != declared[key].default}


def construct(factory: Any, options: dict[str, Any]) -> Any:
    """An object of a user's class, from the options that `parse_options` gave."""
    declared = options_of(factory)
    return factory(**{k: declared[k].parse(v) if type(v) is str else v for k, v in options.items()})


def options_of(factory: Any) -> dict[str, InducerOption]:
    """A constructor's options. Without an annotation, an option has the type of its default."""
    hints: dict[str, Any] = {}
    names = getattr(inspect.unwrap(factory.__init__), "__globals__", {})
    # One by one, since a name that is imported only for type checkers spoils all the others.
    for name, hint in getattr(factory.__init__, "__annotations__", {}).items():
        with suppress(NameError):
            one = types.SimpleNamespace(__annotations__={name: hint})
            hints |= get_type_hints(one, names, include_extras=True)
    options = {}
    for name, parameter in inspect.signature(factory).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        kind, summary = hints.get(name, type(parameter.default)), ""
        if get_origin(kind) is Annotated:
            kind, summary = get_args(kind)[0], str(get_args(kind)[1])
        if factory.__module__.startswith("gi_eval."):
            # A built-in option whose name Python reserves, such as from_.
            name = name.removesuffix("_")
        options[name] = InducerOption(name, kind, parameter.default, summary)
    return options


def spell(value: object) -> str:
    """A value as a spec writes it.

    >>> spell(True), spell(None), spell(2.0)
    ('true', 'none', '2.0')
    """
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _convert(kind: Any, text: str) -> Any:
    kind = getattr(kind, "__supertype__", _NUMBERS.get(kind, kind))
    origin, inner = get_origin(kind) or kind, [k for k in get_args(kind) if k is not ...]
    if kind is bool:
        return _TRUTH[text.lower()]
    if origin is Literal:
        return next(value for value in inner if str(value) == text)
    if origin in (list, tuple, set, frozenset, Sequence, Iterable, Collection):
        items = [item.strip() for item in text.strip("[]()").split(",") if item.strip()]
        kinds = inner if len(inner) > 1 else (inner or [Any]) * len(items)
        values = [InducerOption("", k, None).parse(i) for k, i in zip(kinds, items, strict=True)]
        return origin(values) if origin in (tuple, set, frozenset) else values
    if origin in (dict, Mapping):
        return msgspec.json.decode(text, type=kind)
    if issubclass(origin, Enum):
        return next(member for member in kind if text in (member.name, str(member.value)))
    if kind is float and not math.isfinite(float(text)):
        raise ValueError(text)
    return Path(text).expanduser() if origin in (Path, os.PathLike) else kind(text)


def _described(kind: Any) -> str:
    if isinstance(kind, type) and issubclass(kind, Enum):
        return f"one of {', '.join(member.name for member in kind)}"
    name = kind.__name__ if type(kind) is type else str(kind)
    return "none" if kind is type(None) else _KIND_NAMES.get(kind, f"of the type {name}")
