"""Minimal pairs of a good and a bad sentence, as BLiMP and Zorro write them."""

import json
from collections.abc import Iterator

from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document, filled_lines

PAIR_FORMATS = ("blimp", "zorro")
_KEYS = ("sentence_good", "sentence_bad")
# A line's number, and its words.
Sentence = tuple[int, list[str]]


def is_blimp(document: Document) -> bool:
    return document.data.lstrip().startswith(b"{") and b'"sentence_good"' in document.data[:65536]


def read_pairs(documents: list[Document], format_name: str | None) -> Treebank:
    """Each good sentence, and then its bad one."""
    builder = TreebankBuilder("pairs", ReadOptions())
    for document in documents:
        is_zorro = format_name == "zorro" and not is_blimp(document)
        sentences = list(_zorro(document) if is_zorro else _blimp(document))
        if not sentences:
            raise InputError(f"{document.name} has no pairs")
        for number, words in sentences:
            with builder.sentence_at(document.name, number):
                builder.add(words)
    return builder.build(has_trees=False)


def _blimp(document: Document) -> Iterator[Sentence]:
    from nltk.tokenize import NLTKWordTokenizer

    tokeniser = NLTKWordTokenizer()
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
        yield from ((number, tokeniser.tokenize(text.replace("’", "'"))) for text in texts)


def _zorro(document: Document) -> Iterator[Sentence]:
    # As in BLiMP's sentences, a no-break space parts words too.
    lines = [(n, words) for n, line in document.lines() if (words := line.decode().split())]
    if len(lines) % 2:
        raise InputError(
            f"{document.name} has an odd number of lines ({len(lines):,}), so a sentence has no "
            "partner; each bad sentence must be followed by its good one"
        )
    for bad, good in zip(lines[::2], lines[1::2], strict=True):
        yield from (good, bad)
