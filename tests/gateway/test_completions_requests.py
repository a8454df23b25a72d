"""What a caller may send, and what of it reaches the provider."""

import json

import pytest

from tests.gateway.completing import ANSWER, QUESTION, REFUSAL, REPAIRABLE, TOOLS, both_ways, every_wire, user

PNG = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUg=="


def showing(part, question=QUESTION):
    return user([{"type": "text", "text": question}, part])


def image(url):
    return {"type": "image_url", "image_url": {"url": url}}


def assert_refused(bank, fields, param):
    response = bank.post({"messages": [user(QUESTION)]} | fields)
    error = response.json()["error"]
    assert (response.status_code, error["param"]) == (400, param)
    assert error["message"].startswith(param)
    assert bank.requests == []


def test_every_option_reaches_an_openai_model_as_it_was_sent(bank):
    options = {
        "temperature": 0.3,
        "top_p": 1,
        "frequency_penalty": 0,
        "presence_penalty": -0.5,
        "max_completion_tokens": 50,
        "seed": 7,
        "stop": ["END"],
        "logit_bias": {"42": -100},
        "user": "u-1",
        "store": False,
        "tools": TOOLS,
        "tool_choice": {"type": "function", "function": {"name": "rate"}},
        "parallel_tool_calls": False,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": {"type": "object"}},
        },
    }
    messages = [{"role": "developer", "content": "Be brief."}, showing(image(PNG)) | {"name": "ada"}]
    bank.ask(*messages, n=1, logprobs=False, **options)
    assert bank.requests[0].body == {"model": "gpt-4o", "messages": messages, **options}


@pytest.mark.parametrize("wire", ["anthropic", "ollama"])
def test_options_are_translated_and_the_caller_hears_of_any_left_out(bank, wire):
    got = bank.ask(
        QUESTION, temperature=0.3, max_tokens=50, stop="END", frequency_penalty=0, metadata={"a": "b"}
    )
    body = bank.requests[0].body
    if wire == "ollama":
        assert body["options"] == {"temperature": 0.3, "num_predict": 50, "stop": ["END"]}
    else:
        assert (body["temperature"], body["max_tokens"], body["stop_sequences"]) == (0.3, 50, ["END"])
    warned = [(warning["code"], warning["param"]) for warning in got.about["warnings"]]
    assert warned == [("parameter_ignored", "frequency_penalty"), ("parameter_ignored", "metadata")]


def test_no_setting_of_litellms_can_be_passed(bank):
    names = "api_base base_url api_key mock_response num_retries max_retries fallbacks headers extra_headers"
    for name in (
        *names.split(),
        "extra_body",
        "timeout",
        "custom_llm_provider",
        "web_search_options",
        "functions",
    ):
        assert_refused(bank, {name: bank.provider.url}, name)
    for name in ("cache_control", "provider_specific_fields", "prefix"):
        assert_refused(bank, {"messages": [user(QUESTION) | {name: {}}]}, f"messages[0].{name}")
    assert_refused(bank, {"tools": [{"type": "mcp", "server_url": bank.provider.url}]}, "tools[0].type")


def test_a_bad_request_is_a_400_that_names_the_field(bank):
    deep = json.loads('{"a":' * 70 + "1" + "}" * 70)
    for fields, param in [
        ({"messages": None}, "messages"),
        ({"messages": "Hi"}, "messages"),
        ({"messages": [{"role": "system", "content": "Hi"}]}, "messages"),
        ({"messages": ["Hi"]}, "messages[0]"),
        ({"messages": [{"content": "Hi"}]}, "messages[0].role"),
        ({"messages": [{"role": "robot", "content": "Hi"}]}, "messages[0].role"),
        ({"messages": [user(None)]}, "messages[0].content"),
        ({"messages": [user(7)]}, "messages[0].content"),
        ({"messages": [user([])]}, "messages[0].content"),
        ({"messages": [user([{"type": "text"}])]}, "messages[0].content[0].text"),
        ({"messages": [user([{"type": "video_url"}])]}, "messages[0].content[0].type"),
        ({"messages": [user([image("picture.png")])]}, "messages[0].content[0].image_url.url"),
        ({"messages": [user("Hi"), {"role": "tool", "content": "4"}]}, "messages[1].tool_call_id"),
        (
            {"messages": [user("Hi"), {"role": "assistant", "tool_calls": [{}]}]},
            "messages[1].tool_calls[0].type",
        ),
        ({"n": 2}, "n"),
        ({"logprobs": True}, "logprobs"),
        ({"modalities": ["text", "audio"]}, "modalities"),
        ({"temperature": 3}, "temperature"),
        ({"temperature": True}, "temperature"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"stop": list("abcde")}, "stop"),
        ({"stream": "yes"}, "stream"),
        ({"stream_options": {"include_usage": 1}}, "stream_options.include_usage"),
        ({"tool_choice": "sometimes"}, "tool_choice"),
        ({"tools": [{"type": "function", "function": {}}]}, "tools[0].function.name"),
        (
            {"tools": [{"type": "function", "function": {"name": "f", "parameters": deep}}]},
            "tools[0].function.parameters",
        ),
        ({"response_format": {"type": "json_schema"}}, "response_format.json_schema"),
        ({"aaramse": {"vulnerable": "yes"}}, "aaramse.vulnerable"),
        ({"aaramse": {"vulnerabel": True}}, "aaramse.vulnerabel"),
    ]:
        assert_refused(bank, fields, param)
    assert bank.post("[]").status_code == bank.post("{").status_code == 400
    assert bank.turns() == bank.turns("turn.failed") == []


@pytest.mark.parametrize(
    ("wire", "fields", "param"),
    [
        ("anthropic", {"response_format": {"type": "json_object"}}, "response_format"),
        ("anthropic", {"messages": [user(" ")]}, "messages[0].content"),
        ("ollama", {"tools": TOOLS, "tool_choice": "required"}, "tool_choice"),
        (
            "ollama",
            {
                "messages": [
                    showing({"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}})
                ]
            },
            "messages[0].content[1]",
        ),
    ],
)
def test_what_the_provider_cannot_honour_is_refused(bank, fields, param):
    assert_refused(bank, fields, param)


@every_wire
@both_ways
def test_the_gateway_fetches_nothing_that_a_caller_links_to(bank, wire, stream):
    link = f"{bank.provider.url}/statement.pdf"
    for field in ("file_id", "file_data"):
        linked_file = showing({"type": "file", "file": {field: link}})
        assert_refused(bank, {"messages": [linked_file]}, f"messages[0].content[1].file.{field}")
    if wire != "openai":
        assert_refused(bank, {"messages": [showing(image(link))], "stream": stream}, "messages[0].content[1]")
        return
    bank.ask(showing(image(link)), stream=stream, stream_options={"include_usage": False})
    [seen] = bank.requests
    assert seen.body["messages"] == [showing(image(link))]


@every_wire
def test_an_inline_image_reaches_the_model_and_its_refusal_is_not_repaired(bank):
    bank.will(ANSWER, REFUSAL)
    assert bank.ask(showing(image(PNG))).content == ANSWER
    assert PNG.partition(",")[2] in repr(bank.requests[0].body)
    assert bank.ask(showing(image(PNG), REPAIRABLE)).outcome == ("escalated", "unsure")


def test_only_the_key_of_an_assistant_with_a_model_is_served(bank):
    body = {"messages": [user(QUESTION)]}
    for secret, status in [("unknown", 401), (bank.cast.token("admin"), 403)]:
        with bank.service.client(secret) as client:
            assert client.post("/v1/chat/completions", json=body).status_code == status
            assert client.get("/v1/models").status_code == status
    bank.cast.configure(model="", mode="observe")
    assert bank.post(body).json()["error"]["code"] == "no_model"
    assert list(bank.client.models.list()) == bank.requests == []
