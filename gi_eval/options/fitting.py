"""What inducers are fitted on, where the work is done, and how a result is shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from gi_eval.options.declaration import Option, PathLike
from gi_eval.options.reading import Loading, Pairing, Writing

if TYPE_CHECKING:
    from gi_eval.data.corpus import Corpus
    from gi_eval.loading.load import Source


class Dev(TypedDict, total=False):
    dev: Annotated[
        "Corpus | Source | None",
        Option("Held-out sentences for inducers that ask for them.", metavar="CORPUS"),
    ]


class TrainLengths(TypedDict, total=False):
    train_lengths: Annotated[
        str | int | None,
        Option("Lengths of a named language's training strings, if not --lengths.", None, "1-10"),
    ]


class Fit(TypedDict, total=False):
    fit: Annotated[
        bool,
        Option("Call the fit of your own classes (the default); or score them as they are.", True),
    ]


class TrainingData(Dev, TrainLengths, Fit, total=False):
    train: Annotated[
        "Corpus | Source | None",
        Option("Fit the inducers on this corpus, not on the scored one.", metavar="CORPUS"),
    ]
    train_sections: Annotated[
        str | None, Option("Fit on these sections of a Penn Treebank folder.", metavar="02-21")
    ]
    train_max_length: Annotated[
        int | None,
        Option("Fit on sentences of at most N words, if that is not --max-length.", least=1),
    ]


class Folds(TypedDict, total=False):
    folds: Annotated[
        int,
        Option(
            "Number of cross-validation folds for learners that need trees or labels.", 5, least=2
        ),
    ]


class Seeds(TypedDict, total=False):
    seeds: Annotated[
        int | Sequence[int] | None,
        Option(
            "Fit each inducer with N seeds, and report their mean. Default: 1; for a built-in "
            "inducer that uses its seed, 5 in `compare` and 3 in the scores of `run`."
        ),
    ]


class Averaging(Seeds, total=False):
    average: Annotated[
        bool, Option("Add the tree that agrees most with all the systems and seeds given.", False)
    ]


class SemiSupervised(TypedDict, total=False):
    supervised_fraction: Annotated[
        float | None,
        Option(
            "Fraction of sentences whose gold trees are used for training; the rest are scored.",
            metavar="FRACTION",
        ),
    ]


class WorkingHere(TypedDict, total=False):
    jobs: Annotated[
        int | None, Option("Number of processes, each of one thread. Default: all cores.")
    ]
    debug: Annotated[bool, Option("Show the full traceback when an inducer fails.", False)]


class Working(WorkingHere, total=False):
    scheduler: Annotated[str | None, Option("Do the work on this Dask cluster.", metavar="ADDRESS")]


class InduceOptions(Loading, Pairing, TrainingData, Folds, Averaging, Working, total=False):
    pass


class TrainOptions(Loading, Dev, WorkingHere, total=False):
    pass


class InduceCommand(InduceOptions, Writing, total=False):
    to: Annotated[
        str, Option("What to write: ptb, abl, jsonl, conll, grammar or automaton.", "ptb", "FORMAT")
    ]


class TrainCommand(TrainOptions, total=False):
    output: Annotated[
        PathLike | None, Option("Where to save the model.", None, "FOLDER", ("--output", "-o"))
    ]


class Arranging(TypedDict, total=False):
    columns: Annotated[
        str | Sequence[str],
        Option(
            "Show only these keys, in this order, beside each row's name.",
            (),
            "KEY,...",
            many="commas",
        ),
    ]
    pivot: Annotated[
        str | None,
        Option("Give each value of this key a column, as in corpus or subset.", metavar="KEY"),
    ]
    top: Annotated[int | None, Option("Keep the N commonest subsets.", metavar="N", least=1)]
    labels: Annotated[
        str | Sequence[str],
        Option("Score by these gold labels, in this order.", (), "LABEL,...", many="commas"),
    ]
    mean: Annotated[bool, Option("Give each corpus a column, and add one of their mean.", False)]
    notes: Annotated[
        Literal["full", "short", "none"],
        Option("The notes under a table: all, those that change a figure, or none.", "full"),
    ]


class Display(Arranging, total=False):
    image: Annotated[
        PathLike | None,
        Option("Also draw the result: .png, .pdf or .svg.", None, "FILE"),
    ]


class Redrawing(TypedDict, total=False):
    out: Annotated[
        PathLike | None, Option("Folder to draw in; needed to merge several runs.", metavar="DIR")
    ]
