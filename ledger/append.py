"""The only way to add to a log."""

import hmac
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ledger import bulk, clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Log
from ledger.proofs import seals
from ledger.proofs.leaves import NO_LEAF, Leaf, timestamp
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


@dataclass(frozen=True)
class Draft:
    kind: str
    # Codes and counts, which stay for good. Never free or personal text.
    facts: Mapping[str, Any]
    # Erasable text, of one customer at most. `customer_ref` and `conversation_id` are also indexed.
    texts: Mapping[str, str] = field(default_factory=dict)
    # The `Content.customer` of the entry that this text is about, so that erasure reaches both.
    about: bytes | None = None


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
    return Log.objects.select_for_update(no_key=True).get(firm=firm)


def append(firm: Firm, actor: str, draft: Draft) -> Appended:
    """Inside a `firm_scope`, the entry commits with the change that it records, or not at all."""
    return append_all(firm, actor, [draft])[0]


def append_all(firm: Firm, actor: str, drafts: Sequence[Draft]) -> list[Appended]:
    if not drafts:
        return []
    salts = [secrets.token_bytes(seals.SALT_BYTES) for _ in drafts]
    sealed = [seals.seal(salt, draft.texts) for salt, draft in zip(salts, drafts, strict=True)]
    entries, contents, appended = [], [], []
    with firm_scope(firm):
        head = lock_head(firm)
        tree = Frontier(head.size, bytes(head.frontier))
        # The clock may step back; a log's times never do.
        last, time = bytes(head.last_hash), max(clock.now(), head.last_time)
        stamp = timestamp(time)
        for draft, salt, its_seals in zip(drafts, salts, sealed, strict=True):
            index = tree.size
            leaf = Leaf(
                log=head.origin,
                index=index,
                prev=last.hex(),
                time=stamp,
                kind=draft.kind,
                actor=actor,
                facts=draft.facts,
                sealed=its_seals,
            ).encode()
            last = leaf_hash(leaf)
            entries.append((index, leaf, last, tree.add(last), draft.kind, time))
            appended.append(Appended(index, last, time))
            if draft.texts:
                customer = draft.about or customer_digest(firm, draft.texts.get("customer_ref"))
                conversation = conversation_digest(firm, draft.texts.get("conversation_id"))
                contents.append((index, salt, seals.pack(draft.texts), customer, conversation))
        bulk.insert("ledger_entry", firm, _ENTRY, entries)
        bulk.insert("ledger_content", firm, _CONTENT, contents)
        Log.objects.filter(firm=firm).update(
            size=tree.size, last_hash=last, last_time=time, frontier=tree.packed
        )
    return appended
