"""Finds the entries of one kind, by index or by something that they say."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from django.db import connection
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


# Times never decrease along a log, so bisecting its index needs no index on time.
_FIRST_SINCE = """
    WITH RECURSIVE span(low, high) AS (
        SELECT 0::bigint, size FROM ledger_log WHERE firm_id = %(firm)s
        UNION ALL
        SELECT CASE WHEN early THEN middle + 1 ELSE low END, CASE WHEN early THEN high ELSE middle END
        FROM span, LATERAL (SELECT (low + high) / 2 AS middle) halved, LATERAL (
            SELECT (SELECT time < %(time)s FROM ledger_entry WHERE firm_id = %(firm)s AND index = middle) AS early
        ) looked
        WHERE low < high
    )
    SELECT max(low) FROM span
"""
# Steps from each kind to the next in the index, where DISTINCT would read all of it.
_KINDS = """
    WITH RECURSIVE seen(kind) AS (
        SELECT min(kind) FROM ledger_entry WHERE firm_id = %(firm)s
        UNION ALL
        SELECT (SELECT min(kind) FROM ledger_entry e WHERE firm_id = %(firm)s AND e.kind > seen.kind)
        FROM seen WHERE kind IS NOT NULL
    )
    SELECT kind FROM seen WHERE kind IS NOT NULL
"""


def first_since(firm: Firm, moment: datetime) -> int:
    """The first entry recorded at or after then, or the log's size. In the firm's scope."""
    with connection.cursor() as cursor:
        cursor.execute(_FIRST_SINCE, {"firm": firm.id, "time": moment})
        return int(cursor.fetchone()[0])


def kinds_in(firm: Firm) -> list[str]:
    """In the firm's scope."""
    with connection.cursor() as cursor:
        cursor.execute(_KINDS, {"firm": firm.id})
        return [kind for (kind,) in cursor.fetchall()]
