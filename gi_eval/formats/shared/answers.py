"""Finding the trees in what a language model wrote, and mending their brackets."""

import json
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from gi_eval.data.spans import NO_LABEL, LabelledSpan
from gi_eval.data.treebank import NO_TAG, TRACE
from gi_eval.formats.shared.builder import composed

_TOKEN = {"()": re.compile(r"[()]|[^\s()]+"), "[]": re.compile(r"[\[\]]|[^\s\[\]]+")}
_OPENING = re.compile(r"[(\[]\s*([^\s()\[\]]*)")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"')
_JSON_LINE = re.compile(rf"\s*(?:\[?\{{ ?|\[)?{_JSON_STRING.pattern}\s*(?:[:,]|$)")
_BRACKET_AS_WORD = re.compile(r"\((-[LR]RB-|PUNCT|SYM) [()]\)")


class Answer(NamedTuple):
    """One tree, with its phrases in the order in which they open."""

    words: list[str]
    tags: list[str]
    spans: list[LabelledSpan]
    is_well_formed: bool
    line: int


def trees_in(text: str, vocabulary: Container[str]) -> Iterator[Answer]:
    """Whatever stands in brackets. The lower-cased `vocabulary` tells words from labels.

    >>> [tree[:4] for tree in trees_in("Sure! [S [NP an owl] [V slept]", {"an", "owl", "slept"})]
    [(['an', 'owl', 'slept'], ['', '', 'V'], [(0, 3, 'S'), (0, 2, 'NP')], False)]
    """
    for line, block in _blocks(_BRACKET_AS_WORD.sub(r"(\1 -LRB-)", composed(text))):
        pair = "[]" if block.count("[") > block.count("(") else "()"
        tokens = _TOKEN[pair].findall(block)
        if pair == "[]":
            tokens = [{"[": "(", "]": ")", "(": "-LRB-", ")": "-RRB-"}.get(t, t) for t in tokens]
        for own, is_whole in _cut(tokens):
            if (tree := _tree(own, vocabulary, is_whole, line)).words:
                yield tree


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines. A line of JSON gives those of its strings, where answers are stored."""
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if _JSON_LINE.match(line):
            strings = (json.loads(each, strict=False) for each in _JSON_STRING.findall(line))
            line = composed("\n\n".join(strings).encode(errors="replace").decode()) + "\n"
        yield from ((number, part) for part in line.split("\n"))


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Each line that opens a bracket, with the lines that continue it."""
    lines: list[str] = []
    first, margin, depth, root = 0, 0, 0, ""
    for number, line in _lines(text):
        indent, opening = len(line) - len(line.lstrip()), _OPENING.search(line)
        is_indented = margin < indent < len(line)
        goes_on = line.startswith((")", "]"), indent) or (is_indented and depth > 0)
        if lines and opening and opening.start() == indent and opening[1] != root:
            # A tree whose first line closes nothing need not be indented.
            is_flush = depth > 0 and not {")", "]"}.intersection(lines[0])
            goes_on |= is_flush or (is_indented and len(lines) > 1)
        if lines and not goes_on:
            yield first, " ".join(lines)
            lines = []
        if opening and not lines:
            first, margin, depth = number, indent, 0
            root, line = opening[1], line[opening.start() :]
        if opening or lines:
            depth += sum(map(line.count, "([")) - sum(map(line.count, ")]"))
            lines.append(line)


def _cut(tokens: list[str]) -> Iterator[tuple[list[str], bool]]:
    """The tokens of each tree of a block, and whether its brackets were right."""
    start = stop = depth = 0
    is_whole, previous = True, ""
    for at, token in enumerate(tokens):
        if token == "(" and not depth:
            label = "".join(tokens[at + 1 : at + 2])
            # In (NP ...) (VP ...), the root is missing or was closed too early.
            if not (at == stop and previous.isupper() and previous != label == label.upper()):
                yield tokens[start:stop], is_whole
                start = at
            is_whole, previous = start == at, label
        if depth or token == "(" or (token == ")" and stop):
            depth, stop = depth + (token == "(") - (token == ")"), at + 1
            is_whole, depth = is_whole and depth >= 0, max(depth, 0)
    yield tokens[start:stop], is_whole and not depth


def _tree(tokens: list[str], vocabulary: Container[str], is_whole: bool, line: int) -> Answer:
    pairs = list(zip(["", *tokens], tokens, strict=False))
    firsts = [token for before, token in pairs if before == "(" and token[0].isalpha()]
    labels = sum(first.isupper() or first.lower() not in vocabulary for first in firsts)
    has_labels = 2 * labels > len(firsts)
    # With closing brackets to spare, the root stays open to the end.
    floor = int(tokens.count(")") > tokens.count("("))
    words: list[str] = []
    tags: list[str] = []
    spans: list[LabelledSpan] = []
    unclosed: list[int] = []

    def close() -> None:
        place = unclosed.pop()
        begin, _, label = spans[place]
        spans[place] = begin, len(words), label
        if has_labels and label and place == len(spans) - 1 and len(words) == begin + 1:
            tags[-1] = spans.pop()[2]
            if label == TRACE:
                del words[-1], tags[-1]
            # Its parent is no leaf, although it is now the last of the spans.
            spans.append((0, 0, label))

    for before, token in pairs:
        if token == "(":
            unclosed.append(len(spans))
            spans.append((len(words), 0, "" if has_labels else NO_LABEL))
        elif token == ")":
            if len(unclosed) > floor:
                close()
        elif before == "(" and has_labels:
            spans[-1] = len(words), 0, token
        else:
            words.append(token)
            tags.append(NO_TAG)
    while unclosed:
        close()
    return Answer(words, tags, [span for span in spans if span[0] < span[1]], is_whole, line)
