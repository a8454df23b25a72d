"""One report: its files and their proofs, where it went, its versions and the firm's attestation."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.models import Turn
from ledger.access.authorise import Access, Permission, authorised
from ledger.outbox.mail import goes_to_folder
from ledger.problems import Conflict, Invalid, NotFound, Problem
from reports import attestation, issuing
from reports.models import Report, ReportFile
from reports.schedules import delivery
from reports.schedules.models import Schedule
from reports.sides import is_own
from reports.versions import late_turns, versions_of
from supervisors.views.facts import names_of
from supervisors.views.pages import address, page, paged, typed
from supervisors.views.report_rows import rows_of, state_of
from supervisors.views.reports import as_download

_FORMATS = {"pdf": "PDF", "md": "Markdown", "json": "JSON"}


@authorised(Permission.MAKE_REPORTS)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id)


@authorised(Permission.MAKE_REPORTS)
def checkpoint(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    """As a file, since a copy from the page may lose the line break that ends a signed note."""
    report = issuing.report_of(access, id)
    issuing.require_issued(report)
    if not report.checkpoint:
        raise NotFound("No signed checkpoint covers this report.")
    return as_download(
        report.checkpoint.encode(), "text/plain; charset=utf-8", report.file_name("checkpoint")
    )


@authorised(Permission.MAKE_REPORTS)
def supersede(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: issuing.supersede(access, id).id)


@authorised(Permission.MAKE_REPORTS)
def retry(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: issuing.retry(access, id).id)


@authorised(Permission.MAKE_REPORTS)
def deliver(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: delivery.deliver_again(access, id))


@authorised(Permission.ATTEST)
def attest(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    def record() -> None:
        attestation.attest(access, id, typed(request, "statement"), typed(request, "qualified") == "yes")
        messages.success(request, "Your attestation is in the log.")

    return _act(request, access, id, record)


def _act(
    request: HttpRequest, access: Access, id: UUID, action: Callable[[], UUID | None]
) -> HttpResponseBase:
    """`action` gives the report to go to, if that is another."""
    try:
        return redirect(address("report", access, action() or id))
    except (Conflict, Invalid) as problem:
        return _page(request, access, id, problem)


def _page(request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None) -> HttpResponseBase:
    report = issuing.report_of(access, id)
    [row], versions = rows_of(access, [report]), versions_of(report)
    attested = attestation.attestations_of(report)
    names = names_of(each.row.attested_by for each in attested)
    schedule = access.all(Schedule).filter(id=report.schedule).first() if report.schedule else None
    sent = [(each, state_of(each)) for each in delivery.deliveries_of(access, [report])]
    own, issued, latest = is_own(access, report), report.status == Report.Status.ISSUED, versions[-1]
    reached = {
        each.webhook_id or each.recipient for each, state in sent if state not in ("failed", "retrying")
    }
    context = {
        "report": report,
        "row": row,
        "own": own,
        "schedule": schedule,
        "files": [(format, name, report.sha256.get(format)) for format, name in _FORMATS.items()],
        "file_name": report.file_name("pdf"),
        "checkpoint_name": report.file_name("checkpoint"),
        "expired": issued and not access.all(ReportFile).filter(report=report).exists(),
        "versions": versions,
        "later": latest if latest.id != report.id else None,
        "late": row.late and paged(request, access.all(Turn).filter(late_turns(report)).order_by("index")),
        "attested": [(each, names.get(each.row.attested_by, "")) for each in attested],
        "may_attest": access.may(Permission.ATTEST) and latest.id == report.id,
        "max_statement": attestation.MAX_STATEMENT,
        "deliveries": sent,
        "undelivered": schedule and schedule.delivers() and not reached.issuperset(schedule.destinations),
        "to_folder": goes_to_folder(),
        "problem": problem,
        "draft": {name: typed(request, name) for name in ("statement", "qualified")},
    }
    return page(request, "report", context, problem.status if problem else 200)
