"""The systems of a table: inducers, and predictions in any shape that a user can give."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.spans import Spans
from gi_eval.errors import InducerError, InputError
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.python_trees import is_tree
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.outside.python import checked_parses
from gi_eval.loading.load import read_objects
from gi_eval.loading.pairing.predictions import (
    Predictions,
    pair_best_reading,
    pair_predictions,
    readings_of,
)
from gi_eval.loading.pairing.sentences import OtherWords
from gi_eval.loading.sources import Sources, expand
from gi_eval.options.declaration import as_list
from gi_eval.options.scoring import Evaluating


@dataclass(frozen=True, eq=False)
class System:
    """One row of a table: an inducer, an average of systems, or predictions for each seed."""

    label: str
    config: InducerConfig | None = None
    predictions: tuple[Predictions, ...] = ()
    notes: tuple[str, ...] = ()
    # For a saved model: how many of the corpus's sentences it was trained on.
    seen_in_training: int = 0
    # For a tree average: the systems that vote.
    averaged: tuple["System", ...] = ()

    @property
    def traits(self) -> Traits | None:
        return self.config.traits if self.config else None

    @property
    def supervision(self) -> str:
        return self.traits.supervision if self.traits else "none"

    @property
    def gives_trees(self) -> bool:
        return not self.traits or self.traits.has_parse

    @property
    def learns(self) -> bool:
        return bool(self.traits and self.traits.learns)


def gather(
    corpus: Corpus, inducers: object, predictions: object, options: Evaluating
) -> list[System]:
    """The systems that were asked for: predictions, then inducers. Equal names are numbered."""
    fitted = [_of_inducer(InducerConfig.of(each), corpus) for each in as_list(inducers)]
    systems = [
        System(label, None, tuple(files), tuple(note for file in files for note in file.notes))
        for label, files in _named_predictions(corpus, predictions, options)
    ]
    seen: Counter[str] = Counter()
    numbered = []
    for system in systems + fitted:
        seen[system.label] += 1
        suffix = f" ({seen[system.label]})" if seen[system.label] > 1 else ""
        numbered.append(replace(system, label=system.label + suffix))
    return [*numbered, _average(numbered, options)] if options["average"] else numbered


def notes_of(systems: list[System]) -> list[str]:
    return [note for system in systems for note in system.notes]


def require_usable(config: InducerConfig, corpus: Corpus) -> None:
    read = corpus.with_punctuation if config.traits.punctuation == "shown" else corpus
    config.require_length(int(read.lengths.max()))
    if config.traits.tokens == "tags" and not corpus.source.has_tags:
        advice = "train it with" if config.saved else "add"
        raise InputError(
            f"{config.label} reads tags, and {corpus.name} has none; "
            f"{advice} the option tokens=words"
        )


def _average(systems: list[System], options: Evaluating) -> System:
    voters = tuple(system for system in systems if system.supervision != "oracle")
    has_seeds = options["seeds"] != 1 or any(len(each.predictions) > 1 for each in voters)
    if len(voters) < (1 if has_seeds else 2):
        raise InputError("--average needs at least two systems, seeds or files")
    names = ", ".join(system.label for system in voters)
    note = f"average: the binary tree with the most votes, one each from {names}."
    return System("average", notes=(note,), averaged=voters)


def _of_inducer(config: InducerConfig, corpus: Corpus) -> System:
    require_usable(config, corpus)
    if not (saved := config.saved):
        return System(config.label, config)
    seen, notes = saved.count_seen(corpus.words), []
    if seen:
        notes.append(f"{config.label} was trained on {seen:,} of these {len(corpus):,} sentences.")
    if saved.protocol != str(corpus.protocol):
        notes.append(f"{config.label} was trained under protocol {saved.protocol}.")
    if saved.code and saved.code != config.dependencies.code_digest:
        notes.append(f"The code of {config.label} has changed since it was trained.")
    return System(config.label, config, notes=tuple(notes), seen_in_training=seen)


def _named_predictions(
    corpus: Corpus, predictions: object, options: Evaluating
) -> Iterator[tuple[str, list[Predictions]]]:
    """Each system's name, and one set of predictions for each of its seeds."""
    for item in _outputs(predictions):
        if isinstance(item, Mapping):
            for name, value in item.items():
                seeds = [p for each in _outputs(value) for p in _read(corpus, each, options)]
                if not seeds:
                    raise InputError(f"there are no predictions for {name}")
                yield str(name), seeds
        elif not isinstance(item, str | os.PathLike):
            yield "predictions", _read(corpus, item, options)
        elif "=" in (text := os.fspath(item)) and not os.path.lexists(text) and not expand(text):
            name, _, listed = text.partition("=")
            patterns = [listed] if os.path.lexists(listed) else listed.split(",")
            yield name, [p for pattern in patterns for p in _read(corpus, pattern, options)]
        else:
            yield text, _read(corpus, text, options)


def _outputs(value: object) -> list[Any]:
    """The outputs in a value. A list of trees or of span lists is one; any other list holds
    several.
    """
    items = as_list(value)
    has_trees = any(item is None or is_tree(item) for item in items)
    return [items] if has_trees or _are_span_lists(items) else items


def _read(corpus: Corpus, source: Any, options: Evaluating) -> list[Predictions]:
    """Read one source of predictions. A file or folder is one output, and a glob is several."""
    if isinstance(source, str | os.PathLike):
        pattern = os.fspath(source)
        paths = [pattern] if os.path.lexists(pattern) else expand(pattern) or [pattern]
        return [_read_file(corpus, path, options) for path in paths]
    if isinstance(source, Spans | list | tuple) and _are_span_lists(list(source)):
        return [_of_spans(corpus, list(source))]
    reading = ReadOptions(options["skip_bad"])
    trees = source.source if isinstance(source, Corpus) else read_objects(source, reading)
    pairing = (options["allow_missing"], options["pair_by"])
    return [pair_predictions(corpus, trees, "the predictions", *pairing)]


def _read_file(corpus: Corpus, path: str, options: Evaluating) -> Predictions:
    sources, pairing = Sources(options["encoding"]), (options["allow_missing"], options["pair_by"])
    documents = sources.read(path)
    ways = readings_of(documents, options["pred_format"], options["skip_bad"])
    try:
        found = pair_best_reading(corpus, ways, documents[0].name, *pairing)
    except InputError as error:
        # The fault may lie in how either side was read: its encoding, or a file passed over.
        hints = [*corpus.source.notes, *sources.notes]
        if isinstance(error, OtherWords):
            hints.append("If the system only respells words, use --pair-by position.")
        raise InputError("\n".join([str(error), *hints])) from None
    return replace(found, notes=[*sources.notes, *found.notes], file=path)


def _of_spans(corpus: Corpus, lists: list[Any]) -> Predictions:
    if len(lists) != len(corpus):
        raise InputError(
            f"there are {len(lists):,} lists of spans for {len(corpus):,} sentences; "
            "give one for each sentence of load_corpus(...).words"
        )
    try:
        spans = checked_parses(lists, corpus.words).spans
    except InducerError as error:
        raise InputError(f"the predictions: {error}") from None
    failed = np.array([each is None for each in lists])
    return Predictions(corpus.protocol.induced(spans, corpus.lengths), failed, 0, [])


def _are_span_lists(items: list[Any]) -> bool:
    def is_row(value: object) -> bool:
        return isinstance(value, list | tuple | set | frozenset | np.ndarray) and not is_tree(value)

    rows = [item for item in items if item is not None]
    if not rows or not all(map(is_row, rows)):
        return False
    spans = (span for row in rows for span in row)
    return all(is_row(s) and len(s) and isinstance(next(iter(s)), Integral) for s in spans)
