"""Cost, AUROC and calibration error, with bootstrap intervals.

The seeds score the same rows, so their spread says little about other applicants. A resample therefore draws
rows, and every seed and model is measured on that same draw. A metric takes `counts`, which says how often
each draw holds each row, and gives a value for each draw. Draw 0 is the data as it is.
"""

from collections.abc import Callable

import numpy as np

from reports.notice_evaluation.scorecard import APPROVING_BAD, DECLINING_GOOD, THRESHOLD, Flags, Floats

RESAMPLES = 2000
BINS = 10

Metric = Callable[[Floats, Flags, Floats], Floats]


def resampled(bad: Flags) -> Floats:
    """Within each outcome, as the data set fixed how many it has of each."""
    random = np.random.RandomState(0)
    counts = np.ones((1 + RESAMPLES, len(bad)))
    for rows in (bad, ~bad):
        size = int(rows.sum())
        counts[1:, rows] = [np.bincount(random.randint(size, size=size), minlength=size) for _ in counts[1:]]
    return counts


def cost(risk: Floats, bad: Flags, counts: Floats) -> Floats:
    each = np.where(risk > THRESHOLD, DECLINING_GOOD * ~bad, APPROVING_BAD * bad)
    return np.asarray(counts @ each / len(bad))


def auroc(risk: Floats, bad: Flags, counts: Floats) -> Floats:
    """The share of pairs of a bad and a good loan that are ranked rightly. A tie is half."""
    good = np.flatnonzero(~bad)[np.argsort(risk[~bad])]
    running = np.column_stack([np.zeros(len(counts)), counts[:, good].cumsum(axis=1)])
    below = running[:, np.searchsorted(risk[good], risk[bad], "left")]
    up_to = running[:, np.searchsorted(risk[good], risk[bad], "right")]
    pairs = running[:, -1] * counts[:, bad].sum(axis=1)
    return np.asarray((counts[:, bad] * (below + up_to) / 2).sum(axis=1) / pairs)


def calibration_error(risk: Floats, bad: Flags, counts: Floats) -> Floats:
    """The gap between predicted and observed rates in bins of equal width, weighted by their rows."""
    in_bin = np.eye(BINS)[np.minimum((risk * BINS).astype(int), BINS - 1)]
    return np.asarray(np.abs(counts @ (in_bin * (risk - bad)[:, None])).sum(axis=1) / len(bad))


def calibration_floor(risks: list[Floats]) -> float:
    """The error that chance alone would give these probabilities if they were exactly right."""
    random = np.random.RandomState(0)
    once = np.ones((1, len(risks[0])))
    errors = [calibration_error(r, random.random_sample(len(r)) < r, once) for r in risks for _ in range(100)]
    return float(np.mean(errors))


def over_seeds(metric: Metric, risks: list[Floats], bad: Flags, counts: Floats) -> Floats:
    return np.asarray(np.mean([metric(risk, bad, counts) for risk in risks], axis=0))


def estimate(name: str, draws: Floats, least: float = 0, most: float = np.inf) -> dict[str, object]:
    """The value and its 95% interval.

    The percentiles are recentred on the value, since resampling inflates a calibration error.
    """
    spread = np.percentile(draws[1:] - draws[1:].mean(), [2.5, 97.5])
    low, high = np.clip(draws[0] + spread, least, most)
    return {name: rounded(draws[0]), f"{name}_interval": [rounded(low), rounded(high)]}


def rounded(value: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(float(value), 6) + 0.0
