"""Finding the trees in what a language model wrote, and mending their brackets."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from gi_eval.data.spans import NO_LABEL, LabelledSpan
from gi_eval.data.treebank import NO_TAG, TRACE
from gi_eval.formats.shared.builder import composed

_TOKEN = {"()": re.compile(r"[()]|[^\s()]+"), "[]": re.compile(r"[\[\]]|[^\s\[\]]+")}
_OPENING = re.compile(r"[(\[]\s*([^\s()\[\]]*)")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"')
_JSON_LINE = re.compile(rf"\s*(?:\[?\{{ ?|\[)?{_JSON_STRING.pattern}\s*(?:[:,]|$)")
_BRACKET_AS_WORD = re.compile(r"\((-[LR]RB-|PUNCT|SYM) [()]\)")
_ROOTS = {"ROOT", "TOP", "S", "SQ", "SBARQ", "SINV", "FRAG"}
# How far to look ahead for the words of a phrase.
_MOST_LINES = 30
Words = tuple[str, ...]


class Answer(NamedTuple):
    """One tree, with its phrases in the order in which they open."""

    words: list[str]
    tags: list[str]
    spans: list[LabelledSpan]
    is_well_formed: bool
    line: int


class Asked:
    """The sentences that the model was to parse. `spelt` gives words as they are compared."""

    def __init__(self, sentences: list[list[str]], spelt: Callable[[Sequence[str]], Words]) -> None:
        self._spelt, self.sentences = spelt, list(map(spelt, sentences))
        # A character for each word, as strings are the quickest to compare.
        self.vocabulary = {word: chr(n) for n, word in enumerate({*chain(*self.sentences)}, 1)}
        self._starts: dict[int | None, list[str]] = {}
        self._texts = sorted(map("".join, self.sentences))

    def words_in(self, line: str) -> Words:
        words = self._spelt(_tree(_tokens(line), self.vocabulary, True, 0).words)
        return words if any(map(str.isalnum, "".join(words))) else ()

    def has(self, words: Words, test: Callable[[str, str], bool] = str.__eq__) -> bool:
        at = bisect_left(self._texts, text := "".join(words))
        return at < len(self._texts) and test(self._texts[at], text)

    def joins(self, before: Words, after: Words, may_be_root: bool, is_tall: bool) -> bool:
        """Whether the words of an unclosed tree and those that follow are of one sentence.

        A tree that `is_tall` has several lines already, so one more is likely.
        """
        ended, alone = self.has(before), self.has(after)
        if self.has(before + after, str.startswith):
            return not (may_be_root and ended and alone)
        if ended or (is_tall and not (may_be_root or alone)):
            return not ended
        # The reading that takes fewer edits wins. To stop short counts as two.
        stopped = min(self._edits(before, None), self._edits(before, len(before)) + 2)
        joined = self._edits(before + after, len(before + after))
        return joined + may_be_root <= stopped + self._edits(after, len(after))

    def _edits(self, words: Words, length: int | None) -> int:
        """The least edit distance to the first `length` words of a sentence."""
        from rapidfuzz import distance, process

        if length not in self._starts:
            self._starts[length] = [self._coded(each[:length]) for each in self.sentences]
        scorer = distance.Levenshtein.distance
        return int(process.cdist([self._coded(words)], self._starts[length], scorer=scorer).min())

    def _coded(self, words: Words) -> str:
        return "".join(self.vocabulary.get(word, "\0") for word in words)


def trees_in(text: str, asked: Asked) -> Iterator[Answer]:
    """Whatever stands in brackets. The sentences tell words from labels, and where a tree ends.

    >>> asked = Asked([["an", "owl", "slept"]], tuple)
    >>> [tree[:4] for tree in trees_in("Sure! [S [NP an owl] [V slept]", asked)]
    [(['an', 'owl', 'slept'], ['', '', 'V'], [(0, 3, 'S'), (0, 2, 'NP')], False)]
    """
    for line, block in _blocks(_BRACKET_AS_WORD.sub(r"(\1 -LRB-)", composed(text)), asked):
        for own, is_whole in _cut(_tokens(block)):
            if (tree := _tree(own, asked.vocabulary, is_whole, line)).words:
                yield tree


def _tokens(text: str) -> list[str]:
    if max(map(text.count, "[]")) <= max(map(text.count, "()")):
        return _TOKEN["()"].findall(text)
    names = {"[": "(", "]": ")", "(": "-LRB-", ")": "-RRB-"}
    return [names.get(token, token) for token in _TOKEN["[]"].findall(text)]


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines. A line of JSON gives those of its strings, where answers are stored."""
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if _JSON_LINE.match(line):
            strings = (json.loads(each, strict=False) for each in _JSON_STRING.findall(line))
            line = composed("\n\n".join(strings).encode(errors="replace").decode()) + "\n"
        yield from ((number, part) for part in line.split("\n"))


def _blocks(text: str, asked: Asked) -> Iterator[tuple[int, str]]:
    """Each line that opens a bracket, with the lines that continue it."""
    lines: list[str] = []
    first, margin, depth, root = 0, 0, 0, ""
    numbered, words_in = list(_lines(text)), lru_cache(4096)(asked.words_in)
    for at, (number, line) in enumerate(numbered):
        indent, opening = len(line) - len(line.lstrip()), _OPENING.search(line)
        change = _opened(line)
        label = opening[1] if opening and opening.start() == indent else None
        is_inner = label not in (None, root) and len(lines) > 1
        goes_on = margin < indent < len(line) and (depth > 0 or is_inner)
        goes_on |= line.startswith((")", "]"), indent)
        may_be_root = label in (None, root) or label in _ROOTS
        if lines and not goes_on and line.strip() and (depth > 0 or not may_be_root):
            # Without indentation, only the words tell the rest of a tree from the next one.
            before, after = tuple(chain(*map(words_in, lines))), words_in(line)
            unclosed = change
            for _, later in numbered[at + 1 : at + _MOST_LINES]:
                if unclosed <= 0 or len(after) > 4:
                    break
                after, unclosed = after + words_in(later), unclosed + _opened(later)
            if not after:
                goes_on = change < 0 or not may_be_root
            elif (depth > 0 and (opening or change)) or asked.has(before + after, str.startswith):
                goes_on = asked.joins(before, after, may_be_root, len(lines) > 1)
        if lines and not goes_on:
            yield first, " ".join(lines)
            lines = []
        if opening and not lines:
            first, margin, depth = number, indent, 0
            root, line = opening[1], line[opening.start() :]
        if opening or lines:
            depth += _opened(line)
            lines.append(line)


def _opened(line: str) -> int:
    return sum(map(line.count, "([")) - sum(map(line.count, ")]"))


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
