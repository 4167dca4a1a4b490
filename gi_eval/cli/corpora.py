"""The commands that look into a corpus, and into gi-eval itself."""

from typing import Any

import click

from gi_eval.cli import options
from gi_eval.cli.command import Command, emit, show_tables, tell
from gi_eval.options.declaration import with_defaults
from gi_eval.options.reading import Describing


@click.command("corpus", cls=Command)
@options.corpus
@click.option("--to", metavar="FORMAT", help="Write it, cleaned: ptb, text, jsonl or abl.")
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@options.of(Describing)
@options.printing
def corpus(
    corpus: str,
    to: str | None = None,
    output: str | None = None,
    format_name: str = "text",
    **given: Any,
) -> None:
    """Count what a treebank holds and what the protocol removed."""
    from gi_eval.experiments.corpus_summary import corpus_table, files_table
    from gi_eval.formats.base import Parsed
    from gi_eval.formats.registry import write
    from gi_eval.loading.load import load

    if output and not to:
        raise click.UsageError("-o needs --to, the format to write")
    reading = with_defaults(Describing, given)
    if reading["files"] and to:
        raise click.UsageError("give --files or --to, not both")
    loaded = load(corpus, reading)
    if to:
        emit(write(Parsed.of_corpus(loaded, to), to), output)
        tell([*loaded.notes, loaded.signature(reading["seed"])])
    else:
        table = files_table if reading["files"] else corpus_table
        show_tables([table(loaded, reading["seed"])], format_name)


@click.command("list", cls=Command)
@options.printing
def inventory(format_name: str = "text") -> None:
    """List the corpora, inducers, metrics, kinds, protocols and formats."""
    from gi_eval.experiments.inventory import inventory_table

    show_tables([inventory_table()], format_name)
