"""Proofs, key changes, cosignatures and timestamps over REST."""

from base64 import b64encode
from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
from ledger.access.scope import firm_scope
from ledger.api import LEAF, TEXT, shown_leaf
from ledger.checkpoints import covering_checkpoint, head_of, latest_checkpoint
from ledger.cosigning import COSIGNED, Cosignature, add_cosignature
from ledger.models import Checkpoint, Entry, Timestamp
from ledger.problems import NotFound
from ledger.proofs.keys import KEY_KINDS
from ledger.proofs.leaves import timestamp
from ledger.proofs.receipts import Receipt
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import INTEGER, PAGING, STRING, TIME, documented, list_of, page_of, record
from ledger.tree import consistency_proof, inclusion_proof

SIGNER_WAIT_S = 5


@documented("log_proof", {(200, "text/plain"): STRING}, query={"size": INTEGER})
@api_view(["GET"])
@authorised(Permission.READ_PROOFS, scoped=False)
def proof(request: Request, access: Access, index: int) -> HttpResponse:
    """A C2SP tlog-proof that the entry is in the latest checkpoint, or in the one of `size` entries."""
    firm, query = access.firm, Fields(request.query_params)
    if index >= head_of(firm).size:
        raise NotFound("There is no such entry.")
    if size := query.integer("size", low=index + 1):
        with firm_scope(firm):
            signed = access.all(Checkpoint).filter(size=size).order_by("id").last()
        if signed is None:
            raise NotFound(f"No checkpoint has {size} entries.", param="size")
    elif (signed := latest_checkpoint(firm)) is None or signed.size <= index:
        signed = covering_checkpoint(firm, SIGNER_WAIT_S)
    receipt = Receipt(index, inclusion_proof(firm, index, signed.size), signed.note)
    return HttpResponse(str(receipt), content_type=TEXT)


@documented(
    "log_consistency", {200: record({"hashes": list_of(STRING)})}, query={"old": INTEGER, "new": INTEGER}
)
@api_view(["GET"])
@authorised(Permission.READ_PROOFS)
def consistency(request: Request, access: Access) -> Response:
    """The RFC 6962 proof that the first `new` entries extend the first `old`, in base64. Both are required."""
    query = Fields(request.query_params)
    old, new = query.integer("old"), query.integer("new", high=head_of(access.firm).size)
    if old is None or new is None:
        query.refuse("old" if old is None else "new", "is required")
    if old > new:
        query.refuse("old", "must not be above new")
    return Response(
        {"hashes": [b64encode(node).decode() for node in consistency_proof(access.firm, old, new)]}
    )


@documented("log_keys", {200: page_of(LEAF)}, query=PAGING)
@api_view(["GET"])
@authorised(Permission.READ_PROOFS)
def keys(request: Request, access: Access) -> Response:
    """The leaves that announce the log's keys, in order, by which a pinned key leads to the present one."""
    return page(request, access.all(Entry).filter(kind__in=KEY_KINDS), shown_leaf)


_COSIGNATURE = record(
    {"index": INTEGER, "size": INTEGER, "time": TIME}
    | dict.fromkeys(("authority", "witness", "checkpoint"), STRING)
)


def _shown(cosignature: Cosignature) -> dict[str, Any]:
    return asdict(cosignature) | {"time": timestamp(cosignature.time)}


@documented("log_cosignatures", {200: page_of(_COSIGNATURE)}, query=PAGING, methods=["GET"])
@documented(
    "log_cosign",
    {200: _COSIGNATURE, 201: _COSIGNATURE},
    body=record({"key": STRING, "checkpoint": STRING}),
    methods=["POST"],
)
@api_view(["GET", "POST"])
@authorised(Permission.READ_PROOFS)
def cosignatures(request: Request, access: Access) -> Response:
    """Witnesses' C2SP cosignatures. A supervisor posts a witness's verifier key and the checkpoint it cosigned.

    201: recorded. 200: only cosignatures have been added since this witness's last, which is returned.
    """
    if request.method != "POST":
        rows = access.all(Entry).filter(kind=COSIGNED)
        return page(request, rows, lambda entry: _shown(Cosignature.recorded_in(entry)))
    access.require(Permission.SUPERVISE)
    body = Fields(request.data)
    found, recorded = add_cosignature(access, body.words("key", 500), body.words("checkpoint", 20_000))
    return Response(_shown(found), status=201 if recorded else 200)


_TIMESTAMP = record({"size": INTEGER, "time": TIME, "checkpoint": STRING, "response": STRING})


@documented("log_timestamps", {200: page_of(_TIMESTAMP)}, query=PAGING)
@api_view(["GET"])
@authorised(Permission.READ_PROOFS)
def timestamps(request: Request, access: Access) -> Response:
    """RFC 3161 responses, in base64, each over its `checkpoint`. The first is the earliest to cover entry `start`."""
    return page(
        request,
        access.all(Timestamp),
        lambda row: {
            "size": row.index + 1,
            "time": timestamp(row.time),
            "checkpoint": row.checkpoint,
            "response": b64encode(row.response).decode(),
        },
    )


firm_routes = [
    path("log/entries/<int:index>/proof", proof),
    path("log/consistency", consistency),
    path("log/keys", keys),
    path("log/cosignatures", cosignatures),
    path("log/timestamps", timestamps),
]
