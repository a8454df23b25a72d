"""Findings and working notes over REST."""

from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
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
from supervisors.findings import notes, steps
from supervisors.findings.models import Finding, Note

_FIELDS = {
    **dict.fromkeys(("id", "reference", "authority"), STRING),
    "index": INTEGER,
    "entries": list_of(INTEGER),
    "status": one_of(Finding.Status),
    "overdue": BOOLEAN,
    "raised_at": TIME,
    "due_at": TIME,
}
_FINDING = record(_FIELDS)
_WORDS = record({}, dict.fromkeys(("title", "detail", "answer", "reason"), STRING))
_STEP = record({"index": INTEGER, "kind": STRING, "time": TIME, "content": _WORDS})
_NOTE = record(
    {"id": STRING, "index": INTEGER, "author": STRING, "written_at": TIME}, {"entry": INTEGER, "note": STRING}
)


def _shown(finding: Finding) -> dict[str, Any]:
    return {
        "id": str(finding.id),
        "reference": finding.reference,
        "authority": finding.authority.slug,
        "index": finding.index,
        "entries": finding.entries,
        "status": finding.status,
        "overdue": finding.is_overdue,
        "raised_at": timestamp(finding.raised_at),
        "due_at": timestamp(finding.due_at),
    }


@documented(
    "findings", {200: page_of(_FINDING)}, query={"status": one_of(Finding.Status), **PAGING}, methods=["GET"]
)
@documented(
    "raise_finding",
    {201: _FINDING},
    record({"title": STRING, "detail": STRING, "entries": list_of(INTEGER), "due_at": STRING}),
    methods=["POST"],
)
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG)
def finding_list(request: Request, access: Access) -> Response:
    """A supervisor raises one, and sees their own authority's. `due_at` is a date or an RFC 3339 time."""
    if request.method != "POST":
        rows = steps.findings_of(access)
        if status := Fields(request.query_params).choice("status", Finding.Status):
            rows = rows.filter(status=status)
        return page(request, rows, _shown)
    access.require(Permission.SUPERVISE)
    body = Fields(request.data)
    cited = body.source.get("entries")
    if not isinstance(cited, list) or any(type(index) is not int for index in cited):
        body.refuse("entries", "must be a list of entries' indexes")
    due_at = steps.due_time(access, body.text("due_at"))
    finding = steps.raise_finding(access, body.text("title"), body.text("detail"), cited, due_at)
    return Response(_shown(finding), status=201)


@documented("finding", {200: record(_FIELDS | {"steps": list_of(_STEP)})})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def finding_detail(request: Request, access: Access, id: UUID) -> Response:
    """With what each side wrote. The read is logged."""
    finding = steps.find_finding(access, id)
    written = [
        {"index": s.entry.index, "kind": s.entry.kind, "time": timestamp(s.entry.time), "content": s.texts}
        for s in steps.read_finding(access, finding)
    ]
    return Response(_shown(finding) | {"steps": written})


@documented("answer_finding", {200: _FINDING}, record({"answer": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def answer(request: Request, access: Access, id: UUID) -> Response:
    """The firm may add to its answer until the finding is closed."""
    return Response(_shown(steps.answer_finding(access, id, Fields(request.data).text("answer"))))


@documented("close_finding", {200: _FINDING}, record({"reason": STRING}))
@api_view(["POST"])
@authorised(Permission.SUPERVISE)
def close(request: Request, access: Access, id: UUID) -> Response:
    """Lifts the finding's hold on its entries."""
    return Response(_shown(steps.close_finding(access, id, Fields(request.data).text("reason"))))


def _shown_note(note: Note) -> dict[str, Any]:
    return {
        "id": str(note.id),
        "index": note.index,
        "author": note.author.email,
        "written_at": timestamp(note.written_at),
        "entry": note.entry,
        "note": note.text,
    }


@documented("notes", {200: page_of(_NOTE)}, query=PAGING, methods=["GET"])
@documented("write_note", {201: _NOTE}, record({"note": STRING}, {"entry": INTEGER}), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.SUPERVISE)
def note_list(request: Request, access: Access) -> Response:
    """Your authority's working notes on this firm, which neither the firm nor another authority can read."""
    if request.method != "POST":
        return page(request, notes.notes_of(access), _shown_note)
    body = Fields(request.data)
    return Response(
        _shown_note(notes.write_note(access, body.text("note"), body.integer("entry"))), status=201
    )


firm_routes = [
    path("findings", finding_list),
    path("findings/<uuid:id>", finding_detail),
    path("findings/<uuid:id>/answer", answer),
    path("findings/<uuid:id>/close", close),
    path("notes", note_list),
]
