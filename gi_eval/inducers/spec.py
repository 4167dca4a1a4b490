"""Specs such as `name:key=value`, and the options that a constructor declares."""

import inspect
import math
import re
import types
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from gi_eval.errors import InputError, unknown

_OPTIONS_START = re.compile(r":(?=\s*[A-Za-z_]\w*\s*=)")
# A comma ends a value only before the next key, so a command line can hold commas.
_OPTION = re.compile(
    r"""\s*([A-Za-z_]\w*)\s*=\s*(?:"([^"]*)"|'([^']*)'|(.*?))\s*(?:,(?=\s*[A-Za-z_]\w*\s*=)|\Z)""",
    re.DOTALL,
)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a finite number"}
REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Spec:
    """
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
        if self.choices:
            if text not in self.choices:
                raise unknown(f"value of {self.name}", text, self.choices)
            return get_args(self.kind)[self.choices.index(text)]
        is_union = get_origin(self.kind) in (Union, types.UnionType)
        kinds = get_args(self.kind) if is_union else (self.kind,)
        if not {str, bool, int, float}.intersection(kinds):
            kinds = (type(None), int, float, bool, str)
        if type(None) in kinds and text.lower() == "none":
            return None
        for kind in kinds:
            try:
                return _convert(kind, text)
            except (KeyError, ValueError):
                continue
        expected = " or ".join(_KIND_NAMES.get(kind, "none") for kind in kinds)
        raise InputError(f"{self.name} must be {expected}, not {text!r}")


# What every inducer takes, beside its own options.
SHARED = {
    "tokens": InducerOption("tokens", Literal["words", "tags"], None, "what it reads"),
    "punctuation": InducerOption(
        "punctuation", Literal["hidden", "shown"], None, "whether it reads punctuation too"
    ),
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
    return {key: value for key, value in values.items() if value != declared[key].default}


def options_of(factory: Any) -> dict[str, InducerOption]:
    """Without an annotation, an option has the type of its default."""
    try:
        hints = get_type_hints(factory.__init__, include_extras=True)
    except NameError:
        hints = {}
    options = {}
    for name, parameter in inspect.signature(factory).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        kind, summary = hints.get(name, type(parameter.default)), ""
        if get_origin(kind) is Annotated:
            kind, summary = get_args(kind)[0], str(get_args(kind)[1])
        options[name] = InducerOption(name, kind, parameter.default, summary)
    return options


def spell(value: object) -> str:
    """
    >>> spell(True), spell(None), spell(2.0)
    ('true', 'none', '2.0')
    """
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _convert(kind: Any, text: str) -> Any:
    if kind is bool:
        return _TRUTH[text.lower()]
    if kind not in (int, float, str) or (kind is float and not math.isfinite(float(text))):
        raise ValueError(text)
    return kind(text)
