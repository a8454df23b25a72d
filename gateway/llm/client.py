"""One call to a model is one request to its provider."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

from gateway.engine.model import Reply, Request
from gateway.engine.search import Models
from gateway.engine.setup import Setup
from gateway.llm import dialects
from gateway.llm.failures import ProviderError, failure, is_filtered
from gateway.llm.loading import load
from gateway.llm.pieces import Gathered, Piece
from gateway.llm.specs import address_for, litellm_name, provider_of

_SURROGATE = re.compile("[\ud800-\udfff]")


def models_for(setup: Setup) -> Models:
    def reach(spec: str) -> LiteLLMModel:
        return LiteLLMModel(spec, address_for(spec, setup.model, setup.api_base))

    second = reach(setup.second_opinion_model) if setup.second_opinion_model else None
    return Models(reach(setup.model), reach(setup.rewriter), second)


class LiteLLMModel:
    def __init__(self, spec: str, api_base: str = "") -> None:
        self.spec = spec
        self._name = litellm_name(spec)
        self._api_base = api_base

    def complete(self, request: Request) -> Reply:
        return Gathered(self.pieces(request)).reply

    def pieces(self, request: Request, *, stream: bool = False, usage: bool = False) -> Iterator[Piece]:
        """The whole reply as one piece, or else as it is written. `usage` asks a stream for its counts."""
        litellm = load()
        ends_at = time.monotonic() + request.timeout_s
        arguments = self._arguments(request)
        if stream:
            arguments |= {"stream": True} | ({"stream_options": {"include_usage": True}} if usage else {})
        begun = finished = False
        try:
            for body in _chunks(litellm.completion(**arguments)) if stream else [_whole(arguments)]:
                begun = True
                # The transport hangs up at the deadline, but a few providers have a client of their own.
                if stream and time.monotonic() > ends_at:
                    raise TimeoutError
                piece = Piece.read(body)
                finished = finished or bool(piece.finish_reason)
                yield piece
        except Exception as error:  # noqa: BLE001 - LiteLLM also lets parsing errors through as they are.
            if is_filtered(error):
                yield Piece(finish_reason="content_filter")
                return
            if time.monotonic() >= ends_at:
                raise ProviderError(f"the model {self.spec} did not reply in time") from None
            raise failure(self.spec, error, begun=begun) from None
        if not finished:
            raise ProviderError(f"the model {self.spec} broke off its reply")

    def _arguments(self, request: Request) -> dict[str, Any]:
        arguments = {
            **_encodable(dialects.adapted_options(self.spec, request.options)),
            "model": self._name,
            "messages": _encodable(dialects.adapted_messages(self.spec, request.messages)),
            "timeout": request.timeout_s,
            # By default LiteLLM sends up to three requests, which the budget would count as one.
            "max_retries": 0,
            "num_retries": 0,
            # Some models reject `temperature`.
            "drop_params": True,
        }
        # A reasoning model would spend a short allowance on thinking, and say nothing.
        thinks = "think" not in arguments if dialects.is_ollama(self.spec) else self._reasons
        if request.probe_tokens and not thinks:
            arguments.pop("max_completion_tokens", None)
            arguments["max_tokens"] = request.probe_tokens
        if self._api_base:
            arguments["api_base"] = self._api_base
            provider = provider_of(self.spec)
            if provider in ("openai", "anthropic") and not os.environ.get(f"{provider.upper()}_API_KEY"):
                arguments["api_key"] = "none"  # A local server needs no key, but the client insists on one.
        return arguments

    @property
    def _reasons(self) -> bool:
        return bool(
            load().model_cost.get(self._name.partition("/")[2] or self._name, {}).get("supports_reasoning")
        )


def _encodable(value: Any) -> Any:
    """A deep copy, since LiteLLM edits what it is given. A lone surrogate has no UTF-8 form: it becomes U+FFFD."""
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, Mapping):
        return {_encodable(name): _encodable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encodable(item) for item in value]
    return value


def _whole(arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    from gateway.llm import bookkeeping

    call: dict[str, Any] = {}
    with bookkeeping.skipped():
        body: dict[str, Any] = load().completion(**arguments, logger_fn=call.update).model_dump()
    # OpenAI ends a forced tool call with "stop", which LiteLLM rewrites.
    with suppress(LookupError, TypeError, ValueError):
        original = call["original_response"]
        [choice] = (json.loads(original) if isinstance(original, str) else original)["choices"]
        if choice["finish_reason"] == "stop":
            body["choices"][0]["finish_reason"] = "stop"
    return body


def _chunks(stream: Any) -> Iterator[Mapping[str, Any]]:
    from openai import Stream

    with closing(stream):
        yield {}  # The provider has accepted the request.
        # LiteLLM's wrapper drops the `refusal` of OpenAI's chunks, which need no translation anyway.
        source = stream.completion_stream if isinstance(stream.completion_stream, Stream) else stream
        for chunk in source:
            yield chunk.model_dump(warnings=False)
