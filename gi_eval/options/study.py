"""The options of `run`. All but those of `Launching` are also keys of an experiment file."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from gi_eval.options.automata import Classes
from gi_eval.options.capacity import KIND_HELP, Delta, MonteCarlo, Sizes
from gi_eval.options.declaration import Option, PathLike
from gi_eval.options.fitting import Arranging, Averaging, Folds, TrainingData, Working
from gi_eval.options.reading import PROTOCOL_HELP, Pairing, Reading, Seed
from gi_eval.options.scoring import Metrics, PerSeed, Publishing, Subsets


class CorpusKeys(Reading, Pairing, TrainingData, total=False):
    """The keys that each corpus of an experiment file may set for itself."""

    predictions: Annotated[
        str | Sequence[str] | Mapping[str, Any],
        Option("Files of predictions, as in `score`.", (), "PRED", ("--pred",), "repeated"),
    ]


class Study(
    CorpusKeys,
    Seed,
    Averaging,
    Folds,
    Metrics,
    Subsets,
    PerSeed,
    Publishing,
    Arranging,
    MonteCarlo,
    Delta,
    Sizes,
    total=False,
):
    protocol: Annotated[
        str | Sequence[str], Option(PROTOCOL_HELP, ("standard",), "NAME,...", many="commas")
    ]
    kind: Annotated[
        str | Sequence[str],
        Option(KIND_HELP, ("refit", "memorised"), "KIND,...", many="commas"),
    ]
    scores_only: Annotated[
        bool, Option("Fit once for each seed: no gap, Rademacher scores, curves or bounds.", False)
    ]
    suite: Annotated[
        Literal["default", "unsupervised"] | None,
        Option("A ready set of inducers, to which -i adds. Without -i: default."),
    ]
    refit_runs: Annotated[
        int | None,
        Option("Number of draws where each costs a fit. Default: 6, and 8 on halves.", least=1),
    ]
    bounds: Annotated[
        bool | Mapping[str, Any], Option("Include the classes of automata (the default).", True)
    ]
    directory: Annotated[PathLike, Option("Folder that relative paths start from.", ".", flags=())]


class Launching(Working, total=False):
    out: Annotated[
        PathLike | None, Option("Folder for the results. Default: runs/NAME.", metavar="DIR")
    ]
    dry_run: Annotated[bool, Option("Check everything and list the tasks, but do none.", False)]
    refresh: Annotated[
        str | Sequence[str],
        Option("Discard all stored results of this inducer.", (), "NAME", many="repeated"),
    ]
    reuse: Annotated[
        str | Sequence[str],
        Option(
            "Reuse this class's or program's results, though it has no depends_on.",
            (),
            "NAME",
            many="repeated",
        ),
    ]


class RunOptions(Study, Classes, Launching, total=False):
    pass
