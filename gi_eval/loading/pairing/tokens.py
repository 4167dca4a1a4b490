"""A prediction's tokens made to fit the gold ones: without markup, and with words joined."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.empties import mark_empty, untagged_leaves, with_empty
from gi_eval.data.strings import Strings, lower_cased
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError


def tokenisations(corpus: Corpus, predicted: Treebank) -> Iterator[Treebank]:
    """The ways to count the prediction's words, the likeliest first. Gold settles which."""
    gold, marked = corpus.source, predicted
    if gold.empty is None:
        yield predicted
    with suppress(InputError):
        marked = mark_empty(predicted, corpus.protocol.empty_tags)
    if marked.empty is not predicted.empty:
        yield marked
    if gold.empty is not None:
        yield predicted
    # A system that was shown the markup repeats it under tags of its own.
    spoken = gold.words.keep_tokens(gold.is_not_trace).map(lower_cased).vocabulary
    never_words = set(map(lower_cased, gold.words.vocabulary)).difference(spoken)
    if (repeated := marked.words.where(lambda word: lower_cased(word) in never_words)).any():
        yield with_empty(marked, repeated)
    if spaced := {word for word in spoken if " " in word}:
        yield _joined(marked, spaced)


def _joined(trees: Treebank, spaced: set[str]) -> Treebank:
    """With `(N ice cream)` and `ice_cream` as one word, where gold has that word."""
    words, nodes = trees.words, trees.nodes
    ids = words.ids.copy()
    names = [
        word.replace("_", " ") if lower_cased(word).replace("_", " ") in spaced else word
        for word in words.vocabulary
    ]
    rest, is_tag = np.zeros(len(ids), bool), np.zeros(nodes.total, bool)
    begin, end = (words.offsets[nodes.sentence] + at for at in (nodes.begin, nodes.end))
    for node in np.flatnonzero(untagged_leaves(trees)).tolist():
        word = " ".join(names[part] for part in ids[begin[node] : end[node]].tolist())
        if lower_cased(word) in spaced:
            ids[begin[node]] = len(names)
            names.append(word)
            rest[begin[node] + 1 : end[node]] = is_tag[node] = True
    return replace(
        with_empty(trees, rest),
        words=Strings.from_ids(ids, words.offsets, names),
        nodes=nodes.keep(~is_tag),
        continues=trees.continues[~is_tag],
    )
