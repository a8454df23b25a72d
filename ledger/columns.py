"""Holds the tables that queries use to the leaves. They belong to higher layers, so the wiring supplies them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Model, Q, Subquery

from ledger.access.models import Firm
from ledger.findings import Finding
from ledger.models import Log
from ledger.proofs.leaves import Leaf


@dataclass(frozen=True)
class Table:
    # Its rows have a `firm` and the `index` of an entry.
    model: type[Model]
    # Given a run of verified leaves, in the firm's scope. Rows may be newer than the last of them.
    check: Callable[[Firm, Sequence[Leaf]], Iterable[Finding]]


_tables: list[Table] = []


def use_tables(*tables: Table) -> None:
    _tables.extend(table for table in tables if table not in _tables)


def check_rows(firm: Firm, leaves: Sequence[Leaf]) -> list[Finding]:
    return sorted((found for table in _tables for found in table.check(firm, leaves)), key=lambda f: f.index)


def check_strays(firm: Firm, end: int) -> Iterator[Finding]:
    # In one statement with the size, so that a row which commits meanwhile is not taken for a stray.
    outside = Q(index__lt=0) | Q(index__gte=Subquery(Log.objects.filter(firm=firm).values("size")))
    for table in _tables:
        if table.model._default_manager.filter(outside, firm=firm).exists():
            yield Finding(
                "columns", end, f"A {table.model._meta.verbose_name} row names no entry of the log."
            )


def compare(what: str, index: int, columns: Mapping[str, tuple[object, object]]) -> Iterator[Finding]:
    """`columns` gives each column's stored value, and the value that the log gives it."""
    if differing := [name for name, (stored, logged) in columns.items() if stored != logged]:
        yield Finding("columns", index, f"The {what}'s row differs from the log in: {', '.join(differing)}.")
