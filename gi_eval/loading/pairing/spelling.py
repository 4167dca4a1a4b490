"""The ways in which inducers respell the words and numbers that they were given.

A number is recognised even after its digits were masked or regrouped.
Each word gets a few keys, and a gold word with digits agrees with a predicted word that shares one.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from gi_eval.data.arrays import Ints
from gi_eval.data.strings import lower_cased

_SAME = {
    "-lrb-": "(",
    "-rrb-": ")",
    "-lsb-": "[",
    "-rsb-": "]",
    "-lcb-": "{",
    "-rcb-": "}",
    "``": '"',
    "''": '"',
    "\\/": "/",
    "\\*": "*",
    "\u00a0": " ",
}
_PLAIN = {
    **dict.fromkeys('"“”', "''"),
    **dict.fromkeys("`‘’", "'"),
    **dict.fromkeys("–—", "--"),
    "…": "...",
}
# A tokeniser may cut -LRB- in pieces, which match only the name.
BRACKET_NAMES = {ord(mark): name for name, mark in _SAME.items() if name.endswith("b-")}
_SPACE = re.compile(r"[^\S\n]")
_RESPELT = re.compile("|".join(map(re.escape, _SAME)))
_UNKNOWN = re.compile(r"<(unk|oov).*>|\[unk\]|[_*@-]*unk(nown)?[_*@-]+|unk(-.*)?")
NO_KEY = -1
_DIGIT = re.compile(r"\d")
_SEPARATORS = ",.:/'_ \\\\\u2009\u202f\u2019\u066b\u066c+-"
_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_NAME = re.compile(
    r"<[^<>]+>|\[\w+\]|\{\w+\}|([_@*%$#]+)[^\W\d_]+\1"
    r"|[_@*%$#-]*(number|numeral|numeric|num|digits?|dg)[_@*%$#-]*"
)
_WHOLE_NAMES = ("cd", "card")
_ONE_CHARACTER = re.compile(rf"([^\d{_SEPARATORS}])(\1|[{_SEPARATORS}])*")
_USUAL_MASKS = "nd#x@"


def normaliser(equal_words: Iterable[frozenset[str]] = ()) -> Callable[[str], str]:
    """A function that gives all spellings of a word one form. `equal_words` are EVALB's pairs.

    >>> normaliser()("-LRB-"), normaliser([frozenset({"colour", "color"})])("Colour")
    ('(', 'color')
    """
    same = {
        word.lower(): min(pair).lower() for pair in sorted(equal_words, key=sorted) for word in pair
    }

    def normal(word: str) -> str:
        word = lower_cased(word)
        if word.isalnum():
            return same.get(word, word)
        return same.get(word) or _RESPELT.sub(lambda found: _SAME[found[0]], word)

    return normal


def as_characters(words: Sequence[str]) -> list[str]:
    """Normalised words without white space, and with one form of each quote, dash and letter.

    Each character is changed by itself, so it does not matter where words were cut.

    >>> as_characters(["new york", "don\u2019t"])
    ['newyork', "don't"]
    """
    text = _SPACE.sub("", "\n".join(words).casefold())
    for character, plain in _PLAIN.items():
        text = text.replace(character, plain)
    return text.split("\n") if words else []


def is_unknown_mark(word: str) -> bool:
    return bool(_UNKNOWN.fullmatch(word))


def keys(gold: Sequence[str], predicted: Sequence[str]) -> tuple[Ints, Ints]:
    """For each word of the two lower-cased vocabularies, a row of three keys.

    They stand for its digits without their grouping, for what is left of it without its
    numbers, and for being a number at all.

    >>> ours, theirs = keys(["20,000", "3.5-year"], ["20000", "n.n-year", "<num>", "20001"])
    >>> ((ours[:, None] == theirs) & (theirs != NO_KEY)).any(axis=2).astype(int).tolist()
    [[1, 0, 1, 0], [0, 1, 1, 0]]
    """
    numbers = [(row, word) for row, word in enumerate(gold) if _DIGIT.search(word)]
    masks = _masks(gold, predicted)
    mask = re.compile(f"[{re.escape(masks)}]")
    removable = re.compile(rf"{_NAME.pattern}|[\d{re.escape(masks)}{_SEPARATORS}]")
    known: dict[str, int] = {}
    ours, theirs = (np.full((len(words), 3), NO_KEY, np.int32) for words in (gold, predicted))
    for row, word in numbers:
        texts = (_ungrouped(word), removable.sub("", word))
        ours[row] = [*(known.setdefault(text, len(known)) for text in texts), 0]
    for row, word in enumerate(predicted):
        digits = set(_DIGIT.findall(word))
        if digits:
            theirs[row, 0] = known.get(_ungrouped(word), NO_KEY)
        is_masked = mask.search(word) or _NAME.search(word) or word in _WHOLE_NAMES
        if is_masked and digits.issubset(masks):
            rest = "" if word in _WHOLE_NAMES else removable.sub("", word)
            theirs[row, 1:] = known.get(rest, NO_KEY), NO_KEY if rest else 0
    return ours, theirs


def _ungrouped(word: str) -> str:
    """A number in ASCII digits, without its separators.

    >>> _ungrouped("20,000"), _ungrouped("\uff11.50")
    ('20000', '150')
    """
    plain = _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), word)
    return _SEPARATOR.sub("", plain)


def _masks(gold: Sequence[str], predicted: Sequence[str]) -> str:
    """The characters that may stand for digits in this system's output."""
    repeated = (_ONE_CHARACTER.fullmatch(word) for word in set(predicted).difference(gold))
    masks = {*_USUAL_MASKS, "0", *(found[1] for found in repeated if found)}
    ours, theirs = (set(_DIGIT.findall("".join(words))) for words in (gold, predicted))
    # Another digit is a mask only where it has replaced all the rest.
    if len(theirs) == 1 and (len(ours) > 1 or theirs <= {"1", "9"}):
        masks |= theirs
    return "".join(sorted(masks))
