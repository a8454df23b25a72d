"""Destroys text and its salt, in the transaction that records having done so. Leaves are never touched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Max, Q

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append_all, lock_head
from ledger.erasure.customers import conversations_of, digest_of, indexes_of
from ledger.erasure.holds import held_entries, holds_in_force
from ledger.erasure.models import Retention
from ledger.lookups import parsed
from ledger.models import Content, Entry
from ledger.problems import Conflict
from ledger.reading import CHUNK


class Copies:
    """What a higher layer keeps of customers' text. The wiring registers one for each such layer."""

    def forget_entries(self, firm: Firm, indexes: Sequence[int]) -> None:
        """Destroys whatever was derived from these entries' text."""

    def forget_customer(self, firm: Firm, customer_ref: str, conversations: Sequence[bytes]) -> None:
        """Destroys this customer's text that has not reached an entry yet."""

    def documents_quoting(self, firm: Firm, indexes: Sequence[int]) -> list[str]:
        """The ids of issued documents that quote these entries. They are records, so erasure only lists them."""
        return []

    def expire_documents(self, firm: Firm, before: datetime, held: Sequence[int]) -> None:
        """Destroys documents issued before then, unless they quote a held entry."""


copies: list[Copies] = []


@dataclass(frozen=True)
class Erasure:
    # The first `text.erased` entry.
    index: int
    entries: list[int]
    reports: list[str]


def erase_customer(access: Access, customer_ref: str, reason: str) -> Erasure:
    """All of their text, or none of it."""
    access.require(Permission.ERASE)
    firm = access.firm
    customer = digest_of(firm, customer_ref)
    with firm_scope(firm):
        lock_head(firm)
        if hold := holds_in_force(firm).filter(Q(customer=None) | Q(customer=customer)).first():
            scope = "this customer's" if hold.customer else "all of the firm's"
            raise Conflict(f"The legal hold {hold.id} covers {scope} text.", code="legal_hold")
        indexes = indexes_of(firm, [customer])
        _check_none_held(firm, indexes)
        _check_no_duty(firm, indexes)
        indexes = sorted({*indexes, *_shared_purposes(firm, indexes)})
        for kept in copies:
            kept.forget_customer(firm, customer_ref, conversations_of(firm, [customer]))
        # The reason outlives the erasure, so it must not keep the id.
        reason = re.sub(rf"(?<!\w){re.escape(customer_ref)}(?!\w)", "[the customer]", reason)
        first = destroy(firm, access.actor, indexes, "request", reason)
        return Erasure(
            first, indexes, [found for kept in copies for found in kept.documents_quoting(firm, indexes)]
        )


def _shared_purposes(firm: Firm, indexes: Sequence[int]) -> set[int]:
    """A search's words, or a purpose, for a read of several customers' text. They may name any of them."""
    if not indexes:
        return set()
    nobodys = Content.objects.filter(firm=firm, customer=None, index__gt=min(indexes)).values("index")
    reads, theirs = Entry.objects.filter(firm=firm, kind="text.revealed", index__in=nobodys), set(indexes)
    found = {leaf.index for leaf in parsed(reads) if not theirs.isdisjoint(leaf.facts.get("entries", ()))}
    return found - held_entries(firm).keys()


def _check_none_held(firm: Firm, indexes: Sequence[int]) -> None:
    held = held_entries(firm)
    for index in indexes:
        if index in held:
            raise Conflict(f"Entry {index} is held by {held[index]}.", code="open_finding")


def _check_no_duty(firm: Firm, indexes: Sequence[int]) -> None:
    retention = Retention.objects.filter(firm=firm, keep_days__gt=0).first()
    # Looking a customer up, or holding their text, must not start the duty afresh.
    records = Entry.objects.filter(firm=firm, index__in=indexes).exclude(
        kind__in=("text.revealed", "hold.placed")
    )
    if retention and (newest := records.aggregate(newest=Max("time"))["newest"]):
        free_at = newest + timedelta(days=retention.keep_days)
        if free_at > clock.now():
            raise Conflict(
                f"The firm's retention duty of {retention.keep_days} days keeps this customer's text until "
                f"{free_at.astimezone(firm.zone):%Y-%m-%d %H:%M %Z}.",
                code="retention_duty",
            )


def destroy(firm: Firm, actor: str, indexes: Sequence[int], basis: str, reason: str = "") -> int:
    """Call it under the head lock. Returns the index of the first entry that records it."""
    Content.objects.filter(firm=firm, index__in=indexes).delete()
    for kept in copies:
        kept.forget_entries(firm, indexes)
    # A request that found nothing is recorded too: it shows that the firm looked.
    parts = [list(indexes[at : at + CHUNK]) for at in range(0, len(indexes), CHUNK)] or [[]]
    texts = {"reason": reason} if reason else {}
    drafts = [Draft("text.erased", {"entries": part, "basis": basis}, texts) for part in parts]
    return append_all(firm, actor, drafts)[0].index
