"""The ingestion rows' baseline: Django REST framework validating events and writing them as plain rows.

It has no middleware and no authentication, so it is as fast as the framework allows.
`python -m aaramse.benchmark.plain SOCKET` serves it, on a database beside the service's own.
"""

import sys
from typing import Any

import django
import psycopg
from django.conf import settings
from gunicorn.app.base import BaseApplication

from aaramse import environment
from aaramse.services.postgres import SUPERUSER, Cluster

_DATABASE = "plain"
urlpatterns: list[Any] = []


def _application(cluster: Cluster) -> Any:
    with psycopg.connect(cluster.conninfo(SUPERUSER, "postgres"), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {_DATABASE}")
    where = {"NAME": _DATABASE, "USER": SUPERUSER, "HOST": str(cluster.socket_folder), "PORT": 5432}
    settings.configure(
        DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "CONN_MAX_AGE": None, **where}},
        ROOT_URLCONF=__name__,
        ALLOWED_HOSTS=["127.0.0.1"],
        TIME_ZONE="UTC",
        USE_I18N=False,
        REST_FRAMEWORK={"UNAUTHENTICATED_USER": None, "DEFAULT_AUTHENTICATION_CLASSES": []},
    )
    django.setup()
    from django.core.wsgi import get_wsgi_application
    from django.db import connection, models
    from django.urls import path
    from rest_framework import serializers
    from rest_framework.decorators import api_view
    from rest_framework.request import Request
    from rest_framework.response import Response

    texts = "id", "query", "response", "conversation_id", "customer_ref", "model", "product", "channel"
    row: Any = type(
        "Row",
        (models.Model,),
        {
            "__module__": __name__,
            "Meta": type("Meta", (), {"app_label": "plain"}),
            "number": models.BigAutoField(primary_key=True),
            "occurred_at": models.DateTimeField(),
            "vulnerable": models.BooleanField(null=True),
            "rewritten": models.TextField(blank=True),
            **{name: models.TextField() for name in texts},
        },
    )

    class Event(serializers.ModelSerializer):  # type: ignore[type-arg]
        class Meta:
            model = row
            fields = "__all__"

    @api_view(["POST"])
    def events(request: Request) -> Response:
        sent: Any = request.data
        if "events" not in sent:
            one = Event(data=sent)
            one.is_valid(raise_exception=True)
            return Response({"status": "recorded", "index": one.save().number}, status=201)
        many = Event(data=sent["events"], many=True)
        many.is_valid(raise_exception=True)
        rows = row.objects.bulk_create(row(**fields) for fields in many.validated_data)
        return Response({"results": [{"status": "recorded", "index": r.number} for r in rows]}, status=207)

    urlpatterns.append(path("v1/events", events))
    with connection.schema_editor() as editor:
        editor.create_model(row)
    connection.close()
    return get_wsgi_application()


def main(listener: str) -> None:
    application = _application(Cluster(environment.data_dir()))
    options = {
        "bind": f"fd://{listener}",
        "worker_class": "gthread",
        "workers": environment.read_number("AARAMSE_WEB_WORKERS", 2),
        "threads": 8,
        "keepalive": 75,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            return application

    Server().run()


if __name__ == "__main__":
    main(sys.argv[1])
