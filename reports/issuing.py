"""Requesting, issuing and reading reports. Each step is an entry."""

import hashlib
from datetime import datetime
from uuid import UUID, uuid4

from django.db.models import QuerySet

from ledger import jobs, signer
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Appended, Draft, append, append_all, lock_head
from ledger.models import Content, Job
from ledger.problems import Conflict, Invalid, NotFound, Problem
from ledger.reading import CHUNK
from reports.drafting import Drafted, draft
from reports.figures.period import Period
from reports.forms import FORMS
from reports.models import Report, ReportFile

_STOPPED = Problem("The work stopped before the report was made. Request it again.", code="crashed")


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
    if format not in FORMS:
        raise NotFound(f"A report comes as {', '.join(FORMS)}.", param="format")
    with firm_scope(access.firm):
        report = access.get(Report, id=id)
        if report.status == Report.Status.PENDING:
            raise Conflict("This report is still being made.", code="report_pending")
        if report.status == Report.Status.FAILED:
            raise Conflict(f"This report was not issued. {report.error}", code="report_failed")
        if not (stored := access.all(ReportFile).filter(report=report, format=format).first()):
            raise NotFound("This report's files expired under the firm's retention.", code="report_expired")
        body = bytes(stored.body)
        append(access.firm, access.actor, Draft("report.read", {"report": str(report.id), "format": format}))
    day = report.requested_at.astimezone(access.firm.zone).date()
    return body, FORMS[format].content_type, f"{access.firm.slug}-report-{day}-{report.id.hex[:8]}.{format}"


def issue_now(
    firm: Firm, actor: str, start: datetime | None, end: datetime | None
) -> tuple[Report, dict[str, bytes]]:
    """For the operator's command, which has no worker and signs for itself. Gives each format's file."""
    with firm_scope(firm):
        report = _open(firm, actor, start, end)
    try:
        signer.sign(firm)
        return report, _issue(report)
    except BaseException as error:
        _fail(report, error if isinstance(error, Problem) else _STOPPED)
        raise


def running_report(access: Access, start: datetime | None, end: datetime | None, format: str) -> bytes:
    """Not stored, but checked and logged as an issued report is. Call it outside a transaction."""
    access.require(Permission.MAKE_REPORTS)
    period = _period(start, end)
    _ask(access.firm, access.actor, None, period)
    drafted = draft(access.firm, access.actor, period, [format], None)
    append_all(access.firm, access.actor, _reveals(drafted, "running_report"))
    return drafted.files[format]


def _period(start: datetime | None, end: datetime | None) -> Period:
    if start and end and end <= start:
        raise Invalid("The period would end before it starts: to must be later than from.", param="to")
    return Period.between(start, end)


def _ask(firm: Firm, actor: str, id: UUID | None, period: Period) -> Appended:
    """Figures tell the time by the last entry, so without this one an idle log would show no case overdue."""
    return append(firm, actor, Draft("report.requested", {"report": id and str(id), **period.as_json()}))


def _open(firm: Firm, actor: str, start: datetime | None, end: datetime | None) -> Report:
    id = uuid4()
    entry = _ask(firm, actor, id, _period(start, end))
    return Report.objects.create(
        id=id,
        firm=firm,
        starts_at=start,
        ends_at=end,
        index=entry.index,
        requested_by=actor,
        requested_at=entry.time,
    )


def _issue(report: Report, job: Job | None = None) -> dict[str, bytes]:
    firm, period = report.firm, Period.between(report.starts_at, report.ends_at)
    while True:
        drafted = draft(firm, report.requested_by, period, FORMS, report.id)
        quoted = sorted(drafted.snapshot.excerpts)
        with firm_scope(firm):
            lock_head(firm)
            # An erasure during rendering could not list this report, so the report is drafted again.
            if Content.objects.filter(firm=firm, index__in=quoted).count() < len(quoted):
                continue
            _store(report, drafted, quoted)
            if job:
                jobs.finish(job, {"report": str(report.id)})
        return drafted.files


def _store(report: Report, drafted: Drafted, quoted: list[int]) -> None:
    firm, snapshot = report.firm, drafted.snapshot
    facts = {
        "report": str(report.id),
        **snapshot.period.as_json(),
        "zone": snapshot.zone,
        "size": snapshot.integrity.size,
        "verified": snapshot.integrity.ok,
        "figures_version": snapshot.figures.version,
        "sha256": {format: hashlib.sha256(body).hexdigest() for format, body in drafted.files.items()},
    }
    drafts = [*_reveals(drafted, "report"), Draft("report.issued", facts)]
    report.issued_at = append_all(firm, report.requested_by, drafts)[-1].time
    report.status, report.quoted = Report.Status.ISSUED, quoted
    report.size, report.verified = snapshot.integrity.size, snapshot.integrity.ok
    report.save()
    ReportFile.objects.bulk_create(
        ReportFile(firm=firm, report=report, format=format, body=body)
        for format, body in drafted.files.items()
    )


def _reveals(drafted: Drafted, where: str) -> list[Draft]:
    quoted = sorted(drafted.snapshot.excerpts)
    return [
        Draft("text.revealed", {"entries": quoted[at : at + CHUNK], "where": where})
        for at in range(0, len(quoted), CHUNK)
    ]


def _fail(report: Report, problem: Problem, job: Job | None = None) -> None:
    with firm_scope(report.firm_id):
        pending = Report.objects.filter(id=report.id, status=Report.Status.PENDING)
        pending.update(status=Report.Status.FAILED, error=str(problem))
        if job:
            jobs.fail(job, problem)


def _run(job: Job) -> None:
    with firm_scope(job.firm):
        report = Report.objects.select_related("firm").get(id=job.id)
    try:
        if job.attempts > jobs.MAX_ATTEMPTS:
            _fail(report, _STOPPED, job)
        else:
            _issue(report, job)
    except Problem as problem:
        _fail(report, problem, job)


# It settles its own interrupted runs, so that the report fails when its job gives up.
ISSUE = jobs.register(jobs.Kind("report", _run, settle=_run))
