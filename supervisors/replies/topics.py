"""What the firm's systems are told about cases: a reply to pass on, and that a case has opened."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.urls import reverse

from gateway.models import Turn
from gateway.recording import Escalation
from ledger.access.authorise import SYSTEM
from ledger.access.models import Firm
from ledger.append import Draft, append
from ledger.outbox import topics
from ledger.outbox.models import Delivery
from ledger.outbox.queueing import publish
from ledger.outbox.topics import Topic, Withdrawn
from ledger.problems import Conflict
from ledger.proofs.leaves import timestamp
from ledger.reading import texts_of
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.replies.models import Reply


def facts_of(reply: Reply, **more: object) -> dict[str, object]:
    return {"case": str(reply.case_id), "turn": reply.case.index, "reply": str(reply.id), **more}


def embargo(case: Case) -> Conflict | None:
    """A reply to a possibly harmful question waits for its verdict, or it would get round the second review."""
    if case.awaits_review:
        return Conflict("No reply can be made until the second review is done.", code="awaits_review")
    if case.status == Case.Status.OPEN and cases.needs_review(case.reason, CaseVerdict.OVER_REFUSAL):
        return Conflict("This case is about possible harm. Decide it before replying.", code="awaits_verdict")
    return None


def _reply(delivery: Delivery) -> dict[str, Any]:
    reply = Reply.objects.select_related("case").get(id=delivery.subject)
    case = reply.case
    texts = texts_of(delivery.firm, [case.index, reply.index])
    if case.index not in texts or reply.index not in texts:
        raise Withdrawn("The customer's text has been erased, so the reply was not sent.")
    if embargo(case):
        awaited = "a second review" if case.awaits_review else "a verdict"
        raise Withdrawn(f"The case awaits {awaited}. The reply can be sent again after it.")
    if delivery.earlier_attempts and not delivery.delivered_at and reply.is_superseded():
        raise Withdrawn("A later reply has taken its place, so it was not sent again.")
    ids = {name: texts[case.index].get(name) for name in ("event_id", "conversation_id", "customer_ref")}
    return {
        **about_case(delivery.firm, case),
        **ids,
        "reply": str(reply.id),
        "message": texts[reply.index]["message"],
    }


def reply_ended(delivery: Delivery) -> None:
    reply = Reply.objects.select_related("case").get(id=delivery.subject)
    kind = "reply.delivered" if delivery.status == Delivery.Status.DELIVERED else "reply.failed"
    entry = append(delivery.firm, SYSTEM, Draft(kind, facts_of(reply, attempts=delivery.attempts)))
    if delivery.delivered_at:
        Reply.objects.filter(id=reply.id).update(delivered_index=entry.index)


def _opened(delivery: Delivery) -> dict[str, Any]:
    case = Case.objects.get(id=delivery.subject)
    return about_case(delivery.firm, case) | {
        "reason": case.reason,
        "vulnerable": case.vulnerable,
        "due_at": timestamp(case.due_at),
        "url": settings.BASE_URL + reverse("case", args=[delivery.firm.slug, case.id]),
    }


def about_case(firm: Firm, case: Case) -> dict[str, Any]:
    turn = Turn.objects.filter(firm=firm, index=case.index)
    return {
        "firm": firm.slug,
        "assistant": turn.values_list("assistant__slug", flat=True).first(),
        "case": str(case.id),
        "reference": case.reference,
        "turn": case.index,
    }


REPLY = topics.register(
    Topic(
        "case.reply",
        "Reply to a customer",
        payload=_reply,
        ended=reply_ended,
        offered="An officer's message, with the customer's and the conversation's ids. One endpoint takes these.",
        sole=True,
    )
)
OPENED = topics.register(
    Topic(
        "case.opened",
        "Case opened",
        payload=_opened,
        offered="Its reference, reason and deadline, and a link. No customer's text or id.",
        pruned=True,
    )
)


def open_and_announce(firm: Firm, escalations: Sequence[Escalation]) -> None:
    cases.open_cases(firm, escalations)
    if escalations:
        publish(firm, OPENED, [str(escalation.case_id) for escalation in escalations])
