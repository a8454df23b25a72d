from celery import shared_task

from ledger.access.scope import firm_ids, load_firm
from ledger.erasure.retention import expire
from ledger.queues import Queue


@shared_task
def expire_everywhere() -> None:
    """A task for each firm, so that one firm's failure delays no other."""
    for firm_id in firm_ids():
        expire_firm.delay(str(firm_id))


@shared_task(queue=Queue.BULK.value)
def expire_firm(firm_id: str) -> None:
    expire(load_firm(firm_id))
