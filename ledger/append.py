"""The only way to add to a log."""

import hmac
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.transaction import TransactionManagementError

from ledger import bulk, clock, direct
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Log
from ledger.proofs import seals
from ledger.proofs.leaves import NO_LEAF, Unplaced, timestamp
from ledger.proofs.merkle import Frontier, leaf_hash

_ENTRY = {
    "index": "bigint",
    "leaf": "bytea",
    "leaf_hash": "bytea",
    "nodes": "bytea",
    "kind": "text",
    "time": "timestamptz",
}
_CONTENT = {"index": "bigint", "salt": "bytea", "body": "bytea", "customer": "bytea", "conversation": "bytea"}
_MOVE_HEAD = (
    "UPDATE ledger_log SET size = %s, last_hash = %s, last_time = %s, frontier = %s WHERE firm_id = %s"
)


@dataclass(frozen=True)
class Draft:
    kind: str
    # Codes and counts, which stay for good. Never free or personal text.
    facts: Mapping[str, Any]
    # Erasable text, of one customer at most. `customer_ref` and `conversation_id` are also indexed.
    texts: Mapping[str, str] = field(default_factory=dict)
    # The `Content.customer` of the entry that this text is about, so that erasure reaches both.
    about: bytes | None = None


@dataclass(frozen=True, slots=True)
class Sealed:
    """A draft that lacks only its place in the log."""

    kind: str
    leaf: Unplaced
    # The columns of its `Content` after the index, if it has text.
    content: tuple[bytes, bytes, bytes | None, bytes | None] | None


@dataclass(frozen=True)
class Appended:
    index: int
    leaf_hash: bytes
    time: datetime


def lookup_digest(firm: Firm, *parts: str) -> bytes:
    """Finds a row by an id without storing the id. It differs between firms."""
    message = b"".join(len(raw).to_bytes(4) + raw for raw in map(seals.exact_bytes, parts))
    return hmac.digest(bytes(firm.lookup_secret), message, "sha256")


def customer_digest(firm: Firm, customer_ref: str | None) -> bytes | None:
    return lookup_digest(firm, "customer", customer_ref) if customer_ref else None


def conversation_digest(firm: Firm, conversation_id: str | None) -> bytes | None:
    return lookup_digest(firm, "conversation", conversation_id) if conversation_id else None


def new_origin(firm: Firm) -> str:
    # The random part tells apart two installations that both have a firm of this name.
    return f"aaramse/{firm.slug}/{secrets.token_hex(8)}"


def open_log(firm: Firm, actor: str) -> None:
    Log.objects.create(
        firm=firm, origin=new_origin(firm), size=0, last_hash=NO_LEAF, last_time=clock.now(), frontier=b""
    )
    facts = {"firm": firm.slug, "time_zone": firm.time_zone, "fictional": firm.fictional}
    append(firm, actor, Draft("log.opened", facts))


def lock_head(firm: Firm) -> Log:
    """Holds off the firm's other writers until this transaction ends: no model call or rendering after it.

    Take it before locking any other row, so that writers cannot deadlock.
    """
    query = f"SELECT {direct.columns(Log)} FROM ledger_log WHERE firm_id = %s FOR NO KEY UPDATE"
    if not connection.in_atomic_block:
        raise TransactionManagementError("the head can be locked only inside a firm_scope")
    with connection.cursor() as cursor:
        cursor.execute(query, [firm.id])
        if (row := cursor.fetchone()) is None:
            raise Log.DoesNotExist
    return direct.take(Log, iter(row))


def append(firm: Firm, actor: str, draft: Draft) -> Appended:
    """Inside a `firm_scope`, the entry commits with the change that it records, or not at all."""
    return append_all(firm, actor, [draft])[0]


def append_all(firm: Firm, actor: str, drafts: Sequence[Draft]) -> list[Appended]:
    return append_sealed(firm, [seal(firm, actor, draft) for draft in drafts])


def seal(firm: Firm, actor: str, draft: Draft) -> Sealed:
    """All of an append that can be done before the head is locked."""
    texts, salt = draft.texts, secrets.token_bytes(seals.SALT_BYTES)
    leaf = Unplaced(draft.kind, actor, draft.facts, seals.seal(salt, texts))
    if not texts:
        return Sealed(draft.kind, leaf, None)
    customer = draft.about or customer_digest(firm, texts.get("customer_ref"))
    conversation = conversation_digest(firm, texts.get("conversation_id"))
    return Sealed(draft.kind, leaf, (salt, seals.pack(texts), customer, conversation))


def append_sealed(
    firm: Firm, drafts: Sequence[Sealed], beside: Callable[[int], bulk.Rows] | None = None
) -> list[Appended]:
    """`beside` hears the first entry's index, and gives rows to insert in the same statement."""
    if not drafts:
        return []
    entries, contents, appended = [], [], []
    with firm_scope(firm):
        head = lock_head(firm)
        tree = Frontier(head.size, bytes(head.frontier))
        # The clock may step back; a log's times never do.
        last, time = bytes(head.last_hash), max(clock.now(), head.last_time)
        stamp = timestamp(time)
        for index, draft in enumerate(drafts, head.size):
            leaf = draft.leaf.placed(head.origin, index, last.hex(), stamp)
            last = leaf_hash(leaf)
            entries.append((index, leaf, last, tree.add(last), draft.kind, time))
            appended.append(Appended(index, last, time))
            if draft.content:
                contents.append((index, *draft.content))
        bulk.insert(
            firm,
            bulk.Rows("ledger_entry", _ENTRY, entries),
            bulk.Rows("ledger_content", _CONTENT, contents),
            *([beside(head.size)] if beside else []),
            then=_MOVE_HEAD,
            values=[tree.size, last, time, tree.packed, firm.id],
        )
    return appended
