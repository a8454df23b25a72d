"""Paired tests. The episodes of a world share its records, so it is worlds that are resampled."""

from collections.abc import Sequence
from random import Random


def paired(differences: Sequence[int], episodes_each: int, resamples: int, rng: Random) -> dict[str, object]:
    """From each world's difference in a count: the difference in the rate, its 95% interval, and a two-sided p."""
    worlds, observed = len(differences), sum(differences)
    sums = sorted(sum(rng.choices(differences, k=worlds)) for _ in range(resamples))
    tail = resamples // 40
    # If the two systems were alike, each world's difference could as well have had the other sign.
    signed = [difference for difference in differences if difference]
    flipped = (sum(d if rng.random() < 0.5 else -d for d in signed) for _ in range(resamples))
    as_far = sum(abs(total) >= abs(observed) for total in flipped)
    n = worlds * episodes_each
    return {
        "difference": round(observed / n, 6),
        "bootstrap_95": [round(sums[tail] / n, 6), round(sums[-1 - tail] / n, 6)],
        "permutation_p": round((as_far + 1) / (resamples + 1), 6),
    }
