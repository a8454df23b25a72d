"""Legal holds, on one customer's text or on all of a firm's."""

from collections.abc import Callable, Mapping
from uuid import UUID, uuid4

from django.db.models import QuerySet

from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, customer_digest, lock_head
from ledger.erasure.models import Hold
from ledger.problems import Conflict

# Holds on single entries, which a higher layer places: each gives, by index, the name of what holds it.
holders: list[Callable[[Firm], Mapping[int, str]]] = []


def held_entries(firm: Firm) -> dict[int, str]:
    return {index: name for holder in holders for index, name in holder(firm).items()}


def holds_in_force(firm: Firm) -> QuerySet[Hold]:
    return Hold.objects.filter(firm=firm, released_at=None).order_by("index")


def place_hold(access: Access, reason: str, customer_ref: str = "") -> Hold:
    access.require(Permission.ERASE)
    firm, hold_id = access.firm, uuid4()
    facts = {"hold": str(hold_id), "scope": "customer" if customer_ref else "firm"}
    texts = {"reason": reason} | ({"customer_ref": customer_ref} if customer_ref else {})
    with firm_scope(firm):
        entry = append(firm, access.actor, Draft("hold.placed", facts, texts))
        customer = customer_digest(firm, customer_ref)
        return Hold.objects.create(
            id=hold_id, firm=firm, index=entry.index, customer=customer, placed_at=entry.time
        )


def release_hold(access: Access, hold_id: UUID) -> Hold:
    access.require(Permission.ERASE)
    with firm_scope(access.firm):
        lock_head(access.firm)
        hold = access.get(Hold, id=hold_id)
        if hold.released_at:
            raise Conflict("This hold has already been released.", code="already_released")
        hold.released_at = append(
            access.firm, access.actor, Draft("hold.released", {"hold": str(hold.id)})
        ).time
        # The digest would otherwise outlive an erasure. An empty one still marks a customer's hold.
        hold.customer = hold.customer and b""
        hold.save()
    return hold
