"""Writing a reply, and sending a failed one again."""

from uuid import UUID

from django.db.models import QuerySet

from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.models import Content
from ledger.outbox import endpoints
from ledger.outbox.models import Delivery, Webhook
from ledger.outbox.queueing import queue_webhook, subscribers
from ledger.problems import Conflict, Invalid
from ledger.reading import customer_of, texts_of
from supervisors.models import Case
from supervisors.replies.models import Answer, Reply
from supervisors.replies.topics import REPLY, embargo, facts_of

MAX_MESSAGE = 10_000


def replies_to(access: Access, case: Case) -> QuerySet[Reply]:
    return access.all(Reply).filter(case=case).select_related("delivery", "written_by").order_by("index")


def obstacle(access: Access, case: Case) -> Conflict | None:
    """What keeps this officer from replying at all."""
    if found := embargo(case):
        return found
    if case.is_claimed and case.claimed_by and case.claimed_by != access.person:
        return Conflict(f"{case.claimed_by.email} has claimed this case.", code="already_claimed")
    return None


def write(
    access: Access, case_id: UUID, message: str, channel: Reply.Channel = Reply.Channel.WEBHOOK
) -> Reply:
    """The message is sealed with the customer's text, so it is erased with it, and not kept once that has gone."""
    with firm_scope(access.firm):
        case = answerable(access, case_id)
        if not message.strip() or len(message) > MAX_MESSAGE:
            raise Invalid(f"Write your message, in at most {MAX_MESSAGE:,} characters.", param="message")
        _refuse_repeat(access, case, message, channel)
        reply = Reply(firm=access.firm, case=case, channel=channel, written_by=access.person)
        if channel == Reply.Channel.WEBHOOK:
            reply.delivery = queue_webhook(_endpoint(access, case), REPLY, str(reply.id))
        texts = {"message": message} if _is_held(access, case) else {}
        about = customer_of(access.firm, case.index)
        entry = append(
            access.firm, access.actor, Draft("reply.written", facts_of(reply, channel=channel), texts, about)
        )
        reply.index, reply.written_at = entry.index, entry.time
        reply.save(force_insert=True)
    return reply


def resend(access: Access, case_id: UUID, reply_id: UUID | str) -> Reply:
    """To whichever endpoint takes replies now, under the same message id."""
    with firm_scope(access.firm):
        case = answerable(access, case_id)
        reply = access.get(Reply, id=reply_id, case=case)
        if reply.delivery is None or reply.answer != Answer.FAILED:
            raise Conflict("Only a reply that was not delivered can be sent again.", code="not_failed")
        if reply.is_notice:
            raise Conflict(
                "This is a notice. Send it again as a notice, which checks it again.", code="notice"
            )
        if reply.is_superseded():
            raise Conflict("A later reply has taken its place.", code="superseded")
        reply.delivery.webhook = _endpoint(access, case)
        access.all(Delivery).filter(id=reply.delivery.id).update(webhook=reply.delivery.webhook)
        reply.delivery = endpoints.send_again(access, reply.delivery)
    return reply


def answerable(access: Access, case_id: UUID) -> Case:
    """Takes the head lock. Whoever may reply to a case may also work on its notice."""
    access.require(Permission.WORK_CASES)
    lock_head(access.firm)
    case = access.get(Case, id=case_id)
    if found := obstacle(access, case):
        raise found
    return case


def _refuse_repeat(access: Access, case: Case, message: str, channel: str) -> None:
    """A second click, or a client's retry, must not write to the customer twice."""
    last = replies_to(access, case).last()
    texts = texts_of(access.firm, [last.index]) if last and last.channel == channel else {}
    if {"message": message} in texts.values():
        raise Conflict("This is already the case's latest reply.", code="duplicate")


def _endpoint(access: Access, case: Case) -> Webhook:
    if not _is_held(access, case):
        raise Conflict("This turn's text has been erased, so nothing says whom to send to.", code="erased")
    if webhook := subscribers(access.firm, REPLY).first():
        return webhook
    raise Conflict(
        "No endpoint is taking replies. An engineer can add one, or switch it on, under Webhooks.",
        code="no_endpoint",
    )


def _is_held(access: Access, case: Case) -> bool:
    return access.all(Content).filter(index=case.index).exists()
