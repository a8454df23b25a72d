"""Reads JSON data of unknown shape. A message names the place, never a value, which may be personal."""

import re
from fractions import Fraction
from typing import Any, TypeVar

T = TypeVar("T")

DECIMAL = re.compile(r"(?!-0(?:\.0+)?\Z)(-?)(0|[1-9][0-9]{0,59})(?:\.([0-9]{1,60}))?")
KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


class Unreadable(Exception):
    """A check cannot read what it needs, and so fails."""


def member(holder: object, name: str, kind: type[T], owner: str) -> T:
    if not isinstance(holder, dict):
        raise Unreadable(f"Cannot read {owner}: it is not an object.")
    value = holder.get(name)
    if not isinstance(value, kind):
        raise Unreadable(f"Cannot read {owner}: its “{name}” is missing or is not {KINDS[kind]}.")
    return value


def optional_text(holder: dict[str, Any], name: str, owner: str) -> str | None:
    return None if holder.get(name) is None else member(holder, name, str, owner)


def texts(holder: object, name: str, owner: str) -> list[str]:
    values = member(holder, name, list, owner)
    if not all(isinstance(value, str) for value in values):
        raise Unreadable(f"Cannot read {owner}: its “{name}” is not a list of text.")
    return values


def exact(value: object, place: str) -> Fraction:
    """A fraction, since arithmetic on a Decimal rounds to 28 digits."""
    if not isinstance(value, str) or not DECIMAL.fullmatch(value):
        raise Unreadable(f"Cannot read the record: {place} is not a decimal.")
    return Fraction(value)
