"""Exact (Clopper-Pearson) bounds on a rate."""

import math


def upper_bound(count: int, n: int, confidence: float = 0.95) -> float:
    """The one-sided bound: 0 of 10 allows 25.9%, and it takes 0 of 299 to get under 1%."""
    if count >= n:
        return 1.0
    low, high = count / n, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        if _at_most(count, n, middle) > 1 - confidence:
            low = middle
        else:
            high = middle
    return high


def interval(count: int, n: int) -> tuple[float, float]:
    """The two-sided 95% interval."""
    return 1 - upper_bound(n - count, n, 0.975), upper_bound(count, n, 0.975)


def _at_most(count: int, n: int, rate: float) -> float:
    """P(X <= count) for a binomial X whose mean is at least `count`, so that terms only shrink."""
    ways = math.lgamma(n + 1) - math.lgamma(count + 1) - math.lgamma(n - count + 1)
    term = total = (
        math.exp(ways + count * math.log(rate) + (n - count) * math.log1p(-rate)) if rate < 1 else 0
    )
    for k in range(count, 0, -1):
        term *= k * (1 - rate) / ((n - k + 1) * rate)
        total += term
        if term <= total * 1e-12:
            break
    return total
