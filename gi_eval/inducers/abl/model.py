"""Alignment-Based Learning as an inducer: align, then choose hypotheses that do not cross."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.inducers.abl import alignment
from gi_eval.inducers.abl.alignment import SIDES, affixes
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.shared.charts import Chart, cubic_batches
from gi_eval.inducers.shared.yields import first_cells
from gi_eval.runtime.kernels import inlined, kernel
from gi_eval.runtime.seeds import stream
from gi_eval.runtime.threads import thread_map

_TIE = 1e-9


class _Hypotheses(NamedTuple):
    sentences: Strings
    chart: Chart
    # For each cell: its place in the order of proposal, and its type, or -1 if none proposed it.
    rank: Ints
    kind: Ints


@dataclass
class Abl(BuiltIn):
    """Alignment-Based Learning: the parts in which two sentences differ are constituents."""

    select: Annotated[
        Literal["leaf", "branch", "first", "none"],
        "among crossing spans: likeliest yield, likeliest within its type, earliest, or all",
    ] = "leaf"
    part: Annotated[
        Literal["unequal", "equal", "both"], "which stretches of a pair become hypotheses"
    ] = "unequal"
    align: Annotated[
        Literal["default", "biased", "all", "suffix", "prefix", "affix"],
        "a pair's cheapest alignment, one of near words, or all; or the sides of a shared word",
    ] = "default"
    merge: Annotated[bool, "a span takes the type of one that it is aligned with"] = True

    uses_seed = True

    def __post_init__(self) -> None:
        if self.part != "unequal" and self.align not in ("default", "biased"):
            raise InputError(f"part={self.part} needs align=default or align=biased")
        if not self.merge and self.align in SIDES:
            raise InputError(f"merge=false needs pairs, and align={self.align} makes none")

    def fit(self, sentences: Strings, seed: int = 0) -> None:
        self.seed = seed
        chart = Chart(sentences.lengths)
        if self.align in SIDES:
            rank, kind = affixes(sentences, chart, self.align, sentences)
        else:
            rank = alignment.partners(sentences, chart, self.align, self.part)
            kind = alignment.types(chart, rank, self.merge)
        self._known = _Hypotheses(sentences, chart, rank, kind)

    def state(self) -> State:
        known = self._known
        return {"training": known.sentences, "rank": known.rank, "type": known.kind}

    def restore(self, state: State) -> None:
        training = state["training"]
        self._known = _Hypotheses(training, Chart(training.lengths), state["rank"], state["type"])

    def parse(self, sentences: Strings) -> Spans:
        """The chosen hypotheses of each sentence.

        A training sentence keeps its analysis; any other is aligned with the training ones.
        """
        training = self._known.sentences
        known = len(training)
        if sentences.digest == training.digest:
            return self._selected(self._known, np.arange(known))
        keys = Strings.concat([training, sentences]).keys()
        row_of = {key: row for row, key in reversed(list(enumerate(keys[:known])))}
        rows = np.array([row_of.get(key, -1) for key in keys[known:]], np.int64)
        unseen = np.flatnonzero(rows < 0)
        rows[unseen] = known + np.arange(len(unseen))
        wanted, places = np.unique(rows, return_inverse=True)
        parts = [Spans.empty(0)]
        if len(seen := wanted[wanted < known]):
            parts.append(self._selected(self._known, seen))
        if len(unseen):
            parts.append(self._selected(self._with_unseen(sentences.take(unseen)), rows[unseen]))
        return Spans.concat(parts).take(places)

    def _with_unseen(self, sentences: Strings) -> _Hypotheses:
        known, start = self._known, self._known.chart.size
        both = Strings.concat([known.sentences, sentences])
        chart = Chart(both.lengths)
        if self.align in SIDES:
            return _Hypotheses(both, chart, *affixes(both, chart, self.align, known.sentences))
        partner = alignment.partners(both, chart, self.align, self.part, len(known.sentences))
        kind = np.append(known.kind, np.full(chart.size - start, -1, np.int32))
        cells = start + np.flatnonzero(partner[start:] != alignment.NOT_PROPOSED)
        inherited = kind[partner[cells]] if self.merge else -1
        kind[cells] = np.where(partner[cells] == alignment.WHOLE_SENTENCE, 0, inherited)
        fresh = cells[kind[cells] < 0]
        kind[fresh] = known.kind.max(initial=0) + 1 + np.arange(len(fresh))
        return _Hypotheses(both, chart, partner, kind)

    def _selected(self, found: _Hypotheses, rows: Ints) -> Spans:
        """The chosen hypotheses of `rows`, which are all training sentences or all unseen."""
        own = Chart(found.chart.lengths[rows])
        shift = found.chart.offsets[rows] - own.offsets[:-1]
        everywhere = np.flatnonzero(found.kind >= 0)
        bounds = np.searchsorted(everywhere, found.chart.offsets)
        items, offsets = arrays.take_rows(bounds, rows)
        cells: Ints = everywhere[items] - np.repeat(shift, np.diff(offsets))
        if self.select == "first":
            cells = first_come(own, cells, found.rank[everywhere[items]])
        elif self.select != "none":
            known = len(self._known.sentences)
            yields = first_cells(found.sentences, found.chart)[everywhere]
            kinds = found.kind[everywhere] if self.select == "branch" else None
            cost = _costs(yields, kinds, int(bounds[known]), arrays.owners(bounds[known:]))
            cells = most_probable(own, cells, cost[items], self._draws(found, own, rows))
        spans = own.spans_at(cells)
        numbers, label = np.unique(found.kind[cells + shift[spans.sentence]], return_inverse=True)
        labels = tuple(f"NT-{number}" for number in numbers.tolist())
        return Spans(spans.begin, spans.end, label, spans.offsets, labels)

    def _draws(self, found: _Hypotheses, own: Chart, rows: Ints) -> Floats:
        """A training sentence breaks its ties alike, whichever others are parsed with it."""
        ties = stream(self.seed, "ties")
        if found is not self._known or own.size == found.chart.size:
            return ties.random(own.size, np.float32)
        cells, _ = arrays.take_rows(found.chart.offsets, rows)
        return ties.random(found.chart.size, np.float32)[cells]


def _costs(yields: Ints, kinds: Ints | None, trained: int, visitor: Ints) -> Floats:
    """-ln P of each hypothesis: of its yield among all, or among those of its type."""
    if kinds is None:
        events, kinds = yields, np.zeros_like(yields)
    else:
        events = np.unique(kinds.astype(np.int64) * 2**32 + yields, return_inverse=True)[1]
    return np.log(_frequency(kinds, trained, visitor) / _frequency(events, trained, visitor))


def _frequency(events: Ints, trained: int, visitor: Ints) -> Ints:
    """How often each event occurs among the first `trained`. Each later one belongs to the
    unseen sentence `visitor`, and also counts that sentence's own events."""
    counts = np.bincount(events[:trained], minlength=int(events.max(initial=0)) + 1)[events]
    own = visitor.astype(np.int64) * 2**32 + events[trained:]
    _, which, own_counts = np.unique(own, return_inverse=True, return_counts=True)
    counts[trained:] += own_counts[which]
    return counts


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
    """Set `kept` for each span, taken in `order`, that crosses none kept before it.

    `lengths` is [sentence], and `offsets` [sentence + 1] index the other arrays, which are [span].
    """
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
    """Keep the spans of least cost that do not cross, in the sentences `first` to `stop`.

    `cells` [sentence + 1] index `costs` (-1 for no hypothesis), `draws` and `kept`, all [cell]. The
    work space is three `rows` [position] and three `tables` [begin, end].
    """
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
