"""Pairing a language model's trees with gold: sentences by likeness, and words by edit distance."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, cycle, groupby
from typing import Any, NamedTuple

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.spans import LabelledSpan
from gi_eval.data.treebank import NO_TAG, Treebank
from gi_eval.errors import InputError
from gi_eval.formats.shared.answers import Answer, Asked, trees_in
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document
from gi_eval.loading.pairing import spelling

# The likeness of two sentences is the share of their words that they have in common, in order.
# A tree needs this much to be used, and a file's trees need it on average.
LEAST_LIKENESS = 0.5
# The limit on the pairs of a sentence and a tree that are compared between exact copies.
_MOST_PAIRS = 25_000_000
_normal = spelling.normaliser()


class Moved(NamedTuple):
    """A tree over the words of its gold sentence."""

    spans: list[LabelledSpan]
    tags: list[str]
    is_well_formed: bool
    is_faithful: bool
    # For each gold word, whether the tree has it as a word.
    is_aligned: list[bool]


def moved_answer(text: str, words: list[str]) -> Moved | None:
    """The tree in one answer that is most like the sentence, if any is usable."""
    trees = list(trees_in(text, Asked([words], _spelt)))
    likeness = _likeness([_spelt(words)], [_spelt(tree.words) for tree in trees])[0]
    is_usable = likeness.max(initial=0) >= LEAST_LIKENESS
    return _moved(trees[likeness.argmax()], words) if is_usable else None


def mended(corpus: Corpus, documents: list[Document]) -> tuple[Treebank, Ints]:
    """A tree for each sentence of the source, over gold's words, or a failed parse.

    Also for each: whether it is well formed, whether it is faithful, and its aligned words.
    """
    source, name = corpus.source, documents[0].name
    gold = source.without_traces
    asked = Asked(sentences := list(gold), _spelt)
    trees = [tree for document in documents for tree in trees_in(document.text, asked)]
    if not trees:
        raise InputError(f"no trees in {name}")
    ours, theirs = asked.sentences, [_spelt(tree.words) for tree in trees]
    order = _in_gold_order(ours, theirs)
    trees, theirs = [trees[place] for place in order], [theirs[place] for place in order]
    blocks = list(_blocks(ours, theirs))
    is_feasible = sum(len(rows) * len(own) for rows, own in blocks) <= _MOST_PAIRS + len(ours)
    pairs = [pair for block in blocks if is_feasible for pair in _in_order(ours, theirs, *block)]
    # Remarks in brackets have no structure, and are not expected to find a sentence.
    is_tree = [len(tree.words) > 1 and (bool(tree.spans[1:]) or any(tree.tags)) for tree in trees]
    expected = min(sum(is_tree), len(corpus))
    if sum(likeness for *_, likeness in pairs) < LEAST_LIKENESS * max(expected, 1):
        rows, own = max(blocks, key=lambda block: (len(block[1]), len(block[0])))
        tree, row = trees[max(own, key=is_tree.__getitem__)], min(rows.start, len(source) - 1)
        why = (
            "are not of this text" if is_feasible else "copy too few sentences to be paired quickly"
        )
        raise InputError(
            f"the trees of {name} {why}. The two part at its line {tree.line}:\n"
            f"  predicted: {' '.join(tree.words[:12])[:200]!r}\n"
            f"  gold:      {source.excerpt(row)} ({source.origin(row)})"
        )
    chosen = {row: trees[place] for row, place, _ in pairs}
    builder, kept = TreebankBuilder("ptb", ReadOptions()), corpus.kept[source.is_not_trace]
    fidelity = np.zeros((len(source), 3), np.int64)
    for row, words in enumerate(sentences):
        with builder.sentence_at(name, chosen[row].line if row in chosen else 0):
            if row not in chosen:
                builder.add([])
                continue
            moved = _moved(chosen[row], words)
            builder.add(words, moved.tags, [(range(*span[:2]), span[2]) for span in moved.spans])
            aligned = np.count_nonzero(kept[gold.offsets[row] :][: len(words)] & moved.is_aligned)
            fidelity[row] = moved.is_well_formed, moved.is_faithful, aligned
    unused = len(trees) - len(pairs)
    note = Note.counting(unused, "bracketed text", "passed over, as spare or too unlike gold.")
    return builder.build(notes=[note] if unused else []), fidelity


def _spelt(words: Sequence[str]) -> tuple[str, ...]:
    """The words as they are compared: normalised, and without punctuation unless it is all."""
    normal = tuple(map(_normal, words))
    return tuple(word for word in normal if any(map(str.isalnum, word))) or normal


def _likeness(ours: Sequence[tuple[str, ...]], theirs: Sequence[tuple[str, ...]]) -> Floats:
    """For each sentence and each tree. It is nearly 1 where only the cuts between words differ."""
    from rapidfuzz import distance, process

    found = process.cdist(
        ours, theirs, scorer=distance.Indel.normalized_similarity, dtype=np.float32
    )
    texts = (np.array([hash("".join(words)) for words in side]) for side in (ours, theirs))
    found[np.equal.outer(*texts) & (found < 1)] = 0.99
    return found


def _in_gold_order(ours: list[tuple[str, ...]], theirs: list[tuple[str, ...]]) -> list[int]:
    """The places of the trees: as written, unless their exact copies show another order."""
    from rapidfuzz.distance import LCSseq

    copies, turns = Counter(theirs), defaultdict(list)
    for row, words in enumerate(ours):
        turns[words].append(row)
    rows = [turns[w][0] for w in theirs if len(turns.get(w, ())) == copies[w] == 1]
    # A few copies are by chance: in another text of the domain, or where a word was dropped.
    if 4 * len(rows) < len(turns) or LCSseq.distance(rows, sorted(rows)) <= len(rows) // 50:
        return list(range(len(theirs)))
    if len(ours) * len(others := [w for w in copies if w not in turns]) > _MOST_PAIRS:
        raise InputError("the trees are not in gold's order, and too many to sort by likeness")
    # Each tree goes to the likest sentence, and those of a repeated sentence to each in turn.
    likest = dict(zip(others, _likeness(ours, others).argmax(axis=0).tolist(), strict=True))
    cycles = {words: cycle(own) for words, own in turns.items()}
    keys = [next(cycles[ours[likest[words]] if words in likest else words]) for words in theirs]
    return sorted(range(len(theirs)), key=keys.__getitem__)


def _blocks(
    ours: list[tuple[str, ...]], theirs: list[tuple[str, ...]]
) -> Iterator[tuple[range, range]]:
    """Each exact copy and its sentence, in order, and the stretches between those."""
    for is_copy, rows, places, _ in _stretches([*map("".join, ours)], [*map("".join, theirs)]):
        if is_copy:
            yield from ((rows[at : at + 1], places[at : at + 1]) for at in range(len(rows)))
        else:
            yield rows, places


def _in_order(
    ours: list[tuple[str, ...]], theirs: list[tuple[str, ...]], rows: range, places: range
) -> Iterator[tuple[int, int, float]]:
    """The pairs of a sentence and a tree that keep the order and have the most likeness in all."""
    likeness = _likeness(ours[rows.start : rows.stop], theirs[places.start : places.stop])
    likeness[likeness < LEAST_LIKENESS] = 0
    best = np.zeros((len(rows) + 1, len(places) + 1), np.float32)
    for row, own in enumerate(likeness):
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(best[row, 1:], best[row, :-1] + own))
    row, place = len(rows), len(places)
    while row and place:
        if best[row, place] == best[row, place - 1]:
            place -= 1
        elif best[row, place] == best[row - 1, place]:
            row -= 1
        else:
            row, place = row - 1, place - 1
            yield rows[row], places[place], float(likeness[row, place])


def _moved(tree: Answer, words: list[str]) -> Moved:
    """Each bracket goes to the gold words that its words are paired with.

    >>> (tree,) = trees_in("(S (NP a gray owl) (VP didn't sleep))", Asked([], _spelt))
    >>> _moved(tree, ["a", "big", "grey", "owl", "did", "n't", "sleep"]).spans
    [(0, 7, 'S'), (0, 4, 'NP'), (4, 7, 'VP')]
    """
    ours, theirs = (spelling.as_characters([*map(_normal, side)]) for side in (words, tree.words))
    in_gold, in_tree = _comparable(ours, theirs), _comparable(theirs, ours)
    found = list(_partners([ours[at] for at in in_gold], [theirs[at] for at in in_tree]))
    paired = [in_tree[word] for word, _, _ in found]
    begins, ends = [in_gold[b] for _, b, _ in found], [in_gold[e - 1] + 1 for _, _, e in found]
    spans = []
    for begin, end, label in tree.spans:
        first, stop = bisect_left(paired, begin), bisect_left(paired, end)
        if stop - first == len(paired):
            spans.append((0, len(words), label))
        elif first < stop:
            spans.append((begins[first], ends[stop - 1], label))
    tags, is_aligned = [NO_TAG] * len(words), [False] * len(words)
    for word, partner in zip(paired, begins, strict=True):
        tags[partner], is_aligned[partner] = tree.tags[word], ours[partner] == theirs[word]
    return Moved(spans, tags, tree.is_well_formed, _spelt(words) == _spelt(tree.words), is_aligned)


def _comparable(words: list[str], others: list[str]) -> list[int]:
    """The places of all but the marks that the other side lacks, which stand in for no word."""
    text, padded = " ".join(others), ["\n", *words, "\n"]
    return [
        at
        for at, word in enumerate(words)
        if any(map(str.isalnum, word))
        or word in others
        # It may have been cut from a neighbour.
        or padded[at] + word in text
        or word + padded[at + 2] in text
    ]


def _partners(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int, int]]:
    """Each predicted word that is paired, and its span of gold words: several if it joined them."""
    for is_equal, gold, own, codes in _stretches(ours, theirs):
        sides = ours[gold.start : gold.stop], theirs[own.start : own.stop]
        if not is_equal and "".join(sides[0]) == "".join(sides[1]):
            # A gold word goes to the predicted one that holds its first character.
            starts, cuts = (list(accumulate(map(len, side), initial=0)) for side in sides)
            edges = [gold.start + bisect_left(starts, cut) for cut in cuts]
            yield from (p for p in zip(own, edges, edges[1:], strict=False) if p[1] < p[2])
            continue
        for _, begin, end, first, stop in codes:
            places = range(first, stop), range(begin, end), range(begin + 1, end + 1)
            yield from zip(*places, strict=False)


def _stretches(
    ours: list[str], theirs: list[str]
) -> Iterator[tuple[bool, range, range, list[Any]]]:
    """The stretches that are equal and those between, on both sides, with their edits."""
    from rapidfuzz.distance import Levenshtein

    for is_equal, group in groupby(Levenshtein.opcodes(ours, theirs), lambda c: c.tag == "equal"):
        codes = list(group)
        gold = range(codes[0].src_start, codes[-1].src_end)
        yield is_equal, gold, range(codes[0].dest_start, codes[-1].dest_end), codes
