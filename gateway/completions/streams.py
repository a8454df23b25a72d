"""A completion's turn as server-sent events."""

import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from gateway.completions.replies import Served
from gateway.completions.turn import CompletionTurn
from gateway.llm import Piece
from gateway.traces import Trace
from ledger.problems import Problem
from ledger.rest.errors import problem_for

logger = logging.getLogger(__name__)


class Stream:
    """Making one waits for the first thing to send, so that a failure until then is a plain HTTP error."""

    def __init__(self, turn: CompletionTurn) -> None:
        self._turn = turn
        self._steps = map(self._served, steps := turn.take())
        self._stop = steps.close
        self._first = first = next(self._steps)
        id, created, model = (
            (first.id, first.created, first.model)
            if isinstance(first, Served)
            else (turn.id, int(turn.asked.at.timestamp()), turn.asked.deployment.setup.model)
        )
        self._head = {"id": id, "object": "chat.completion.chunk", "created": created, "model": model}

    def __iter__(self) -> Iterator[str]:
        yield self._chunk({"role": "assistant"})
        try:
            for step in chain([self._first], self._steps):
                yield from self._ending(step) if isinstance(step, Served) else self._saying(step)
        except Exception as error:  # noqa: BLE001 - The status line has gone, so the error is an event.
            yield _event({"error": _problem(error).as_json()})
        else:
            yield "data: [DONE]\n\n"

    def close(self) -> None:
        """The server calls this however the response ends. A turn that was cut short is recorded here."""
        try:
            self._stop()
        except Exception as error:  # noqa: BLE001 - Django would drop it unseen.
            logger.warning("A stream that its caller left ended in %s.", _problem(error).code)

    def _served(self, step: Piece | Trace) -> Piece | Served:
        return Served.of(self._turn.asked.deployment.firm, step) if isinstance(step, Trace) else step

    def _saying(self, piece: Piece) -> Iterator[str]:
        delta = {"content": piece.content, "refusal": piece.refusal, "tool_calls": piece.tool_calls}
        if any(delta.values()):
            yield self._chunk({name: value for name, value in delta.items() if value})

    def _ending(self, served: Served) -> Iterator[str]:
        said, turn = served.said, self._turn
        if turn.released:
            # Only a case reference can be left to send.
            yield from self._saying(Piece((said.content or "")[len(turn.first.content or "") :]))
        else:
            calls = tuple({"index": index, **call} for index, call in enumerate(said.tool_calls))
            yield from self._saying(replace(said, tool_calls=calls))
        yield self._chunk({}, said.finish_reason, aaramse=served.aaramse)
        if turn.completion.include_usage:
            yield _event(self._head | {"choices": [], "usage": said.usage or None, "aaramse": served.aaramse})

    def _chunk(self, delta: Mapping[str, Any], finish_reason: str | None = None, **more: object) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return _event({**self._head, "choices": [choice], **more})


def _event(data: object) -> str:
    return f"data: {json.dumps(data, separators=(',', ':'))}\n\n"


def _problem(error: Exception) -> Problem:
    if problem := problem_for(error):
        return problem
    logger.error("A stream failed.", exc_info=error)
    return Problem("The service failed. The cause is in its log.", code="server_error")
