"""Brackets whose words carry their positions, so that a phrase may have a gap."""

import re
from dataclasses import replace

from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.brackets import BracketedText
from gi_eval.formats.shared.builder import (
    BrokenTreeError,
    ReadOptions,
    TreebankBuilder,
    ranks,
    require_modest,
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
        for index, (leaves, tags) in enumerate(zip(trees.words, trees.tags, strict=True)):
            with builder.sentence_at(trees.files[trees.file[index]], int(trees.line[index])):
                require_modest(len(leaves))
                numbered = list(map(_numbered, leaves))
                places = ranks([position for position, _ in numbered])
                order = sorted(range(len(leaves)), key=places.__getitem__)
                builder.add(
                    [numbered[leaf][1] for leaf in order],
                    [tags[leaf] for leaf in order],
                    [(sorted(places[a:b]), label) for a, b, label in trees.nodes.labelled(index)],
                )
        built = builder.build(notes=trees.notes)
        return replace(built, broken=trees.broken + built.broken)


def _numbered(leaf: str) -> tuple[int, str]:
    if not (found := _WORD.fullmatch(leaf)):
        raise BrokenTreeError(f"expected a word with its position, as in 0=owl, not {leaf[:40]!r}")
    return int(found[1]), found[2].replace("#LRB#", "(").replace("#RRB#", ")")
