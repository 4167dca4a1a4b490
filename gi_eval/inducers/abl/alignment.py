"""The hypotheses that alignment proposes, and their types.

Each hypothesis records its *partner*: the cell of the span with which it was first proposed.
Cells rise with the sentence, so "first" is a minimum and pairs can be aligned in any order.
The order of proposal and the types both follow from the partners.

The suffix modes need no pairs: they propose all that follows a shared word, or precedes it.
A word counts where another sentence has it with a different neighbour on that side. No two
edges of sentences are alike. These are the places where a suffix tree of the corpus branches.
"""

from functools import cache
from itertools import pairwise
from threading import Lock

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.inducers.abl import pairs
from gi_eval.inducers.shared.charts import Chart
from gi_eval.runtime.kernels import kernel
from gi_eval.runtime.threads import thread_map

NOT_PROPOSED = np.iinfo(np.int32).max
WHOLE_SENTENCE = -1
PARTS = {"unequal": pairs.UNEQUAL, "equal": pairs.EQUAL, "both": pairs.UNEQUAL | pairs.EQUAL}
# Two ranges of this many sentences keep their charts in the processor's cache.
_RANGE = 512
Range = tuple[int, int]
# The sides of the word that each mode proposes.
SIDES = {"suffix": (1,), "prefix": (-1,), "affix": (1, -1)}


def partners(
    sentences: Strings, chart: Chart, align: str, part: str, training: int | None = None
) -> Ints:
    """The partner of each cell. With `training`, only the sentences after that many are aligned,
    each against the first `training`."""
    found = np.full(chart.size, NOT_PROPOSED, np.int32)
    lock = Lock()
    copy_of = _last_copies(sentences) if training is None else np.full(len(sentences), -1)
    counts, symbols = np.bincount(sentences.ids), len(sentences.vocabulary)

    @cache
    def settled_by(own: Range, first: int) -> Ints:
        corpus = sentences.ids, sentences.offsets, chart.offsets
        return pairs.settled_positions(*corpus, counts, own, found, int(chart.offsets[first]))

    def settled(own: Range, other: Range) -> Ints:
        # Only the gaps of the cheapest alignment follow from the positions alone. Rounding the
        # other's start down lets several ranges share one answer.
        spare = max(other[0].bit_length() - 3, 0)
        is_known = (align, part) == ("default", "unequal")
        return settled_by(own, (other[0] >> spare << spare) * is_known)

    def compare(ranges: tuple[Range, Range]) -> None:
        shared = [found[chart.offsets[first] : chart.offsets[stop]] for first, stop in ranges]
        own = [np.full_like(table, NOT_PROPOSED) for table in shared]
        given = (sentences.ids, sentences.offsets, chart.offsets, copy_of, *ranges, own[0], own[1])
        if align == "all":
            pairs.align_every_way(*given)
        else:
            skipped = settled(*ranges), settled(ranges[1], ranges[0])
            is_biased = align == "biased"
            space = pairs.work_space(sentences.offsets, *ranges, symbols, is_biased)
            pairs.align_ranges(*given, PARTS[part], is_biased, skipped, space)
        with lock:
            for table, update in zip(shared, own, strict=True):
                np.minimum(table, update, out=table)

    if training is None:
        ranges = _ranges(0, len(sentences))
        work = [(a, b) for a in ranges for b in ranges if a <= b]
    else:
        work = [(a, b) for a in _ranges(0, training) for b in _ranges(training, len(sentences))]
    thread_map(compare, work, "aligning")
    _hand_down(chart.offsets, copy_of, found)
    found[chart.cells_of(Spans.whole(chart.lengths))] = WHOLE_SENTENCE
    return found


def types(chart: Chart, partner: Ints, merge: bool) -> Ints:
    """The type of each cell, numbered as a pass over the pairs in order would; -1 for none.

    Two spans that are each other's partner were new together and share a fresh type. Any
    other partner existed already, and with `merge` hands its type down.
    """
    cells = np.flatnonzero((partner != NOT_PROPOSED) & (partner != WHOLE_SENTENCE))
    first_of_pair = cells[(partner[partner[cells]] == cells) & (cells < partner[cells])]
    sentence_of = arrays.owners(chart.offsets)
    in_order = np.lexsort((partner[first_of_pair], sentence_of[first_of_pair]))
    kind = np.where(partner == WHOLE_SENTENCE, np.int32(0), np.int32(-1))
    kind[first_of_pair[in_order]] = np.arange(1, len(in_order) + 1)
    if not merge:
        alone = cells[(kind[cells] < 0) & (partner[partner[cells]] != cells)]
        kind[alone] = len(in_order) + 1 + np.arange(len(alone))
    while len(cells := cells[kind[cells] < 0]):
        kind[cells] = kind[partner[cells]]
    return kind


def _last_copies(sentences: Strings) -> Ints:
    """For each sentence, the last one before it that has the same words, or -1."""
    last: dict[bytes, int] = {}
    copy_of = []
    for row, key in enumerate(sentences.keys()):
        copy_of.append(last.get(key, -1))
        last[key] = row
    return np.array(copy_of, np.int64)


@kernel
def _hand_down(cells: Ints, copy_of: Ints, partner: Ints) -> None:
    """Give a repeated sentence the partners that its last copy has in the sentences before that.

    `copy_of` is [sentence], and `cells` [sentence + 1] index `partner` [cell].
    """
    for sentence in range(len(copy_of)):
        copy = copy_of[sentence]
        for cell in range(cells[sentence], cells[sentence + 1] if copy >= 0 else 0):
            earlier = partner[cell - cells[sentence] + cells[copy]]
            if earlier < cells[copy]:
                partner[cell] = min(partner[cell], earlier)


def _ranges(first: int, stop: int) -> list[Range]:
    return list(pairwise([*range(first, stop, _RANGE), stop]))


def affixes(sentences: Strings, chart: Chart, mode: str, training: Strings) -> tuple[Ints, Ints]:
    """The rank and the type (-1 for none) of each cell. `sentences` start with `training`.

    Hypotheses on one side of one word share a type. Suffixes rank first, and then longer ones.
    """
    rank, kind = np.zeros(chart.size, np.int32), np.full(chart.size, -1, np.int32)
    sentence, word = arrays.owners(sentences.offsets), sentences.ids_in(training.vocabulary)
    place, length = np.arange(len(word)) - sentences.offsets[sentence], chart.lengths[sentence]
    for side in SIDES[mode]:
        begin, end = (place + 1, length) if side > 0 else (np.zeros_like(place), place)
        neighbour = np.where(begin < end, np.roll(sentences.ids, -side), -1 - sentence)
        parts = _parts_ways(sentences.ids, neighbour, sentence, len(training.ids))
        cells = chart.cell(sentence, begin, end)[parts]
        rank[cells] = (begin if side > 0 else 2 * length - end)[parts]
        kind[cells] = 2 * word[parts] + 1 + (side < 0)
    kind[chart.cells_of(Spans.whole(chart.lengths))] = 0
    return rank, kind


def _parts_ways(word: Ints, neighbour: Ints, sentence: Ints, trained: int) -> Bools:
    """Whether each token's word has a different neighbour in another training sentence.

    The first `trained` tokens are those of training.
    """

    def joined(one: Ints, other: Ints) -> Ints:
        return np.unique(one.astype(np.int64) * 2**32 + other, return_inverse=True)[1]

    def count(keys: Ints) -> Ints:
        return np.bincount(keys[:trained], minlength=len(keys))[keys]

    pair = joined(word, neighbour)
    alike = count(pair) + count(joined(word, sentence)) - count(joined(pair, sentence))
    return count(word) > alike
