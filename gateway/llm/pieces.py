"""A reply as it arrives: one piece, or a stream of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gateway.engine.model import Reply

_TOTALS = ("prompt_tokens", "completion_tokens", "total_tokens")
_DETAILS = {"prompt_tokens_details": "cached_tokens", "completion_tokens_details": "reasoning_tokens"}


@dataclass(frozen=True)
class Piece:
    # None and "" differ on the wire.
    content: str | None = None
    refusal: str = ""
    # Whole calls or parts of them, in the shape of OpenAI's deltas: each has an `index`.
    tool_calls: tuple[Mapping[str, Any], ...] = ()
    finish_reason: str = ""
    usage: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, body: Mapping[str, Any]) -> "Piece":
        """From a completion or a chunk, in OpenAI's shape."""
        choice = (body.get("choices") or [{}])[0]
        said = choice.get("message") or choice.get("delta") or {}
        is_whole = "message" in choice
        return cls(
            content=said.get("content"),
            refusal=said.get("refusal") or (said.get("provider_specific_fields") or {}).get("refusal") or "",
            tool_calls=tuple(
                _call(call, place if is_whole else call.get("index") or 0)
                for place, call in enumerate(said.get("tool_calls") or ())
            ),
            finish_reason=choice.get("finish_reason") or ("stop" if is_whole else ""),
            usage=summed([body.get("usage") or {}]),
        )


def _call(call: Mapping[str, Any], index: int) -> dict[str, Any]:
    function = call.get("function") or {}
    named = {"name": function["name"]} if function.get("name") else {}
    identified = {"id": call["id"], "type": "function"} if call.get("id") else {}
    return {"index": index, **identified, "function": {**named, "arguments": function.get("arguments") or ""}}


def summed(usages: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Token counts, added up. Empty when no provider reported any."""
    reported = [usage for usage in usages if usage.get("total_tokens")]
    if not reported:
        return {}
    total: dict[str, Any] = {name: sum(int(usage.get(name) or 0) for usage in reported) for name in _TOTALS}
    for group, name in _DETAILS.items():
        if count := sum(int((usage.get(group) or {}).get(name) or 0) for usage in reported):
            total[group] = {name: count}
    return total


class Gathered:
    """The pieces so far, put together."""

    def __init__(self, pieces: Iterable[Piece] = ()) -> None:
        self.content: str | None = None
        self.refusal = ""
        self._calls: dict[int, dict[str, Any]] = {}
        self._finish_reason = ""
        self._usage: Mapping[str, Any] = {}
        for piece in pieces:
            self.add(piece)

    def add(self, piece: Piece) -> None:
        if piece.content is not None:
            self.content = (self.content or "") + piece.content
        self.refusal += piece.refusal
        for part in piece.tool_calls:
            blank = {"id": "", "type": "function", "function": {"name": "", "arguments": ""}}
            call = self._calls.setdefault(part["index"], blank)
            call["id"] = call["id"] or part.get("id", "")
            call["function"]["name"] = call["function"]["name"] or part["function"].get("name", "")
            call["function"]["arguments"] += part["function"]["arguments"]
        self._finish_reason = piece.finish_reason or self._finish_reason
        self._usage = piece.usage or self._usage

    @property
    def piece(self) -> Piece:
        calls = tuple(_call(call, index) for index, call in self._calls.items())
        return Piece(self.content, self.refusal, calls)

    @property
    def reply(self) -> Reply:
        return Reply(
            text=self.content or "",
            finish_reason=self._finish_reason,
            refusal=self.refusal,
            tool_calls=tuple(self._calls.values()),
            usage=self._usage,
        )
