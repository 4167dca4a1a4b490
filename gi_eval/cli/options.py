"""Click's options, made from their declarations."""

from functools import partial
from typing import Any, Literal, get_args, get_origin

import click

from gi_eval.commands import Command
from gi_eval.options.declaration import Option, declared
from gi_eval.options.fitting import InduceCommand

_SEVERAL = {
    "predictions": "[PRED]...",
    "models": "[MODEL]...",
    "corpora": "[CORPUS... | FILE.toml]",
    "runs": "DIR...",
}


def parameters_of(command: Command) -> list[click.Parameter]:
    """A command's arguments, then its own options, then those that commands share."""
    options = declared(command.options)
    own_first = sorted(options.values(), key=lambda each: _depth(command.options, each.name))
    formats = click.Choice(["text", "json", "csv", "markdown", "latex"])
    table = click.Option(
        ["--format", "format_name"], type=formats, help="Format of the table. Default: text."
    )
    return [
        *map(_argument, command.arguments),
        *(_click_option(option) for option in own_first if option.flags != ()),
        *([] if command.options is InduceCommand else [table]),
        click.Option(["--quiet", "-q"], is_flag=True, help="No progress and no remarks on stderr."),
    ]


def _argument(name: str) -> click.Parameter:
    if name == "inducers":
        text = "An inducer: name or name:key=value,..."
        return click.Option(["-i", "--inducer", name], multiple=True, metavar="SPEC", help=text)
    if name in _SEVERAL:
        return click.Argument([name], nargs=-1, required=name == "runs", metavar=_SEVERAL[name])
    return click.Argument([name])


def _depth(group: Any, name: str) -> int:
    """How many groups down an option is declared."""
    bases = getattr(group, "__orig_bases__", ())
    bases = [base for base in bases if name in getattr(base, "__annotations__", ())]
    return 1 + _depth(bases[0], name) if bases else 0


def _click_option(option: Option) -> click.Option:
    names, atoms = [*(option.flags or [option.flag]), option.name], option.atoms
    if atoms == [bool]:
        if option.default:
            names[0] += f"/--no-{option.flag[2:]}"
        return click.Option(names, is_flag=True, help=option.description)
    settings: dict[str, Any] = {"help": option.description, "multiple": bool(option.many)}
    settings["metavar"] = option.metavar or {int: "N", float: "X"}.get(atoms[0])
    if option.many == "commas":
        return click.Option(names, callback=partial(_comma_list, option), **settings)
    return click.Option(names, type=_type(atoms), **settings)


def _type(atoms: list[Any]) -> Any:
    if len(atoms) > 1:
        return lambda text: _converted(text, atoms)
    return click.Choice(get_args(atoms[0])) if get_origin(atoms[0]) is Literal else atoms[0]


def _converted(text: str, atoms: list[Any]) -> object:
    """A word that the option knows, or else a value of its type."""
    if any(text in get_args(atom) for atom in atoms):
        return text
    return next(atom for atom in atoms if get_origin(atom) is not Literal)(text)


def _comma_list(option: Option, _: object, __: object, texts: tuple[str, ...]) -> tuple[Any, ...]:
    """Read values that have commas between them, or come from repeating the option."""
    items = [item.strip() for text in texts for item in text.split(",") if item]
    try:
        values = tuple(_converted(item, option.atoms) for item in items)
    except ValueError:
        values = ()
    if texts and not values:
        raise click.BadParameter(f"expected {option.metavar}, not {' '.join(texts)!r}")
    return values
