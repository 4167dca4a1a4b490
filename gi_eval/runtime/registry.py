"""A table from names to the classes behind them, each imported when it is first used."""

from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Generic, TypeVar

from gi_eval.errors import InputError, require_choice

T = TypeVar("T")
# The optional extras of pyproject.toml, each with the modules that it brings.
EXTRAS = {"aalpy": ["aalpy"], "dask": ["distributed"], "pretrained": ["torch", "transformers"]}


class Registry(Generic[T]):
    """Classes by name. `lines` gives each as `module:Class`; a leading dot stands for `package`."""

    def __init__(self, what: str, package: str, lines: Mapping[str, str]) -> None:
        self.what, self.package, self.lines = what, package, dict(lines)

    def __iter__(self) -> Iterator[str]:
        return iter(self.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: object) -> bool:
        return name in self.lines

    def __getitem__(self, name: str) -> type[T]:
        found: type[T] = resolve_name(self.path(name))
        return found

    def path(self, name: str) -> str:
        require_choice(self.what, name, self.lines)
        line = self.lines[name]
        return self.package + line if line.startswith(".") else line


def has_extra(extra: str) -> bool:
    return all(find_spec(module) for module in EXTRAS[extra])


def require_extra(extra: str, needed_by: str) -> None:
    if not has_extra(extra):
        raise InputError(f"{needed_by} needs the extra {extra}, as in pip install '.[{extra}]'")
