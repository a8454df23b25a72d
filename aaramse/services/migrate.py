"""Run as the tables' owner: migrates, isolates firms, and only then lets the application's role in."""

import sys

from pgmq.install import get_embedded_install_sql
from psycopg import sql

from aaramse.services.database import NEWER_SCHEMA, schema_version, start_django

_PRIVILEGES = """
    GRANT USAGE ON SCHEMA public, pgmq TO {role};
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role};
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO {role};
    GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO {role};
    REVOKE INSERT, UPDATE, DELETE ON django_migrations FROM {role};
    -- The transport makes its own queue tables.
    GRANT CREATE ON SCHEMA pgmq TO {role};
    GRANT SELECT, INSERT, UPDATE, DELETE ON pgmq.meta, pgmq.notify_insert_throttle, pgmq.topic_bindings TO {role};
    COMMENT ON TABLE django_migrations IS {version};
"""
# A restore drops privileges, which leaves these open to every role.
_ACROSS_FIRMS = (
    "SELECT oid::regprocedure::text FROM pg_proc WHERE prosecdef AND starts_with(proname, 'aaramse_')"
)


def migrate(role: str) -> None:
    from django.core.management import call_command
    from django.db import connection, transaction
    from django.db.migrations.loader import MigrationLoader

    from ledger.access.isolation import isolate_firms

    known = MigrationLoader(connection)
    if unknown := sorted(known.applied_migrations.keys() - known.disk_migrations.keys()):
        print(".".join(unknown[0]))
        sys.exit(NEWER_SCHEMA)
    # A restore leaves the tables open, and a data migration counts on seeing one firm at a time.
    isolate_firms()
    call_command("migrate", interactive=False, verbosity=0)
    with transaction.atomic(), connection.cursor() as cursor:
        isolate_firms()
        cursor.execute(_ACROSS_FIRMS)
        for (function,) in cursor.fetchall():
            cursor.execute(f"REVOKE ALL ON FUNCTION {function} FROM PUBLIC")
        cursor.execute("SELECT FROM pg_namespace WHERE nspname = 'pgmq'")
        if not cursor.rowcount:
            cursor.execute(get_embedded_install_sql())
        cursor.execute(
            sql.SQL(_PRIVILEGES).format(role=sql.Identifier(role), version=schema_version()).as_string()
        )


if __name__ == "__main__":
    start_django()
    migrate(sys.argv[1])
