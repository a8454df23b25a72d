from functools import partial
from typing import Any

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from gateway.context import CONTEXT_SCHEMA
from gateway.engine.codes import Decision
from gateway.ingestion import rejects
from gateway.ingestion.events import Event, Receipt, Status, outcomes_of
from gateway.ingestion.together import ingest_together
from ledger.access.models import Key
from ledger.problems import Invalid, Problem, TooLarge
from ledger.rest.authentication import key_of
from ledger.rest.fields import Fields
from ledger.rest.schema import ERROR, INTEGER, STRING, TIME, documented, list_of, one_of, record
from ledger.rest.throttling import charge_turns

ROUTE = "events"
MAX_BATCH = 1000

_EVENT = record(
    {"id": STRING, "occurred_at": TIME, "query": STRING, "response": STRING},
    CONTEXT_SCHEMA
    | {"model": STRING, "sequence": INTEGER, "decision": one_of(Decision), "rewritten": STRING},
)
_RESULT = record({"status": STRING}, {"id": STRING, "index": INTEGER, "leaf_hash": STRING, "error": ERROR})


@documented(
    "events",
    {200: _RESULT, 201: _RESULT, 207: record({"results": list_of(_RESULT)})},
    {"oneOf": [_EVENT, record({"events": list_of(_EVENT)})]},
)
@api_view(["POST"])
def events(request: Request) -> Response:
    """Records one turn, or up to 1,000, that an assistant answered without the gateway. Safe to repeat."""
    key = key_of(request)
    with rejects.keeping_refusal(key.assistant, ROUTE):
        body = Fields(request.data)
        return _take_batch(request, key, body) if "events" in body.source else _take_one(request, key, body)


def _take_one(request: Request, key: Key, body: Fields) -> Response:
    charge_turns(request, 1)
    [receipt] = ingest_together(key, [Event.read(body.source)], ROUTE)
    if receipt.status is Status.CONFLICT:
        raise receipt.conflict()
    return Response(_result(body.source, receipt), status=201 if receipt.status is Status.RECORDED else 200)


def _take_batch(request: Request, key: Key, body: Fields) -> Response:
    items = body.source["events"]
    if not isinstance(items, list):
        body.refuse("events", "must be a list")
    if len(items) > MAX_BATCH:
        raise TooLarge(f"events holds {len(items)} items, and the most is {MAX_BATCH}.", param="events")
    charge_turns(request, len(items))
    outcomes = outcomes_of([*map(_read, items)], partial(ingest_together, key, route=ROUTE))
    rejects.keep(key.assistant, ROUTE, rejects.among(outcomes))
    results = [_result(item, outcome) for item, outcome in zip(items, outcomes, strict=True)]
    return Response({"results": results}, status=207)


def _read(item: object) -> Event | Problem:
    try:
        return Event.read(item) if isinstance(item, dict) else Invalid("The item must be a JSON object.")
    except Invalid as problem:
        return problem


def _result(item: object, outcome: Receipt | Problem) -> dict[str, Any]:
    sent = item.get("id") if isinstance(item, dict) else None
    its_id = str(sent) if type(sent) in (str, int) else None
    if isinstance(outcome, Problem):
        return {"id": its_id, "status": "rejected", "error": outcome.as_json()}
    return {
        "id": its_id,
        "status": outcome.status,
        "index": outcome.index,
        "leaf_hash": outcome.leaf_hash.hex(),
    }


routes = [path("events", events)]
