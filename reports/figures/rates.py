"""A count with its n and its uncertainty. Limits are whole thousandths, rounded outwards."""

import math

from gateway.engine.bounds import interval, upper_bound
from reports.figures.facts import Json

# Below this a share is not stated.
FEWEST = 30
# So that a limit which is exactly a thousandth rounds alike in every implementation.
_SLACK = 1e-6


def rate(count: int, n: int) -> Json:
    """With the exact two-sided 95% interval."""
    if not n:
        return {"count": count, "n": 0, "low": None, "high": None}
    low, high = interval(min(count, n), n)
    return {"count": count, "n": n, "low": math.floor(1000 * low + _SLACK), "high": _up(high)}


def bound(count: int, n: int) -> Json:
    """With the exact one-sided 95% upper bound, as a certificate states it."""
    return {"count": count, "n": n, "high": _up(upper_bound(count, n)) if n else None}


def _up(limit: float) -> int:
    return math.ceil(1000 * limit - _SLACK)
