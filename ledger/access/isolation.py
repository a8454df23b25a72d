"""Puts every firm's table under forced row-level security. It runs after each migration, so none is missed."""

from django.db import connection

_TABLES = """
    SELECT c.oid::regclass::text, a.attname
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relnamespace = current_schema()::regnamespace AND c.relkind IN ('r', 'p')
      AND NOT (c.relrowsecurity AND c.relforcerowsecurity)
      AND (a.attname = 'firm_id' OR (c.relname = 'access_firm' AND a.attname = 'id'))
"""
# Forced security binds the owner too. The second policy lets the owner read across firms only inside a
# SECURITY DEFINER function, which is when the current user differs from the one who connected.
_ISOLATE = """
    ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    DROP POLICY IF EXISTS one_firm ON {table};
    CREATE POLICY one_firm ON {table}
        USING ({column} = (SELECT nullif(current_setting('aaramse.firm', true), '')::uuid));
    DROP POLICY IF EXISTS across_firms ON {table};
    CREATE POLICY across_firms ON {table} FOR SELECT TO CURRENT_USER USING (current_user <> session_user);
"""


def isolate_firms() -> None:
    with connection.cursor() as cursor:
        cursor.execute(_TABLES)
        for table, column in cursor.fetchall():
            cursor.execute(_ISOLATE.format(table=table, column=column))
