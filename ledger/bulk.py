"""Inserts many rows in one statement. Row-level security refuses COPY, so columns go as arrays."""

from collections.abc import Sequence

from django.db import connection

from ledger.access.models import Firm


def insert(table: str, firm: Firm, columns: dict[str, str], rows: Sequence[Sequence[object]]) -> None:
    """`columns` maps each name to its SQL type, in the order of a row's values."""
    if not rows:
        return
    names = ", ".join(f'"{name}"' for name in columns)
    arrays = ", ".join(f"%s::{kind}[]" for kind in columns.values())
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (firm_id, {names}) SELECT %s, * FROM unnest({arrays})",
            [firm.id, *map(list, zip(*rows, strict=True))],
        )
