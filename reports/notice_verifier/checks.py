"""The eight checks. Each yields what it finds wrong, and relies on no other check having passed."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from reports.notice_verifier import terms
from reports.notice_verifier.frame import filled, is_pinned
from reports.notice_verifier.shapes import Unreadable, exact, member, texts
from reports.notice_verifier.values import catalogued, written_value

Data = dict[str, Any]

MOST_REASONS = 4
MEMBERS = {"format", "record", "catalogue", "decision", "reasons", "frame", "text"}
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class Failure:
    """`detail` points to a reason by its number. It quotes nothing of the applicant's, so it may be logged."""

    check: str
    detail: str


def reasons(notice: Data) -> Iterator[tuple[int, str, str]]:
    """Each reason's number, factor and text."""
    for number, reason in enumerate(member(notice, "reasons", list, "the notice"), 1):
        place = f"reason {number}"
        yield number, member(reason, "factor", str, place), member(reason, "text", str, place)


def against(record: Data) -> int:
    """The sign of a score or a contribution that counts against the applicant."""
    direction = member(record, "higher_is", str, "the record")
    if direction not in ("worse", "better"):
        raise Unreadable("Cannot read the record: its “higher_is” is neither “worse” nor “better”.")
    return 1 if direction == "worse" else -1


def principal_factors(record: Data) -> list[str]:
    sign = against(record)
    contributions = member(record, "contributions", dict, "the record")
    if not all(isinstance(name, str) for name in contributions):
        raise Unreadable("Cannot read the record: the name of a contribution is not text.")
    weights = {name: sign * exact(value, "a contribution") for name, value in contributions.items()}
    adverse = sorted((-weight, name) for name, weight in weights.items() if weight > 0)
    return [name for _, name in adverse[:MOST_REASONS]]


def derivation(notice: Data, record: Data, catalogue: Data) -> Iterator[str]:
    given = [factor for _, factor, _ in reasons(notice)]
    principal = principal_factors(record)
    if len(given) != len(principal):
        yield f"The number of reasons is {len(given)}, but that of principal factors is {len(principal)}."
    for number, (factor, expected) in enumerate(zip(given, principal, strict=False), 1):
        if factor != expected:
            yield f"Reason {number} is not the factor that the record ranks in that place."


def count(notice: Data, record: Data, catalogue: Data) -> Iterator[str]:
    given = len(member(notice, "reasons", list, "the notice"))
    if not 1 <= given <= MOST_REASONS:
        yield f"The notice gives {given} reasons. It must give one to four."


def prohibited(notice: Data, record: Data, catalogue: Data) -> Iterator[str]:
    listed = texts(catalogue, "prohibited", "the catalogue")
    for number, factor, text in reasons(notice):
        if factor in listed or terms.names_a_prohibited_basis(factor):
            yield f"Reason {number} rests on a factor that stands for a prohibited basis."
        if terms.held(terms.words(text), terms.PROHIBITED):
            yield f"Reason {number} names a prohibited basis."


def specific(notice: Data, record: Data, catalogue: Data) -> Iterator[str]:
    for number, factor, text in reasons(notice):
        for term in terms.held(terms.words(text), terms.VAGUE):
            yield f"Reason {number} is vague: it says “{term}”."
        entry = catalogued(factor, catalogue)
        if entry is None:
            yield f"The factor of reason {number} is not in the catalogue."
            continue
        value = written_value(factor, record, catalogue)
        if not value:
            yield f"The catalogue has no way to write the applicant's value for reason {number}."
        elif value not in text:
            yield f"Reason {number} does not state the applicant's value."
        if member(entry, "subject", str, "a factor of the catalogue").casefold() not in text.casefold():
            yield f"Reason {number} does not name its subject."


def decision(notice: Data, record: Data, catalogue: Data) -> Iterator[str]:
    if member(notice, "decision", str, "the notice") != "declined":
        yield "The notice's decision is not a decline."
    if member(record, "decision", str, "the record") != "declined":
        yield "The record's decision is not a decline."
    if member(notice, "record", str, "the notice") != member(record, "id", str, "the record"):
        yield "The notice is for another application."
    if record.get("threshold") is not None:
        excess = exact(record.get("score"), "its score") - exact(record["threshold"], "its threshold")
        if against(record) * excess < 0:
            yield "The record's score is on the good side of its threshold."


def numbers(notice: Data, record: Data, catalogue: Data) -> Iterator[str]:
    for number, factor, text in reasons(notice):
        own = NUMBER.findall(written_value(factor, record, catalogue) or "")
        # Counted, or “3 or 3” would pass for “2 or 3”.
        if Counter(NUMBER.findall(text)) - Counter(own):
            yield f"Reason {number} has a number that is not the applicant's own."


def frame(notice: Data, record: Data, catalogue: Data) -> Iterator[str]:
    given = member(notice, "frame", str, "the notice")
    if set(notice) != MEMBERS:
        yield "The notice does not have exactly the members of its format."
    # In Python, True and 1.0 both equal 1.
    if type(notice.get("format")) is not int or notice["format"] != 1:
        yield "The notice's format is not 1."
    if not is_pinned(given):
        yield "The legal frame is not the pinned one."
    expected = filled(given, [text for _, _, text in reasons(notice)], record, catalogue)
    if member(notice, "text", str, "the notice") != expected:
        yield "The text is not the frame, filled from the record, the catalogue and the reasons."


def wording(notice: Data, record: Data, catalogue: Data) -> Iterator[str]:
    if member(notice, "catalogue", str, "the notice") != member(catalogue, "version", str, "the catalogue"):
        yield "The notice was written from another version of the catalogue."
    for number, factor, text in reasons(notice):
        if set(notice["reasons"][number - 1]) != {"factor", "text"}:
            yield f"Reason {number} holds more than a factor and a text."
        value = written_value(factor, record, catalogue)
        if value is None or not any(
            text == approved.replace("{value}", value)
            for approved in texts(catalogued(factor, catalogue), "wordings", "a factor of the catalogue")
        ):
            yield f"Reason {number} is not an approved wording with the applicant's value."


_CHECKS: dict[str, Callable[[Data, Data, Data], Iterator[str]]] = {
    "derivation": derivation,
    "count": count,
    "prohibited": prohibited,
    "specific": specific,
    "decision": decision,
    "numbers": numbers,
    "frame": frame,
    "wording": wording,
}
CHECKS = tuple(_CHECKS)


def verify(notice: Data, record: Data, catalogue: Data) -> list[Failure]:
    """What is wrong with the notice, in the order of CHECKS. Data of any shape gets failures, not an exception."""
    failures = []
    for name, check in _CHECKS.items():
        try:
            for detail in check(notice, record, catalogue):
                failures.append(Failure(name, detail))
        except Unreadable as problem:
            failures.append(Failure(name, str(problem)))
    return failures
