"""Brackets whose words carry their positions, so that a phrase may have a gap."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from gi_eval.data.spans import NO_LABEL
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head, Parsed
from gi_eval.formats.shared.brackets import BracketedText, escape, escape_label
from gi_eval.formats.shared.builder import (
    BrokenTreeError,
    Node,
    ReadOptions,
    TreebankBuilder,
    in_word_order,
)
from gi_eval.formats.shared.documents import Document

_LEAF = re.compile(rb"\s(\d+=)?[^\s()]+\s*\)")
_WORD = re.compile(r"([0-9]{1,9})=(.+)")
_COMMENT_AFTER_TREE = re.compile(rb"\)\t([^\s()]|\((?!.*\s\d+=\S+\s*\))).*")


class Discbracket(Format):
    """Brackets with word positions: (S (VP (VB 0=wake) (RP 2=up)) (NP 1=him))"""

    example = "(S (VP (VB 0=wake) (RP 3=up)) (NP (DT 1=the) (NN 2=owl)))\n"

    def recognises(self, head: Head) -> bool:
        positions = _LEAF.findall(_COMMENT_AFTER_TREE.sub(b")", head.data[:2000]))
        return head.starts_with(b"(") and 2 * sum(map(bool, positions)) > len(positions)

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        bare = [replace(d, data=_COMMENT_AFTER_TREE.sub(b")", d.data)) for d in documents]
        trees = BracketedText(bare).read("ptb", options)
        builder = TreebankBuilder("discbracket", options)
        origins = zip(trees.file.tolist(), trees.line.tolist(), strict=True)
        spans, numbered = Parsed((), trees.words, trees.nodes).span_lists(), cache(_numbered)
        for (file, line), leaves, tags in zip(origins, trees.words, trees.tags, strict=True):
            nodes: list[Node] = [(range(begin, end), label) for begin, end, label in next(spans)]
            with builder.sentence_at(trees.files[file], line):
                pairs = list(map(numbered, leaves))
                words, positions = [word for _, word in pairs], [place for place, _ in pairs]
                builder.add(*in_word_order((words, tags, nodes), positions))
        built = builder.build(notes=trees.notes)
        return replace(built, broken=trees.broken + built.broken)

    def write(self, parsed: Parsed) -> Iterator[str]:
        words = parsed.words.map(lambda w: escape(w.replace("(", "#LRB#").replace(")", "#RRB#")))
        tags = parsed.tags.map(escape_label) if parsed.tags else words.map(lambda _: NO_LABEL)
        gapped = parsed.gapped or [()] * len(words)
        sentences = zip(parsed.ids, words, tags, parsed.span_lists(), gapped, strict=True)
        for number, own_words, own_tags, spans, phrases in sentences:
            leaves = [f"({own_tags[place]} {place}={word})" for place, word in enumerate(own_words)]
            nodes: list[Node] = [(range(b, e), label) for b, e, label in spans if b < e]
            yield _tree(leaves, [*nodes, *phrases], number + 1) if leaves else "(())"


def _tree(leaves: list[str], nodes: list[Node], number: int) -> str:
    """From the narrowest up, each node gathers the trees so far over its words."""
    if not any(len(words) == len(leaves) for words, _ in nodes):
        nodes.insert(0, (range(len(leaves)), "TOP"))
    trees = [(leaf, 1) for leaf in leaves]
    # For each word, the first word of its tree, which is where `trees` holds that and its size.
    first = list(range(len(leaves)))
    nodes.sort(key=lambda node: -len(node[0]))
    for words, label in reversed(nodes):
        children = [trees[place] for place in dict.fromkeys(first[word] for word in words)]
        if sum(size for _, size in children) > len(words):
            raise InputError(
                f"sentence {number}: the phrase {list(words)} crosses another, so they are not a "
                "tree; the format jsonl can hold them"
            )
        trees[words[0]] = f"({escape_label(label)} {' '.join(t for t, _ in children)})", len(words)
        for word in words:
            first[word] = words[0]
    return trees[0][0]


def _numbered(leaf: str) -> tuple[int, str]:
    if not (found := _WORD.fullmatch(leaf)):
        raise BrokenTreeError(f"expected a word with its position, as in 0=owl, not {leaf[:40]!r}")
    return int(found[1]), found[2].replace("#LRB#", "(").replace("#RRB#", ")")
