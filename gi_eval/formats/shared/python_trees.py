"""Sentences given as Python objects: `nltk.Tree`s, lists of words, or strings.

None is a failed parse.
"""

from collections.abc import Iterable
from typing import Any

from gi_eval.data.treebank import NO_TAG, Treebank
from gi_eval.formats.shared.builder import (
    BrokenTreeError,
    OpenTree,
    ReadOptions,
    Tree,
    TreebankBuilder,
)
from gi_eval.formats.shared.documents import split_words

_END_OF_PHRASE = object()


def is_tree(item: object) -> bool:
    """Whether it is an `nltk.Tree`. Its shape tells, which spares the import of nltk."""
    return isinstance(item, list) and hasattr(item, "label")


def read(items: Iterable[Any], name: str, options: ReadOptions) -> Treebank:
    builder = TreebankBuilder("python", options)
    kinds = set()
    for number, item in enumerate(items, 1):
        with builder.sentence_at(name, number):
            if item is None:
                builder.add([])
                continue
            kinds.add(is_tree(item))
            if len(kinds) > 1:
                raise BrokenTreeError("trees and plain sentences are mixed")
            if is_tree(item):
                builder.add(*flatten(item))
            elif isinstance(item, str):
                builder.add(split_words(item.encode(errors="replace")))
            elif isinstance(item, list | tuple) and all(isinstance(w, str) and w for w in item):
                builder.add(item)
            else:
                kind = type(item).__name__
                raise BrokenTreeError(f"expected an nltk.Tree or a list of words, not this {kind}")
    return builder.build(has_trees=True in kinds)


def flatten(root: Any) -> Tree:
    """The words, tags and phrases of a tree. A leaf is a word or a (word, tag) pair."""
    tree, waiting = OpenTree(), [root]
    while waiting:
        if (item := waiting.pop()) is _END_OF_PHRASE:
            tree.close()
        elif not is_tree(item):
            word, tag = item if isinstance(item, tuple) and len(item) == 2 else (item, NO_TAG)
            tree.add(str(word), str(tag))
        elif len(item) == 1 and isinstance(item[0], str):
            tree.add(item[0], str(item.label()))
        else:
            tree.open(str(item.label()))
            waiting += [_END_OF_PHRASE, *reversed(item)]
    return tree.finished()
