"""Calling users' Python code: what it prints, raises and returns."""

import operator
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gi_eval.data.decoding import DECODED, Decoder, decoded_from, log_prob_of, plain
from gi_eval.data.gaps import Phrase, checked_phrases, contiguous, with_gaps
from gi_eval.data.parses import Parses, chosen_spans, likelihood_of, without_scores
from gi_eval.data.spans import NO_LABEL, LabelledSpan, Spans
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import NO_HEAD, NO_TAG
from gi_eval.errors import InducerError, InputError
from gi_eval.formats.shared.builder import BrokenTreeError, subtrees
from gi_eval.formats.shared.python_trees import flatten, is_tree
from gi_eval.loading.pairing.generated import moved_answer

_PACKAGE = Path(__file__).parents[2]
_TREE_KEYS = ("spans", "scores", "distances", "phrases", "heads")
# A result of `parse` that is a dict has at least one of these.
PARSE_KEYS = (*_TREE_KEYS, "tags", "log_prob")
NO_DISTANCES = "a bias is added to distances, and there are none"


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    """Run a user's code: what it prints goes to stderr, and what it raises becomes one message."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        outside = [f for f in frames if not Path(f.filename).is_relative_to(_PACKAGE)]
        own = [frame for frame in outside if not is_library(frame.filename)]
        # The user's last line; for an installed class, the first line of it that ran.
        places = own[-1:] or outside[:1]
        where = "".join(f" ({frame.filename}, line {frame.lineno})" for frame in places)
        failure = InducerError(f"{doing} raised {type(error).__name__}: {error}{where}")
        failure.trace = "".join(traceback.format_exception(error))
        raise failure from error


def is_library(file: str) -> bool:
    return file.startswith(("<frozen", *_library_folders()))


def listed(returned: Any) -> list[Any]:
    """Its items, with every generator read to its end. What cannot be iterated has none."""
    if not hasattr(returned, "__iter__"):
        return []
    return [list(item) if isinstance(item, Iterator) else item for item in returned]


def checked_parses(parses: list[Any] | Parses, sentences: Strings, decoder: Decoder) -> Parses:
    """What any `parse` returned, as `Parses`. Heads that come without spans give their subtrees."""
    if isinstance(parses, Parses):
        if parses.heads is None or parses.spans.total:
            return parses
        heads_of = np.split(parses.heads, sentences.offsets[1:-1])
        phrases = [_subtrees(each.tolist()) for each in heads_of]
        return replace(parses, spans=contiguous(phrases), gapped=with_gaps(phrases))
    if len(parses) != len(sentences):
        raise InducerError(f"parse returned {len(parses)} parses for {len(sentences)} sentences")
    if decoder.lenient and all(isinstance(parse, str | None) for parse in parses):
        return _generated(parses, sentences)
    if any(isinstance(parse, str) for parse in parses):
        raise InducerError(
            "parse returned a string; with --lenient, it may return a string for every sentence"
        )
    records = [parse if isinstance(parse, Mapping) else {"spans": parse} for parse in parses]
    pairs = list(zip(records, sentences, strict=True))
    heads = classes = None
    if any("heads" in record for record in records):
        heads = np.array([h for r, words in pairs for h in _checked_heads(r, words)], np.int32)
    if any("tags" in record for record in records):
        classes = Strings.from_lists(
            list(map(str, _one_a_word(r, "tags", words))) for r, words in pairs
        )
    trees: list[list[Any]] = []
    log_probs, phrases = [], []
    for sentence, (record, words) in enumerate(pairs):
        try:
            if decoded_from(record):
                trees.append(decoder.spans(record, len(words), sentence).tolist())
            else:
                trees.append(_checked_spans(record, words))
            phrases.append(_phrases(record, words))
            log_probs.append(log_prob_of(record))
        except InputError as error:
            raise InducerError(f"sentence {sentence + 1} ({_quoted(words)}): {error}") from None
    spans, failed = Spans.from_lists(trees), sum(parse is None for parse in parses)
    try:
        spans = without_scores(spans.keep(chosen_spans(spans)))
    except InputError as error:
        raise InducerError(str(error)) from None
    spans = spans.union(contiguous(phrases)) if any(phrases) else spans
    likelihood = likelihood_of(log_probs, sentences.lengths)
    return Parses(spans, heads, classes, failed, likelihood=likelihood, gapped=with_gaps(phrases))


def _generated(answers: list[str | None], sentences: Strings) -> Parses:
    trees = [
        moved_answer(text or "", words) for text, words in zip(answers, sentences, strict=True)
    ]
    spans = Spans.from_lists(tree.spans if tree else () for tree in trees)
    fidelity = [(tree.is_well_formed, tree.is_faithful) if tree else (0, 0) for tree in trees]
    return Parses(spans, fallbacks=trees.count(None), fidelity=np.array(fidelity, bool))


def has_distances(parses: list[Any]) -> bool:
    """Whether any of these results of `parse` is decoded from distances."""
    records = (parse for parse in parses if isinstance(parse, Mapping))
    return any(decoded_from(record) == "distances" for record in records)


def _checked_spans(record: Mapping[str, Any], words: list[str]) -> list[LabelledSpan]:
    # Beside tags or a probability alone, another key is likely to be a tree under a wrong name.
    others = record.keys() - {*PARSE_KEYS, "tokens"}
    if not record.keys() & (_TREE_KEYS if others else PARSE_KEYS):
        keys = ", ".join(_TREE_KEYS)
        raise InducerError(f"parse returned a dict with none of {keys} for {_quoted(words)}")
    if (parse := record.get("spans")) is None:
        return []
    if is_tree(parse):
        leaves, _, nodes = flatten(parse)
        if leaves != words:
            raise InducerError(f"parse returned a tree with other words for {_quoted(words)}")
        return [(extent[0], extent[-1] + 1, label) for extent, label in nodes if extent]
    try:
        spans = [
            (_position(begin), _position(end), str(plain(label[0])) if label else NO_LABEL)
            for begin, end, *label in _rows(plain(parse))
        ]
    except (TypeError, ValueError):
        raise InducerError(
            f"parse must return, for each sentence, (begin, end) pairs or an nltk.Tree, or a dict "
            'such as {"scores": ...} or {"distances": ...}; '
            f"for {_quoted(words)} it returned {parse!r:.80}"
        ) from None
    for begin, end, _ in spans:
        if not 0 <= begin <= end <= len(words):
            raise InducerError(f"the span {begin, end} does not fit the words of {_quoted(words)}")
    return spans


def _phrases(record: Mapping[str, Any], words: list[str]) -> list[Phrase]:
    """Its `phrases`, or the subtrees of heads that come alone. All heads must form a tree."""
    of_heads = []
    if "heads" in record:
        of_heads = _subtrees(heads := _checked_heads(record, words))
        if heads.count(-1) > 1:
            raise InputError("the heads have more than one root")
    if record.keys() & {"spans", "phrases", *DECODED}:
        return checked_phrases(record.get("phrases"), len(words))
    return of_heads


def _rows(spans: Any) -> Iterator[Any]:
    for span in spans:
        if len(row := tuple(span)) > 3 and all(isinstance(item, float) for item in row):
            raise ValueError("this is a row of a matrix of scores")
        yield row


def _position(value: Any) -> int:
    """A word's position as an int. In an array of (begin, end, score), it comes as a float."""
    value = value if type(value) is int else plain(value)
    return operator.index(int(value) if isinstance(value, float) and value.is_integer() else value)


def _checked_heads(record: Mapping[str, Any], words: list[str]) -> list[int]:
    if record.get("heads") is None:
        return [NO_HEAD] * len(words)
    heads = _one_a_word(record, "heads", words)
    with suppress(TypeError):
        if all(0 <= _position(head) <= len(words) for head in heads):
            return [_position(head) - 1 for head in heads]
    raise InducerError(f"the heads of {_quoted(words)} must be numbers from 0 to {len(words)}")


def _one_a_word(record: Mapping[str, Any], key: str, words: list[str]) -> list[Any]:
    if record.get(key) is None:
        return [NO_LABEL] * len(words)
    values = listed(plain(record[key]))
    if len(values) != len(words):
        raise InducerError(f"parse returned {len(values)} {key} for the words of {_quoted(words)}")
    return values


def _subtrees(heads: list[int]) -> list[Phrase]:
    try:
        return [(tuple(words), label) for words, label in subtrees(heads, [NO_TAG] * len(heads))]
    except BrokenTreeError as error:
        raise InputError(str(error)) from None


def _quoted(words: list[str]) -> str:
    return repr(" ".join(words)[:80])


@cache
def _library_folders() -> tuple[str, ...]:
    paths = sysconfig.get_paths()
    return (paths["stdlib"], paths["purelib"], *site.getsitepackages(), site.getusersitepackages())
