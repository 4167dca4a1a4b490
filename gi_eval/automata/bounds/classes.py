"""The rows of `gi-eval bounds`: each class of automata, between its lower and upper bounds."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np

from gi_eval.automata.bounds import counting, theorems
from gi_eval.automata.bounds.ascent import ascend
from gi_eval.automata.bounds.sign_matrix import SignMatrix
from gi_eval.automata.bounds.splits import split_of
from gi_eval.automata.bounds.theorems import (
    SignDraws,
    corollary_1,
    corollary_2,
    corollary_3,
    corollary_4,
    corollary_5,
)
from gi_eval.automata.core.wfa import WFA, dfa_of
from gi_eval.automata.linear import as_float, require_norm
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row
from gi_eval.errors import InputError, require_count
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.runtime.seeds import stream

Kind = Literal["exact", "estimate", "upper", "lower"]
_MOST_STATES = 1_000_000
_MOST_RUNS = 100_000
_MOST_CONSTANT = 1e6
_LARGEST_SAMPLE = 2**60
# What one requested run may spend. A draw that costs more is taken less often.
_VECTOR_BUDGET = 100_000
_SPECTRUM_BUDGET = 30_000
_ASCENT_BUDGET = 700_000
_SEARCH_BUDGET = 2_000_000
_RUNS_PER_ASCENT = 5
# On a sample of up to this many strings, the class DFA takes every choice of signs.
_MOST_SIGNS_IN_FULL = 10
_LEAST_RUNS = 3
_QUICK_DIVISOR = 10
# With fewer runs the standard error says little, and an estimate may be twice its mean.
_RUNS_FOR_AN_ERROR, _NOISE_ERRORS, _ROUNDING = 10, 5, 1e-9
_ASCENT_STEPS, _QUICK_ASCENT_STEPS = 40, 12
# The ascent uses fewer states than the class allows rather than pass these sizes.
_ASCENT_STATES = 32
_ASCENT_CELLS = 50_000_000


@dataclass(frozen=True)
class BoundOptions:
    """Which classes of automata to measure, and with how many draws.

    `norms` are the p of R_p and H_p, and `constant` is the C of Corollary 5.

    `runs` is the most Monte Carlo draws that a row may use. `lower` asks for lower estimates.
    `quick` trades precision for time: fewer draws, a shorter ascent, and no solver for W.
    """

    states: tuple[int, ...] = (5,)
    radii: tuple[float | Literal["fit"], ...] = (1.0,)
    norms: tuple[float, ...] = (1, 2, math.inf)
    runs: int = 100
    lower: bool = True
    constant: float | None = None
    quick: bool = False

    def __post_init__(self) -> None:
        lists = {"--states": self.states, "--radius": self.radii, "--norm": self.norms}
        for flag, values in lists.items():
            if not isinstance(values, tuple | list) or not values:
                raise InputError(f"{flag} needs a list of one value or more, not {values!r}")
        for states in self.states:
            require_count("--states", states, 1, _MOST_STATES)
        for radius in self.radii:
            if radius != "fit" and not 0 < as_float(radius) < math.inf:
                raise InputError(f"--radius must be a finite number above 0 or fit, not {radius!r}")
        for p in self.norms:
            require_norm(p, "--norm")
        require_count("--runs", self.runs, 1, _MOST_RUNS)
        if self.constant is not None and not 0 < as_float(self.constant) <= _MOST_CONSTANT:
            raise InputError(
                f"--constant must be above 0 and at most {_MOST_CONSTANT:,.0f}, "
                f"not {self.constant!r}"
            )
        radii = (radius if radius == "fit" else float(radius) for radius in self.radii)
        object.__setattr__(self, "radii", tuple(dict.fromkeys(radii)))
        object.__setattr__(self, "states", tuple(dict.fromkeys(map(int, self.states))))
        object.__setattr__(self, "norms", tuple(dict.fromkeys(map(float, self.norms))))
        object.__setattr__(self, "runs", int(self.runs))


def bound_rows(sample: Strings, options: BoundOptions, seed: int) -> list[Row]:
    """A row for each result that applies to each class that `options` names."""
    bounds = ClassBounds(sample, options, seed)
    rows = []
    for states in options.states:
        # An automaton with values ±1 needs no more than radius 1, given enough states.
        for radius, fitted in _radii(options, 1.0):
            rows += bounds.rows("A", bounds.weight_class(states, radius), radius, fitted, states)
        rows += bounds.rows("DFA", bounds.dfa_class(states), 1.0, states=states)
    families = (
        ("R", bounds.function_class, theorems.function_radius),
        ("H", bounds.hankel_class, theorems.hankel_radius),
    )
    for (letter, findings_of, fitting_radius), p in product(families, options.norms):
        findings = findings_of(p)
        for radius, fitted in _radii(options, fitting_radius(bounds.tally, p)):
            rows += bounds.rows(class_name(letter, p), findings, radius, fitted)
    return rows


def automaton_rows(automaton: WFA, sample: Strings, options: BoundOptions, seed: int) -> list[Row]:
    """The smallest class of each kind that holds `automaton`, with its bounds on `sample`.

    The automaton sets the states and radii, and there are no lower estimates.
    """
    bounds, n = ClassBounds(sample, replace(options, lower=False), seed), automaton.states
    # Theorem 1 is the same for every p, so the p with the least norm gives the best bound.
    radius, p = min((automaton.weight_norm(p), p) for p in (1, 2, math.inf))
    findings = bounds.weight_class(n, radius)
    rows = bounds.rows("A", findings, radius, states=n, note=f"weight norm with p = {p}")

    if dfa := dfa_of(automaton):
        states = dfa.minimal(sample.vocabulary).states
        rows += bounds.rows("DFA", bounds.dfa_class(states), 1.0, states=states)

    def function_radius(p: float) -> tuple[float, str | None]:
        lower, upper = automaton.function_norm_bounds(p)
        if upper == math.inf:
            raise InputError(f"the {p:g}-norm is at least {lower:.6g}; no upper bound was found")
        exact = math.isclose(lower, upper, rel_tol=1e-6)
        return upper, None if exact else f"the norm lies between {lower:.6g} and this radius"

    def hankel_radius(p: float) -> tuple[float, str | None]:
        return automaton.schatten_norm(p), None

    families = (
        ("R", bounds.function_class, function_radius, "theorem-2"),
        ("H", bounds.hankel_class, hankel_radius, "theorem-3"),
    )
    for (letter, findings_of, radius_of, result), p in product(families, options.norms):
        name = class_name(letter, p)
        try:
            radius, note = radius_of(p)
        except InputError as error:
            rows += bounds.rows(name, [Finding(result, "upper", None, str(error))], None)
        else:
            rows += bounds.rows(name, findings_of(p), radius, note=note)
    return rows


def class_name(letter: str, p: float) -> str:
    """The name of R_p or H_p in a table.

    >>> class_name("R", 1.0), class_name("R", 1.5), class_name("H", math.inf)
    ('R_1', 'R_1.5', 'H_inf')
    """
    return f"{letter}_{str(p).removesuffix('.0')}"


def _radii(options: BoundOptions, fitting: float) -> list[tuple[float, bool]]:
    """Each radius once, and whether it is the one that `fit` asked for."""
    radii = dict.fromkeys(fitting if radius == "fit" else radius for radius in options.radii)
    return [(radius, "fit" in options.radii and radius == fitting) for radius in radii]


@dataclass(frozen=True)
class Finding:
    """What one result says about one class.

    `share` is the value as a share of the class's ceiling, the most that |f(x)| can be.

    Shares never overflow, and for R_p and H_p they do not depend on the radius. `share_at` gives
    the share at another sample size, where a formula says what it would be. A share of `trivial`
    or more is vacuous.
    """

    result: str
    kind: Kind
    share: Estimate | None
    note: str | None = None
    share_at: Callable[[int], float] | None = None
    trivial: float = 1.0

    @classmethod
    def formula(
        cls, result: str, share_at: Callable[[int], float], m: int, note: str | None = None
    ) -> "Finding":
        return cls(result, "upper", Estimate(share_at(m)), note, share_at)

    def columns(self, m: int, radius: float, power: int = 1) -> Row:
        """The columns of a row, for a class whose ceiling is radius^power."""
        share, vacuous, needed = self.share, None, None
        value = se = log10_value = None
        if share is not None:
            value = _scaled(share.value, radius, power)
            se = None if share.se is None else _scaled(share.se, radius, power)
            if share.value > 0 and radius > 0:
                log10_value = math.log10(share.value) + power * math.log10(radius)
            # The margin is for rounding: R_inf on distinct strings is exactly its ceiling.
            vacuous = self.kind != "lower" and share.value >= self.trivial * (1 - 1e-12)
            if vacuous and self.share_at is not None:
                needed = size_needed(self.share_at, m, self.trivial)
        return {
            "result": self.result,
            "kind": self.kind,
            "value": value,
            "doubled": None if value is None else 2 * value,
            "se": se,
            "runs": (share.runs or None) if share else None,
            "vacuous": vacuous,
            "m_needed": needed,
            "log10_value": log10_value,
        }


def size_needed(share_at: Callable[[int], float], m: int, trivial: float = 1.0) -> int | None:
    """The least sample size past m at which a share that falls with size is below `trivial`.

    >>> size_needed(lambda size: 10 / size, 3)
    11
    """
    low, high = m, 2 * m
    while share_at(high) >= trivial:
        low, high = high, 2 * high
        if high > _LARGEST_SAMPLE:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if share_at(middle) >= trivial else (low, middle)
    return high


def _scaled(share: float, radius: float, power: int) -> float | None:
    """None where the value, or its double, is past the range of a float."""
    try:
        value = share * math.pow(radius, power)
    except OverflowError:
        return None
    return value if value <= sys.float_info.max / 2 else None


class ClassBounds:
    """Every result that applies to a class of automata, worked out on one sample."""

    def __init__(self, sample: Strings, options: BoundOptions, seed: int) -> None:
        self.tally = StringCounts.of(sample)
        self.split = split_of(self.tally, options.quick)
        self.options = options
        runs = options.runs
        if options.quick:
            runs = max(runs // _QUICK_DIVISOR, min(runs, _QUICK_DIVISOR))
        self._draws = SignDraws(self.tally.m, runs, seed)

    def rows(
        self,
        name: str,
        findings: list[Finding],
        radius: float | None,
        fitted: bool = False,
        states: int | None = None,
        note: str | None = None,
    ) -> list[Row]:
        """A row for each finding about one class. Only A and DFA have `states`."""
        tally, split, r = self.tally, self.split, radius or 0.0
        base, power = (max(r, 1.0), tally.L + 2) if states else (r, 1)
        about: Row = {"states": states, "radius": radius, "fitted": fitted}
        about |= {"m": tally.m, "alphabet": tally.k, "L": tally.L, "M": tally.M}
        about |= {"W": split.W, "W_lower": split.W_lower}
        return [
            {
                "class": name,
                **each.columns(tally.m, base, power),
                **about,
                "note": "; ".join(filter(None, (note, each.note))) or None,
            }
            for each in findings
        ]

    def weight_class(self, n: int, r: float) -> list[Finding]:
        m, k, L = self.tally.m, self.tally.k, self.tally.L
        # Below 1, a share of r^2 could overflow, and both bounds are those of r = 1 anyway.
        radius = max(r, 1.0)
        note = "the bound at r = 1: the printed formula is false below it" if r < 1 else None

        def theorem_1(size: int) -> float:
            bound = theorems.log10_theorem_1(size, n, k, L, radius)
            return math.pow(10, bound - (L + 2) * math.log10(radius))

        found = [Finding.formula("theorem-1", theorem_1, m, note)]
        if r <= 1:
            note = "the bound at r = 1" if r < 1 else None
            found.append(Finding.formula("corollary-1", lambda m: corollary_1(m, n, k, L), m, note))
        if r < 1:
            found = [replace(finding, trivial=r * r) for finding in found]
        return [*found, self._ascent(n, r)] if self.options.lower else found

    def dfa_class(self, n: int) -> list[Finding]:
        tally, m = self.tally, self.tally.m
        found = [Finding.formula("counting", lambda m: counting.counting_bound(m, n, tally.k), m)]
        is_exact = m <= _MOST_SIGNS_IN_FULL
        runs = 2**m if is_exact else self._draws.runs
        is_enumerable = counting.can_enumerate(tally, n, runs)
        if not (is_enumerable or self.options.lower):
            return found
        draws = self._draws if is_enumerable else self._within(1, _RUNS_PER_ASCENT)
        signs = product((-1, 1), repeat=m) if is_exact else map(draws.signs, range(draws.runs))
        z = np.column_stack([tally.sums(np.array(each, float)) for each in signs])

        def mean(suprema: Floats) -> Estimate:
            shares = suprema / m
            estimate = Estimate(float(shares.mean())) if is_exact else Estimate.mean_of(shares)
            return capped(estimate, counting.counting_bound(m, n, tally.k))

        if is_enumerable:
            value = mean(counting.enumerated_suprema(tally.strings, n, z))
            note = "the best DFA for each draw"
            found.append(Finding("enumeration", "exact" if is_exact else "estimate", value, note))
        if self.options.lower:
            steps = _SEARCH_BUDGET * self._draws.runs
            value = mean(counting.searched_suprema(tally.strings, n, z, steps, draws.seed))
            found.append(Finding("lower-estimate", "lower", value, "local search over transitions"))
        return found

    def function_class(self, p: float) -> list[Finding]:
        tally, m = self.tally, self.tally.m
        draws = self._within(_VECTOR_BUDGET, m)
        value = theorems.theorem_2(tally, p, draws)
        kind: Kind = "estimate" if value.runs else "exact"
        found = [Finding("theorem-2", kind, value)]
        if p == 1:
            found.append(Finding.formula("corollary-3", lambda m: corollary_3(m, tally.M), m))
        if p == 2:
            found += [
                Finding.formula("corollary-2", lambda m: corollary_2(m)[1], m),
                Finding("corollary-2-lower", "lower", Estimate(corollary_2(m)[0])),
            ]

        def attained(z: Floats) -> float:
            return float(np.sum(z * theorems.best_function(z, p)))

        return self._with_lower(found, attained, draws, "the best function for each draw")

    def hankel_class(self, p: float) -> list[Finding]:
        m, W, C = self.tally.m, self.split.W, self.options.constant
        approximate = p not in (1, 2) and self._matrix.has_wide_blocks
        # A wide block takes many more products for other p than for its top singular value.
        cost = 5 * m if approximate else m
        draws = self._within(_VECTOR_BUDGET if p == 2 else _SPECTRUM_BUDGET, cost)
        note = "wide blocks are estimated from above" if approximate else None
        found = [Finding("theorem-3", "upper", theorems.theorem_3(self._matrix, p, draws), note)]
        if p == 1:
            found.append(Finding.formula("corollary-5", lambda m: corollary_5(m, W), m))
        if p == 1 and C is not None:
            paper = Finding.formula(
                "corollary-5-paper",
                lambda m: theorems.corollary_5_paper(m, W, C),
                m,
                f"a bound only if C = {C:g} is large enough",
            )
            found.append(paper)
        if p == 2:
            found.append(Finding.formula("corollary-4", corollary_4, m))
        if p > 2:
            note = "H_p lies inside R_2"
            found.append(Finding.formula("corollary-2", lambda m: corollary_2(m)[1], m, note))
        lengths = self.tally.strings.lengths
        note = "the best function for each draw" if p == 2 else "a function of finite support"
        return self._with_lower(found, lambda z: theorems.attained(z, lengths, p), draws, note)

    @cached_property
    def _matrix(self) -> SignMatrix:
        return theorems.split_matrix(self.tally, self.split.cuts)

    def _within(self, budget: int, cost: float) -> SignDraws:
        """The first draws, as many as the budget of all the requested runs pays for."""
        runs = self._draws.runs
        return replace(self._draws, runs=min(runs, max(_LEAST_RUNS, int(budget * runs // cost))))

    def _with_lower(
        self, found: list[Finding], attained: Callable[[Floats], float], draws: SignDraws, note: str
    ) -> list[Finding]:
        if not self.options.lower:
            return found
        values = draws.map(lambda signs, _: attained(self.tally.sums(signs)), "lower estimate")
        share = Estimate.mean_of(values).times(1 / self.tally.m)
        cap = min(
            finding.share.value
            for finding in found
            if finding.share and finding.kind != "lower" and finding.result != "corollary-5-paper"
        )
        return [*found, Finding("lower-estimate", "lower", capped(share, cap), note)]

    def _ascent(self, n: int, r: float) -> Finding:
        tally, lengths = self.tally, self.tally.strings.lengths
        # A symbol's matrix costs about as much to update as ten tokens do to read.
        cells = len(tally.strings.ids) + 10 * tally.k + 1
        states = max(1, min(n, _ASCENT_STATES, math.isqrt(_ASCENT_CELLS // cells)))
        steps = _QUICK_ASCENT_STEPS if self.options.quick else _ASCENT_STEPS
        draws = self._within(
            _ASCENT_BUDGET, max(cells * states**2, _RUNS_PER_ASCENT * _ASCENT_BUDGET)
        )
        # Scaling an automaton of the unit ball by r scales f(x) by r^(|x|+2).
        scale = r ** (lengths - tally.L if r >= 1 else lengths + 2.0)

        def attained(signs: Floats, run: int) -> float:
            start = stream(draws.seed, "ascent", run)
            return ascend(tally.strings, tally.sums(signs) * scale, states, steps, start)[0]

        values = draws.map(attained, f"ascent, {states} states", threads=True)
        note = "gradient ascent with p = 1" + (f" on {states} states" if states < n else "")
        return Finding("lower-estimate", "lower", Estimate.mean_of(values / tally.m), note)


def capped(lower: Estimate, upper: float) -> Estimate:
    """A lower estimate, cut down to the upper bound if noise alone can have carried it past.

    That happens half of the time where the bound is tight. A larger excess is left to be seen.
    """
    allowed = upper
    if lower.runs >= _RUNS_FOR_AN_ERROR:
        allowed = _NOISE_ERRORS * (lower.se or 0.0) + _ROUNDING * upper
    return replace(lower, value=upper) if 0 < lower.value - upper <= allowed else lower
