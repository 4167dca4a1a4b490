"""The class of DFAs with n states, which is finite: its size, its complexity, and an error bound.

A DFA here is complete, and has the value +1 on the strings that it accepts and -1 on the rest.
"""

import math
from functools import cache

import numpy as np

from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.runtime.kernels import vector_kernel
from gi_eval.runtime.seeds import stream

# An error of so many per cent is that of a guess.
VACUOUS_ERROR = 50
# Past either size, the exact count takes longer than its slightly smaller value is worth.
_COUNTED_STATES, _COUNTED_ARCS = 100, 2_000
_MOST_TABLES, _MOST_ENUMERATION_STEPS = 200_000, 3_000_000_000
_SEARCHED_STATES = 64
# A search proposes each possible change of one arc about this often, if its budget allows.
_PROPOSALS_PER_CHANGE = 30
# The first temperature of the annealing, in standard deviations of one DFA's Σ z_x f(x).
_TEMPERATURE = 0.25


def count_dfas(n: int, k: int) -> int:
    """N(n): the complete DFAs over k symbols with n states, all reachable, up to renaming.

    N(n) = 2^n h(n) / (n-1)! (Liskovets), where
    h(n) = n^(kn) - Σ_{j<n} C(n-1, j-1) n^(k(n-j)) h(j).

    >>> [count_dfas(n, 2) // 2**n for n in range(1, 6)]
    [1, 12, 216, 5248, 160675]
    """
    return int(2**n * _connected_tables(n, k) // math.factorial(n - 1))


@cache
def _connected_tables(n: int, k: int) -> int:
    smaller = (
        math.comb(n - 1, j - 1) * n ** (k * (n - j)) * _connected_tables(j, k) for j in range(1, n)
    )
    return int(n ** (k * n) - sum(smaller))


def log_count(n: int, k: int) -> float:
    """ln N(n), or for a large class its upper bound kn ln n - ln (n-1)! + n ln 2."""
    k = max(k, 1)
    if n <= _COUNTED_STATES and k * n <= _COUNTED_ARCS:
        return math.log(count_dfas(n, k))
    return k * n * math.log(n) - math.lgamma(n) + n * math.log(2)


def counting_bound(m: int, n: int, k: int) -> float:
    """sqrt(2 ln N(n) / m): Massart's bound on the complexity of the DFAs with up to n states."""
    return math.sqrt(2 * log_count(n, k) / m)


def error_bound(wrong: int, m: int, n: int, k: int, delta: float) -> float:
    """The greatest p with KL(wrong/m ‖ p) ≤ (ln N(n) + ln(n(n+1)) + ln(1/δ)) / m.

    With probability 1 - δ over m independent strings, this bounds the true error of every DFA at
    once, whatever its number of states n.

    >>> round(100 * error_bound(0, 1000, 4, 2, 0.05), 3)
    1.718
    """
    allowed, q = (log_count(n, k) + math.log(n * (n + 1) / delta)) / m, wrong / m
    low, high = q, 1.0
    while low < (p := (low + high) / 2) < high:
        divergence = sum(a * math.log(a / b) for a, b in ((q, p), (1 - q, 1 - p)) if a)
        low, high = (p, high) if divergence <= allowed else (low, p)
    return high


def can_enumerate(tally: StringCounts, n: int, runs: int) -> bool:
    """Whether trying every table on `runs` draws of signs takes no more than a second or two."""
    if not tally.k or log_count(n, tally.k) - n * math.log(2) > math.log(_MOST_TABLES):
        return False
    steps = 8 * len(tally.strings.ids) + (len(tally.strings) + n) * runs
    return n <= _SEARCHED_STATES and (count_dfas(n, tally.k) >> n) * steps < _MOST_ENUMERATION_STEPS


def all_tables(n: int, k: int) -> Ints:
    """Each table whose n states are all reachable, once: with its states in breadth-first order."""
    tables, seen = np.zeros((1, 0), np.int8), np.ones(1, np.int64)
    for arc in range(n * k):
        # An arc leaves a state that was seen, and enters one of those or the next new one.
        is_allowed = (np.arange(n) <= seen[:, None]) & (arc // k < seen[:, None])
        rows, targets = np.nonzero(is_allowed)
        tables = np.column_stack([tables[rows], targets.astype(np.int8)])
        seen = np.maximum(seen[rows], targets + 1)
    return tables.reshape(-1, n, k)


def enumerated_suprema(strings: Strings, n: int, z: Floats) -> Floats:
    """For each column of z, the greatest Σ z_x f(x) of any DFA with up to n states."""
    best, tables = np.zeros(z.shape[1]), all_tables(n, len(strings.vocabulary))
    _try_tables(tables, strings.ids, strings.offsets, np.ascontiguousarray(z), best)
    return best


def searched_suprema(strings: Strings, n: int, z: Floats, steps: int, seed: int) -> Floats:
    """Lower bounds on `enumerated_suprema`, by a local search that reads about `steps` symbols."""
    n, k = min(n, _SEARCHED_STATES), max(len(strings.vocabulary), 1)
    affordable = steps // (z.shape[1] * (len(strings.ids) + len(strings) + n))
    proposals, best = min(_PROPOSALS_PER_CHANGE * n * n * k, affordable + 1), np.zeros(z.shape[1])
    for run in range(len(best)):
        random = stream(seed, "local search", run)
        table = random.integers(n, size=(n, k)).astype(np.int8)
        changes = random.integers((n, k, n), size=(proposals, 3))
        signs = z[:, [run]].copy()
        temperatures = np.linspace(_TEMPERATURE * np.linalg.norm(signs), 0, proposals)
        slack = temperatures * random.exponential(size=proposals)
        best[run] = _anneal(table, changes, slack, strings.ids, strings.offsets, signs)
    return best


@vector_kernel
def _correlations(table: Ints, ids: Ints, offsets: Ints, z: Floats) -> Floats:
    """For each column of z, Σ_q |Σ of z over the strings that end in q|: the best final weights.

    `table` is [state, symbol], `offsets` [string + 1] index `ids` [token], and z is [string, run].
    """
    sums = np.zeros((len(table), z.shape[1]))
    for string in range(len(z)):
        # Unsigned indices need no test for negative ones.
        state = np.uint8(0)
        for symbol in ids[offsets[string] : offsets[string + 1]]:
            state = np.uint8(table[state, np.uint32(symbol)])
        for run in range(z.shape[1]):
            sums[state, run] += z[string, run]
    # As loops, these compile in a fifth of the time.
    totals = np.zeros(z.shape[1])
    for end in range(len(table)):
        for run in range(z.shape[1]):
            totals[run] += abs(sums[end, run])
    return totals


@vector_kernel
def _try_tables(tables: Ints, ids: Ints, offsets: Ints, z: Floats, best: Floats) -> None:
    """Raise `best` [run] to the `_correlations` of each of `tables` [table, state, symbol]."""
    for table in tables:
        np.maximum(best, _correlations(table, ids, offsets, z), best)


@vector_kernel
def _anneal(
    table: Ints, changes: Ints, slack: Floats, ids: Ints, offsets: Ints, z: Floats
) -> float:
    """Redirect one arc at a time, and keep each change that loses no more than its slack.

    `changes` are rows of (state, symbol, target), `slack` is [change], and z has one column.
    """
    best = current = 0.0
    for step, (state, symbol, target) in enumerate(changes):
        before, table[state, symbol] = table[state, symbol], target
        value = _correlations(table, ids, offsets, z)[0]
        if value < current - slack[step]:
            table[state, symbol] = before
        else:
            best, current = max(best, value), value
    return best
