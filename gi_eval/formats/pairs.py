"""Minimal pairs of a good and a bad sentence, as BLiMP and Zorro write them."""

import json
import re
from collections.abc import Callable, Iterator

from gi_eval.data.notes import Note
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document, filled_lines

PAIR_FORMATS = ("blimp", "zorro")
_KEYS = ("sentence_good", "sentence_bad")
_JOINED_STOP = re.compile(r"\w\w[.!?]$")
# A line's number, and its words.
Sentence = tuple[int, list[str]]


def is_blimp(document: Document) -> bool:
    return document.data.lstrip().startswith(b"{") and b'"sentence_good"' in document.data[:65536]


def read_pairs(
    documents: list[Document], format_name: str | None, tokenise: bool = False
) -> Treebank:
    """Each good sentence, and then its bad one. With `tokenise`, Zorro's are cut as BLiMP's are."""
    builder, notes = TreebankBuilder("pairs", ReadOptions()), []
    split = _words if tokenise else str.split
    for document in documents:
        is_zorro = format_name == "zorro" and not is_blimp(document)
        sentences = list(_zorro(document, split) if is_zorro else _blimp(document))
        if not sentences:
            raise InputError(f"{document.name} has no pairs")
        if joined := next((w[-1] for _, w in sentences if _JOINED_STOP.search(w[-1])), None):
            cure = "put a space before it, or give --tokenise words"
            example = f"{document.name} has {joined!r}."
            notes.append(Note(f"A stop is joined to a word; {cure}.", detail=example))
        for number, words in sentences:
            with builder.sentence_at(document.name, number):
                builder.add(words)
    return builder.build(has_trees=False, notes=notes)


def _words(text: str) -> list[str]:
    from nltk.tokenize import NLTKWordTokenizer

    return list(NLTKWordTokenizer().tokenize(text.replace("’", "'")))


def _blimp(document: Document) -> Iterator[Sentence]:
    for _, number, line in filled_lines([document]):
        try:
            pair = json.loads(line)
            texts = [pair[key].strip() for key in _KEYS]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            texts = [""]
        if not all(texts):
            raise InputError(
                f"{document.name}, line {number}: expected BLiMP's JSON, with sentence_good and "
                "sentence_bad; for Zorro's plain lines, give --from zorro"
            )
        yield from ((number, _words(text)) for text in texts)


def _zorro(document: Document, split: Callable[[str], list[str]]) -> Iterator[Sentence]:
    # As in BLiMP's sentences, a no-break space parts words too.
    lines = [(n, words) for n, line in document.lines() if (words := split(line.decode()))]
    if len(lines) % 2:
        raise InputError(
            f"{document.name} has an odd number of lines ({len(lines):,}), so a sentence has no "
            "partner; each bad sentence must be followed by its good one"
        )
    for bad, good in zip(lines[::2], lines[1::2], strict=True):
        yield from (good, bad)
