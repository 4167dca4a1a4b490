"""Trees in round brackets: Penn style, with lemmas as in CESS-ESP, and without labels."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from gi_eval.data.spans import NO_LABEL, brackets_at_words
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head, Parsed, Reading
from gi_eval.formats.corpussearch import CorpusSearch
from gi_eval.formats.shared.brackets import BracketedText, escape, escape_label, with_vocabulary
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document
from gi_eval.formats.shared.language_check import require_trees

_OPENING = re.compile(rb"[()]|.*> \(")
_TREE_AFTER_COMMENT = re.compile(rb"\*~?/\s*\n\s*\(")
# Parsers split punctuation from words, and writers of prose do not.
_UNTOKENISED = re.compile(rb"[a-z\x80-\xff)]{2}([.!?]\"?\)?$|[,;] )|\)[.,;:!?]")
_ENUMERATED = re.compile(rb"\((\d{1,4}[a-z]?|[a-z])\)\s+[^\s(]")
_GLUED_BRACKET = re.compile(rb"(^|\s)\([^\s)]")


class Penn(Format):
    """Penn brackets: (S (NP (DT the) (NN owl)) ...)"""

    example = "(S (NP (DT the) (NN owl)) (VBD slept))\n"

    def recognises(self, head: Head) -> bool:
        """Brackets of any style; `readings` tells the styles apart."""
        if head.starts_with((b"( (", b"((")):
            return True
        if head.share(_ENUMERATED.match) > 0.9:
            return False
        opening = head.share(_OPENING.match)
        if opening < 0.4 and head.share(_GLUED_BRACKET.search) <= 0.6:
            return bool(_TREE_AFTER_COMMENT.search(head.data))
        return not (_is_mostly_outside_brackets(head) and head.share(_UNTOKENISED.search) >= 0.5)

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        return BracketedText(documents).read("ptb", options)

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        text = BracketedText(documents)
        likeliest, *others = text.styles()
        read = cache(partial(_in_its_dialect, text, likeliest, options))
        yield partial(_checked, read, text, likeliest)
        # These are for predictions, where the gold words prove a reading right.
        yield from (partial(text.read, style, options) for style in others)
        yield read
        yield partial(text.read, likeliest, options)

    def write(self, parsed: Parsed) -> Iterator[str]:
        tags = (parsed.tags or parsed.words).map(
            escape_label if parsed.tags else lambda _: NO_LABEL
        )
        sentences = (parsed.ids, parsed.words.map(escape), tags, parsed.span_lists(escape_label))
        for number, words, word_tags, spans in zip(*sentences, strict=True):
            if not any(end - begin == len(words) for begin, end, _ in spans):
                spans.insert(0, (0, len(words), "TOP"))
            try:
                brackets = list(brackets_at_words(spans, len(words)))
            except InputError as error:
                raise InputError(f"sentence {number + 1}: {error}") from None
            pieces = [
                f"({' ('.join([*opened, tag])} {word}){')' * closed}"
                for word, tag, (opened, closed) in zip(words, word_tags, brackets, strict=True)
            ]
            yield " ".join(pieces) or "(())"


def _is_mostly_outside_brackets(head: Head) -> bool:
    depth = balance = 0
    for token in re.findall(rb"[()]|[^\s()]+", b" ".join(head.lines[:10])[:1000]):
        if token in (b"(", b")"):
            depth = depth + 1 if token == b"(" else max(depth - 1, 0)
        else:
            balance += -1 if depth else 1
    return balance >= 0


def _in_its_dialect(text: BracketedText, style: str, options: ReadOptions) -> Treebank:
    draft = text.draft(style, options)
    if style == "ptb" and CorpusSearch.fits(draft):
        return CorpusSearch.from_penn(draft)
    return with_vocabulary(draft)


def _checked(read: Reading, text: BracketedText, style: str) -> Treebank:
    try:
        trees = read()
    except InputError:
        # In another notation, the first broken tree is not the cause to name.
        require_trees(replace(_in_its_dialect(text, style, ReadOptions(skip_bad=True)), broken=()))
        raise
    return require_trees(trees)


class PennWithLemmas(Format):
    """Penn brackets with leaves (tag word lemma)"""

    example = "(S (NP (DT the the) (NN owl owl)) (VBD slept sleep))\n"

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        return BracketedText(documents).read("ptb-lemma", options)


class Bare(Format):
    """Brackets without labels: ((the owl) (saw mice))"""

    example = "((the owl) slept)\n"

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        return BracketedText(documents).read("bare", options)
