"""The options of the commands that score systems against gold."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from gi_eval.options.declaration import Option
from gi_eval.options.fitting import Display, Folds, Seeds, SemiSupervised, TrainingData, Working
from gi_eval.options.reading import Loading, Pairing


class Evaluating(Loading, Pairing, TrainingData, Folds, Seeds, Working, Display, total=False):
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


class AgreeOptions(Evaluating, BracketsOrHeads, total=False):
    pass


class CompareOptions(Evaluating, Metrics, SemiSupervised, total=False):
    pass


class ScoreOptions(CompareOptions, Subsets, PerSeed, total=False):
    significance: Annotated[bool, Option("Give intervals and paired tests (the default).", True)]


class ShowOptions(Evaluating, BracketsOrHeads, SemiSupervised, total=False):
    sentences: Annotated[
        int | Sequence[int],
        Option("The sentences to show, counted from 1.", (), "N,...", ("--sentence",), "commas"),
    ]
    worst: Annotated[int, Option("Otherwise show the N sentences with the lowest F1.", 3)]
