from celery import shared_task

from ledger.access.scope import across_firms, load_firm
from ledger.erasure.retention import expire


@shared_task
def expire_everywhere() -> None:
    """A task for each firm, so that one firm's failure delays no other."""
    for (firm_id,) in across_firms("aaramse_expiring_firms"):
        expire_firm.delay(str(firm_id))


@shared_task
def expire_firm(firm_id: str) -> None:
    expire(load_firm(firm_id))
