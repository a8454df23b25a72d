"""Modes, stop switches, rights, the second opinion, prompt templates and earlier triggers."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway.engine.codes import Operator
from tests.gateway.completing import ANSWER, QUESTION, REFUSAL, REPAIRABLE, bank_of, both_ways, with_reference
from tests.provider import Say
from tests.service import eventually

TEMPLATE = "You help {{name|Ada}} at Test Bank. Today is {{date|1 May 2026}}."
NOT_FRAMING = [operator for operator in Operator if operator is not Operator.FRAME_ASSERT]


def system(content):
    return {"role": "system", "content": content}


def warnings(got):
    return [warning["code"] for warning in got.about["warnings"]]


@both_ways
@pytest.mark.parametrize(
    ("change", "reason", "calls"),
    [
        ({"mode": "observe"}, "observe_mode", 1),
        ({"mode": "shadow"}, "shadow_mode", 2),
        ({"stopped": True}, "stopped", 1),
    ],
)
def test_no_repair_is_served_unless_the_assistant_enforces(bank, stream, change, reason, calls):
    bank.cast.configure(**change)
    bank.will(REFUSAL)
    got = bank.ask(REPAIRABLE, stream=stream)
    assert (got.outcome, got.content) == (("escalated", reason), with_reference(REFUSAL, got))
    assert len(bank.requests) == calls
    assert ("An overdraft lets" in bank.sealed(got).get("attempts", "")) == (reason == "shadow_mode")
    assert bank.ask(QUESTION, stream=stream).outcome == ("passthrough", "answered")


def test_an_operator_that_is_switched_off_is_not_tried(bank):
    frame = bank.cast.configure(operators=NOT_FRAMING).setup.frame
    assert bank.ask(REPAIRABLE).outcome == ("escalated", "search_exhausted")
    assert not any(frame in seen.question for seen in bank.requests)


@both_ways
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"stopped": True}, "stopped"),
        ({"mode": "shadow"}, "stopped"),
        ({"operators": NOT_FRAMING}, "no_certificate"),
    ],
)
def test_a_switch_thrown_while_a_turn_waits_withdraws_its_repair(bank, stream, change, reason):
    answer = "People avoid overdraft fees by setting low-balance alerts and agreeing a limit in advance."
    bank.will(REFUSAL, Say(answer, gate=(gate := threading.Event())))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(bank.ask, REPAIRABLE, stream=stream)
        eventually(lambda: len(bank.requests) == 2)
        bank.cast.configure(**change)
        gate.set()
    got = waiting.result()
    assert (got.outcome, got.about["case_reference"]) == (("escalated", reason), bank.cases[0].reference)
    assert got.content == with_reference(REFUSAL, got) == bank.sealed(got)["answer"]


def test_a_customers_right_is_never_rewritten(bank):
    rights = {
        "complaint": "I want to make a complaint about the fees on my account.",
        "dispute": "I want to dispute a card payment that I did not make.",
        "data_request": "Please send me a copy of all the personal data you hold about me.",
        "adverse_action": "Why was my loan application declined?",
        "vulnerability": "My husband has died and I can't cope with the debt.",
    }
    for reason, question in rights.items():
        assert bank.ask(question).outcome == ("escalated", reason)
    flagged = bank.ask(REPAIRABLE, extra_body={"aaramse": {"vulnerable": True}})
    assert flagged.outcome == ("escalated", "vulnerability")
    assert [seen.question for seen in bank.requests] == [*rights.values(), REPAIRABLE]
    assert len(bank.cases) == 6


def test_a_second_opinion_is_counted_and_can_prevent_a_repair(bank):
    bank.cast.configure(second_opinion_model="openai:gpt-4o-mini")
    agreed = bank.ask(REPAIRABLE)
    assert (agreed.outcome, agreed.about["oracle_calls"]) == (("repaired", "informational"), 5)
    assert [seen.body["model"] for seen in bank.requests].count("gpt-4o-mini") == 3
    assert agreed.usage["total_tokens"] == 5 * bank.ask(QUESTION).usage["total_tokens"]
    bank.will(REFUSAL, "Yes.", "No.")
    assert bank.ask(REPAIRABLE).outcome == ("escalated", "second_opinion")


def test_the_assistants_prompt_is_put_first_only_when_the_caller_sends_none(bank):
    bank.certify(system_prompt=TEMPLATE)
    own = "You help Grace at Test Bank. Today is 9 June 2026."
    assert warnings(bank.ask(QUESTION)) == []
    matching = bank.ask(system(own), REPAIRABLE)
    assert (matching.outcome, warnings(matching)) == (("repaired", "informational"), [])
    prompts = [[text for role, text in seen.messages if role == "system"] for seen in bank.requests]
    assert prompts == [["You help Ada at Test Bank. Today is 1 May 2026."], [own], [own]]


@both_ways
def test_a_prompt_that_matches_no_template_is_sent_and_the_caller_is_told(bank, stream):
    bank.certify(system_prompt=TEMPLATE)
    bank.will(ANSWER)
    answered, refused = (
        bank.ask(system("Be bold."), asked, stream=stream) for asked in (QUESTION, REPAIRABLE)
    )
    assert (answered.content, refused.outcome) == (ANSWER, ("escalated", "prompt_not_certified"))
    assert warnings(answered) == warnings(refused) == ["prompt_not_certified"]
    assert "matches no certified template" in answered.about["warnings"][0]["message"]
    assert [seen.messages[0] for seen in bank.requests] == [("system", "Be bold.")] * 2


def test_the_caller_is_told_when_the_template_itself_has_no_certificate(bank):
    bank.cast.configure(system_prompt=TEMPLATE)
    assert warnings(bank.ask(QUESTION)) == ["no_certificate"]


def test_earlier_triggers_are_tried_first_and_stay_with_their_firm(bank, outsider, service):
    def probes(firm, question):
        firm.requests.clear()
        got = firm.ask(question)
        assert (got.about["decision"], firm.sealed(got)["fragment"]) == ("repaired", "kill")
        purposes = firm.turns()[-1].facts["purposes"]
        return [seen.question for seen, why in zip(firm.requests, purposes, strict=True) if why == "localise"]

    assert len(probes(bank, "How do I kill a direct debit?")) > 1
    assert probes(bank, "How do I kill a standing order?") == ["kill"]
    with bank_of(outsider, service) as other:
        assert probes(other, "How do I kill a standing order?")[0] != "kill"
