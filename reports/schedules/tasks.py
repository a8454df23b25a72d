from celery import shared_task

from ledger import clock
from ledger.access.scope import across_firms, load_firm
from reports.schedules import running


@shared_task
def run_due() -> None:
    """A task for each firm that has something to do, so that one firm's failure delays no other."""
    for (firm_id,) in across_firms("aaramse_reporting_firms", clock.now()):
        run_firm.apply_async((str(firm_id),), expires=60)


@shared_task
def run_firm(firm_id: str) -> None:
    running.run_due(load_firm(firm_id))
