"""Inserts many rows in one statement. Row-level security refuses COPY, so columns go as arrays."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import psycopg
from django.db import connection
from psycopg.adapt import Dumper
from psycopg.pq import Format

from ledger.access.models import Firm

_length = struct.Struct("!i").pack
_NULL = _length(-1)


@dataclass(frozen=True)
class Rows:
    table: str
    # Each name with its SQL type, in the order of a row's values.
    columns: dict[str, str]
    rows: Sequence[Sequence[object]]


def insert(firm: Firm, *batches: Rows, then: str = "SELECT", values: Sequence[object] = ()) -> None:
    """`then` is a further change, with its `values`, to make in the same round trip."""
    connection.ensure_connection()
    # Django's own cursor would paste the values into the statement, which doubles the bytes and costs far more.
    binding = psycopg.Cursor(connection.connection)
    binding.adapters.register_dumper(_Array, _ArrayDumper)
    inserts: list[str] = []
    arguments: list[object] = []
    for batch in filter(lambda batch: batch.rows, batches):
        kinds = batch.columns.values()
        names = ", ".join(f'"{name}"' for name in batch.columns)
        arrays = ", ".join(f"%b::{kind}[]" for kind in kinds)
        inserts.append(
            f"new_{batch.table} AS (INSERT INTO {batch.table} (firm_id, {names}) SELECT %s, * FROM unnest({arrays}))"
        )
        columns = zip(kinds, zip(*batch.rows, strict=True), strict=True)
        arguments += [firm.id, *(_array(binding, kind, column) for kind, column in columns)]
    with connection.make_cursor(binding) as cursor:  # type: ignore[arg-type]
        if inserts:
            cursor.execute(f"WITH {', '.join(inserts)} {then}", [*arguments, *values])  # type: ignore[list-item]


def bytea_array(values: Sequence[bytes]) -> str:
    """For a `%s::bytea[]` in an ordinary query."""
    return "{" + ",".join([rf"\\x{value.hex()}" for value in values]) + "}"


class _Array(bytes):
    """An array in Postgres's binary form. psycopg's own dumper for lists takes ten times as long."""


class _ArrayDumper(Dumper):
    format = Format.BINARY

    def dump(self, array: _Array) -> bytes:
        return array


def _array(cursor: psycopg.Cursor[Any], kind: str, column: Sequence[Any]) -> _Array:
    oid = cursor.adapters.types[kind].oid
    dump = cursor.adapters.get_dumper_by_oid(oid, Format.BINARY)(type(None), cursor).dump
    # One dimension, whether any is null, the elements' type, how many, and the first one's number.
    parts: list[Any] = [struct.pack("!5i", 1, None in column, oid, len(column), 1)]
    for value in column:
        if value is None:
            parts.append(_NULL)
        else:
            dumped: Any = dump(value)
            parts += _length(len(dumped)), dumped
    return _Array(b"".join(parts))
