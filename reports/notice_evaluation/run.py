"""The whole evaluation, as one JSON document."""

from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from reports.notice_evaluation import fairness, metrics, mutation, scorecard
from reports.notice_evaluation.challenger import boosted
from reports.notice_evaluation.loans import Loan
from reports.notice_evaluation.records import declines, reference_catalogue

SEEDS = tuple(range(10))
LIMITS = {"cost": 0.56, "auroc": 0.76, "calibration_error": 0.04}
# Each with the most that it can be.
_METRICS: dict[str, tuple[metrics.Metric, float]] = {
    "cost": (metrics.cost, scorecard.APPROVING_BAD),
    "auroc": (metrics.auroc, 1),
    "calibration_error": (metrics.calibration_error, 1),
}


def evaluate(loans: list[Loan], progress: Callable[[str], None]) -> dict[str, Any]:
    sample = scorecard.sample_of(loans)
    bad = sample.target
    # More threads would add in another order, and could change the last digits.
    with threadpool_limits(1):
        counts = metrics.resampled(bad)
        progress("Cross-validating the scorecard")
        scores = [scorecard.out_of_fold(sample, seed) for seed in SEEDS]
        risks = [scorecard.probability(s.log_odds) for s in scores]
        progress("Cross-validating the challenger")
        rival_risks = [boosted(sample, seed) for seed in SEEDS]

        figures: dict[str, Any] = {"rows": len(loans), "bad_loans": int(bad.sum())}
        challenger: dict[str, Any] = {}
        for name, (metric, most) in _METRICS.items():
            own, rival = (metrics.over_seeds(metric, each, bad, counts) for each in (risks, rival_risks))
            figures |= metrics.estimate(name, own, most=most)
            figures[f"{name}_by_seed"] = [metrics.rounded(metric(risk, bad, counts[:1])[0]) for risk in risks]
            challenger |= metrics.estimate(name, rival, most=most)
            challenger |= metrics.estimate(f"{name}_difference", rival - own, least=-most)
        figures |= {
            "cost_decline_everyone": metrics.rounded(metrics.cost(np.ones(len(bad)), bad, counts[:1])[0]),
            "calibration_error_floor": metrics.rounded(metrics.calibration_floor(risks)),
            "challenger": challenger,
        }
        progress("Auditing adverse impact and proxies")
        figures |= fairness.audit(loans, sample, risks, counts, SEEDS)

    progress("Writing, mutating and verifying notices")
    records = declines(loans, scores[0])
    figures |= {"declined": len(records), **mutation.mutate(records, reference_catalogue())}
    passed = gates(figures)
    return {"ok": all(passed.values()), "gates": passed, "limits": LIMITS, **figures, "method": _method()}


def gates(figures: dict[str, Any]) -> dict[str, bool]:
    return {
        "cost": figures["cost"] <= LIMITS["cost"],
        "auroc": figures["auroc"] >= LIMITS["auroc"],
        "calibration_error": figures["calibration_error"] <= LIMITS["calibration_error"],
        **mutation.gates(figures),
    }


def _method() -> dict[str, Any]:
    return {
        "factors": scorecard.FACTORS,
        "left_out": scorecard.LEFT_OUT,
        "threshold": metrics.rounded(scorecard.THRESHOLD),
        "folds": scorecard.FOLDS,
        "seeds": SEEDS,
        "notices_from_seed": SEEDS[0],
        "calibration": f"Expected calibration error in {metrics.BINS} bins of equal width.",
        "intervals": f"95%, from {metrics.RESAMPLES} resamples of the rows, each shared by every seed.",
        "smallest_group": fairness.SMALLEST_GROUP,
    }
