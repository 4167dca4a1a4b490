"""The options of the commands for weighted automata."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from gi_eval.options.declaration import Option, PathLike
from gi_eval.options.fitting import Display, Fit, Folds, Seeds, TrainLengths, Working
from gi_eval.options.reading import Loading, Reading

if TYPE_CHECKING:
    from gi_eval.automata.core.wfa import WFA
    from gi_eval.data.corpus import Corpus
    from gi_eval.loading.load import Source


class StringSample(TypedDict, total=False):
    sample: Annotated[
        Literal["constituents", "sentences"] | None,
        Option("Take the gold constituents, or the sentences, as the strings."),
    ]
    tokens: Annotated[
        Literal["words", "tags"], Option("Take words, or tags, as the symbols.", "words")
    ]


class Classes(StringSample, total=False):
    states: Annotated[
        int | Sequence[int],
        Option(
            "Number of automaton states for the classes A and DFA.", (5,), "N,...", many="commas"
        ),
    ]
    radius: Annotated[
        float | Literal["fit"] | Sequence[float | Literal["fit"]],
        Option(
            "Radius of every class; fit is the radius that holds any ±1 labelling.",
            (1.0,),
            "R|fit,...",
            many="commas",
        ),
    ]
    norm: Annotated[
        float | Sequence[float],
        Option("The p of the classes R_p and H_p.", (1.0, 2.0, math.inf), "P,...", many="commas"),
    ]
    lower: Annotated[bool, Option("Give lower estimates (the default), which take time.", True)]


class Semiring(TypedDict, total=False):
    semiring: Annotated[
        Literal["real", "log", "tropical"] | None,
        Option("What the weights of an automaton in AT&T text are, if it does not say."),
    ]


class BoundsOptions(Classes, Semiring, Loading, Working, Display, total=False):
    runs: Annotated[int, Option("Greatest number of Monte Carlo draws for a row.", 100)]
    constant: Annotated[
        float | None, Option("Add Corollary 5 as printed, with this constant.", metavar="C")
    ]
    automaton: Annotated[
        "WFA | PathLike | None",
        Option("Give the smallest classes that hold this automaton.", metavar="FILE"),
    ]
    test: Annotated[
        "Corpus | Source | None",
        Option("Other labelled strings, for the automaton's held-out error.", metavar="CORPUS"),
    ]
    delta: Annotated[float, Option("Probability that the automaton's risk bound fails.", 0.05)]
    split: Annotated[
        PathLike | None, Option("Write the split that attains W, as JSON lines.", metavar="FILE")
    ]


class SpectralOptions(StringSample, Loading, total=False):
    states: Annotated[
        int | Literal["auto"],
        Option("Number of states; auto chooses it on held-out strings.", "auto", "N|auto"),
    ]
    output: Annotated[
        PathLike | None,
        Option("File for the automaton: JSON, or .att or .dot.", None, "FILE", ("--output", "-o")),
    ]
    basis: Annotated[
        int, Option("Number of prefixes, and of suffixes; with auto, the most to try.", 2000)
    ]


class LanguageTest(Semiring, TrainLengths, Seeds, Folds, total=False):
    train: Annotated[
        "Corpus | Source | None", Option("The strings that learners learn from.", metavar="SAMPLE")
    ]
    target: Annotated[
        "PathLike | WFA | object",
        Option(
            "The truth: a named language, a model file as of PAutomaC or SPiCe, or an inducer.",
            metavar="FILE|SPEC",
        ),
    ]
    samples: Annotated[
        int, Option("Number of strings to draw for precision, and for recall.", 1000, least=1)
    ]
    by: Annotated[Literal["length"] | None, Option("Give a row for each length of test string.")]
    sizes: Annotated[
        int | Sequence[int],
        Option("Learn from this many strings, for a learning curve.", (), "N,...", many="commas"),
    ]
    repeats: Annotated[int, Option("Number of training samples to draw for each seed.", 1, least=1)]
    tokens: Annotated[
        Literal["words", "tags"], Option("Take words, or tags, as the symbols.", "words")
    ]


class LanguageOptions(LanguageTest, Loading, Fit, Working, Display, total=False):
    per_sentence: Annotated[
        bool, Option("Give each model's log_prob of each test string, in place of scores.", False)
    ]


class LanguageKeys(LanguageTest, Reading, total=False):
    """A table `[[languages]]` of an experiment file."""

    test: Annotated[str, Option("The strings to score.")]
    models: Annotated[str | Sequence[str], Option("Files to score.", (), many="repeated")]
    inducers: Annotated[str | Sequence[str], Option("Specs of learners.", (), many="repeated")]
