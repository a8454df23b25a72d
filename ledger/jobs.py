"""Durable background work. A job's row is inserted with the change that needs it, and its id sent on commit."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from celery import current_app
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ledger import leases
from ledger.access.models import Firm
from ledger.access.scope import across_firms, firm_scope
from ledger.models import Job
from ledger.problems import Problem
from ledger.proofs import seals
from ledger.queues import Queue

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
_BROKER_REST_S = 5


@dataclass(frozen=True)
class Kind:
    name: str
    # Runs outside any transaction, and calls `finish` in the one that commits its work.
    run: Callable[[Job], None]
    # For work that must never run twice: settles a job whose worker died or crashed, also by calling `finish`.
    # Without it, such a job is run again.
    settle: Callable[[Job], None] | None = None
    queue: Queue = Queue.UPKEEP


class LeaseLost(Exception):
    """Someone else has taken the job over, so this worker's result must not commit."""


_kinds: dict[str, Kind] = {}


def register(kind: Kind) -> Kind:
    _kinds[kind.name] = kind
    return kind


def submit(
    firm: Firm,
    kind: Kind,
    actor: str,
    arguments: Mapping[str, Any],
    texts: Mapping[str, str] | None = None,
    job_id: UUID | None = None,
) -> Job:
    with firm_scope(firm):
        job = Job.objects.create(
            id=job_id or uuid4(),
            firm=firm,
            kind=kind.name,
            actor=actor,
            arguments=arguments,
            body=seals.pack(texts) if texts else None,
            created_at=timezone.now(),
            due_at=_lease_end(),
        )
        transaction.on_commit(partial(_send, firm.id, job.id, kind.queue))
    return job


def texts_of(job: Job) -> dict[str, str]:
    return seals.unpack(bytes(job.body)) if job.body else {}


def report_progress(job: Job, **progress: object) -> None:
    with firm_scope(job.firm_id):
        if not _held(job).update(progress=progress, due_at=_lease_end()):
            raise LeaseLost


def finish(job: Job, result: Mapping[str, Any], status: Job.Status = Job.Status.DONE) -> None:
    with firm_scope(job.firm_id):
        if not _held(job).update(status=status, result=result, body=None, ended_at=timezone.now()):
            raise LeaseLost


def fail(job: Job, problem: Problem) -> None:
    finish(job, {"error": problem.as_json()}, Job.Status.ERROR)


def postpone(job: Job) -> None:
    """Hands a job back to the sweep, and does not count the attempt. The caller must bound how often."""
    with firm_scope(job.firm_id):
        _held(job).update(status=Job.Status.QUEUED, attempts=F("attempts") - 1, due_at=_lease_end())


def cancel(job: Job, problem: Problem) -> None:
    """Ends a job from outside. A worker that holds it can then commit nothing."""
    ended = {"status": Job.Status.ERROR, "result": {"error": problem.as_json()}, "ended_at": timezone.now()}
    with firm_scope(job.firm_id):
        Job.objects.filter(id=job.id, ended_at=None).update(body=None, **ended)


def run(firm_id: UUID | str, job_id: UUID | str) -> None:
    """Safe to call any number of times: one conditional UPDATE decides who does the work."""
    with firm_scope(firm_id):
        rows = Job.objects.filter(id=job_id)
        claim = {"status": Job.Status.RUNNING, "attempts": F("attempts") + 1, "due_at": _lease_end()}
        lapsed = rows.filter(leases.lapsed("due_at", timezone.now(), _lease()), status=Job.Status.RUNNING)
        if not (rows.filter(status=Job.Status.QUEUED).update(**claim) or lapsed.update(**claim)):
            return
        job = rows.select_related("firm").get()
    with suppress(LeaseLost), _heartbeat(job):
        try:
            _work(job)
        except Problem as problem:
            fail(job, problem)
    # Any other exception leaves the job running. Its lease then lapses, and the sweep brings it back here.


def _work(job: Job) -> None:
    kind = _kinds[job.kind]
    if job.attempts > MAX_ATTEMPTS * (2 if kind.settle else 1):
        raise Problem(
            f"The job stopped unfinished {job.attempts - 1} times. See the service's log.", code="crashed"
        )
    if job.attempts > 1 and kind.settle:
        kind.settle(job)
    else:
        kind.run(job)


def sweep() -> None:
    """Sends again each job whose message was lost, or whose worker has stopped renewing its lease."""
    now = timezone.now()
    for firm_id, job_id in across_firms("aaramse_due_jobs", now, leases.horizon(now, _lease())):
        with firm_scope(firm_id):
            # Postponed, so that a long queue is not filled with copies.
            Job.objects.filter(id=job_id, status=Job.Status.QUEUED).update(due_at=_lease_end())
            kinds = list(Job.objects.filter(id=job_id).values_list("kind", flat=True))
        for kind in kinds:
            _send.now(firm_id, job_id, queue_of(kind))


def queue_of(kind: str) -> Queue:
    return _kinds[kind].queue if kind in _kinds else Queue.UPKEEP


class _Sender:
    """A send to a broker that is down takes seconds, and its request holds a database connection meanwhile.

    So after a failure the sweep is left to send, and one request at a time finds out whether the broker is back.
    """

    def __init__(self) -> None:
        self._failed_at: float | None = None
        self._probing = threading.Lock()

    def __call__(self, firm_id: UUID, job_id: UUID, queue: Queue) -> None:
        if (failed_at := self._failed_at) is None:
            self.now(firm_id, job_id, queue)
        elif time.monotonic() - failed_at > _BROKER_REST_S and self._probing.acquire(blocking=False):
            try:
                self.now(firm_id, job_id, queue)
            finally:
                self._probing.release()

    def now(self, firm_id: UUID, job_id: UUID, queue: Queue) -> None:
        try:
            current_app.send_task(
                "ledger.tasks.run_job", [str(firm_id), str(job_id)], queue=queue.value, retry=False
            )
        except Exception as error:  # noqa: BLE001 - each transport has its own errors, and the sweep sends it later.
            logger.warning("Job %s waits for the broker: %s", job_id, type(error).__name__)
            self._failed_at = time.monotonic()
        else:
            self._failed_at = None


_send = _Sender()


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(id=job.id, status=Job.Status.RUNNING, attempts=job.attempts)


def _lease() -> timedelta:
    return timedelta(seconds=settings.JOB_LEASE_S)


def _lease_end() -> datetime:
    return timezone.now() + _lease()


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        while not done.wait(settings.JOB_LEASE_S / 4):
            with suppress(DatabaseError), firm_scope(job.firm_id):
                _held(job).update(due_at=_lease_end())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
