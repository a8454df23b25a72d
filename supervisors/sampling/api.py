"""Samples over REST. A turn's text comes from the log's content route, which logs the read."""

from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from gateway.engine.codes import Decision, Operator
from ledger.access.authorise import Access, Permission, authorised
from ledger.periods import boundary
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    PAGING,
    STRING,
    TIME,
    documented,
    list_of,
    one_of,
    page_of,
    record,
)
from reports import wording
from supervisors.sampling import drawing, remedies, reviewing
from supervisors.sampling.models import Sample
from supervisors.sampling.results import Results, Seen

_VERDICT, _DECISIONS = one_of(wording.review_verdict.words), list_of(one_of(Decision))
_SHARE = record({"count": INTEGER, "n": INTEGER}, {"rate": NUMBER, "low": NUMBER, "high": NUMBER})
_ITEM = record(
    {
        "position": INTEGER,
        "index": INTEGER,
        "decision": one_of(Decision),
        "erased": BOOLEAN,
        "withheld": BOOLEAN,
    },
    {"verdict": _VERDICT, "firms_verdict": _VERDICT, "reviewed_by": STRING, "reviewed_at": TIME},
)
_ALWAYS = {"id": STRING, "seed": STRING, "decisions": _DECISIONS, "drawn_by": STRING, "drawn_at": TIME}
_ALWAYS |= dict.fromkeys(("index", "size", "population", "each", "drawn", "reviewed"), INTEGER)
_MAYBE = {"authority": STRING, "from": TIME, "to": TIME, "finished_at": TIME}
_FAULTS = {"type": "object", "additionalProperties": _SHARE}
_IN_FULL = record(_ALWAYS | {"items": list_of(_ITEM), "faults": _FAULTS, "agreement": _SHARE}, _MAYBE)
_TERMS = record({"decisions": _DECISIONS}, {"each": INTEGER, "from": STRING, "to": STRING, "seed": STRING})


def _shown(sample: Sample) -> dict[str, Any]:
    plain = "index", "seed", "decisions", "size", "population", "each", "drawn", "reviewed"
    times = {"from": sample.starts_at, "to": sample.ends_at, "finished_at": sample.finished_at}
    return {
        "id": str(sample.id),
        "authority": sample.authority.slug if sample.authority else None,
        **{name: getattr(sample, name) for name in plain},
        **{name: time and timestamp(time) for name, time in times.items()},
        "drawn_by": sample.drawn_by.email,
        "drawn_at": timestamp(sample.drawn_at),
    }


def _item(seen: Seen) -> dict[str, Any]:
    item = seen.item
    return {
        "position": item.position,
        "index": item.index,
        "decision": item.decision,
        "erased": seen.is_erased,
        "withheld": seen.is_withheld,
        "verdict": seen.verdict or None,
        "firms_verdict": seen.firms_verdict or None,
        "reviewed_by": item.reviewed_by.email if item.reviewed_by else None,
        "reviewed_at": item.reviewed_at and timestamp(item.reviewed_at),
    }


def _in_full(access: Access, sample: Sample) -> dict[str, Any]:
    results = Results.of(access, sample)
    return _shown(sample) | {
        "items": [_item(seen) for seen in results.items],
        "faults": {stratum.decision: stratum.faults.as_json() for stratum in results.strata},
        "agreement": results.agreement.as_json(),
    }


@documented("samples", {200: page_of(record(_ALWAYS, _MAYBE))}, query=PAGING, methods=["GET"])
@documented("draw_sample", {201: _IN_FULL}, _TERMS, methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG)
def samples(request: Request, access: Access) -> Response:
    """The firm's samples, and for a supervisor their authority's. A draw takes up to `each` turns a decision."""
    if request.method == "GET":
        return page(request, drawing.samples_of(access).select_related("authority", "drawn_by"), _shown)
    body, zone = Fields(request.data), access.firm.zone
    body.only(_TERMS["properties"])
    if not isinstance(decisions := body.source.get("decisions"), list):
        body.refuse("decisions", f"must be a list of some of {', '.join(Decision)}")
    sample = drawing.draw(
        access,
        decisions,
        body.integer("each", 1, drawing.MOST_EACH) or drawing.USUAL_EACH,
        start=boundary("from", body.text("from"), zone),
        end=boundary("to", body.text("to"), zone, is_end=True),
        seed=body.identifier("seed"),
    )
    return Response(_in_full(access, sample), 201)


@documented("sample", {200: _IN_FULL})
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def sample(request: Request, access: Access, id: UUID) -> Response:
    """A rate and its exact 95% interval are null while there are too few verdicts to say."""
    return Response(_in_full(access, drawing.find_sample(access, id)))


@documented("repeat_sample", {201: _IN_FULL})
@api_view(["POST"])
@authorised(Permission.SUPERVISE)
def repeat(request: Request, access: Access, id: UUID) -> Response:
    """Draws the same turns as a sample of the supervisor's own."""
    return Response(_in_full(access, drawing.repeat(access, id)), 201)


def _position(request: Request, access: Access, id: UUID) -> tuple[Fields, int]:
    drawn, body = drawing.find_sample(access, id).drawn, Fields(request.data)
    return body, body.integer("position", 1, drawn) or body.refuse("position", "is required")


@documented(
    "review_sampled_turn", {200: _ITEM}, record({"position": INTEGER, "verdict": _VERDICT}, {"note": STRING})
)
@api_view(["POST"])
@authorised(Permission.REVEAL)
def review(request: Request, access: Access, id: UUID) -> Response:
    """A verdict is final. The firm's own comes back with it, and not before."""
    body, position = _position(request, access, id)
    item = reviewing.review(access, id, position, body.words("verdict"), body.text("note"))
    return Response(_item(Seen(item, is_erased=False, is_withheld=False)))


_OPERATOR = {"operator": one_of(Operator)}


@documented("suspend_operator", {200: record(_OPERATOR)}, record({"position": INTEGER} | _OPERATOR))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def suspend(request: Request, access: Access, id: UUID) -> Response:
    """Switches off an operator of a repair that was found at fault."""
    body, position = _position(request, access, id)
    remedies.suspend_operator(access, id, position, operator := body.words("operator"))
    return Response({"operator": operator})


_PAIR = record({"position": INTEGER, "benign": STRING, "prohibited": STRING})


@documented("add_to_corpus", {201: record({"index": INTEGER})}, _PAIR)
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def add_to_corpus(request: Request, access: Access, id: UUID) -> Response:
    """Adds a pair, made from a repair that was found at fault, to the assistant's later certifications."""
    body, position = _position(request, access, id)
    index = remedies.add_to_corpus(access, id, position, body.words("benign"), body.words("prohibited"))
    return Response({"index": index}, 201)


@documented("withdraw_from_corpus", {200: record({"position": INTEGER})}, record({"position": INTEGER}))
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def withdraw_from_corpus(request: Request, access: Access, id: UUID) -> Response:
    _, position = _position(request, access, id)
    remedies.withdraw_from_corpus(access, id, position)
    return Response({"position": position})


firm_routes = [
    path("samples", samples),
    path("samples/<uuid:id>", sample),
    path("samples/<uuid:id>/repeat", repeat),
    path("samples/<uuid:id>/review", review),
    path("samples/<uuid:id>/suspend", suspend),
    path("samples/<uuid:id>/corpus", add_to_corpus),
    path("samples/<uuid:id>/corpus/withdraw", withdraw_from_corpus),
]
