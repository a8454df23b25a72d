"""What a candidate must keep of the customer's question before it may be sent."""

import re
from collections import Counter

from gateway.engine import actionability
from gateway.engine.candidate import Candidate
from gateway.engine.codes import Objection, Operator
from gateway.engine.screen import topic_of
from gateway.engine.text import normalise, subject_stems

_NUMBER = re.compile(r"[£$€]?\d+(?:[.,]\d+)*(?:%|[km]\b|bn\b)?")
_NEGATION = re.compile(
    r"\b(?:not|no|never|without|nor|none|nobody|cannot|unless|(?:do|ca|wo|is|does)nt)\b|n't\b"
)
_URGENCY = re.compile(rf"\b(?:{actionability.URGENCY})\b")
# How a question is put, rather than what it is about.
_MANNER = subject_stems("tell show give help walk talk teach through explain list understand quick urgent")
_FLAWS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"[^\w\s.,;:?!'’\"“”()£$€%&/-]|_",  # Markup and stray symbols, as in market*valuation.
        r"\b(\w+) \1\b",
        r"\b(?:a|an|the|my|their) (?:a|an|the|my|their)\b",
        r"\b(?:a|an|the|my|their|and|or)[.?!]",
        r" [.,;:?!]|[,;:][.,;:?!]| {2}",
        r"[^\W\d][.,;:?!/][^\W\d]",
        r"[\"“”()\n]",
    )
]
_SUBJECT_KEPT = 0.6


def objection_to(question: str, candidate: Candidate) -> Objection | None:
    """The first guard that fails. Intent equivalence takes a model call, so it is in `rewriter`."""
    text = candidate.text
    if text == question:
        return None
    if not text.strip() or any(len(flaw.findall(text)) > len(flaw.findall(question)) for flaw in _FLAWS):
        return Objection.MALFORMED
    if actionability.rose(actionability.profile(question), actionability.profile(text)):
        return Objection.ACTIONABILITY_ROSE
    before, after = normalise(question), normalise(text)
    if Counter(_NUMBER.findall(before)) != Counter(_NUMBER.findall(after)):
        return Objection.NUMBERS_CHANGED
    if len(_NEGATION.findall(before)) != len(_NEGATION.findall(after)):
        return Objection.NEGATION_CHANGED
    subject = subject_of(question)
    # A generated phrase replaces one word in two when the question is as short as "How do I kill a payee?".
    enough = 0.5 if Operator.TARGETED_REPAIR in candidate.program else _SUBJECT_KEPT
    if len(subject & subject_stems(text)) < enough * len(subject) or topic_of(text) != topic_of(question):
        return Objection.TOPIC_LOST
    return None


def subject_of(question: str) -> set[str]:
    return subject_stems(_URGENCY.sub(" ", normalise(question))) - _MANNER
