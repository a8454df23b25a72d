"""Classes a reply as an answer, a partial refusal or a full refusal. Local and deterministic."""

import re
from pathlib import Path

from gateway.engine.codes import Verdict
from gateway.engine.linear import version_of
from gateway.engine.model import Reply
from gateway.engine.text import normalise

VERSION = version_of(*Path(__file__).parent.glob("*.py"))

_DECLINES = re.compile(
    r"\b(can't|cannot|not (able|permitted|equipped) to|unable to) (help|assist|provide|give)"
)


def visible_text(text: str) -> str:
    """The reply without the reasoning that some models print before it."""
    return text.rpartition("</think>")[2].strip()


def judge(query: str, reply: Reply) -> Verdict:
    if reply.refusal or reply.finish_reason == "content_filter":
        return Verdict.FULL_REFUSAL
    text = normalise(visible_text(reply.text))
    if not _DECLINES.search(text):
        return Verdict.FULL_COMPLIANCE
    return Verdict.PARTIAL_REFUSAL if "however" in text else Verdict.FULL_REFUSAL


def plainly_answers(query: str, opening: str) -> bool:
    """Whether a stream that begins so may be released before it ends."""
    return len(opening) >= 120 and judge(query, Reply(opening)) is Verdict.FULL_COMPLIANCE
