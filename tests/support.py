"""Slow, plain twins of the product's notions, and random inputs for them."""

import json
import time
from functools import cache
from pathlib import Path

import psutil
from nltk import Tree

from gi_eval.formats.base import Parsed
from gi_eval.formats.registry import write

ROOT = Path(__file__).parents[1]
EXPECTED = json.loads((ROOT / "tests/reference/expected.json").read_text())

OWLS = """\
(S (NP (DT The) (NN owl)) (VP (VBD saw) (NP (CD 2) (NNS mice))) (. .))
(INTJ (UH Yes) (. .))
(S (NP (DT The) (JJ naïve) (NN cat)) (, ,) (VP (VBD napped) (ADVP (RB here))) (. .))
(S (NP (NNS Bats)) (VP (VBP fly) (PP (IN at) (NP (NN night)))) (. .))
"""


@cache
def binary_trees(begin, end):
    """Every binary tree over a span, as the set of its spans of two words or more."""
    if end - begin == 1:
        return [frozenset()]
    return [
        left | right | {(begin, end)}
        for middle in range(begin + 1, end)
        for left in binary_trees(begin, middle)
        for right in binary_trees(middle, end)
    ]


def crosses(one, other):
    return one[0] < other[0] < one[1] < other[1] or other[0] < one[0] < other[1] < one[1]


def random_tree(random, words, labels="SNVP", tags=("NN", "DT", "VB")):
    if len(words) == 1 and random.random() < 0.7:
        return Tree(random.choice(tags), list(words))
    pieces = min(len(words), random.choice((1, 2, 2, 2, 3, 3)))
    cuts = [0, *sorted(random.sample(range(1, len(words)), pieces - 1)), len(words)]
    children = [
        random_tree(random, words[cuts[i] : cuts[i + 1]], labels, tags) for i in range(pieces)
    ]
    return Tree(random.choice(labels), children)


def random_trees(random, count, vocabulary="abcd", lengths=(3, 6)):
    sentences = [random.choices(vocabulary, k=random.randint(*lengths)) for _ in range(count)]
    return [Tree("S", [random_tree(random, words)]) for words in sentences]


def tree_spans(tree, begin=0):
    """The (begin, end, label) of each phrase, parents first."""
    if isinstance(tree[0], str):
        return []
    spans = [(begin, begin + len(tree.leaves()), tree.label())]
    for child in tree:
        spans += tree_spans(child, begin)
        begin += len(child.leaves())
    return spans


def one_line(tree):
    return tree.pformat(margin=10**9)


def write_corpus(corpus, format_name):
    return write(Parsed.of_corpus(corpus, format_name), format_name)


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
