"""Reports over REST."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, accesses_of, authorised
from ledger.access.models import Person
from ledger.periods import boundary
from ledger.problems import Forbidden, Invalid, NotFound
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import BOOLEAN, INTEGER, PAGING, STRING, TIME, documented, one_of, page_of, record
from reports import issuing
from reports.figures.period import Period
from reports.forms import FORMS
from reports.models import Report

_PERIOD = {"from": STRING, "to": STRING}
_REPORT = record(
    {"id": STRING, "status": one_of(Report.Status), "requested_at": TIME},
    {"from": TIME, "to": TIME, "issued_at": TIME, "size": INTEGER, "verified": BOOLEAN, "error": STRING},
)
_FILES: dict[str, dict[int | tuple[int, str], dict[str, Any]]] = {
    "json": {200: {"type": "object"}},
    "md": {(200, "text/markdown"): STRING},
    "pdf": {(200, "application/pdf"): {"type": "string", "format": "binary"}},
}


def shown(report: Report) -> dict[str, Any]:
    return {
        "id": str(report.id),
        "status": report.status,
        **Period.between(report.starts_at, report.ends_at).as_json(),
        "requested_at": timestamp(report.requested_at),
        "issued_at": report.issued_at and timestamp(report.issued_at),
        "size": report.size,
        "verified": report.verified,
        "error": report.error or None,
    }


def _bounds(fields: Fields, access: Access) -> tuple[datetime | None, datetime | None]:
    zone = access.firm.zone
    return boundary("from", fields.text("from"), zone), boundary("to", fields.text("to"), zone, is_end=True)


@documented("reports", {200: page_of(_REPORT)}, query=PAGING, methods=["GET"])
@documented("request_report", {202: _REPORT}, record({}, _PERIOD), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MAKE_REPORTS)
def report_list(request: Request, access: Access) -> Response:
    """The firm's reports, oldest first. A POST requests one: dates are whole days in the firm's zone."""
    if request.method != "POST":
        return page(request, issuing.reports_of(access), shown)
    report = issuing.request_report(access, *_bounds(Fields(request.data), access))
    return Response(shown(report), status=202, headers={"Location": f"{request.path}/{report.id}"})


@documented("report", {200: _REPORT})
@api_view(["GET"])
@authorised(Permission.MAKE_REPORTS)
def report_detail(request: Request, access: Access, id: UUID) -> Response:
    """`status` ends as `issued` or `failed`."""
    return Response(shown(issuing.report_of(access, id)))


def _file_view(format: str) -> Any:
    @documented(f"report_{format}", _FILES[format])
    @api_view(["GET"])
    @authorised(Permission.MAKE_REPORTS)
    def report_file(request: Request, access: Access, id: UUID) -> HttpResponse:
        """The issued bytes, or a 409 if there are none yet. The read is logged."""
        body, _, name = issuing.report_file(access, id, format)
        response = _private(body, format)
        response["Content-Disposition"] = content_disposition_header(True, name) or "attachment"
        return response

    return report_file


def _running_view(format: str) -> Any:
    @documented(f"running_report_{format}", _FILES[format], query={"firm": STRING, **_PERIOD})
    @api_view(["GET"])
    def running_report(request: Request) -> HttpResponse:
        """The report on the caller's own firm as it stands. It is not stored, and the read is logged."""
        query = Fields(request.query_params)
        access = _own_firm(request.user, query.text("firm"))
        return _private(issuing.running_report(access, *_bounds(query, access), format), format)

    return running_report


def _private(body: bytes, format: str) -> HttpResponse:
    return HttpResponse(body, FORMS[format].content_type, headers={"Cache-Control": "no-store"})


def _own_firm(caller: object, slug: str) -> Access:
    if not isinstance(caller, Person):
        raise Forbidden("A report quotes customers, so it needs a person's token, not an assistant's key.")
    if caller.authority_id:
        raise Forbidden("This is a firm's own report. Request one with POST /v1/firms/{firm}/reports.")
    own = {access.firm.slug: access for access in accesses_of(caller)}
    if not slug and len(own) > 1:
        raise Invalid(f"firm is required, as you belong to several: {', '.join(own)}.", param="firm")
    if (slug := slug or next(iter(own), "")) not in own:
        raise NotFound("There is no such firm.", param="firm")
    return own[slug]


firm_routes = [
    path("reports", report_list),
    path("reports/<uuid:id>", report_detail),
    *(path(f"reports/<uuid:id>.{format}", _file_view(format)) for format in FORMS),
]
routes = [path("report", _running_view("json")), path("report.md", _running_view("md"))]
