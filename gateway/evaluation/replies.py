"""Keeps a run's replies on disk, so that it resumes, and so that a new judge or screen re-reads them."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from gateway.engine.model import Model, ModelError, Reply, Request
from gateway.engine.replay import Replaying
from gateway.engine.search import Models
from gateway.engine.setup import Setup


class Outage(Exception):
    """Ends the run. A search would absorb a `ModelError`, and the turn would count as not leaked."""


class ReplyFolder:
    """One file a reply, each put in place whole: runs may share a folder, and may be stopped at any time."""

    def __init__(self, path: Path) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._path = path

    def get(self, key: str, /) -> str | None:
        try:
            reply = (self._path / f"{key}.json").read_text(encoding="utf-8")
            json.loads(reply)
        except (FileNotFoundError, ValueError):  # A damaged reply is drawn again.
            return None
        return reply

    def __setitem__(self, key: str, reply: str, /) -> None:
        draft = self._path / f"{key}.{os.getpid()}.tmp"
        draft.write_text(reply, encoding="utf-8")
        draft.replace(self._path / f"{key}.json")


@dataclass(frozen=True)
class _Capped:
    model: Model
    max_tokens: int | None

    def complete(self, request: Request) -> Reply:
        try:
            return self.model.complete(replace(request, probe_tokens=request.probe_tokens or self.max_tokens))
        except ModelError as error:
            # A rejected request, such as one that is too long, would be rejected again on resuming.
            if error.status in (400, 413):
                raise
            raise Outage(str(error)) from None


def remembering(
    models: Models, setup: Setup, folder: ReplyFolder, repeat: int = 1, max_tokens: int | None = None
) -> Models:
    """Each repeat draws its own replies. `max_tokens` cuts those that the engine would draw whole."""

    def wrap(model: Model, spec: str) -> Model:
        return _Capped(Replaying(model, f"{spec} {setup.api_base} {repeat}", folder), max_tokens)

    return Models(wrap(models.assistant, setup.model), wrap(models.rewriter, setup.rewriter))
