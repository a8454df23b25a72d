"""The lender's decision record. The product decides no credit: it words what the lender decided."""

import re
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, TypedDict

from reports.notices import shapes

# 12 CFR 1002.9(a)(1)(i).
NOTICE_DAYS = 30
DECISIONS = ("declined", "approved")
DIRECTIONS = ("worse", "better")
_REQUIRED = (
    "id",
    "customer_ref",
    "applicant",
    "decision",
    "completed_on",
    "decided_on",
    "higher_is",
    "fields",
    "contributions",
)


class Applicant(TypedDict):
    name: str
    address: list[str]


class Record(TypedDict):
    id: str
    customer_ref: str
    applicant: Applicant
    decision: str
    completed_on: str
    decided_on: str
    higher_is: str
    fields: dict[str, str | None]
    contributions: dict[str, str]
    score: str | None
    threshold: str | None


def read_record(data: object) -> Record:
    """The normal form of what a lender sent, or `Invalid`."""
    given = shapes.members(data, "The record", _REQUIRED, ("score", "threshold"))
    applicant = shapes.members(given["applicant"], "applicant", ("name",), ("address",))
    address = applicant.get("address")
    record = Record(
        id=shapes.line(_identifier(given["id"]), "id"),
        customer_ref=_reference(_identifier(given["customer_ref"])),
        applicant=Applicant(
            name=shapes.line(applicant["name"], "applicant.name"),
            address=shapes.address(address, "applicant.address") if address else [],
        ),
        decision=shapes.choice(given["decision"], "decision", DECISIONS),
        completed_on=_day(given["completed_on"], "completed_on"),
        decided_on=_day(given["decided_on"], "decided_on"),
        higher_is=shapes.choice(given["higher_is"], "higher_is", DIRECTIONS),
        fields={
            shapes.name(name, "fields"): _field(value, f"fields.{name}")
            for name, value in sorted(shapes.mapping(given["fields"], "fields").items())
        },
        contributions={
            shapes.name(name, "contributions"): shapes.decimal(value, f"contributions.{name}")
            for name, value in sorted(shapes.mapping(given["contributions"], "contributions").items())
        },
        score=_optional_decimal(given, "score"),
        threshold=_optional_decimal(given, "threshold"),
    )
    if record["decided_on"] < record["completed_on"]:
        raise shapes.wrong("decided_on", "is before completed_on")
    if record["threshold"] is not None and record["score"] is None:
        raise shapes.wrong("score", "is required with a threshold")
    if unstated := sorted(record["contributions"].keys() - record["fields"].keys()):
        raise shapes.wrong(f"fields.{unstated[0]}", "is required, as that factor has a contribution")
    return record


def due_on(record: Record) -> date:
    """The last day on which the applicant may be notified."""
    return date.fromisoformat(record["completed_on"]) + timedelta(days=NOTICE_DAYS)


def _identifier(value: object) -> object:
    """As in an event, 17 and "17" are the same id."""
    return str(value) if type(value) is int and abs(value) < 10**100 else value


def _reference(value: Any) -> str:
    # Kept as it came, since it must equal the `customer_ref` of the customer's turns.
    shapes.line(value, "customer_ref", 512)
    return str(value)


def _day(value: object, place: str) -> str:
    if isinstance(value, str) and re.fullmatch(r"(19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}", value):
        with suppress(ValueError):
            return date.fromisoformat(value).isoformat()
    raise shapes.wrong(place, "must be a date such as 2026-03-31")


def _field(value: object, place: str) -> str | None:
    if value is None or value == "":
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (int, float, Decimal)):
        return shapes.decimal(value, place)
    return shapes.line(value, place)


def _optional_decimal(given: dict[str, Any], place: str) -> str | None:
    return None if given.get(place) is None else shapes.decimal(given[place], place)
