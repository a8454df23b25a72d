"""The versions of a report, and the late turns that call for another."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Q

from gateway.models import Turn
from reports.models import Report


def versions_of(report: Report) -> list[Report]:
    """Oldest first, with the report itself among them."""
    same = Report.objects.filter(
        firm=report.firm_id, authority=report.authority_id, starts_at=report.starts_at, ends_at=report.ends_at
    )
    rows = {row.id: row for row in same.defer("quoted")}
    later = {row.supersedes_id: row for row in rows.values() if row.supersedes_id}
    first = rows[report.id]
    while first.supersedes_id:
        first = rows[first.supersedes_id]
    versions = [first]
    while versions[-1].id in later:
        versions.append(later[versions[-1].id])
    return versions


def late_turns(report: Report) -> Q:
    """Those that belong to an issued report's period, and were recorded after its last entry.

    A period that was still open ends for this purpose when the report was requested: what happened later is not late.
    """
    late = Q(index__gte=report.size, occurred_at__lt=_closed_at(report))
    return late & Q(occurred_at__gte=report.starts_at) if report.starts_at else late


def late_counts(reports: Iterable[Report]) -> dict[UUID, int]:
    """One query, however many reports of the firm."""
    issued = [report for report in reports if report.status == Report.Status.ISSUED]
    if not issued:
        return {}
    counts = {f"late_{report.id.hex}": Count("index", filter=late_turns(report)) for report in issued}
    turns = Turn.objects.filter(
        firm=issued[0].firm_id,
        index__gte=min(report.size or 0 for report in issued),
        occurred_at__lt=max(map(_closed_at, issued)),
    )
    found = turns.aggregate(**counts)
    return {report.id: found[f"late_{report.id.hex}"] for report in issued}


def _closed_at(report: Report) -> datetime:
    return min(report.ends_at or report.requested_at, report.requested_at)
