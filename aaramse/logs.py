"""Log lines that hold no customer text."""

import logging
import traceback
from types import TracebackType


class WithoutMessages(logging.Formatter):
    """An exception's message can quote the data that caused it, so only its type and its frames are shown."""

    def formatException(
        self, info: tuple[type[BaseException] | None, BaseException | None, TracebackType | None]
    ) -> str:
        kind, _, frames = info
        return "".join(traceback.format_tb(frames)) + (kind.__qualname__ if kind else "")

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None
        if record.name == "celery.app.trace" and isinstance(record.args, dict) and "exc" in record.args:
            record.args = {**record.args, "exc": "see below"}
        return super().format(record)
