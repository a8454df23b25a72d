"""Cases and their deadlines over REST."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
from ledger.models import Entry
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
from supervisors import case_export, case_search, cases
from supervisors.case_filters import Filters, statuses
from supervisors.deadlines import DEFAULT_HOURS, deadlines_of, set_deadlines
from supervisors.models import Case, CaseVerdict
from supervisors.policy.precedents import case_ids

_CASE = record(
    {"id": STRING, "reference": STRING, "index": INTEGER, "status": one_of(Case.Status), "reason": STRING}
    | {"vulnerable": BOOLEAN, "opened_at": TIME, "due_at": TIME, "awaits_review": BOOLEAN},
    {"claimed_by": STRING, "claim_expires_at": TIME, "verdict": one_of(CaseVerdict), "decided_at": TIME}
    | {"assignee": STRING, "decision_index": INTEGER, "bulk": STRING},
)
_STEP = record({"index": INTEGER, "time": TIME, "kind": STRING, "actor": STRING, "facts": {"type": "object"}})
_YES_OR_NO = one_of(("yes", "no"))
_FILTERS = {
    "status": one_of(statuses()),
    **dict.fromkeys(("reason", "assignee", "assistant", "topic", "bulk", "reference"), STRING),
    **dict.fromkeys(("vulnerable", "rights", "answered"), _YES_OR_NO),
    "verdict": one_of(CaseVerdict),
    "search": INTEGER,
}
_DECISION = {"verdict": one_of(CaseVerdict), "reason": STRING}
_CALENDAR = record(
    {"days": list_of(INTEGER), "opens": STRING, "closes": STRING},
    {"holidays": list_of({**STRING, "format": "date"}), "round_the_clock": list_of(one_of(DEFAULT_HOURS))},
)
_DEADLINES = record({"hours": record({}, dict.fromkeys(DEFAULT_HOURS, INTEGER))}, {"calendar": _CALENDAR})


def shown(case: Case) -> dict[str, Any]:
    claim_ends = case.claim_expires_at if case.is_claimed else None
    return {
        "id": str(case.id),
        "reference": case.reference,
        "index": case.index,
        "status": case.status,
        "reason": case.reason,
        "vulnerable": case.vulnerable,
        "opened_at": timestamp(case.opened_at),
        "due_at": timestamp(case.due_at),
        "claimed_by": case.claimed_by.email if claim_ends and case.claimed_by else None,
        "claim_expires_at": claim_ends and timestamp(claim_ends),
        "verdict": case.verdict or None,
        "decided_at": case.decided_at and timestamp(case.decided_at),
        "decision_index": case.decision_index,
        "awaits_review": case.awaits_review,
        "bulk": case.bulk and str(case.bulk),
        "assignee": case.assignee.email if case.assignee else None,
    }


@documented("cases", {200: page_of(_CASE)}, query={**_FILTERS, **PAGING})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def case_list(request: Request, access: Access) -> Response:
    """The firm's cases, oldest first. A claimed case is still open."""
    rows = Filters.read(request.query_params, "all").rows(access)
    return page(request, rows.select_related("assignee", "claimed_by"), shown)


@documented("case", {200: _CASE})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def case_detail(request: Request, access: Access, id: UUID) -> Response:
    return Response(shown(access.get(Case, id=id)))


@documented("claim_case", {200: _CASE})
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def claim(request: Request, access: Access, id: UUID) -> Response:
    """Holds the case for 30 minutes. A lost claim is a 409."""
    return Response(shown(cases.claim(access, id)))


@documented("release_case", {200: _CASE})
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def release(request: Request, access: Access, id: UUID) -> Response:
    return Response(shown(cases.release(access, id)))


@documented("decide_case", {200: _CASE}, record(_DECISION, {"relied_on": list_of(STRING)}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def decide(request: Request, access: Access, id: UUID) -> Response:
    """While `awaits_review` is true, the verdict does not stand. `relied_on` lists precedents, by case id."""
    case, body = access.get(Case, id=id), Fields(request.data)
    relied_on = case_ids(body.source.get("relied_on"))
    return Response(shown(cases.decide(access, case.id, _verdict(body), body.words("reason"), relied_on)))


@documented("assign_case", {200: _CASE}, record({}, {"assignee": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def assign(request: Request, access: Access, id: UUID) -> Response:
    """`assignee` is the e-mail address of an officer or admin, or null for nobody."""
    case, body = access.get(Case, id=id), Fields(request.data)
    body.only(["assignee"])
    return Response(shown(cases.assign(access, case.id, body.text("assignee"))))


@documented("comment_on_case", {200: _CASE}, record({"comment": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def comment(request: Request, access: Access, id: UUID) -> Response:
    case = access.get(Case, id=id)
    return Response(shown(cases.comment(access, case.id, Fields(request.data).words("comment"))))


@documented("reopen_case", {200: _CASE}, record({"reason": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def reopen(request: Request, access: Access, id: UUID) -> Response:
    """The verdict no longer stands, and the deadline starts again."""
    case = access.get(Case, id=id)
    return Response(shown(cases.reopen(access, case.id, Fields(request.data).words("reason"))))


@documented(
    "review_case", {200: _CASE}, record({"agreed": BOOLEAN, "reason": STRING}, {"decision_index": INTEGER})
)
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def review(request: Request, access: Access, id: UUID) -> Response:
    """A second person's review. Disagreeing reopens the case. A `decision_index` that is out of date is a 409."""
    case, body = access.get(Case, id=id), Fields(request.data)
    body.require("agreed")
    agreed, decision = bool(body.flag("agreed")), body.integer("decision_index")
    return Response(shown(cases.review(access, case.id, agreed, body.words("reason"), decision)))


@documented("case_history", {200: page_of(_STEP)}, query=PAGING)
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def history(request: Request, access: Access, id: UUID) -> Response:
    """The case's entries. Their text is at `/log/entries/{index}/content`."""
    return page(request, access.all(Entry).filter(index__in=access.get(Case, id=id).steps), _step)


@documented("claim_next_case", {200: _CASE}, query=_FILTERS)
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def claim_next(request: Request, access: Access) -> Response:
    """Claims the most pressing case that is free. If there is none, it is a 409."""
    return Response(shown(cases.claim_next(access, Filters.read(request.query_params))))


@documented(
    "decide_cases",
    {
        200: record(
            {"bulk": STRING, "decided": list_of(STRING), "awaiting_review": list_of(STRING)}
            | {"skipped": list_of(record({"id": STRING, "code": STRING, "message": STRING}))}
        )
    },
    record({"cases": list_of(STRING), **_DECISION}),
)
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def decide_together(request: Request, access: Access) -> Response:
    """One decision for up to 1,000 cases. Those that are decided, or that someone else holds, are skipped."""
    body = Fields(request.data)
    done = cases.decide_together(access, _ids(body), _verdict(body), body.words("reason"))
    return Response(
        {
            "bulk": str(done.bulk),
            "decided": [str(case.id) for case in done.decided],
            "awaiting_review": [str(case.id) for case in done.awaiting_review],
            "skipped": [
                {"id": str(case.id), "code": why.code, "message": str(why)} for case, why in done.skipped
            ],
        }
    )


@documented(
    "search_cases",
    {200: record({"search": INTEGER, "found": INTEGER, "complete": BOOLEAN})},
    record({"words": STRING}),
    query=_FILTERS,
)
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def search(request: Request, access: Access) -> Response:
    """A logged look-up in customers' questions. Give `search` as a filter to list or export what it found."""
    filters, words = Filters.read(request.query_params, "all"), Fields(request.data).words("words")
    done = case_search.search(access, filters, words)
    return Response({"search": done.index, "found": done.found, "complete": done.complete})


@documented("export_cases", {(200, case_export.CSV): STRING}, query=_FILTERS)
@api_view(["POST"])
@authorised(Permission.READ_LOG)
def export(request: Request, access: Access) -> StreamingHttpResponse:
    """The list as CSV. A supervisor's holds no customer text. The export is logged."""
    return case_export.export(access, Filters.read(request.query_params, "all"))


@documented("deadlines", {200: _DEADLINES}, methods=["GET"])
@documented("set_deadlines", {200: _DEADLINES}, _DEADLINES, methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG)
def deadlines(request: Request, access: Access) -> Response:
    """Hours by reason, and the working calendar or null for round the clock. An admin replaces them whole."""
    found = set_deadlines(access, request.data) if request.method == "POST" else deadlines_of(access.firm)
    return Response(found.as_facts())


def _verdict(body: Fields) -> CaseVerdict:
    return body.choice("verdict", CaseVerdict) or body.refuse("verdict", "is required")


def _ids(body: Fields) -> list[UUID]:
    if isinstance(given := body.source.get("cases"), list):
        with suppress(ValueError):
            return [UUID(str(item)) for item in given]
    return body.refuse("cases", "must be a list of cases' ids")


def _step(entry: Entry) -> dict[str, Any]:
    leaf = entry.parsed
    return {
        "index": leaf.index,
        "time": leaf.time,
        "kind": leaf.kind,
        "actor": leaf.actor,
        "facts": leaf.facts,
    }


firm_routes = [
    path("cases", case_list),
    path("cases/claim-next", claim_next),
    path("cases/decide", decide_together),
    path("cases/export", export),
    path("cases/search", search),
    path("cases/<uuid:id>", case_detail),
    path("cases/<uuid:id>/assign", assign),
    path("cases/<uuid:id>/claim", claim),
    path("cases/<uuid:id>/comments", comment),
    path("cases/<uuid:id>/decide", decide),
    path("cases/<uuid:id>/history", history),
    path("cases/<uuid:id>/release", release),
    path("cases/<uuid:id>/reopen", reopen),
    path("cases/<uuid:id>/review", review),
    path("deadlines", deadlines),
]
