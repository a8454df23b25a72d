"""Finds or starts the database, brings its schema up to date, and points Django at it as the application's role."""

import gc
import hashlib
import hmac
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from aaramse import environment
from aaramse.services.postgres import SUPERUSER, Cluster
from ledger.problems import Invalid, Unavailable

DATABASE, OWNER, APPLICATION = "aaramse", "aaramse_owner", "aaramse_app"
# How `migrate` exits when the database has migrations that this release lacks.
NEWER_SCHEMA = 3
# The schema's version as `migrate` noted it, provided that it also gave this role its privileges.
NOTED_SCHEMA = """
    SELECT obj_description(oid, 'pg_class') FROM pg_class
    WHERE oid = to_regclass('django_migrations') AND has_table_privilege(%s, oid, 'SELECT')
"""
_SETUP_LOCK = 0x41415241
# What would let a role switch off the triggers or row-level security.
_IS_PRIVILEGED = """
    SELECT EXISTS (SELECT FROM pg_roles WHERE pg_has_role(oid, 'MEMBER') AND (rolsuper OR rolbypassrls))
        OR EXISTS (SELECT FROM pg_class WHERE relname = 'ledger_entry' AND pg_has_role(relowner, 'MEMBER'))
"""


@contextmanager
def django_ready() -> Iterator[None]:
    """Everything that a command needs before it imports a model."""
    with database() as conninfo:
        os.environ[environment.CONNINFO] = conninfo
        start_django()
        from django.db import InterfaceError, OperationalError, connection

        try:
            yield
        except (InterfaceError, OperationalError):
            raise Unavailable("The database stopped answering. What was committed is kept.") from None
        finally:
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "aaramse.settings"
    # What is loaded now lasts as long as the process, so the collector need never look at it.
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


@contextmanager
def database() -> Iterator[str]:
    """Gives the application role's connection string."""
    with ExitStack() as stack:
        if url := environment.database_url():
            yield _external(url, environment.read("AARAMSE_OWNER_DATABASE_URL"))
            return
        cluster = Cluster(environment.make_data_dir())
        stack.enter_context(cluster.running())
        yield _embedded(cluster)


def revive() -> None:
    """Starts the private cluster again if it has died."""
    if not environment.database_url():
        Cluster(environment.data_dir()).revive()


@contextmanager
def as_reader() -> Iterator[str]:
    """For a backup: the most privileged role on offer, and the database as it is, not migrated."""
    if environment.database_url() or environment.read("AARAMSE_BACKUP_DATABASE_URL"):
        yield _first_given("AARAMSE_BACKUP_DATABASE_URL", "AARAMSE_OWNER_DATABASE_URL", "DATABASE_URL")
        return
    cluster = Cluster(environment.data_dir())
    if not cluster.exists:
        raise Invalid(f"{environment.data_dir()} holds no database, and DATABASE_URL is not set.")
    with cluster.running():
        yield cluster.conninfo(SUPERUSER, DATABASE)


@contextmanager
def as_owner() -> Iterator[str]:
    """For a restore: the role that is to own the tables, and the database as it is, not migrated."""
    if environment.database_url():
        yield _first_given("AARAMSE_OWNER_DATABASE_URL", "DATABASE_URL")
        return
    cluster = Cluster(environment.make_data_dir())
    with cluster.running():
        _furnish(cluster)
        yield cluster.conninfo(OWNER, DATABASE)


def _first_given(*names: str) -> str:
    return next(_keywords(name, url) for name in names if (url := environment.read(name)))


def _furnish(cluster: Cluster) -> None:
    with connect(cluster.conninfo(SUPERUSER, "postgres")) as admin:
        admin.execute("SELECT pg_advisory_lock(%s)", [_SETUP_LOCK])
        for role in (OWNER, APPLICATION):
            _ensure_role(admin, role)
        if not admin.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
            admin.execute(f"CREATE DATABASE {DATABASE} OWNER {OWNER}")


def _embedded(cluster: Cluster) -> str:
    _furnish(cluster)
    application = cluster.conninfo(APPLICATION, DATABASE)
    _migrate(cluster.conninfo(OWNER, DATABASE), APPLICATION)
    return application


def _external(url: str, owner_url: str) -> str:
    """With one URL whose role owns the tables, the application gets a lesser role of its own."""
    application = _keywords("DATABASE_URL", url)
    with connect(application) as given:
        role, name = given.info.user, given.info.dbname
        application = make_conninfo(application, user=role, dbname=name)
        if owner_url:
            _migrate(_keywords("AARAMSE_OWNER_DATABASE_URL", owner_url), role)
        elif _is_privileged(given) or _schema_version(given) != schema_version():
            _require_owner(given)
            derived = hmac.digest(environment.secret_key().encode(), b"database", "sha512").hex()
            # Each secret has its own role, so that a command run with another cannot lock a service out.
            role, password = f"{name[:40]}_app_{derived[:8]}", derived[64:]
            try:
                given.execute("SELECT pg_advisory_lock(%s)", [_SETUP_LOCK])
                _ensure_role(given, role, password)
                given.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK])
            except psycopg.errors.InsufficientPrivilege:
                raise Invalid(
                    "The service needs two roles, and DATABASE_URL's may not create the second. Give it CREATEROLE, "
                    "or put the tables' owner in AARAMSE_OWNER_DATABASE_URL and a plain role in DATABASE_URL."
                ) from None
            _migrate(application, role)
            application = make_conninfo(application, user=role, password=password)
    with connect(application) as connection:
        if _is_privileged(connection):
            raise Invalid(
                f"The application's role {role} must not own the tables, nor bypass row-level security."
            )
    return application


def _require_owner(connection: psycopg.Connection) -> None:
    """A plain role, with no owner's URL beside it, has met a schema that is not this release's."""
    [(has_tables, may_create)] = connection.execute(
        "SELECT to_regclass('ledger_entry') IS NOT NULL, has_database_privilege(current_database(), 'CREATE')"
    )
    if not _is_privileged(connection) and (has_tables or not may_create):
        raise Unavailable(
            "The database's schema is not this release's, and DATABASE_URL's role may not change it. "
            "Run `aaramse migrate` with AARAMSE_OWNER_DATABASE_URL or, if a newer release has, upgrade this machine."
        )


def _keywords(name: str, url: str) -> str:
    """The keyword form: given a URI, the PGMQ transport falls back to port 5432 in silence."""
    try:
        return make_conninfo("", **conninfo_to_dict(url))
    except psycopg.ProgrammingError:
        raise Invalid(
            f"{name} is not a Postgres URL, such as postgres://user:password@host/database."
        ) from None


def connect(conninfo: str) -> psycopg.Connection:
    try:
        return psycopg.connect(conninfo, autocommit=True, connect_timeout=10)
    except psycopg.OperationalError as error:
        raise Unavailable(f"The database cannot be reached: {str(error).splitlines()[0]}") from None


def _is_privileged(connection: psycopg.Connection) -> bool:
    return connection.execute(_IS_PRIVILEGED).fetchone() == (True,)


def _ensure_role(connection: psycopg.Connection, role: str, password: str | None = None) -> None:
    if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount:
        hashed = password and connection.pgconn.encrypt_password(password.encode(), role.encode()).decode()
        connection.execute(sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(sql.Identifier(role), hashed))


def schema_version() -> str:
    """Names this release's migrations without starting Django, so that a command on a ready database is quick."""
    from importlib.metadata import version

    home = Path(__file__).resolve().parents[2]
    packages = ("ledger", "gateway", "reports", "supervisors")
    files = sorted(
        path.relative_to(home).as_posix()
        for name in packages
        for path in (home / name).rglob("migrations/0*.py")
    )
    return hashlib.sha256(repr([files, version("django"), version("django-allauth")]).encode()).hexdigest()[
        :16
    ]


def _schema_version(connection: psycopg.Connection, role: str | None = None) -> str | None:
    row = connection.execute(NOTED_SCHEMA, [role or connection.info.user]).fetchone()
    return row[0] if row else None


def _migrate(owner: str, role: str) -> None:
    with connect(owner) as connection:
        connection.execute("SELECT pg_advisory_lock(%s)", [_SETUP_LOCK])
        if _schema_version(connection, role) == schema_version():
            return
        # In a process of its own, so that this one never holds the owner's connection.
        migrated = subprocess.run(
            [sys.executable, "-P", "-m", "aaramse.services.migrate", role],
            env=os.environ | {environment.CONNINFO: owner},
            capture_output=True,
            text=True,
        )
    if migrated.returncode == NEWER_SCHEMA:
        raise Unavailable(
            f"A newer release has migrated this database ({migrated.stdout.strip()}). Upgrade this machine."
        )
    if migrated.returncode:
        raise Unavailable(f"Migration failed: {' '.join(migrated.stderr.strip().splitlines()[-3:])}")
