"""The versions of a report, and the late turns that call for another."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q

from gateway.models import Turn
from ledger.access.scope import firm_scope
from ledger.checkpoints import head_of
from reports.models import Report

# A count over fewer new entries than this is not worth a write.
REMEMBER_AFTER = 5000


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
    """For one firm's reports, in one pass over the turns that have not been counted before."""
    issued = [report for report in reports if report.status == Report.Status.ISSUED]
    if not issued:
        return {}
    size = head_of(issued[0].firm).size
    since = {report.id: max(report.size or 0, report.late_counted_to) for report in issued}
    turns = Turn.objects.filter(
        firm=issued[0].firm_id,
        index__gte=min(since.values()),
        index__lt=size,
        occurred_at__lt=max(map(_closed_at, issued)),
    )
    found = turns.aggregate(
        **{
            f"late_{report.id.hex}": Count(
                "index", filter=late_turns(report) & Q(index__gte=since[report.id])
            )
            for report in issued
        }
    )
    counts = {report.id: report.late + found[f"late_{report.id.hex}"] for report in issued}
    for report in issued:
        if size - since[report.id] >= REMEMBER_AFTER:
            # Afterwards and one row at a time, so that a reader holds no lock that a writer could wait for.
            transaction.on_commit(partial(_remember, report, counts[report.id], size))
    return counts


def _remember(report: Report, late: int, size: int) -> None:
    with firm_scope(report.firm_id):
        Report.objects.filter(id=report.id, late_counted_to__lt=size).update(late=late, late_counted_to=size)


def _closed_at(report: Report) -> datetime:
    return min(report.ends_at or report.requested_at, report.requested_at)
