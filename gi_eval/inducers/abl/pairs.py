"""The compiled alignment of pairs of sentences: the cheapest way, or every way.

Every sentence of one range is aligned with every later one of another.
An aligner writes the matched positions (i in a, j in b), last first, and returns their number.
All break ties alike: walking back, skip a word of a if that loses nothing, else one of b.

Every kernel names its arrays alike. `offsets` [sentence + 1] index the words `ids` [token], and
`cells` [sentence + 1] index charts such as `a_partners` [cell], which starts at its range's first
cell. `matches` is [match, 2]. `_Space` describes the rest.
"""

from typing import NamedTuple

import numpy as np

from gi_eval.data.arrays import Bools, Ints
from gi_eval.runtime.kernels import inlined, kernel

UNEQUAL, EQUAL = 1, 2
_BITS = 64
_ZERO, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)


class _Space(NamedTuple):
    """The arrays that the kernel works in."""

    # For each word from `starts[word]`: the sentences b that hold it, and a bit for its position.
    starts: Ints
    holders: Ints
    places: Ints
    # where[block, word]: the positions of the word in that block of a.
    where: Ints
    # shared[b]: the positions of b whose words are in a. No other can change the alignment.
    shared: Ints
    # is_new[b]: whether b shares a word of a that is not settled.
    is_new: Bools
    matches: Ints
    # The tables of the aligners: short, both [column]; long, [j, block]; and biased, [i, j].
    steps: Ints
    columns: Ints
    flat: Ints
    saved: Ints


def work_space(
    offsets: Ints, a_range: tuple[int, int], b_range: tuple[int, int], symbols: int, biased: bool
) -> _Space:
    """New arrays for one call of `align_ranges`."""
    a_longest, b_longest = (np.diff(offsets[i : j + 1]).max() for i, j in (a_range, b_range))
    b_tokens, blocks = offsets[b_range[1]] - offsets[b_range[0]], a_longest // _BITS + 1
    return _Space(
        starts=np.zeros(symbols + 2, np.int64),
        holders=np.empty(b_tokens, np.uint32),
        places=np.empty(b_tokens, np.uint64),
        where=np.zeros((blocks, symbols), np.uint64),
        shared=np.zeros(b_range[1] - b_range[0], np.uint64),
        is_new=np.zeros(b_range[1] - b_range[0], bool),
        matches=np.empty((a_longest, 2), np.int64),
        steps=np.empty(_BITS, np.uint64),
        columns=np.empty(_BITS, np.int64),
        flat=np.full((b_longest + 1, blocks), _ALL),
        saved=np.zeros((a_longest + 1, b_longest + 1) if biased else (0, 0), np.int64),
    )


@kernel
def align_ranges(
    ids: Ints,
    offsets: Ints,
    cells: Ints,
    copy_of: Ints,
    a_range: tuple[int, int],
    b_range: tuple[int, int],
    a_partners: Ints,
    b_partners: Ints,
    parts: int,
    biased: bool,
    settled: tuple[Ints, Ints],
    space: _Space,
) -> None:
    """Lower each proposed span's entry to the cell of the span that it was proposed with.

    A pair is passed over if a copy of b stands between the two: `copy_of[b]` is the last one.
    So is one that shares only positions that are `settled` on both sides.
    """
    (a_first, a_stop), (b_first, b_stop) = a_range, b_range
    starts, holders, places, where, shared, is_new, matches, steps, columns, flat, saved = space
    _index_words(ids, offsets, b_first, b_stop, starts, holders, places)
    for a in range(a_first, a_stop):
        a_start, a_length = offsets[a], offsets[a + 1] - offsets[a]
        for i in range(a_length):
            word = ids[a_start + i]
            if not settled[0][a - a_first] >> np.uint64(i % _BITS) & _ONE:
                for entry in range(starts[word], starts[word + 1]):
                    is_new[holders[entry]] = True
            if where[i // _BITS, word] == 0:
                for entry in range(starts[word], starts[word + 1]):
                    shared[holders[entry]] |= places[entry]
            where[i // _BITS, word] |= _ONE << np.uint64(i % _BITS)
        for b in range(max(a + 1, b_first), b_stop):
            common = shared[b - b_first]
            is_unsettled = is_new[b - b_first] | (common & ~settled[1][b - b_first] > 0)
            if not is_unsettled or copy_of[b] > a:
                continue
            b_start, b_length = offsets[b], offsets[b + 1] - offsets[b]
            if biased:
                count = _align_biased(ids, a_start, a_length, b_start, b_length, saved, matches)
            elif a_length > _BITS or b_length > _BITS:
                count = _align_long(ids, where, a_length, b_start, b_length, flat, matches)
            else:
                count = _align_short(ids, where, common, b_start, steps, columns, matches)
            a_end, b_end, run = a_length, b_length, 0
            for match in range(count + 1 if count else 0):
                i, j = (matches[match, 0], matches[match, 1]) if match < count else (-1, -1)
                adjacent = i + 1 == a_end and j + 1 == b_end
                if parts & UNEQUAL and not adjacent:
                    a_cell, b_cell = _cell(cells[a], i + 1, a_end), _cell(cells[b], j + 1, b_end)
                    _lower(a_partners, a_cell - cells[a_first], b_cell)
                    _lower(b_partners, b_cell - cells[b_first], a_cell)
                if parts & EQUAL and run and (match == count or not adjacent):
                    a_cell = _cell(cells[a], a_end, a_end + run)
                    b_cell = _cell(cells[b], b_end, b_end + run)
                    _lower(a_partners, a_cell - cells[a_first], b_cell)
                    _lower(b_partners, b_cell - cells[b_first], a_cell)
                a_end, b_end, run = i, j, run + 1 if adjacent else 1
        for i in range(a_length):
            where[i // _BITS, ids[a_start + i]] = 0
        shared[:], is_new[:] = 0, False


@kernel
def settled_positions(
    ids: Ints,
    offsets: Ints,
    cells: Ints,
    counts: Ints,
    rows: tuple[int, int],
    found: Ints,
    limit: int,
) -> Ints:
    """For each sentence, a bit for each of some positions whose matches can propose nothing new.

    Every gap between two of them, or one and an edge, has a partner before `limit`. Most pairs
    share only common words, so the positions are tried in the order of their words' `counts`.
    """
    settled = np.zeros(rows[1] - rows[0], np.uint64)
    chosen, earlier = np.empty(_BITS + 2, np.int64), np.empty(_BITS + 1, np.int64)
    for row in range(rows[0], rows[1]):
        words = ids[offsets[row] : offsets[row + 1]]
        if len(words) > _BITS:
            continue
        # A match takes a word's first use after the match before, so no gap holds its end's word.
        earlier[:] = -1
        for right in range(len(words)):
            for left in range(right):
                earlier[right] = left if words[left] == words[right] else earlier[right]
        chosen[0], chosen[1], size = -1, len(words), 2
        # A sort would take a second to compile.
        untried = counts[words]
        for _ in range(len(words)):
            place = int(untried.argmax())
            untried[place] = -1
            for other in chosen[:size]:
                left, right = min(place, other), max(place, other)
                if earlier[right] <= left and found[_cell(cells[row], left + 1, right)] >= limit:
                    break
            else:
                chosen[size], size = place, size + 1
                settled[row - rows[0]] |= _ONE << np.uint64(place)
    return settled


@inlined
def _cell(origin: int, begin: int, end: int) -> int:
    return origin + (end * (end + 1) >> 1) + begin


@inlined
def _lower(partners: Ints, cell: int, partner: int) -> None:
    partners[np.uint64(cell)] = min(partners[np.uint64(cell)], partner)


@kernel
def _index_words(
    ids: Ints, offsets: Ints, first: int, stop: int, starts: Ints, holders: Ints, places: Ints
) -> None:
    """Build the inverted index of `_Space` for the sentences `first` to `stop`."""
    for token in range(offsets[first], offsets[stop]):
        starts[ids[token] + 2] += 1
    for word in range(len(starts) - 2):
        starts[word + 2] += starts[word + 1]
    for sentence in range(first, stop):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            entry = starts[ids[token] + 1]
            starts[ids[token] + 1] += 1
            holders[entry] = sentence - first
            places[entry] = _ONE << np.uint64((token - offsets[sentence]) % _BITS)


@inlined
def _align_short(
    ids: Ints,
    where: Ints,
    common: np.uint64,
    b_start: int,
    steps: Ints,
    columns: Ints,
    matches: Ints,
) -> int:
    """Bit-parallel LCS: bit i of steps[c] says that row i adds one to the length in column c."""
    flat, column = _ALL, -1
    while common:
        j = _highest_bit(common ^ (common - _ONE))
        common &= common - _ONE
        matching = flat & where[0, ids[b_start + j]]
        flat = (flat + matching) | (flat - matching)
        column += 1
        steps[column], columns[column] = ~flat, j
    rows, count = _ALL, 0
    while column >= 0 and steps[column] & rows:
        i = np.uint64(_highest_bit(steps[column] & rows))
        while column > 0 and steps[column - 1] >> i & _ONE:
            column -= 1
        matches[count, 0], matches[count, 1] = i, columns[column]
        rows, column, count = (_ONE << i) - _ONE, column - 1, count + 1
    return count


@kernel
def _align_long(
    ids: Ints, where: Ints, a_length: int, b_start: int, b_length: int, flat: Ints, matches: Ints
) -> int:
    """The same, with a carry from one machine word of a column to the next."""
    blocks = (a_length + _BITS - 1) // _BITS
    for j in range(b_length):
        carry = _ZERO
        for block in range(blocks):
            before = flat[j, block]
            matching = before & where[block, ids[b_start + j]]
            total = before + matching + carry
            carry = _ONE if total < before or (total == before and carry) else _ZERO
            flat[j + 1, block] = total | (before - matching)
    i, j, count = a_length - 1, b_length, 0
    while i >= 0 and j > 0:
        block, bit = i // _BITS, _ONE << np.uint64(i % _BITS)
        if not flat[j, block] & bit:
            while not flat[j - 1, block] & bit:
                j -= 1
            j -= 1
            matches[count, 0], matches[count, 1] = i, j
            count += 1
        i -= 1
    return count


@kernel
def _align_biased(
    ids: Ints, a_start: int, a_length: int, b_start: int, b_length: int, saved: Ints, matches: Ints
) -> int:
    """A match at (i, j) costs |i/|a| - j/|b|| (|a| + |b|) / 2, and saves two skips of cost 1.

    Savings are scaled by 2|a||b| to whole numbers, so that ties are exact.
    """
    for i in range(a_length):
        for j in range(b_length):
            best = max(saved[i, j + 1], saved[i + 1, j])
            if ids[a_start + i] == ids[b_start + j]:
                cost = abs(i * b_length - j * a_length) * (a_length + b_length)
                best = max(best, saved[i, j] + 4 * a_length * b_length - cost)
            saved[i + 1, j + 1] = best
    i, j, count = a_length, b_length, 0
    while i > 0 and j > 0:
        if saved[i - 1, j] == saved[i, j]:
            i -= 1
        elif saved[i, j - 1] == saved[i, j]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            matches[count, 0], matches[count, 1] = i, j
            count += 1
    return count


@kernel
def _highest_bit(word: np.uint64) -> int:
    """The place of the highest bit that is set. The compiler makes one instruction of the loop."""
    place = -1
    while word:
        word >>= _ONE
        place += 1
    return place


@kernel
def align_every_way(
    ids: Ints,
    offsets: Ints,
    cells: Ints,
    copy_of: Ints,
    a_range: tuple[int, int],
    b_range: tuple[int, int],
    a_partners: Ints,
    b_partners: Ints,
) -> None:
    """Propose the gaps between any two matches that have no third one between them.

    The edges of the sentences match each other. The arguments are those of `align_ranges`.
    """
    (a_first, a_stop), (b_first, b_stop) = a_range, b_range
    longest = 0
    for b in range(b_first, b_stop):
        longest = max(longest, offsets[b + 1] - offsets[b])
    for a in range(a_first, a_stop):
        a_length = offsets[a + 1] - offsets[a]
        # match[i, j]: the first position of b, from j on, that matches position i of a.
        match = np.empty((a_length + 1, longest + 2), np.int32)
        for b in range(max(a + 1, b_first), b_stop):
            if copy_of[b] > a:
                continue
            b_length = offsets[b + 1] - offsets[b]
            for i in range(a_length + 1):
                found = match[i, b_length + 1] = b_length + 1
                for j in range(b_length, -1, -1):
                    if i == a_length or j == b_length:
                        found = j if i == a_length and j == b_length else found
                    elif ids[offsets[a] + i] == ids[offsets[b] + j]:
                        found = j
                    match[i, j] = found
            for a_begin in range(a_length + 1):
                b_begin = match[a_begin - 1, 0] + 1 if a_begin else 0
                while b_begin <= b_length:
                    limit = b_length
                    for a_end in range(a_begin, a_length + 1):
                        b_end = match[a_end, b_begin]
                        while b_end <= limit:
                            if a_begin < a_end or b_begin < b_end:
                                a_cell = _cell(cells[a], a_begin, a_end)
                                b_cell = _cell(cells[b], b_begin, b_end)
                                _lower(a_partners, a_cell - cells[a_first], b_cell)
                                _lower(b_partners, b_cell - cells[b_first], a_cell)
                            b_end = match[a_end, b_end + 1]
                        limit = min(limit, match[a_end, b_begin])
                    b_begin = match[a_begin - 1, b_begin] + 1 if a_begin else b_length + 1
