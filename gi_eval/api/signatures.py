"""Spelling out a function's options, so that `help` shows each one and a misspelling is caught."""

import inspect
import textwrap
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args, get_type_hints

from gi_eval.automata.core.wfa import WFA
from gi_eval.data.corpus import Corpus
from gi_eval.data.protocol import Protocol
from gi_eval.errors import InputError, unknown
from gi_eval.loading.load import Source
from gi_eval.options.declaration import PathLike, declared

P = ParamSpec("P")
R = TypeVar("R")

# The options name these types without importing them, to keep `--help` quick.
_TYPES = {
    "Corpus": Corpus,
    "Source": Source,
    "Protocol": Protocol,
    "WFA": WFA,
    "PathLike": PathLike,
}
_ARGUMENTS = {
    "corpus": "A name, path, glob or archive; a `Corpus`; or a list of `nltk.Tree`s, of word "
    "lists or of strings.",
    "inducer": 'A spec such as "abl:select=first", or a class or object; see `Inducer`.',
    "inducers": 'Specs such as "abl:select=first", or classes or objects; see `Inducer`.',
    "predictions": "Files or globs; a list of `nltk.Tree`s or of span lists; the DataFrame of "
    "`induce`; or a dict from names to any of these, with a list for several seeds.",
}


class UnknownKeyword(InputError, TypeError):
    """A misspelt keyword. It is a `TypeError` too, as Python's own would be."""


def with_options(function: Callable[P, R]) -> Callable[P, R]:
    """Spell out the keywords of a function whose last parameter is `**options: Unpack[Group]`."""
    *named, last = inspect.signature(function).parameters.values()
    (group,) = get_args(last.annotation)
    hints, options = get_type_hints(group, localns=_TYPES), declared(group)
    keywords = [
        inspect.Parameter(name, last.KEYWORD_ONLY, default=each.default, annotation=hints[name])
        for name, each in options.items()
    ]
    signature = inspect.signature(function).replace(parameters=[*named, *keywords])

    @wraps(function)
    def checked(*arguments: P.args, **given: P.kwargs) -> R:
        for name in given.keys() - signature.parameters.keys():
            error = unknown(f"keyword of {function.__name__}", name, signature.parameters)
            raise UnknownKeyword(str(error))
        return function(*arguments, **given)

    described = {each.name: _ARGUMENTS[each.name] for each in named if each.name in _ARGUMENTS}
    described |= {name: each.description for name, each in options.items()}
    public: Any = checked
    public.__signature__ = signature
    public.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()}
    public.__annotations__["return"] = signature.return_annotation
    public.__doc__ = _with_arguments(inspect.getdoc(function) or "", described)
    return checked


def _with_arguments(docstring: str, described: dict[str, str]) -> str:
    """The docstring with more `Args:`, after its own and before its `Returns:`."""
    before, _, returns = docstring.partition("\n\nReturns:")
    lines = (
        textwrap.fill(f"{name}: {text}", 92, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name, text in described.items()
    )
    heading = "" if "\nArgs:" in before else "\n\nArgs:"
    return "\n".join([before + heading, *lines, f"\nReturns:{returns}"])
