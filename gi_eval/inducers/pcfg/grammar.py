"""Reading a binarised grammar off trees.

A phrase with children A B C becomes `phrase -> A rest` and `rest -> B C`, where `rest` remembers
the phrase and the first `horizontal` of the children that it covers. A unary chain is one phrase.

Every tree is counted twice: once over its tokens, and once over their classes (gold tags if
there are any, else one class for the tokens seen once). The second count is the smoothing: a
class also emits unseen tokens, as often as it emitted tokens seen once.
"""

from typing import NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.runtime.kernels import kernel

# No token holds a tab, so this cannot be mistaken for one.
UNKNOWN = "\tunknown"


class BinaryGrammar(NamedTuple):
    """Rules over numbered symbols, in the order first met, which decides between equal parses.

    A score is a log probability: of a rule's share of its parent's count.
    """

    rules: Ints  # rows of (parent, left, right)
    rule_scores: Floats
    emissions: Ints  # rows of (symbol, terminal)
    emission_scores: Floats
    start_scores: Floats  # for each symbol
    labels: Strings  # for each symbol; none for a leaf, a rest or an unlabelled root
    terminals: list[str]


def read_grammar(
    sentences: Strings, trees: Spans, tags: Strings | None, horizontal: int | None, parent: bool
) -> BinaryGrammar:
    """Read a binarised grammar off trees.

    The symbols are the tokens, their classes, the phrases and the rests, in that order.
    """
    tokens, own = sentences.ids, len(sentences.vocabulary)
    is_rare = np.bincount(tokens)[tokens] == 1
    classes = own + tags.ids if tags else np.where(is_rare, own, tokens)
    leaves = own + (len(tags.vocabulary) if tags else 1)
    phrases = Phrases.of(trees, sentences.offsets, parent)
    symbol = leaves + phrases.kind

    # Each sentence's phrases over its tokens, then the same over their classes.
    twice = np.argsort(np.tile(phrases.sentence, 2), kind="stable")
    children = np.concatenate(
        [np.append(each, symbol)[phrases.children] for each in (tokens, classes)]
    )
    items, offsets = arrays.take_rows(arrays.offsets_of(np.tile(phrases.sizes, 2)), twice)
    first_rest = leaves + len(phrases.labels)
    binary = _binarise(np.tile(symbol, 2)[twice], children[items], offsets, horizontal, first_rest)
    rules, rule_counts = _count(binary, np.full(len(binary[0]), 2))

    alone = phrases.sizes == 1
    position = np.append(
        np.arange(len(tokens)), phrases.children[phrases.sizes.cumsum()[alone] - 1]
    )
    by_token, by_class = (np.append(each, symbol[alone]) for each in (tokens, classes))
    rare = np.flatnonzero(is_rare[position])
    terminals, emissions, emission_counts = _emissions(
        sentences.vocabulary, tokens[position], by_token, by_class, rare
    )

    size = max(first_rest, int(rules.max(initial=0)) + 1)
    totals = np.bincount(rules[:, 0], rule_counts, size)
    totals = totals + np.bincount(emissions[:, 0], emission_counts, size)
    starts = np.bincount(symbol[np.diff(phrases.sentence, append=-1) != 0], minlength=size)
    with np.errstate(divide="ignore"):
        start_scores = np.log(starts / max(starts.sum(), 1))
    names = phrases.labels
    label_offsets = np.pad(names.offsets, (leaves, size - first_rest), "edge")
    return BinaryGrammar(
        rules,
        np.log(rule_counts / totals[rules[:, 0]]),
        emissions,
        np.log(emission_counts / totals[emissions[:, 0]]),
        start_scores,
        Strings(names.ids, label_offsets, names.vocabulary),
        list(terminals),
    )


def shape(token: str) -> str:
    """What the class of an unseen token is guessed from: digits, a hyphen, or its ending."""
    if any(character.isdigit() for character in token):
        return "\tdigits"
    return "\thyphen" if "-" in token else f"\t-{token[-2:]}"


def _binarise(
    symbols: Ints, children: Ints, offsets: Ints, horizontal: int | None, first_rest: int
) -> tuple[Ints, Ints, Ints]:
    """The parent, left and right of one rule for each child but a phrase's last."""
    owner, place = arrays.owners(offsets), np.arange(len(children))
    remaining = offsets[owner + 1] - place
    # What covers each child and those after it: the phrase, a rest, or the last child itself.
    cover = np.where(remaining == 1, children, symbols[owner])
    rests = np.flatnonzero((remaining > 1) & (place > offsets[owner]))
    remembered = np.minimum(remaining[rests], len(children) if horizontal is None else horizontal)
    cover[rests] = first_rest + number_runs(cover[rests], children, rests, remembered)[0]
    lefts = np.flatnonzero(remaining > 1)
    return cover[lefts], children[lefts], cover[lefts + 1]


def _emissions(
    vocabulary: tuple[str, ...], tokens: Ints, by_token: Ints, by_class: Ints, rare: Ints
) -> tuple[tuple[str, ...], Ints, Ints]:
    """The terminals, and the emissions with their counts.

    All counts are doubled, so that a token seen once can give half a count to two stand-ins.
    """
    shapes = arrays.intern(shape(vocabulary[token]) for token in tokens[rare].tolist())
    emitted, terminals = arrays.join_coded(
        [(np.tile(tokens, 2), vocabulary), shapes, (np.zeros_like(rare), [UNKNOWN])]
    )
    symbols = np.concatenate([by_token, by_class, by_class[rare], by_class[rare]])
    counts = np.repeat([2, 1], [2 * len(tokens), 2 * len(rare)])
    return terminals, *_count((symbols, emitted), counts)


def _count(columns: tuple[Ints, ...], counts: Ints) -> tuple[Ints, Ints]:
    """The distinct rows in the order first met, and the total count of each."""
    kind, first = columns[0], columns[0]
    for column in columns[1:]:
        kind, first = arrays.number_pairs(kind, column)
    order = np.argsort(first)
    rows = np.stack([column[first[order]] for column in columns], axis=1).astype(np.int32)
    return rows, np.bincount(kind, counts)[order].astype(np.int64)


class Phrases(NamedTuple):
    """The nodes of some trees, children first. Equal spans are one, and each tree has a root."""

    sentence: Ints
    kind: Ints
    # How many children each has. A child is a token's position, or `tokens + phrase`.
    sizes: Ints
    children: Ints
    # The chain of labels of each kind.
    labels: Strings

    @classmethod
    def of(cls, trees: Spans, offsets: Ints, parent: bool) -> "Phrases":
        """The phrases of some trees.

        `trees` is in tree order. With `parent`, the label above is part of a phrase's kind.
        """
        tokens, lengths = int(offsets[-1]), np.diff(offsets)
        # Keys that rise in tree order.
        spans = (offsets[trees.sentence] + trees.begin + 1) * (tokens + 1) - trees.widths
        roots = ((offsets[:-1] + 1) * (tokens + 1) - lengths)[lengths > 0]
        keys = np.sort(np.append(spans, roots))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        begin = keys // (tokens + 1)
        end = begin + (begin + 1) * (tokens + 1) - keys

        node, above, sizes = np.empty((3, len(keys)), np.int64)
        children, waiting = np.empty((2, tokens + len(keys)), np.int64)
        opened = np.empty((len(keys), 2), np.int64)
        count = _nest(tokens, begin, end, opened, waiting, node, above, sizes, children)
        node, above, sizes = node[:count], above[:count], sizes[:count]

        label, names = arrays.recode(np.append(trees.label, len(trees.labels)), [*trees.labels, ""])
        start, stop = np.searchsorted(spans, keys), np.searchsorted(spans, keys, side="right")
        context = np.zeros(count, np.int64)
        if parent:
            last_label = label[np.where(start < stop, stop - 1, -1)]
            context = np.where(above < 0, 0, 1 + last_label[above])
        start, depth = start[node], (stop - start)[node]
        kind, first = number_runs(context, label, start, depth)
        chains = label[arrays.ranges(start[first], depth[first])]
        labels = Strings.from_ids(chains, arrays.offsets_of(depth[first]), names)
        sentence = arrays.owners(offsets)[begin[node]]
        return cls(sentence, kind, sizes, children[: sizes.sum()], labels)


def number_runs(context: Ints, items: Ints, starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Number the distinct pairs of a context and a run of `items`; also give each one's first.

    >>> items, starts, lengths = np.array([[7, 8, 7], [0, 0, 2], [1, 2, 1]])
    >>> [each.tolist() for each in number_runs(np.zeros(3, int), items, starts, lengths)]
    [[0, 1, 0], [0, 1]]
    """
    kind, longer = context.astype(np.int64), np.arange(len(starts))
    for step in range(int(lengths.max(initial=0))):
        longer = longer[lengths[longer] > step]
        kind[longer] = arrays.number_pairs(kind[longer], items[starts[longer] + step])[0]
    return arrays.number_pairs(lengths, kind)


@kernel
def _nest(
    tokens: int,
    begin: Ints,
    end: Ints,
    opened: Ints,
    waiting: Ints,
    node: Ints,
    above: Ints,
    sizes: Ints,
    children: Ints,
) -> int:
    """For each phrase as it closes, write its span's index, its parent's (or -1) and its children.

    `opened` holds the open spans, each with where its children start in `waiting`.
    `begin` and `end` are [span], `node`, `above` and `sizes` [phrase], and `children` [child].
    """
    span = depth = top = count = written = 0
    for position in range(tokens):
        while span < len(begin) and begin[span] == position:
            # A span that crosses an earlier one is left out: a tree cannot hold both.
            if depth == 0 or end[span] <= end[opened[depth - 1, 0]]:
                opened[depth, 0], opened[depth, 1] = span, top
                depth += 1
            span += 1
        waiting[top] = position
        top += 1
        while depth and end[opened[depth - 1, 0]] == position + 1:
            depth -= 1
            node[count], sizes[count] = opened[depth, 0], top - opened[depth, 1]
            above[count] = opened[depth - 1, 0] if depth else -1
            top = opened[depth, 1]
            for child in range(sizes[count]):
                children[written + child] = waiting[top + child]
            written += sizes[count]
            waiting[top] = tokens + count
            top, count = top + (depth > 0), count + 1
    return count
