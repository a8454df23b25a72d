"""The `unchanged` and `edits` checks: the model was sent the customer's words, but for recorded edits."""

from typing import Any

from .leaves import Entry
from .parsing import items, member, parse
from .results import Broken, quoted

_TARGETED = "TARGETED_REPAIR"


def check_unchanged(entry: Entry) -> None:
    """For a gateway turn that was not repaired."""
    if member(entry.facts, "program", list):
        raise Broken("it was not repaired, yet it has a program")
    _same(entry, "query", "rewritten", "it was not repaired, yet the question was changed")
    if entry.facts["decision"] == "passthrough":
        _same(entry, "response", "answer", "it is a passthrough, yet the customer did not get the reply")


def check_reported(entry: Entry) -> None:
    if entry.facts["decision"] == "passthrough" and "rewritten" in entry.sealed:
        _same(entry, "query", "rewritten", "it is a passthrough, yet the question was changed")


def _same(entry: Entry, first: str, second: str, otherwise: str) -> None:
    if member(entry.sealed, first, str) != member(entry.sealed, second, str):
        raise Broken(otherwise)


def check_edits(entry: Entry, text: dict[str, bytes] | None) -> None:
    """For a repaired gateway turn."""
    program, edits = items(entry.facts, "program", str), items(entry.facts, "edits", dict)
    if ("frame" in entry.sealed) != ("FRAME_ASSERT" in program):
        raise Broken("it must have a frame if FRAME_ASSERT is in its program, and none otherwise")
    # Text left of this place is as the customer wrote it, so places there are places in the query.
    untouched = float("inf")
    for edit in edits:
        operator, start, end = (
            member(edit, "operator", str),
            member(edit, "start", int),
            member(edit, "end", int),
        )
        if not 0 <= start <= end or member(edit, "length", int) < 0:
            raise Broken("an edit has an impossible place or length")
        if operator not in program:
            raise Broken(f"an edit is by {quoted(operator)}, which is not in its program")
        if operator == _TARGETED:
            if end > untouched:
                raise Broken(f"{_TARGETED}'s edits do not come first, from right to left")
            if not any(left <= start and end <= right for left, right in _spans(entry.facts)):
                raise Broken(
                    f"the edit from {quoted(start)} to {quoted(end)} lies outside the refused fragment"
                )
        untouched = start if operator == _TARGETED else -1
    if text is not None:
        _replay(edits, text)


def _spans(facts: dict[str, Any]) -> list[list[int]]:
    spans = items(member(facts, "fragment", dict), "spans", list)
    if any(list(map(type, span)) != [int, int] for span in spans):
        raise Broken("a span of the fragment is not a pair of places")
    return spans


def _replay(edits: list[dict[str, Any]], text: dict[str, bytes]) -> None:
    changes = parse(_words(text, "edits"), list) if "edits" in text else []
    if len(changes) != len(edits) or any(type(change) is not dict for change in changes):
        raise Broken("its text does not give the words of each edit")
    message = _words(text, "query")
    for edit, change in zip(edits, changes, strict=True):
        start, end, after = edit["start"], edit["end"], member(change, "after", str)
        if end > len(message) or message[start:end] != member(change, "before", str):
            raise Broken(
                f"the words that an edit replaced do not stand from {quoted(start)} to {quoted(end)}"
            )
        if len(after) != edit["length"]:
            raise Broken("an edit's replacement does not have its recorded length")
        message = message[:start] + after + message[end:]
    if "frame" in text:
        message = f"{_words(text, 'frame')}\n\n{message}"
    if message != _words(text, "rewritten"):
        raise Broken("the message that was sent is not the question with the recorded edits")


def _words(text: dict[str, bytes], name: str) -> str:
    try:
        return text[name].decode("utf-8", "surrogatepass")
    except (KeyError, UnicodeError):
        raise Broken(f"its text {name!r} is missing, or is not UTF-8") from None
