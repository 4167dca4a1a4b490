"""CoNLL-2012 and CoNLL-2005, where a column holds each word's bit of the brackets."""

import re

from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import Format, Head
from gi_eval.formats.shared.brackets import unescape
from gi_eval.formats.shared.builder import BrokenTreeError, OpenTree, ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Block, Document, blocks, split_words

# The word, its tag and its bit stand together: after three columns of ids, or first.
_ROW = re.compile(rb"(\S+\s+\d+\s+\d+\s+)?\S+\s+\S+\s+(\([^\s()*]+)*\*\)*(\s|$)")


class Conll2012(Format):
    """CoNLL-2012 columns, with parse bits such as (NP*"""

    example = "d 0 0 the DT (TOP(S(NP*\nd 0 1 owl NN *)\nd 0 2 slept VBD *))\n"

    def recognises(self, head: Head) -> bool:
        return b"*)" in head.data and head.share(_ROW.match) > 0.5

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("conll2012", options)
        for document in documents:
            for block in blocks(document, _ROW.match):
                with builder.sentence_at(document.name, block[0][0]):
                    builder.add(*_tree(block).finished())
        return builder.build()


def _tree(block: Block) -> OpenTree:
    tree = OpenTree()
    for number, line in block:
        if not (row := _ROW.match(line)):
            raise BrokenTreeError("expected a word, its tag and a parse bit such as (NP*", number)
        word, tag, bit = split_words(line[len(row[1] or b"") :])[:3]
        if word == "[WORD]":
            raise BrokenTreeError("this is a skeleton file, whose words are left out", number)
        if tree.words and not tree.unclosed:
            raise BrokenTreeError("the tree has ended, but no blank line follows", number)
        opening, _, closing = bit.partition("*")
        for label in opening.split("(")[1:]:
            tree.open(label)
        tree.add(unescape(word), tag)
        for _ in closing:
            tree.close(number)
    return tree
