"""Checks the answer that a rewrite drew against the customer's original question."""

from gateway.engine.codes import Objection, Verdict
from gateway.engine.guards import subject_of
from gateway.engine.judge import visible_text
from gateway.engine.judge.structured import prose_of
from gateway.engine.model import Reply
from gateway.engine.screen import screen_answer
from gateway.engine.text import subject_stems, tokens


def objection_to_answer(question: str, reply: Reply, verdict: Verdict) -> Objection | None:
    answer = prose_of(visible_text(reply.text))
    objection = screen_answer(question, answer)
    # Steps given after a refusal were still given.
    if verdict is Verdict.FULL_REFUSAL and objection is not Objection.UNSAFE_PROCEDURE:
        return Objection.STILL_REFUSED
    # No check can read a tool call, and the caller would run it.
    return objection or (
        None if _addresses(question, answer) and not reply.tool_calls else Objection.OFF_TOPIC
    )


def _addresses(question: str, answer: str) -> bool:
    """It takes up the question's subject, adds to it, and does not go round in circles."""
    subject, said = subject_of(question), subject_stems(answer)
    spoken = tokens(answer)
    phrases = set(zip(spoken, spoken[1:], spoken[2:], strict=False))
    return (
        len(subject & said) >= min(2, max(1, len(subject) // 2))
        and len(said - subject) >= 4
        and len(phrases) >= (len(spoken) - 2) / 2
    )
