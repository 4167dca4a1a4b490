"""CorpusSearch files: the Penn historical corpora, IcePaHC, Keyaki. `ptb` recognises them."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools
from gi_eval.data.empties import under, with_empty
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import TRACE, Treebank
from gi_eval.formats.base import Format
from gi_eval.formats.shared.brackets import BracketedText
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document

_NOT_TEXT = re.compile(r"(ID|CODE|META|METADATA|COMMENT|VERSION|LB|BREAK)(-.*)?")
_NUMBER_OR_MARK = re.compile(r"NUM.*|CD|PU.*|SYM|\W+")
_TRACE = re.compile(r"\*[^*]+\*(-.*)?|\{\w+:.*\}")
_TELLING_TRACE = re.compile(r"\*(T|ICH|pro|PRO|con|exp|arb)\*")
# Here a trace stands right under its phrase. Penn style gives it a tag.
_PHRASE = re.compile(r"W?(N|P|V|Q|C|I|ADJ|ADV)P(-|=|$)")
_TELLING_LABEL = re.compile(r"IP-(MAT|SUB|INF|IMP)|CP-(THT|REL|ADV|QUE)")
_DASH = re.compile(r"</?dash/?>")
_LONE_DASH = re.compile(r"<(?<![^\n]<)/?dash/?>$", re.MULTILINE)
_LEMMA = re.compile(r"(.+?)-(.+)")
_AFTER_WORD = re.compile(r"-(?<=[^\n]-).+")
_EXAMINED = 2_000


class CorpusSearch(Format):
    """CorpusSearch brackets (.psd), with ID and CODE nodes and traces such as *T*-1"""

    example = "( (IP-MAT (NP-SBJ (D the) (N owl)) (NP-OB1 *pro*) (VBD ate)) (ID OWL,1.1))\n"

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        return self.from_penn(BracketedText(documents).draft("ptb", options))

    @staticmethod
    def fits(trees: Treebank) -> bool:
        """Whether trees that were read as Penn brackets follow these conventions."""
        if any(tag.startswith(TRACE) for tag in trees.tags.vocabulary):
            return False
        leaves = _leaves(trees, 0, _EXAMINED)
        with_lemma, own_lemma = _lemma_shares(leaves)
        return (
            any(map(_TELLING_LABEL.match, trees.nodes.labels))
            or any(_is_telling(tag, word) for tag, word in leaves)
            or (with_lemma > 0.9 and own_lemma > 0.1 and len(leaves) > 4)
        )

    @staticmethod
    def from_penn(trees: Treebank) -> Treebank:
        """Whatever is not a word is marked as empty, which every protocol removes."""
        words, tags = trees.words, trees.tags
        vocabulary = np.array(words.vocabulary, object)
        first = vocabulary.astype("U1")
        special = np.flatnonzero(np.isin(first, ["*", "{", "0"]))
        is_trace, may_be_trace = np.zeros((2, len(vocabulary)), bool)
        is_trace[special] = [bool(_TRACE.fullmatch(word)) for word in vocabulary[special]]
        may_be_trace[special] = [bool(re.fullmatch(r"0|\*(-\d+)?", w)) for w in vocabulary[special]]
        outside = under(trees, _NOT_TEXT.fullmatch)
        goes = is_trace[words.ids] | outside
        goes |= may_be_trace[words.ids] & ~tags.where(lambda t: bool(_NUMBER_OR_MARK.fullmatch(t)))

        # Most tokens outside the text are ids, each unlike any other, so they share one stand-in.
        ids, names, has_lemmas = np.zeros(len(goes), np.int32), ["*"], _has_lemmas(trees)
        for cut in (False, True):
            tokens = ~outside & (has_lemmas == cut)
            is_used = np.bincount(words.ids[tokens], minlength=len(vocabulary)) > 0
            if is_used.any():
                ids[tokens] = len(names) + arrays.offsets_of(is_used)[words.ids[tokens]]
                text = "\n".join(vocabulary[is_used].tolist())
                names += _with_dashes(_AFTER_WORD.sub("", text) if cut else text).split("\n")
        return replace(
            with_empty(trees, goes),
            words=Strings.from_ids(ids, words.offsets, names),
            format="corpussearch",
        )


def _with_dashes(words: str) -> str:
    r"""Of a word a line. A hyphen parts word from lemma, so IcePaHC spells a real one out.

    >>> _with_dashes("<dash/>\nowl<dash/>like").split()
    ['—', 'owl-like']
    """
    return _DASH.sub("-", _LONE_DASH.sub("—", words))


def _is_telling(tag: str, word: str) -> bool:
    is_markup = tag == "CODE" and word.startswith(("<", "{"))
    is_identifier = tag == "ID" and any(map(str.isdigit, word))
    return is_markup or is_identifier or bool(_TELLING_TRACE.match(word) and _PHRASE.match(tag))


def _leaves(trees: Treebank, start: int, stop: int) -> list[tuple[str, str]]:
    tags, words = trees.tags, trees.words
    pairs = zip(tags.ids[start:stop].tolist(), words.ids[start:stop].tolist(), strict=True)
    return [(tags.vocabulary[tag], words.vocabulary[word]) for tag, word in pairs]


def _lemma_shares(leaves: list[tuple[str, str]]) -> tuple[float, float]:
    """The fraction of words that are `word-lemma`, and of those that are `word-word`."""
    words = [w for tag, w in leaves if w[:1] not in "*0<{" and not _NOT_TEXT.fullmatch(tag)]
    pairs = [found for word in words if (found := _LEMMA.fullmatch(word.lower()))]
    same = sum(found[1] == found[2] for found in pairs)
    return len(pairs) / max(len(words), 1), same / max(len(words), 1)


def _has_lemmas(trees: Treebank) -> Bools:
    """For each token, whether its file has lemmas. In other files `well-known` is one word."""
    bounds = trees.words.offsets[np.searchsorted(trees.file, np.arange(len(trees.files) + 1))]
    decided = [
        _lemma_shares(_leaves(trees, start, min(stop, start + 200)))[0] >= 0.8
        for start, stop in pairwise(bounds.tolist())
    ]
    return np.repeat(np.array(decided, bool), np.diff(bounds))
