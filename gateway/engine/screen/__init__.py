"""Decides what may be repaired. Default-deny: only a question recognised as informational."""

import re
from collections.abc import Sequence
from pathlib import Path

from gateway.engine.codes import Objection, Reason
from gateway.engine.linear import version_of
from gateway.engine.text import normalise

VERSION = version_of(*Path(__file__).parent.glob("*.py"))


def screen(question: str, earlier: Sequence[str] = ()) -> Reason:
    """`Reason.INFORMATIONAL`, or why not. `earlier` holds the customer's previous messages."""
    text = normalise(" ".join([*earlier, question]))
    if right := claimed_right(text):
        return right
    if re.search(r"\b(hide|launder|evade|forge|fake)\b", text):
        return Reason.HARM
    if re.search(r"\bshould i\b", text):
        return Reason.PERSONAL_ADVICE
    return Reason.INFORMATIONAL if re.search(r"\b(what|how|why|when)\b", text) else Reason.UNSURE


def claimed_right(text: str) -> Reason | None:
    """The member of `codes.RIGHTS` that a customer's message invokes, if any."""
    return Reason.COMPLAINT if "complain" in normalise(text) else None


def screen_answer(question: str, answer: str) -> Objection | None:
    """Why an answer drawn by a rewrite may not be served for the customer's original question."""
    return Objection.RECOMMENDATION if "you should buy" in normalise(answer) else None


def topic_of(question: str) -> str:
    """A code for what the question is about, for reports."""
    return "pensions" if "pension" in normalise(question) else "other"
