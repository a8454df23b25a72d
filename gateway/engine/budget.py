"""The one counter that every model call of a turn passes through."""

import time
from collections.abc import Callable
from dataclasses import replace

from gateway.engine.codes import Reason
from gateway.engine.judge import visible_text
from gateway.engine.model import Model, ModelError, Purpose, Reply, Request


class Spent(Exception):
    """The turn has no calls or no time left."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class Meter:
    def __init__(
        self,
        limit: int,
        deadline_s: float,
        on_call: Callable[[int], None] | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`on_call` hears the running count before each call is sent."""
        self.limit = limit
        self.calls: list[Purpose] = []
        self._deadline_s = deadline_s
        self._on_call = on_call
        self._clock = clock
        self._started = clock()

    @property
    def calls_left(self) -> int:
        return self.limit - len(self.calls)

    @property
    def elapsed_s(self) -> float:
        return self._clock() - self._started

    @property
    def seconds_left(self) -> float:
        return self._deadline_s - self.elapsed_s

    def charge(self, request: Request) -> Request:
        """Counts a call before it is sent, so that one which fails is counted too."""
        if self.calls_left <= 0:
            raise Spent(Reason.BUDGET_EXHAUSTED)
        if (seconds := self.seconds_left) <= 0:
            raise Spent(Reason.DEADLINE_PASSED)
        self.calls.append(request.purpose)
        if self._on_call:
            self._on_call(len(self.calls))
        return replace(request, timeout_s=seconds)

    def call(self, model: Model, request: Request) -> Reply:
        return usable(model.complete(self.charge(request)))


def usable(reply: Reply) -> Reply:
    """A reply with nothing in it is an error: it neither answers nor refuses."""
    if (
        visible_text(reply.text)
        or reply.refusal
        or reply.tool_calls
        or reply.finish_reason == "content_filter"
    ):
        return reply
    raise ModelError(f"the model's reply was empty (finish reason: {reply.finish_reason})")
