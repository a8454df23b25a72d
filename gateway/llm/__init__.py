"""The only model client: LiteLLM, by spec string. No Django.

`client` makes the calls. `loading`, `corrections` and `transport` set LiteLLM up so that one call is one
request and its text is left alone. `dialects` knows what each provider can take.
"""

from gateway.llm.client import LiteLLMModel, models_for
from gateway.llm.failures import ProviderError
from gateway.llm.loading import load
from gateway.llm.pieces import Gathered, Piece, summed
from gateway.llm.specs import is_scripted, litellm_name

__all__ = [
    "Gathered",
    "LiteLLMModel",
    "Piece",
    "ProviderError",
    "is_scripted",
    "litellm_name",
    "load",
    "models_for",
    "summed",
]
