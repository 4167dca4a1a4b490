"""Tokens that are no words (traces and markup), by the known lists and by the file's evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.notes import Note
from gi_eval.data.protocol import cut_label
from gi_eval.data.punctuation import (
    CLASSIC_WORD_TAGS,
    KNOWN_TAGS,
    NEARLY_ALL,
    UD_WORD_TAGS,
    is_punctuation_mark,
)
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import NO_TAG, TRACE, Treebank
from gi_eval.errors import InputError
from gi_eval.runtime.feedback import plural

# In `--empty-tags`, this turns off the lists and the evidence.
NOTHING_ELSE = "none"
_EMPTY_TAG = re.compile(r"(?i:-NONE-.*)|-DFL-|-?(EMPTY|TRACE|NULL|NONE)-?|NULL__.+")
# In the trees of JSON or of a program, these are words under such a tag.
_KEYWORDS = frozenset({"null", "None", "nil"})
_NUMBER_TAG = re.compile(r"num.*|card", re.IGNORECASE)
# What a token looks like, if not a word: `0` or `*`, which may be either; markup; surely a trace.
_EITHER, _MARKUP, _TRACE = 1, 2, 3
_SURE = r"\*[A-Za-z?]+\*[-=]?\d+|\*-\d+|\*(?:T|U|NULL|PRO|pro|ICH|EXP|RNR|PPA|OP|[0?])\*"
_STANDS_FOR_WORD = r".(?i:unk|oov|num|url|user|name|[LR][RSC]B)"
_MARKS = (
    r"\*[^*]+\*(?:-.*)?|<.*\w.*>|\{.*\w.*\}|\[[^\W\d].+\]|\+\+\w+\+\+|&=\w+"
    r"|-[A-Z]{3,}-|[A-Z]_[A-Z]|\\[][+]|∅"
)
# The number of the group that matches is the shape.
_SHAPES = re.compile(rf"([0*Øε])|(?!(?:{_SURE})$|{_STANDS_FOR_WORD})({_MARKS})|({_SURE})")
_UNDO = f"--empty-tags {NOTHING_ELSE} keeps them."
_SHOWN_TOKENS = 15


def mark_empty(trees: Treebank, named: Collection[str] = ()) -> Treebank:
    """The same trees, with `empty` set and with notes of what was decided or is in doubt.

    `named` are the tags, phrase labels or words of `--empty-tags`.
    """
    found, notes = _named(trees, set(named) - {NOTHING_ELSE})
    if NOTHING_ELSE not in named and trees.format != "grammar" and not trees.holds_strings:
        guessed = _listed(trees) & ~found
        shape = _shapes(trees.words) * (trees.is_not_trace & ~found & ~guessed)
        if shape.any():
            shown, doubtful = _by_evidence(trees, shape)
            guessed |= shown
            if doubtful.any():
                notes.append(
                    f"Scored as words, though they look like traces or markup: "
                    f"{by_tag(trees, doubtful)}. --empty-tags removes them."
                )
        if (guessed := guessed & trees.is_not_trace).any():
            notes.insert(0, f"Taken for traces or markup: {by_tag(trees, guessed)}. {_UNDO}")
        found |= guessed
    if trees.has_tags and (count := _several_words_under_a_tag(trees)):
        notes.append(
            f"Read {plural(count, 'tag')} over several words as phrases, which count as brackets. "
            "If each is one word, join its parts with _."
        )
    marked = with_empty(trees, found)
    return replace(marked, notes=(*trees.notes, *map(Note, notes))) if notes else marked


def with_empty(trees: Treebank, tokens: Bools) -> Treebank:
    """The same trees, in which these tokens too are no words."""
    if not tokens.any():
        return trees
    return replace(trees, empty=tokens if trees.empty is None else tokens | trees.empty)


def under(trees: Treebank, test: Callable[[str], object]) -> Bools:
    """For each token, whether its tag or the label of a phrase above it passes `test`."""
    found = trees.tags.where(lambda tag: bool(test(tag)))
    nodes = trees.nodes.keep(trees.nodes.has_label(lambda label: bool(test(label))))
    found[arrays.ranges(trees.words.offsets[nodes.sentence] + nodes.begin, nodes.widths)] = True
    return found


def _shapes(words: Strings) -> Ints:
    """For each token, how much it looks like a trace: 0 if not at all.

    >>> _shapes(Strings.from_lists([["owl", "<unk>", "0", "<pause>", "E_S", "*T*-1"]])).tolist()
    [0, 0, 1, 2, 2, 3]
    """
    matches = map(_SHAPES.fullmatch, words.vocabulary)
    return np.array([found.lastindex if found else 0 for found in matches], np.int8).take(words.ids)


def looks_like_markup(words: Strings) -> Bools:
    return _shapes(words) > _EITHER


def by_tag(trees: Treebank, tokens: Bools, most_tags: int = 3) -> str:
    """The chosen tokens for a reader: each tag with its count and its commonest tokens."""
    words: defaultdict[str, Counter[str]] = defaultdict(Counter)
    pairs = Counter(
        zip(trees.tags.ids[tokens].tolist(), trees.words.ids[tokens].tolist(), strict=True)
    )
    for (tag, word), count in pairs.items():
        words[trees.tags.vocabulary[tag]][trees.words.vocabulary[word][:20]] += count
    parts = []
    for tag, counts in sorted(words.items(), key=lambda item: -item[1].total())[:most_tags]:
        most = max(_SHOWN_TOKENS // len(words), 3)
        examples = " ".join(word for word, _ in counts.most_common(most))
        more = " …" if len(counts) > most else ""
        parts.append(f"{tag or 'untagged'} ×{counts.total():,} [{examples}{more}]")
    rest = len(words) - most_tags
    return "  ".join(parts) + (f"  and {plural(rest, 'more tag')}" if rest > 0 else "")


def untagged_leaves(trees: Treebank) -> Bools:
    """For each node, whether it holds several words and nothing else, as `(N ice cream)` does."""
    nodes = trees.nodes
    begin, end = (trees.words.offsets[nodes.sentence] + at for at in (nodes.begin, nodes.end))
    tagged = arrays.offsets_of(trees.tags.where(NO_TAG.__ne__))
    is_lowest = np.append(begin[1:], end[-1:]) >= end
    found: Bools = is_lowest & (end - begin > 1) & (tagged[begin] == tagged[end])
    return found


def _several_words_under_a_tag(trees: Treebank) -> int:
    tags = trees.tags
    if NO_TAG not in tags.vocabulary or tags.where(NO_TAG.__eq__).mean() > 0.5:
        return 0
    return int((untagged_leaves(trees) & trees.nodes.has_label(tags.vocabulary.__contains__)).sum())


def _named(trees: Treebank, names: set[str]) -> tuple[Bools, list[str]]:
    if not names:
        return np.zeros(len(trees.words.ids), bool), []
    labels = {*trees.tags.vocabulary, *trees.nodes.labels}
    words = names - labels - set(map(cut_label, labels))
    found = under(trees, lambda label: label in names or cut_label(label) in names)
    absent = " ".join(sorted(words.difference(trees.words.vocabulary)))
    notes = [f"--empty-tags: no tag, label or word here is {absent}."] if absent else []
    return found | trees.words.where(words.__contains__), notes


def _listed(trees: Treebank) -> Bools:
    """Tokens whose tag says that they are empty, and Switchboard's lines that name speakers."""
    found = trees.tags.where(lambda tag: bool(_EMPTY_TAG.fullmatch(tag)))
    # Unless it is a dummy tag, which every word has.
    found &= ~found.all() & ~trees.words.where(_KEYWORDS.__contains__)
    if "CODE" in trees.nodes.labels and _has_penn_tags(trees):
        found |= under(trees, "CODE".__eq__)
    return found


def _has_penn_tags(trees: Treebank) -> bool:
    """Whether the 36 word tags outnumber the tags that no list knows."""
    unknown = trees.is_not_trace & ~trees.tags.where(KNOWN_TAGS.__contains__)
    return bool(trees.tags.where(CLASSIC_WORD_TAGS.__contains__).sum() > unknown.sum())


def _by_evidence(trees: Treebank, shape: Ints) -> tuple[Bools, Bools]:
    """The tokens that the file shows to be no words, and those that it leaves in doubt."""
    tags, words = trees.tags, trees.words
    goes, doubtful = np.zeros((2, len(shape)), bool)
    suspects = np.flatnonzero(shape)
    for number in np.unique(tags.ids[suspects]).tolist():
        tag, odd = tags.vocabulary[number], suspects[tags.ids[suspects] == number]
        spelt = [words.vocabulary[word] for word in words.ids[odd].tolist()]
        most = shape[odd].max()
        if tag in KNOWN_TAGS or tag in (NO_TAG, "X") or _NUMBER_TAG.fullmatch(tag):
            # UD has no traces among its words.
            is_ud = trees.heads is not None and tag in UD_WORD_TAGS
            # What these tags mean is known, so each token speaks for itself alone.
            goes[odd] = (shape[odd] == _TRACE) & (trees.has_trees and not is_ud)
            doubtful[odd] = (shape[odd] > _EITHER) & ~goes[odd]
            doubtful[odd] &= ~np.array(list(map(is_punctuation_mark, spelt)))
            continue
        tokens = (tags.ids == number) & trees.is_not_trace
        share = len(odd) / tokens.sum()
        if share >= NEARLY_ALL:
            is_clear = most > _EITHER or len(set(spelt)) > 1 or shape.max() == _TRACE
            if is_clear or _has_penn_tags(trees):
                goes |= tokens
            # Where every word is one character, `0` is a symbol like the others.
            elif any(len(word) > 1 for word in words.vocabulary):
                doubtful[odd] = "*" not in spelt
        elif most == _TRACE:
            goes[odd] = [word[0] in "*0Øε" for word in spelt]
            doubtful[odd] = ~goes[odd]
        elif share >= 0.5 and np.count_nonzero(shape[odd] == _MARKUP) >= 3:
            raise _unclear(trees, tag, odd, int(tokens.sum()))
        else:
            doubtful[odd] = shape[odd] == _MARKUP
    return goes, doubtful


def _unclear(trees: Treebank, tag: str, odd: Ints, total: int) -> InputError:
    sentence = int(np.searchsorted(trees.words.offsets, odd[0], "right")) - 1
    example = trees.words.vocabulary[trees.words.ids[odd[0]]][:40]
    return InputError(
        f"{trees.origin(sentence)}: {len(odd):,} of the {total:,} tokens tagged {tag} look like "
        f"traces or markup, such as {example!r}, and the rest like words. --empty-tags {tag} "
        f"removes them all; --empty-tags {NOTHING_ELSE} removes only {TRACE} and what else it names"
    )
