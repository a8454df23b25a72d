"""Requesting, issuing and reading reports. Each step is an entry."""

from datetime import datetime
from uuid import UUID, uuid4

from django.db.models import QuerySet

from ledger import jobs
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.models import Job
from ledger.problems import Conflict, Invalid, NotFound
from reports.figures.period import Period
from reports.models import Report, ReportFile

CONTENT_TYPES = {"json": "application/json", "md": "text/markdown; charset=utf-8", "pdf": "application/pdf"}


def request_report(access: Access, start: datetime | None, end: datetime | None) -> Report:
    """A worker issues it. The period is half-open, and None leaves a side open."""
    access.require(Permission.MAKE_REPORTS)
    with firm_scope(access.firm):
        report = _open(access.firm, access.actor, start, end)
        jobs.submit(access.firm, ISSUE, access.actor, {}, job_id=report.id)
    return report


def reports_of(access: Access) -> QuerySet[Report]:
    """Newest first. Read it inside the firm's scope."""
    access.require(Permission.MAKE_REPORTS)
    return access.all(Report).order_by("-index")


def report_file(access: Access, id: UUID | str, format: str) -> tuple[bytes, str, str]:
    """The issued bytes, their content type and a file name. The read is logged."""
    access.require(Permission.MAKE_REPORTS)
    if format not in CONTENT_TYPES:
        raise NotFound(f"A report comes as {', '.join(CONTENT_TYPES)}.", param="format")
    with firm_scope(access.firm):
        report = access.get(Report, id=id)
        if report.status == Report.Status.PENDING:
            raise Conflict("This report is still being made.", code="report_pending")
        if report.status == Report.Status.FAILED:
            raise Conflict(f"This report was not issued. {report.error}", code="report_failed")
        body = bytes(access.get(ReportFile, report=report, format=format).body)
        append(access.firm, access.actor, Draft("report.read", {"report": str(report.id), "format": format}))
    day = report.requested_at.astimezone(access.firm.zone).date()
    return body, CONTENT_TYPES[format], f"{access.firm.slug}-report-{day}-{report.id.hex[:8]}.{format}"


def _open(firm: Firm, actor: str, start: datetime | None, end: datetime | None) -> Report:
    if start and end and end <= start:
        raise Invalid("The period would end before it starts: to must be later than from.", param="to")
    id = uuid4()
    facts = {"report": str(id), **Period.between(start, end).as_json()}
    entry = append(firm, actor, Draft("report.requested", facts))
    return Report.objects.create(
        id=id,
        firm=firm,
        starts_at=start,
        ends_at=end,
        index=entry.index,
        requested_by=actor,
        requested_at=entry.time,
    )


def _run(job: Job) -> None:
    raise NotImplementedError


ISSUE = jobs.register(jobs.Kind("report", _run))
