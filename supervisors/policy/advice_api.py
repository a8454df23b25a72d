"""The adviser's proposal for a case, and precedents, over REST."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from gateway.engine.screen.topics import TOPICS
from gateway.policy.clauses import codes_of
from gateway.policy.precedents import Rated
from gateway.policy.records import Effect, Standing
from gateway.policy.stances import Stance
from gateway.rulebook.book import book_of
from ledger.access.authorise import Access, Permission, authorised
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import (
    BOOLEAN,
    PAGING,
    STRING,
    TIME,
    documented,
    list_of,
    one_of,
    page_of,
    record,
)
from supervisors.models import Case
from supervisors.policy import precedents
from supervisors.policy.advice import advice_on, questions_of
from supervisors.policy.api import CLAUSE, RULING

_OBJECT, _STRINGS = {"type": "object"}, list_of(STRING)
_RATED = {"case": STRING, "effect": one_of(Effect), "labels": _OBJECT, "decided_at": TIME}
_RATED |= {"standing": one_of(Standing), "against_policy": BOOLEAN}
_PRECEDENT = record(_RATED | {"relied_on_by": _STRINGS})
_ADVICE = record(
    {"asked_at": TIME, "cutoff": TIME, "citations": _STRINGS, "missing": _STRINGS}
    | {"precedents": list_of(record(_RATED))}
    | {"chronology": list_of(record({"id": STRING, "at": TIME, "recorded_at": TIME, "status": STRING}))},
    RULING | {"draft": record({"clause": CLAUSE, "supporting": _STRINGS, "opposing": _STRINGS})},
)


def _rated(rated: Rated) -> dict[str, Any]:
    precedent = rated.precedent
    return {
        "case": precedent.id,
        "effect": precedent.effect,
        "labels": precedent.situation,
        "decided_at": timestamp(precedent.decided_at),
        "standing": rated.standing,
        "against_policy": rated.against_policy,
    }


@documented("case_advice", {200: _ADVICE}, query={"known": one_of(("now", "asked"))})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def advice(request: Request, access: Access, id: UUID) -> Response:
    """The adviser's proposal or abstention, from what is known now, or was known when the question was asked."""
    [question], book = questions_of(access.firm, [access.get(Case, id=id)]), book_of(access.firm)
    known = Fields(request.query_params).choice("known", ("now", "asked"))
    cutoff = question.at if known == "asked" else book.now
    found = advice_on(access.firm, question, book, cutoff).advice
    draft = found.draft and {
        "clause": codes_of(found.draft.clause),
        "supporting": [case.id for case in found.draft.supporting],
        "opposing": [case.id for case in found.draft.opposing],
    }
    chronology = [
        {
            "id": m.record.id,
            "at": timestamp(m.at),
            "recorded_at": timestamp(m.recorded_at),
            "status": m.status,
        }
        for m in found.chronology
    ]
    # What cannot be read might have forbidden anything, so it abstains as the gateway does.
    stance = book.damaged and book.stance(question.situation, question.at)
    return Response(
        asdict(stance or Stance.of(found))
        | {"asked_at": timestamp(question.at), "cutoff": timestamp(cutoff), "draft": draft}
        | {"citations": found.citations, "missing": found.missing, "chronology": chronology}
        | {"precedents": [_rated(rated) for rated in found.precedents]}
    )


@documented(
    "precedents",
    {200: page_of(record(_RATED))},
    query={"topic": one_of(TOPICS), "effect": one_of(Effect), **PAGING},
)
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def precedent_list(request: Request, access: Access) -> Response:
    """Each with its standing for a question asked today."""
    query = Fields(request.query_params)
    rows = precedents.precedents_of(access, query.choice("topic", TOPICS), query.choice("effect", Effect))
    # The page is rated as a whole, in one query.
    response = page(request, rows, lambda row: {"row": row})
    found = [result["row"] for result in response.data["results"]]
    rated = precedents.rated_now(access.firm, found, book_of(access.firm))
    response.data["results"] = [_rated(rating) for _, rating in rated.values()]
    return response


def _precedent(access: Access, case_id: UUID) -> Response:
    _, rated = precedents.find_precedent(access, case_id)
    relying = precedents.relying_on(access, case_id).values_list("id", flat=True)
    return Response(_rated(rated) | {"relied_on_by": [str(found) for found in relying]})


@documented("precedent", {200: _PRECEDENT})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def precedent_detail(request: Request, access: Access, id: UUID) -> Response:
    """By its case's id. `relied_on_by` lists the cases whose present verdict relied on it."""
    return _precedent(access, id)


@documented("mark_precedent", {200: _PRECEDENT}, record({"standing": one_of(Standing), "reason": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def mark(request: Request, access: Access, id: UUID) -> Response:
    """It reopens nothing: the cases in `relied_on_by` are for a person to look at."""
    body = Fields(request.data)
    precedents.mark(access, id, body.choice("standing", Standing), body.text("reason"))
    return _precedent(access, id)


firm_routes = [
    path("cases/<uuid:id>/advice", advice),
    path("precedents", precedent_list),
    path("precedents/<uuid:id>", precedent_detail),
    path("precedents/<uuid:id>/mark", mark),
]
