"""Saves an endpoint's settings with their entry, for its owner and for the sender alike."""

from ledger import clock
from ledger.access.authorise import SYSTEM
from ledger.access.models import Firm
from ledger.append import Draft, append
from ledger.outbox.models import Delivery, Webhook


def record(firm: Firm, actor: str, webhook: Webhook) -> None:
    """Call it under the head lock."""
    webhook.save()
    facts = {
        "webhook": str(webhook.id),
        "authority": webhook.authority.slug if webhook.authority else None,
        "topics": webhook.topics,
        "enabled": webhook.enabled,
    }
    # The firm can read its log, and an authority's address is not the firm's to know.
    texts = {} if webhook.authority else {"url": webhook.url}
    append(firm, actor, Draft("webhook.configured", facts, texts))
    hurry(webhook)


def record_gone(firm: Firm, as_sent: Webhook) -> None:
    """A 410 speaks only for the address that gave it."""
    if webhook := Webhook.objects.filter(id=as_sent.id, url=as_sent.url, enabled=True).first():
        webhook.enabled, webhook.gone = False, True
        record(firm, SYSTEM, webhook)


def hurry(webhook: Webhook) -> None:
    """What waits for a retry should learn of a change now, not in some hours."""
    now = clock.now()
    Delivery.objects.filter(webhook=webhook, status=Delivery.Status.SENDING, due_at__gt=now).update(
        due_at=now
    )
