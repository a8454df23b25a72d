"""Managing webhooks and their deliveries. A firm's engineers see the firm's own; supervisors, their authority's."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import F, QuerySet

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, append_all, lock_head
from ledger.outbox import configured, sending, signing, topics
from ledger.outbox.addresses import checked_url
from ledger.outbox.models import Delivery, Webhook
from ledger.outbox.queueing import queue_webhook
from ledger.problems import Conflict, Invalid

MAX_WEBHOOKS = 20
# They are replayed in one transaction, which holds off the firm's other writers.
MAX_REPLAYED = 500
OVERLAP_HOURS, MAX_OVERLAP_HOURS = 24, 168


def webhooks_of(access: Access) -> QuerySet[Webhook]:
    """For listing and choosing. Changing one needs the right role as well."""
    rows = access.all(Webhook).filter(authority=access.person.authority_id, removed_at=None)
    return rows.order_by("created_at", "id")


def deliveries_for(access: Access) -> QuerySet[Delivery]:
    """Those to endpoints, newest first. Mail is shown with whatever sent it."""
    rows = access.all(Delivery).filter(authority=access.person.authority_id, channel=Delivery.Channel.WEBHOOK)
    return rows.order_by("-created_at", "-id")


def get_webhook(access: Access, webhook_id: UUID | str) -> Webhook:
    """A removed one too, as its deliveries still name it."""
    return access.get(Webhook, id=webhook_id, authority=access.person.authority_id)


def get_delivery(access: Access, delivery_id: UUID | str) -> Delivery:
    owner = access.person.authority_id
    return access.get(Delivery, id=delivery_id, authority=owner, channel=Delivery.Channel.WEBHOOK)


def topics_for(access: Access) -> list[topics.Topic]:
    """What is on offer is the firm's business, and some of it holds customers' text."""
    return [] if access.person.authority_id else topics.offered()


def require(access: Access) -> None:
    if not access.may(Permission.SUPERVISE):
        access.require(Permission.MANAGE_ASSISTANTS)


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
        webhook = _in_use(access, webhook_id)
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


def rotate(
    access: Access, webhook_id: UUID | str, overlap_hours: int = OVERLAP_HOURS, replacing: str = ""
) -> tuple[Webhook, str]:
    """Both secrets sign during the overlap. One that has leaked calls for none.

    `replacing` is the `secret_version` that the caller saw: a form sent twice must not drop the secret in use.
    """
    with firm_scope(access.firm):
        _begin(access)
        webhook, secret = _in_use(access, webhook_id), signing.new_secret()
        if replacing not in ("", webhook.secret_version):
            raise Conflict(
                "The secret has already been rotated, and is shown only once.", code="already_rotated"
            )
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
        if webhook.removed_at:
            return
        webhook.enabled, webhook.removed_at = False, clock.now()
        webhook.secret, webhook.old_secret, webhook.old_secret_until = "", "", None
        webhook.save()
        configured.hurry(webhook)
        append(access.firm, access.actor, Draft("webhook.removed", {"webhook": str(webhook.id)}))


def send_test(access: Access, webhook_id: UUID | str) -> Delivery:
    """Sends one message now and waits for the answer, so call it outside any transaction."""
    require(access)
    with firm_scope(access.firm):
        webhook = _in_use(access, webhook_id)
        delivery = queue_webhook(webhook, topics.TEST, str(webhook.id))
    sending.attempt(access.firm.id, delivery.id)
    with firm_scope(access.firm):
        return deliveries_for(access).prefetch_related("history").get(id=delivery.id)


def replay(access: Access, delivery_id: UUID | str) -> Delivery:
    with firm_scope(access.firm):
        _begin(access)
        return send_again(access, get_delivery(access, delivery_id))


def replay_failed(access: Access, webhook_id: UUID | str) -> int:
    """After an outage: the oldest of what never arrived, but for test messages. Returns how many."""
    with firm_scope(access.firm):
        _begin(access)
        webhook = _in_use(access, webhook_id)
        _check_takes(webhook)
        failed = list(undelivered(access, webhook).reverse()[:MAX_REPLAYED])
        _restart(Delivery.objects.filter(id__in=[delivery.id for delivery in failed]))
        append_all(access.firm, access.actor, [_replayed(delivery) for delivery in failed])
    return len(failed)


def undelivered(access: Access, webhook: Webhook) -> QuerySet[Delivery]:
    rows = deliveries_for(access).filter(webhook=webhook, status=Delivery.Status.FAILED, delivered_at=None)
    return rows.exclude(topic=topics.TEST.name)


def send_again(access: Access, delivery: Delivery) -> Delivery:
    """For a caller that has authorised it, and holds the head lock. The message keeps its id.

    An ended delivery starts its retries afresh. One that waits for a retry is brought forward.
    """
    if delivery.webhook:
        _check_takes(delivery.webhook, delivery.topic)
    row, now = Delivery.objects.filter(id=delivery.id), clock.now()
    if not (_restart(row) or row.filter(held_until=None, due_at__gt=now).update(due_at=now)):
        raise Conflict("It is being sent now.", code="already_sending")
    append(access.firm, access.actor, _replayed(delivery))
    return row.get()


def _check_takes(webhook: Webhook, topic: str = "") -> None:
    if webhook.removed_at:
        raise Conflict(
            "The endpoint has been removed, so nothing can be sent to it.", code="endpoint_removed"
        )
    if not webhook.enabled and topic != topics.TEST.name:
        raise Conflict("The endpoint is switched off. Switch it on first.", code="endpoint_off")


def _restart(rows: QuerySet[Delivery]) -> int:
    return rows.exclude(ended_at=None).update(
        status=Delivery.Status.SENDING,
        earlier_attempts=F("attempts"),
        error="",
        due_at=clock.now(),
        ended_at=None,
    )


def _replayed(delivery: Delivery) -> Draft:
    return Draft("delivery.replayed", {"delivery": str(delivery.id), "topic": delivery.topic})


def _in_use(access: Access, webhook_id: UUID | str) -> Webhook:
    webhook = get_webhook(access, webhook_id)
    if webhook.removed_at:
        raise Conflict("This endpoint has been removed.", code="endpoint_removed")
    return webhook


def _begin(access: Access) -> None:
    require(access)
    lock_head(access.firm)


def _free_url(access: Access, url: str) -> str:
    url = checked_url(url, settings.WEBHOOK_PRIVATE_NETWORKS)
    if webhooks_of(access).filter(url=url).exists():
        raise Conflict("An endpoint already has this address.", param="url", code="duplicate")
    return url


def _topics(access: Access, wanted: Collection[str], had: Collection[str] = ()) -> list[str]:
    known = [topic.name for topic in topics_for(access)]
    if not set(wanted) <= set(known):
        raise Invalid(f"The topics on offer are: {', '.join(known) or 'none'}.", param="topics")
    for topic in map(topics.named, set(wanted) - set(had)):
        if topic.sole and webhooks_of(access).filter(topics__contains=[topic.name]).exists():
            message = (
                f"Another endpoint takes “{topic.label}”, and only one may. Take it from that one first."
            )
            raise Conflict(message, param="topics", code="topic_taken")
    return sorted(set(wanted))
