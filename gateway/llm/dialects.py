"""What each provider can take. LiteLLM would drop the rest in silence, invent text for it, or download it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gateway.engine.conversation import SYSTEM_ROLES, text_of
from gateway.engine.model import Message
from gateway.llm.loading import load
from gateway.llm.specs import SCRIPTED, litellm_name, provider_of

# These take OpenAI's messages as they are, and fetch a linked image themselves.
_NATIVE = ("openai", "azure")
_OLLAMA = ("ollama", "ollama_chat")
# Without one of these the reply would be of another kind, not merely sampled differently.
_ESSENTIAL = ("tools", "response_format", "stop")
# How a PNG and a JPEG begin, in base64. LiteLLM would decode any other image here, to convert it for Ollama.
_OLLAMA_IMAGES = ("iVBORw0KGgo", "/9j/")
_UNSUPPORTED = "is not supported by this assistant's model"


def is_ollama(spec: str) -> bool:
    return provider_of(spec) in _OLLAMA


def ignored(spec: str, options: Mapping[str, Any]) -> list[str]:
    """The options that the model has no counterpart for."""
    provider = provider_of(spec)
    if provider == SCRIPTED or not options:
        return []
    name = litellm_name(spec).removeprefix(f"{provider}/")
    known = set(load().get_supported_openai_params(name, provider) or options)
    if provider in _NATIVE:
        known.add("user")
    if provider in _OLLAMA:
        # LiteLLM would send the first as `repeat_penalty`, whose scale differs: there, 0 rewards repetition.
        known -= {"frequency_penalty"}
    return [option for option in options if option not in known]


def objections(
    spec: str, messages: Sequence[Message], options: Mapping[str, Any]
) -> Iterator[tuple[str, str]]:
    """Each field that cannot be honoured, and why."""
    provider = provider_of(spec)
    for option in ignored(spec, options):
        if option in _ESSENTIAL:
            yield option, _UNSUPPORTED
    if provider in _OLLAMA and options.get("tool_choice", "auto") != "auto":
        yield "tool_choice", 'can only be "auto" on Ollama'
    if provider == "anthropic" and options.get("response_format", {}).get("type") == "json_object":
        yield "response_format", "needs a json_schema on Anthropic"
    if provider in _NATIVE:
        return
    for at, message in enumerate(messages):
        content = message.get("content")
        parts = content if isinstance(content, list) else []
        for place, part in enumerate(parts):
            if problem := _objection_to_part(provider, part):
                yield f"messages[{at}].content[{place}]", problem
        for place, call in enumerate(message.get("tool_calls", ())):
            if not _is_object(call["function"]["arguments"] or "{}"):
                yield f"messages[{at}].tool_calls[{place}].function.arguments", "must hold a JSON object"
        texts = [part["text"] for part in parts if part["type"] == "text"] if parts else [content or ""]
        says_more = message.get("tool_calls") or message.get("refusal")
        is_turn = message["role"] in ("user", "assistant")
        if provider == "anthropic" and is_turn and not says_more and not all(map(str.strip, texts)):
            yield f"messages[{at}].content", "must not be blank on Anthropic"


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _objection_to_part(provider: str, part: Mapping[str, Any]) -> str | None:
    kind = part["type"]
    if kind == "image_url" and not part[kind]["url"].startswith("data:"):
        return "must hold the image as a data: URL, because the gateway fetches nothing"
    if kind == "image_url" and provider in _OLLAMA:
        is_known = part[kind]["url"].partition(",")[2].startswith(_OLLAMA_IMAGES)
        return None if is_known else "must be a PNG or a JPEG on Ollama"
    if kind == "file" and "file_id" in part[kind]:
        return "must hold the file as file_data: a file_id is known only to OpenAI"
    if (kind == "file" and provider in _OLLAMA) or (
        kind == "input_audio" and provider in (*_OLLAMA, "anthropic")
    ):
        return _UNSUPPORTED
    return None


def adapted_messages(spec: str, messages: Sequence[Message]) -> list[Message]:
    provider = provider_of(spec)
    if provider in _NATIVE:
        return list(messages)
    adapted = [_without_openai_fields(message) for message in messages]
    if provider == "anthropic":
        # It has one system prompt. LiteLLM would turn a later one into a user message, with words of its own.
        adapted.sort(key=lambda message: message["role"] not in SYSTEM_ROLES)
    return adapted


def _without_openai_fields(message: Message) -> Message:
    """An earlier refusal becomes plain text, which any provider takes."""
    if message["role"] != "assistant":
        return message
    content = message.get("content")
    if isinstance(content, list):
        content = [{"type": "text", "text": part[part["type"]]} for part in content]
    rest = {name: value for name, value in message.items() if name != "refusal"}
    has_text = text_of({"content": content}).strip()
    return rest | {"content": content if has_text else message.get("refusal")}


def adapted_options(spec: str, options: Mapping[str, Any]) -> dict[str, Any]:
    adapted = dict(options)
    if is_ollama(spec):
        if isinstance(stop := adapted.get("stop"), str):
            adapted["stop"] = [stop]
        if "reasoning_effort" not in adapted:
            adapted["think"] = False
    return adapted
