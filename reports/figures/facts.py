"""Reads facts that may have been tampered with: a broken log must still give a report."""

import re
from collections.abc import Mapping
from typing import Any

Facts = Mapping[str, Any]

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


class Unreadable(ValueError):
    """The entry lacks something without which it cannot be counted."""


def code(facts: Facts, name: str) -> str:
    """Empty where there is none."""
    value = facts.get(name)
    return value if isinstance(value, str) else ""


def count(facts: Facts, name: str) -> int:
    value = facts.get(name)
    if type(value) is not int or not 0 <= value < 2**53:
        raise Unreadable(name)
    return value


def moment(value: object) -> str:
    if not isinstance(value, str) or not _TIME.fullmatch(value):
        raise Unreadable("time")
    return value
