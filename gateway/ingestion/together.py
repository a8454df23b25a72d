"""Group commit: the requests of one key that meet in a web process are judged and recorded as one batch.

They would only queue for the firm's head. This way they share the lock, the round trips and the fsync, and the
thread that holds the lock does not compete with its own kind for the interpreter. Nobody waits for a group to
fill, and nobody is answered before the commit.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from uuid import UUID

from django.db import InterfaceError, OperationalError

from gateway.ingestion.events import Event, Receipt, ingest
from ledger.access.models import Key

# A group's limit, in characters. An event counts for 1,000 besides its text.
MAX_WEIGHT = 2_000_000
# After this long a request stops waiting for its turn, as the one in front may be stuck on a dead connection.
PATIENCE_S = 10.0


@dataclass(eq=False)
class _Request:
    events: Sequence[Event]
    woken: threading.Event = field(default_factory=threading.Event)
    is_taken: bool = False
    # None if its group failed in a way that may have been another request's fault.
    outcome: list[Receipt] | Exception | None = None

    @property
    def weight(self) -> int:
        return sum(1000 + len(e.query) + len(e.response) + len(e.rewritten) for e in self.events)


_lock = threading.Lock()
# For each key, the requests that no group has finished with. The first one leads.
_queues: dict[UUID, list[_Request]] = {}


def ingest_together(key: Key, events: Sequence[Event], route: str) -> list[Receipt]:
    """As `ingest`. Call it outside any transaction, since another thread may do the work."""
    mine = _Request(events)
    with _lock:
        queue = _queues.setdefault(key.id, [])
        queue.append(mine)
        if len(queue) == 1:
            mine.woken.set()
    mine.woken.wait(PATIENCE_S)
    with _lock:
        if follows := mine.is_taken:
            group = []
        elif queue[0] is mine:
            group = _take_group(queue)
        else:
            group = []
            queue.remove(mine)
            _forget(key, queue)
    if follows:
        mine.woken.wait()
    elif group:
        try:
            _record(key, group, route)
        finally:
            _hand_on(key, queue, group)
    if isinstance(mine.outcome, Exception):
        raise mine.outcome
    return ingest(key.assistant, key.actor, events, route) if mine.outcome is None else mine.outcome


def _take_group(queue: list[_Request]) -> list[_Request]:
    totals = accumulate(request.weight for request in queue)
    group = queue[: max(1, sum(total <= MAX_WEIGHT for total in totals))]
    for request in group:
        request.is_taken = True
    return group


def _record(key: Key, group: list[_Request], route: str) -> None:
    try:
        receipts = iter(ingest(key.assistant, key.actor, [e for one in group for e in one.events], route))
    except Exception as error:  # noqa: BLE001 (each request raises it, or meets it again alone)
        if len(group) == 1 or isinstance(error, InterfaceError | OperationalError):
            for request in group:
                request.outcome = error
    else:
        for request in group:
            request.outcome = list(islice(receipts, len(request.events)))


def _hand_on(key: Key, queue: list[_Request], group: list[_Request]) -> None:
    with _lock:
        del queue[: len(group)]
        for request in [*group, *queue[:1]]:
            request.woken.set()
        if not queue:
            _forget(key, queue)


def _forget(key: Key, queue: list[_Request]) -> None:
    """Later requests start another queue."""
    if _queues.get(key.id) is queue:
        del _queues[key.id]
