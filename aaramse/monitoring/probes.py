"""Liveness and readiness. Both are open, so they say nothing about any firm."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import psycopg
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from aaramse.services.database import NOTED_SCHEMA, schema_version
from ledger.problems import Unavailable
from ledger.rest.errors import respond

_WAIT_S = 2
_own_schema = cache(schema_version)


@contextmanager
def prompt_connection() -> Iterator[psycopg.Connection[Any]]:
    """A request waits ten seconds for a connection, which is longer than a prober waits for its answer."""
    pool = connection.pool  # type: ignore[attr-defined]
    pool.open()
    with pool.connection(timeout=_WAIT_S) as found:
        yield found


def live(request: HttpRequest) -> HttpResponse:
    """Restarting a web process would not bring a database back, so this asks nothing of it."""
    return JsonResponse({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    """Whether a turn could be recorded. That needs no broker, worker or signer, so they are left to the metrics."""
    try:
        with prompt_connection() as database:
            [(read_only,)] = database.execute("SHOW transaction_read_only")
            noted = database.execute(NOTED_SCHEMA, [database.info.user]).fetchone()
    except psycopg.Error:
        return respond(Unavailable("The database is not available.", code="database_unavailable"))
    if read_only == "on":
        return respond(Unavailable("The database takes no writes.", code="database_read_only"))
    if noted != (_own_schema(),):
        return respond(Unavailable("The database's schema is not this release's.", code="schema_differs"))
    return JsonResponse({"status": "ok"})
