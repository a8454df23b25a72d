"""Attempts deliveries. Each arrives at least once; a receiver drops repeats by the message's id."""

import json
import logging
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db.models import F, Q, QuerySet

from ledger import clock, leases
from ledger.access.models import Firm
from ledger.access.scope import firm_scope, release_connection
from ledger.append import lock_head
from ledger.outbox import mail, outbound, signing, topics
from ledger.outbox.configured import record_gone
from ledger.outbox.models import Attempt, Delivery
from ledger.outbox.outcomes import Outcome
from ledger.outbox.topics import Withdrawn
from ledger.proofs.leaves import timestamp

logger = logging.getLogger(__name__)

# The pause after each failed attempt: eight attempts in about a day.
PAUSES = tuple(timedelta(seconds=s) for s in (10, 60, 300, 1800, 2 * 3600, 6 * 3600, 15 * 3600))
HELD_FOR = timedelta(minutes=5)
_CRASHED = "The service failed while sending. Its log says where."
_INTERRUPTED = "The service stopped during this attempt, so the message may or may not have arrived."


def send_now(firm: Firm) -> None:
    """One attempt, in this thread, at each of the firm's deliveries that is due."""
    with firm_scope(firm):
        due = list(_due().order_by("due_at").values_list("id", flat=True))
    for delivery_id in due:
        attempt(firm.id, delivery_id)


def send_lane(firm_id: UUID | str, webhook_id: UUID | str | None, seconds: float) -> None:
    """Works through what is due for one endpoint, or for the firm's mail, until the time is up."""
    stop = time.monotonic() + seconds
    with firm_scope(firm_id):
        lane = _due().filter(Q(webhook=webhook_id))
        due = list(lane.order_by("due_at").values_list("id", flat=True)[:500])
    for delivery_id in due:
        attempt(firm_id, delivery_id)
        if time.monotonic() >= stop:
            return


def attempt(firm_id: UUID | str, delivery_id: UUID) -> None:
    """Call it outside any transaction, any number of times: one conditional UPDATE decides who sends."""
    release_connection()
    with firm_scope(firm_id):
        if not _due().filter(id=delivery_id).update(held_until=clock.now() + HELD_FOR):
            return
        delivery = Delivery.objects.select_related("firm", "webhook").get(id=delivery_id)
        known = _left_behind(delivery)
        if known is None:
            _held(delivery).update(attempts=F("attempts") + 1)
            delivery.attempts += 1
            delivery.history.create(firm_id=firm_id, number=delivery.attempts, started_at=clock.now())
    try:
        _settle(delivery, known or _send(delivery))
    except Exception:
        # The row stays held, so it waits its turn again and cannot jam the ones behind it.
        logger.exception("Delivery %s could not be settled", delivery.id)


def _left_behind(delivery: Delivery) -> Outcome | None:
    """What an earlier worker knew and did not get to act on, if that leaves nothing to send."""
    delivery.history.filter(accepted=None).update(accepted=False, error=_INTERRUPTED)
    last = delivery.history.filter(number__gt=delivery.earlier_attempts).last()
    if last and (last.accepted or delivery.attempts - delivery.earlier_attempts > len(PAUSES)):
        return Outcome(last.error, last.status, final=True)
    return None


def _send(delivery: Delivery) -> Outcome:
    started = time.monotonic()
    try:
        with firm_scope(delivery.firm_id):
            send = _composed(delivery)
        release_connection()
        outcome = send()
    except Withdrawn as reason:
        outcome = Outcome(str(reason), final=True)
    except Exception:
        logger.exception("Delivery %s crashed", delivery.id)
        outcome = Outcome(_CRASHED)
    # Committed on its own: whatever fails after this, an accepted message is not sent again.
    with firm_scope(delivery.firm_id):
        Attempt.objects.filter(delivery=delivery, number=delivery.attempts).update(
            accepted=not outcome.error,
            status=outcome.status,
            error=outcome.error,
            duration_ms=round((time.monotonic() - started) * 1000),
        )
    return outcome


def _composed(delivery: Delivery) -> Callable[[], Outcome]:
    topic, webhook = topics.named(delivery.topic), delivery.webhook
    if webhook is None and topic.mail:
        return partial(mail.send, delivery, topic.mail(delivery))
    if webhook is None or topic.payload is None:
        raise Withdrawn("This kind of message cannot be sent this way.")
    if webhook.removed_at:
        raise Withdrawn("The endpoint was removed.")
    if not webhook.enabled and topic is not topics.TEST:
        raise Withdrawn("The endpoint is switched off.")
    event = {"type": topic.name, "timestamp": timestamp(delivery.created_at), "data": topic.payload(delivery)}
    body = json.dumps(event, separators=(",", ":")).encode()
    headers = {"Content-Type": "application/json", "User-Agent": "AARAMSE"}
    headers |= signing.signed_headers(webhook, delivery.message_id, body)
    return partial(outbound.post, webhook.url, body, headers)


def _settle(delivery: Delivery, outcome: Outcome) -> None:
    topic, now = topics.named(delivery.topic), clock.now()
    tried = delivery.attempts - delivery.earlier_attempts
    with firm_scope(delivery.firm_id):
        if outcome.error and not outcome.final and topic.retried and tried <= len(PAUSES):
            due_at = now + max(PAUSES[tried - 1], outcome.wait)
            _held(delivery).update(error=outcome.error, due_at=due_at, held_until=None)
            return
        lock_head(delivery.firm)
        arrived_before = delivery.delivered_at is not None
        ended = _held(delivery).update(
            status=Delivery.Status.FAILED if outcome.error else Delivery.Status.DELIVERED,
            error=outcome.error,
            delivered_at=delivery.delivered_at or (None if outcome.error else now),
            ended_at=now,
            held_until=None,
        )
        if ended and outcome.gone and delivery.webhook:
            record_gone(delivery.firm, delivery.webhook)
        if ended and topic.ended and not arrived_before:
            delivery.refresh_from_db()
            topic.ended(delivery)


def _due() -> QuerySet[Delivery]:
    now = clock.now()
    free = Q(held_until=None) | leases.lapsed("held_until", now, HELD_FOR)
    # Only a failure earns a pause. Any other time ahead was written before the clock stepped back.
    return Delivery.objects.filter(free, Q(due_at__lte=now) | Q(error=""), status=Delivery.Status.SENDING)


def _held(delivery: Delivery) -> QuerySet[Delivery]:
    """Empty once another worker has taken over."""
    return Delivery.objects.filter(id=delivery.id, held_until=delivery.held_until)
