"""Celery's entry points."""

import logging
import threading

from celery import shared_task

from gateway.ingestion.tally import completeness_of
from ledger.access.scope import firm_ids, load_firm

logger = logging.getLogger(__name__)

_tallying = threading.Lock()


@shared_task
def tally_completeness() -> None:
    """Keeps each firm's sum close to its log, so that no person's request has much to read."""
    # The first pass over a long log may outlast the interval.
    if not _tallying.acquire(blocking=False):
        return
    try:
        for firm_id in firm_ids():
            try:
                completeness_of(load_firm(firm_id))
            except Exception:  # One firm's damaged log must not hold up the others.
                logger.exception("The completeness of firm %s could not be added up", firm_id)
    finally:
        _tallying.release()
