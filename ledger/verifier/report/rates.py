"""Exact (Clopper-Pearson) limits in whole thousandths, found by searching the thousandths themselves."""

from bisect import bisect_left
from functools import lru_cache
from math import erfc, exp, lgamma, log, log1p, sqrt

from .entries import Json

# The format's allowance for a limit that falls exactly on a thousandth.
_TIE = 1e-6
# Past this, `lgamma` has too few digits left, and the normal curve is right to far less than a thousandth.
_HUGE = 10**9


def rate(count: int, n: int) -> Json:
    k = min(count, n)
    low, high = (1000 - _upper(n - k, n, 0.025), _upper(k, n, 0.025)) if n else (None, None)
    return {"count": count, "n": n, "low": low, "high": high}


def bound(count: int, n: int) -> Json:
    return {"count": count, "n": n, "high": _upper(min(count, n), n, 0.05) if n else None}


@lru_cache(maxsize=4096)
def _upper(k: int, n: int, tail: float) -> int:
    return bisect_left(range(1000), True, key=lambda j: _is_rare(k, n, (j + _TIE) / 1000, tail))


def _is_rare(k: int, n: int, p: float, tail: float) -> bool:
    """Whether P(X <= k) <= tail. At or above the mean it is at least a half."""
    if k >= n * p:
        return False
    if n > _HUGE:
        return erfc((n * p - k - 0.5) / sqrt(2 * n * p * (1 - p))) / 2 <= tail
    total = term = exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(p) + (n - k) * log1p(-p))
    while k and term > total * 1e-17:
        term *= k * (1 - p) / ((n - k + 1) * p)
        total += term
        k -= 1
    return total <= tail
