"""What the fault suite found in the wiring."""

from datetime import timedelta

import psycopg
import pytest
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import IntegrityError, InterfaceError, OperationalError, connection

from aaramse.beat import Scheduler
from aaramse.celery import app
from aaramse.services.database import DATABASE
from aaramse.services.postgres import SUPERUSER, Cluster


def test_beat_carries_on_after_the_clock_steps_back(monkeypatch):
    now, sent = [app.now()], []
    monkeypatch.setattr(app, "now", lambda: now[0])
    scheduler = Scheduler(app, lazy=True)
    scheduler.producer = None
    scheduler.apply_entry = lambda entry, producer: sent.append(entry.name)
    scheduler.add(name="sweep", task="sweep", schedule=timedelta(seconds=3))

    for seconds in (0, 4, -7200, 1, 3):
        now[0] += timedelta(seconds=seconds)
        scheduler.tick()

    assert sent == ["sweep", "sweep"]


def test_the_first_query_after_a_restart_gets_past_a_pool_of_dead_connections(database):
    connection.ensure_connection()
    connection.close()
    held = [connection.pool.getconn() for _ in range(12)]
    with psycopg.connect(Cluster(settings.DATA_DIR).conninfo(SUPERUSER, DATABASE)) as admin:
        for each in held:
            pid = each.info.backend_pid
            connection.pool.putconn(each)
            admin.execute("SELECT pg_terminate_backend(%s, 60000)", [pid])

    # Each checkout goes to the back of the pool, so this many meet every connection in it.
    for _ in range(connection.pool.max_size):
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
            assert cursor.fetchone() == (1,)
        connection.close()


def test_postgres_is_told_to_end_the_transaction_of_a_machine_that_vanished(database):
    with connection.cursor() as cursor:
        cursor.execute("SHOW idle_in_transaction_session_timeout")
        assert cursor.fetchone() == ("30s",)


@pytest.mark.parametrize(
    ("error", "status"), [(OperationalError, 503), (InterfaceError, 503), (IntegrityError, 500)]
)
def test_a_page_whose_session_cannot_be_read_is_an_outage(cast, monkeypatch, error, status):
    def fail(_):
        raise error

    browser = cast.browser("officer")
    browser.raise_request_exception = False
    monkeypatch.setattr(SessionStore, "load", fail)

    response = browser.get(f"/firms/{cast.slug}/today")

    assert (response.status_code, "database is not available" in response.text) == (status, status == 503)
