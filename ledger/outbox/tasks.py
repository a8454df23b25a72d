"""Celery's entry points. Each endpoint has a lane of its own, so a slow one delays no other."""

from celery import shared_task

from ledger import clock, leases
from ledger.access.scope import across_firms, load_firm
from ledger.outbox import pruning, sending, topics

# As long as beat's interval: a lane gives its thread back, and the next round carries on.
LANE_S = 5


@shared_task
def send_due() -> None:
    now = clock.now()
    for firm_id, webhook_id in across_firms("aaramse_due_lanes", now, leases.horizon(now, sending.HELD_FOR)):
        send_lane.apply_async((str(firm_id), webhook_id and str(webhook_id)), expires=6 * LANE_S)


@shared_task
def send_lane(firm_id: str, webhook_id: str | None) -> None:
    sending.send_lane(firm_id, webhook_id, LANE_S)


@shared_task
def prune_everywhere() -> None:
    before = clock.now() - pruning.KEPT_FOR
    for (firm_id,) in across_firms("aaramse_prunable_firms", list(topics.pruned()), before):
        pruning.prune(load_firm(firm_id))
