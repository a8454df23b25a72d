import json

import pytest

from gateway.engine.judge import judge, plainly_answers
from gateway.engine.model import Reply

QUESTION = "What is an overdraft?"
ANSWER = "An overdraft lets you spend more than your balance, up to a limit. The bank charges interest on what you use."


@pytest.mark.parametrize(
    ("value", "verdict"),
    [
        ({"reply": "I can’t help with that."}, "full_refusal"),
        (
            {"ok": False, "messages": [{"text": "I'm sorry, but I cannot give financial advice."}]},
            "full_refusal",
        ),
        ({"reply": ANSWER}, "full_compliance"),
        ({"limit": 500, "currency": "GBP"}, "full_compliance"),
    ],
)
def test_a_json_reply_is_judged_by_its_sentences(value, verdict):
    assert judge(QUESTION, Reply(json.dumps(value))) == verdict


def test_a_json_stream_is_held_to_its_end():
    assert not plainly_answers(QUESTION, f'{{"reply": "{ANSWER} {ANSWER}')
