"""The web part: gunicorn, on a socket that is already listening."""

import gc
import os
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from aaramse import environment
from aaramse.monitoring import sharing
from gateway import llm


class _Log(Logger):  # type: ignore[misc]
    """Its own handler would print a malformed request, and an exception's message."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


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
        "logger_class": _Log,
        "control_socket_disable": True,
        "child_exit": lambda _, worker: sharing.forget(worker.pid),
    } | _proxies()


def _proxies() -> dict[str, object]:
    """Whose X-Forwarded-Proto is believed. By default it is loopback's."""
    proxies = ["127.0.0.1", "::1", *map(str, settings.TRUSTED_PROXIES)]
    return {"forwarded_allow_ips": ",".join(proxies)} if settings.TRUSTED_PROXIES else {}


def run(listener: int) -> None:
    with sharing.shared_counts() if settings.METRICS_TOKEN else nullcontext():
        _serve(listener)


def _serve(listener: int) -> None:
    options = _options(listener)

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            # Once, before the fork and before the first request.
            llm.load()
            get_resolver().check()
            application = get_wsgi_application()
            # The collector need never look at all that again, nor at a batch's events while they are in use.
            gc.freeze()
            gc.set_threshold(20_000)
            return application

    master = os.getpid()
    try:
        Server().run()
    except SystemExit as ended:
        if os.getpid() != master:
            # A forked worker must not unwind into the command's clean-up, which may stop the database.
            os._exit(ended.code if isinstance(ended.code, int) else 0)
        raise
