"""The replies on a case's page, which includes screens/parts/replies.html and posts its two forms here.

The page reveals `indexes` with its own texts, gives `context` what it revealed, and on a `Conflict` or `Invalid`
from `reply` or `resend` shows itself again, which keeps the draft.
"""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access.authorise import Access, Permission
from ledger.models import Content
from ledger.outbox.queueing import subscribers
from ledger.problems import Invalid
from supervisors.models import Case
from supervisors.replies import writing
from supervisors.replies.models import Answer, Reply
from supervisors.replies.topics import REPLY
from supervisors.views.pages import address, typed


def indexes(access: Access, case: Case) -> list[int]:
    """The entries that hold the replies' messages."""
    return list(writing.replies_to(access, case).values_list("index", flat=True))


def context(
    request: HttpRequest, access: Access, case: Case, texts: Mapping[int, Mapping[str, str]] | None
) -> dict[str, Any]:
    """`texts` is None while they are masked."""
    written = list(writing.replies_to(access, case).prefetch_related("delivery__history"))
    held = access.all(Content).filter(index=case.index).exists()
    works, turn = access.may(Permission.WORK_CASES), (texts or {}).get(case.index, {})
    obstacle = writing.obstacle(access, case) if works else None
    has_endpoint = subscribers(access.firm, REPLY).exists()
    return {
        "replies": {
            "answer": written[-1].answer if written else Answer.UNANSWERED,
            "written": [(one, (texts or {}).get(one.index, {}).get("message")) for one in written],
            "masked": texts is None,
            "erased": not held,
            "obstacle": obstacle,
            "may_write": works and not obstacle,
            "may_send": works and not obstacle and held and has_endpoint,
            "is_anonymous": not turn.keys() & {"customer_ref", "conversation_id", "event_id"},
            "most": writing.MAX_MESSAGE,
            "draft": {name: typed(request, name) for name in ("message", "channel")},
        }
    }


def reply(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    channel = typed(request, "channel")
    if channel not in Reply.Channel.values:
        raise Invalid("Choose how the customer is answered.", param="channel")
    written = writing.write(access, id, typed(request, "message"), Reply.Channel(channel))
    messages.success(
        request, "Your reply is on its way." if written.delivery else "Recorded: you answered by other means."
    )
    return redirect(address("case", access, id))


def resend(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    writing.resend(access, id, typed(request, "reply"))
    messages.success(request, "The reply is on its way again.")
    return redirect(address("case", access, id))
