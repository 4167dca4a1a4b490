"""A lower estimate for class A: projected gradient ascent on Σ z_x f(x).

The ball is that of p = 1 and r = 1: ‖α‖_1, ‖β‖_∞ and each row's 1-norm are at most 1.
"""

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.runtime.kernels import kernel

_MOMENTUM = 0.7
_NEGLIGIBLE = 1e-30


def ascend(
    strings: Strings, z: Floats, states: int, steps: int, random: np.random.Generator
) -> tuple[float, Floats, Floats]:
    """The greatest Σ z_x f(x) met, with that automaton's matrices and final weights.

    The sum is linear in α, so some corner of α's ball is best: α is (1, 0, ..., 0).
    """
    shape = (len(strings.vocabulary), states, states)
    matrices = np.eye(states) + random.random(shape) / states
    final = random.choice([-1.0, 1.0], states)
    velocity = np.zeros(shape)
    forward = np.zeros((int(strings.lengths.max()) + 1, states))
    best = (0.0, matrices, np.zeros(states))
    for _ in range(steps):
        _project_rows(matrices.reshape(-1, states))
        grad, grad_final = np.zeros(shape), np.zeros(states)
        _gradient(strings.ids, strings.offsets, z, matrices, final, forward, grad, grad_final)
        # The sum is linear in β too, so for these matrices the best β is the sign of its gradient.
        value = float(np.abs(grad_final).sum())
        if value > best[0]:
            best = (value, matrices, np.sign(grad_final))
        # Each symbol moves at the same pace, however rare it is.
        grad_norm = np.sqrt(np.einsum("aij,aij->a", grad, grad)) + _NEGLIGIBLE
        grad /= grad_norm[:, None, None]
        velocity *= _MOMENTUM
        velocity += grad
        matrices = matrices + velocity
        final = np.clip(final + np.sign(grad_final), -1, 1)
    return best


@kernel
def _project_rows(rows: Floats) -> None:
    """Project `rows` [row, column] on the unit l1 ball, by soft thresholding, in place."""
    width = rows.shape[1]
    for row in range(len(rows)):
        shrink = 0.0
        for _ in range(width):
            total, count = 0.0, 0
            for column in range(width):
                if abs(rows[row, column]) > shrink:
                    total += abs(rows[row, column])
                    count += 1
            if count == 0 or (total - 1) / count <= shrink:
                break
            shrink = (total - 1) / count
        for column in range(width):
            magnitude = max(abs(rows[row, column]) - shrink, 0.0)
            rows[row, column] = magnitude if rows[row, column] > 0 else -magnitude


@kernel
def _gradient(
    ids: Ints,
    offsets: Ints,
    z: Floats,
    matrices: Floats,
    final: Floats,
    forward: Floats,
    grad: Floats,
    grad_final: Floats,
) -> None:
    """Add the gradient of Σ z_x f(x) to `grad` [symbol, from, to] and `grad_final` [state].

    `offsets` [string + 1] index `ids` [token], and `z` is [string]. `forward` [position, state] is
    work space.
    """
    states = len(final)
    backward, earlier = np.empty(states), np.empty(states)
    forward[0, 0] = 1.0
    for string in range(len(z)):
        if z[string] == 0:
            continue
        start, length = offsets[string], offsets[string + 1] - offsets[string]
        for at in range(length):
            symbol = ids[start + at]
            for j in range(states):
                total = 0.0
                for i in range(states):
                    total += forward[at, i] * matrices[symbol, i, j]
                # Subnormal numbers are slow, and long strings would reach them.
                forward[at + 1, j] = total if abs(total) > _NEGLIGIBLE else 0.0
        for i in range(states):
            grad_final[i] += z[string] * forward[length, i]
            backward[i] = z[string] * final[i]
        for at in range(length - 1, -1, -1):
            symbol = ids[start + at]
            for i in range(states):
                total, weight = 0.0, forward[at, i]
                for j in range(states):
                    grad[symbol, i, j] += weight * backward[j]
                    total += matrices[symbol, i, j] * backward[j]
                earlier[i] = total if abs(total) > _NEGLIGIBLE else 0.0
            for i in range(states):
                backward[i] = earlier[i]
