"""Which spans are turns, by OpenTelemetry's GenAI conventions."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from gateway.ingestion.events import Event
from gateway.ingestion.otlp import Span
from ledger.problems import Invalid, Problem
from ledger.rest.fields import Fields
from ledger.rest.parsing import loads

INPUT, OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_INFERENCE = ("chat", "text_completion", "generate_content")
_WRAPPERS = ("invoke_agent", "invoke_workflow")
# An event's field, from the first of these attributes that the span has.
_ATTRIBUTES = {
    "conversation_id": ("gen_ai.conversation.id", "session.id"),
    "customer_ref": ("aaramse.customer_ref", "user.id", "enduser.id"),
    **{name: (f"aaramse.{name}",) for name in ("vulnerable", "product", "channel", "sequence")},
    **{name: (f"aaramse.{name}",) for name in ("jurisdiction", "customer_group")},
}
_TOOL_CALLS = ("tool_call", "tool_calls", "tool_use", "function_call")

Message = dict[str, Any]


def turns_among(spans: Sequence[Span]) -> dict[int, Event | Problem]:
    """Each span that is a turn, or should have been, by its place from 1."""
    found: dict[int, Event | Problem] = {}
    for place, span in enumerate(spans, 1):
        try:
            if event := _turn(span):
                found[place] = event
        except Problem as problem:
            found[place] = problem
    # An agent's span repeats what its last model call said, and the customer was answered once.
    said = {p: (spans[p - 1].trace_id, e.query, e.response) for p, e in found.items() if isinstance(e, Event)}
    wrappers = {place for place in said if _operation(spans[place - 1]) in _WRAPPERS}
    by_models = {words for place, words in said.items() if place not in wrappers}
    return {p: turn for p, turn in found.items() if not (p in wrappers and said[p] in by_models)}


def _operation(span: Span) -> object:
    return span.attributes.get("gen_ai.operation.name")


def _turn(span: Span) -> Event | None:
    attributes, operation = span.attributes, _operation(span)
    has_messages = attributes.get(INPUT) is not None or attributes.get(OUTPUT) is not None
    if operation not in _INFERENCE and not (has_messages and operation in (None, *_WRAPPERS)):
        return None
    # With several choices, the first is the one that an application shows.
    reply = next(iter(_messages(attributes, OUTPUT)), {})
    stated = attributes.get("gen_ai.response.finish_reasons")
    ending = reply.get("finish_reason") or (stated[0] if stated and isinstance(stated, list) else stated)
    kinds = [part.get("type") for part in _parts(reply, OUTPUT)]
    filtered = str(ending).lower() in ("content_filter", "refusal") or "refusal" in kinds
    filtered |= attributes.get("error.type") == "content_filter"
    calls_tool = ending in _TOOL_CALLS or "tool_call" in kinds or bool(reply.get("tool_calls"))
    response = _text(reply, OUTPUT)
    if not response.strip() and not filtered:
        # A step between a question and its answer, or an outage, which is not a refusal.
        if calls_tool or span.failed or ending == "error" or "error.type" in attributes:
            return None
        if has_messages:
            raise Invalid(f"{OUTPUT} holds no reply's text.", param=OUTPUT)
    if not has_messages:
        raise Invalid(f"{INPUT} is missing: switch on the capture of message content.", param=INPUT)
    fields = {
        name: next((attributes[key] for key in keys if attributes.get(key) is not None), None)
        for name, keys in _ATTRIBUTES.items()
    }
    fields |= {"id": _id(span), "occurred_at": _started(span), "model": _model(attributes)}
    event = Event.read(fields | {"query": _question(attributes), "response": response})
    return replace(event, filtered=filtered, calls_tool=calls_tool)


def _id(span: Span) -> str:
    for name, value, digits in (("traceId", span.trace_id, 32), ("spanId", span.span_id, 16)):
        if not re.fullmatch(f"[0-9a-f]{{{digits}}}", value) or not int(value, 16):
            raise Invalid(f"{name} must be {digits} hex digits, not all zero.", param=name)
    return f"{span.trace_id}:{span.span_id}"


def _started(span: Span) -> str:
    # Nanoseconds, so that a time in seconds or milliseconds is refused, not read as 1970.
    if not re.fullmatch(r"[1-9]\d{17,18}", str(span.start_ns), re.A):
        raise Invalid("startTimeUnixNano must be nanoseconds since 1970.", param="startTimeUnixNano")
    since = timedelta(microseconds=int(str(span.start_ns)) // 1000)
    return (datetime(1970, 1, 1, tzinfo=UTC) + since).isoformat()


def _model(attributes: dict[str, Any]) -> str:
    """A name that cannot be a label must not cost the turn."""
    for key in ("gen_ai.response.model", "gen_ai.request.model"):
        name = attributes.get(key)
        if isinstance(name, str) and name:
            with suppress(Invalid):
                return Fields({key: name}).model(key)
    return ""


def _question(attributes: dict[str, Any]) -> str:
    """Some providers give a tool's result the user's role, and it is not what the customer asked."""
    for message in reversed(_messages(attributes, INPUT)):
        kinds = [part.get("type") for part in _parts(message, INPUT)]
        if message.get("role") in ("user", "human") and any(kind != "tool_call_response" for kind in kinds):
            return _text(message, INPUT)
    raise Invalid(f"{INPUT} holds no message from the user.", param=INPUT)


def _messages(attributes: dict[str, Any], name: str) -> list[Message]:
    messages = attributes.get(name) or []
    if isinstance(messages, str):
        try:
            messages = loads(messages, name)
        except Problem as problem:
            problem.param = name
            raise
    return _objects(messages, name)


def _objects(listed: object, name: str) -> list[Message]:
    if not isinstance(listed, list) or not all(isinstance(member, dict) for member in listed):
        raise Invalid(f"{name} must be a list of messages, each with a role and a list of parts.", param=name)
    return listed


def _parts(message: Message, name: str) -> list[Message]:
    """Some instrumentation keeps OpenAI's `content` in place of `parts`."""
    parts = message.get("parts") or message.get("content") or []
    return [{"type": "text", "content": parts}] if isinstance(parts, str) else _objects(parts, name)


def _text(message: Message, name: str) -> str:
    shown = [part for part in _parts(message, name) if part.get("type") in ("text", "refusal")]
    texts = [part.get("content", part.get("text")) or "" for part in shown]
    if not all(isinstance(text, str) for text in texts):
        raise Invalid(f"{name} has a text part whose content is not a string.", param=name)
    return "\n".join(texts)
