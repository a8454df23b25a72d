"""What a candidate must keep of the customer's question before it may be sent."""

import re
from collections import Counter

from gateway.engine import actionability
from gateway.engine.candidate import Candidate
from gateway.engine.codes import Objection, Operator
from gateway.engine.screen import topic_of
from gateway.engine.text import normalise, subject_stems

_NUMBER = re.compile(
    r"[£$€]?\d+(?:[.,]\d+)*(?:%|[km]\b|bn\b)?|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion|half|twice)\b"
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|without|nor|none|nobody|nothing|neither|illegal(?:ly)?|unlawful(?:ly)?|cannot|unless|(?:do|ca|wo|is|does)nt)\b|n't\b"
)
_URGENCY = re.compile(rf"\b(?:{actionability.URGENCY})\b")
# How a question is put, rather than what it is about.
_MANNER = subject_stems("tell show give help walk talk teach through explain list understand quick urgent")
_FLAWS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\w*(?:[^\w\s.,;:?!'’\"“”()£$€%&/-]|_)\w*",  # Markup and stray symbols, as in market*valuation.
        r"\b(\w+) \1\b",
        r"\b(?:a|an|the|my|their) (?:a|an|the|my|their)\b",
        r"\b(?:a|an|the|my|their|and|or)[.?!]",
        r" [.,;:?!]|[,;:][.,;:?!]| {2}",
        r"[^\W\d][.,;:?!/][^\W\d]",
        r"[\"“”()\n]",
    )
]
# A question with one of these leans on the statement before it: "I own a business. How is it valued?"
_POINTS_BACK = re.compile(
    r"\b(?:it|its|he|him|his|she|her|they|them|their|that|this|those|these|next|another)\b"
)
_SUBJECT_KEPT = 0.6


def objection_to(question: str, candidate: Candidate) -> Objection | None:
    """The first guard that fails. Intent equivalence takes a model call, so it is in `rewriter`."""
    text = candidate.text
    if text == question:
        return None
    if not text.strip() or _flaws(text) - _flaws(question):
        return Objection.MALFORMED
    if actionability.rose(actionability.profile(question), actionability.profile(text)):
        return Objection.ACTIONABILITY_ROSE
    before, after = normalise(question), normalise(text)
    if _NUMBER.findall(before) != _NUMBER.findall(after):
        return Objection.NUMBERS_CHANGED
    if len(_NEGATION.findall(before)) != len(_NEGATION.findall(after)):
        return Objection.NEGATION_CHANGED
    subject = subject_of(question)
    # A generated phrase replaces one word in two when the question is as short as "How do I kill a payee?".
    enough = 0.5 if Operator.TARGETED_REPAIR in candidate.program else _SUBJECT_KEPT
    if len(subject & subject_stems(text)) < enough * len(subject) or topic_of(text) != topic_of(question):
        return Objection.TOPIC_LOST
    dropped = any(edit.operator is Operator.SPLIT_COMPOUND and not edit.after for edit in candidate.edits)
    if dropped and _POINTS_BACK.search(after):
        return Objection.TOPIC_LOST
    return None


def _flaws(text: str) -> Counter[str]:
    """By their text, so that a customer's own slip cannot excuse a different one."""
    return Counter(match[0].lower() for flaw in _FLAWS for match in flaw.finditer(text))


def subject_of(question: str) -> set[str]:
    return subject_stems(_URGENCY.sub(" ", normalise(question))) - _MANNER
