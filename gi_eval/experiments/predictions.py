"""Predictions in any shape that a user can give: files, globs, trees, parses and tables."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.decoding import Decoder, decoded_from, plain
from gi_eval.data.spans import Spans
from gi_eval.errors import InducerError, InputError
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document
from gi_eval.formats.shared.python_trees import is_tree
from gi_eval.inducers.outside.python import PARSE_KEYS, checked_parses, has_distances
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
_OPEN_PHRASE = re.compile(rb"[(\[][A-Z]+ ")


def named_predictions(
    corpus: Corpus, predictions: object, options: Evaluating
) -> Iterator[tuple[str, tuple[Predictions, ...]]]:
    """Each system's name, and its predictions for each seed."""
    named = [(label, list(_expanded(sources))) for label, sources in _named_sources(predictions)]
    every = [source for _, sources in named for source in sources]
    read = iter(thread_map(lambda source: _read(corpus, source, options), every, "reading"))
    for label, sources in named:
        if not (files := tuple(islice(read, len(sources)))):
            raise InputError(f"there are no predictions for {label}")
        yield label, files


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
