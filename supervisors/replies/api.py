"""Replies over REST. A message is read back like any other text, from its entry, so that the read is logged."""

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
from ledger.rest.schema import INTEGER, PAGING, STRING, TIME, documented, one_of, page_of, record
from supervisors.models import Case
from supervisors.replies import writing
from supervisors.replies.models import Answer, Reply

_REPLY = record(
    {"id": STRING, "case": STRING, "index": INTEGER, "channel": one_of(Reply.Channel)}
    | {"status": one_of(Answer.values[1:]), "attempts": INTEGER, "written_by": STRING, "written_at": TIME},
    {"delivery": STRING, "delivered_at": TIME, "error": STRING},
)
_NEW = record({"message": STRING}, {"channel": one_of(Reply.Channel)})


def _shown(reply: Reply) -> dict[str, Any]:
    delivery = reply.delivery
    return {
        "id": str(reply.id),
        "case": str(reply.case_id),
        "index": reply.index,
        "channel": reply.channel,
        "status": reply.answer,
        "attempts": delivery.attempts if delivery else 0,
        "written_by": reply.written_by.email,
        "written_at": timestamp(reply.written_at),
        "delivery": str(delivery.id) if delivery else None,
        "delivered_at": timestamp(delivery.delivered_at) if delivery and delivery.delivered_at else None,
        "error": delivery.error if delivery and delivery.error and not delivery.delivered_at else None,
    }


@documented("replies", {200: page_of(_REPLY)}, query=PAGING, methods=["GET"])
@documented("write_reply", {201: _REPLY}, _NEW, methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.READ_LOG)
def replies(request: Request, access: Access, id: UUID) -> Response:
    """A case's replies. A new one goes by webhook, unless its `channel` says that it was given `elsewhere`."""
    if request.method == "GET":
        return page(request, writing.replies_to(access, access.get(Case, id=id)), _shown)
    access.require(Permission.WORK_CASES)
    case, body = access.get(Case, id=id), Fields(request.data)
    body.only(("message", "channel"))
    channel = body.choice("channel", Reply.Channel) or Reply.Channel.WEBHOOK
    return Response(_shown(writing.write(access, case.id, body.words("message"), channel)), 201)


@documented("resend_reply", {202: _REPLY})
@api_view(["POST"])
@authorised(Permission.WORK_CASES)
def resend(request: Request, access: Access, id: UUID) -> Response:
    """Sends a failed reply again, to whichever endpoint takes replies now."""
    return Response(_shown(writing.resend(access, access.get(Reply, id=id).case_id, id)), 202)


firm_routes = [path("cases/<uuid:id>/replies", replies), path("replies/<uuid:id>/resend", resend)]
