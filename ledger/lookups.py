"""Finds the entries of one kind, by index or by something that they say."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from django.db.models import BinaryField, F, Func, IntegerField, QuerySet, Value

from ledger.access.models import Firm
from ledger.models import Entry
from ledger.proofs.leaves import Leaf, LeafError


def leaves_at(firm: Firm, kind: str, indexes: Iterable[int | None]) -> dict[int, Leaf]:
    rows = Entry.objects.filter(firm=firm, kind=kind, index__in=[index for index in indexes if index])
    return {leaf.index: leaf for leaf in parsed(rows)}


def entries_with(firm: Firm, kind: str, words: str, *, after: int) -> QuerySet[Entry]:
    """Those whose bytes hold `words` anywhere, so the caller still checks the fact that it means."""
    place = Func(
        Value(words.encode(), BinaryField()),
        F("leaf"),
        function="position",
        arg_joiner=" IN ",
        output_field=IntegerField(),
    )
    rows = Entry.objects.filter(firm=firm, kind=kind, index__gt=after)
    return rows.alias(place=place).filter(place__gt=0)


def parsed(rows: QuerySet[Entry]) -> Iterator[Leaf]:
    """Leaves out what is not a leaf, which verification reports."""
    for entry in rows:
        with suppress(LeafError):
            yield entry.parsed
