"""EMILE, of Adriaans, Trautwein and Vervoort: find types of expressions, and bracket by them.

A type is a set of contexts and one of expressions, of which most combinations occur.
Contexts and expressions are the two sides of a graph, with an edge for each combination seen.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.abl.model import first_come
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.shared.charts import Chart
from gi_eval.inducers.shared.yields import Yields
from gi_eval.runtime.kernels import kernel

# Keeps a share such as 0.7 * 10 from rounding to just over 7.
_SLACK = 1e-9


class Type(NamedTuple):
    contexts: Ints
    expressions: Ints
    # The numbers of the pairs that it covers.
    pairs: Ints


def find_types(context: Ints, expression: Ints, total: float, member: float) -> list[Type]:
    """Cover the pairs, which are distinct and sorted, with types; those that cover most first.

    `total` is the share of a type's combinations that must occur, and `member` that of the
    combinations of each one of its members.
    """
    contexts = int(context.max(initial=-1)) + 1
    ends = np.concatenate([context, expression + contexts])
    offsets = arrays.offsets_of(np.bincount(ends))
    neighbours = np.roll(ends, len(context))[np.argsort(ends, kind="stable")]
    hits, is_member = np.zeros(len(offsets), np.int64), np.zeros(len(offsets), bool)
    members, candidates = np.zeros((2, 2, len(offsets)), np.int64)
    space = (hits, is_member, members, candidates)

    found, (covers, edges) = [], np.zeros((2, len(context)), np.int64)
    for pair in np.argsort(-np.diff(offsets)[context], kind="stable").tolist():
        if covers[pair]:
            continue
        members[:, 0] = context[pair], neighbours[pair]
        sizes = _grow(offsets, neighbours, total, member, *space)
        own_contexts, own_expressions = members[0, : sizes[0]].copy(), members[1, : sizes[1]]
        count = _cover(offsets, neighbours, own_contexts, own_expressions, is_member, covers, edges)
        found.append(Type(own_contexts, own_expressions - contexts, edges[:count].copy()))
    return _needed(found, covers)


def _needed(types: list[Type], covers: Ints) -> list[Type]:
    """From the smallest up, drop each type whose pairs are all covered by others."""
    kept = []
    for each in sorted(types, key=lambda each: -len(each.pairs))[::-1]:
        if covers[each.pairs].min() > 1:
            covers[each.pairs] -= 1
        else:
            kept.append(each)
    return kept[::-1]


@kernel
def _cover(
    offsets: Ints,
    neighbours: Ints,
    contexts: Ints,
    expressions: Ints,
    is_member: Bools,
    covers: Ints,
    edges: Ints,
) -> int:
    """Count a type's pairs in `covers` [pair], list them in `edges`, and clear `is_member` [node].

    The type is the nodes `contexts` and `expressions`, and the graph is that of `_grow`.
    """
    count = 0
    for context in contexts:
        is_member[context] = False
        for edge in range(offsets[context], offsets[context + 1]):
            if is_member[neighbours[edge]]:
                covers[edge] += 1
                edges[count] = edge
                count += 1
    for expression in expressions:
        is_member[expression] = False
    return count


@kernel
def _grow(
    offsets: Ints,
    neighbours: Ints,
    total: float,
    member: float,
    hits: Ints,
    is_member: Bools,
    members: Ints,
    candidates: Ints,
) -> Ints:
    """From `members[:, 0]`, add in turn the context and the expression that occur with most
    members, while the type stays supported. Returns how many of each it then has.

    `hits` counts the members that a node occurs with. It is all 0 before and after.
    The graph is `neighbours` [edge], with `offsets` [node + 1]. `hits` and `is_member` are [node];
    `members` and `candidates` are [side, place], with the contexts on side 0.
    """
    sizes, listed = np.zeros(2, np.int64), np.zeros(2, np.int64)
    side = pairs = refusals = 0
    while refusals < 2:
        other, best = 1 - side, -1 if sizes[side] else members[side, 0]
        most = 0
        for place in range(listed[side] if sizes[side] else 0):
            node = candidates[side, place]
            if hits[node] >= most and not is_member[node] and (hits[node] > most or node < best):
                best, most = node, hits[node]
        size = sizes[side] + 1
        supported = (
            best >= 0
            and hits[best] >= member * sizes[other] - _SLACK
            and pairs + hits[best] >= total * size * sizes[other] - _SLACK
        )
        if supported:
            # A member whose support would now fall short must occur with the new one.
            short = 0
            for place in range(sizes[other]):
                short += hits[members[other, place]] < member * size - _SLACK
            for edge in range(offsets[best], offsets[best + 1] if short else 0):
                node = neighbours[edge]
                short -= is_member[node] and hits[node] < member * size - _SLACK
            supported = short == 0
        if supported:
            members[side, sizes[side]], sizes[side], is_member[best] = best, size, True
            pairs += hits[best]
            for edge in range(offsets[best], offsets[best + 1]):
                node = neighbours[edge]
                if hits[node] == 0:
                    candidates[other, listed[other]] = node
                    listed[other] += 1
                hits[node] += 1
        side, refusals = other, 0 if supported else refusals + 1
    for side in range(2):
        for place in range(listed[side]):
            hits[candidates[side, place]] = 0
    return sizes


@dataclass
class Emile(BuiltIn):
    """EMILE: expressions that occur in the same contexts form a type, and are constituents."""

    total_support: Annotated[float, "share of a type's combinations that must occur"] = 0.7
    member_support: Annotated[float, "the same share for each of its members"] = 0.5
    min_contexts: Annotated[int, "fewest contexts of a type that is used"] = 1

    weight = 10

    def __post_init__(self) -> None:
        require_count("min_contexts", self.min_contexts, 1)
        if not (0 < self.total_support <= 1 and 0 < self.member_support <= 1):
            raise InputError("total_support and member_support must be above 0, and at most 1")

    def fit(self, sentences: Strings, seed: int = 0) -> dict[str, float]:
        self._yields = Yields(sentences)
        _, context, expression = self._splits(sentences, self._yields.chart)
        kept = _telling_pairs(context, expression)
        contexts, context = np.unique(context[kept], return_inverse=True)
        expressions, expression = np.unique(expression[kept], return_inverse=True)
        types = [
            each
            for each in find_types(context, expression, self.total_support, self.member_support)
            if len(each.expressions) > 1 and len(each.contexts) >= self.min_contexts
        ]
        self._contexts = _members([contexts[each.contexts] for each in types])
        self._expressions = _members([expressions[each.expressions] for each in types])
        return {"types": len(types)}

    def state(self) -> State:
        return {
            "training": self._yields.training,
            "contexts": self._contexts,
            "expressions": self._expressions,
        }

    def restore(self, state: State) -> None:
        self._yields = Yields(state["training"])
        self._contexts, self._expressions = state["contexts"], state["expressions"]

    def parse(self, sentences: Strings) -> Spans:
        """A span has the largest type that holds both its context and its expression.

        Failing that, an expression that only one type holds is of that type in any context.
        Where spans cross, those of the first sort win, and then those of the larger type.
        """
        chart = Chart(sentences.lengths)
        cells, context, expression = self._splits(sentences, chart)
        first, stop = _find(self._expressions, expression)
        shared, types = np.zeros(len(cells), np.int64), self._expressions[1]
        _first_shared(
            self._contexts[1], *_find(self._contexts, context), types, first, stop, shared
        )
        only = np.where(stop - first == 1, np.append(types, 0)[first], 0)
        kind = np.where(shared > 0, shared, only)
        cells, shared, kind = cells[kind > 0], shared[kind > 0], kind[kind > 0]
        chosen = first_come(chart, cells, np.argsort(np.lexsort((kind, shared == 0))))
        numbers, label = np.unique(kind[np.searchsorted(cells, chosen)], return_inverse=True)
        spans, labels = chart.spans_at(chosen), tuple(f"T{n}" for n in numbers.tolist())
        return Spans(spans.begin, spans.end, label, spans.offsets, labels)

    def _splits(self, sentences: Strings, chart: Chart) -> tuple[Ints, Ints, Ints]:
        """The cell of each proper part of a sentence, a number for its context, and its yield."""
        spans, yields = chart.all_spans(), self._yields.of(sentences).astype(np.int64)
        is_part = (spans.widths > 0) & ~spans.covers(chart.lengths)
        parts = spans.keep(is_part)
        before = yields[chart.cell(parts.sentence, 0, parts.begin)]
        after = yields[chart.cell(parts.sentence, parts.end, chart.lengths[parts.sentence])]
        return np.flatnonzero(is_part), before << 32 | after, yields[is_part]


def _telling_pairs(context: Ints, expression: Ints) -> Ints:
    """One place for each distinct pair, in sorted order, of the contexts with several fillings."""
    order = np.lexsort((expression, context))
    new_context = np.diff(context[order], prepend=-1) != 0
    distinct = new_context | (np.diff(expression[order], prepend=-1) != 0)
    number = np.cumsum(new_context)[distinct]
    kept: Ints = order[distinct][np.bincount(number)[number] > 1]
    return kept


def _members(of_types: list[Ints]) -> Ints:
    """Two rows: the members of all types, sorted, and below each its type's number from 1."""
    members = np.concatenate([np.zeros(0, np.int64), *of_types])
    kinds = arrays.owners(arrays.offsets_of([len(each) for each in of_types])) + 1
    order = np.argsort(members, kind="stable")
    return np.stack([members[order], kinds[order]])


def _find(members: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """Where each key's types start and stop in a table of `_members`."""
    return np.searchsorted(members[0], keys), np.searchsorted(members[0], keys, side="right")


@kernel
def _first_shared(
    a: Ints, a_first: Ints, a_stop: Ints, b: Ints, b_first: Ints, b_stop: Ints, shared: Ints
) -> None:
    """shared[i] = the least number in both a[a_first[i]:a_stop[i]] and that run of b. Runs rise."""
    for item in range(len(shared)):
        i, j = a_first[item], b_first[item]
        while i < a_stop[item] and j < b_stop[item]:
            if a[i] == b[j]:
                shared[item] = a[i]
                break
            i, j = (i + 1, j) if a[i] < b[j] else (i, j + 1)
