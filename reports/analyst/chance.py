"""Whether two shares differ by more than chance. Their own intervals cannot say: these may overlap when they do."""

from math import exp, lgamma

LEVEL = 0.05


def p_value(count: int, n: int, other: int, other_n: int) -> float:
    """Fisher's exact test, two-sided by doubling the smaller tail."""
    total = count + other
    whole = _log_choose(n + other_n, total)
    chances = {
        k: exp(_log_choose(n, k) + _log_choose(other_n, total - k) - whole)
        for k in range(max(0, total - other_n), min(n, total) + 1)
    }
    below = sum(chance for k, chance in chances.items() if k <= count)
    above = sum(chance for k, chance in chances.items() if k >= count)
    return min(1.0, 2 * min(below, above))


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
