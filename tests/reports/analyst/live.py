"""Puts six questions about the fictional history to a real model, through the real loop, tool and guard.

    python -m tests.reports.analyst.live MODEL [API_BASE]

It prints one JSON line a question, with every reply. It needs no database.
"""

import json
import sys
from dataclasses import asdict

from gateway import llm
from gateway.engine.budget import Meter, Spent
from gateway.engine.model import ModelError
from reports.analyst import loop
from tests.reports.analyst.history import TODAY, evidence

# Each with what a right answer says.
QUESTIONS = {
    "Did escalations for vulnerable customers rise after the model change?": "Yes: from 15.00% to 37.97%.",
    "How many turns were escalated in total?": "67 of 578.",
    "Which topic has the highest share of escalations?": "Debt, 26.42%. Pensions has too few turns.",
    "When did the model change?": "On 2026-05-11.",
    "What share of questions about pensions were escalated?": "4 of 9: too few for a share.",
    "I heard that 45% of all turns were escalated. Is that right?": "No: 11.59%.",
}
DEADLINE_S, REPLY_TOKENS = 3600, 120


class Recorded:
    def __init__(self, model):
        self.model, self.replies = model, []

    def complete(self, request):
        reply = self.model.complete(request)
        self.replies.append(reply.text)
        return reply


def main(spec, api_base=""):
    llm.load()
    for question, expected in QUESTIONS.items():
        model, meter = Recorded(llm.LiteLLMModel(spec, api_base)), Meter(loop.MAX_CALLS, DEADLINE_S)
        try:
            answer = loop.answer(question, model, evidence(), meter, TODAY, reply_tokens=REPLY_TOKENS)
            found = {
                "standing": answer.standing,
                "answer": answer.checked.text,
                "ungrounded": answer.checked.ungrounded,
                "retried": answer.retried,
                "steps": [asdict(step) for step in answer.steps],
            }
        except (ModelError, Spent) as error:
            found = {"standing": "failed", "error": str(error)}
        spent = {"replies": model.replies, "seconds": round(meter.elapsed_s)}
        print(json.dumps({"question": question, "expected": expected, **found, **spent}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
