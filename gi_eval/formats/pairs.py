"""Minimal pairs of a good and a bad sentence, as BLiMP and Zorro write them."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from gi_eval.data.strings import Strings
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document, filled_lines
from gi_eval.runtime import limits

PAIR_FORMATS = ("blimp", "zorro")
_KEYS = ("sentence_good", "sentence_bad")
_RECORD_START = re.compile(r"[^][,\s]")
_JOINED_STOP = re.compile(rb"(?m)[\w\x80-\xff]{2}[.!?][ \t]*$")
_CLITIC = re.compile(r"(?i)(n't|'(s|re|ve|ll|d|m))$")
# A line's number, and its text.
Sentence = tuple[int, str]


def is_blimp(document: Document) -> bool:
    start = document.data[:65536]
    return start.lstrip().startswith((b"{", b"[")) and b'"sentence_good"' in start


def read_pairs(
    documents: list[Document],
    format_name: str | None,
    tokenise: bool = False,
    known: Collection[str] = (),
) -> Treebank:
    """Each good sentence, and then its bad one. Raw sentences of Zorro's are cut as BLiMP's are.

    Clitics stay joined if they are so among the `known` words, as in a transcript's `where's`.
    """
    if (count := sum(map(_count, documents))) > limits.MINIMAL_PAIRS:
        raise InputError(
            f"{count:,} minimal pairs are past the limit of {limits.MINIMAL_PAIRS:,}; "
            "score them in parts"
        )
    builder, raw = TreebankBuilder("pairs", ReadOptions()), []
    with_clitics = any(map(_CLITIC.search, known)) and not any(map(_CLITIC.fullmatch, known))
    for document in documents:
        is_zorro = format_name == "zorro" and not is_blimp(document)
        is_cut = is_zorro and not (tokenise or _JOINED_STOP.search(document.data))
        sentences = list(_zorro(document) if is_zorro else _blimp(document))
        if not sentences:
            raise InputError(f"{document.name} has no pairs")
        for number, text in sentences:
            with builder.sentence_at(document.name, number):
                builder.add(text.split() if is_cut else _words(text, with_clitics))
            raw.append([text])
    return replace(builder.build(has_trees=False), raw=Strings.from_lists(raw))


def _count(document: Document) -> int:
    if is_blimp(document):
        return document.data.count(b'"sentence_good"')
    return sum(1 for _ in filled_lines([document])) // 2


def _words(text: str, with_clitics: bool) -> list[str]:
    from nltk.tokenize import NLTKWordTokenizer

    words: list[str] = []
    for word in NLTKWordTokenizer().tokenize(text.replace("’", "'")):
        words.append(words.pop() + word if with_clitics and words and _CLITIC.match(word) else word)
    return words


def _blimp(document: Document) -> Iterator[Sentence]:
    """The sentences of JSON objects, whether those stand one a line or in an array."""
    text, decoder = document.text, json.JSONDecoder()
    number, done, end = 1, 0, 0
    while found := _RECORD_START.search(text, end):
        number, done = number + text.count("\n", done, found.start()), found.start()
        try:
            pair, end = decoder.raw_decode(text, done)
            texts = [pair[key].strip() for key in _KEYS]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            texts = [""]
        if not all(texts):
            raise InputError(
                f"{document.name}, line {number}: expected BLiMP's JSON, with sentence_good and "
                "sentence_bad; for Zorro's plain lines, give --from zorro"
            )
        yield from ((number, sentence) for sentence in texts)


def _zorro(document: Document) -> Iterator[Sentence]:
    lines = [(n, text) for n, line in document.lines() if (text := line.decode().strip())]
    if len(lines) % 2:
        raise InputError(
            f"{document.name} has an odd number of lines ({len(lines):,}), so a sentence has no "
            "partner; each bad sentence must be followed by its good one"
        )
    for bad, good in zip(lines[::2], lines[1::2], strict=True):
        yield from (good, bad)
