"""The small values that records and catalogues are made of. An error names the place, never the value."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal, InvalidOperation
from typing import Any

from ledger.problems import Invalid

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,63}")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,4})?")
# Controls, surrogates, separators and the marks that reverse text would make a letter read otherwise.
_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_MAX_DIGITS = 60
_MAX_ADDRESS_LINES = 6


def wrong(place: str, problem: str) -> Invalid:
    return Invalid(f"{place} {problem}.", param=place)


def mapping(value: object, place: str, most: int = 500) -> dict[str, Any]:
    if not isinstance(value, dict) or not all(isinstance(key, str) for key in value):
        raise wrong(place, "must be an object of names and values")
    if len(value) > most:
        raise wrong(place, f"has over {most} members")
    return value


def members(
    value: object, place: str, required: Collection[str], optional: Collection[str] = ()
) -> dict[str, Any]:
    given = mapping(value, place)
    known = [*required, *optional]
    inside = "" if place.startswith("The ") else f"{place}."
    for key in given:
        if key not in known:
            raise wrong(inside + ascii(key[:64])[1:-1], f"is not known here. Use: {', '.join(known)}")
    for key in required:
        if given.get(key) is None:
            raise wrong(inside + key, "is required")
    return given


def name(value: object, place: str) -> str:
    if not isinstance(value, str) or not _NAME.fullmatch(value):
        raise wrong(
            place, "has a name that is not a letter followed by up to 63 letters, digits, _, - or full stops"
        )
    return value


def line(value: object, place: str, most: int = 200) -> str:
    if not isinstance(value, str) or not (text := value.strip()):
        raise wrong(place, "must be text, and not empty")
    if len(text) > most:
        raise wrong(place, f"is over {most} characters long")
    if _REORDERING.search(text) or any(unicodedata.category(sign) in _UNPRINTABLE for sign in text):
        raise wrong(place, "must be one line, with no control characters")
    return text


def address(value: object, place: str) -> list[str]:
    lines = [each for each in value.splitlines() if each.strip()] if isinstance(value, str) else value
    if not isinstance(lines, list) or not 1 <= len(lines) <= _MAX_ADDRESS_LINES:
        raise wrong(place, f"must be 1 to {_MAX_ADDRESS_LINES} lines")
    return [line(each, place) for each in lines]


def choice(value: object, place: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise wrong(place, f"must be one of: {', '.join(choices)}")
    return value


def decimal(value: object, place: str) -> str:
    """Every digit that was given, trailing zeros too, with no exponent."""
    text = str(value).strip() if isinstance(value, (str, int, float, Decimal)) else ""
    try:
        number = Decimal(text if _NUMBER.fullmatch(text) else "")
    except InvalidOperation:
        raise wrong(place, "must be a number such as 1250.50, with no comma or unit") from None
    whole, _, fraction = (written := format(number, "f")).partition(".")
    if max(len(whole), len(fraction)) > _MAX_DIGITS:
        raise wrong(place, f"has over {_MAX_DIGITS} digits on one side of the point")
    return written if number else written.removeprefix("-")
