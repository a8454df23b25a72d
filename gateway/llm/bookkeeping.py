"""Skips LiteLLM's pricing and logging of a whole reply, which cost more than judging it and which nothing reads.

Other calls in the process are left alone, and so are ours if a program has given LiteLLM a callback.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import litellm
from litellm._service_logger import ServiceLogging
from litellm.litellm_core_utils.litellm_logging import Logging

_skipping: ContextVar[bool] = ContextVar("skipping", default=False)


def install() -> None:
    _make_skippable(litellm.utils, "update_response_metadata")
    _make_skippable(ServiceLogging, "service_success_hook")
    # It runs on another thread, in a copy of the caller's context.
    _make_skippable(Logging, "success_handler")


@contextmanager
def skipped() -> Iterator[None]:
    token = _skipping.set(not (litellm.callbacks or litellm.success_callback or litellm.service_callback))
    try:
        yield
    finally:
        _skipping.reset(token)


def _make_skippable(owner: object, name: str) -> None:
    """A version of LiteLLM that lacks the name is only slower."""
    if original := getattr(owner, name, None):

        def unless_skipping(*arguments: Any, **more: Any) -> Any:
            return None if _skipping.get() else original(*arguments, **more)

        setattr(owner, name, unless_skipping)
