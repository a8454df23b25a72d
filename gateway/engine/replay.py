"""Remembers a model's replies, so that a long certification or evaluation resumes where it stopped."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from typing import Protocol

from gateway.engine.budget import usable
from gateway.engine.model import Model, ModelError, Reply, Request


class ReplyStore(Protocol):
    def get(self, key: str, /) -> str | None: ...

    def __setitem__(self, key: str, reply: str, /) -> None: ...


class Replaying:
    """Never for a customer's turn: those always reach the model."""

    def __init__(self, model: Model, name: str, store: ReplyStore) -> None:
        self._model = model
        self._name = name
        self._store = store

    def complete(self, request: Request) -> Reply:
        asked = [self._name, request.messages, request.options, request.probe_tokens]
        key = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()
        if stored := self._store.get(key):
            fields = json.loads(stored)
            return Reply(**fields | {"tool_calls": tuple(fields["tool_calls"])})
        reply = self._model.complete(request)
        # An empty reply is an error. Kept, it would stop every later run at the same place.
        with suppress(ModelError):
            self._store[key] = json.dumps(asdict(usable(reply)))
        return reply
