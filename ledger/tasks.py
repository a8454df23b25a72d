"""Celery's entry points. A message carries ids only."""

from celery import shared_task
from django.conf import settings

from ledger import jobs
from ledger.access.scope import firm_ids, load_firm
from ledger.queues import Queue
from ledger.timestamps import stamp
from ledger.verification import verify_when_due


@shared_task
def run_job(firm_id: str, job_id: str) -> None:
    jobs.run(firm_id, job_id)


@shared_task
def sweep_jobs() -> None:
    jobs.sweep()


@shared_task
def verify_logs() -> None:
    """One message for each firm, so that a long or damaged log holds up no other."""
    for firm_id in firm_ids():
        verify_log.apply_async((str(firm_id),), expires=settings.VERIFY_EVERY_S)


@shared_task(queue=Queue.BULK.value)
def verify_log(firm_id: str) -> None:
    verify_when_due(load_firm(firm_id))


@shared_task
def stamp_logs() -> None:
    for firm_id in firm_ids() if settings.TSA_URL else ():
        stamp_log.apply_async((str(firm_id),), expires=settings.TSA_EVERY_S)


@shared_task
def stamp_log(firm_id: str) -> None:
    stamp(load_firm(firm_id))
