"""What the provider really sees, and what comes back, on each wire format."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway import llm
from gateway.engine.model import ModelError, Request
from gateway.llm.loading import load
from tests.provider import WIRES, Provider, Say
from tests.service import eventually

HELLO = {"role": "user", "content": "Hello"}
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])


@pytest.fixture(params=WIRES)
def provider(request):
    with Provider(request.param) as running:
        yield running


def ask(provider, *messages, stream=False, timeout_s=60, **options):
    model = llm.LiteLLMModel(provider.settings["model"], provider.settings["api_base"])
    request = Request(messages or (HELLO,), options=options, timeout_s=timeout_s)
    return llm.Gathered(model.pieces(request, stream=stream)).reply


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("openai:gpt-5", "openai/gpt-5"),
        ("gemma4:12b", "ollama_chat/gemma4:12b"),
        ("mistral:7b", "ollama_chat/mistral:7b"),
        ("mistral:mistral-large", "mistral/mistral-large"),
        ("anthropic/claude-sonnet-4-5", "anthropic/claude-sonnet-4-5"),
    ],
)
def test_a_spec_names_its_provider(spec, name):
    assert llm.litellm_name(spec) == name


def test_a_call_is_one_request_with_only_what_the_format_needs(provider):
    ask(provider)
    ask(provider, stream=True)
    time.sleep(0.3)  # LiteLLM's own look-ups come from a thread, after the reply.
    needed = {"openai": set(), "anthropic": {"max_tokens"}, "ollama": {"options", "think"}}[provider.wire]
    assert [seen.body.keys() - {"model", "messages", "stream"} for seen in provider.requests] == [needed] * 2
    assert not provider.requests[0].body.get("options")


def test_only_our_own_calls_go_unpriced_and_only_while_nobody_listens(monkeypatch):
    litellm, priced, heard = load(), [], []
    pricing = "litellm.litellm_core_utils.litellm_logging.Logging.response_cost_calculator"
    monkeypatch.setattr(pricing, lambda *_, **__: priced.append(1))
    with Provider("openai") as provider:
        ask(provider)
        assert not priced
        litellm.completion("openai/gpt-4o", [HELLO], api_base=provider.settings["api_base"], api_key="none")
        assert priced
        monkeypatch.setattr(litellm, "success_callback", [lambda *call: heard.append(call)])
        ask(provider)
        eventually(lambda: heard)


@both_ways
@pytest.mark.parametrize(
    "text",
    [
        "<think>Let me see.</think>\n\nAn answer. ",
        "<thinking>a</thinking>b",
        "The tag <think> opens, and the rest follows.",
        " £5 😀 年金 \x00 \ud83d \u2028\r\n",
    ],
    ids=ascii,
)
def test_a_reply_comes_back_exactly(provider, stream, text):
    provider.will(text)
    assert ask(provider, stream=stream).text == text


def test_reasoning_tags_in_the_history_are_sent_as_they_are(provider):
    ask(provider, HELLO, {"role": "assistant", "content": "<think>x</think>Hi"}, HELLO)
    [seen] = provider.requests
    assert seen.messages[1] == ("assistant", "<think>x</think>Hi")
    assert "thinking" not in seen.body["messages"][1]


def test_no_words_are_put_into_a_conversation(provider):
    call = {"id": "c1", "type": "function", "function": {"name": "rate", "arguments": "{}"}}
    ask(
        provider,
        {"role": "assistant", "content": "Welcome."},
        HELLO,
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": ""},
        {"role": "assistant", "content": "Done."},
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Thanks"},
    )
    said = sorted(text for _, text in provider.requests[0].messages if text)
    assert said == ["Be brief.", "Done.", "Hello", "Thanks", "Welcome."]


def test_the_developer_role_is_kept_where_it_exists(provider):
    ask(provider, {"role": "developer", "content": "Be brief."}, HELLO)
    role = "developer" if provider.wire == "openai" else "system"
    assert provider.requests[0].messages[0] == (role, "Be brief.")


@both_ways
def test_a_forced_tool_call_keeps_its_finish_reason(stream):
    with Provider() as provider:
        provider.will(Say(calls=[("c1", "rate", '{"of":  "é"}')], finish="stop"))
        reply = ask(provider, stream=stream)
    assert (reply.finish_reason, reply.tool_calls[0]["function"]["arguments"]) == ("stop", '{"of":  "é"}')


@both_ways
def test_a_request_that_a_content_filter_blocks_is_a_refusal(stream):
    with Provider() as provider:
        error = {"code": "content_policy_violation", "type": "invalid_request_error"}
        provider.will(Say(status=400, error=error))
        assert ask(provider, stream=stream).finish_reason == "content_filter"


@pytest.mark.parametrize("fault", ["cut", "silence", "error"])
def test_a_stream_that_breaks_off_is_an_outage(provider, fault):
    provider.will(Say("An ETF is", fault=fault))
    with pytest.raises(llm.ProviderError, match="broke off") as caught:
        ask(provider, stream=True)
    assert not caught.value.is_rejection


@both_ways
def test_the_timeout_bounds_the_whole_of_a_trickling_reply(provider, stream):
    provider.will(Say("An ETF is", fault="trickle"))
    with pytest.raises(ModelError, match="in time"):
        ask(provider, stream=stream, timeout_s=0.5)


def test_more_than_a_hundred_calls_can_wait_at_once(provider):
    gate = threading.Event()
    provider.will(*[Say("Hi", gate=gate)] * 105)
    with ThreadPoolExecutor(105) as pool:
        calls = [pool.submit(ask, provider) for _ in range(105)]
        try:
            eventually(lambda: len(provider.requests) == 105)
        finally:
            gate.set()
    assert {call.result().text for call in calls} == {"Hi"}
