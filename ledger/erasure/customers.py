"""Finds one customer's text, and gives it to them."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q

from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import customer_digest
from ledger.models import Content, Entry
from ledger.reading import reveal


def conversations_of(firm: Firm, customers: Collection[bytes], *, shared_too: bool = False) -> list[bytes]:
    """An id that another customer also used identifies nobody, so it counts only if `shared_too`."""
    rows = Content.objects.filter(firm=firm)
    theirs = rows.filter(customer__in=customers).exclude(conversation=None).values("conversation")
    if not shared_too:
        others = rows.filter(conversation__in=theirs).exclude(customer=None).exclude(customer__in=customers)
        theirs = theirs.exclude(conversation__in=others.values("conversation"))
    return [bytes(row["conversation"] or b"") for row in theirs.distinct()]


def indexes_of(firm: Firm, customers: Collection[bytes], *, shared_too: bool = False) -> list[int]:
    """Their turns, notes on those, and the turns of their conversations that name no customer."""
    theirs = conversations_of(firm, customers, shared_too=shared_too)
    wanted = Q(customer__in=[*customers, *theirs]) | Q(customer=None, conversation__in=theirs)
    return list(Content.objects.filter(wanted, firm=firm).order_by("index").values_list("index", flat=True))


def digest_of(firm: Firm, customer_ref: str) -> bytes:
    return customer_digest(firm, customer_ref) or b""


def export_customer(access: Access, customer_ref: str, purpose: str) -> list[dict[str, Any]]:
    """Every entry that holds their text, for a data request. The read is logged."""
    access.require(Permission.ERASE)
    with firm_scope(access.firm):
        customer = digest_of(access.firm, customer_ref)
        texts = reveal(access, indexes_of(access.firm, [customer]), "data_export", purpose, about=customer)
        leaves = [entry.parsed for entry in access.all(Entry).filter(index__in=texts).order_by("index")]
    return [
        {
            "index": leaf.index,
            "time": leaf.time,
            "kind": leaf.kind,
            "facts": leaf.facts,
            "content": texts[leaf.index],
        }
        for leaf in leaves
    ]
