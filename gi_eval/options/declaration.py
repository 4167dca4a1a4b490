"""How an option is declared, and how given values meet their declarations.

A group of options is a `TypedDict` whose fields are `Annotated` with an `Option`.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from types import NoneType, UnionType
from typing import Any, ForwardRef, Literal, TypedDict, TypeVar, Union, cast, get_args, get_origin

from gi_eval.errors import require_count, unknown

T = TypeVar("T", bound=Mapping[str, Any])

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Option:
    """The help, default and flags of one option."""

    help: str
    default: Any = None
    metavar: str | None = None
    # Its flags, if not the name with hyphens; () for an option with none.
    flags: tuple[str, ...] | None = None
    # How the command line takes several values.
    many: Literal["commas", "repeated"] | None = None
    least: int | None = None
    # Filled in from the field.
    name: str = ""
    annotation: Any = None

    @property
    def flag(self) -> str:
        return self.flags[0] if self.flags else "--" + self.name.replace("_", "-")

    @property
    def atoms(self) -> list[Any]:
        """The types and `Literal`s that one value can have when it is written as text."""
        return list(dict.fromkeys(_atoms(self.annotation)))

    @property
    def takes_list(self) -> bool:
        return any(get_origin(member) is Sequence for member in _members(self.annotation))

    @property
    def description(self) -> str:
        values = self.default if isinstance(self.default, tuple) else (self.default,)
        shown = [f"{v:g}" if isinstance(v, float) else str(v) for v in values]
        is_plain = self.default is None or self.default == () or isinstance(self.default, bool)
        return self.help if is_plain else f"{self.help} Default: {','.join(shown)}."


@cache
def declared(group: Any) -> dict[str, Option]:
    return {
        name: replace(hint.__metadata__[0], name=name, annotation=hint.__origin__)
        for name, hint in group.__annotations__.items()
    }


class _WithDefaults(dict[str, Any]):
    """Given values that fall back on the defaults. `name in options` tells whether it was given."""

    group: Any

    def __missing__(self, name: str) -> Any:
        return declared(self.group)[name].default


def with_defaults(group: type[T], given: Mapping[str, object]) -> T:
    """The given values, checked as far as their declarations allow."""
    options, values = declared(group), _WithDefaults()
    values.group = group
    for name, value in given.items():
        if name not in options:
            raise unknown("option", name, options)
        if value is None:
            continue
        option = options[name]
        if option.many:
            value = as_list(value)
        if option.least is not None:
            for item in as_list(value):
                require_count(option.flag, item, option.least)
        values[option.name] = value
    return cast(T, values)


def narrowed(group: type[T], options: Mapping[str, object], **changes: object) -> T:
    """The options of `group`: those given among `options`, and the defaults of the rest."""
    given = {name: value for name, value in options.items() if name in declared(group)}
    return with_defaults(group, given | changes)


def as_list(value: Any) -> list[Any]:
    """The items of a list, or a single item as a list of one."""
    is_table = hasattr(value, "to_json")
    if isinstance(value, str | os.PathLike | type | dict) or hasattr(value, "parse") or is_table:
        return [value]
    return [] if value is None else list(value) if hasattr(value, "__iter__") else [value]


def _members(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _atoms(annotation: Any) -> Iterator[Any]:
    for member in _members(annotation):
        if get_origin(member) is Sequence:
            yield from _atoms(get_args(member)[0])
        elif isinstance(member, ForwardRef) or get_origin(member) is os.PathLike:
            yield str
        elif member is not NoneType and get_origin(member) is not Mapping:
            yield member


class NoOptions(TypedDict):
    pass
