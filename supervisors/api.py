"""Cases over REST."""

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
from ledger.rest.schema import BOOLEAN, INTEGER, PAGING, STRING, TIME, documented, one_of, page_of, record
from supervisors import cases
from supervisors.models import Case, CaseVerdict

_CASE = record(
    {"id": STRING, "reference": STRING, "index": INTEGER, "status": one_of(Case.Status), "reason": STRING}
    | {"vulnerable": BOOLEAN, "opened_at": TIME, "due_at": TIME},
    {"claimed_by": STRING, "claim_expires_at": TIME, "verdict": one_of(CaseVerdict), "decided_at": TIME},
)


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
    }


@documented("cases", {200: page_of(_CASE)}, query={"status": one_of(Case.Status), **PAGING})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def case_list(request: Request, access: Access) -> Response:
    """The firm's cases, oldest first. A claimed case is still open."""
    rows = access.all(Case).select_related("claimed_by")
    if status := Fields(request.query_params).choice("status", Case.Status):
        rows = rows.filter(status=status)
    return page(request, rows, shown)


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


@documented("decide_case", {200: _CASE}, record({"verdict": one_of(CaseVerdict), "reason": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def decide(request: Request, access: Access, id: UUID) -> Response:
    case, body = access.get(Case, id=id), Fields(request.data)
    verdict = body.choice("verdict", CaseVerdict) or body.refuse("verdict", "is required")
    return Response(shown(cases.decide(access, case.id, verdict, body.words("reason"))))


firm_routes = [
    path("cases", case_list),
    path("cases/<uuid:id>", case_detail),
    path("cases/<uuid:id>/claim", claim),
    path("cases/<uuid:id>/release", release),
    path("cases/<uuid:id>/decide", decide),
]
