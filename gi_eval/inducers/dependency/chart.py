"""The split-head chart of Eisner and Satta (1999): sums and maxima over projective trees.

A tree has one root. Its weight is the product of its arcs' weights and of each word's choices
to stop or go on, which `valence[token, side, has a dependent there, choice]` holds.

A word gathers each side by itself, so the tables are indexed [side, head, edge]:

    halves    the head with its dependents out to the edge, before it chooses again
    stopped   that, and the choice to stop
    joined    the head, an arc to the word at the edge, and that word's inner side
"""

import numpy as np

from gi_eval.data.arcs import Arcs
from gi_eval.data.arrays import Floats, Ints
from gi_eval.inducers.shared.charts import cubic_batches
from gi_eval.runtime.kernels import kernel, vector_kernel
from gi_eval.runtime.seeds import stream
from gi_eval.runtime.threads import thread_map

LEFT, RIGHT = 0, 1
STOP, GO = 0, 1
_TIE_BREAK = 1e-9


def expectations(arcs: Arcs, weights: Floats, valence: Floats) -> tuple[Floats, Floats, Floats]:
    """The logarithm of each sentence's total weight, and the expected uses of each weight."""
    log_totals = np.full(len(arcs.lengths), -np.inf)
    found = log_totals, np.zeros_like(weights), np.zeros_like(valence)

    def work(batch: tuple[int, int]) -> None:
        _expect(*batch, arcs.tokens, arcs.offsets, weights, valence, *found)

    thread_map(work, cubic_batches(arcs.lengths), "inside-outside")
    return found


def best_heads(arcs: Arcs, weights: Floats, valence: Floats, seed: int) -> Ints:
    """The heads in each sentence's heaviest tree. Ties go to a seeded choice."""
    scores = np.log(weights) + _TIE_BREAK * stream(seed, "ties").random(arcs.size)
    choices, heads = np.log(valence), np.empty(len(valence), np.int32)

    def work(batch: tuple[int, int]) -> None:
        _decode(*batch, arcs.tokens, arcs.offsets, scores, choices, heads)

    thread_map(work, cubic_batches(arcs.lengths), "decoding")
    return heads


@kernel
def _expect(
    first: int,
    stop: int,
    tokens: Ints,
    cells: Ints,
    weights: Floats,
    valence: Floats,
    log_totals: Floats,
    arc_counts: Floats,
    valence_counts: Floats,
) -> None:
    for sentence in range(first, stop):
        words = slice(tokens[sentence], tokens[sentence + 1])
        own, length = slice(cells[sentence], cells[sentence + 1]), words.stop - words.start
        if length:
            arc, counts = weights[own].reshape(length, -1), arc_counts[own].reshape(length, -1)
            tables, scale = _inside(arc, valence[words])
            total = _outside(arc, valence[words], tables, scale, counts, valence_counts[words])
            log_totals[sentence] = np.log(total) - np.log(scale).sum()


@vector_kernel
def _inside(arc: Floats, valence: Floats) -> tuple[Floats, Floats]:
    """Against underflow, the space before each word has a scale, which makes the weight of the
    words so far about 1. Every tree spans each space once, so the scales change no share.
    """
    length = len(arc)
    tables, scale = np.zeros((4, 2, length, length)), np.ones(length)
    halves, stopped, going, joined = tables[0], tables[1], tables[2], tables[3]
    for end in range(length):
        for side in (LEFT, RIGHT):
            halves[side, end, end] = 1.0
            stopped[side, end, end] = valence[end, side, 0, STOP]
            going[side, end, end] = valence[end, side, 0, GO]
        for begin in range(end - 1, -1, -1):
            leftward = rightward = 0.0
            for k in range(begin + 1, end + 1):
                leftward += stopped[RIGHT, begin, k - 1] * scale[k] * going[LEFT, end, k]
                rightward += going[RIGHT, begin, k - 1] * scale[k] * stopped[LEFT, end, k]
            joined[LEFT, end, begin] = leftward * arc[end, begin]
            joined[RIGHT, begin, end] = rightward * arc[begin, end]
            for side, head, edge in ((LEFT, end, begin), (RIGHT, begin, end)):
                total = 0.0
                for child in range(begin + side, end + side):
                    total += joined[side, head, child] * stopped[side, child, edge]
                halves[side, head, edge] = total
                stopped[side, head, edge] = total * valence[head, side, 1, STOP]
                going[side, head, edge] = total * valence[head, side, 1, GO]
        if end:
            scale[end] = 1 / (halves[LEFT, end, 0] + halves[RIGHT, 0, end])
            for table in range(4):
                for begin in range(end):
                    tables[table, LEFT, end, begin] *= scale[end]
                    tables[table, RIGHT, begin, end] *= scale[end]
    return tables, scale


@vector_kernel
def _outside(
    arc: Floats, valence: Floats, tables: Floats, scale: Floats, arcs: Floats, choices: Floats
) -> float:
    """Fills in the expected counts of `arcs` and `choices`, and returns the total weight."""
    last = len(arc) - 1
    halves, stopped, going, joined = tables[0], tables[1], tables[2], tables[3]
    # The derivative of the total's logarithm by each entry of those tables.
    slopes = np.zeros((3, 2, last + 1, last + 1))
    by_stopped, by_going, by_joined = slopes[0], slopes[1], slopes[2]
    total = 0.0
    for root in range(last + 1):
        total += arc[root, root] * stopped[LEFT, root, 0] * stopped[RIGHT, root, last]
    for root in range(last + 1):
        by_stopped[LEFT, root, 0] = arc[root, root] * stopped[RIGHT, root, last] / total
        by_stopped[RIGHT, root, last] = arc[root, root] * stopped[LEFT, root, 0] / total
        arcs[root, root] = by_stopped[LEFT, root, 0] * stopped[LEFT, root, 0]
    for end in range(last, -1, -1):
        for begin in range(end + 1):
            for side, head, edge in ((LEFT, end, begin), (RIGHT, begin, end)):
                has_one = int(begin < end)
                stops = by_stopped[side, head, edge] * valence[head, side, has_one, STOP]
                goes = by_going[side, head, edge] * valence[head, side, has_one, GO]
                choices[head, side, has_one, STOP] += stops * halves[side, head, edge]
                choices[head, side, has_one, GO] += goes * halves[side, head, edge]
                for child in range(begin + side, end + side):
                    by_joined[side, head, child] += (stops + goes) * stopped[side, child, edge]
                    by_stopped[side, child, edge] += (stops + goes) * joined[side, head, child]
                arcs[head, edge] += by_joined[side, head, edge] * joined[side, head, edge]
            leftward = by_joined[LEFT, end, begin] * arc[end, begin]
            rightward = by_joined[RIGHT, begin, end] * arc[begin, end]
            for k in range(begin + 1, end + 1):
                by_stopped[RIGHT, begin, k - 1] += leftward * scale[k] * going[LEFT, end, k]
                by_going[LEFT, end, k] += leftward * scale[k] * stopped[RIGHT, begin, k - 1]
                by_going[RIGHT, begin, k - 1] += rightward * scale[k] * stopped[LEFT, end, k]
                by_stopped[LEFT, end, k] += rightward * scale[k] * going[RIGHT, begin, k - 1]
    return total


@kernel
def _decode(
    first: int, stop: int, tokens: Ints, cells: Ints, scores: Floats, valence: Floats, heads: Ints
) -> None:
    for sentence in range(first, stop):
        words = slice(tokens[sentence], tokens[sentence + 1])
        length = words.stop - words.start
        if length:
            arc = scores[cells[sentence] : cells[sentence + 1]].reshape(length, -1)
            _viterbi(arc, valence[words], heads[words])


@kernel
def _viterbi(arc: Floats, valence: Floats, heads: Ints) -> None:
    """The recurrence of `_inside`, over logarithms and with the maximum in place of the sum."""
    length = len(arc)
    tables, back = np.full((3, 2, length, length), -np.inf), np.zeros((2, length, length), np.int64)
    stopped, going, joined = tables[0], tables[1], tables[2]
    # For a half, its outermost dependent. For an arc, where the head's earlier dependents end.
    outermost, reach = back[0], back[1]
    for end in range(length):
        for side in (LEFT, RIGHT):
            stopped[side, end, end] = valence[end, side, 0, STOP]
            going[side, end, end] = valence[end, side, 0, GO]
        for begin in range(end - 1, -1, -1):
            for side, head, edge in ((LEFT, end, begin), (RIGHT, begin, end)):
                best, step = -np.inf, 2 * side - 1
                for k in range(head, edge, step):
                    score = going[side, head, k] + stopped[1 - side, edge, k + step]
                    if score > best:
                        best, reach[head, edge] = score, k
                joined[side, head, edge], best = best + arc[head, edge], -np.inf
                for child in range(begin + side, end + side):
                    score = joined[side, head, child] + stopped[side, child, edge]
                    if score > best:
                        best, outermost[head, edge] = score, child
                stopped[side, head, edge] = best + valence[head, side, 1, STOP]
                going[side, head, edge] = best + valence[head, side, 1, GO]

    best, root = -np.inf, 0
    for word in range(length):
        score = arc[word, word] + stopped[LEFT, word, 0] + stopped[RIGHT, word, -1]
        if score > best:
            best, root = score, word
    heads[root] = -1
    waiting = [(root, 0), (root, length - 1)]
    while waiting:
        head, edge = waiting.pop()
        if head != edge:
            child = outermost[head, edge]
            heads[child], inner = head, reach[head, child]
            waiting.append((head, inner))
            waiting.append((child, inner + (1 if edge > head else -1)))
            waiting.append((child, edge))
