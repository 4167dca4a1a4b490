"""Running an automaton over a batch of strings."""

import math
from collections.abc import Iterable, Sequence, Set

import numpy as np

from gi_eval.automata.core.weights import Weights
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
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
    return Strings.from_lists(rows)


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
    sizes = np.abs(np.append(weights.matrices[weights.matrices != 0], weights.final))
    least, most = sizes[sizes > 0].min(initial=1), sizes.max(initial=1)
    if most < 1e200:
        _forward(parts[0], parts[1], parts[2], ids, offsets, 1e-290 / least, values, exponents)
    if len(rows := np.flatnonzero(np.isnan(values) | (most >= 1e200))):
        # The final weights are one more step, into state 0.
        last = np.zeros((1, *weights.matrices.shape[1:]))
        last[0, :, 0] = weights.final
        steps, powers = np.frexp(np.concatenate([weights.matrices, last]))
        start, scales = np.frexp(weights.initial)
        _forward_by_state(start, scales, steps, powers, ids, offsets, rows, values, exponents)
    return values, exponents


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
    """f is value × 2^exponent. The states share the exponent, so one that falls below `floor`
    could be lost, and the value is then NaN.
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


@kernel
def _forward_by_state(
    initial: Floats,
    initial_powers: Ints,
    matrices: Floats,
    matrix_powers: Ints,
    ids: Ints,
    offsets: Ints,
    rows: Ints,
    values: Floats,
    exponents: Ints,
) -> None:
    """The slow way, in which each weight and each state has an exponent of its own."""
    states = len(initial)
    for string in rows:
        state, powers = initial.copy(), initial_powers.astype(np.int64)
        for at in range(offsets[string], offsets[string + 1] + 1):
            symbol = ids[at] if at < offsets[string + 1] else len(matrices) - 1
            after, after_powers = np.zeros(states), np.zeros(states, np.int64)
            for i in range(states if symbol >= 0 else 0):
                for j in range(states):
                    term = state[i] * matrices[symbol, i, j]
                    if term == 0:
                        continue
                    power = powers[i] + matrix_powers[symbol, i, j]
                    top = power if after[j] == 0 else max(power, after_powers[j])
                    total = math.ldexp(term, int(power - top))
                    total += math.ldexp(after[j], int(after_powers[j] - top))
                    fraction, shift = math.frexp(total)
                    after[j], after_powers[j] = fraction, top + shift
            state, powers = after, after_powers
        values[string], exponents[string] = state[0], powers[0]
