"""Every dependency tree of a short sentence, as a tuple of heads with -1 for the root."""

from functools import cache
from itertools import product


def ancestors(heads, word):
    found = []
    while word >= 0 and len(found) <= len(heads):
        found.append(word := heads[word])
    return found


@cache
def dependency_trees(length):
    return [
        heads
        for heads in product(range(-1, length), repeat=length)
        if heads.count(-1) == 1 and all(-1 in ancestors(heads, word) for word in range(length))
    ]


@cache
def projective_trees(length):
    """A head is above every word between it and its dependent."""
    return [
        heads
        for heads in dependency_trees(length)
        if all(
            head in ancestors(heads, between)
            for word, head in enumerate(heads)
            for between in range(min(word, head) + 1, max(word, head))
        )
    ]
