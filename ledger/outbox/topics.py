"""What can be sent. Higher layers register their topics, and the outbox calls back into them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ledger.outbox.models import Delivery


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    media_type: str


@dataclass(frozen=True)
class Mail:
    subject: str
    body: str
    attachments: Sequence[Attachment] = ()


class Withdrawn(Exception):
    """Raised while composing a message that must no longer be sent. Its words are shown as the reason."""


@dataclass(frozen=True)
class Topic:
    name: str
    label: str
    # These two compose a webhook's `data` and an e-mail. They run at each attempt, in the firm's scope.
    payload: Callable[[Delivery], Mapping[str, Any]] | None = None
    mail: Callable[[Delivery], Mail] | None = None
    # Runs under the head lock, in the transaction that makes `status` delivered or failed. A failed delivery
    # that is replayed ends again. Once it has been delivered, this is never called for it again.
    ended: Callable[[Delivery], None] | None = None
    # If a firm's engineer may subscribe an endpoint to it: what they are told that it holds.
    offered: str = ""
    # Only one endpoint may take it, so that "delivered" means one thing and nobody hears it twice.
    sole: bool = False
    retried: bool = True
    # Nothing reads its old deliveries, so they are deleted some time after they end.
    pruned: bool = False


_topics: dict[str, Topic] = {}


def register(topic: Topic) -> Topic:
    _topics[topic.name] = topic
    return topic


def named(name: str) -> Topic:
    return _topics[name]


def label_of(name: str) -> str:
    return _topics[name].label if name in _topics else name


def offered() -> list[Topic]:
    return [topic for topic in _topics.values() if topic.offered]


def pruned() -> list[str]:
    return [topic.name for topic in _topics.values() if topic.pruned]


def _test(delivery: Delivery) -> dict[str, str]:
    return {"firm": delivery.firm.slug, "webhook": delivery.subject}


TEST = register(Topic("webhook.test", "Test message", payload=_test, retried=False, pruned=True))
