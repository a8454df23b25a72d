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
from ledger.rest.schema import (
    BOOLEAN,
    INTEGER,
    PAGING,
    STRING,
    TIME,
    documented,
    list_of,
    one_of,
    page_of,
    record,
)
from ledger.zones import zone_named
from reports import attestation, issuing
from reports.forms import FORMS
from reports.models import Report
from reports.presenting import shown
from reports.schedules import delivery
from reports.schedules.changes import schedule_of
from reports.versions import late_counts, versions_of

_PERIOD = {"from": STRING, "to": STRING, "zone": STRING}
_ALWAYS = {"id": STRING, "status": one_of(Report.Status), "zone": STRING, "requested_at": TIME}
_SOMETIMES = {
    **dict.fromkeys(("from", "to", "due_at", "issued_at"), TIME),
    **dict.fromkeys(("authority", "schedule", "supersedes", "error"), STRING),
    "size": INTEGER,
    "verified": BOOLEAN,
    "sha256": record(dict.fromkeys(FORMS, STRING)),
}
REPORT = record(_ALWAYS, _SOMETIMES)
_ATTESTATION = record(
    {"index": INTEGER, "qualified": BOOLEAN, "attested_by": STRING, "attested_at": TIME},
    {"statement": STRING},
)
_DELIVERY = record(
    {"channel": STRING, "to": STRING, "status": STRING, "attempts": INTEGER}, {"error": STRING}
)
_IN_FULL = record(
    {
        **_ALWAYS,
        "versions": list_of(STRING),
        "attestations": list_of(_ATTESTATION),
        "deliveries": list_of(_DELIVERY),
    },
    {**_SOMETIMES, "checkpoint": STRING, "late_turns": INTEGER},
)
_FILES: dict[str, dict[int | tuple[int, str], dict[str, Any]]] = {
    "json": {200: {"type": "object"}},
    "md": {(200, "text/markdown"): STRING},
    "pdf": {(200, "application/pdf"): {"type": "string", "format": "binary"}},
}


def _asked(fields: Fields, access: Access) -> tuple[datetime | None, datetime | None, str]:
    zone = zone_named(fields.text("zone") or access.firm.time_zone)
    start, end = (
        boundary("from", fields.text("from"), zone),
        boundary("to", fields.text("to"), zone, is_end=True),
    )
    return start, end, zone.key


def _accepted(access: Access, report: Report) -> Response:
    address = f"/v1/firms/{access.firm.slug}/reports/{report.id}"
    return Response(shown(report), status=202, headers={"Location": address})


def _attestation(attested: attestation.Attested) -> dict[str, Any]:
    row = attested.row
    return {
        "index": row.index,
        "qualified": row.qualified,
        "statement": attested.statement,
        "attested_by": row.attested_by,
        "attested_at": timestamp(row.attested_at),
    }


def _in_full(access: Access, report: Report) -> dict[str, Any]:
    return {
        **shown(report),
        "checkpoint": report.checkpoint or None,
        "late_turns": late_counts([report]).get(report.id),
        "versions": [str(version.id) for version in versions_of(report)],
        "attestations": [_attestation(attested) for attested in attestation.attestations_of(report)],
        "deliveries": [
            {
                "channel": row.channel,
                "to": row.recipient or str(row.webhook_id),
                "status": row.status,
                "attempts": row.attempts,
                "error": row.error or None,
            }
            for row in delivery.deliveries_of(access, [report])
        ],
    }


@documented("reports", {200: page_of(REPORT)}, query={**PAGING, "schedule": STRING}, methods=["GET"])
@documented("request_report", {202: REPORT}, record({}, _PERIOD), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MAKE_REPORTS)
def report_list(request: Request, access: Access) -> Response:
    """The reports that you may see, oldest first. A POST requests one: dates are whole days in `zone`."""
    if request.method == "POST":
        return _accepted(access, issuing.request_report(access, *_asked(Fields(request.data), access)))
    reports = issuing.reports_of(access).defer("quoted")
    if schedule := Fields(request.query_params).text("schedule"):
        reports = reports.filter(schedule=schedule_of(access, schedule).id)
    return page(request, reports, shown)


@documented("report", {200: _IN_FULL})
@api_view(["GET"])
@authorised(Permission.MAKE_REPORTS)
def report_detail(request: Request, access: Access, id: UUID) -> Response:
    """`status` ends as `issued` or `failed`. `late_turns` counts what has since arrived for its period."""
    return Response(_in_full(access, issuing.report_of(access, id)))


@documented("supersede_report", {202: REPORT})
@api_view(["POST"])
@authorised(Permission.MAKE_REPORTS)
def supersede(request: Request, access: Access, id: UUID) -> Response:
    """Requests a new version on the same period. The old one stays as it was issued."""
    return _accepted(access, issuing.supersede(access, id))


@documented("retry_report", {202: REPORT})
@api_view(["POST"])
@authorised(Permission.MAKE_REPORTS)
def retry(request: Request, access: Access, id: UUID) -> Response:
    """Tries a failed report again, under the same id."""
    return _accepted(access, issuing.retry(access, id))


@documented("deliver_report", {202: _IN_FULL})
@api_view(["POST"])
@authorised(Permission.MAKE_REPORTS)
def deliver(request: Request, access: Access, id: UUID) -> Response:
    """Sends a scheduled report to each of its schedule's destinations that it has not reached."""
    delivery.deliver_again(access, id)
    return Response(_in_full(access, issuing.report_of(access, id)), status=202)


@documented("attest_report", {201: _ATTESTATION}, record({"statement": STRING}, {"qualified": BOOLEAN}))
@api_view(["POST"])
@authorised(Permission.ATTEST)
def attest(request: Request, access: Access, id: UUID) -> Response:
    """Records the firm's statement on an issued report. A qualified one makes an exception."""
    fields = Fields(request.data)
    fields.only(("statement", "qualified"))
    attested = attestation.attest(access, id, fields.text("statement"), bool(fields.flag("qualified")))
    return Response(_attestation(attested), status=201)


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
        start, end, zone = _asked(query, access)
        return _private(issuing.running_report(access, start, end, format, zone), format)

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
    path("reports/<uuid:id>/supersede", supersede),
    path("reports/<uuid:id>/retry", retry),
    path("reports/<uuid:id>/deliver", deliver),
    path("reports/<uuid:id>/attest", attest),
    *(path(f"reports/<uuid:id>.{format}", _file_view(format)) for format in FORMS),
]
routes = [path("report", _running_view("json")), path("report.md", _running_view("md"))]
