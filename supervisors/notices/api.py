"""Decision records, the catalogue and notices over REST."""

import json
from typing import Any
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.urls import path
from django.utils.http import content_disposition_header
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
from ledger.access.scope import firm_scope
from ledger.problems import Conflict
from ledger.proofs.leaves import timestamp
from ledger.reading import reveal
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.parsing import body_of, loads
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
from reports.notices.record import DECISIONS, DIRECTIONS
from supervisors.models import Case
from supervisors.notices import approving, catalogues, links, records, sending, states
from supervisors.notices.models import CatalogueVersion, Cause, Link, Notice, State
from supervisors.replies.models import Reply

_MAX_PURPOSE = 500
_OBJECT = {"type": "object"}
_DATE = {"type": "string", "format": "date"}
_DECIMAL = {"oneOf": [STRING, {"type": "number"}]}
_RECORD = record(
    {
        "id": STRING,
        "customer_ref": STRING,
        "applicant": record({"name": STRING}, {"address": {"oneOf": [STRING, list_of(STRING)]}}),
        "decision": one_of(DECISIONS),
        "completed_on": _DATE,
        "decided_on": _DATE,
        "higher_is": one_of(DIRECTIONS),
        "fields": _OBJECT,
        "contributions": _OBJECT | {"additionalProperties": _DECIMAL},
    },
    {"score": _DECIMAL, "threshold": _DECIMAL},
)
_POSTED = record(
    {"record": STRING, "status": one_of(records.STATUSES), "index": INTEGER, "revision": INTEGER}
    | {"due_at": TIME, "cases": list_of(STRING)}
)
_VERSION = {"version": STRING, "index": INTEGER, "digest": STRING, "saved_by": STRING, "saved_at": TIME}
_SAVED = record(_VERSION | {"voided": INTEGER})
_NOTICE = record(
    {"id": STRING, "case": STRING, "index": INTEGER, "status": one_of(State.values[2:])}
    | {"record": STRING, "approved_by": STRING, "approved_at": TIME},
    {"voided": one_of(Cause), "reply": STRING, "delivered_at": TIME},
)
_STANDING = record({"status": one_of(State), "notices": list_of(_NOTICE)}, {"record": STRING, "due_at": TIME})
_VARIANTS = record(
    {
        "basis": STRING,
        "variants": list_of(record({"notice": _OBJECT, "passed": BOOLEAN, "failed": list_of(STRING)})),
    }
)


def _version(version: CatalogueVersion) -> dict[str, Any]:
    return {
        "version": version.version,
        "index": version.index,
        "digest": version.digest,
        "saved_by": version.saved_by.email,
        "saved_at": timestamp(version.saved_at),
    }


def _shown(notice: Notice) -> dict[str, Any]:
    return {
        "id": str(notice.id),
        "case": str(notice.case_id),
        "index": notice.index,
        "status": notice.state,
        "record": str(notice.record_id),
        "approved_by": notice.approved_by.email,
        "approved_at": timestamp(notice.approved_at),
        "voided": notice.voided or None,
        "reply": notice.reply_id and str(notice.reply_id),
        "delivered_at": timestamp(notice.delivered_at) if notice.delivered_at else None,
    }


def _standing(access: Access, case_id: UUID) -> Response:
    case = access.get(Case, id=case_id)
    row, state = links.record_of(case), states.state_of(access, case)
    return Response(
        {
            "status": state,
            "record": row and str(row.id),
            "due_at": row and timestamp(row.due_at),
            "notices": [_shown(notice) for notice in approving.notices_of(access, case)],
        }
    )


def _body(request: Request, access: Access, case_id: UUID, *names: str) -> Fields:
    with firm_scope(access.firm):
        access.get(Case, id=case_id)
    body = Fields(request.data)
    body.only(names)
    return body


@documented("post_decision_record", {200: _POSTED, 201: _POSTED}, _RECORD)
@api_view(["POST"])
@authorised(Permission.POST_RECORDS, scoped=False)
def post_record(request: Request, access: Access) -> Response:
    """A lender's decision. The same content again is a duplicate; other content under its `id` is a revision."""
    row, status = records.post(access, loads(body_of(request), exact=True))
    with firm_scope(access.firm):
        cases = [str(case) for case in access.all(Link).filter(record=row).values_list("case", flat=True)]
    shown = {"record": str(row.id), "status": status, "index": row.index, "revision": row.revision}
    return Response(
        shown | {"due_at": timestamp(row.due_at), "cases": cases}, 200 if status == records.DUPLICATE else 201
    )


@documented("notice_catalogue", {200: record(_VERSION | {"catalogue": _OBJECT})}, methods=["GET"])
@documented("save_notice_catalogue", {200: _SAVED, 201: _SAVED}, _OBJECT, methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG, scoped=False)
def catalogue(request: Request, access: Access) -> Response:
    """The catalogue in force. Post YAML or JSON for a new version, which voids undelivered approvals."""
    if request.method == "POST":
        access.require(Permission.WORK_CASES)
        saved = catalogues.save(access, body_of(request))
        return Response(_version(saved.version) | {"voided": saved.voided}, 201 if saved.is_new else 200)
    with firm_scope(access.firm):
        if (version := catalogues.in_force(access.firm)) is None:
            raise Conflict("The firm has no catalogue of approved wordings yet.", code="no_catalogue")
        return Response(_version(version) | {"catalogue": json.loads(catalogues.texts(version)["catalogue"])})


@documented("notice_catalogue_versions", {200: page_of(record(_VERSION))}, query=PAGING)
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def catalogue_versions(request: Request, access: Access) -> Response:
    """Every version, oldest first. Its text is its entry's content."""
    return page(request, catalogues.versions(access.firm), _version)


@documented("case_notice", {200: _STANDING})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def standing(request: Request, access: Access, id: UUID) -> Response:
    """Where the case's notice stands, with each one that was approved. No customer's text."""
    return _standing(access, id)


@documented("link_decision_record", {200: _STANDING}, record({"application": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def link(request: Request, access: Access, id: UUID) -> Response:
    """Links the case to the record that the lender posted under this id."""
    links.link(access, id, _body(request, access, id, "application").identifier("application"))
    return _standing(access, id)


@documented("notice_variants", {200: _VARIANTS})
@api_view(["GET"])
@authorised(Permission.WORK_CASES)
def variants(request: Request, access: Access, id: UUID) -> Response:
    """The notices that may be approved, each with its verdict, or a 409 that says why none can be written."""
    basis, written = approving.drafts(access, access.get(Case, id=id))
    judged = [(notice, basis.failed(notice)) for notice in written]
    reveal(access, [basis.record_index], "notice")
    shown = [{"notice": notice, "passed": not failed, "failed": failed} for notice, failed in judged]
    return Response({"basis": basis.mark, "variants": shown})


@documented("approve_notice", {201: _NOTICE}, record({"notice": _OBJECT}, {"basis": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES, scoped=False)
def approve(request: Request, access: Access, id: UUID) -> Response:
    """Approves one of the variants, sent back whole. If it fails a check, that is recorded, and is a 409."""
    body = _body(request, access, id, "notice", "basis")
    return Response(_shown(approving.approve(access, id, body.source.get("notice"), body.text("basis"))), 201)


@documented("withdraw_notice", {200: _STANDING})
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def withdraw(request: Request, access: Access, id: UUID) -> Response:
    """Voids the approval of a notice that has not been delivered."""
    approving.withdraw(access, id)
    return _standing(access, id)


@documented("send_notice", {202: _NOTICE}, record({}, {"channel": one_of(Reply.Channel)}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES, scoped=False)
def send(request: Request, access: Access, id: UUID) -> Response:
    """Checks the approved notice again and sends it by webhook, unless `channel` says that it went `elsewhere`."""
    channel = _body(request, access, id, "channel").choice("channel", Reply.Channel)
    return Response(_shown(sending.send(access, id, channel or Reply.Channel.WEBHOOK)), 202)


@documented(
    "notice_pdf", {(200, "application/pdf"): STRING | {"format": "binary"}}, query={"purpose": STRING}
)
@api_view(["GET"])
@authorised(Permission.REVEAL)
def pdf(request: Request, access: Access, id: UUID) -> HttpResponseBase:
    """The letter as it was approved. The read is logged, and a supervisor gives a purpose."""
    return download(access, id, "pdf", _purpose(request))


@documented("notice_text", {(200, "text/plain"): STRING}, query={"purpose": STRING})
@api_view(["GET"])
@authorised(Permission.REVEAL)
def text(request: Request, access: Access, id: UUID) -> HttpResponseBase:
    """The same letter, as text."""
    return download(access, id, "txt", _purpose(request))


def _purpose(request: Request) -> str:
    return Fields(request.query_params).text("purpose", _MAX_PURPOSE).strip()


def download(access: Access, notice_id: UUID, form: str, purpose: str = "") -> HttpResponse:
    content = sending.file_of(access, notice_id, form, purpose)
    name = f"notice-{access.get(Notice, id=notice_id).case.reference}.{form}"
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
    return HttpResponse(content, content_type=sending.FORMATS[form], headers=headers)


firm_routes = [
    path("decision-records", post_record),
    path("notice-catalogue", catalogue),
    path("notice-catalogue/versions", catalogue_versions),
    path("cases/<uuid:id>/notice", standing),
    path("cases/<uuid:id>/notice/link", link),
    path("cases/<uuid:id>/notice/variants", variants),
    path("cases/<uuid:id>/notice/approve", approve),
    path("cases/<uuid:id>/notice/withdraw", withdraw),
    path("cases/<uuid:id>/notice/send", send),
    path("notices/<uuid:id>.pdf", pdf),
    path("notices/<uuid:id>.txt", text),
]
