"""Celery's entry points. A message carries ids only."""

from celery import shared_task

from ledger import jobs


@shared_task
def run_job(firm_id: str, job_id: str) -> None:
    jobs.run(firm_id, job_id)


@shared_task
def sweep_jobs() -> None:
    jobs.sweep()
