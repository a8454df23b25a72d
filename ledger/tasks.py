"""Celery's entry points. A message carries ids only."""

from datetime import timedelta

from celery import shared_task
from django.conf import settings

from ledger import clock, jobs
from ledger.access.scope import across_firms, load_firm
from ledger.timestamps import stamp
from ledger.verification import verify_when_due

# Logs with nothing new are looked at too, this many a round, the longest unchecked first.
IDLE_LOGS_A_ROUND = 100


@shared_task
def run_job(firm_id: str, job_id: str) -> None:
    jobs.run(firm_id, job_id)


@shared_task
def sweep_jobs() -> None:
    jobs.sweep()


@shared_task
def verify_logs() -> None:
    """One message for each firm, so that a long or damaged log holds up no other."""
    period = timedelta(seconds=settings.FULL_VERIFY_EVERY_S)
    for (firm_id,) in across_firms("aaramse_logs_to_verify", clock.now(), period, IDLE_LOGS_A_ROUND):
        verify_log.apply_async((str(firm_id),), expires=settings.VERIFY_EVERY_S)


@shared_task
def verify_log(firm_id: str) -> None:
    verify_when_due(load_firm(firm_id))


@shared_task
def stamp_logs() -> None:
    for (firm_id,) in across_firms("aaramse_logs_to_stamp") if settings.TSA_URL else ():
        stamp_log.apply_async((str(firm_id),), expires=settings.TSA_EVERY_S)


@shared_task
def stamp_log(firm_id: str) -> None:
    stamp(load_firm(firm_id))
