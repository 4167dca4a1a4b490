"""The classes that hold a set of automata, and the least bound on their complexity."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gi_eval.automata.bounds import theorems
from gi_eval.automata.bounds.splits import split_of
from gi_eval.automata.core.wfa import WFA
from gi_eval.automata.string_counts import StringCounts
from gi_eval.errors import InputError

_NORMS = (1, 2, math.inf)


class Holding(NamedTuple):
    """A class that holds some automata, and its bound.

    `value` is on Balle and Mohri's scale, and inf past the range of a float.
    """

    value: float
    name: str
    radius: float


def radii_of(automaton: WFA, is_dfa: bool) -> dict[str, float]:
    """The radius at which each class holds it, for those that do. `A_p` is A under the norm p.

    A complete DFA with final weights ±1 needs no more: the sums of its |f| diverge.
    """
    if is_dfa:
        return {"A_1": 1.0, "R_inf": 1.0}
    radii = {f"A_{p}": automaton.weight_norm(p) for p in _NORMS}
    for p in _NORMS:
        with suppress(InputError):
            radii[f"R_{p}"] = automaton.function_norm_bounds(p)[1]
    # H_2 is left out: it has the bound of R_2, and needs a larger radius.
    with suppress(InputError):
        radii["H_1"] = automaton.schatten_norm(1)
    return {name: radius for name, radius in radii.items() if math.isfinite(radius)}


def bounds_of(tally: StringCounts, states: int, radii: Mapping[str, float]) -> list[Holding]:
    """For each class, its exact complexity or a bound in closed form, in the order of `radii`."""
    m = tally.m

    def holding(name: str, r: float) -> Holding:
        if name.startswith("A"):
            return Holding(theorems.theorem_1(m, states, tally.k, tally.L, r), "A", r)
        if name == "H_1":
            return Holding(theorems.corollary_5(m, split_of(tally, True).W, r), name, r)
        if name == "R_2":
            return Holding(theorems.corollary_2(m, r)[1], name, r)
        expected = theorems.expected_maximum if name == "R_1" else theorems.expected_sum
        return Holding(r * expected(tally.counts) / m, name, r)

    return [holding(name, radius) for name, radius in radii.items()]
