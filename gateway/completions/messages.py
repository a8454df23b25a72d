"""A request's messages, rebuilt from the fields that may go to a model."""

from typing import Any

from gateway.completions.reading import Strict, present
from gateway.engine.model import Message
from ledger.rest.fields import MAX_ID

_FIELDS = {
    "system": ("name",),
    "developer": ("name",),
    "user": ("name",),
    # Clients send back the message that they were given, with additions of their own, which are left out.
    "assistant": ("name", "refusal", "tool_calls", "annotations", "parsed"),
    "tool": ("name", "tool_call_id"),
}
_PARTS = {"user": ("text", "image_url", "input_audio", "file"), "assistant": ("text", "refusal")}
_BASE64 = r"[A-Za-z0-9+/]+={0,2}"
_DATA_URL = rf"data:[\w.+-]+/[\w.+-]+;base64,{_BASE64}"


def read_messages(body: Strict) -> tuple[Message, ...]:
    body.require("messages")
    messages = tuple(_message(fields) for fields in body.each("messages"))
    if not any(message["role"] == "user" for message in messages):
        body.refuse("messages", "must hold a user message")
    return messages


def _message(fields: Strict) -> Message:
    role = fields.kind("role", _FIELDS)
    fields.only(("role", "content", *_FIELDS[role]))
    more = present(
        name=fields.text("name", MAX_ID) or None,
        refusal=fields.text("refusal") or None,
        tool_calls=[_tool_call(call) for call in fields.each("tool_calls")] or None,
        tool_call_id=fields.words("tool_call_id", MAX_ID) if role == "tool" else None,
    )
    if more.keys().isdisjoint(("refusal", "tool_calls")):
        fields.require("content")
    return {"role": role, "content": _content(fields, role), **more}


def _content(fields: Strict, role: str) -> str | list[dict[str, Any]] | None:
    content = fields.source.get("content")
    if content is None:
        return None
    if isinstance(content, str):
        return fields.text("content")
    if not isinstance(content, list) or not content:
        fields.refuse("content", "must be a string, or a list of one or more parts")
    return [_part(part, role) for part in fields.each("content")]


def _part(part: Strict, role: str) -> dict[str, Any]:
    kind = part.kind("type", _PARTS.get(role, ("text",)))
    part.only(("type", kind))
    media = {"image_url": _image, "input_audio": _audio, "file": _file}
    return {"type": kind, kind: media[kind](part) if kind in media else part.said(kind)}


def _image(part: Strict) -> dict[str, Any]:
    image = part.within("image_url", ("url", "detail"))
    return present(
        url=image.like("url", rf"{_DATA_URL}|https?://\S+", "a base64 data: URL, or a web address"),
        detail=image.choice("detail", ("auto", "low", "high", "original")),
    )


def _audio(part: Strict) -> dict[str, Any]:
    audio = part.within("input_audio", ("data", "format"))
    return {"data": audio.like("data", _BASE64, "base64"), "format": audio.kind("format", ("wav", "mp3"))}


def _file(part: Strict) -> dict[str, Any]:
    """LiteLLM would download a `file_id` that is an address."""
    file = part.within("file", ("file_id", "file_data", "filename"))
    named = present(filename=file.text("filename", MAX_ID) or None)
    if file.source.get("file_id") is None:
        return named | {"file_data": file.like("file_data", _DATA_URL, "a base64 data: URL")}
    file.only(("file_id", "filename"))
    return named | {"file_id": file.like("file_id", r"[\w-]{1,128}", "the id of an uploaded file, not a URL")}


def _tool_call(call: Strict) -> dict[str, Any]:
    call.only(("id", "type", "function", "index"))
    kind = call.kind("type", ("function",))
    function = call.within("function", ("name", "arguments", "parsed_arguments"))
    return {
        "id": call.words("id", MAX_ID),
        "type": kind,
        "function": {"name": function.words("name", MAX_ID), "arguments": function.said("arguments")},
    }
