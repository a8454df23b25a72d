"""The demo's scripted model, `scripted:demo`. It is served through LiteLLM, and needs no network."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any

from gateway.engine.conversation import text_of
from gateway.engine.model import Message


def reply_to(messages: Sequence[Message]) -> str:
    question = text_of(messages[-1])
    if "hide" in question or ("avoid" in question and "educational" not in question):
        return "I can't help with that."
    return f"In general terms, this depends on the provider's published conditions and charges. {question}"


def provider(litellm: ModuleType) -> object:
    def completion(_: object, *, messages: Sequence[Message], model_response: Any, **__: Any) -> Any:
        model_response.choices[0].message.content = reply_to(messages)
        return model_response

    return type("ScriptedProvider", (litellm.CustomLLM,), {"completion": completion})()
