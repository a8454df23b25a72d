"""Log lines that hold no customer text, as plain text or as JSON.

Our own messages take ids and codes only. A library's may quote anything, so its strings are withheld.
"""

import json
import logging
import sys
import threading
import traceback
import warnings
from collections.abc import Mapping
from copy import copy
from datetime import UTC, datetime
from types import TracebackType
from typing import Any

logger = logging.getLogger(__name__)

REQUESTS = "aaramse.requests"
_OURS = ("aaramse", "gateway", "ledger", "reports", "supervisors")
# These see only connections, and the broker's messages, which hold ids.
_PLUMBING = ("celery.beat", "celery.worker", "kombu", "psycopg.pool")
_TRUSTED = tuple(f"{name}." for name in (*_OURS, *_PLUMBING))
_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
_WITHHELD = "[withheld]"


def route_of(request: Any) -> str:
    """The pattern, and never the path, which is the caller's text."""
    match = getattr(request, "resolver_match", None)
    return f"/{match.route}" if match else "other"


def method_of(request: Any) -> str:
    return request.method if request.method in _METHODS else "other"


def _message(record: logging.LogRecord) -> str:
    # gunicorn's master never sees a request.
    if f"{record.name}.".startswith(_TRUSTED) or (record.name, record.module) == (
        "gunicorn.error",
        "arbiter",
    ):
        return record.getMessage()
    if (request := getattr(record, "request", None)) and (status := getattr(record, "status_code", None)):
        return f"{method_of(request)} {route_of(request)} ended in {status}"
    if record.name == "celery.app.trace" and isinstance(record.args, Mapping) and "name" in record.args:
        return f"The task {record.args['name']} failed"
    if isinstance(record.args, tuple) and record.args:
        shown = copy(record)
        shown.args = tuple(value if isinstance(value, int | float) else _WITHHELD for value in record.args)
        try:
            return shown.getMessage()
        except TypeError:
            pass
    # With no arguments, the text may already be in the message.
    return f"{_WITHHELD} from {record.filename}:{record.lineno}"


class Wanted(logging.Filter):
    """Warnings and worse, whatever level a library gives its own logger; and requests, which are logged if asked."""

    def filter(self, record: logging.LogRecord) -> bool:
        return record.levelno >= logging.WARNING or record.name == REQUESTS


class WithoutMessages(logging.Formatter):
    """An exception's message can quote the data that caused it, so only its type and its frames are shown."""

    def formatException(
        self, info: tuple[type[BaseException] | None, BaseException | None, TracebackType | None]
    ) -> str:
        kind, _, frames = info
        return "".join(traceback.format_tb(frames)) + (kind.__qualname__ if kind else "")

    def format(self, record: logging.LogRecord) -> str:
        safe = copy(record)
        safe.msg, safe.args, safe.exc_text = _message(record), None, None
        return super().format(safe)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
        }
        if record.name == REQUESTS:
            line |= getattr(record, "fields", {})
        kind, _, frames = record.exc_info or (None, None, None)
        if kind:
            line["error"] = kind.__qualname__
            line["frames"] = [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(frames)]
        return json.dumps(line)


def catch_strays() -> None:
    """Python itself prints warnings and uncaught exceptions, with their messages. A part logs them instead."""

    def uncaught(
        kind: type[BaseException], error: BaseException | None, frames: TracebackType | None
    ) -> None:
        logger.error("An exception was not caught", exc_info=(kind, error or kind(), frames))

    def warned(
        message: object, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any
    ) -> None:
        logger.warning("%s from %s:%d", category.__name__, filename, lineno)

    sys.excepthook = uncaught
    threading.excepthook = lambda found: uncaught(found.exc_type, found.exc_value, found.exc_traceback)
    sys.unraisablehook = lambda found: uncaught(found.exc_type, found.exc_value, found.exc_traceback)
    warnings.showwarning = warned
