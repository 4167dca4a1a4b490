"""The classes that hold an automaton, and from their complexity a bound on its error.

The automaton, and so its class and margin, may be chosen after seeing the sample. Each choice
comes from a fixed grid and takes a share of δ, and the shares sum to less than 1.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gi_eval.automata.bounds import theorems
from gi_eval.automata.bounds.counting import counting_bound
from gi_eval.automata.bounds.splits import split_of
from gi_eval.automata.core.evaluation import signed_logs
from gi_eval.automata.core.wfa import WFA, automaton_of, dfa_of, weights_of
from gi_eval.automata.languages.automaton import Automaton
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError

_NORMS = (1, 2, math.inf)
# Radii and margins are whole powers of 2^(1/8).
_STEP = math.log(2) / 8
# A with each of three norms, and R_1, R_2 and R_inf.
_FAMILIES = 6
_LARGEST_LOG = 600
# The classes that hold a complete DFA with final weights ±1. The sums of its |f| diverge.
DFA_RADII = {"DFA": 1.0, "A_1": 1.0, "R_inf": 1.0}


class RiskBound(NamedTuple):
    value: float
    class_name: str
    radius: float
    margin: float
    margin_error: float


class _HoldingClass(NamedTuple):
    """A class that holds the automaton."""

    name: str
    radius_step: int
    log_complexity: float
    share_of_delta: float


def radii_of(automaton: WFA) -> dict[str, float]:
    """The radius at which each class holds it, for those that do. `A_p` is A under the norm p."""
    radii = {f"A_{p}": automaton.weight_norm(p) for p in _NORMS} | _function_radii(automaton)
    # H_2 is left out: it has the bound of R_2, and needs a larger radius.
    with suppress(InputError):
        radii["H_1"] = automaton.schatten_norm(1)
    return {name: radius for name, radius in radii.items() if math.isfinite(radius)}


def _function_radii(automaton: WFA) -> dict[str, float]:
    radii = {}
    for p in _NORMS:
        # A norm that diverges only means that no class of this kind holds the automaton.
        with suppress(InputError):
            radii[f"R_{p}"] = automaton.function_norm_bounds(p)[1]
    return radii


def complexity_of(name: str, r: float, tally: StringCounts, states: int) -> float:
    """The exact complexity of a class that `radii_of` names, or a bound in closed form.

    It is on Balle and Mohri's scale, and inf past the range of a float.
    """
    if name.startswith("A"):
        return theorems.theorem_1(tally.m, states, tally.k, tally.L, r)
    if name == "DFA":
        return counting_bound(tally.m, states, tally.k)
    if name == "H_1":
        return theorems.corollary_5(tally.m, split_of(tally, quick=True).W, r)
    if name == "R_2":
        return theorems.corollary_2(tally.m, r)[1]
    expected = theorems.expected_maximum if name == "R_1" else theorems.expected_sum
    return r * expected(tally.counts) / tally.m


def margin_bound(margin_error: float, complexity: float, m: int, delta: float) -> float:
    """margin error + 2 R + 3 sqrt(ln(2/δ) / 2m), with R the complexity divided by the margin.

    Mohri, Rostamizadeh and Talwalkar, Foundations of Machine Learning, 2nd edition, (5.40).
    """
    return margin_error + 2 * complexity + 3 * math.sqrt(math.log(2 / delta) / (2 * m))


def risk_bound(automaton: WFA, strings: Strings, labels: Ints, delta: float) -> RiskBound:
    """With probability 1 - δ over a sample drawn independently, the true error is at most this."""
    automaton, tally = with_signs(automaton, strings.vocabulary), StringCounts.of(strings)
    signs, logs = signed_logs(automaton.alphabet, weights_of(automaton), strings)
    # The largest margin of the grid that each string has; the allowance is for rounding.
    steps = np.sort(np.where(signs * labels > 0, np.floor(logs / _STEP + 1e-9), -np.inf))
    candidates, short = np.unique(np.append(steps, np.inf), return_index=True)
    margins = [
        (int(s), n / tally.m) for s, n in zip(candidates, short, strict=True) if np.isfinite(s)
    ]
    return min(
        RiskBound(
            margin_bound(
                float(margin_error),
                _power(holder.log_complexity - step * _STEP),
                tally.m,
                delta * holder.share_of_delta * _share(holder.radius_step) * _share(step),
            ),
            holder.name,
            _power(holder.radius_step * _STEP),
            _power(step * _STEP),
            float(margin_error),
        )
        for holder in _holders(automaton, tally)
        for step, margin_error in margins or [(0, 1.0)]
    )


def error_rate(automaton: WFA, strings: Strings, labels: Ints) -> float:
    """The share of wrong labels, where a value above 0 accepts."""
    return float(np.mean(Automaton.of(automaton).accepts(strings) != (labels > 0)))


def _holders(automaton: WFA, tally: StringCounts) -> Iterator[_HoldingClass]:
    n, m = automaton.states, tally.m
    step = _step_above(max(min(map(automaton.weight_norm, _NORMS)), 1))
    log10 = theorems.log10_theorem_1(m, n, tally.k, tally.L, _power(step * _STEP))
    yield _HoldingClass("A", step, log10 * math.log(10), 1 / (_FAMILIES * n * (n + 1)))
    for name, radius in _function_radii(automaton).items():
        if 0 < radius < math.inf:
            step, at_radius_1 = _step_above(radius), complexity_of(name, 1.0, tally, n)
            yield _HoldingClass(name, step, step * _STEP + math.log(at_radius_1), 1 / _FAMILIES)


def with_signs(automaton: WFA, symbols: tuple[str, ...]) -> WFA:
    """The automaton, with the values +1 and -1 if it is a DFA.

    A DFA's 0 has no margin, so it becomes -1, and a missing arc leads to a state of -1.
    """
    if not (dfa := dfa_of(automaton)):
        return automaton
    complete = dfa.completed(symbols)
    weights = complete.weights()
    return automaton_of(complete.alphabet, weights._replace(final=2 * weights.final - 1))


def _step_above(radius: float) -> int:
    return math.ceil(math.log(radius) / _STEP - 1e-9)


def _share(step: int) -> float:
    """The share of δ for one step of the grid. Over all whole numbers these sum to 1."""
    return 2 / (3 * (abs(step) + 1) * (abs(step) + 2))


def _power(log: float) -> float:
    return math.exp(min(log, _LARGEST_LOG))
