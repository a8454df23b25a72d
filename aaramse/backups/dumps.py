"""The database, as a `pg_dump` archive. Nothing here migrates: a backup is what comes before an upgrade."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from aaramse.services.database import connect
from aaramse.services.postgres import installed
from ledger.problems import Invalid, Unavailable

_SOURCE = """
    SELECT rolsuper OR rolbypassrls, to_regclass('ledger_entry') IS NOT NULL
    FROM pg_roles WHERE rolname = current_user
"""
_TABLES = "SELECT FROM pg_tables WHERE schemaname IN ('public', 'pgmq')"
# Postgres 14 lets anyone create in `public`, but the migration that follows also makes a schema.
_MAY_CREATE = """
    SELECT has_schema_privilege('public', 'CREATE') AND has_database_privilege(current_database(), 'CREATE')
"""
# These name the old server's roles. The migration that follows a restore makes them again.
_MADE_AGAIN = re.compile(r"\d+; \d+ \d+ (POLICY|ROW SECURITY|SCHEMA - public) ")


def dump(conninfo: str, file: IO[bytes]) -> None:
    """One snapshot, so the service may keep running. The broker's queues are left out: job rows are the truth."""
    with connect(conninfo) as connection:
        [(sees_all, is_ours)] = connection.execute(_SOURCE)
        role, program = connection.info.user, _program("pg_dump", connection.info.server_version)
    if not sees_all:
        raise Invalid(
            f"Row-level security hides the firms from the role {role}. "
            "Set AARAMSE_BACKUP_DATABASE_URL to a role with BYPASSRLS that may read every table."
        )
    if not is_ours:
        raise Invalid("The database holds no ledger, so there is nothing to back up.")
    _run([program, "--format=custom", "--schema=public"], conninfo, file)


def load(conninfo: str, archive: Path) -> None:
    """As the role that is to own the tables. It is one transaction, so a failure leaves the database empty."""
    with connect(conninfo) as connection:
        if connection.execute(_TABLES).rowcount:
            raise Invalid(
                "A restore needs an empty database, and this one has tables. "
                "Name a new one, or move the data folder's `postgres` aside."
            )
        if connection.execute(_MAY_CREATE).fetchone() != (True,):
            raise Invalid(
                f"The role {connection.info.user} may not create this database's tables. "
                "Set AARAMSE_OWNER_DATABASE_URL to the role that owns the database."
            )
        program = _program("pg_restore", connection.info.server_version)
    listed = subprocess.run([program, "--list", archive], capture_output=True, text=True, errors="replace")
    if listed.returncode or " TABLE DATA public ledger_entry " not in listed.stdout:
        cause = listed.stderr.strip().removeprefix("pg_restore: error: ") or "it holds no ledger"
        raise Invalid(f"{archive} is not a backup of the database: {cause}.")
    with tempfile.NamedTemporaryFile("w") as wanted:
        wanted.writelines(line for line in listed.stdout.splitlines(True) if not _MADE_AGAIN.match(line))
        wanted.flush()
        # One comment says that the schema is ready for use, which is not so until it is migrated.
        without = ["--no-owner", "--no-privileges", "--no-comments"]
        _run([program, "--single-transaction", *without, "--use-list", wanted.name, archive], conninfo)


def _program(name: str, server_version: int) -> Path:
    """The server's own version if it is there: an older one refuses, and a newer may write what it cannot read."""
    major = server_version // 10_000
    if not (usable := {version: folder for version, folder in installed(name).items() if version >= major}):
        raise Unavailable(f"{name} {major} is not installed: `apt install postgresql-client-{major}`.")
    return usable[min(usable)] / name


def _run(command: list[str | Path], conninfo: str, output: IO[bytes] | None = None) -> None:
    # Anyone on the machine can read a command's arguments.
    keywords = {name: str(value) for name, value in conninfo_to_dict(conninfo).items()}
    password = {"PGPASSWORD": keywords.pop("password")} if "password" in keywords else {}
    done = subprocess.run(
        [command[0], "--no-password", f"--dbname={make_conninfo('', **keywords)}", *command[1:]],
        env=os.environ | password,
        stdout=output or subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )
    if done.returncode:
        # The lines after the first can quote a row.
        raise Unavailable(done.stderr.partition("\n")[0] or f"{command[0]} ended with {done.returncode}.")
