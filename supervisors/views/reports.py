"""Making reports, previewing them and downloading them."""

from datetime import datetime
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.scope import firm_scope
from ledger.periods import boundary
from ledger.problems import Forbidden, Invalid, Problem
from ledger.rest.fields import Fields
from ledger.zones import zone_named, zone_names
from reports.forms import FORMS
from reports.issuing import report_file, reports_of, request_report, running_report
from reports.schedules.calendars import Cadence, Calendar
from reports.sides import side_of
from supervisors.views.pages import address, page, typed
from supervisors.views.report_rows import listed

PERIODS = {
    "whole": "The whole log",
    Cadence.DAILY: "Yesterday",
    Cadence.WEEKLY: "Last week, Monday to Sunday",
    Cadence.MONTHLY: "Last month",
    Cadence.QUARTERLY: "Last quarter",
    "month_so_far": "This month so far",
    "dates": "Choose dates",
}


@authorised(Permission.MAKE_REPORTS)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _page(request, access)


@authorised(Permission.MAKE_REPORTS)
def make(request: HttpRequest, access: Access) -> HttpResponseBase:
    try:
        request_report(access, *_asked(request, access))
    except Invalid as problem:
        return _page(request, access, problem)
    return redirect(address("reports", access))


@authorised(Permission.MAKE_REPORTS, scoped=False)
def preview(request: HttpRequest, access: Access) -> HttpResponseBase:
    if side_of(access):
        raise Forbidden("A preview is for the firm. Make a report instead.")
    try:
        start, end, zone = _asked(request, access)
        body = running_report(access, start, end, "pdf", zone)
    except Problem as problem:
        with firm_scope(access.firm):
            return _page(request, access, problem)
    return as_download(body, FORMS["pdf"].content_type, f"{access.firm.slug}-preview-not-issued.pdf")


@authorised(Permission.MAKE_REPORTS)
def download(request: HttpRequest, access: Access, id: UUID, format: str) -> HttpResponseBase:
    return as_download(*report_file(access, id, format))


def as_download(body: bytes, content_type: str, name: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(body, content_type=content_type, headers={"Content-Disposition": disposition})


def _asked(request: HttpRequest, access: Access) -> tuple[datetime | None, datetime | None, str]:
    zone, now = zone_named(typed(request, "zone").strip() or access.firm.time_zone), clock.now()
    period = Fields(request.POST).choice("period", PERIODS) or "dates"
    if period == "whole":
        return None, None, zone.key
    if period == "month_so_far":
        return Calendar(Cadence.MONTHLY, zone.key).last_whole(now).end, now, zone.key
    if period != "dates":
        last = Calendar(Cadence(period), zone.key).last_whole(now)
        return last.start, last.end, zone.key
    start = boundary("From", typed(request, "from"), zone)
    end = boundary("To", typed(request, "to"), zone, is_end=True)
    if start and end and end <= start:
        raise Invalid("The period ends before it starts: To must not be before From.", param="To")
    return start, end, zone.key


def _page(request: HttpRequest, access: Access, problem: Problem | None = None) -> HttpResponseBase:
    draft = {name: typed(request, name) for name in ("period", "from", "to", "zone")}
    draft["period"] = draft["period"] or ("dates" if problem else "whole")
    draft["zone"] = draft["zone"] or access.firm.time_zone
    context = {
        **listed(request, access, reports_of(access)),
        "problem": problem,
        "draft": draft,
        "periods": [(str(code), label) for code, label in PERIODS.items()],
        "zones": zone_names(),
        "is_firm": not side_of(access),
    }
    return page(request, "reports", context, problem.status if problem else 200)
