"""What a list says about each report. The reports page and a schedule's history share it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import HttpRequest

from ledger.access.authorise import Access
from ledger.outbox.models import Delivery
from reports.models import Attestation, Report
from reports.presenting import period_in_words
from reports.schedules.delivery import deliveries_of
from reports.sides import owner_of
from reports.versions import late_counts
from supervisors.views.facts import names_of
from supervisors.views.pages import paged


@dataclass(frozen=True)
class Row:
    report: Report
    period: str
    owner: str
    requested_by: str
    superseded: bool
    late: int
    attestation: Attestation | None
    # How many of its deliveries are in each state.
    deliveries: dict[str, int]


def state_of(delivery: Delivery) -> str:
    if delivery.delivered_at:
        return "folder" if delivery.arguments.get("folder") else "delivered"
    return "retrying" if delivery.status == Delivery.Status.SENDING and delivery.error else delivery.status


def rows_of(access: Access, found: Iterable[Report]) -> list[Row]:
    reports = list(found)
    names = names_of(report.requested_by for report in reports)
    later = access.all(Report).filter(supersedes__in=reports, status=Report.Status.ISSUED)
    superseded = set(later.values_list("supersedes", flat=True))
    late = late_counts(report for report in reports if report.id not in superseded)
    attestations = access.all(Attestation).filter(report__in=reports).order_by("index")
    standing = {attestation.report_id: attestation for attestation in attestations}
    sent = list(deliveries_of(access, reports).prefetch_related(None))
    return [
        Row(
            report,
            period_in_words(report),
            owner_of(report),
            names.get(report.requested_by, ""),
            report.id in superseded,
            late.get(report.id, 0),
            standing.get(report.id),
            dict(Counter(state_of(delivery) for delivery in sent if delivery.subject == str(report.id))),
        )
        for report in reports
    ]


def listed(request: HttpRequest, access: Access, reports: QuerySet[Report]) -> dict[str, object]:
    """The context of `parts/report_list.html`."""
    found = paged(request, reports.defer("quoted"))
    rows = rows_of(access, found)
    busy = any(row.report.status == Report.Status.PENDING or "sending" in row.deliveries for row in rows)
    return {"reports": found, "rows": rows, "busy": busy}
