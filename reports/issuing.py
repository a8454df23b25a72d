"""Requesting, issuing and reading reports. Each step is an entry."""

import hashlib
import time
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import OperationalError
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from ledger import jobs, signer_seat
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Appended, Draft, append, append_all, lock_head
from ledger.checkpoints import covering_checkpoint
from ledger.models import Content, Job
from ledger.problems import Conflict, Invalid, NotFound, Problem, Unavailable
from ledger.queues import Queue
from ledger.zones import zone_named
from reports import drafting
from reports.drafting import Drafted, draft
from reports.figures.period import Period
from reports.forms import FORMS
from reports.models import Report
from reports.reveals import reveals
from reports.schedules.delivery import announce
from reports.sides import one_seen_by, require_own, seen_by, side_of
from reports.stored import read_file, write_file

# How long a scheduled report waits out a missing signer or a failing database.
OUTWAITS = timedelta(hours=6)
_STOPPED = Problem("The work stopped before the report was made. Try it again.", code="crashed")


def request_report(
    access: Access, start: datetime | None, end: datetime | None, zone: str | None = None
) -> Report:
    """A worker issues it. The period is half-open, and None leaves a side open."""
    access.require(Permission.MAKE_REPORTS)
    report = Report(
        firm=access.firm, starts_at=start, ends_at=end, zone=zone or "", authority_id=side_of(access)
    )
    return queue(report, access.actor)


def supersede(access: Access, id: UUID | str) -> Report:
    """A new version on the same period, from the log as it stands. The old one stays as it was issued."""
    with firm_scope(access.firm):
        lock_head(access.firm)
        old = report_of(access, id)
        require_own(access, old)
        require_current(old)
        kept = {
            name: getattr(old, name) for name in ("starts_at", "ends_at", "zone", "authority_id", "schedule")
        }
        return queue(Report(firm=access.firm, supersedes=old, **kept), access.actor)


def retry(access: Access, id: UUID | str) -> Report:
    """It keeps its id, so that a schedule still has one report on the period."""
    with firm_scope(access.firm):
        lock_head(access.firm)
        report = report_of(access, id)
        require_own(access, report)
        if report.status != Report.Status.FAILED:
            raise Conflict("Only a report that failed can be tried again.", code="report_not_failed")
        report.status, report.error = Report.Status.PENDING, ""
        return queue(report, access.actor)


def queue(report: Report, actor: str) -> Report:
    """Logs the request and hands it to a worker. The caller has authorised it."""
    with firm_scope(report.firm):
        _open(report, actor)
        jobs.submit(report.firm, ISSUE, actor, {"report": str(report.id)}, job_id=report.job)
    return report


def reports_of(access: Access) -> QuerySet[Report]:
    """Newest first. Read it inside the firm's scope."""
    return seen_by(access, Report).order_by("-index")


def report_of(access: Access, id: UUID | str) -> Report:
    return one_seen_by(access, Report, id)


def require_current(report: Report) -> None:
    require_issued(report)
    if Report.objects.filter(supersedes=report).exists():
        raise Conflict("This report already has a later version. Use that one.", code="report_superseded")


def require_issued(report: Report) -> None:
    if report.status == Report.Status.PENDING:
        raise Conflict("This report is still being made.", code="report_pending")
    if report.status == Report.Status.FAILED:
        raise Conflict(f"This report was not issued. {report.error}", code="report_failed")


def report_file(access: Access, id: UUID | str, format: str) -> tuple[bytes, str, str]:
    """The issued bytes, their content type and a file name. The read is logged."""
    access.require(Permission.MAKE_REPORTS)
    if format not in FORMS:
        raise NotFound(f"A report comes as {', '.join(FORMS)}.", param="format")
    with firm_scope(access.firm):
        report = report_of(access, id)
        require_issued(report)
        if (body := read_file(report, format)) is None:
            raise NotFound("This report's files expired under the firm's retention.", code="report_expired")
        append(access.firm, access.actor, Draft("report.read", {"report": str(report.id), "format": format}))
    return body, FORMS[format].content_type, report.file_name(format)


def issue_now(
    firm: Firm, actor: str, start: datetime | None, end: datetime | None, zone: str | None = None
) -> tuple[Report, dict[str, bytes]]:
    """For the operator's command, which has no worker and signs for itself. Gives each format's file."""
    report = Report(firm=firm, starts_at=start, ends_at=end, zone=zone or "")
    with firm_scope(firm):
        _open(report, actor)
        # No message is sent. But if this process is killed, its lease lapses and a worker finishes the report.
        now = timezone.now()
        job = Job.objects.create(
            id=report.job,
            firm=firm,
            kind=ISSUE.name,
            actor=actor,
            arguments={"report": str(report.id)},
            created_at=now,
            due_at=now + timedelta(seconds=settings.JOB_LEASE_S),
        )
    try:
        signer_seat.sign(firm)
        _see_through(report)
    except BaseException as error:
        problem = error if isinstance(error, Problem) else _STOPPED
        jobs.cancel(job, problem)
        _fail(report, problem)
        raise
    if report.status == Report.Status.FAILED:
        raise Unavailable(report.error, code="report_failed")
    with firm_scope(firm):
        return report, {format: body for format in FORMS if (body := read_file(report, format))}


def _see_through(report: Report) -> None:
    """It waits only if signing took so long that a worker got to the job first."""
    while True:
        jobs.run(report.firm_id, report.job)
        fail_abandoned(report.firm)
        with firm_scope(report.firm_id):
            report.refresh_from_db()
        if report.status != Report.Status.PENDING:
            return
        time.sleep(0.5)


def running_report(
    access: Access, start: datetime | None, end: datetime | None, format: str, zone: str | None = None
) -> bytes:
    """Not stored, but checked and logged as an issued report is. Call it outside a transaction."""
    access.require(Permission.MAKE_REPORTS)
    asked = Report(firm=access.firm, starts_at=start, ends_at=end, zone=zone or "")
    _ask(asked, access.actor, stored=False)
    drafted = draft(access.firm, access.actor, Period.between(start, end), [format], None, asked.zone)
    append_all(access.firm, access.actor, reveals(drafted.snapshot.excerpts, "running_report"))
    return drafted.files[format]


def fail_abandoned(firm: Firm) -> None:
    """Fails each pending report whose job has ended without it: cancelled, or killed as it gave up."""
    with firm_scope(firm):
        under_way = Job.objects.filter(id=OuterRef("job"), ended_at=None)
        abandoned = list(Report.objects.filter(~Exists(under_way), firm=firm, status=Report.Status.PENDING))
    for report in abandoned:
        _fail(report, _STOPPED)


def _ask(report: Report, actor: str, *, stored: bool = True) -> Appended:
    """Figures tell the time by the last entry, so without this one an idle log would show no case overdue."""
    if report.starts_at and report.ends_at and report.ends_at <= report.starts_at:
        raise Invalid("The period would end before it starts: to must be later than from.", param="to")
    report.zone = zone_named(report.zone).key if report.zone else report.firm.time_zone
    ids = {
        "report": report.id if stored else None,
        "schedule": report.schedule,
        "supersedes": report.supersedes_id,
    }
    facts = {
        **{name: id and str(id) for name, id in ids.items()},
        **Period.between(report.starts_at, report.ends_at).as_json(),
        "zone": report.zone,
    }
    return append(report.firm, actor, Draft("report.requested", facts))


def _open(report: Report, actor: str) -> None:
    entry = _ask(report, actor)
    if report._state.adding:
        report.index, report.job = entry.index, report.id
    else:
        report.job = uuid4()
    report.requested_by, report.requested_at = actor, entry.time
    report.save()


def _issue(report: Report, job: Job) -> None:
    firm, period = report.firm, Period.between(report.starts_at, report.ends_at)
    while True:
        drafted = draft(
            firm, report.requested_by, period, FORMS, report.id, report.zone, report.supersedes_id
        )
        quoted = sorted(drafted.snapshot.excerpts)
        with firm_scope(firm):
            lock_head(firm)
            # An erasure during rendering could not list this report, so the report is drafted again.
            if Content.objects.filter(firm=firm, index__in=quoted).count() < len(quoted):
                continue
            # First, as it refuses a worker that has lost the job to another.
            jobs.finish(job, {"report": str(report.id)})
            _store(report, drafted, quoted)
            announce(report)
        return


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
    drafts = [*reveals(quoted, "report"), Draft("report.issued", facts)]
    entry = append_all(firm, report.requested_by, drafts)[-1]
    report.issued_at, report.issued_index = entry.time, entry.index
    report.sha256, report.checkpoint = facts["sha256"], snapshot.integrity.checkpoint or ""
    report.status, report.quoted = Report.Status.ISSUED, quoted
    report.size, report.verified = snapshot.integrity.size, snapshot.integrity.ok
    report.save()
    for format, body in drafted.files.items():
        write_file(report, format, body)


def _fail(report: Report, problem: Problem, job: Job | None = None) -> None:
    with firm_scope(report.firm_id):
        if job:
            jobs.fail(job, problem)
        pending = Report.objects.filter(id=report.id, job=report.job, status=Report.Status.PENDING)
        if pending.update(status=Report.Status.FAILED, error=str(problem)):
            report.refresh_from_db()
            announce(report)


def _run(job: Job) -> None:
    with firm_scope(job.firm):
        report = Report.objects.select_related("firm").get(id=job.arguments["report"])
    try:
        if job.attempts > jobs.MAX_ATTEMPTS:
            _fail(report, _STOPPED, job)
        elif _can_wait(report, job) and _signer_is_away(report.firm):
            jobs.postpone(job)
        else:
            _issue(report, job)
    except Problem as problem:
        if problem.code == "no_checkpoint" and _can_wait(report, job):
            jobs.postpone(job)
        else:
            _fail(report, problem, job)
    except OperationalError:
        # A full disk can refuse the report, and still take each claim on its job.
        if _can_wait(report, job):
            jobs.postpone(job)
        raise


def _signer_is_away(firm: Firm) -> bool:
    """Asked first, since each draft verifies the whole log and adds an entry that says so."""
    try:
        covering_checkpoint(firm, drafting.ISSUED_WAIT_S)
    except Unavailable as problem:
        return problem.code == "no_checkpoint"
    return False


def _can_wait(report: Report, job: Job) -> bool:
    """Nobody is at hand to try a scheduled report again. In the end, though, its recipients must be told."""
    return report.due_at is not None and timezone.now() - job.created_at < OUTWAITS


# It settles its own interrupted runs, so that the report fails when its job gives up.
ISSUE = jobs.register(jobs.Kind("report", _run, settle=_run, queue=Queue.BULK))
