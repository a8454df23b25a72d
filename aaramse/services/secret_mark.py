"""Finds out a machine whose secret key is not the others'. It would sign people out, and fail every webhook."""

import os

import psycopg
from psycopg import sql

from aaramse import environment

DIFFERS = (
    "This machine's secret key is not the one that the database has been used with. Give every machine the same "
    "AARAMSE_SECRET_KEY. If you changed it on purpose, run `aaramse migrate --new-secret-key`."
)
_NOTE = "INSERT INTO aaramse_secret_mark VALUES (true, %s) ON CONFLICT (one) DO "
_QUEUE_OWNERS = """
    SELECT DISTINCT tableowner FROM pg_tables
    WHERE schemaname = 'pgmq' AND starts_with(tablename, 'q_') AND NOT pg_has_role(tableowner, 'USAGE')
"""


def agrees() -> bool:
    """The first part to start notes its key. Not through Django's pool, which must not be open across a fork."""
    mark = environment.secret_mark()
    with psycopg.connect(os.environ[environment.CONNINFO], autocommit=True) as connection:
        connection.execute(_NOTE + "NOTHING", [mark])
        return connection.execute("SELECT mark FROM aaramse_secret_mark").fetchone() == (mark,)


def replace(conninfo: str) -> None:
    with psycopg.connect(conninfo, autocommit=True) as connection:
        connection.execute(_NOTE + "UPDATE SET mark = excluded.mark", [environment.secret_mark()])
        role, earlier = connection.info.user, connection.execute(_QUEUE_OWNERS).fetchall()
    # A role that derives from the key has changed with it, and the one before still owns PGMQ's queues.
    for (owner,) in earlier:
        url = environment.read("AARAMSE_OWNER_DATABASE_URL") or environment.read("DATABASE_URL")
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(sql.SQL("GRANT {} TO {}").format(sql.Identifier(owner), sql.Identifier(role)))
