"""Where a firm's people may point an assistant. No Django.

The service calls a model with the operator's provider keys, from inside the operator's network. So an address
is never judged by how it looks: it must be one that the operator listed, for that provider.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from gateway.engine.setup import Setup
from gateway.llm.specs import address_for, litellm_name, provider_of
from ledger.problems import Invalid

SETTING = "AARAMSE_MODEL_ENDPOINTS"
MODEL_SETTINGS = ("model", "rewriter_model", "second_opinion_model")
# Some providers put a model's name in the request's address, or take it for the whole address.
_NAME = re.compile(r"\w[\w.:@+-]*(?<!:)(/[\w@][\w.:@+-]*(?<!:))*", re.ASCII)


@dataclass(frozen=True, order=True)
class Endpoint:
    """The provider decides which key is sent, so an address is allowed for one provider only."""

    provider: str
    # Empty for the provider's own.
    address: str = ""

    @classmethod
    def of(cls, provider: str, address: str) -> "Endpoint":
        return cls("ollama" if provider == "ollama_chat" else provider, address.rstrip("/"))

    def __str__(self) -> str:
        return f"{self.provider}={self.address}" if self.address else self.provider


def allowed_for(firm: str, listed: Iterable[tuple[str, str, str]]) -> list[Endpoint]:
    """`listed` holds (a firm's slug or "" for every firm, provider, address)."""
    return sorted(
        {Endpoint.of(provider, address) for whose, provider, address in listed if whose in ("", firm)}
    )


def endpoints_of(setup: Setup) -> dict[str, Endpoint]:
    """Where each of its models is called, by the setting that names the model."""
    return {
        name: Endpoint.of(provider_of(spec), address_for(spec, setup.model, setup.api_base))
        for name in MODEL_SETTINGS
        if (spec := getattr(setup, name))
    }


def check_endpoints(before: Setup, after: Setup, allowed: Collection[Endpoint]) -> None:
    """What the assistant already reaches stays allowed, since the operator may have set it by command."""
    reached = endpoints_of(before).values()
    for name, endpoint in endpoints_of(after).items():
        spec = getattr(after, name)
        if spec != getattr(before, name) and not _is_plain(spec):
            raise Invalid(
                f"{name} must be a model's name, such as openai:gpt-5, with no address in it.", param=name
            )
        if endpoint not in allowed and endpoint not in reached:
            place = f"at {endpoint.address}" if endpoint.address else "at its usual address"
            raise Invalid(
                f"This service may not call {endpoint.provider} {place}. "
                f"Ask its operator to add {endpoint} to {SETTING}.",
                param="api_base" if endpoint.address else name,
                code="endpoint_not_allowed",
            )


def _is_plain(spec: str) -> bool:
    # With no provider before it, LiteLLM takes `claude-…@date` for a model of Vertex's.
    has_one_provider = "/" in litellm_name(spec) or "@" not in spec
    return bool(_NAME.fullmatch(spec)) and ".." not in spec and has_one_provider
