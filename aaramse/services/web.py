"""The web part: gunicorn, on a socket that is already listening."""

import os
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from aaramse import environment
from gateway import llm


def _options(listener: int) -> dict[str, object]:
    return {
        "bind": f"fd://{listener}",
        # A turn spends seconds waiting on a model, so threads far outnumber cores.
        "worker_class": "gthread",
        "workers": environment.read_number("AARAMSE_WEB_WORKERS", 2),
        "threads": environment.read_number("AARAMSE_WEB_THREADS", 512),
        "worker_connections": 2000,
        # Longer than clients and proxies keep an idle connection, or a request can meet it as it closes.
        "keepalive": 75,
        "preload_app": True,
        "graceful_timeout": settings.STOP_WITHIN_S,
        "timeout": 120,
        "loglevel": "warning",
        "control_socket_disable": True,
    }


def run(listener: int) -> None:
    options = _options(listener)

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            # Once, before the fork and before the first request.
            llm.load()
            get_resolver().check()
            return get_wsgi_application()

    master = os.getpid()
    try:
        Server().run()
    except SystemExit as ended:
        if os.getpid() != master:
            # A forked worker must not unwind into the command's clean-up, which may stop the database.
            os._exit(ended.code if isinstance(ended.code, int) else 0)
        raise
