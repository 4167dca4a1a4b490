"""Which tokens are punctuation, as told by a treebank's tags and words."""

import re
import unicodedata
from collections import Counter

import numpy as np

from gi_eval.data.arrays import Bools
from gi_eval.data.treebank import NO_TAG, TRACE, Treebank
from gi_eval.errors import InputError

# A tag set is recognised when it accounts for this share of the tagged words.
_RECOGNISED = 0.8
# A tag is taken for what this share of its tokens look like.
NEARLY_ALL = 0.9
_RARE = 5


def _tags(text: str) -> frozenset[str]:
    return frozenset(text.split())


CLASSIC_WORD_TAGS = _tags(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB"
)
_PENN = _tags(", . : `` '' -LRB- -RRB- $ # HYPH NFP ( )")
UD_WORD_TAGS = _tags("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ SYM VERB")
# With the tags that only the 12-tag universal set has.
_UNIVERSAL = UD_WORD_TAGS | _tags("CONJ PRT .")
# Each of these tags gives its tag set away: UD, Alpino, Chinese, NEGRA and TIGER, CESS-ESP.
_TELLING = _tags(
    "PUNCT punct PU $, $. $( $*LRB* $[ Faa Fat Fc Fca Fct Fd Fe Fg Fh Fia Fit Fp Fpa Fpt Fs Fx Fz"
)
KNOWN_TAGS = CLASSIC_WORD_TAGS | UD_WORD_TAGS | _PENN | _TELLING
_NAMED_PUNCTUATION = re.compile(r"(?i:p[uo]nc.*)|yy[A-Z]+")
_SPELT_MARK = re.compile(r"`+|[-*][LR][RSC]B[-*]")
_CURRENCY = re.compile(r"[A-Z]*[$£€¥]")
# Marks that are read aloud, then all that are words unless a tag says otherwise, and then with
# them the others that a treebank may count as words.
_SPOKEN = frozenset("%‰&@§")
_SYMBOLS = _SPOKEN | frozenset("#*/")
_MAY_BE_WORDS = _SYMBOLS | frozenset("-'’")
# Those, and brackets: a file with no other mark is cleaned already, or of a formal language.
_OPERATORS = _MAY_BE_WORDS | frozenset("()[]{}")
_KINDS = ("word", "mark", "spoken", "currency", "symbol")


def is_punctuation_mark(word: str) -> bool:
    """
    >>> [is_punctuation_mark(word) for word in ("...", "¿", "$", "U.S.")]
    [True, True, False, False]
    """
    return not word[:1].isalnum() and all(unicodedata.category(each)[0] == "P" for each in word)


def punctuation(treebank: Treebank) -> Bools:
    """For each token, whether it is punctuation."""
    return punctuation_with_notes(treebank)[0]


def punctuation_with_notes(treebank: Treebank) -> tuple[Bools, list[str]]:
    """The tags of the known lists, and those that the file gives to marks alone."""
    tags, words = treebank.tags, treebank.words
    if (CLASSIC_WORD_TAGS | _PENN | {TRACE}).issuperset(tags.vocabulary):
        return tags.where(_PENN.__contains__), []
    kinds = _kinds_by_tag(treebank)
    uses = Counter({tag: counts.total() for tag, counts in kinds.items()})
    judged = set(uses) - CLASSIC_WORD_TAGS - UD_WORD_TAGS - {NO_TAG, "X"}
    if named := set(filter(_NAMED_PUNCTUATION.fullmatch, judged)):
        # Beside those, a rare tag that is only seen on marks such as / may be a preposition's.
        of_others = tags.ids[~words.where(_MAY_BE_WORDS.__contains__)]
        sure = named.union(tags.vocabulary[tag] for tag in np.unique(of_others))
        judged = {tag for tag in judged if tag in sure or uses[tag] >= _RARE}

    def given_to(*wanted: str, share: float = NEARLY_ALL) -> set[str]:
        return {t for t in judged if sum(kinds[t][kind] for kind in wanted) >= share * uses[t]}

    def has(tag_set: frozenset[str], marks: set[str]) -> bool:
        known = sum(uses[tag] for tag in tag_set | marks)
        return not tag_set.isdisjoint(uses) and known >= _RECOGNISED * (uses.total() - uses[NO_TAG])

    marks = set(filter(is_punctuation_mark, words.vocabulary))
    is_formal = bool(marks) and marks <= _OPERATORS
    signs, with_marks = given_to(*_KINDS[1:]), {tag for tag in judged if kinds[tag]["mark"]}
    evident = given_to("mark", "spoken") | (signs & given_to("mark", share=0.51))
    evident = set() if is_formal else evident
    is_known = has(_UNIVERSAL, evident) or not _TELLING.isdisjoint(uses)
    if not is_known:
        evident &= with_marks
    evident |= named
    # The Penn Treebank counts $ as punctuation, under whatever name.
    as_in_penn = evident | given_to("mark", "currency")
    if has(CLASSIC_WORD_TAGS | _PENN, as_in_penn):
        is_known, evident = True, as_in_penn
    whole = evident | (_PENN | _TELLING if is_known else set())
    mixed = (with_marks & given_to(*_KINDS[1:], share=2 / 3)) - whole

    is_mark = words.where(marks.__contains__)
    found = tags.where(whole.__contains__) | is_mark & tags.where(mixed.__contains__)
    if not is_formal:
        found |= is_mark & tags.where(NO_TAG.__eq__) & ~words.where(_SYMBOLS.__contains__)
    if not (is_known or is_formal):
        found |= is_mark & ~words.where((_MAY_BE_WORDS if evident else _SYMBOLS).__contains__)
    notes = {
        "Taken for tags of punctuation": evident - _PENN - _TELLING,
        "These tags lost their punctuation marks, but their other tokens count as words": mixed,
    }
    return found, [
        f"{what}: {' '.join(sorted(which))} (--punctuation-list overrides)."
        for what, which in notes.items()
        if which
    ]


def _kind(word: str) -> str:
    if word.isalnum():
        return "word"
    if is_punctuation_mark(word) or _SPELT_MARK.fullmatch(word):
        return "spoken" if word in _SPOKEN else "mark"
    if _CURRENCY.fullmatch(word):
        return "currency"
    return "word" if any(map(str.isalnum, word)) else "symbol"


def _kinds_by_tag(treebank: Treebank) -> dict[str, Counter[str]]:
    """For each tag, how many of its tokens are of each kind."""
    tags, words = treebank.tags, treebank.words
    kind = np.array([_KINDS.index(_kind(word)) for word in words.vocabulary], np.int32)
    cells = (tags.ids * len(_KINDS) + kind[words.ids])[treebank.is_not_trace]
    table = np.bincount(cells, minlength=len(tags.vocabulary) * len(_KINDS))
    rows = zip(tags.vocabulary, table.reshape(-1, len(_KINDS)).tolist(), strict=True)
    return {tag: Counter(dict(zip(_KINDS, row, strict=True))) for tag, row in rows if any(row)}


def classic_words(treebank: Treebank, protocol: str) -> Bools:
    """For each token, whether it has one of the 36 word tags of the Penn Treebank."""
    classic = treebank.tags.where(CLASSIC_WORD_TAGS.__contains__) & treebank.is_not_trace
    words = int((treebank.is_not_trace & ~punctuation(treebank)).sum())
    if classic.sum() < 0.9 * words:
        raise InputError(
            f"protocol {protocol} keeps only the 36 word tags of the Penn Treebank, which would "
            f"remove {words - classic.sum():,} of the {words:,} words here; "
            "use --protocol standard, or say what goes with --punctuation-list"
        )
    return classic
