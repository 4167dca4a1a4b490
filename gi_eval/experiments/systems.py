"""The systems of a table: inducers, predictions, and their average."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note, merged
from gi_eval.data.punctuation import punctuation
from gi_eval.data.table import Row
from gi_eval.errors import InputError
from gi_eval.experiments.predictions import named_predictions
from gi_eval.experiments.strings.models import Given
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.outside.python import NO_DISTANCES
from gi_eval.loading.pairing.predictions import Predictions
from gi_eval.options.declaration import as_list
from gi_eval.options.scoring import Evaluating

# The words that come before the number of a checkpoint.
STEP_WORDS = ("step", "iter(?:ation)?", "update", "epoch", "checkpoint", "ckpt")
# That number, or a loss that is written beside it.
OF_CHECKPOINT = re.compile(rf"({'|'.join(STEP_WORDS)})[-_=. ]?\d+k?|\d+\.\d+", re.IGNORECASE)
_SAME_NAME = (
    "Several systems are named {}, and each has its own row. For the seeds of one system, give "
    "NAME=FILE,FILE."
)


@dataclass(frozen=True, eq=False)
class System:
    """One row of a table: an inducer, an average, predictions for each seed, or a model file."""

    label: str
    config: InducerConfig | None = None
    predictions: tuple[Predictions, ...] = ()
    notes: tuple[Note, ...] = ()
    # For a saved model: how many of the corpus's sentences it was trained on.
    seen_in_training: int = 0
    # For a tree average: the systems that vote.
    averaged: tuple["System", ...] = ()
    # On strings: an automaton, a grammar or probabilities; and the size of a learner's sample.
    model: Given | None = None
    size: int | None = None
    # Its own training seeds, in place of the evaluation's.
    seeds: tuple[int, ...] = ()

    @property
    def traits(self) -> Traits | None:
        return self.config.traits if self.config else None

    @property
    def supervision(self) -> str:
        return self.traits.supervision if self.traits else "none"

    @property
    def gives_trees(self) -> bool:
        return self.traits.has_parse if self.traits else not self.model

    @property
    def learns(self) -> bool:
        return bool(self.traits and self.traits.learns)

    @property
    def uses_seed(self) -> bool:
        return bool(self.traits and self.traits.uses_seed)

    @property
    def may_have_log_prob(self) -> bool:
        """Whether it can have a likelihood.

        A class or program may give one with each parse, which is not known until it runs.
        """
        if self.config:
            return self.config.traits.has_log_prob or not self.config.is_built_in
        return bool(self.model) or any(
            file.parses.likelihood is not None for file in self.predictions
        )

    @property
    def marks(self) -> Row:
        """The help that it, or one of its voters, had besides gold, under the keys of a row."""
        if self.averaged:
            marks = {key: value for voter in self.averaged for key, value in voter.marks.items()}
            return {key: marks[key] for key in ("pretrained", "bias") if key in marks}
        if not (traits := self.traits):
            return next(({"bias": file.bias} for file in self.predictions if file.bias), {})
        marks = {
            "punctuation": "shown" if traits.punctuation == "shown" else "",
            "case": "kept" if traits.case == "kept" else "",
            "pretrained": traits.pretrained,
            "bias": traits.bias,
        }
        return {key: value for key, value in marks.items() if value}

    def require_its_gold(self, corpus: Corpus) -> None:
        """Refuse plain text, if it cannot do without gold trees."""
        if self.supervision in ("required", "oracle"):
            corpus.require_trees(self.label, "abl and chunker work on plain text")

    def require_seeds(self) -> None:
        """Refuse files that are the checkpoints of one run, whose mean would pass for seeds'."""
        seen: dict[str, str] = {}
        for file in filter(None, (each.file for each in self.predictions)):
            earlier = seen.setdefault(OF_CHECKPOINT.sub(r"\1", file), file)
            if _steps_in(earlier) != _steps_in(file):
                raise InputError(
                    f"{earlier} and {file} are checkpoints of one run, not seeds of {self.label}; "
                    "follow them with `gi-eval curve` or `gi-eval overfit`, or give --per-seed"
                )

    def name_of(self, place: int, seeds: Sequence[int]) -> Row:
        """The keys that name one of its outputs. Files are numbered from 1, in the order given."""
        if self.config:
            return {"seed": (self.seeds or seeds)[place]}
        file = self.predictions[place].file if self.predictions else None
        return {"seed": place + 1} | ({"file": file} if file not in (None, self.label) else {})


def _steps_in(file: str) -> list[str]:
    return [found[0] for found in OF_CHECKPOINT.finditer(file) if found[1]]


def gather(
    corpus: Corpus, inducers: object, predictions: object, options: Evaluating
) -> list[System]:
    """The systems that were asked for: predictions, then inducers. Equal names are numbered."""
    if not isinstance(bias := options["bias"], Real) or not math.isfinite(bias):
        raise InputError(f"--bias must be a finite number, not {bias!r}")
    fitted = [_of_inducer(_config_of(each, options), corpus) for each in as_list(inducers)]
    systems = [_of_predictions(*each) for each in named_predictions(corpus, predictions, options)]
    if options["bias"] and not any("bias" in system.marks for system in systems + fitted):
        raise InputError(f"--bias: {NO_DISTANCES} in the predictions; an inducer takes SPEC:bias=")
    if mixed := [s.label for s in systems if len({file.bias for file in s.predictions}) > 1]:
        raise InputError(f"--bias: {NO_DISTANCES} in some of the files of {mixed[0]}")
    systems = numbered(systems + fitted)
    return [*systems, _average(systems, options)] if options["average"] else systems


def numbered(systems: list[System]) -> list[System]:
    """The systems, with (2), (3) and so on after a name that is repeated."""
    seen: Counter[str] = Counter()
    renamed = []
    for system in systems:
        seen[system.label] += 1
        suffix = f" ({seen[system.label]})" if seen[system.label] > 1 else ""
        notes = system.notes
        if seen[system.label] == 2 and system.predictions:
            notes += (Note(_SAME_NAME.format(system.label)),)
        renamed.append(replace(system, label=system.label + suffix, notes=notes))
    return renamed


def notes_of(systems: list[System]) -> list[Note]:
    return [note for system in systems for note in system.notes]


def require_usable(config: InducerConfig, corpus: Corpus) -> None:
    read = corpus.with_punctuation if config.traits.punctuation == "shown" else corpus
    config.require_length(int(read.lengths.max()))
    if config.traits.tokens == "tags" and not corpus.source.has_tags:
        advice = "train it with" if config.saved else "add"
        lacks_trees = config.traits.supervision == "required" and not corpus.source.has_trees
        raise InputError(
            f"{config.label} reads tags, and {corpus.name} has none; {advice} the option "
            f"tokens=words{', and train it on a treebank (--train)' if lacks_trees else ''}"
        )


def _average(systems: list[System], options: Evaluating) -> System:
    voters = tuple(system for system in systems if system.supervision != "oracle")
    has_seeds = options["seeds"] not in (None, 1) or any(each.predictions[1:] for each in voters)
    if len(voters) < (1 if has_seeds else 2):
        raise InputError("--average needs at least two systems, seeds or files")
    names = ", ".join(system.label for system in voters)
    note = f"average: the binary tree with the most votes, one each from {names}."
    return System("average", notes=(Note.on_column(note),), averaged=voters)


def _config_of(inducer: object, options: Evaluating) -> InducerConfig:
    config = InducerConfig.of(inducer)
    if options["bias"] and config.template is not None and not config.traits.bias:
        # An object has no spec to hold its bias.
        config = replace(config, traits=replace(config.traits, bias=options["bias"]))
    if options["lenient"] and (config.template is not None or not config.is_built_in):
        config = replace(config, traits=replace(config.traits, lenient=True))
    if "fit" in options:
        config = replace(config, is_given_object=False)
    is_class = config.template is not None or config.hosted
    return config.frozen() if is_class and config.traits.learns and not options["fit"] else config


def _of_inducer(config: InducerConfig, corpus: Corpus) -> System:
    require_usable(config, corpus)
    if config.is_given_object and config.traits.learns:
        note = Note(
            "a copy was trained here, on top of whatever it had learnt. To score a trained object "
            "as it is, pass fit=False."
        )
        return System(config.label, config, notes=(note.about(config.label),))
    if not (saved := config.saved):
        return System(config.label, config)
    # Its protocol may have kept the punctuation that this one drops, or the other way round.
    source = corpus.source
    plain = source.words.keep_tokens(source.is_not_trace & ~punctuation(source)).take(corpus.rows)
    seen, notes = saved.count_seen(corpus.words, corpus.with_punctuation.words, plain), []
    if seen:
        notes.append(f"{config.label} was trained on {seen:,} of these {len(corpus):,} sentences.")
    if saved.protocol != str(corpus.protocol) and "all-strings" not in corpus.protocol.changes:
        notes.append(f"{config.label} was trained under protocol {saved.protocol}.")
    if saved.code and saved.code != config.dependencies.code_digest:
        notes.append(f"The code of {config.label} has changed since it was trained.")
    return System(config.label, config, notes=tuple(map(Note, notes)), seen_in_training=seen)


def _of_predictions(label: str, files: tuple[Predictions, ...]) -> System:
    notes = merged(note.about(label) for file in files for note in file.notes)
    return System(label, None, files, tuple(notes))
