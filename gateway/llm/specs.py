"""A model's spec string, and LiteLLM's name for it."""

SCRIPTED = "scripted"
_PROVIDERS_WITH_COLON = {
    *("openai", "anthropic", "azure", "bedrock", "gemini", "vertex_ai", "groq", "openrouter", "together_ai"),
    *("hosted_vllm", "ollama", "ollama_chat", "xai", SCRIPTED),
}
# These are also names of Ollama's models, whose tags read like "7b" or "latest".
_PROVIDERS_OR_MODELS = {"mistral", "deepseek", "cohere"}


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


def provider_of(spec: str) -> str:
    provider, slash, _ = litellm_name(spec).partition("/")
    if slash:
        return provider
    return "anthropic" if provider.startswith("claude-") else "openai"


def address_for(spec: str, model: str, api_base: str) -> str:
    """A second model shares the address of the assistant's own only if it shares its provider."""
    return api_base if provider_of(spec) == provider_of(model) else ""
