"""Caps each firm's waiting turns, so that one slow model cannot take every thread of a web process."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.conf import settings

from ledger.access.models import Firm
from ledger.problems import Problem

_lock = threading.Lock()
_waiting: Counter[UUID] = Counter()


class Busy(Problem):
    status, code = 429, "too_many_turns"

    def __init__(self, message: str, *, wait: int, code: str | None = None) -> None:
        super().__init__(message, code=code)
        # Seconds, for `Retry-After`.
        self.wait = wait


def check(count: int) -> None:
    if count >= settings.MAX_WAITING_TURNS:
        raise Busy(f"{count} of this firm's turns are already waiting on a model. Try again.", wait=1)


@contextmanager
def place(firm: Firm) -> Iterator[None]:
    with _lock:
        check(_waiting[firm.id])
        _waiting[firm.id] += 1
    try:
        yield
    finally:
        with _lock:
            _waiting[firm.id] -= 1
