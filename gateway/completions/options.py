"""The tools and sampling parameters that a caller may set, each with its reader."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gateway.completions.reading import Strict, present
from ledger.rest.fields import MAX_ID

# LiteLLM would cut a longer list in silence.
_MAX_STOPS = 4


def _stop(body: Strict, name: str) -> object:
    stop = body.source[name]
    stops = stop if isinstance(stop, list) else [stop]
    if len(stops) > _MAX_STOPS or not all(isinstance(one, str) for one in stops):
        body.refuse(name, f"must be a string, or a list of up to {_MAX_STOPS}")
    return stop or None


def _logit_bias(body: Strict, name: str) -> object:
    biases = Strict(body.source[name], name)
    if not all(token.isascii() and token.isdecimal() for token in biases.source):
        body.refuse(name, "must have token ids as its keys")
    return {token: biases.number(token, -100, 100) for token in biases.source} or None


def _definition(holder: Strict, name: str, schema: str) -> dict[str, Any]:
    """A function and a response's schema are described alike."""
    fields = holder.within(name, ("name", "description", schema, "strict"))
    return present(
        name=fields.words("name", MAX_ID),
        description=None if fields.source.get("description") is None else fields.text("description"),
        **{schema: fields.schema(schema)},
        strict=fields.flag("strict"),
    )


def _tools(body: Strict, name: str) -> object:
    """Functions only: for other types LiteLLM may itself connect to a server that the tool names."""
    tools = []
    for tool in body.each(name):
        kind = tool.kind("type", ("function",))
        tool.only(("type", kind))
        tools.append({"type": kind, kind: _definition(tool, kind, "parameters")})
    return tools or None


def _tool_choice(body: Strict, name: str) -> object:
    if isinstance(body.source[name], str):
        return body.kind(name, ("none", "auto", "required"))
    choice = body.within(name, ("type", "function"))
    kind = choice.kind("type", ("function",))
    return {"type": kind, kind: {"name": choice.within(kind, ("name",)).words("name", MAX_ID)}}


def _response_format(body: Strict, name: str) -> object:
    form = body.within(name, ("type", "json_schema"))
    kind = form.kind("type", ("text", "json_object", "json_schema"))
    return {"type": kind} | ({kind: _definition(form, kind, "schema")} if kind == "json_schema" else {})


def _word(body: Strict, name: str) -> object:
    return body.like(name, r"\w{1,32}", 'one of the model\'s settings, such as "low"')


READERS: dict[str, Callable[[Strict, str], object]] = {
    "temperature": partial(Strict.number, low=0, high=2),
    "top_p": partial(Strict.number, low=0, high=1),
    "frequency_penalty": partial(Strict.number, low=-2, high=2),
    "presence_penalty": partial(Strict.number, low=-2, high=2),
    "max_tokens": partial(Strict.integer, low=1),
    "max_completion_tokens": partial(Strict.integer, low=1),
    "seed": partial(Strict.integer, low=-(2**63), high=2**63 - 1),
    "stop": _stop,
    "logit_bias": _logit_bias,
    "tools": _tools,
    "tool_choice": _tool_choice,
    "response_format": _response_format,
    **dict.fromkeys(("parallel_tool_calls", "store"), Strict.flag),
    **dict.fromkeys(("reasoning_effort", "verbosity", "service_tier", "prompt_cache_retention"), _word),
    **dict.fromkeys(("user", "safety_identifier", "prompt_cache_key"), partial(Strict.text, limit=MAX_ID)),
}


def read_options(body: Strict) -> dict[str, Any]:
    given = [name for name in READERS if body.source.get(name) is not None]
    return present(**{name: READERS[name](body, name) for name in given})
