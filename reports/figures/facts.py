"""Reads facts that may have been tampered with: a broken log must still give a report."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

Facts = Mapping[str, Any]
# A part of the figures, as docs/report-format.md gives it.
Json = dict[str, Any]

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


class Unreadable(ValueError):
    """The entry lacks something without which it cannot be counted."""


def code(facts: Facts, name: str) -> str:
    """Empty where there is none."""
    value = facts.get(name)
    return value if isinstance(value, str) else ""


def number(facts: Facts, name: str) -> int | None:
    value = facts.get(name)
    return value if type(value) is int and 0 <= value < 2**53 else None


def count(facts: Facts, name: str) -> int:
    return number(facts, name) or 0


def flag(facts: Facts, name: str) -> bool:
    return facts.get(name) is True


def items(facts: Facts, name: str) -> list[Any]:
    value = facts.get(name)
    return value if isinstance(value, list) else []


def codes(facts: Facts, name: str) -> list[str]:
    return [item for item in items(facts, name) if isinstance(item, str)]


def time_or_none(value: object) -> str | None:
    if not isinstance(value, str) or not _TIME.fullmatch(value):
        return None
    try:
        datetime.fromisoformat(value)
    except ValueError:
        return None
    return value


def moment(value: object) -> str:
    if (time := time_or_none(value)) is None:
        raise Unreadable("time")
    return time


def seconds_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()
