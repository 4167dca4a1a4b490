"""The table of commands, and what happens around the work of each. `api` and `cli` share it."""

import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar, cast

from gi_eval.errors import GiEvalError, require_choice
from gi_eval.options.automata import BoundsOptions, LanguageOptions, SpectralOptions
from gi_eval.options.capacity import CurveOptions, OverfitOptions, RademacherOptions
from gi_eval.options.declaration import NoOptions, declared, narrowed, with_defaults
from gi_eval.options.fitting import Display, InduceCommand, Redrawing, TrainCommand
from gi_eval.options.reading import CorpusCommand
from gi_eval.options.scoring import AgreeOptions, CompareOptions, ScoreOptions, ShowOptions, Subsets
from gi_eval.options.study import RunOptions
from gi_eval.runtime.feedback import log
from gi_eval.runtime.files import explaining_full_disk, writing_to
from gi_eval.runtime.threads import thread_limit

T = TypeVar("T", bound=Mapping[str, Any])


class Command(NamedTuple):
    # The function in `experiments` that takes the arguments, in order, and then the options.
    body: str
    arguments: tuple[str, ...]
    options: Any
    help: str


_SYSTEMS = ("corpus", "inducers", "predictions")
COMMANDS = {
    "run": Command(
        "study.running:run",
        ("corpora", "inducers"),
        RunOptions,
        "The main job: scores, curves, bounds and a report.\n\nWithout arguments it runs on "
        "`flights`, a small synthetic corpus. Run it again to resume.",
    ),
    "score": Command(
        "scoring.tables:score",
        _SYSTEMS,
        ScoreOptions,
        "Score prediction files and inducers against gold.\n\nA PRED is a file or folder. "
        "A quoted glob, or NAME=FILE,FILE, is the seeds of one system.",
    ),
    "compare": Command(
        "scoring.tables:compare",
        _SYSTEMS,
        CompareOptions,
        "Test whether each pair of systems really differs.",
    ),
    "agree": Command(
        "scoring.tables:agree",
        _SYSTEMS,
        AgreeOptions,
        "Measure how far systems agree with each other, and across their own seeds.\n\n"
        "It needs no gold trees, so CORPUS may be plain text.",
    ),
    "show": Command(
        "scoring.examples:show",
        _SYSTEMS,
        ShowOptions,
        "Show gold against predicted brackets, for single sentences.",
    ),
    "rademacher": Command(
        "capacity.tables:rademacher",
        _SYSTEMS,
        RademacherOptions,
        "Give Rademacher scores over repeated draws of random signs.",
    ),
    "curve": Command(
        "capacity.curves:curve",
        _SYSTEMS,
        CurveOptions,
        "Give learning curves, fitting anew at each size.\n\nWith PRED, as in 'NAME=GLOB', the "
        "files are the checkpoints of a training run, by the step or epoch in their names.",
    ),
    "overfit": Command(
        "capacity.overfitting:overfit",
        _SYSTEMS,
        OverfitOptions,
        "Measure overfitting, from fits on random halves.",
    ),
    "bounds": Command(
        "strings.bounds:bounds",
        ("corpus",),
        BoundsOptions,
        "Give Balle and Mohri's bounds for automata on this sample.",
    ),
    "spectral": Command(
        "strings.spectral:spectral",
        ("corpus",),
        SpectralOptions,
        "Learn a weighted automaton from the sentences.",
    ),
    "language": Command(
        "strings.language:language",
        ("test", "models", "inducers"),
        LanguageOptions,
        "Score automata, grammars and learners on strings.\n\nA MODEL is a file: an automaton, an "
        "NLTK grammar, or a probability for each string of TEST. A SPEC is any inducer, and "
        "learns from --train. TEST may be a named language such as tomita4, or files of minimal "
        "pairs: BLiMP's, or with --from zorro Zorro's.",
    ),
    "induce": Command(
        "models:induce",
        _SYSTEMS,
        InduceCommand,
        "Write an inducer's trees, or their grammar; plain text is enough.\n\n"
        "Several inducers, seeds or files need --average.",
    ),
    "train": Command(
        "models:train",
        ("corpus", "inducers"),
        TrainCommand,
        "Fit an inducer and save it, for -i model:path=FOLDER.",
    ),
    "corpus": Command(
        "listing:describe",
        ("corpus",),
        CorpusCommand,
        "Count what a treebank holds and what the protocol removed.",
    ),
    "report": Command(
        "study.running:redraw",
        ("runs",),
        Redrawing,
        "Redraw the tables, figures and page of stored runs.",
    ),
    "list": Command(
        "listing:inventory",
        (),
        NoOptions,
        "List the corpora, inducers, metrics, kinds, protocols and formats.",
    ),
}


def call(name: str, given: Mapping[str, object], *arguments: object) -> Any:
    """Do a command. Returns its `Table`, a list of tables, or the text that it has `Written`."""
    from gi_eval.report.arranging import arranged, check_arranging, display_of, require_labels

    command = COMMANDS[name]
    corpus = arguments[0] if command.arguments[:1] in (("corpus",), ("test",)) else None
    if isinstance(corpus, str | Path) and str(corpus).lower().endswith(".toml"):
        log.warning(f"{corpus} is read as a corpus; an experiment file needs `gi-eval run`")
    if given.get("labels") and "by" in declared(command.options):
        given = {**given, "by": given.get("by") or "label"}
    with guarded(command.options, given) as options:
        display = narrowed(Display, options) if "image" in declared(command.options) else None
        if display is not None:
            check_arranging(display, narrowed(Subsets, options)["by"])
            if image := display["image"]:
                require_choice("image type", Path(image).suffix.lower(), (".png", ".pdf", ".svg"))
        result = resolve_name(f"gi_eval.experiments.{command.body}")(*arguments, options)
        if display is None:
            return result
        require_labels(result, display["labels"])
        (table,) = arranged([result], display_of(display))
        if display["image"]:
            from gi_eval.report.plots.drawing import save_image

            save_image(display["image"], table)
        return table


@contextmanager
def guarded(group: type[T], given: Mapping[str, object]) -> Iterator[T]:
    """Yield the checked options; keep outputs off inputs, and end users' processes afterwards."""
    options, level = with_defaults(group, given), log.level
    outputs = [options[key] for key in ("output", "image", "split") if options.get(key)]
    if "to" in declared(group) and outputs == ["-"]:
        outputs = []
    log.setLevel(logging.DEBUG if options.get("debug") else level)
    try:
        threads = thread_limit(cast(int | None, options.get("jobs")))
        with writing_to(outputs, is_folder=group is TrainCommand), explaining_full_disk(), threads:
            yield options
    except GiEvalError as error:
        if options.get("debug") and error.trace:
            error.add_note(error.trace)
        raise
    finally:
        log.setLevel(level)
        if hosts := sys.modules.get("gi_eval.inducers.outside.hosts"):
            hosts.close_hosts()
