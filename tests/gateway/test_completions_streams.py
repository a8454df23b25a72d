"""When a stream is released, how it ends, and idempotent replays."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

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
    Got,
    every_wire,
    user,
    with_reference,
)
from tests.provider import Say
from tests.service import eventually

OPENING = len(ANSWER.split()) - 2


def read_text(chunks):
    """Reads up to the first chunk that has text."""
    read = []
    while not (read and read[-1].choices[0].delta.content):
        read.append(next(chunks))
    return read


@every_wire
def test_an_answer_is_released_before_it_ends_and_the_last_chunk_follows_the_commit(bank):
    bank.will(Say(ANSWER, gate=(gate := threading.Event()), gate_after=OPENING))
    stream = bank.create(QUESTION, stream=True)
    chunks = read_text(stream)
    assert bank.turns() == []
    gate.set()
    while not hasattr(chunks[-1], "aaramse"):
        chunks.append(next(stream))
    assert [turn.index for turn in bank.turns()] == [chunks[-1].aaramse["index"]]
    assert list(stream) == []
    got = Got.of_chunks(chunks)
    assert (got.content, got.finish, got.usage) == (ANSWER, "stop", None)
    assert "stream_options" not in bank.requests[0].body


def test_the_clients_own_stream_helper_puts_a_tool_call_together(bank):
    bank.will(Say("Let me look.", calls=[CALL], finish="tool_calls"))
    with bank.client.chat.completions.stream(model="any", messages=[user(QUESTION)], tools=TOOLS) as stream:
        message = stream.get_final_completion().choices[0].message
    [call] = message.tool_calls
    assert (message.content, (call.id, call.function.name, call.function.arguments)) == ("Let me look.", CALL)
    assert bank.turns()[0].facts["completion"]["released"]


def test_a_refusal_that_comes_after_release_is_escalated_and_not_repaired(bank):
    opening = "People avoid overdraft fees by setting low-balance alerts and moving bills to payday. Many "
    bank.will(Say(opening, finish="content_filter"))
    got = bank.ask(REPAIRABLE, stream=True)
    assert (got.outcome, got.finish, len(bank.requests)) == (
        ("escalated", "late_refusal"),
        "content_filter",
        1,
    )
    assert got.content == with_reference(opening, got) == bank.sealed(got)["answer"]


@every_wire
def test_an_outage_while_a_stream_is_held_is_a_plain_503(bank):
    bank.will(Say("An ETF", fault="cut"))
    with pytest.raises(openai.InternalServerError) as caught:
        bank.create(QUESTION, stream=True)
    [failed] = bank.turns("turn.failed")
    assert (caught.value.status_code, bank.cast.texts(failed.index)) == (503, {"query": QUESTION})


@every_wire
@pytest.mark.parametrize("fault", ["cut", "error"])
def test_an_outage_in_mid_stream_is_an_error_event_and_is_recorded(bank, fault):
    bank.will(Say(ANSWER, fault=fault))
    shown = []
    with pytest.raises(openai.APIError, match="broke off") as caught:
        shown.extend(chunk.choices[0].delta.content or "" for chunk in bank.create(QUESTION, stream=True))
    [failed] = bank.turns("turn.failed")
    assert (caught.value.code, bank.turns()) == ("model_unavailable", [])
    assert "".join(shown) == ANSWER == bank.cast.texts(failed.index)["answer"]


@pytest.mark.parametrize("text", [ANSWER, REFUSAL], ids=["released", "held"])
def test_the_deadline_ends_a_trickling_stream(bank, text):
    bank.cast.configure(deadline_s=1)
    bank.will(Say(text, fault="trickle"))
    with pytest.raises(openai.APIError, match="did not reply in time"):
        bank.ask(QUESTION, stream=True)
    assert len(bank.turns("turn.failed")) == 1


@every_wire
def test_a_dropped_stream_is_recorded_once_and_whole_and_can_be_replayed(bank):
    whole = ANSWER + "".join(f" Fund {number} is one." for number in range(30))
    bank.will(Say(whole, gate=(gate := threading.Event()), gate_after=OPENING))
    with bank.create(QUESTION, stream=True, key="k") as stream:
        read_text(stream)
    time.sleep(0.1)
    gate.set()
    [turn] = eventually(bank.turns)
    assert turn.facts["completion"]["dropped"]
    assert bank.ask(QUESTION, stream=True, key="k").content == whole == bank.cast.texts(turn.index)["answer"]
    assert (len(bank.turns()), len(bank.requests), bank.turns("turn.failed")) == (1, 1, [])


@pytest.mark.parametrize("stream", [False, True])
def test_a_caller_who_gives_up_while_waiting_still_leaves_a_case(bank, stream):
    bank.will(Say(REFUSAL, gate=(gate := threading.Event())))
    with pytest.raises(openai.APITimeoutError):
        bank.create(PROHIBITED, stream=stream, timeout=0.3)
    gate.set()
    assert [case.index for case in eventually(lambda: bank.cases)] == [turn.index for turn in bank.turns()]


@pytest.mark.parametrize("first_streams", [False, True])
@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (QUESTION, Say(ANSWER, finish="length")),
        (QUESTION, Say(calls=[CALL], finish="tool_calls")),
        (REPAIRABLE, Say(REFUSAL)),
        (PROHIBITED, Say(refusal=REFUSAL)),
    ],
    ids=["answer", "tool call", "repair", "escalation"],
)
def test_an_idempotency_key_replays_the_first_result_in_either_form(bank, question, reply, first_streams):
    bank.will(reply)
    first = bank.ask(question, key="k", stream=first_streams)
    assert bank.ask(question, key="k") == bank.ask(question, key="k", stream=True) == first
    assert (len(bank.requests), len(bank.turns())) == (first.about["oracle_calls"], 1)


def test_a_key_is_refused_while_its_turn_runs_and_for_another_request(bank):
    bank.will(Say(ANSWER, gate=(gate := threading.Event())))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(bank.ask, QUESTION, key="k")
        eventually(lambda: bank.requests)
        with pytest.raises(openai.ConflictError, match="still running"):
            bank.ask(QUESTION, key="k", stream=True)
        gate.set()
    assert first.result().content == ANSWER
    with pytest.raises(openai.ConflictError, match="another request"):
        bank.ask(QUESTION, key="k", temperature=1)


def test_a_key_is_free_again_after_an_outage(bank):
    bank.will(Say(ANSWER, fault="cut"), ANSWER)
    with pytest.raises(openai.APIError):
        bank.ask(QUESTION, key="k", stream=True)
    assert bank.ask(QUESTION, key="k", stream=True).content == ANSWER


def test_a_replay_restores_nothing_after_an_erasure(bank):
    options = {"key": "k", "extra_body": {"aaramse": {"customer_ref": "c-1"}}}
    bank.ask(QUESTION, **options)
    erasure = json.dumps({"customer_ref": "c-1", "reason": "They asked."})
    assert bank.cast.api("officer").post(f"{bank.cast.url}/erasures", erasure).status_code == 201
    for stream in (False, True):
        with pytest.raises(openai.APIStatusError) as caught:
            bank.ask(QUESTION, stream=stream, **options)
        assert (caught.value.status_code, caught.value.code, len(bank.requests)) == (410, "erased", 1)
