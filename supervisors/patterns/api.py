"""Actions over REST."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
from ledger.proofs.leaves import timestamp
from ledger.reading import texts_of
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import BOOLEAN, INTEGER, PAGING, STRING, TIME, documented, one_of, page_of, record
from reports import wording
from supervisors.patterns import actions
from supervisors.patterns.models import Action

_TOPIC, _OUTCOME = one_of(wording.topic.words), one_of(Action.Outcome)
_WORDS = "title", "detail", "note"
_ACTION = record(
    {"id": STRING, "index": INTEGER, "owner": STRING, "due_at": TIME, "overdue": BOOLEAN, "opened_at": TIME},
    {"topic": _TOPIC, "outcome": _OUTCOME, "closed_at": TIME, "close_index": INTEGER}
    | dict.fromkeys(_WORDS, STRING),
)
_OPENING = record({"title": STRING, "owner": STRING, "due": STRING}, {"detail": STRING, "topic": _TOPIC})


def _columns(action: Action) -> dict[str, Any]:
    return {
        "id": str(action.id),
        "index": action.index,
        "owner": action.owner.email,
        "due_at": timestamp(action.due_at),
        "overdue": action.is_overdue,
        "topic": action.topic or None,
        "opened_at": timestamp(action.opened_at),
        "outcome": action.outcome or None,
        "closed_at": action.closed_at and timestamp(action.closed_at),
        "close_index": action.close_index,
    }


def _worded(access: Access, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One query for the text of them all."""
    texts = texts_of(
        access.firm, [row[name] for row in rows for name in ("index", "close_index") if row[name]]
    )
    blank: Mapping[str, None] = dict.fromkeys(_WORDS)
    return [
        {**row, **blank, **texts.get(row["index"], {}), **texts.get(row["close_index"], {})} for row in rows
    ]


def _shown(access: Access, action: Action) -> dict[str, Any]:
    return _worded(access, [_columns(action)])[0]


@documented(
    "actions", {200: page_of(_ACTION)}, query={"status": one_of(actions.STATES), **PAGING}, methods=["GET"]
)
@documented("open_action", {201: _ACTION}, _OPENING, methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.SEE_FIRM)
def action_list(request: Request, access: Access) -> Response:
    """`owner` is the e-mail address of one of the firm's people. `due` is a date in its zone, or a time."""
    if request.method == "GET":
        state = Fields(request.query_params).choice("status", actions.STATES)
        rows = actions.actions_in(access, state) if state else actions.actions_of(access)
        response = page(request, rows, _columns)
        response.data["results"] = _worded(access, response.data["results"])
        return response
    access.require(Permission.WORK_CASES)
    body = Fields(request.data)
    body.only(_OPENING["properties"])
    action = actions.open_action(
        access,
        body.words("title"),
        body.words("owner"),
        actions.deadline(access.firm, body.words("due")),
        detail=body.text("detail"),
        topic=body.text("topic"),
    )
    return Response(_shown(access, action), 201)


@documented("action", {200: _ACTION})
@api_view(["GET"])
@authorised(Permission.SEE_FIRM)
def action_detail(request: Request, access: Access, id: UUID) -> Response:
    return Response(_shown(access, actions.find_action(access, id)))


@documented("close_action", {200: _ACTION}, record({"outcome": _OUTCOME, "note": STRING}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def close(request: Request, access: Access, id: UUID) -> Response:
    action, body = access.get(Action, id=id), Fields(request.data)
    outcome = body.choice("outcome", Action.Outcome.values) or body.refuse("outcome", "is required")
    return Response(_shown(access, actions.close_action(access, action.id, outcome, body.words("note"))))


firm_routes = [
    path("actions", action_list),
    path("actions/<uuid:id>", action_detail),
    path("actions/<uuid:id>/close", close),
]
