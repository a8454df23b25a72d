"""A firm's log over REST."""

from base64 import b64encode

from django.http import HttpResponse
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
from ledger.checkpoints import covering_checkpoint, head_of, latest_checkpoint
from ledger.models import Entry
from ledger.reading import reveal
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import BOOLEAN, INTEGER, PAGING, STRING, documented, page_of, record

TEXT = "text/plain; charset=utf-8"
LEAF = record({"index": INTEGER, "leaf": STRING})


def shown_leaf(entry: Entry) -> dict[str, object]:
    return {"index": entry.index, "leaf": b64encode(entry.leaf).decode()}


@documented("log_key", {(200, "text/plain"): STRING})
@api_view(["GET"])
@authorised(Permission.READ_PROOFS, scoped=False)
def key(request: Request, access: Access) -> HttpResponse:
    """The log's verifier key. Pin it by another channel before relying on it."""
    if not head_of(access.firm).verifier_key:
        covering_checkpoint(access.firm, timeout_s=5)  # A new firm's key comes with its first checkpoint.
    return HttpResponse(f"{head_of(access.firm).verifier_key}\n", content_type=TEXT)


@documented("log_checkpoint", {(200, "text/plain"): STRING})
@api_view(["GET"])
@authorised(Permission.READ_PROOFS, scoped=False)
def checkpoint(request: Request, access: Access) -> HttpResponse:
    """The latest signed checkpoint."""
    signed = latest_checkpoint(access.firm) or covering_checkpoint(access.firm, timeout_s=5)
    return HttpResponse(signed.note, content_type=TEXT)


@documented("log_entries", {200: page_of(LEAF)}, query=PAGING)
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def entries(request: Request, access: Access) -> Response:
    """Leaves in order, each as its exact bytes in base64."""
    return page(request, access.all(Entry), shown_leaf)


_CONTENT = record(
    {"index": INTEGER, "erased": BOOLEAN, "content": {"type": "object", "additionalProperties": STRING}}
)


@documented("log_content", {200: _CONTENT}, query={"purpose": STRING})
@api_view(["GET"])
@authorised(Permission.REVEAL)
def content(request: Request, access: Access, index: int) -> Response:
    """An entry's text fields by name. The read is logged, with its purpose."""
    entry = access.get(Entry, index=index)
    purpose = Fields(request.query_params).words("purpose", 500)
    texts = reveal(access, [index], "api", purpose).get(index, {})
    return Response({"index": index, "erased": not texts and bool(entry.parsed.sealed), "content": texts})


firm_routes = [
    path("log/key", key),
    path("log/checkpoint", checkpoint),
    path("log/entries", entries),
    path("log/entries/<int:index>/content", content),
]
