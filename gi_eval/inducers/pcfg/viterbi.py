"""Exact Viterbi parsing in two passes.

The first pass finds the best score of every symbol over every span in rounded arithmetic, for
LANES right ends at once. The second walks down from the root to the few derivations that are
within rounding of the best, and compares those in floating point.

A rounded score is `CERTAIN` less the cost, in `UNITS` to a nat; 0 is impossible. A symbol is
*wide* if it is a left child that can cover several words. A *pair* is a wide symbol and a parent.
`words` [position] are one sentence's terminals. `Tables` and `Space` describe the other arrays.
"""

from typing import Any, NamedTuple

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.runtime.kernels import compiled_as, kernel

LANES = 16
# A sentence of 300 words has 600 rules, so each may cost 27 nats: a count of 1 in 10^11.
CERTAIN, UNITS = 2**30, 2**16
PARENT, LEFT, RIGHT, COST, PAIR = range(5)
_SYMBOL, _BEGIN, _END, _NEXT, _BEST = range(5)
_ITEM, _LEFT_ITEM, _RIGHT_ITEM, _RULE = range(4)
# Unsigned numbers are cast to this before a call, so that a helper is compiled for one type only.
_Signed = int | np.int64


class Tables(NamedTuple):
    """A grammar whose first `wide` symbols are wide, and whose first `fixed` include the parents
    of pairs. Each `*_start` says where the entries of each symbol, or terminal, start."""

    wide: int
    fixed: int
    # Rows of (PARENT, LEFT, RIGHT, COST, PAIR), by right child, wide left children first.
    rules: Ints
    rule_scores: Floats
    right_start: Ints
    by_left: Ints
    left_start: Ints
    by_parent: Ints
    parent_start: Ints
    pair_parent: Ints
    pair_start: Ints
    # Rows of (symbol, cost), by terminal.
    emissions: Ints
    emission_scores: Floats
    terminal_start: Ints
    start_scores: Floats


class Space(NamedTuple):
    """What the parser works in. Only `lanes` and `lefts` may start with anything but zeros."""

    # For each begin, a row for each pair and then for each symbol held; a lane for each end.
    lanes: Ints
    # held[begin, :counts[begin]] are the symbols found; place[begin, symbol] counts from 1.
    held: Ints
    counts: Ints
    place: Ints
    # lefts[begin, end, symbol] is the rounded score of a wide symbol.
    lefts: Ints
    # The items and edges that may be in the best parse, from row 1; a cell's items are linked.
    items: Ints
    item_scores: Floats
    edges: Ints
    first_item: Ints


@kernel
def parse(
    tokens: Ints, offsets: Ints, tables: Tables, space: Space, scores: Floats, out: Ints
) -> int:
    """Write each sentence's best log probability, and its nodes, parents first, as rows of
    (symbol, begin, end) from row `2 * offsets[sentence]` of `out`.

    Returns how many sentences it did, which is not all if `items` or `edges` is too short.
    """
    for sentence in range(len(scores)):
        words = tokens[offsets[sentence] : offsets[sentence + 1]]
        blocks, space.items[0, 0] = (len(words) + LANES - 1) // LANES, 0
        # A plain 0 has a type of its own, for which the helpers would be compiled again.
        found: Any = np.int64(0)
        # Up to the last block of ends, and down again, since only one block is kept at a time.
        for step in range(1 - blocks, blocks):
            last = len(words) - abs(step) * LANES
            _fill(words, last, tables, space)
            if step >= 0:
                found = _near_best(words, last, found, tables, space)
            if found < 0:
                return sentence
        if blocks:
            scores[sentence] = _choose(words, found, tables, space, out[2 * offsets[sentence] :])
    return len(scores)


@kernel
def _clear(begin: int, held: Ints, counts: Ints, place: Ints) -> None:
    """Forget the symbols that are held at `begin`."""
    for slot in range(counts[begin]):
        place[begin, held[begin, slot]] = 0
    counts[begin] = 0


@kernel
def _hold(begin: int, symbol: int, held: Ints, counts: Ints, place: Ints) -> None:
    """Give a symbol the next place at `begin`."""
    held[begin, counts[begin]] = symbol
    counts[begin] += 1
    place[begin, symbol] = counts[begin]


def _raise_as_vector(_: Any, lanes: Any, target: Any, source: Any, amount: Any) -> Any:
    """`_raise_lanes` in vector instructions. A plain loop makes parsing 1.6 times slower."""
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        array, target, source, amount = arguments
        data = context.make_array(lanes)(context, builder, array).data

        def cells(row: Any) -> list[Any]:
            start = builder.gep(data, [builder.mul(row, row.type(LANES))], inbounds=True)
            return [builder.gep(start, [row.type(lane)], inbounds=True) for lane in range(LANES)]

        def vector(values: Any) -> Any:
            filled = ir.VectorType(amount.type, LANES)(None)
            for lane, value in enumerate(values):
                filled = builder.insert_element(filled, value, amount.type(lane))
            return filled

        old = vector(map(builder.load, cells(target)))
        new = builder.add(vector(map(builder.load, cells(source))), vector([amount] * LANES))
        best = builder.select(builder.icmp_signed(">", new, old), new, old)
        for lane, cell in enumerate(cells(target)):
            builder.store(builder.extract_element(best, amount.type(lane)), cell)

    return types.void(lanes, types.intp, types.intp, types.int32), generate


@compiled_as(_raise_as_vector)
def _raise_lanes(lanes: Ints, target: int, source: int, amount: int | np.int64) -> None:
    lanes[target] = np.maximum(lanes[target], lanes[source] + amount)


@kernel
def _fill(words: Ints, last: int, tables: Tables, space: Space) -> None:
    """The rounded scores of the spans that end at `last`, in lane 0, or up to LANES - 1 before."""
    lanes, held, counts, place, lefts = space[:5]
    rules, emissions, pairs = tables.rules, tables.emissions, np.int64(len(tables.pair_parent))
    stride = pairs + held.shape[1]
    for begin in range(last - 1, -1, -1):
        # A pair's row is the best rule and right child that start at `begin`, for any left child.
        origin = begin * stride
        before = origin + pairs - 1
        _clear(begin, held, counts, place)
        for symbol in range(tables.fixed):
            _hold(begin, symbol, held, counts, place)
        for row in range(origin, before + 1 + tables.fixed):
            for lane in range(LANES):
                lanes[row, lane] = 0

        word = words[begin]
        for emission in range(tables.terminal_start[word], tables.terminal_start[word + 1]):
            symbol, cost = emissions[emission, 0], emissions[emission, 1]
            if last - begin <= LANES:
                if place[begin, symbol] == 0:
                    _hold(begin, symbol, held, counts, place)
                    lanes[before + counts[begin]] = 0
                lanes[before + place[begin, symbol], last - begin - 1] = CERTAIN - cost
            if symbol < tables.wide or begin + 1 == last:
                continue
            for entry in range(tables.left_start[symbol], tables.left_start[symbol + 1]):
                rule = tables.by_left[entry]
                parent, right = rules[rule, PARENT], place[begin + 1, rules[rule, RIGHT]]
                if right:
                    if place[begin, parent] == 0:
                        _hold(begin, parent, held, counts, place)
                        lanes[before + counts[begin]] = 0
                    target, source = before + place[begin, parent], before + stride + right
                    _raise_lanes(lanes, target, source, -np.int64(cost + rules[rule, COST]))

        for middle in range(begin + 1, last + 1):
            if last - middle < LANES:
                for symbol in range(tables.wide):
                    lefts[begin, middle, symbol] = lanes[before + 1 + symbol, last - middle]
            for symbol in range(tables.wide if middle < last else 0):
                left = lefts[begin, middle, symbol]
                if left:
                    for pair in range(tables.pair_start[symbol], tables.pair_start[symbol + 1]):
                        target = before + 1 + tables.pair_parent[pair]
                        _raise_lanes(lanes, target, middle * stride + pair, left - CERTAIN)

        for slot in range(counts[begin] if begin else 0):
            symbol = held[begin, slot]
            for rule in range(tables.right_start[symbol], tables.right_start[symbol + 1]):
                if rules[rule, LEFT] >= tables.wide:
                    break
                target, cost = origin + rules[rule, PAIR], np.int64(rules[rule, COST])
                _raise_lanes(lanes, target, before + 1 + slot, -cost)


@kernel
def _emission(word: int, symbol: _Signed, emissions: Ints, terminal_start: Ints) -> _Signed:
    """The row of `emissions` in which `symbol` emits `word`, or -1."""
    for emission in range(terminal_start[word], terminal_start[word + 1]):
        if emissions[emission, 0] == symbol:
            return np.int64(emission)
    return -1


@kernel
def _item(symbol: _Signed, begin: _Signed, end: int, items: Ints, first_item: Ints) -> int:
    """The row of an item, which is added if it is new. Row 0 holds the number of items."""
    item = first_item[begin, end]
    while item and items[item, _SYMBOL] != symbol:
        item = items[item, _NEXT]
    if item == 0:
        item = items[0, 0] = items[0, 0] + 1
        items[item, _SYMBOL], items[item, _BEGIN], items[item, _END] = symbol, begin, end
        items[item, _NEXT], first_item[begin, end] = first_item[begin, end], item
    return int(item)


@kernel
def _near_best(words: Ints, last: int, found: int, tables: Tables, space: Space) -> int:
    """Add this block's edges that may be in the best parse, parents first, to the `found` ones.
    Returns their new number, or -1 if there is no room.

    Rounding moves a derivation of w words by less than w, so the best is within 2w of the top.
    """
    lanes, held, counts, place, lefts, items, _, edges, first_item = space
    rules, emissions, pairs = tables.rules, tables.emissions, np.int64(len(tables.pair_parent))
    length, stride = len(words), pairs + held.shape[1]
    top = -np.inf
    for choosing in range(2 if last == length else 0):
        for slot in range(counts[0]):
            inside = lanes[pairs + slot, 0]
            score = inside + UNITS * tables.start_scores[held[0, slot]] if inside else -np.inf
            top = max(top, score)
            if choosing and score > top - 2 * length:
                _item(np.int64(held[0, slot]), np.int64(0), length, items, first_item)

    for end in range(last, max(last - LANES, 0), -1):
        for begin in range(end):
            item, first_item[begin, end] = first_item[begin, end], 0
            while item and end - begin > 1:
                parent, lane = items[item, _SYMBOL], last - end
                inside = lanes[begin * stride + pairs - 1 + place[begin, parent], lane]
                for entry in range(tables.parent_start[parent], tables.parent_start[parent + 1]):
                    rule = tables.by_parent[entry]
                    left, right = np.int64(rules[rule, LEFT]), np.int64(rules[rule, RIGHT])
                    needed = inside + rules[rule, COST] + CERTAIN - 2 * (end - begin)
                    stop = end
                    if left >= tables.wide:
                        emission = _emission(words[begin], left, emissions, tables.terminal_start)
                        if emission < 0:
                            continue
                        stop, needed = begin + 2, needed - CERTAIN + emissions[emission, 1]
                    for middle in range(begin + 1, stop):
                        if place[middle, right] == 0:
                            continue
                        score = lanes[middle * stride + pairs - 1 + place[middle, right], lane]
                        of_left = lefts[begin, middle, left] if left < tables.wide else 0
                        if score + of_left < needed:
                            continue
                        if found == len(edges) or items[0, 0] + 2 >= len(items):
                            return -1
                        edges[found, _ITEM], edges[found, _RULE] = item, rule
                        edges[found, _LEFT_ITEM] = _item(left, begin, middle, items, first_item)
                        edges[found, _RIGHT_ITEM] = _item(right, middle, end, items, first_item)
                        found += 1
                item = items[item, _NEXT]
    return found


@kernel
def _choose(words: Ints, found: int, tables: Tables, space: Space, out: Ints) -> float:
    """Write the best parse that the edges allow, and return its score.

    Of equal derivations the first wins: by split, then by the right child's place, then by rule.
    """
    place, items, scores, edges = space.place, space.items, space.item_scores, space.edges
    for item in range(1, items[0, 0] + 1):
        scores[item], begin = -np.inf, items[item, _BEGIN]
        if items[item, _END] == begin + 1:
            symbol = items[item, _SYMBOL]
            emission = _emission(words[begin], symbol, tables.emissions, tables.terminal_start)
            scores[item] = tables.emission_scores[emission]
    ordered = 0
    for edge in range(found - 1, -1, -1):
        item, right = edges[edge, _ITEM], edges[edge, _RIGHT_ITEM]
        score = scores[edges[edge, _LEFT_ITEM]] + tables.rule_scores[edges[edge, _RULE]]
        score += scores[right]
        wins = score > scores[item]
        if score == scores[item]:
            rival, middle = edges[items[item, _BEST], _RIGHT_ITEM], items[right, _BEGIN]
            if right == rival:
                wins = edges[edge, _RULE] < edges[items[item, _BEST], _RULE]
            elif middle != items[rival, _BEGIN]:
                wins = middle < items[rival, _BEGIN]
            else:
                if ordered != items[item, _END]:
                    ordered = items[item, _END]
                    _order(words, ordered, tables, space)
                wins = place[middle, items[right, _SYMBOL]] < place[middle, items[rival, _SYMBOL]]
        if wins:
            scores[item], items[item, _BEST] = score, edge

    top, root = -np.inf, 0
    for item in range(1, items[0, 0] + 1):
        if items[item, _END] - items[item, _BEGIN] < len(words):
            break
        score = scores[item] + tables.start_scores[items[item, _SYMBOL]]
        if score == top:
            _order(words, len(words), tables, space)
        if score > top or (score == top and place[0, items[item, _SYMBOL]] < place[0, out[0, 1]]):
            top, root, out[0, 1] = score, item, items[item, _SYMBOL]

    # Each row holds its item until its turn. A subtree over w words has 2w - 1 nodes.
    out[0, 0] = root if root else -1
    for row in range(2 * len(words) - 1 if root else 0):
        item = out[row, 0]
        begin, end, edge = items[item, _BEGIN], items[item, _END], items[item, _BEST]
        out[row, 0], out[row, 1], out[row, 2] = items[item, _SYMBOL], begin, end
        if end - begin > 1:
            left = out[row + 1, 0] = edges[edge, _LEFT_ITEM]
            out[row + 2 * (items[left, _END] - begin), 0] = edges[edge, _RIGHT_ITEM]
    return float(top)


@kernel
def _order(words: Ints, end: int, tables: Tables, space: Space) -> None:
    """Place the symbols of each span with this end as a plain chart parser would find them."""
    held, counts, place, lefts = space[1:5]
    rules, emissions, starts = tables.rules, tables.emissions, tables.terminal_start
    for begin in range(end - 1, -1, -1):
        _clear(begin, held, counts, place)
        if begin == end - 1:
            for emission in range(starts[words[begin]], starts[words[begin] + 1]):
                _hold(begin, emissions[emission, 0], held, counts, place)
        for middle in range(begin + 1, end):
            for slot in range(counts[middle]):
                right = held[middle, slot]
                for rule in range(tables.right_start[right], tables.right_start[right + 1]):
                    parent, left = rules[rule, PARENT], np.int64(rules[rule, LEFT])
                    if left < tables.wide:
                        possible = lefts[begin, middle, left] > 0
                    elif middle == begin + 1:
                        possible = _emission(words[begin], left, emissions, starts) >= 0
                    else:
                        break
                    if possible and place[begin, parent] == 0:
                        _hold(begin, parent, held, counts, place)
