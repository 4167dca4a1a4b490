"""How a corpus and its predictions are read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from gi_eval.options.declaration import Option, PathLike

if TYPE_CHECKING:
    from gi_eval.data.protocol import Protocol

PROTOCOL_HELP = "What counts: standard, katrenko2010, klein2004, kim2019, evalb or conll18."


class Reading(TypedDict, total=False):
    max_length: Annotated[
        int | None, Option("Keep sentences of at most N words after cleaning.", least=1)
    ]
    punctuation: Annotated[
        Literal["drop", "keep"] | None, Option("Drop or keep punctuation, whatever the protocol.")
    ]
    punctuation_list: Annotated[
        str | Sequence[str],
        Option("The tags or words to drop as punctuation.", (), "'A B'", many="repeated"),
    ]
    empty_tags: Annotated[
        str | Sequence[str],
        Option(
            "More tags or labels whose tokens are no words; `none` stops gi-eval finding its own.",
            (),
            "'A B'",
            many="repeated",
        ),
    ]
    keep_case: Annotated[bool, Option("Do not lower-case the words.", False)]
    prm: Annotated[
        PathLike | None, Option("EVALB parameter file, for --protocol evalb.", metavar="FILE")
    ]
    unlabelled: Annotated[bool, Option("Ignore labels under --protocol evalb.", False)]
    with_tag: Annotated[
        str | Sequence[str], Option("Keep sentences with this tag.", (), "TAG", many="repeated")
    ]
    with_word: Annotated[
        str | Sequence[str], Option("Keep sentences with this word.", (), "WORD", many="repeated")
    ]
    sections: Annotated[
        str | None, Option("Read these sections of a Penn Treebank folder.", metavar="02-21")
    ]
    column: Annotated[str | None, Option("Read this column of a CSV or TSV file.", metavar="NAME")]
    speakers: Annotated[
        str | Sequence[str],
        Option(
            "Keep these speakers of CHAT or CoNLL-U; --speakers=-CHI leaves one out.",
            (),
            "MOT,...",
            many="commas",
        ),
    ]
    tokenise: Annotated[
        Literal["words", "characters"] | None,
        Option("Cut raw text into sentences, and those into words or characters."),
    ]
    from_format: Annotated[
        str | None,
        Option("Format of the corpus, if not the one detected.", None, "FORMAT", ("--from",)),
    ]
    encoding: Annotated[
        str | None, Option("Encoding of the files that are not Unicode.", metavar="NAME")
    ]
    skip_bad: Annotated[bool, Option("Skip broken trees, and count them.", False)]
    sample_size: Annotated[
        int, Option("Number of strings to draw from a grammar or named language.", 1000, least=1)
    ]
    lengths: Annotated[
        str | int, Option("Lengths of the strings of a named language.", "1-20", "MIN-MAX")
    ]


class Seed(TypedDict, total=False):
    seed: Annotated[int, Option("Seed of all random choices.", 0, least=0)]


class Loading(Reading, Seed, total=False):
    protocol: Annotated["str | Protocol", Option(PROTOCOL_HELP, "standard", "NAME")]


class Describing(Loading, total=False):
    files: Annotated[bool, Option("List the files that were read or passed over.", False)]


class Pairing(TypedDict, total=False):
    pred_format: Annotated[
        str | None, Option("Format of the predictions, if not the one detected.", metavar="FORMAT")
    ]
    pair_by: Annotated[
        Literal["words", "position"],
        Option("Require the gold words, or pair by position and count those that differ.", "words"),
    ]
    allow_missing: Annotated[bool, Option("Score missing predictions as empty.", False)]
    lenient: Annotated[
        bool, Option("Mend generated parses: chatter, miscounted brackets, changed words.", False)
    ]
    bias: Annotated[
        float,
        Option("Right-branching bias for predicted distances; an inducer takes SPEC:bias=.", 0.0),
    ]


class Writing(TypedDict, total=False):
    output: Annotated[
        PathLike | None,
        Option("Write here, not to standard output.", None, "FILE", ("--output", "-o")),
    ]


class CorpusCommand(Describing, Writing, total=False):
    to: Annotated[
        str | None,
        Option("Write it, cleaned: ptb, text, jsonl, abl or abbadingo.", metavar="FORMAT"),
    ]
