from functools import partial

from django.http import HttpResponse, JsonResponse
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request

from gateway.ingestion import otlp, rejects
from gateway.ingestion.events import ingest, outcomes_of
from gateway.ingestion.genai import turns_among
from gateway.ingestion.rejects import Rejection
from gateway.routes.events import MAX_BATCH
from ledger.problems import Problem
from ledger.rest.authentication import key_of
from ledger.rest.parsing import body_of
from ledger.rest.schema import STRING, documented, list_of, record
from ledger.rest.throttling import charge_turns

ROUTE = "traces"
PROTOBUF = "application/x-protobuf"

_RESPONSE = record({}, {"partialSuccess": record({"rejectedSpans": STRING, "errorMessage": STRING})})


@documented(
    "traces",
    {200: _RESPONSE, (200, PROTOBUF): {"type": "string", "format": "binary"}},
    record({"resourceSpans": list_of({"type": "object"})}),
)
@api_view(["POST"])
def traces(request: Request) -> HttpResponse:
    """OTLP over HTTP, in protobuf or JSON. Spans that follow the GenAI conventions become turns."""
    key = key_of(request)
    with rejects.keeping_refusal(key.assistant, ROUTE):
        body, label = body_of(request), (request.content_type or "").lower()
        as_json = "json" in label or ("protobuf" not in label and body.startswith(b"{"))
        turns = list(turns_among(otlp.read_spans(body, as_json=as_json)).items())
    charge_turns(request, len(turns))
    take, rejected = partial(ingest, key.assistant, key.actor, route=ROUTE), []
    for start in range(0, len(turns), MAX_BATCH):
        chunk = dict(turns[start : start + MAX_BATCH])
        outcomes = zip(chunk, outcomes_of([*chunk.values()], take), strict=True)
        rejected += [
            Rejection.of(outcome, place) for place, outcome in outcomes if isinstance(outcome, Problem)
        ]
    rejects.keep(key.assistant, ROUTE, rejected)
    causes = " ".join(f"Span {rejection.row}: {rejection.cause}" for rejection in rejected[:3])
    if as_json:
        return JsonResponse(otlp.json_response(len(rejected), causes))
    return HttpResponse(otlp.protobuf_response(len(rejected), causes), content_type=PROTOBUF)


routes = [path("traces", traces)]
