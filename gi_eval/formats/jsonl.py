"""JSON lines: tokens with spans, scores or distances; DIORA's lists; xcfg's inclusive spans."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any

import msgspec

from gi_eval.data.decoding import Decoder, decoded_from, log_prob_of
from gi_eval.data.gaps import checked_phrases
from gi_eval.data.parses import likelihood_of
from gi_eval.data.spans import NO_LABEL
from gi_eval.data.treebank import NO_HEAD, NO_TAG, Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head, Parsed
from gi_eval.formats.shared.builder import (
    TOO_DEEP,
    BrokenTreeError,
    Node,
    OpenTree,
    ReadOptions,
    TreebankBuilder,
    subtrees,
)
from gi_eval.formats.shared.documents import Document, filled_lines, split_words
from gi_eval.runtime import limits

# The records of a file that was saved as one array, not one a line.
_IS_ARRAY = re.compile(rb'\s*\[\s*(\{\s*"|\[\s*")')
_UNUSABLE = re.compile("[\0\t\n\r\f\v\ud800-\udfff]")
_recursion_lock = Lock()


class JsonLines(Format):
    """JSON lines: tokens and spans, DIORA or xcfg"""

    example = '{"tokens": ["the", "owl", "slept"], "spans": [[0, 2]]}\n'

    def recognises(self, head: Head) -> bool:
        return head.share(_is_json) >= 0.5 or bool(_IS_ARRAY.match(head.data))

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("jsonl", options)
        # Where a sentence with a tree (True), and one without (False), was first seen.
        first_seen: dict[bool, str] = {}
        decoder, bias = Decoder(options.seed, options.bias), 0.0
        log_probs: list[float] = []
        for name, number, parse in _records(documents):
            with builder.sentence_at(name, number):
                record = parse()
                fields = record if isinstance(record, dict) else {}
                log_prob = log_prob_of(fields)
                if (has_tree := _add(builder, record, decoder, len(log_probs))) not in first_seen:
                    first_seen[has_tree] = f"{name}, line {number}"
                log_probs.append(log_prob)
                if options.bias and "tokens" in fields and decoded_from(fields) == "distances":
                    bias = options.bias
        if len(first_seen) > 1:
            raise InputError(f'{first_seen[False]}: no "spans", though {first_seen[True]} has them')
        found = builder.build(has_trees=True in first_seen)
        if found.labels is not None and len(found.labels) < len(found):
            raise InputError(f'{documents[0].name}: only some of the strings have "accepted"')
        return replace(found, likelihood=likelihood_of(log_probs, found.words.lengths), bias=bias)

    def write(self, parsed: Parsed) -> Iterator[str]:
        return (json.dumps(record, ensure_ascii=False) for record in parsed.records())


def _records(documents: list[Document]) -> Iterator[tuple[str, int, Callable[[], Any]]]:
    """The records of a file, each with its line.

    Each is parsed only when asked for, so that a broken line can be skipped alone.
    """
    for document in documents:
        if not _IS_ARRAY.match(document.data):
            for name, number, line in filled_lines([document], b"#", b"//"):
                yield name, number, partial(_parse, line, number)
            continue
        try:
            items = _parse(document.data)
        except BrokenTreeError as error:
            raise InputError(f"{document.name}, line {error.line or 1}: {error}") from None
        for index in range(len(items)):
            yield f"{document.name} (an item a line)", index + 1, partial(items.__getitem__, index)


def _add(builder: TreebankBuilder, record: Any, decoder: Decoder, row: int) -> bool:
    """Add one sentence, and tell whether it came with a tree."""
    match record:
        case {"tokens": tokens}:
            words = _strings(tokens, "tokens")
            tags, heads = _tags(record.get("tags"), words), _heads(record.get("heads"), words)
            spans = decoder.spans(record, len(words), row) if decoded_from(record) else None
            is_listed = spans is None and "spans" in record
            nodes = _nodes(record["spans"], record.get("labels"), False) if is_listed else []
            if "phrases" in record:
                phrases = checked_phrases(record["phrases"], len(words))
                nodes += [(positions, _UNUSABLE.sub("?", label)) for positions, label in phrases]
            has_nodes = spans is not None or is_listed or "phrases" in record
            of_heads = subtrees(heads, tags or [NO_TAG] * len(words)) if heads else []
            nodes = nodes if has_nodes else of_heads
            builder.add(words, tags, nodes, _identifier(record, "id"), heads, _label(record), spans)
            return has_nodes or bool(heads)
        case {"tree": tree}:
            words, tags, nodes = _nested_lists(tree).finished()
            builder.add(_strings(words, "words"), tags, nodes, _identifier(record, "example_id"))
        case [str(sentence), list(spans), *rest] if len(rest) <= 2:
            words = _strings(split_words(sentence.encode(errors="replace")), "words")
            labels, tags = [*rest, None, None][:2]
            builder.add(words, _tags(tags, words), _nodes(spans, labels, inclusive=True))
        case {"scores": _} | {"distances": _}:
            raise BrokenTreeError('it needs "tokens" too: the words that the model read')
        case _:
            raise BrokenTreeError(
                'expected {"tokens": ..., "spans": ...}, {"tree": ...} or [sentence, spans, ...]'
            )
    return True


def _parse(line: bytes, first_line: int = 1) -> Any:
    # msgspec is several times as fast, but refuses the NaN and Infinity that Python writes.
    with suppress(ValueError, RecursionError, msgspec.DecodeError):
        return msgspec.json.decode(line)
    with _recursion_lock:
        return _parse_any(line.decode(), first_line)


def _parse_any(line: str, first_line: int) -> Any:
    # A tree of nested lists is as deep as its sentence is long.
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(usual + limits.TREE_DEPTH)
    try:
        return json.loads(line)
    except RecursionError:
        raise BrokenTreeError(TOO_DEEP) from None
    except json.JSONDecodeError as error:
        cause = f"broken JSON: {error.msg} at column {error.colno}"
        raise BrokenTreeError(cause, first_line + error.lineno - 1) from None
    except ValueError as error:
        raise BrokenTreeError(f"broken JSON: {error}") from None
    finally:
        sys.setrecursionlimit(usual)


def _strings(value: Any, what: str) -> list[str]:
    if not isinstance(value, list) or not {str}.issuperset(map(type, value)) or "" in value:
        raise BrokenTreeError(f"the {what} must be a list of non-empty strings")
    if not (text := "".join(value)).isprintable() and _UNUSABLE.search(text):
        raise BrokenTreeError(f"one of the {what} holds a tab, a line break or no character")
    return value


def _label(record: dict[str, Any]) -> int | None:
    if "accepted" not in record:
        return None
    if record["accepted"] not in (True, False, None):
        raise BrokenTreeError('"accepted" must be true, false, or null for unknown')
    return {True: 1, False: -1, None: 0}[record["accepted"]]


def _tags(value: Any, words: list[str]) -> list[str] | None:
    if not value:
        return None
    if len(tags := _strings(value, "tags")) != len(words):
        raise BrokenTreeError(f"there are {len(words)} words but {len(tags)} tags")
    return tags


def _heads(value: Any, words: list[str]) -> list[int]:
    if not value:
        return []
    if not isinstance(value, list) or len(value) != len(words):
        raise BrokenTreeError(f"the heads must be a list of {len(words)} numbers, one a word")
    if not all(head is None or head in range(len(words) + 1) for head in value):
        raise BrokenTreeError(f"a head must be 1 to {len(words)}, 0 for the root, or null")
    return [NO_HEAD if head is None else int(head) - 1 for head in value]


def _identifier(record: dict[str, Any], key: str) -> int | None:
    """The id of a record, if it is a number. Only a number can point at a gold sentence."""
    text = str(record.get(key))
    return int(text) if text.isdigit() and text.isascii() and len(text) <= 9 else None


def _nodes(spans: Any, labels: Any, inclusive: bool) -> list[Node]:
    if not isinstance(spans, list):
        raise BrokenTreeError("the spans must be a list")
    if labels and not (isinstance(labels, list) and len(labels) == len(spans)):
        raise BrokenTreeError("there must be as many labels as spans")
    nodes: list[Node] = []
    for span, listed in zip(spans, labels or [NO_LABEL] * len(spans), strict=True):
        match span:
            case [int() | float() as begin, int() | float() as end, *own] if (
                len(own) <= 1 and begin % 1 == end % 1 == 0
            ):
                label = str(own[0] if own else listed)
                nodes.append((range(int(begin), int(end) + inclusive), _UNUSABLE.sub("?", label)))
            case _:
                raise BrokenTreeError(
                    "a span must be [begin, end] or [begin, end, label], in whole numbers"
                )
    return nodes


def _nested_lists(root: Any) -> OpenTree:
    tree, waiting = OpenTree(), [] if root is None else [root]
    while waiting:
        # JSON has no tuples, so an empty one can mark where a list ends.
        if (item := waiting.pop()) == ():
            tree.close()
        elif isinstance(item, list):
            tree.open()
            waiting += [(), *reversed(item)]
        else:
            tree.add(item)
    return tree


def _is_json(line: bytes) -> bool:
    if re.match(rb'\{\s*"\w+"\s*:|\[\s*".*"\s*,\s*\[', line):
        return True
    try:
        return line.startswith((b"{", b"[")) and isinstance(json.loads(line[:1000]), dict)
    except (ValueError, RecursionError):
        return False
