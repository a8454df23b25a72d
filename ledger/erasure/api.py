"""Data requests, holds and retention over REST. A customer's id goes in the body, never in an address."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
from ledger.erasure.customers import export_customer
from ledger.erasure.erase import erase_customer
from ledger.erasure.holds import place_hold, release_hold
from ledger.erasure.models import Hold, Retention
from ledger.erasure.retention import PRESETS, retention_of, set_retention
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import INTEGER, PAGING, STRING, TIME, documented, list_of, one_of, page_of, record

_MAX_REASON = 2000
_MAX_DAYS = 36_600
_HOLD = record(
    {"id": STRING, "index": INTEGER, "scope": one_of(("customer", "firm")), "placed_at": TIME},
    {"released_at": TIME},
)
_RETENTION = record({"keep_days": INTEGER}, {"expire_days": INTEGER})
_EXPORTED = record(
    {
        "index": INTEGER,
        "time": TIME,
        "kind": STRING,
        "facts": {"type": "object"},
        "content": {"type": "object"},
    }
)


def _customer_ref(body: Fields) -> str:
    return body.identifier("customer_ref") or body.refuse("customer_ref", "is required")


@documented(
    "erase_customer",
    {201: record({"index": INTEGER, "entries": list_of(INTEGER), "reports": list_of(STRING)})},
    record({"customer_ref": STRING, "reason": STRING}),
)
@api_view(["POST"])
@authorised(Permission.ERASE)
def erasures(request: Request, access: Access) -> Response:
    """Destroys a customer's text, and lists the issued reports that quote it. A hold or a duty is a 409."""
    body = Fields(request.data)
    return Response(
        asdict(erase_customer(access, _customer_ref(body), body.words("reason", _MAX_REASON))), status=201
    )


@documented(
    "export_customer",
    {200: record({"entries": list_of(_EXPORTED)})},
    record({"customer_ref": STRING, "purpose": STRING}),
)
@api_view(["POST"])
@authorised(Permission.ERASE)
def data_exports(request: Request, access: Access) -> Response:
    """Every entry that holds a customer's text. The read is logged."""
    body = Fields(request.data)
    return Response(
        {"entries": export_customer(access, _customer_ref(body), body.words("purpose", _MAX_REASON))}
    )


def _hold(hold: Hold) -> dict[str, Any]:
    return {
        "id": str(hold.id),
        "index": hold.index,
        "scope": "firm" if hold.customer is None else "customer",
        "placed_at": timestamp(hold.placed_at),
        "released_at": hold.released_at and timestamp(hold.released_at),
    }


@documented("holds", {200: page_of(_HOLD)}, query=PAGING, methods=["GET"])
@documented(
    "place_hold", {201: _HOLD}, record({"reason": STRING}, {"customer_ref": STRING}), methods=["POST"]
)
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG)
def holds(request: Request, access: Access) -> Response:
    """Legal holds. One with no `customer_ref` covers all of the firm's text."""
    if request.method != "POST":
        return page(request, access.all(Hold), _hold)
    access.require(Permission.ERASE)
    body = Fields(request.data)
    return Response(
        _hold(place_hold(access, body.words("reason", _MAX_REASON), body.identifier("customer_ref"))),
        status=201,
    )


@documented("release_hold", {200: _HOLD})
@api_view(["POST"])
@authorised(Permission.ERASE)
def release(request: Request, access: Access, id: UUID) -> Response:
    return Response(_hold(release_hold(access, id)))


@documented("retention", {200: _RETENTION}, methods=["GET"])
@documented(
    "set_retention",
    {200: _RETENTION},
    record({}, {"preset": one_of(PRESETS), "keep_days": INTEGER, "expire_days": INTEGER}),
    methods=["POST"],
)
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG)
def retention(request: Request, access: Access) -> Response:
    """How long text must be kept, and when it expires. An admin sets a preset, or the days."""
    found = _set_retention(access, request) if request.method == "POST" else retention_of(access.firm)
    return Response({"keep_days": found.keep_days, "expire_days": found.expire_days})


def _set_retention(access: Access, request: Request) -> Retention:
    access.require(Permission.MANAGE_FIRM)
    body = Fields(request.data)
    preset = body.choice("preset", PRESETS)
    keep_days, expire_days = (
        body.integer("keep_days", 0, _MAX_DAYS),
        body.integer("expire_days", 1, _MAX_DAYS),
    )
    if preset and (keep_days, expire_days) != (None, None):
        body.refuse("preset", "cannot be given with keep_days or expire_days")
    if preset:
        return set_retention(access, *PRESETS[preset])
    # Never a default: leaving it out would lift a duty in silence.
    if keep_days is None:
        body.refuse("keep_days", "is required unless preset is given")
    return set_retention(access, keep_days, expire_days)


firm_routes = [
    path("erasures", erasures),
    path("data-exports", data_exports),
    path("holds", holds),
    path("holds/<uuid:id>/release", release),
    path("retention", retention),
]
