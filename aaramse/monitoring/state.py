"""The metrics that are read from the database at each scrape, and so are the same on every machine."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import psycopg
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from aaramse.monitoring.probes import prompt_connection
from ledger.jobs import queue_of
from ledger.models import Job
from ledger.queues import Queue
from ledger.signer_seat import IS_TAKEN


class State(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            with prompt_connection() as database:
                found = [*_logs(database), *_jobs(database), *_deliveries(database)]
        except psycopg.Error:
            found = []
        yield _gauge("database_up", "Whether the database answered this scrape.", bool(found))
        yield from found


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"aaramse_{name}", meaning, value)


def _age(time: datetime | None) -> float:
    return max(0, (timezone.now() - time).total_seconds()) if time else 0


def _logs(database: psycopg.Connection[Any]) -> Iterator[Metric]:
    [(logs, entries, refused, failed, unsigned_since, checked_at)] = database.execute(
        "SELECT * FROM aaramse_log_health()"
    )
    [(is_signing,)] = database.execute(IS_TAKEN)
    yield _gauge("logs", "Logs, one for each firm.", logs)
    yield _gauge("entries", "Entries in all logs.", entries)
    yield _gauge("logs_refused", "Logs that the signer refuses.", refused)
    yield _gauge("logs_failing", "Logs whose last full verification failed.", failed)
    yield _gauge("signer_up", "Whether a signer is running.", is_signing)
    yield _gauge("unsigned_seconds", "Age of the oldest entry with no checkpoint.", _age(unsigned_since))
    yield _gauge("unverified_seconds", "Longest time for which a log has not been checked.", _age(checked_at))


def _jobs(database: psycopg.Connection[Any]) -> Iterator[Metric]:
    rows = database.execute("SELECT * FROM aaramse_unfinished_jobs()").fetchall()
    counts = GaugeMetricFamily("aaramse_jobs", "Unfinished jobs.", labels=["queue", "status"])
    ages = GaugeMetricFamily("aaramse_oldest_job_seconds", "Age of the oldest.", labels=["queue", "status"])
    for queue in Queue:
        for status in (Job.Status.QUEUED, Job.Status.RUNNING):
            found = [(n, since) for kind, at, n, since in rows if (queue_of(kind), at) == (queue, status)]
            counts.add_metric([queue.label, status.value], sum(n for n, _ in found))
            ages.add_metric([queue.label, status.value], max((_age(since) for _, since in found), default=0))
    yield counts
    yield ages


def _deliveries(database: psycopg.Connection[Any]) -> Iterator[Metric]:
    [(count, due_at)] = database.execute("SELECT * FROM aaramse_unfinished_deliveries()")
    yield _gauge("deliveries", "Mail and webhooks not yet delivered or given up.", count)
    yield _gauge("delivery_overdue_seconds", "How long the most overdue attempt has waited.", _age(due_at))
