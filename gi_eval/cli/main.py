"""The `gi-eval` program."""

import atexit
import gc
import os
import signal
import sys

import click

from gi_eval.cli.command import ClickCommand
from gi_eval.commands import COMMANDS
from gi_eval.version import __version__


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    commands=list(map(ClickCommand, COMMANDS)),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="gi-eval")
def cli() -> None:
    """Evaluate grammar induction. Start with `gi-eval run`.

    A CORPUS is a file, folder, glob, archive, `-`, or a name from `gi-eval list`.
    """


def _interrupt(number: int, frame: object) -> None:
    # A closing terminal signals twice, and the second must not cut the clean-up short.
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    # Before numpy loads: idle BLAS threads cost start-up time and address space.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage; collecting it took a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # As Ctrl-C does, so that workers and outside programs are stopped too.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), _interrupt)
    if reconfigure := getattr(sys.stderr, "reconfigure", None):
        reconfigure(encoding="utf-8", errors="backslashreplace")
    cli(prog_name="gi-eval")
