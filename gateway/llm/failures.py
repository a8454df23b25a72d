"""LiteLLM's exceptions as one error. A provider's own message may quote the customer, so it is left out."""

import re

from gateway.engine.model import ModelError
from gateway.llm.loading import load

_REJECTED = (400, 413, 422)


class ProviderError(ModelError):
    # What the provider said of a request that it would not take.
    param: str | None = None
    too_long = False
    retry_after: str | None = None

    @property
    def is_rejection(self) -> bool:
        """Whether the request itself was at fault, so that sending it again cannot help."""
        return self.status in _REJECTED


def _code_of(error: Exception) -> object:
    """LiteLLM sorts errors by their wording, and misses some that the provider's own code makes plain."""
    body = getattr(error, "body", None)
    return body.get("code") if isinstance(body, dict) else None


def is_filtered(error: Exception) -> bool:
    """Whether the provider's content filter stopped the call, which is a refusal."""
    is_coded = _code_of(error) in ("content_policy_violation", "content_filter")
    return is_coded or isinstance(error, load().ContentPolicyViolationError)


def failure(spec: str, error: Exception, *, begun: bool) -> ProviderError:
    """`begun`: the provider had accepted the request, so whatever status LiteLLM gives is its own invention."""
    litellm = load()
    status = None if begun else getattr(error, "status_code", None)
    if begun:
        problem = "broke off its reply"
    elif isinstance(error, litellm.Timeout):
        problem = "did not reply in time"
    elif isinstance(error, litellm.APIConnectionError) or "onnection error" in str(error):
        problem, status = "could not be reached", None
    elif isinstance(error, litellm.AuthenticationError) or (
        status not in _REJECTED and "api_key" in str(error)
    ):
        problem = "refused the provider key, or none is set in the environment"
    else:
        problem = f"failed with {type(error).__name__}" + (f" (HTTP {status})" if status else "")
    failed = ProviderError(f"the model {spec} {problem}", status=status)
    headers = getattr(error, "litellm_response_headers", None) or {}
    failed.retry_after = _if_like(r"\d{1,6}", headers.get("retry-after"))
    failed.param = _if_like(r"[a-z_][\w.\[\]]{0,79}", getattr(error, "param", None))
    failed.too_long = (
        isinstance(error, litellm.ContextWindowExceededError) or _code_of(error) == "context_length_exceeded"
    )
    return failed


def _if_like(pattern: str, value: object) -> str | None:
    return value if isinstance(value, str) and re.fullmatch(pattern, value, re.ASCII) else None
