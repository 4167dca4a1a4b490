"""Closed forms: the score of chance, Massart's bound, and the generalisation bound."""

from math import exp, lgamma, log, sqrt


def chance(n: int) -> float:
    """The mean of the fixed score, for any h: 2 C(2k, k) / 4^k with k = floor(n/2).

    >>> round(chance(10), 4)
    0.4922
    """
    k = n // 2
    return 2 * exp(lgamma(2 * k + 1) - 2 * lgamma(k + 1) - k * log(4))


def chance_sd(n: int) -> float:
    """Its standard deviation over runs: sqrt(4/n - chance²)."""
    return sqrt(max(4 / n - chance(n) ** 2, 0.0))


def massart(n: int, members: int) -> float:
    """The most that a family of that many hypotheses can score: 2 sqrt(2 ln(2|H|) / n)."""
    return 2 * sqrt(2 * log(2 * members) / n)


def generalisation_bound(sample_error: float, complexity: float, n: int, delta: float) -> float:
    """Theorem 1: true error ≤ sample error + R/2 + sqrt(ln(1/δ) / 2n)."""
    return sample_error + complexity / 2 + sqrt(log(1 / delta) / (2 * n))
