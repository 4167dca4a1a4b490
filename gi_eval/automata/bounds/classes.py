"""The rows of `gi-eval bounds`: each class of automata, between its lower and upper bounds."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from gi_eval.automata.bounds.class_bounds import ClassBounds, Finding
from gi_eval.automata.bounds.options import BoundOptions
from gi_eval.automata.bounds.theorems import (
    function_radius,
    hankel_radius,
)
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row
from gi_eval.errors import InputError

if TYPE_CHECKING:
    from gi_eval.automata.core.wfa import WFA

__all__ = ["BoundOptions", "automaton_rows", "bound_rows"]


def bound_rows(sample: Strings, options: BoundOptions, seed: int) -> list[Row]:
    """A row for each result that applies to each class that `options` names."""
    bounds = ClassBounds(sample, options, seed)
    rows = []
    for states in options.states:
        # An automaton with values ±1 needs no more than radius 1, given enough states.
        for radius, fitted in _radii(options, 1.0):
            rows += _weight_rows(bounds, states, radius, fitted)
    families = (
        ("R", bounds.function_class, function_radius),
        ("H", bounds.hankel_class, hankel_radius),
    )
    for letter, findings_of, fitting_radius in families:
        for p in options.norms:
            findings = findings_of(p)
            for radius, fitted in _radii(options, fitting_radius(bounds.tally, p)):
                rows += _rows(bounds, class_name(letter, p), findings, radius, fitted)
    return rows


def automaton_rows(
    automaton: "WFA", sample: Strings, options: BoundOptions, seed: int
) -> list[Row]:
    """The smallest class of each kind that holds `automaton`, with its bounds on `sample`.

    The automaton sets the states and radii, and there are no lower estimates.
    """
    bounds = ClassBounds(sample, replace(options, lower=False), seed)
    # Theorem 1 is the same for every p, so the p with the least norm gives the best bound.
    radius, p = min((automaton.weight_norm(p), p) for p in (1, 2, math.inf))
    rows = _weight_rows(bounds, automaton.states, radius, fitted=False)
    rows = _noted(rows, f"weight norm with p = {p}")

    def function_radius(p: float) -> tuple[float, str | None]:
        lower, upper = automaton.function_norm_bounds(p)
        if upper == math.inf:
            raise InputError(f"the {p:g}-norm is at least {lower:.6g}; no upper bound was found")
        exact = math.isclose(lower, upper, rel_tol=1e-6)
        return upper, None if exact else f"the norm lies between {lower:.6g} and this radius"

    def hankel_radius(p: float) -> tuple[float, str | None]:
        return automaton.schatten_norm(p), None

    for p in options.norms:
        rows += _holding_rows(bounds, "R", p, function_radius, bounds.function_class)
    for p in options.norms:
        rows += _holding_rows(bounds, "H", p, hankel_radius, bounds.hankel_class)
    return rows


def class_name(letter: str, p: float) -> str:
    """
    >>> class_name("R", 1.0), class_name("R", 1.5), class_name("H", math.inf)
    ('R_1', 'R_1.5', 'H_inf')
    """
    return f"{letter}_{str(p).removesuffix('.0')}"


def _radii(options: BoundOptions, fitting: float) -> list[tuple[float, bool]]:
    """Each radius once, and whether it is the one that `fit` asked for."""
    radii = dict.fromkeys(fitting if radius == "fit" else radius for radius in options.radii)
    return [(radius, "fit" in options.radii and radius == fitting) for radius in radii]


def _holding_rows(
    bounds: ClassBounds,
    letter: str,
    p: float,
    radius_of: Callable[[float], tuple[float, str | None]],
    findings_of: Callable[[float], list[Finding]],
) -> list[Row]:
    name = class_name(letter, p)
    try:
        radius, note = radius_of(p)
    except InputError as error:
        unknown = Finding("theorem-2" if letter == "R" else "theorem-3", "upper", None, str(error))
        return [_row(bounds, name, unknown, unknown.columns(bounds.tally.m, 1.0), None)]
    return _noted(_rows(bounds, name, findings_of(p), radius, fitted=False), note)


def _weight_rows(bounds: ClassBounds, states: int, radius: float, fitted: bool) -> list[Row]:
    m, power = bounds.tally.m, bounds.tally.L + 2
    return [
        _row(bounds, "A", found, found.columns(m, max(radius, 1.0), power), radius, fitted, states)
        for found in bounds.weight_class(states, radius)
    ]


def _rows(
    bounds: ClassBounds, name: str, findings: list[Finding], radius: float, fitted: bool
) -> list[Row]:
    return [
        _row(bounds, name, found, found.columns(bounds.tally.m, radius), radius, fitted)
        for found in findings
    ]


def _row(
    bounds: ClassBounds,
    name: str,
    finding: Finding,
    columns: Row,
    radius: float | None,
    fitted: bool = False,
    states: int | None = None,
) -> Row:
    tally, split = bounds.tally, bounds.split
    return {
        "class": name,
        **columns,
        "states": states,
        "radius": radius,
        "fitted": fitted,
        "m": tally.m,
        "alphabet": tally.k,
        "L": tally.L,
        "M": tally.M,
        "W": split.W,
        "W_lower": split.W_lower,
        "note": finding.note,
    }


def _noted(rows: list[Row], note: str | None) -> list[Row]:
    return [{**row, "note": "; ".join(filter(None, (note, row["note"]))) or None} for row in rows]
