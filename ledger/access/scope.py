"""Row-level security: a transaction sees one firm's rows, and with no scope it sees none."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from django.db import connection, transaction

from ledger.access.models import Firm

_current: ContextVar[str] = ContextVar("firm", default="")
_SET = "SELECT set_config('aaramse.firm', %s, true)"


@contextmanager
def firm_scope(firm: Firm | UUID | str) -> Iterator[None]:
    """A transaction for one firm. Inside another of the same firm, it is part of that one."""
    outer, inner = _current.get(), str(firm.id if isinstance(firm, Firm) else firm)
    if inner == outer:
        yield
        return
    with transaction.atomic():
        token = _current.set(inner)
        try:
            _set(inner)
            yield
        finally:
            _current.reset(token)
        if outer:
            _set(outer)


def _set(firm_id: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_SET, [firm_id])


def rows_in_scope(firm_id: UUID, query: str, *arguments: Any) -> list[tuple[Any, ...]]:
    """One query under a firm's scope, in one round trip where `firm_scope` would take four."""
    if connection.in_atomic_block:
        with firm_scope(firm_id), connection.cursor() as cursor:
            cursor.execute(query, arguments)
            return list(cursor.fetchall())
    with connection.cursor() as cursor:
        # Statements that are sent together are one transaction, and the scope ends with it.
        cursor.execute(f"{_SET}; {query}", [str(firm_id), *arguments])
        cursor.nextset()
        return list(cursor.fetchall())


def rows_in_found_scope(function: str, argument: Any, query: str) -> list[tuple[Any, ...]] | None:
    """`rows_in_scope` for the firm that an `across_firms` function finds, still in one round trip.

    The function and the query both take `argument`. None if no firm is found.
    """
    if connection.in_atomic_block:
        found = across_firms(function, argument)
        return rows_in_scope(found[0][0], query, argument) if found else None
    with connection.cursor() as cursor:
        scope = f"SELECT set_config('aaramse.firm', id::text, true) FROM {function}(%s) id"
        cursor.execute(f"{scope}; {query}", [argument, argument])
        if cursor.fetchone() is None:
            return None
        cursor.nextset()
        return list(cursor.fetchall())


def release_connection() -> None:
    """Hands the connection back to the pool before a long wait. The next query takes another."""
    if connection.in_atomic_block:
        raise RuntimeError("a transaction is open across a long wait")
    connection.close()


def across_firms(function: str, *arguments: Any) -> list[tuple[Any, ...]]:
    """Calls one of the few SQL functions that look across firms. They return ids and counts only."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {function}({', '.join(['%s'] * len(arguments))})", arguments)
        return list(cursor.fetchall())


def load_firm(firm_id: UUID | str) -> Firm:
    with firm_scope(firm_id):
        return Firm.objects.get(id=firm_id)


def firm_ids() -> list[UUID]:
    """For beat and the operator's commands, which visit each firm in turn."""
    return [firm_id for (firm_id,) in across_firms("aaramse_firm_ids")]
