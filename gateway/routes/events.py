from typing import Any

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from gateway.context import CONTEXT_SCHEMA
from gateway.engine.codes import Decision
from gateway.ingestion.events import Event, Receipt, Status, ingest
from ledger.problems import Conflict, Invalid, Problem, TooLarge
from ledger.rest.authentication import key_of
from ledger.rest.fields import Fields
from ledger.rest.schema import ERROR, INTEGER, STRING, TIME, documented, list_of, one_of, record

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
    key, body = key_of(request), Fields(request.data)
    if "events" not in body.source:
        event = Event.read(body.source)
        [receipt] = ingest(key.assistant, key.actor, [event])
        if receipt.status is Status.CONFLICT:
            raise _conflict(receipt)
        return Response(_result(event, receipt), status=201 if receipt.status is Status.RECORDED else 200)

    items = body.source["events"]
    if not isinstance(items, list):
        body.refuse("events", "must be a list")
    if len(items) > MAX_BATCH:
        raise TooLarge(f"events holds {len(items)} items, and the most is {MAX_BATCH}.", param="events")
    results: dict[int, dict[str, Any]] = {}
    good: dict[int, Event] = {}
    for place, item in enumerate(items):
        try:
            good[place] = Event.read(item)
        except Invalid as problem:
            results[place] = _rejected(item.get("id") if isinstance(item, dict) else None, problem)
    for (place, event), receipt in zip(
        good.items(), ingest(key.assistant, key.actor, list(good.values())), strict=True
    ):
        results[place] = _result(event, receipt)
    return Response({"results": [results[place] for place in range(len(items))]}, status=207)


def _result(event: Event, receipt: Receipt) -> dict[str, Any]:
    if receipt.status is Status.CONFLICT:
        return _rejected(event.id, _conflict(receipt))
    return {
        "id": event.id,
        "status": receipt.status,
        "index": receipt.index,
        "leaf_hash": receipt.leaf_hash.hex(),
    }


def _rejected(event_id: object, problem: Problem) -> dict[str, Any]:
    shown = str(event_id) if isinstance(event_id, str | int) else None
    return {"id": shown, "status": "rejected", "error": problem.as_json()}


def _conflict(receipt: Receipt) -> Conflict:
    return Conflict(f"id was already recorded with other content, as entry {receipt.index}.", param="id")


routes = [path("events", events)]
