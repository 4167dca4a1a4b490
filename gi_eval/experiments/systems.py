"""The systems of a table: inducers, and predictions in any shape that a user can give."""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.decoding import Decoder, decoded_from, plain
from gi_eval.data.notes import Note, merged
from gi_eval.data.punctuation import punctuation
from gi_eval.data.spans import Spans
from gi_eval.data.table import Row
from gi_eval.errors import InducerError, InputError
from gi_eval.experiments.strings.models import Given
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document
from gi_eval.formats.shared.python_trees import is_tree
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.outside.python import NO_DISTANCES, PARSE_KEYS, checked_parses, has_distances
from gi_eval.loading.load import read_objects
from gi_eval.loading.pairing.predictions import (
    Predictions,
    Tolerance,
    pair_predictions,
    read_predictions,
)
from gi_eval.loading.pairing.sentences import OtherWords
from gi_eval.loading.sources import Sources, expand
from gi_eval.options.declaration import as_list
from gi_eval.options.scoring import Evaluating
from gi_eval.runtime.threads import thread_map

_WHAT_IS_A_PARSE = (
    'the predictions must be a list with an item for each sentence, such as [{"distances": d} for '
    'd in distances] or [{"scores": matrix} for matrix in scores]'
)
# The words that come before the number of a checkpoint.
STEP_WORDS = ("step", "iter(?:ation)?", "update", "epoch", "checkpoint", "ckpt")
# That number, or a loss that is written beside it.
OF_CHECKPOINT = re.compile(rf"({'|'.join(STEP_WORDS)})[-_=. ]?\d+k?|\d+\.\d+", re.IGNORECASE)
_OPEN_PHRASE = re.compile(rb"[(\[][A-Z]+ ")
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
    systems = list(_of_predictions(corpus, predictions, options))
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


def _of_predictions(corpus: Corpus, predictions: object, options: Evaluating) -> Iterator[System]:
    named = [(label, list(_expanded(sources))) for label, sources in _named_sources(predictions)]
    every = [source for _, sources in named for source in sources]
    read = iter(thread_map(lambda source: _read(corpus, source, options), every, "reading"))
    for label, sources in named:
        if not (files := tuple(islice(read, len(sources)))):
            raise InputError(f"there are no predictions for {label}")
        notes = merged(note.about(label) for file in files for note in file.notes)
        yield System(label, None, files, tuple(notes))


def _named_sources(predictions: object) -> Iterator[tuple[str, Sequence[Any]]]:
    """Each system's name, and the files, globs or objects that hold its seeds."""
    for item in _outputs(predictions):
        if isinstance(item, Mapping):
            yield from ((str(name), _outputs(value)) for name, value in item.items())
        elif not isinstance(item, str | os.PathLike):
            yield "predictions", [item]
        elif "=" in (text := os.fspath(item)) and not os.path.lexists(text) and not expand(text):
            name, _, listed = text.partition("=")
            yield name, [listed] if os.path.lexists(listed) else listed.split(",")
        else:
            yield text, [text]


def _expanded(sources: Sequence[Any]) -> Iterator[Any]:
    """A source for each output. A file or folder is one output, and a glob is several."""
    for source in sources:
        is_glob = isinstance(source, str | os.PathLike) and not os.path.lexists(source)
        yield from (expand(os.fspath(source)) if is_glob else []) or [source]


def _outputs(value: object) -> list[Any]:
    """The outputs in a value. A list of trees or of parses is one; any other holds several."""
    if isinstance(value, Mapping):
        return [value]
    items = as_list(value)
    has_trees = any(item is None or is_tree(item) or _is_bracketed(item) for item in items)
    return [items] if has_trees or _are_parses(items) else items


def _is_bracketed(item: object) -> bool:
    is_text = isinstance(item, str) and _OPEN_PHRASE.search(item.encode(errors="replace"))
    return bool(is_text) and not os.path.lexists(str(item))


def _read(corpus: Corpus, source: Any, options: Evaluating) -> Predictions:
    if isinstance(source, str | os.PathLike):
        return _read_file(corpus, os.fspath(source), options)
    reading, tolerance = _reading(options), _tolerance(options)
    if decoded_from(dict.fromkeys(getattr(source, "columns", ()), True)):
        # A DataFrame's own JSON would round the numbers, and lose -inf.
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    parses = list(source) if isinstance(source, Spans | list | tuple) else []
    if _are_parses(parses) or (tolerance.lenient and any(map(_is_bracketed, parses))):
        if not all(isinstance(each, Mapping) and "tokens" in each for each in parses):
            decoder = Decoder(reading.seed, reading.bias, tolerance.lenient)
            return _of_parses(corpus, parses, decoder)
        # With their own tokens, they are paired as the lines of a file are.
        lines = "\n".join(json.dumps(dict(each), default=_as_json) for each in parses)
        documents = [Document.of("the list", lines.encode())]
        return read_predictions(corpus, documents, "jsonl", reading, tolerance)
    if isinstance(source, Mapping) or (_is_row(source) and any(map(_is_number, source))):
        raise InputError(_WHAT_IS_A_PARSE)
    trees = source.source if isinstance(source, Corpus) else read_objects(source, reading)
    return pair_predictions(corpus, trees, "the predictions", tolerance)


def _reading(options: Evaluating) -> ReadOptions:
    return ReadOptions(options["skip_bad"], seed=options["seed"], bias=options["bias"])


def _tolerance(options: Evaluating) -> Tolerance:
    by_position = options["pair_by"] == "position"
    return Tolerance(options["allow_missing"], options["skip_bad"], by_position, options["lenient"])


def _as_json(value: object) -> object:
    return plain(value) if hasattr(value, "__array__") else str(value)


def _read_file(corpus: Corpus, path: str, options: Evaluating) -> Predictions:
    sources, reading = Sources(options["encoding"]), _reading(options)
    documents, tolerance = sources.read(path), _tolerance(options)
    try:
        found = read_predictions(corpus, documents, options["pred_format"], reading, tolerance)
    except InputError as error:
        # The fault may lie in how either side was read, such as a file passed over.
        hints = [str(note) for note in (*corpus.source.notes, *sources.notes)]
        if len(documents) > 1 and Path(path).is_dir():
            glob = Path(path, "*")
            hints.append(f"A folder is one output in parts; for seeds, give 'NAME={glob}'.")
        if isinstance(error, OtherWords):
            hints.append("If the system only respells words, use --pair-by position.")
            hints.append("If it left out traces or markup, name them with --empty-tags.")
        if not tolerance.lenient and _OPEN_PHRASE.search(documents[0].data):
            hints.append("If a language model wrote these parses, --lenient mends them.")
        raise InputError("\n".join([str(error), *hints])) from None
    return replace(found, notes=[*sources.notes, *found.notes], file=path)


def _of_parses(corpus: Corpus, lists: list[Any], decoder: Decoder) -> Predictions:
    if len(lists) != len(corpus):
        kind = "parses" if isinstance(lists[0], Mapping) else "lists of spans"
        raise InputError(
            f"there are {len(lists):,} {kind} for {len(corpus):,} sentences; "
            "give one for each sentence of load_corpus(...).words"
        )
    try:
        parses = checked_parses(lists, corpus.words, decoder)
    except InducerError as error:
        raise InputError(f"the predictions: {error}") from None
    failed = np.array([each is None for each in lists])
    spans = corpus.protocol.induced(parses.spans, corpus.lengths)
    aligned, bias = corpus.lengths * ~failed, decoder.bias * has_distances(lists)
    return Predictions(replace(parses, spans=spans), failed, 0, [], aligned, bias)


def _are_parses(items: list[Any]) -> bool:
    """Whether these are what `parse` may return, and not trees alone, which have their words."""
    given = [item for item in items if item is not None and not is_tree(item)]
    return bool(given) and all(map(_is_parse, given))


def _is_parse(item: Any) -> bool:
    if isinstance(item, Mapping):
        # A dict may also give files a name, such as "scores".
        keys = (*PARSE_KEYS, "tokens")
        return any(not isinstance(item.get(key, ""), str | os.PathLike) for key in keys)
    if not _is_row(item):
        return False
    return all(_is_row(s) and len(s) and _is_number(next(iter(s))) for s in plain(item))


def _is_row(value: object) -> bool:
    if isinstance(value, list | tuple | set | frozenset):
        return not is_tree(value)
    return bool(getattr(value, "ndim", 0)) and not hasattr(value, "to_json")


def _is_number(value: object) -> bool:
    return type(value) is int or isinstance(plain(value), Real)
