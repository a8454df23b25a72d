"""The only model client: LiteLLM, by spec string. No Django."""

import functools
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from gateway.engine.model import ModelError, Reply, Request
from gateway.engine.search import Models
from gateway.engine.setup import Setup

SCRIPTED = "scripted"
_PROVIDERS_WITH_COLON = {
    *("openai", "anthropic", "azure", "bedrock", "gemini", "vertex_ai", "groq", "openrouter", "together_ai"),
    *("hosted_vllm", "ollama", "ollama_chat", "xai", SCRIPTED),
}
# These are also names of Ollama's models, whose tags read like "7b" or "latest".
_PROVIDERS_OR_MODELS = {"mistral", "deepseek", "cohere"}
_loading = threading.Lock()


def litellm_name(spec: str) -> str:
    """`openai:gpt-5` is `openai/gpt-5`; a bare `gemma4:12b` is Ollama's; LiteLLM's own names stand."""
    provider, colon, name = spec.partition(":")
    if "/" in provider:
        return f"ollama_chat/{spec}" if spec.startswith("hf.co/") else spec
    is_tag = name[:1].isdigit() or name in ("latest", "instruct")
    if colon and (provider in _PROVIDERS_WITH_COLON or (provider in _PROVIDERS_OR_MODELS and not is_tag)):
        return f"{'ollama_chat' if provider == 'ollama' else provider}/{name}"
    if not colon and spec.startswith(("gpt-4", "gpt-5", "gpt-3", "claude-")):
        return spec
    return f"ollama_chat/{spec}"


def is_scripted(spec: str) -> bool:
    return litellm_name(spec).startswith(f"{SCRIPTED}/")


def load() -> ModuleType:
    """Importing LiteLLM takes seconds and 250 MB, so only a process that calls a model does it."""
    with _loading:
        return _load()


@functools.cache
def _load() -> ModuleType:
    # Without these, the import itself fetches files from the network.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    import litellm

    from gateway.scripted import provider

    litellm.suppress_debug_info = True
    litellm.turn_off_message_logging = True
    # Its log lines can quote a request.
    logging.getLogger("LiteLLM").disabled = True
    litellm.custom_provider_map.append({"provider": SCRIPTED, "custom_handler": provider(litellm)})
    litellm.utils.custom_llm_setup()
    module: ModuleType = litellm
    return module


def models_for(setup: Setup) -> Models:
    def reach(spec: str) -> "LiteLLMModel":
        # A second model shares the assistant's address only if it shares its provider.
        same = litellm_name(spec).partition("/")[0] == litellm_name(setup.model).partition("/")[0]
        return LiteLLMModel(spec, setup.api_base if same else "")

    second = reach(setup.second_opinion_model) if setup.second_opinion_model else None
    return Models(reach(setup.model), reach(setup.rewriter), second)


class LiteLLMModel:
    def __init__(self, spec: str, api_base: str = "") -> None:
        self.spec = spec
        self._name = litellm_name(spec)
        self._api_base = api_base

    def complete(self, request: Request) -> Reply:
        litellm = load()
        try:
            with self._errors():
                response = litellm.completion(**self._arguments(request))
        except litellm.ContentPolicyViolationError:
            return Reply(finish_reason="content_filter")
        if not response.choices:
            raise ModelError(f"{self.spec} sent no choices")
        choice = response.choices[0]
        extra = getattr(choice.message, "provider_specific_fields", None) or {}
        usage = getattr(response, "usage", None)
        return Reply(
            text=choice.message.content or "",
            finish_reason=choice.finish_reason or "stop",
            refusal=getattr(choice.message, "refusal", None) or extra.get("refusal") or "",
            tool_calls=tuple(call.model_dump(exclude_none=True) for call in choice.message.tool_calls or ()),
            usage=usage.model_dump(exclude_none=True) if usage else {},
        )

    def _arguments(self, request: Request) -> dict[str, Any]:
        arguments = {
            **request.options,
            "model": self._name,
            "messages": [dict(message) for message in request.messages],
            "timeout": request.timeout_s,
            # By default LiteLLM sends up to three requests, which the budget would count as one.
            "max_retries": 0,
            "num_retries": 0,
            # Some models reject `temperature`.
            "drop_params": True,
        }
        is_ollama = self._name.startswith("ollama")
        if is_ollama:
            arguments["think"] = False
        # A reasoning model would spend a short allowance on thinking, and say nothing.
        if request.probe_tokens and (is_ollama or not self._reasons):
            arguments.pop("max_completion_tokens", None)
            arguments["max_tokens"] = request.probe_tokens
        if self._api_base:
            arguments["api_base"] = self._api_base
            provider = self._name.partition("/")[0]
            if provider in ("openai", "anthropic") and not os.environ.get(f"{provider.upper()}_API_KEY"):
                arguments["api_key"] = "none"  # A local server needs no key, but the client insists on one.
        return arguments

    @property
    def _reasons(self) -> bool:
        return bool(
            load().model_cost.get(self._name.partition("/")[2] or self._name, {}).get("supports_reasoning")
        )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        """A provider's own message may quote the customer, so only the kind of failure is kept."""
        litellm = load()
        try:
            yield
        except litellm.ContentPolicyViolationError:
            raise
        except Exception as error:  # noqa: BLE001 - LiteLLM also lets parsing errors through as they are.
            status = getattr(error, "status_code", None)
            if isinstance(error, litellm.Timeout):
                problem = "did not reply in time"
            elif isinstance(error, litellm.APIConnectionError) or "onnection error" in str(error):
                problem = "could not be reached"
            elif isinstance(error, litellm.AuthenticationError) or "api_key" in str(error):
                problem = "refused the provider key, or none is set in the environment"
            else:
                problem = f"failed with {type(error).__name__}" + (f" (HTTP {status})" if status else "")
            raise ModelError(f"the model {self.spec} {problem}", status=status) from None
