"""One command of the program: reading its arguments, and printing its result or its error."""

import logging
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from gi_eval.cli.options import parameters_of
from gi_eval.commands import COMMANDS, call
from gi_eval.errors import GiEvalError
from gi_eval.report.escaping import printable
from gi_eval.runtime.feedback import log, progress_bars
from gi_eval.runtime.files import write_atomically

_TAKES_NUMBERS = ("--sizes", "--states", "--radius", "--norm", "--sentence")
_NUMBERS = re.compile(r"((\d[\d.e+-]*|inf|fit),?)+")


class Failure(click.ClickException):
    exit_code = 2


class ClickCommand(click.Command):
    """A row of `COMMANDS`, as click runs it."""

    def __init__(self, name: str) -> None:
        super().__init__(name, params=parameters_of(COMMANDS[name]), help=COMMANDS[name].help)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _with_flags_repeated(args))

    def invoke(self, ctx: click.Context) -> None:
        # Only what was given is passed on, since the defaults live in the declarations.
        given = {
            name: value
            for name, value in ctx.params.items()
            if ctx.get_parameter_source(name) is not ParameterSource.DEFAULT and value != ()
        }
        try:
            with _feedback(quiet=given.pop("quiet", False)):
                _run(str(self.name), given)
        except GiEvalError as error:
            text = "\n".join([str(error), *getattr(error, "__notes__", ())])
            raise Failure("\n".join(map(printable, text.split("\n")))) from error
        except MemoryError:
            raise Failure("out of memory; use fewer sentences, or --max-length") from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)


def _run(name: str, given: dict[str, Any]) -> None:
    from gi_eval.data.table import Written
    from gi_eval.report.arranging import joined
    from gi_eval.report.diagram import as_text
    from gi_eval.report.tables import render

    format_name = given.pop("format_name", "text")
    arguments = [
        given.pop(key, ("flights",) if key == "corpora" else ()) for key in COMMANDS[name].arguments
    ]
    result = call(name, given, *arguments)
    tables = result if isinstance(result, list) else [result]
    notes: list[object] = []
    if isinstance(result, Written):
        _emit(result.text, given.get("output"))
        notes = [*result.notes, result.signature]
    elif name == "show" and format_name == "text":
        _emit(as_text(result, shutil.get_terminal_size((120, 24)).columns))
    else:
        _emit(render(tables, format_name))
        notes = list(joined(tables).notes) if format_name in ("json", "csv") else []
    for note in notes:
        log.info(str(note))
    if name == "run" and tables[0].attached.get("failed"):
        raise click.ClickException("some tasks failed, and are marked; a rerun tries them again")


def _emit(text: str, path: str | None = None) -> None:
    if path and path != "-":
        write_atomically(Path(path).expanduser(), text)
        return
    try:
        click.echo(text.encode(errors="backslashreplace"), nl=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GiEvalError(f"cannot write the results: {error.strerror}") from error


@contextmanager
def _feedback(quiet: bool) -> Iterator[None]:
    """Send log lines and progress to stderr."""

    class Lines(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            text = "\n".join(map(printable, record.getMessage().split("\n")))
            # Over any progress bar, which then draws itself again.
            click.echo(("\r\x1b[K" if sys.stderr.isatty() else "") + text, err=True)

    handler, level = Lines(), log.level
    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with progress_bars(not quiet):
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def _with_flags_repeated(args: list[str]) -> list[str]:
    """Let `--sizes 50 100` and `-i left right` stand for the flag given twice.

    The folder never decides, so a file that is named like an inducer needs a path, as in ./left.

    >>> _with_flags_repeated(["--sizes", "50", "100", "-i", "left", "right", "flights"])
    ['--sizes', '50', '--sizes', '100', '-i', 'left', '-i', 'right', 'flights']
    """
    spelt: list[str] = []
    for argument in args:
        flag = spelt[-2] if len(spelt) > 1 else ""
        if _continues(flag, argument):
            spelt.append(flag)
        spelt.append(argument)
    return spelt


def _continues(flag: str, argument: str) -> bool:
    if flag in ("-i", "--inducer") and not argument.startswith("-"):
        from gi_eval.inducers.registry import BUILT_IN, SAVED

        return argument.partition(":")[0] in (*BUILT_IN, SAVED)
    return flag in _TAKES_NUMBERS and bool(_NUMBERS.fullmatch(argument))
