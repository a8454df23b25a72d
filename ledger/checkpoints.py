"""Reading what the signer has published. Nothing here needs its key."""

import time

from ledger.access.models import Firm
from ledger.access.scope import firm_scope, release_connection
from ledger.models import Checkpoint, Log
from ledger.problems import Unavailable


def head_of(firm: Firm) -> Log:
    with firm_scope(firm):
        return Log.objects.get(firm=firm)


def latest_checkpoint(firm: Firm) -> Checkpoint | None:
    with firm_scope(firm):
        return Checkpoint.objects.filter(firm=firm).order_by("id").last()


def covering_checkpoint(firm: Firm, timeout_s: float = 15) -> Checkpoint:
    """Waits, outside any transaction, for a checkpoint over everything appended before this call."""
    give_up_at = time.monotonic() + timeout_s
    size = None
    while True:
        with firm_scope(firm):
            head = Log.objects.get(firm=firm)
            checkpoint = latest_checkpoint(firm)
        size = size or head.size
        if head.signer_refusal:
            raise Unavailable(f"The signer refuses this log: {head.signer_refusal}.", code="signer_refuses")
        if checkpoint and checkpoint.size >= size:
            return checkpoint
        if time.monotonic() > give_up_at:
            raise Unavailable(
                "No checkpoint covers the log yet. Is the signer running?", code="no_checkpoint"
            )
        release_connection()
        time.sleep(0.1)
