"""Making reports and downloading them."""

from datetime import datetime, timedelta
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from ledger.access.authorise import Access, Permission, authorised
from ledger.access.models import Firm
from ledger.periods import boundary
from ledger.problems import Invalid
from reports.issuing import report_file, reports_of, request_report
from reports.models import Report
from supervisors.views.facts import moment, names_of
from supervisors.views.pages import address, page, paged, typed


@authorised(Permission.MAKE_REPORTS)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _page(request, access)


@authorised(Permission.MAKE_REPORTS)
def make(request: HttpRequest, access: Access) -> HttpResponseBase:
    zone = access.firm.zone
    try:
        start = boundary("From", typed(request, "from"), zone)
        end = boundary("To", typed(request, "to"), zone, is_end=True)
        if start and end and end <= start:
            raise Invalid("The period ends before it starts: To must not be before From.", param="To")
        request_report(access, start, end)
    except Invalid as problem:
        return _page(request, access, problem)
    return redirect(address("reports", access))


@authorised(Permission.MAKE_REPORTS)
def download(request: HttpRequest, access: Access, id: UUID, format: str) -> HttpResponseBase:
    body, content_type, name = report_file(access, id, format)
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(body, content_type=content_type, headers={"Content-Disposition": disposition})


def _page(request: HttpRequest, access: Access, problem: Invalid | None = None) -> HttpResponseBase:
    reports = paged(request, reports_of(access).defer("quoted"))
    names = names_of(report.requested_by for report in reports)
    context = {
        "reports": reports,
        "rows": [
            (report, _period(report, access.firm), names.get(report.requested_by)) for report in reports
        ],
        "pending": any(report.status == Report.Status.PENDING for report in reports),
        "problem": problem,
        "draft": {name: typed(request, name) for name in ("from", "to")},
    }
    return page(request, "reports", context, problem.status if problem else 200)


def _period(report: Report, firm: Firm) -> str:
    start = report.starts_at and _day(report.starts_at, firm)
    end = report.ends_at and _day(report.ends_at, firm, is_end=True)
    if start and end:
        return start if start == end else f"{start} to {end}"
    return f"From {start}" if start else f"Up to {end}" if end else "The whole log"


def _day(edge: datetime, firm: Firm, *, is_end: bool = False) -> str:
    """Midnight reads as the day that it starts or ends. The API may also give any other time."""
    local = edge.astimezone(firm.zone)
    if local.time() != datetime.min.time():
        return moment(edge, firm)
    day = local.date() - timedelta(days=is_end)
    return f"{day.day} {day:%b %Y}"
