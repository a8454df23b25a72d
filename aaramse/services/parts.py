"""The service's parts. `aaramse run` calls one; `serve` starts each as `python -m aaramse.services.parts`."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Collection

from aaramse import environment
from aaramse.logs import catch_strays
from aaramse.services.database import start_django
from ledger.queues import Queue

# Bulk work is bound by the processor and by memory, so more threads would only slow each other.
_THREADS = {Queue.TURNS: 32, Queue.BULK: 8, Queue.UPKEEP: 32}


def web(listener: int) -> None:
    from aaramse.services import web

    web.run(listener)


def worker(queues: Collection[Queue]) -> None:
    from aaramse.celery import app, poll_for

    # Celery warns of root because of pickle, and this worker accepts only JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    if Queue.TURNS in queues:
        from gateway import llm

        # Any other worker loads it if ever it calls a model.
        llm.load()
    poll_for(queues)
    threads = environment.read_number("AARAMSE_WORKER_THREADS", max(_THREADS[queue] for queue in queues))
    pool = ["--pool=threads", f"--concurrency={threads}", f"--queues={','.join(queues)}"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", *pool, *alone])


def beat() -> None:
    from aaramse.celery import app

    app.start(["--quiet", "beat", "--scheduler=aaramse.beat:Scheduler"])


def signer() -> None:
    from ledger import signer_seat

    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    signer_seat.run(stop)


def _stop_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    # The group that this part leads, and never one that it merely belongs to.
    os.killpg(os.getpid(), signal.SIGKILL)


def main(part: str, lifeline: str, argument: str = "") -> None:
    """`argument` is the web's listening socket, or a worker's queue."""
    threading.Thread(target=_stop_with_parent, args=[int(lifeline)], daemon=True).start()
    start_django()
    catch_strays()
    if part == "web":
        web(int(argument))
    elif part == "worker":
        worker([Queue[argument.upper()]])
    else:
        {"beat": beat, "signer": signer}[part]()


if __name__ == "__main__":
    main(*sys.argv[1:])
