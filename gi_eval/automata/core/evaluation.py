"""Running an automaton over a batch of strings."""

import math
from collections.abc import Iterable, Sequence, Set

import numpy as np

from gi_eval.automata.core.weights import Weights
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.formats.shared.builder import composed
from gi_eval.runtime.kernels import kernel


def as_strings(strings: Strings | Iterable[Sequence[str]]) -> Strings:
    if isinstance(strings, Strings):
        return strings
    rows = []
    for row in strings:
        if isinstance(row, str | Set) or not isinstance(row, Iterable):
            raise InputError(f"each string must be a list of symbols, not {row!r}")
        rows.append(symbols := list(row))
        if not all(isinstance(symbol, str) for symbol in symbols):
            raise InputError(f"symbols must be text, unlike some in {symbols!r}")
    return Strings.from_lists(rows).map(composed)


def evaluate(alphabet: Sequence[str], weights: Weights, strings: Strings) -> Floats:
    """f of each string. A symbol outside the alphabet has the matrix 0."""
    values, exponents = _scaled_values(weights, strings.ids_in(alphabet), strings.offsets)
    with np.errstate(over="ignore"):
        values = np.ldexp(values, np.clip(exponents, -(2**20), 2**20).astype(np.int32))
    overflowed = np.flatnonzero(~np.isfinite(values))
    if len(overflowed):
        raise InputError(f"the value of string {overflowed[0]} is too large for a float")
    return values


def signed_logs(
    alphabet: Sequence[str], weights: Weights, strings: Strings
) -> tuple[Floats, Floats]:
    """The sign of f and ln |f|, which a float holds however long the string."""
    values, exponents = _scaled_values(weights, strings.ids_in(alphabet), strings.offsets)
    with np.errstate(divide="ignore"):
        return np.sign(values), np.log(np.abs(values)) + exponents * math.log(2)


def _scaled_values(weights: Weights, ids: Ints, offsets: Ints) -> tuple[Floats, Ints]:
    values, exponents = np.zeros(len(offsets) - 1), np.zeros(len(offsets) - 1, np.int64)
    # numba compiles once for writable arrays and again for read-only ones.
    parts = [np.ascontiguousarray(part).view() for part in weights]
    for part in parts:
        part.flags.writeable = False
    magnitudes = np.abs(np.append(weights.matrices[weights.matrices != 0], weights.final))
    least, most = magnitudes[magnitudes > 0].min(initial=1), magnitudes.max(initial=1)
    if most < 1e200:
        _forward(parts[0], parts[1], parts[2], ids, offsets, 1e-290 / least, values, exponents)
    for row in np.flatnonzero(np.isnan(values) | (most >= 1e200)):
        values[row], exponents[row] = _exact_value(weights, ids[offsets[row] : offsets[row + 1]])
    return values, exponents


def _exact_value(weights: Weights, string: Ints) -> tuple[float, int]:
    """f as a value and a power of 2, where each state has an exponent of its own. This is slow."""
    if (string < 0).any():
        return 0.0, 0
    state, exponents = np.frexp(weights.initial)
    for matrix in (*(weights.matrices[symbol] for symbol in string), weights.final[:, None]):
        fractions, powers = np.frexp(matrix)
        terms = state[:, None] * fractions
        powers = np.where(terms, powers + exponents[:, None].astype(np.int64), -(2**60))
        top = powers.max(axis=0)
        state, shifts = np.frexp(np.ldexp(terms, np.maximum(powers - top, -2000)).sum(axis=0))
        exponents = np.where(state, top + shifts, 0)
    return state[0], exponents[0]


@kernel
def _forward(
    initial: Floats,
    matrices: Floats,
    final: Floats,
    ids: Ints,
    offsets: Ints,
    floor: float,
    values: Floats,
    exponents: Ints,
) -> None:
    """f is value × 2^exponent, for `values` and `exponents` [string], from `ids` [token].

    The weights are `initial`, `final` [state] and `matrices` [symbol, from, to]. The states share
    the exponent, so one that falls below `floor` could be lost, and the value is then NaN.
    """
    states = len(initial)
    state, after = np.empty(states), np.empty(states)
    for string in range(len(values)):
        for i in range(states):
            state[i] = initial[i]
        for at in range(offsets[string], offsets[string + 1] + 1):
            largest, smallest = 0.0, math.inf
            for i in range(states):
                if state[i]:
                    largest, smallest = max(largest, abs(state[i])), min(smallest, abs(state[i]))
                after[i] = 0.0
            if largest > 1e30 or 0 < largest < 1e-30:
                shift = math.frexp(largest)[1]
                exponents[string] += shift
                smallest = math.ldexp(smallest, -shift)
                for i in range(states):
                    state[i] = math.ldexp(state[i], -shift)
            if smallest < floor:
                values[string] = math.nan
            if smallest < floor or at == offsets[string + 1]:
                break
            symbol = ids[at]
            if symbol >= 0:
                for i in range(states):
                    weight = state[i]
                    for j in range(states):
                        after[j] += weight * matrices[symbol, i, j]
            for i in range(states):
                state[i] = after[i]
        for i in range(states):
            values[string] += state[i] * final[i]
