"""Celery's entry points. A message carries ids only."""

from celery import shared_task

from ledger.access.scope import across_firms, load_firm
from supervisors.tallies.folding import fold

EVERY_S = 60


@shared_task
def fold_everywhere() -> None:
    """One message for each firm, so that a long or damaged log holds up no other."""
    for (firm_id,) in across_firms("aaramse_unfolded_firms"):
        fold_turns.apply_async((str(firm_id),), expires=EVERY_S)


@shared_task
def fold_turns(firm_id: str) -> None:
    fold(load_firm(firm_id))
