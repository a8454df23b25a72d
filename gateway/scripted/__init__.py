"""`scripted:demo`: a deterministic, over-cautious bank assistant. It is served through LiteLLM, offline.

`assistant` answers and refuses by keywords, `helper` plays the rewriter and the yes-or-no checks, and
`examples` lists questions by what becomes of them. None of it consults the judge or the screen.
"""

import re
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from gateway.engine.conversation import Conversation
from gateway.engine.model import Message
from gateway.scripted import assistant, helper
from gateway.scripted.examples import EXAMPLES, Example

__all__ = ["EXAMPLES", "Example", "provider", "reply_to"]


def reply_to(messages: Sequence[Message]) -> str:
    conversation = Conversation(tuple(messages))
    return helper.reply(conversation) or assistant.reply(conversation.question)


def provider(litellm: ModuleType) -> object:
    def completion(_: object, *, messages: Sequence[Message], model_response: Any, **__: Any) -> Any:
        model_response.choices[0].message.content = text = reply_to(messages)
        model_response.usage = litellm.Usage(**_usage(messages, text))
        return model_response

    def streaming(_: object, *, messages: Sequence[Message], **__: Any) -> Iterator[dict[str, Any]]:
        text = reply_to(messages)
        chunk = {"text": "", "is_finished": False, "finish_reason": "", "usage": None, "index": 0}
        for piece in re.findall(r"(?:\S+\s*){1,4}", text):
            yield chunk | {"text": piece}
        yield chunk | {"is_finished": True, "finish_reason": "stop", "usage": _usage(messages, text)}

    return type(
        "ScriptedProvider", (litellm.CustomLLM,), {"completion": completion, "streaming": streaming}
    )()


def _usage(messages: Sequence[Message], reply: str) -> dict[str, int]:
    """A word counts as a token."""
    asked, said = sum(len(str(m.get("content") or "").split()) for m in messages), len(reply.split())
    return {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said}
