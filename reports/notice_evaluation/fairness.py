"""Adverse impact ratios, and whether the scorecard's factors give away what it leaves out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reports.notice_evaluation import metrics
from reports.notice_evaluation.loans import Loan
from reports.notice_evaluation.scorecard import FACTORS, THRESHOLD, Flags, Floats, Sample, out_of_fold

# With fewer rows, an approval rate is uncertain by more than ten points either way.
SMALLEST_GROUP = 100
SEX = {
    "attribute": "sex",
    "status": "not_recoverable",
    "reason": "Code A92 holds both women who are not single and single men.",
}


@dataclass(frozen=True)
class Comparison:
    attribute: str
    group: str
    members: Flags
    reference: str
    others: Flags


def comparisons(loans: list[Loan]) -> Iterator[Comparison]:
    age, foreign, status = (
        np.array([loan.fields[name] for loan in loans])
        for name in ("age", "foreign_worker", "status_and_sex")
    )
    young, old = age.astype(int) < 25, age.astype(int) >= 62
    yield Comparison("age", "under 25", young, "25 to 61", ~young & ~old)
    yield Comparison("age", "62 or over", old, "25 to 61", ~young & ~old)
    yield Comparison("nationality", "foreign workers", foreign == "A202", "other workers", foreign == "A201")
    for code, group in (
        ("A91", "divorced or separated men"),
        ("A92", "women who are not single, and single men"),
        ("A94", "single women"),
    ):
        yield Comparison("personal status", group, status == code, "married or widowed men", status == "A93")


def audit(
    loans: list[Loan], sample: Sample, risks: list[Floats], counts: Floats, seeds: Sequence[int]
) -> dict[str, list[dict[str, Any]]]:
    impacts, proxies = [], []
    for pair in comparisons(loans):
        about = {
            "attribute": pair.attribute,
            "group": pair.group,
            "rows": int(pair.members.sum()),
            "reference": pair.reference,
            "reference_rows": int(pair.others.sum()),
        }
        if min(len(set(sample.origin[rows])) for rows in (pair.members, pair.others)) < SMALLEST_GROUP:
            impacts.append(about | {"status": "too_small"})
            proxies.append(about | {"status": "too_small"})
        else:
            impacts.append(about | impact(pair, risks, counts))
            proxies.append(about | proxy(pair, sample, counts, seeds))
    return {"adverse_impact": [*impacts, SEX], "proxy_audit": [*proxies, SEX]}


def impact(pair: Comparison, risks: list[Floats], counts: Floats) -> dict[str, Any]:
    """The ratio of the two approval rates, each of them a mean over the seeds."""
    approved = np.mean([risk <= THRESHOLD for risk in risks], axis=0)
    rate, reference = (counts @ (approved * rows) / (counts @ rows) for rows in (pair.members, pair.others))
    if not reference.all():
        return {"status": "too_few_approved"}
    return {
        "status": "measured",
        "approval_rate": metrics.rounded(rate[0]),
        "reference_approval_rate": metrics.rounded(reference[0]),
        **metrics.estimate("ratio", rate / reference),
    }


def proxy(pair: Comparison, sample: Sample, counts: Floats, seeds: Sequence[int]) -> dict[str, Any]:
    """Refits the scorecard to tell the group from its reference. An AUROC of 0.5 means that it cannot."""
    rows = pair.members | pair.others
    both, counts = replace(sample, target=pair.members).only(rows), counts[:, rows]
    scores = [out_of_fold(both, seed) for seed in seeds]
    together = metrics.over_seeds(metrics.auroc, [s.log_odds for s in scores], both.target, counts)
    alone = {
        name: metrics.over_seeds(
            metrics.auroc, [s.contributions[:, n] for s in scores], both.target, counts[:1]
        )[0]
        for n, name in enumerate(FACTORS)
    }
    strongest = sorted(alone, key=lambda name: -alone[name])[:3]
    return {
        "status": "measured",
        **metrics.estimate("auroc", together, most=1),
        "strongest": [{"factor": name, "auroc": metrics.rounded(alone[name])} for name in strongest],
    }
