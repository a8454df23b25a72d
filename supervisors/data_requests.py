"""Handling a customer's data request: finding them, rehearsing an erasure, and the history of both."""

from dataclasses import dataclass

from django.db import transaction

from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.erasure.customers import digest_of, indexes_of
from ledger.erasure.erase import erase_customer
from ledger.lookups import entries_with
from ledger.models import Entry
from ledger.problems import Conflict
from ledger.reading import reveal

# The `where` of a look-up's `text.revealed` entry. An export's is `data_export`.
LOOK_UP = "data_request"
ENTRIES_SHOWN = 25


@dataclass(frozen=True)
class Found:
    digest: bytes
    # Every entry that held their text before this look-up, in order.
    indexes: list[int]
    # The text of one page of them, and the `before` that gives the next page.
    texts: dict[int, dict[str, str]]
    older: int | None


def look_up(access: Access, customer_ref: str, purpose: str, *, before: int | None = None) -> Found:
    """It is logged even if nothing is found. It reads the newest entries below `before`: with 0, none."""
    access.require(Permission.ERASE)
    with firm_scope(access.firm):
        digest = digest_of(access.firm, customer_ref)
        indexes = indexes_of(access.firm, [digest])
        # Earlier look-ups are counted, but would crowd the customer's own words off the page.
        records = access.all(Entry).filter(index__in=indexes).exclude(kind="text.revealed")
        records = records if before is None else records.filter(index__lt=before)
        listed = list(records.order_by("-index").values_list("index", flat=True)[: ENTRIES_SHOWN + 1])
        texts = reveal(access, listed[:ENTRIES_SHOWN], LOOK_UP, purpose, about=digest)
    return Found(digest, indexes, texts, listed[-2] if len(listed) > ENTRIES_SHOWN else None)


def as_recorded(firm: Firm, typed: str) -> str:
    """Space around a pasted reference is dropped, unless a sender really used it."""
    return typed if indexes_of(firm, [digest_of(firm, typed)]) else typed.strip()


@dataclass(frozen=True)
class Rehearsal:
    # What prevents the erasure, if anything does.
    obstacle: Conflict | None
    # The issued reports that quote the text, and would stay.
    reports: list[str]


def rehearse_erasure(access: Access, customer_ref: str) -> Rehearsal:
    """The erasure itself, rolled back: so what is promised cannot drift from what is done."""
    with firm_scope(access.firm), transaction.atomic():
        try:
            rehearsal = Rehearsal(None, erase_customer(access, customer_ref, "").reports)
        except Conflict as obstacle:
            rehearsal = Rehearsal(obstacle, [])
        transaction.set_rollback(True)
    return rehearsal


def history(firm: Firm, before: int | None, limit: int) -> list[Entry]:
    """Look-ups, exports, erasures on request and holds, the newest first."""
    sources = (
        entries_with(firm, "text.revealed", f'"where":"{LOOK_UP}"', after=0),
        entries_with(firm, "text.revealed", '"where":"data_export"', after=0),
        entries_with(firm, "text.erased", '"basis":"request"', after=0),
        Entry.objects.filter(firm=firm, kind="hold.placed"),
        Entry.objects.filter(firm=firm, kind="hold.released"),
    )
    older = {} if before is None else {"index__lt": before}
    found = [entry for rows in sources for entry in rows.filter(**older).order_by("-index")[:limit]]
    return sorted(found, key=lambda entry: -entry.index)[:limit]
