"""The options of the commands that score systems against gold."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from gi_eval.options.declaration import Option, PathLike
from gi_eval.options.fitting import Averaging, Display, Folds, SemiSupervised, TrainingData, Working
from gi_eval.options.reading import Loading, Pairing


class Evaluating(Loading, Pairing, TrainingData, Folds, Averaging, Working, Display, total=False):
    pass


class Metrics(TypedDict, total=False):
    metric: Annotated[
        str | Sequence[str],
        Option(
            "What to measure; see `gi-eval list`. The first gets the intervals and tests.",
            ("f1",),
            "NAME,...",
            many="commas",
        ),
    ]


class BracketsOrHeads(TypedDict, total=False):
    metric: Annotated[
        Literal["f1", "attachment"], Option("Compare brackets (f1) or heads (attachment).", "f1")
    ]


class Subsets(TypedDict, total=False):
    by: Annotated[
        Literal["length", "width", "label", "relation", "tag", "distance"] | None,
        Option(
            "Give a row for each sentence length, span width or gold label; with --metric "
            "attachment, for each gold relation, tag or distance to the head."
        ),
    ]


class PerSeed(TypedDict, total=False):
    per_seed: Annotated[
        bool, Option("Give a row for each seed or file, in place of their mean.", False)
    ]


class Publishing(TypedDict, total=False):
    published: Annotated[
        PathLike | None,
        Option("A CSV file of figures from papers, to add as marked rows.", metavar="FILE"),
    ]


class AgreeOptions(Evaluating, BracketsOrHeads, total=False):
    pass


class Scoring(Evaluating, Metrics, SemiSupervised, total=False):
    pass


class CompareOptions(Scoring, total=False):
    versus: Annotated[
        str | None,
        Option("Test each system against this one, and correct for those pairs.", metavar="NAME"),
    ]


class ScoreOptions(Scoring, Subsets, PerSeed, Publishing, total=False):
    significance: Annotated[bool, Option("Give intervals and paired tests (the default).", True)]


class ShowOptions(Evaluating, BracketsOrHeads, SemiSupervised, PerSeed, total=False):
    sentences: Annotated[
        int | Sequence[int],
        Option("The sentences to show, counted from 1.", (), "N,...", ("--sentence",), "commas"),
    ]
    worst: Annotated[int, Option("Otherwise show the N sentences with the lowest F1.", 3)]
    errors: Annotated[
        int | None,
        Option("List the N commonest wrong, and missed, brackets by their tags.", least=1),
    ]
    memorised: Annotated[
        int | None, Option("Show the N sentences that each inducer memorises most.", least=1)
    ]
    categories: Annotated[
        int | None,
        Option("Show each induced category with its N commonest words, yields and rules.", least=1),
    ]
    per_sentence: Annotated[bool, Option("Give a row of scores for every sentence.", False)]
