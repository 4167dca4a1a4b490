"""The commands that fill a run's folder."""

from typing import Any

import click

from gi_eval.cli import options
from gi_eval.cli.command import Command, Specs, show_tables
from gi_eval.options.fitting import Redrawing
from gi_eval.options.study import RunOptions


@click.command("run", cls=Command)
@click.argument("corpora", nargs=-1, metavar="[CORPUS... | FILE.toml]")
@options.inducers
@options.of(RunOptions)
@options.printing
def run(
    corpora: Specs = ("flights",), inducers: Specs = (), format_name: str = "text", **given: Any
) -> None:
    """The main job: scores, curves, bounds and a report.

    Without arguments it runs on `flights`, a small synthetic corpus. Run it again to resume.
    """
    from gi_eval.commands import studies

    tables = studies.run(corpora, inducers, given)
    show_tables(tables, format_name)
    if tables[0].attached.get("failed"):
        raise click.ClickException("some tasks failed, and are marked; a rerun tries only those")


@click.command("report", cls=Command)
@click.argument("runs", nargs=-1, required=True, metavar="DIR...")
@options.of(Redrawing)
@options.printing
def report(runs: Specs, format_name: str = "text", **given: Any) -> None:
    """Redraw the tables, figures and page of stored runs."""
    from gi_eval.commands import studies

    show_tables(studies.redraw(runs, given), format_name)
