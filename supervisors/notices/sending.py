"""An approved notice goes out as the case's reply. It is checked again before each way out."""

import base64
import hashlib
from contextlib import suppress
from typing import Any
from uuid import UUID

from ledger.access.authorise import SYSTEM, Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.lookups import leaves_at
from ledger.outbox import topics
from ledger.outbox.models import Delivery
from ledger.outbox.queueing import queue_webhook, subscribers
from ledger.outbox.topics import Topic, Withdrawn
from ledger.problems import Conflict, Invalid, NotFound
from ledger.reading import reveal, texts_of
from reports import wording
from supervisors.notices import checking
from supervisors.notices.approving import record_verdict
from supervisors.notices.checking import Rejected
from supervisors.notices.models import Cause, Notice, State
from supervisors.notices.voiding import pending, void
from supervisors.replies.models import Reply
from supervisors.replies.topics import about_case, embargo, facts_of, reply_ended
from supervisors.replies.writing import answerable

FORMATS = {"pdf": "application/pdf", "txt": "text/plain; charset=utf-8"}


def send(access: Access, case_id: UUID, channel: Reply.Channel = Reply.Channel.WEBHOOK) -> Notice:
    """Call it outside any transaction, so that a failed verdict commits."""
    with firm_scope(access.firm):
        notice = pending(access.firm).filter(case=answerable(access, case_id)).first()
        if notice is None:
            raise Conflict("This case has no approved notice to send.", code="not_approved")
        if notice.state == State.SENDING:
            raise Conflict("The notice is already on its way.", code="already_sending")
        _check_stands(notice)
        _, failed = checking.recheck(notice)
        _judge(notice, failed)
        if not failed:
            checking.pdf_of(notice)
            _dispatch(access, notice, channel)
    if failed:
        raise Rejected("was not sent, and its approval is void", failed)
    return notice


def file_of(access: Access, notice_id: UUID, form: str, purpose: str = "") -> bytes:
    """For a person to print or keep. The read is logged."""
    with firm_scope(access.firm):
        notice = access.get(Notice, id=notice_id)
        if form not in FORMATS:
            raise NotFound("A notice comes as .pdf or .txt.")
        if not purpose and not access.may(Permission.WORK_CASES):
            raise Invalid("Give your purpose in reading the notice.", param="purpose")
        # What was delivered is a record, and stays readable while its text is held, whatever has changed.
        if not notice.delivered_at:
            _cleared(notice)
        text, pdf = checking.text_of(notice), checking.pdf_of(notice)
        reveal(access, [notice.index], "notice", purpose)
    return pdf if form == "pdf" else text.encode()


def _dispatch(access: Access, notice: Notice, channel: Reply.Channel) -> None:
    firm = access.firm
    reply = Reply(firm=firm, case=notice.case, channel=channel, written_by=access.person)
    if channel == Reply.Channel.WEBHOOK:
        if (webhook := subscribers(firm, NOTICE).first()) is None:
            raise Conflict(
                "No endpoint is taking notices. An engineer can add one, or switch it on, under Webhooks.",
                code="no_endpoint",
            )
        reply.delivery = queue_webhook(webhook, NOTICE, str(reply.id), {"notice": str(notice.id)})
    facts = facts_of(reply, channel=channel, notice=str(notice.id))
    entry = append(firm, access.actor, Draft("reply.written", facts))
    reply.index, reply.written_at, reply.is_notice = entry.index, entry.time, True
    reply.save(force_insert=True)
    notice.reply = reply
    notice.save(update_fields=["reply"])
    if channel == Reply.Channel.ELSEWHERE:
        _delivered(notice, access.actor, channel)


def _delivered(notice: Notice, actor: str, channel: Reply.Channel) -> None:
    posted = leaves_at(notice.firm, "notice.record", [notice.record_index]).get(notice.record_index)
    due_at = posted.facts.get("due_at") if posted else None
    facts = notice.facts(record=str(notice.record_id), channel=channel, due_at=due_at)
    notice.delivered_at = append(notice.firm, actor, Draft("notice.delivered", facts)).time
    notice.save(update_fields=["delivered_at"])


def _judge(notice: Notice, failed: list[str]) -> None:
    record_verdict(notice, "sending", failed)
    if failed:
        void(notice.firm, SYSTEM, Cause.CHECKS, id=notice.id)


def _check_stands(notice: Notice) -> None:
    if notice.voided:
        raise Conflict(f"Its approval is void. {wording.notice_voided(notice.voided)}.", code="voided")
    if not checking.is_current(notice):
        raise Conflict("The record or the catalogue has changed since it was approved.", code="voided")


def _cleared(notice: Notice) -> Any:
    if not notice.delivered_at:
        _check_stands(notice)
    stored, failed = checking.recheck(notice)
    if failed:
        raise Rejected("cannot go out", failed)
    return stored


def _payload(delivery: Delivery) -> dict[str, Any]:
    notice = Notice.objects.get(id=delivery.arguments["notice"])
    case = notice.case
    if str(notice.reply_id) != delivery.subject:
        raise Withdrawn("The notice has been sent again since, or by other means.")
    if held := embargo(case):
        raise Withdrawn(str(held))
    try:
        stored, pdf = _cleared(notice), checking.pdf_of(notice)
    except Conflict as problem:
        raise Withdrawn(str(problem)) from None
    texts = texts_of(delivery.firm, [case.index, notice.record_index])
    return {
        **about_case(delivery.firm, case),
        **{name: texts.get(case.index, {}).get(name) for name in ("event_id", "conversation_id")},
        "customer_ref": texts[notice.record_index]["customer_ref"],
        "application": stored["record"],
        "notice": str(notice.id),
        "text": stored["text"],
        "pdf": base64.b64encode(pdf).decode(),
        "pdf_sha256": hashlib.sha256(pdf).hexdigest(),
    }


def _ended(delivery: Delivery) -> None:
    reply_ended(delivery)
    notice = Notice.objects.get(id=delivery.arguments["notice"])
    if notice.delivered_at:
        return
    if delivery.status == Delivery.Status.DELIVERED:
        _delivered(notice, SYSTEM, Reply.Channel.WEBHOOK)
    elif not notice.voided:
        # A payload is composed without the head lock, so a verdict that stopped it is recorded here.
        with suppress(Conflict):
            if failed := checking.recheck(notice)[1]:
                _judge(notice, failed)


NOTICE = topics.register(
    Topic(
        "case.notice",
        "Adverse action notice",
        payload=_payload,
        ended=_ended,
        offered="An approved notice as text and PDF, with the customer's id. One endpoint takes these.",
        sole=True,
    )
)
