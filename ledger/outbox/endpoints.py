"""Managing webhooks and their deliveries. A firm's engineers see the firm's own; supervisors, their authority's."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.outbox import configured, sending, signing, topics
from ledger.outbox.addresses import checked_url
from ledger.outbox.models import Delivery, Webhook
from ledger.outbox.queueing import queue_webhook
from ledger.problems import Conflict, Invalid, NotFound

MAX_WEBHOOKS = 20
OVERLAP_HOURS, MAX_OVERLAP_HOURS = 24, 168


def webhooks_of(access: Access) -> QuerySet[Webhook]:
    """For listing and choosing. Changing one needs the right role as well."""
    rows = access.all(Webhook).filter(authority=access.person.authority_id, removed_at=None)
    return rows.order_by("created_at", "id")


def deliveries_for(access: Access) -> QuerySet[Delivery]:
    return access.all(Delivery).filter(authority=access.person.authority_id)


def get_webhook(access: Access, webhook_id: UUID | str) -> Webhook:
    webhook = access.get(Webhook, id=webhook_id, authority=access.person.authority_id)
    if webhook.removed_at:
        raise NotFound("That endpoint has been removed.")
    return webhook


def get_delivery(access: Access, delivery_id: UUID | str) -> Delivery:
    return access.get(Delivery, id=delivery_id, authority=access.person.authority_id)


def add(access: Access, url: str, wanted: Collection[str] = ()) -> tuple[Webhook, str]:
    """Returns the secret, which is never shown again. With no topics it gets only what names it, as a schedule."""
    with firm_scope(access.firm):
        _begin(access)
        if webhooks_of(access).count() >= MAX_WEBHOOKS:
            raise Conflict(f"There are already {MAX_WEBHOOKS} endpoints. Remove one first.", code="too_many")
        secret = signing.new_secret()
        webhook = Webhook(
            firm=access.firm,
            authority_id=access.person.authority_id,
            url=_free_url(access, url),
            topics=_topics(access, wanted),
            secret=signing.encrypt(secret),
            created_at=clock.now(),
        )
        configured.record(access.firm, access.actor, webhook)
    return webhook, secret


def change(
    access: Access,
    webhook_id: UUID | str,
    *,
    url: str | None = None,
    wanted: Collection[str] | None = None,
    enabled: bool | None = None,
) -> Webhook:
    with firm_scope(access.firm):
        _begin(access)
        webhook = get_webhook(access, webhook_id)
        before = (webhook.url, webhook.topics, webhook.enabled)
        if url is not None and url.strip() != webhook.url:
            webhook.url = _free_url(access, url)
        if wanted is not None:
            webhook.topics = _topics(access, wanted, webhook.topics)
        if enabled is not None:
            webhook.enabled, webhook.gone = enabled, webhook.gone and not enabled
        if (webhook.url, webhook.topics, webhook.enabled) != before:
            configured.record(access.firm, access.actor, webhook)
    return webhook


def rotate(access: Access, webhook_id: UUID | str, overlap_hours: int = OVERLAP_HOURS) -> tuple[Webhook, str]:
    """Both secrets sign during the overlap. One that has leaked calls for none."""
    with firm_scope(access.firm):
        _begin(access)
        webhook, secret = get_webhook(access, webhook_id), signing.new_secret()
        if not 0 <= overlap_hours <= MAX_OVERLAP_HOURS:
            raise Invalid(f"The overlap must be 0 to {MAX_OVERLAP_HOURS} hours.", param="overlap_hours")
        webhook.old_secret = webhook.secret if overlap_hours else ""
        webhook.old_secret_until = clock.now() + timedelta(hours=overlap_hours) if overlap_hours else None
        webhook.secret = signing.encrypt(secret)
        webhook.save()
        append(access.firm, access.actor, Draft("webhook.rotated", {"webhook": str(webhook.id)}))
    return webhook, secret


def remove(access: Access, webhook_id: UUID | str) -> None:
    with firm_scope(access.firm):
        _begin(access)
        webhook = get_webhook(access, webhook_id)
        webhook.enabled, webhook.removed_at = False, clock.now()
        webhook.secret, webhook.old_secret, webhook.old_secret_until = "", "", None
        webhook.save()
        configured.hurry(webhook)
        append(access.firm, access.actor, Draft("webhook.removed", {"webhook": str(webhook.id)}))


def send_test(access: Access, webhook_id: UUID | str) -> Delivery:
    """Sends one message now and waits for the answer, so call it outside any transaction."""
    _require(access)
    with firm_scope(access.firm):
        webhook = get_webhook(access, webhook_id)
        delivery = queue_webhook(webhook, topics.TEST, str(webhook.id))
    sending.attempt(access.firm.id, delivery.id)
    with firm_scope(access.firm):
        return get_delivery(access, delivery.id)


def replay(access: Access, delivery_id: UUID | str) -> Delivery:
    with firm_scope(access.firm):
        _begin(access)
        return send_again(access, get_delivery(access, delivery_id))


def send_again(access: Access, delivery: Delivery) -> Delivery:
    """For a caller that has authorised it, and holds the head lock. The message keeps its id.

    An ended delivery starts its retries afresh. One that waits for a retry is brought forward.
    """
    webhook = delivery.webhook
    if webhook and webhook.removed_at:
        raise Conflict("Its endpoint has been removed, so it cannot be sent again.", code="endpoint_removed")
    if webhook and not webhook.enabled and delivery.topic != topics.TEST.name:
        raise Conflict("Its endpoint is switched off. Switch it on first.", code="endpoint_off")
    row, now = Delivery.objects.filter(id=delivery.id), clock.now()
    afresh = {"status": Delivery.Status.SENDING, "earlier_attempts": delivery.attempts, "ended_at": None}
    ended, waiting = row.exclude(ended_at=None), row.filter(ended_at=None, held_until=None, due_at__gt=now)
    if not (ended.update(due_at=now, error="", **afresh) or waiting.update(due_at=now)):
        raise Conflict("It is being sent now.", code="already_sending")
    facts = {"delivery": str(delivery.id), "topic": delivery.topic}
    append(access.firm, access.actor, Draft("delivery.replayed", facts))
    return row.get()


def _require(access: Access) -> None:
    access.require(Permission.SUPERVISE if access.person.authority_id else Permission.MANAGE_ASSISTANTS)


def _begin(access: Access) -> None:
    _require(access)
    lock_head(access.firm)


def _free_url(access: Access, url: str) -> str:
    url = checked_url(url, settings.WEBHOOK_PRIVATE_NETWORKS)
    if webhooks_of(access).filter(url=url).exists():
        raise Conflict("An endpoint already has this address.", param="url", code="duplicate")
    return url


def _topics(access: Access, wanted: Collection[str], had: Collection[str] = ()) -> list[str]:
    # What is offered is the firm's business, and some of it holds customers' text.
    known = [] if access.person.authority_id else [topic.name for topic in topics.offered()]
    if not set(wanted) <= set(known):
        raise Invalid(f"The topics on offer are: {', '.join(known) or 'none'}.", param="topics")
    for topic in map(topics.named, set(wanted) - set(had)):
        if topic.sole and webhooks_of(access).filter(topics__contains=[topic.name]).exists():
            message = (
                f"Another endpoint takes “{topic.label}”, and only one may. Take it from that one first."
            )
            raise Conflict(message, param="topics", code="topic_taken")
    return sorted(set(wanted))
