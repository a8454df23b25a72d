"""An issued report's files, written and read as binary, one at a time. Call both inside the firm's scope.

Django would send a file as hex inside the statement, and each side would hold it many times over.
"""

from django.db import connection
from django.db.backends.utils import CursorWrapper
from psycopg import Cursor
from psycopg.pq import Format

from reports.models import Report, ReportFile

_TABLE = ReportFile._meta.db_table


def write_file(report: Report, format: str, body: bytes) -> None:
    statement = f"INSERT INTO {_TABLE} (firm_id, report_id, format, body) VALUES (%s, %s, %s, %b)"
    with _binary_cursor() as cursor:
        # A plan made for these very values would hold one more copy of the file.
        cursor.execute("SET LOCAL plan_cache_mode = force_generic_plan")
        cursor.execute(statement, [report.firm_id, report.id, format, body])


def read_file(report: Report, format: str) -> bytes | None:
    """None once it has expired. This logs nothing."""
    statement = f"SELECT body FROM {_TABLE} WHERE firm_id = %s AND report_id = %s AND format = %s"
    with _binary_cursor() as cursor:
        cursor.execute(statement, [report.firm_id, report.id, format])
        row = cursor.fetchone()
    return row[0] if row else None


def _binary_cursor() -> CursorWrapper:
    cursor = Cursor(connection.connection)
    cursor.format = Format.BINARY
    return connection.make_cursor(cursor)  # type: ignore[arg-type]
