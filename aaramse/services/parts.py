"""The entry point of each process that `serve` runs: `python -m aaramse.services.parts PART LIFELINE [SOCKET]`."""

import os
import signal
import sys
import threading
import warnings
from typing import Any

from aaramse import environment
from aaramse.services.database import start_django


def web(listener: str) -> None:
    from django.core.wsgi import get_wsgi_application
    from django.urls import get_resolver
    from gunicorn.app.base import BaseApplication

    from gateway import llm

    options = {
        "bind": f"fd://{listener}",
        # A turn spends seconds waiting on a model, so threads far outnumber cores.
        "worker_class": "gthread",
        "workers": environment.read_number("AARAMSE_WEB_WORKERS", 2),
        "threads": environment.read_number("AARAMSE_WEB_THREADS", 512),
        "worker_connections": 2000,
        # Longer than clients and proxies keep an idle connection, or a request can meet it as it closes.
        "keepalive": 75,
        "preload_app": True,
        "graceful_timeout": 6,
        "timeout": 120,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            # Once, before the fork and before the first request.
            llm.load()
            get_resolver().check()
            return get_wsgi_application()

    Server().run()


def worker() -> None:
    from aaramse.celery import app
    from gateway import llm

    # Celery warns of root because of pickle, and this worker accepts only JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    llm.load()
    threads = environment.read_number("AARAMSE_WORKER_THREADS", 32)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=threads", f"--concurrency={threads}", *alone])


def beat() -> None:
    from aaramse.celery import app

    # Rows say what is due, so beat needs no memory of its own.
    app.start(["--quiet", "beat", "--scheduler=celery.beat:Scheduler"])


def signer() -> None:
    from ledger import signer

    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    signer.run(stop)


def _stop_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    # The group that this part leads, and never one that it merely belongs to.
    os.killpg(os.getpid(), signal.SIGKILL)


def main(part: str, lifeline: str, *arguments: str) -> None:
    threading.Thread(target=_stop_with_parent, args=[int(lifeline)], daemon=True).start()
    start_django()
    if part == "web":
        web(*arguments)
    else:
        {"worker": worker, "beat": beat, "signer": signer}[part]()


if __name__ == "__main__":
    main(*sys.argv[1:])
