"""The Celery app. Its broker is the service's own Postgres, unless AARAMSE_BROKER_URL names another."""

from celery import Celery

app = Celery("aaramse")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Web threads send through `current_app`, which is otherwise set for the importing thread alone.
app.set_default()
