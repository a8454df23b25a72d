"""Reading entries and their text."""

from collections.abc import Collection, Iterator

from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append_all
from ledger.models import Content, Entry
from ledger.proofs import seals

CHUNK = 2000


def entries(firm: Firm, start: int, end: int) -> Iterator[list[Entry]]:
    """Entries `start` to `end` - 1 in chunks, each read in its own short transaction."""
    for first in range(start, end, CHUNK):
        with firm_scope(firm):
            rows = Entry.objects.filter(firm=firm, index__gte=first, index__lt=min(first + CHUNK, end))
            chunk = list(rows.order_by("index"))
        yield chunk


def leaves(firm: Firm, start: int, end: int) -> Iterator[list[tuple[int, bytes]]]:
    """As `entries`, but only each one's index and leaf, which are read several times faster."""
    for first in range(start, end, CHUNK):
        with firm_scope(firm):
            rows = Entry.objects.filter(firm=firm, index__gte=first, index__lt=min(first + CHUNK, end))
            chunk = [
                (index, bytes(leaf)) for index, leaf in rows.order_by("index").values_list("index", "leaf")
            ]
        yield chunk


def texts_of(firm: Firm, indexes: Collection[int]) -> dict[int, dict[str, str]]:
    """Erased or damaged text is left out. This logs nothing: to show text to a person, use `reveal`."""
    with firm_scope(firm):
        rows = list(Content.objects.filter(firm=firm, index__in=indexes).values_list("index", "body"))
    texts = {}
    for index, body in rows:
        try:
            texts[index] = seals.unpack(bytes(body))
        except ValueError:
            continue  # Verification reports it.
    return texts


def reveal(
    access: Access, indexes: Collection[int], where: str, purpose: str = "", about: bytes | None = None
) -> dict[int, dict[str, str]]:
    """Text for a person to read, logged in the same transaction. `where` is a code for the screen or route.

    `about` is the digest of a customer who was looked up by id. That is logged even if nothing is found.
    """
    access.require(Permission.REVEAL)
    with firm_scope(access.firm):
        texts = texts_of(access.firm, indexes)
        shown = sorted(texts)
        parts = [shown[at : at + CHUNK] for at in range(0, len(shown), CHUNK)] or ([[]] if about else [])
        # A purpose may name the customer, so it is erased with the text that it was given for.
        about = about or (customer_of(access.firm, *shown) if purpose else None)
        stated = {"purpose": purpose} if purpose else {}
        drafts = [Draft("text.revealed", {"entries": part, "where": where}, stated, about) for part in parts]
        append_all(access.firm, access.actor, drafts)
    return texts


def customer_of(firm: Firm, *indexes: int) -> bytes | None:
    """Whose text these entries hold, if it is one customer's: for `Draft.about`.

    A turn that names no customer goes by its conversation, which erasure follows too.
    """
    rows = (
        Content.objects.filter(firm=firm, index__in=indexes)
        .values_list("customer", "conversation")
        .distinct()
    )
    customers = {bytes(customer) for customer, _ in rows if customer}
    found = customers or {bytes(conversation) for _, conversation in rows if conversation}
    return found.pop() if len(found) == 1 else None
