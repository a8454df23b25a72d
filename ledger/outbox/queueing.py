"""Queues deliveries, in the caller's transaction, and finds them again."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import QuerySet

from ledger import clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.outbox.models import Delivery, Webhook
from ledger.outbox.topics import Topic


def queue_webhook(
    webhook: Webhook, topic: Topic, subject: str, arguments: Mapping[str, Any] | None = None
) -> Delivery:
    """To an endpoint that is switched off or removed, the delivery fails at once, and says so."""
    with firm_scope(webhook.firm_id):
        delivery = _to_endpoint(webhook, topic, subject, arguments)
        delivery.save(force_insert=True)
    return delivery


def publish(firm: Firm, topic: Topic, subjects: Iterable[str]) -> list[Delivery]:
    """One delivery of each subject to each of the firm's own endpoints that takes the topic."""
    with firm_scope(firm):
        webhooks = list(subscribers(firm, topic))
        return Delivery.objects.bulk_create(
            _to_endpoint(webhook, topic, subject, None) for subject in subjects for webhook in webhooks
        )


def subscribers(firm: Firm, topic: Topic) -> QuerySet[Webhook]:
    return Webhook.objects.filter(firm=firm, authority=None, enabled=True, topics__contains=[topic.name])


def queue_mail(
    firm: Firm,
    topic: Topic,
    subject: str,
    recipients: Iterable[str],
    arguments: Mapping[str, Any] | None = None,
    *,
    authority_id: int | None = None,
) -> list[Delivery]:
    """One delivery for each recipient, so that a bad address holds up nobody else, and nobody gets two."""
    to = {"firm": firm, "authority_id": authority_id, "channel": Delivery.Channel.MAIL}
    with firm_scope(firm):
        return Delivery.objects.bulk_create(
            _delivery(topic, subject, arguments, recipient=recipient, **to)
            for recipient in dict.fromkeys(recipients)
        )


def deliveries_of(firm: Firm, topic: Topic, subjects: Iterable[str]) -> QuerySet[Delivery]:
    """Oldest first, each with its attempts in `history`. An authority's are among them: the caller authorises."""
    rows = Delivery.objects.filter(firm=firm, topic=topic.name, subject__in=list(subjects))
    return rows.select_related("webhook").prefetch_related("history").order_by("created_at", "id")


def _to_endpoint(
    webhook: Webhook, topic: Topic, subject: str, arguments: Mapping[str, Any] | None
) -> Delivery:
    owners = {"firm_id": webhook.firm_id, "authority_id": webhook.authority_id}
    return _delivery(topic, subject, arguments, channel=Delivery.Channel.WEBHOOK, webhook=webhook, **owners)


def _delivery(topic: Topic, subject: str, arguments: Mapping[str, Any] | None, **to: Any) -> Delivery:
    now = clock.now()
    return Delivery(
        topic=topic.name, subject=subject, arguments=arguments or {}, created_at=now, due_at=now, **to
    )
