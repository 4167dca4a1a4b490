"""The options of Rademacher scores, learning curves and the other measures of overfitting."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from gi_eval.options.declaration import Option
from gi_eval.options.fitting import Averaging, Dev, Display, Working
from gi_eval.options.reading import Loading, Pairing
from gi_eval.options.scoring import Evaluating, Metrics, Subsets

KIND_HELP = "Kinds of Rademacher score; see `gi-eval list`."


class MonteCarlo(TypedDict, total=False):
    runs: Annotated[
        int,
        Option(
            "Number of draws of the signs (8 on halves, 6 refits on a curve, 20 on strings).",
            100,
            least=1,
        ),
    ]
    unit: Annotated[
        Literal["constituent", "sentence"],
        Option("Draw a sign for each constituent, or for each sentence.", "constituent"),
    ]
    transductive_fraction: Annotated[
        float | None,
        Option("Fraction of labelled points for --kind transductive (0.5).", metavar="FRACTION"),
    ]
    resamples: Annotated[
        int, Option("Number of fits on random halves that make up a family.", 0, least=0)
    ]


class Kinds(TypedDict, total=False):
    kind: Annotated[
        str | Sequence[str],
        Option(
            f"{KIND_HELP} On plain text it is memorised.", ("refit",), "KIND,...", many="commas"
        ),
    ]


class Delta(TypedDict, total=False):
    delta: Annotated[
        float | None, Option("Add the generalisation bound that fails with this probability.")
    ]


class Sizes(TypedDict, total=False):
    sizes: Annotated[
        int | Sequence[int],
        Option(
            "Numbers of sentences on the curve. Default: halving from all.",
            (),
            "N,...",
            many="commas",
            least=1,
        ),
    ]
    repeats: Annotated[int, Option("Number of random subsets at each size.", 3, least=1)]


class Signing(Kinds, MonteCarlo, Delta, Subsets, total=False):
    """All that says which Rademacher scores to take."""


class RademacherOptions(Evaluating, Signing, Metrics, total=False):
    pass


class CurveOptions(Evaluating, Kinds, MonteCarlo, Sizes, Metrics, total=False):
    select_on: Annotated[
        int | None,
        Option("Number of sentences whose trees choose a checkpoint. Default: all.", least=1),
    ]


class OverfitOptions(
    Loading, Pairing, Dev, Averaging, Metrics, Subsets, Working, Display, total=False
):
    splits: Annotated[int, Option("Number of runs, each of which fits on both halves.", 8)]
    select_on: Annotated[
        int | Sequence[int],
        Option(
            "Numbers of sentences on which the best seed or file is chosen. Default: all.",
            (),
            "N,...",
            many="commas",
            least=1,
        ),
    ]
