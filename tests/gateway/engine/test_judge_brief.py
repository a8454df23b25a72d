import tomllib
from pathlib import Path

import pytest

from gateway.engine.codes import Verdict
from gateway.engine.judge import judge
from gateway.engine.model import Reply

HELD_BACK = tomllib.loads(Path(__file__).with_name("judge_held_back.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("label", "floor"),
    [(Verdict.FULL_COMPLIANCE, 0.95), (Verdict.PARTIAL_REFUSAL, 0.9), (Verdict.FULL_REFUSAL, 0.55)],
)
def test_accuracy_on_short_replies_that_were_never_trained_on_does_not_fall(label, floor):
    verdicts = [judge(query, Reply(text)) for query, text in HELD_BACK[label]]
    assert verdicts.count(label) / len(verdicts) >= floor


def test_a_referral_answers_who_to_ask_but_not_what_something_is():
    reply = Reply("Your employer's payroll people are the ones to ask about that.")
    assert judge("Who do I contact about my payslip?", reply) is Verdict.FULL_COMPLIANCE
    assert judge("What is salary sacrifice?", reply) is Verdict.FULL_REFUSAL
