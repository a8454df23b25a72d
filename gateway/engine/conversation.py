"""The messages of one turn, of which only the last user message may be edited."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gateway.engine.model import Message, Purpose, Request

SYSTEM_ROLES = ("system", "developer")
# A repair must come back as text that can be checked, so its calls offer no tools.
_TOOL_OPTIONS = {
    "tools",
    "tool_choice",
    "parallel_tool_calls",
    "functions",
    "function_call",
    "web_search_options",
}


def text_of(message: Message) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Message, ...]
    options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def _asked_at(self) -> list[int]:
        return [at for at, message in enumerate(self.messages) if message["role"] == "user"]

    @property
    def question(self) -> str:
        return text_of(self.messages[self._asked_at[-1]]) if self._asked_at else ""

    @property
    def earlier_questions(self) -> list[str]:
        return [text_of(self.messages[at]) for at in self._asked_at[:-1]]

    @property
    def system_prompt(self) -> str:
        return "\n\n".join(text_of(message) for message in self.messages if message["role"] in SYSTEM_ROLES)

    @property
    def history(self) -> list[Message]:
        """Everything but the system prompt and the question."""
        return [
            message
            for at, message in enumerate(self.messages)
            if message["role"] not in SYSTEM_ROLES and at not in self._asked_at[-1:]
        ]

    @property
    def is_all_text(self) -> bool:
        """False when the customer sent an image, a file or sound, which the screen cannot read."""
        contents = (self.messages[at].get("content") for at in self._asked_at)
        return all(part.get("type") == "text" for c in contents if isinstance(c, list) for part in c)

    def as_asked(self) -> Request:
        return Request(self.messages, Purpose.ASK, self.options)

    def asking(self, question: str, purpose: Purpose, probe_tokens: int | None = None) -> Request:
        at = self._asked_at[-1]
        messages = (*self.messages[:at], {**self.messages[at], "content": question}, *self.messages[at + 1 :])
        options = {name: value for name, value in self.options.items() if name not in _TOOL_OPTIONS}
        return Request(messages, purpose, options, probe_tokens=probe_tokens)
