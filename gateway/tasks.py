"""Celery's entry points."""

import logging
import threading

from celery import shared_task

from gateway.deployments import certificate_summaries, deployments
from gateway.engine.certificates import WARN_WITHIN
from gateway.ingestion.tally import completeness_of
from ledger import clock
from ledger.access.scope import across_firms, load_firm

logger = logging.getLogger(__name__)

_tallying = threading.Lock()


@shared_task
def tally_completeness() -> None:
    """Keeps each firm's sum close to its log, so that no person's request has much to read."""
    # The first pass over a long log may outlast the interval.
    if not _tallying.acquire(blocking=False):
        return
    try:
        for (firm_id,) in across_firms("aaramse_untallied_firms"):
            try:
                completeness_of(load_firm(firm_id))
            except Exception:  # One firm's damaged log must not hold up the others.
                logger.exception("The completeness of firm %s could not be added up", firm_id)
    finally:
        _tallying.release()


@shared_task
def warn_of_expiry() -> None:
    now = clock.now()
    for (firm_id,) in across_firms("aaramse_lapsing_firms", now, now + WARN_WITHIN):
        firm = load_firm(firm_id)
        for deployment in deployments(firm):
            if ends := [
                held["expires_at"] for held in certificate_summaries(deployment) if held["expires_soon"]
            ]:
                name = f"{firm.slug}/{deployment.assistant.slug}"
                logger.warning(
                    "The certificates of %s expire at %s: run `aaramse certify %s`", name, min(ends), name
                )
