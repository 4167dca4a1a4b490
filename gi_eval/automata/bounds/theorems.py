"""Balle and Mohri's theorems, one function each, for three classes of radius r.

A holds the automata with n states over k symbols whose weights have norm at most r. R_p holds the
rational functions whose p-norm over all strings is at most r, and H_p those whose Hankel matrix
has Schatten p-norm at most r.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gi_eval.automata.bounds.sign_matrix import SignMatrix
from gi_eval.automata.linear import conjugate, one_blas_thread, p_norm
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats, Ints
from gi_eval.montecarlo.estimates import Estimate
from gi_eval.montecarlo.signs import Signs
from gi_eval.runtime.feedback import progress
from gi_eval.runtime.seeds import stream
from gi_eval.runtime.threads import thread_map


@dataclass(frozen=True)
class SignDraws:
    """The `runs` draws of m signs that one row of a bounds table may spend."""

    m: int
    runs: int
    seed: int

    def signs(self, run: int) -> Floats:
        return Signs(self.seed, ("automata", "signs", run), self.m).of_run(0).astype(float)

    def map(
        self, measure: Callable[[Floats, int], float], title: str, threads: bool = False
    ) -> Floats:
        """`measure(signs, run)` of each draw. Threads help only where it runs in a kernel."""

        def one(run: int) -> float:
            return measure(self.signs(run), run)

        runs = range(self.runs)
        with one_blas_thread():
            if threads:
                return np.array(thread_map(one, runs, title))
            return np.array([one(run) for run in progress(runs, title, self.runs)])


def parameters(n: int, k: int) -> int:
    """The number of weights of an automaton with n states over k symbols."""
    return n * (k * n + 2)


def theorem_1(m: int, n: int, k: int, L: int, r: float = 1.0) -> float:
    """inf over η > 0 of η + r^(L+2) sqrt(2n(kn+2) ln(2r + r^(L+2) (L+2) / η) / m).

    The formula is false for r < 1, where r^(L+2) does not bound f on shorter strings. The value
    at r = 1, whose class is larger, stands in. Past the range of a float the result is inf.
    """
    try:
        return math.pow(10, log10_theorem_1(m, n, k, L, r))
    except OverflowError:
        return math.inf


def log10_theorem_1(m: int, n: int, k: int, L: int, r: float = 1.0) -> float:
    """The base-10 logarithm of Theorem 1's bound.

    With η = t r^(L+2), that power factors out, and what is left is convex in t.
    """
    from scipy.optimize import minimize_scalar

    r = max(r, 1.0)
    spread = 2 * parameters(n, k) / m

    def bound(log_t: float) -> float:
        log_cover = math.log(r) + math.log(2 + (L + 2) * math.exp(-log_t) / r)
        return math.exp(log_t) + math.sqrt(spread * log_cover)

    # The best t is below the bound's value at any t.
    search = (-80.0, math.log(bound(0.0)))
    best = minimize_scalar(bound, bounds=search, method="bounded", options={"xatol": 1e-8})
    return (L + 2) * math.log10(r) + math.log10(best.fun)


def corollary_1(m: int, n: int, k: int, L: int) -> float:
    """sqrt(2n(kn+2) ln(m+2) / m) + (L+2) / m, for r = 1."""
    return math.sqrt(2 * parameters(n, k) * math.log(m + 2) / m) + (L + 2) / m


def theorem_2(tally: StringCounts, p: float, draws: SignDraws, r: float = 1.0) -> Estimate:
    """(r/m) E‖z‖_q, where z_x sums the signs of the copies of x and 1/p + 1/q = 1.

    This is the complexity itself. It is computed exactly for p = 1 and p = ∞, without `draws`.
    """
    if p == 1:
        return Estimate(r * expected_maximum(tally.counts) / tally.m)
    if p == math.inf:
        return Estimate(r * expected_sum(tally.counts) / tally.m)
    norms = draws.map(lambda signs, _: p_norm(tally.sums(signs), conjugate(p)), "Theorem 2")
    return (mean_length(norms, tally.m) if p == 2 else Estimate.mean_of(norms / tally.m)).times(r)


def corollary_2(m: int, r: float = 1.0) -> tuple[float, float]:
    """r / sqrt(2m) and r / sqrt(m), between which the complexity of R_2 lies."""
    return r / math.sqrt(2 * m), r / math.sqrt(m)


def corollary_3(m: int, M: int, r: float = 1.0) -> float:
    """r sqrt(2M ln 2m) / m, for R_1."""
    return r * math.sqrt(2 * M * math.log(2 * m)) / m


def expected_sum(counts: Ints) -> float:
    """E Σ|z_x|. For s signs, E|z| = s C(2j, j) / 4^j with j = floor(s/2).

    >>> expected_sum(np.array([1, 2, 3]))
    3.5
    """
    j = np.arange(1, counts.max() // 2 + 1)
    central = np.concatenate([[1.0], np.cumprod(1 - 0.5 / j)])
    return float(np.sum(counts * central[counts // 2]))


def expected_maximum(counts: Ints) -> float:
    """E max|z_x| = Σ_t (1 - Π_x P(|z_x| <= t)), over t = 0, 1, ...

    >>> round(expected_maximum(np.array([1, 2])), 12)
    1.5
    """
    from scipy.special import bdtrc

    all_within = np.ones(counts.max())
    for count, strings in zip(*np.unique(counts, return_counts=True), strict=True):
        beyond = 2 * bdtrc((count + np.arange(count)) // 2, count, 0.5)
        all_within[:count] *= np.maximum(1 - beyond, 0) ** strings
    return float(np.sum(1 - all_within))


def best_function(z: Floats, p: float) -> Floats:
    """The values, on the sample, of the f with ‖f‖_p <= 1 that maximises Σ z_x f(x).

    It is 0 on all other strings, and a function with finite support is rational.
    """
    sizes = np.abs(z)
    if not sizes.any():
        return sizes
    values: Floats = np.sign(z) * (sizes / sizes.max()) ** (conjugate(p) - 1)
    return values / p_norm(values, p)


def function_radius(tally: StringCounts, p: float) -> float:
    """The radius at which R_p holds every ±1 labelling of the d distinct strings: d^(1/p)."""
    return math.pow(len(tally.counts), 1 / p)


def split_matrix(tally: StringCounts, cuts: Ints) -> SignMatrix:
    """Σ σ_i e_u e_v^T, where string i is cut into u and v after `cuts[i]` symbols."""
    items = tally.cuts.offsets[tally.kind] + cuts
    return SignMatrix(tally.cuts.prefix[items], tally.cuts.suffix[items])


def theorem_3(matrix: SignMatrix, p: float, draws: SignDraws, r: float = 1.0) -> Estimate:
    """(r/m) E‖Σ σ_i e_u e_v^T‖_{S,q} with 1/p + 1/q = 1: an upper bound, whatever the split."""

    def norm(signs: Floats, run: int) -> float:
        return matrix.schatten_norm(signs, conjugate(p), stream(draws.seed, "probe", run))

    norms = draws.map(norm, f"Theorem 3, p = {p:g}")
    return (mean_length(norms, draws.m) if p == 2 else Estimate.mean_of(norms / draws.m)).times(r)


def corollary_4(m: int, r: float = 1.0) -> float:
    """r / sqrt(m), for H_2."""
    return r / math.sqrt(m)


def corollary_5(m: int, W: int, r: float = 1.0) -> float:
    """r sqrt(2W ln 2m) / m, for H_1.

    The paper's form has an unnamed constant. This one is the bound for a matrix Rademacher
    series, E‖Z‖ <= sqrt(2v ln(rows + columns)), with variance v = W.
    """
    return r * math.sqrt(2 * W * math.log(2 * m)) / m


def corollary_5_paper(m: int, W: int, C: float, r: float = 1.0) -> float:
    """C r (ln(m+1) + sqrt(W ln(m+1))) / m, as printed."""
    return C * r * (math.log(m + 1) + math.sqrt(W * math.log(m + 1))) / m


def attained(z: Floats, lengths: Ints, p: float) -> float:
    """A value of Σ z_x f(x) that some f in H_p with r = 1 reaches. For p = 2, the greatest.

    f(x) fills |x| + 1 cells of the Hankel matrix. For p <= 2 the Schatten norm is at most the
    p-norm of the cells, whose dual is in closed form. For p > 2, the best f of H_2 competes with
    an f on one length l, whose matrix is l + 1 disjoint blocks, each of Frobenius norm ‖f‖_2.
    """
    if p <= 2:
        return p_norm(z / (lengths + 1) ** (1 / p), conjugate(p))
    by_length = np.sqrt(np.bincount(lengths, z * z))
    blocks = np.arange(1, len(by_length) + 1)
    return max(attained(z, lengths, 2), float(np.max(by_length / blocks ** (1 / p))))


def hankel_radius(tally: StringCounts, p: float) -> float:
    """A radius at which H_p holds every ±1 labelling of the sample. For p = 2, the least."""
    cells = int(np.sum(tally.strings.lengths + 1))
    return math.pow(cells, 1 / min(p, 2))


def mean_length(lengths: Floats, m: int) -> Estimate:
    """E‖z‖ / m from draws of a Euclidean norm whose square has mean m.

    Subtracting (‖z‖² - m) / (2 sqrt m), which has mean 0, removes most of the noise and keeps
    every draw at or below sqrt m. The Khintchine-Kahane inequality gives the floor.
    """
    root = math.sqrt(m)
    shortfall = Estimate.mean_of((lengths / root - 1) ** 2 / 2)
    value = max((1 - shortfall.value) / root, 1 / math.sqrt(2 * m))
    return replace(shortfall.times(1 / root), value=value)
