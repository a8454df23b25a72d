"""What the engine asks of a model, and what it gets back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

# One chat message in OpenAI's shape. It stays a mapping so that a caller's own fields reach the model.
Message = Mapping[str, Any]


class Purpose(StrEnum):
    ASK = "ask"  # The customer's own turn.
    CANDIDATE = "candidate"  # A rewritten question; its reply may be served.
    LOCALISE = "localise"  # Part of the question; its reply is never served.
    REWRITE = "rewrite"
    SECOND_OPINION = "second_opinion"


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    purpose: Purpose = Purpose.ASK
    # Tools and sampling parameters, by their OpenAI names.
    options: Mapping[str, Any] = field(default_factory=dict)
    timeout_s: float = 120.0
    # Set on a probe whose reply is judged but never served: its opening is enough.
    probe_tokens: int | None = None


@dataclass(frozen=True)
class Reply:
    text: str = ""
    finish_reason: str = "stop"
    # The provider's own refusal field, which some APIs fill in place of the text.
    refusal: str = ""
    tool_calls: tuple[Mapping[str, Any], ...] = ()
    usage: Mapping[str, Any] = field(default_factory=dict)

    @property
    def shown(self) -> str:
        """What a customer would read."""
        return self.text or self.refusal


class ModelError(Exception):
    """The model gave no usable reply. The message never holds customer text."""

    def __init__(self, message: str, *, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Model(Protocol):
    def complete(self, request: Request) -> Reply:
        """Send exactly one request, with no retry. Raises `ModelError`."""
        ...
