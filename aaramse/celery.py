"""The Celery app. Its broker is the service's own Postgres, unless AARAMSE_BROKER_URL names another."""

import os
from collections.abc import Collection

from celery import Celery

from ledger.queues import Queue

# Django's checks import every view, which a worker and beat never use. The web part runs them.
os.environ["CELERY_SKIP_CHECKS"] = "1"

app = Celery("aaramse")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Web threads send through `current_app`, which is otherwise set for the importing thread alone.
app.set_default()


def poll_for(queues: Collection[Queue]) -> None:
    """PGMQ is polled, which is most of what an idle service costs. So only turns are looked for often."""
    if app.conf.broker_url != "pgmq://":
        return
    every_ms = 50 if Queue.TURNS in queues else 250
    if len(queues) == 1:
        # Postgres does the waiting, which is cheaper than asking again.
        polling = {"wait_time_seconds": 1, "poll_interval_ms": every_ms, "polling_interval": 0.01}
    else:
        # A wait on one queue would hold up the others.
        polling = {"wait_time_seconds": 0, "polling_interval": every_ms / 1000}
    app.conf.broker_transport_options.update(polling)
