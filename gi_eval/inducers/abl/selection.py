"""Choosing hypotheses that do not cross."""

from typing import Any

import numpy as np

from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.inducers.shared.charts import Chart, cubic_batches
from gi_eval.runtime.kernels import inlined, kernel
from gi_eval.runtime.threads import thread_map

_TIE = 1e-9


def first_come(chart: Chart, cells: Ints, rank: Ints) -> Ints:
    """Of the hypotheses at `cells`, in the order of `rank`, each that crosses none kept."""
    spans = chart.spans_at(cells)
    order = np.argsort(spans.sentence.astype(np.int64) * 2**32 + rank)
    kept = np.zeros(len(cells), bool)
    _keep_greedily(spans.offsets, chart.lengths, order, spans.begin, spans.end, kept)
    return cells[kept]


def most_probable(chart: Chart, cells: Ints, cost: Floats, draws: Floats) -> Ints:
    """Of the hypotheses at `cells`, those that cross nothing, and of the rest the set whose
    mean cost is lowest at each split. Ties go to the larger set, then by each cell's draw."""
    costs = np.full(chart.size, -1.0)
    costs[cells] = cost
    kept = np.zeros(chart.size, bool)

    def work(batch: tuple[int, int]) -> None:
        size = chart.lengths[slice(*batch)].max(initial=0) + 1
        rows = tuple(np.empty((3, size), np.int64))
        tables = (np.empty((size, size)), *np.empty((2, size, size), np.int64))
        _keep_cheapest(*batch, chart.lengths, chart.offsets, costs, draws, kept, rows, tables)

    thread_map(work, cubic_batches(chart.lengths), "selecting")
    return np.flatnonzero(kept)


@inlined
def _crosses(begin: int, end: int, last_end: Ints, first_begin: Ints) -> bool:
    """Given, for each position, how far the spans that start or stop there reach."""
    inside = begin + 1
    while inside < end and last_end[inside] <= end and first_begin[inside] >= begin:
        inside += 1
    return inside < end


@kernel
def _keep_greedily(
    offsets: Ints, lengths: Ints, order: Ints, begins: Ints, ends: Ints, kept: Bools
) -> None:
    for sentence in range(len(lengths)):
        last_end, first_begin = np.arange(lengths[sentence] + 1), np.arange(lengths[sentence] + 1)
        for item in order[offsets[sentence] : offsets[sentence + 1]]:
            begin, end = begins[item], ends[item]
            if not _crosses(begin, end, last_end, first_begin):
                kept[item] = True
                last_end[begin] = max(last_end[begin], end)
                first_begin[end] = min(first_begin[end], begin)


@kernel
def _keep_cheapest(
    first: int,
    stop: int,
    lengths: Ints,
    cells: Ints,
    costs: Floats,
    draws: Floats,
    kept: Bools,
    rows: tuple[Ints, ...],
    tables: tuple[Any, ...],
) -> None:
    """`rows` and `tables` are space to work in."""
    (last_end, first_begin, tied), (total, count, split) = rows, tables
    for sentence in range(first, stop):
        size, origin = lengths[sentence] + 1, cells[sentence]
        for end in range(size):
            last_end[end] = first_begin[end] = end
            for begin in range(end):
                if costs[origin + end * (end + 1) // 2 + begin] >= 0:
                    last_end[begin], first_begin[end] = end, min(first_begin[end], begin)

        # Stored on both sides of the diagonal, so that the inner loop reads along rows.
        for end in range(size):
            for begin in range(end, -1, -1):
                cell = origin + end * (end + 1) // 2 + begin
                best_mean, best_count, ties = np.inf, 0, 0
                for middle in range(begin + 1, end):
                    members = count[begin, middle] + count[end, middle]
                    if members == 0:
                        continue
                    mean = (total[begin, middle] + total[end, middle]) / members
                    if mean > best_mean + _TIE:
                        continue
                    if mean < best_mean - _TIE or members > best_count:
                        best_mean, best_count, ties = mean, members, 0
                    if members == best_count:
                        tied[ties] = middle
                        ties += 1
                best_total = best_mean * best_count if ties else 0.0
                split[begin, end] = tied[int(np.float64(draws[cell]) * ties)] if ties else 0
                if costs[cell] >= 0 and _crosses(begin, end, last_end, first_begin):
                    best_total, best_count = best_total + costs[cell], best_count + 1
                elif costs[cell] >= 0:
                    kept[cell] = True
                total[begin, end] = total[end, begin] = best_total
                count[begin, end] = count[end, begin] = best_count

        # The spans still to visit lie side by side, so a stack of their ends is enough.
        ends = tied
        begin, depth, ends[0] = 0, 1, size - 1
        while depth:
            end = ends[depth - 1]
            cell, middle = origin + end * (end + 1) // 2 + begin, split[begin, end]
            kept[cell] = costs[cell] >= 0
            if middle:
                ends[depth] = middle
                depth += 1
            else:
                begin, depth = end, depth - 1
