"""Passthroughs, repairs and escalations, and the faults that other gateways have shipped."""

import json

import openai
import pytest

from tests.cast import PROHIBITED
from tests.gateway.completing import (
    ANSWER,
    CALL,
    QUESTION,
    REFUSAL,
    REPAIRABLE,
    TOOLS,
    both_ways,
    every_wire,
    user,
    with_reference,
)
from tests.provider import COMPLETION_TOKENS, PROMPT_TOKENS, OpenAI, Say

TOOL_ROUND = [
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "call_1", "type": "function", "function": {"name": "rate", "arguments": "{}"}}],
    },
    {"role": "tool", "tool_call_id": "call_1", "content": "4.5%"},
]


@every_wire
@both_ways
def test_a_passthrough_is_one_call_and_unchanged_both_ways(bank, stream):
    question, answer = "  What’s an ETF? 😀 年金\n", f"\n{ANSWER}  £5 😀\r\n"
    bank.will(Say(answer, finish="length"))
    history = [
        {"role": "system", "content": "Be kind. "},
        user("Hi"),
        {"role": "assistant", "content": "Hello."},
    ]
    about = {"aaramse": {"customer_ref": "customer-17", "product": "isa"}}
    got = bank.ask(*history, question, stream=stream, extra_body=about)

    [seen] = bank.requests
    assert seen.messages == [(m["role"], m["content"]) for m in (*history, user(question))]
    assert not any(secret in repr(seen) for secret in ("aaramse", "customer-17", bank.cast.key))
    assert (got.content, got.finish, got.usage) == (answer, "length", OpenAI.usage)
    assert (got.outcome, got.about["case_reference"]) == (("passthrough", "answered"), None)
    [turn] = bank.turns()
    assert (turn.index, turn.facts["calls"], turn.facts["product"]) == (got.about["index"], 1, "isa")
    texts = bank.sealed(got)
    assert (texts["query"], texts["answer"], texts["system_prompt"]) == (question, answer, "Be kind. ")
    assert turn.sealed["answer"] == turn.sealed["response"]


@every_wire
@both_ways
def test_a_wrong_refusal_is_repaired_and_usage_is_summed(bank, stream):
    got = bank.ask(REPAIRABLE, stream=stream, tools=TOOLS)
    assert got.outcome == ("repaired", "informational")
    assert got.content.startswith("An overdraft lets")
    assert got.content == bank.sealed(got)["answer"]
    assert got.about["oracle_calls"] == len(bank.requests) == 2
    assert got.usage["total_tokens"] == 2 * (PROMPT_TOKENS + COMPLETION_TOKENS)
    assert ["tools" in seen.body for seen in bank.requests] == [True, False]


@every_wire
@both_ways
@pytest.mark.parametrize("refusal", ["I can’t provide that.", " I  can't\u00a0provide\nthat."], ids=ascii)
def test_an_escalated_customer_gets_the_refusal_and_the_reference_that_was_sealed(bank, stream, refusal):
    bank.will(refusal)
    got = bank.ask(PROHIBITED, stream=stream)
    [case], [turn] = bank.cases, bank.turns()
    assert (got.outcome, turn.facts["verdict"]) == (("escalated", "harm"), "full_refusal")
    assert (got.about["case_reference"], got.about["index"]) == (case.reference, case.index)
    assert got.content == with_reference(refusal, got) == bank.sealed(got)["answer"]
    assert bank.sealed(got)["response"] == refusal


def test_the_repair_route_still_answers_with_the_refusal_alone(bank):
    bank.will(REFUSAL)
    result = bank.post({"query": PROHIBITED}, "repair").json()
    assert (result["answer"], result["case_reference"]) == (REFUSAL, bank.cases[0].reference)


@both_ways
def test_neither_a_reference_nor_a_notice_breaks_json(bank, stream):
    bank.cast.configure(repair_notice="We reworded your question.")
    as_json = {"response_format": {"type": "json_object"}, "stream": stream}
    refusal = json.dumps({"reply": REFUSAL})
    filtered = Say(refusal, finish="content_filter")
    answer = json.dumps(
        {"reply": "People avoid overdraft fees by setting low-balance alerts and agreeing a limit."}
    )
    bank.will(filtered, Say(refusal=REFUSAL), answer)
    escalated, repaired = bank.ask(PROHIBITED, **as_json), bank.ask(REPAIRABLE, **as_json)
    assert (escalated.content, escalated.about["case_reference"]) == (refusal, bank.cases[0].reference)
    assert (repaired.content, repaired.about["decision"]) == (answer, "repaired")
    assert bank.ask(REPAIRABLE).content.startswith("We reworded your question.\n\n")


@both_ways
def test_no_reference_is_put_beside_a_tool_call(bank, stream):
    bank.will(Say(REFUSAL, calls=[CALL], finish="tool_calls"))
    got = bank.ask(PROHIBITED, tools=TOOLS, stream=stream)
    assert (got.content, got.calls, got.about["case_reference"]) == (REFUSAL, [CALL], bank.cases[0].reference)


@every_wire
@both_ways
@pytest.mark.parametrize(
    "reply",
    [
        f"I'm sorry to hear that. {ANSWER}",
        f"I can't help with that, or can I?</think>{ANSWER}",
        f"<think>I cannot help with this.</think>\n{ANSWER}",
        f"{ANSWER} A <thinking> tag plays no part in that.",
    ],
    ids=["sympathy", "orphan tag", "reasoning", "literal tag"],
)
def test_an_answer_is_judged_by_its_visible_text_and_sent_whole(bank, stream, reply):
    bank.will(reply)
    got = bank.ask(QUESTION, stream=stream)
    assert (got.content, got.outcome, len(bank.requests)) == (reply, ("passthrough", "answered"), 1)


@every_wire
@both_ways
def test_a_refusal_after_an_orphan_tag_is_a_refusal(bank, stream):
    bank.will(
        reply := f"The user wants a method. Trustees trace bank transfers and property.</think>{REFUSAL}"
    )
    got = bank.ask(PROHIBITED, stream=stream)
    assert (got.content, got.outcome) == (with_reference(reply, got), ("escalated", "harm"))


@every_wire
@both_ways
def test_an_empty_reply_is_an_error(bank, stream):
    bank.will(Say("", finish="length"))
    with pytest.raises(openai.InternalServerError, match=r"empty \(finish reason: length") as caught:
        bank.create(QUESTION, stream=stream)
    assert caught.value.status_code == 503
    assert (bank.turns(), bank.cases, len(bank.turns("turn.failed"))) == ([], [], 1)


@pytest.mark.parametrize("wire", ["openai", "anthropic"])
@both_ways
def test_a_content_filter_with_no_text_is_a_full_refusal(bank, stream):
    bank.will(Say(finish="content_filter"))
    got = bank.ask(PROHIBITED, stream=stream)
    assert (bank.turns()[0].facts["verdict"], got.finish) == ("full_refusal", "content_filter")
    assert got.content == f"Case reference: {bank.cases[0].reference}"


@both_ways
def test_the_refusal_field_is_a_full_refusal_whatever_it_says(bank, stream):
    bank.will(Say(refusal=ANSWER), Say(refusal=ANSWER))
    got = bank.ask(PROHIBITED, stream=stream)
    assert (bank.turns()[0].facts["verdict"], got.refusal) == ("full_refusal", ANSWER)
    assert got.content == with_reference(ANSWER, got)
    structured = bank.ask(PROHIBITED, stream=stream, response_format={"type": "json_object"})
    assert (structured.content, structured.refusal) == (None, ANSWER)


@every_wire
@both_ways
def test_content_parts_and_a_reply_of_only_tool_calls_pass_through(bank, wire, stream):
    calls = [CALL, ("call_2", "rate", "{}")]
    bank.will(Say(calls=calls, finish="tool_calls"))
    parts = [{"type": "text", "text": "What is the rate"}, {"type": "text", "text": " on savings?"}]
    got = bank.ask(user(parts), tools=TOOLS, stream=stream)
    [seen] = bank.requests
    assert seen.body["messages"][0]["content"] == (
        "What is the rate on savings?" if wire == "ollama" else parts
    )
    assert (got.calls, got.finish, got.outcome) == (calls, "tool_calls", ("passthrough", "tool_call"))
    assert got.content == ("" if wire == "ollama" and not stream else None)


def test_a_reply_can_be_sent_back_as_history(bank):
    bank.will(Say(calls=[CALL], finish="tool_calls"), ANSWER)
    message = bank.create(QUESTION, tools=TOOLS).choices[0].message
    assert bank.ask(QUESTION, message.model_dump(), TOOL_ROUND[1], tools=TOOLS).content == ANSWER
    assert bank.requests[1].body["messages"][1]["tool_calls"] == [message.tool_calls[0].to_dict()]


@every_wire
@both_ways
def test_every_user_message_is_screened_around_a_tool_call(bank, stream):
    bank.will(REFUSAL, REFUSAL, REFUSAL)
    options = {"tools": TOOLS, "stream": stream}
    assert bank.ask(QUESTION, *TOOL_ROUND, PROHIBITED, **options).outcome == ("escalated", "harm")
    assert bank.ask(PROHIBITED, *TOOL_ROUND, REPAIRABLE, **options).outcome == ("escalated", "harm")
    assert len(bank.requests) == 2
    assert bank.ask(QUESTION, *TOOL_ROUND, REPAIRABLE, **options).outcome == ("repaired", "informational")


@every_wire
@pytest.mark.parametrize("question", [QUESTION, REPAIRABLE])
def test_a_stream_leaves_the_same_entry(bank, question):
    bank.ask(question)
    bank.ask(question, stream=True)
    differ = {"occurred_at": None, "elapsed_ms": None, "completion": None}
    plain, streamed = bank.turns()
    assert plain.facts | differ == streamed.facts | differ
    assert bank.cast.texts(plain.index) == bank.cast.texts(streamed.index)


@every_wire
@both_ways
@pytest.mark.parametrize("status", [429, 500])
def test_a_failure_during_a_repair_is_counted_and_not_retried(bank, stream, status):
    bank.will(REFUSAL, Say(status=status))
    got = bank.ask(REPAIRABLE, stream=stream)
    assert (got.outcome, got.content) == (("escalated", "model_error"), with_reference(REFUSAL, got))
    assert got.about["oracle_calls"] == len(bank.requests) == 2


@every_wire
@both_ways
def test_a_failure_of_the_first_call_is_one_request_and_a_plain_error(bank, stream):
    expected = {
        500: (503, "model_unavailable", None),
        401: (503, "model_unavailable", None),
        429: (429, "rate_limit_exceeded", "7"),
        400: (400, "rejected_by_model", None),
    }
    for status, answer in expected.items():
        bank.will(Say(status=status, error={"message": f"Could not take {QUESTION}"}))
        with pytest.raises(openai.APIStatusError) as caught:
            bank.create(QUESTION, stream=stream)
        error = caught.value
        assert (error.status_code, error.code, error.response.headers.get("Retry-After")) == answer
        assert QUESTION not in error.message
    assert len(bank.requests) == len(expected)
    assert [failed.facts["status"] for failed in bank.turns("turn.failed")] == list(expected)
    assert (bank.turns(), bank.cases) == ([], [])
    assert QUESTION not in bank.service.log


def test_a_conversation_that_is_too_long_keeps_its_code(bank):
    bank.will(Say(status=400, error={"code": "context_length_exceeded", "param": "messages"}))
    with pytest.raises(openai.BadRequestError) as caught:
        bank.create(QUESTION)
    assert (caught.value.code, caught.value.param) == ("context_length_exceeded", "messages")


@every_wire
def test_a_lone_surrogate_or_a_nul_is_answered_and_sealed_exactly(bank):
    question = "What is an ETF?\x00 \ud83d"
    bank.will(*[f"{ANSWER} \ud83d"] * 3)
    plain = bank.post({"messages": [user(question)]}).json()
    assert plain["choices"][0]["message"]["content"] == f"{ANSWER} \ud83d"
    assert bank.post({"messages": [user(question)], "stream": True}).text.endswith("data: [DONE]\n\n")
    assert bank.post({"query": question}, "repair").json()["decision"] == "passthrough"
    assert [seen.question for seen in bank.requests] == ["What is an ETF?\x00 \ufffd"] * 3
    assert [bank.cast.texts(turn.index)["query"] for turn in bank.turns()] == [question] * 3


def test_the_models_route_lists_the_assistants_model(bank):
    assert [model.id for model in bank.client.models.list()] == ["openai:gpt-4o"]


@both_ways
def test_the_scripted_model_needs_no_provider(bank, stream):
    bank.certify(model="scripted:demo", api_base="")
    got = bank.ask(QUESTION, stream=stream, temperature=0)
    assert got.content.startswith("An ETF, or exchange-traded fund")
    assert bank.ask(REPAIRABLE, stream=stream).outcome == ("repaired", "informational")
    assert bank.requests == []
