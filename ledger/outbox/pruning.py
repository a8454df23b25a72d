"""Deletes old notifications. A reply's or a report's deliveries are its history, and stay."""

from datetime import timedelta

from ledger import clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.outbox import topics
from ledger.outbox.models import Attempt, Delivery

KEPT_FOR = timedelta(days=90)
_AT_ONCE = 1000


def prune(firm: Firm) -> None:
    before = clock.now() - KEPT_FOR
    old = Delivery.objects.filter(
        firm=firm, topic__in=topics.pruned(), created_at__lt=before, ended_at__lt=before
    )
    while True:
        with firm_scope(firm):
            # It waits for no row, so it needs no head lock. One that is being replayed is left alone.
            ids = list(old.select_for_update(skip_locked=True).values_list("id", flat=True)[:_AT_ONCE])
            Attempt.objects.filter(delivery__in=ids).delete()
            Delivery.objects.filter(id__in=ids).delete()
        if len(ids) < _AT_ONCE:
            return
