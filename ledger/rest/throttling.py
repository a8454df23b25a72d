"""Rate limits for each key or token. Each web process counts in its own memory, so a request writes nothing."""

import hashlib
import math
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from ledger.problems import Problem

BURST_S = 5


class TooFast(Problem):
    status, code = 429, "rate_limited"

    def __init__(self, message: str, wait_s: float) -> None:
        # The error handler sends `wait` as Retry-After.
        self.wait = math.ceil(wait_s)
        super().__init__(f"{message} Try again in {self.wait} s.")


class Meter:
    """A token bucket for each caller, kept as the time at which it will be full again."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._lock = threading.Lock()
        # Only callers who have authenticated get here, so there is one number for each credential in use.
        self._full_at: dict[bytes, float] = {}

    def take(self, caller: bytes, count: int, per_second: int) -> float:
        """0 if allowed, else the seconds to wait. A full bucket allows any count, so that none waits for ever."""
        with self._lock:
            now = self._now()
            owed, cost = max(0, self._full_at.get(caller, now) - now), count / per_second
            wait = min(owed, max(0, owed + cost - BURST_S))
            if not wait:
                self._full_at[caller] = now + owed + cost
            return wait


_meters = {"requests": Meter(), "turns": Meter()}


def _charge(request: Request, unit: str, count: int, per_second: int) -> None:
    secret = request.headers.get("Authorization", "").partition(" ")[2].strip()
    if secret and (wait := _meters[unit].take(hashlib.sha256(secret.encode()).digest(), count, per_second)):
        raise TooFast(f"This key or token may send {per_second} {unit} a second.", wait)


def charge_turns(request: Request, count: int) -> None:
    """One request may report many turns, so these have a limit of their own."""
    _charge(request, "turns", count, settings.MAX_TURNS_PER_S)


class PerCredential(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if request.successful_authenticator:
            _charge(request, "requests", 1, settings.MAX_REQUESTS_PER_S)
        return True
