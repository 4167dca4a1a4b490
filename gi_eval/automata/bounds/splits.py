"""The quantity W of a sample, and the split of its strings that attains it.

Cut each string in two so that the most used prefix or suffix is used least.

Prefixes and suffixes are both called affixes here, and an affix's load is its number of uses.
"""

import math
from dataclasses import dataclass

import numpy as np

from gi_eval.automata.string_counts import StringCounts
from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.runtime.feedback import progress
from gi_eval.runtime.kernels import kernel

_STEEPNESS = np.geomspace(4, 300, 40)
_COST_UNITS = 2**24
_THRESHOLDS = (0.5, 0.75, 0.9, 0.97)
_MOST_VARIABLES = 10_000
_MOST_NODES = 50
_PEELING_ROUNDS = 50


@dataclass(frozen=True, eq=False)
class StringSplit:
    """String i is cut after `cuts[i]` symbols.

    No prefix or suffix is then used more than `W` times, and no split does better than `W_lower`.
    """

    cuts: Ints
    W: int
    W_lower: int


def best_split(sample: Strings, quick: bool = False) -> StringSplit:
    """The best split found within a fixed amount of work. `quick` leaves out the solver.

    >>> split = best_split(Strings.from_lists(["a", "a", "a", "b"]))
    >>> split.W, split.W_lower
    (2, 2)
    """
    return split_of(StringCounts.of(sample), quick)


def split_of(tally: StringCounts, quick: bool = False) -> StringSplit:
    prefix = tally.cuts.prefix
    affixes = np.stack([prefix, tally.cuts.suffix + prefix.max() + 1])
    split = _balance(tally, affixes)
    if quick or split.W_lower == split.W:
        return split
    cuts, lower = solve_split(tally, affixes, split.W_lower, split.W)
    if cuts is None:
        return StringSplit(split.cuts, split.W, lower)
    return StringSplit(cuts, int(_loads(tally, affixes, cuts).max()), lower)


def _balance(tally: StringCounts, affixes: Ints) -> StringSplit:
    """Move each string to its cheapest cut, at costs that rise ever more steeply with load."""
    starts = tally.cuts.offsets[tally.kind]
    lengths = tally.strings.lengths[tally.kind]
    cuts = lengths // 2
    loads = _loads(tally, affixes, cuts)
    best, upper = cuts.copy(), int(loads.max())
    lower = int(np.max(-(-tally.counts // (tally.strings.lengths + 1))))
    for sweep, steepness in enumerate(progress(_STEEPNESS, "splitting", len(_STEEPNESS))):
        if lower == upper:
            break
        top = int(loads.max())
        costs = np.exp(steepness * (np.arange(2 * top + 1) / top - 1))
        _sweep(starts, lengths, affixes, costs, cuts, loads)
        if loads.max() < upper:
            best, upper = cuts.copy(), int(loads.max())
        if sweep % 4 == 3:
            load_costs = costs[np.minimum(loads, 2 * top)]
            weights = (load_costs / load_costs.max() * _COST_UNITS).astype(np.int64)
            lower = max(lower, _proven_load(tally, affixes, weights))
    if lower < upper:
        loads = _loads(tally, affixes, best)
        for share in _THRESHOLDS:
            lower = max(lower, _proven_load(tally, affixes, (loads >= share * upper).astype(int)))
    return StringSplit(best, upper, lower)


def _loads(tally: StringCounts, affixes: Ints, cuts: Ints) -> Ints:
    used = affixes[:, tally.cuts.offsets[tally.kind] + cuts]
    return np.bincount(used.ravel(), minlength=int(affixes.max()) + 1)


def _proven_load(tally: StringCounts, affixes: Ints, weights: Ints) -> int:
    """A lower bound on W from any weights on the affixes, in exact arithmetic.

    The greatest load is at least the weighted mean load, to which each string adds at least
    the weight of its lightest cut.
    """
    cut_weights = weights[affixes[0]] + weights[affixes[1]]
    lightest = np.minimum.reduceat(cut_weights, tally.cuts.offsets[:-1])
    return -(-int(np.sum(lightest * tally.counts)) // int(weights.sum()))


@kernel
def _sweep(
    starts: Ints, lengths: Ints, affixes: Ints, costs: Floats, cuts: Ints, loads: Ints
) -> None:
    """Move each string to its cheapest cut, updating `cuts` [string] and `loads` [affix].

    `costs` is [load]. `affixes` is [side, cut], where a string's cuts begin at `starts` [string].
    """
    most_load = len(costs) - 1
    for string in range(len(starts)):
        start = starts[string]
        for side in range(2):
            loads[affixes[side, start + cuts[string]]] -= 1
        cheapest = np.inf
        for cut in range(lengths[string] + 1):
            cost = 0.0
            for side in range(2):
                cost += costs[min(loads[affixes[side, start + cut]], most_load)]
            if cost < cheapest:
                cheapest, cuts[string] = cost, cut
        for side in range(2):
            loads[affixes[side, start + cuts[string]]] += 1


def solve_split(
    tally: StringCounts, affixes: Ints, lower: int, upper: int
) -> tuple[Ints | None, int]:
    """Cuts with W below `upper`, if any are found, and a lower bound no worse than `lower`."""
    uses, items, crowded = _peel(tally, affixes, lower)
    if len(items) > _MOST_VARIABLES:
        return None, lower
    if len(items):
        solution, lower = _solve(tally, affixes, items, crowded, lower, upper - 1)
        if solution is None:
            return None, lower
        uses[items] = solution
    cut_of_item = np.arange(len(uses)) - tally.cuts.offsets[tally.cuts.string]
    cuts = np.empty(tally.m, np.int64)
    cuts[np.argsort(tally.kind, kind="stable")] = np.repeat(cut_of_item, uses)
    return cuts, lower


def _peel(tally: StringCounts, affixes: Ints, load: int) -> tuple[Ints, Ints, Bools]:
    """Settle the strings that cannot matter to any W of at least `load`.

    An affix is crowded if the unsettled strings could take it past `load`. A string with a cut
    that has no crowded affix takes it, which leaves others less crowded. Returns the uses of each
    cut so far, the cuts of the unsettled strings, and the crowded affixes.
    """
    string, size = tally.cuts.string, int(affixes.max()) + 1
    uses = np.zeros(len(string), np.int64)
    items: Ints = np.arange(len(string))
    crowded: Bools = np.ones(size, bool)
    for _ in range(_PEELING_ROUNDS):
        ends = affixes[:, items]
        crowded = np.bincount(ends.ravel(), np.tile(tally.counts[string[items]], 2), size) > load
        free = items[~crowded[ends].any(axis=0)]
        if not len(free):
            break
        settled, first = np.unique(string[free], return_index=True)
        uses[free[first]] = tally.counts[settled]
        items = items[~np.isin(string[items], settled)]
    return uses, items, crowded


def _solve(
    tally: StringCounts, affixes: Ints, items: Ints, crowded: Bools, least: int, most: int
) -> tuple[Ints | None, int]:
    """Minimise W from `least` to `most`, with a variable for the uses of each cut, and W last."""
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import coo_array, hstack

    size = len(items)
    strings, sizes = np.unique(tally.cuts.string[items], return_counts=True)
    string, counts = arrays.owners(arrays.offsets_of(sizes)), tally.counts[strings]
    copies = coo_array((np.ones(size), (string, np.arange(size))), shape=(len(strings), size + 1))
    side, item = np.nonzero(crowded[affixes[:, items]])
    used, affix = np.unique(affixes[side, items[item]], return_inverse=True)
    loads = coo_array((np.ones(len(item)), (affix, item)), shape=(len(used), size))
    excess = hstack([loads, coo_array(-np.ones((len(used), 1)))])
    result = milp(
        np.append(np.zeros(size), 1),
        integrality=np.ones(size + 1, int),
        bounds=Bounds(np.append(np.zeros(size), least), np.append(counts[string], most)),
        constraints=[LinearConstraint(copies, counts, counts), LinearConstraint(excess, ub=0)],
        options={"node_limit": _MOST_NODES, "mip_rel_gap": 0},
    )
    infeasible = 2
    if result.status == infeasible:
        return None, most + 1
    if result.x is None:
        return None, least
    proven = math.ceil(max(least, result.mip_dual_bound) - 1e-4)
    return np.rint(result.x[:-1]).astype(np.int64), proven
