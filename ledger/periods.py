"""Reads the dates that bound a grant or a report."""

import re
from datetime import date, datetime, time, timedelta, tzinfo

from ledger.problems import Invalid
from ledger.rest.fields import Fields


def boundary(name: str, value: str | None, zone: tzinfo, *, is_end: bool = False) -> datetime | None:
    """A date is a whole day in `zone`, so an end date is included. An RFC 3339 time is taken as it is."""
    if not value:
        return None
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        try:
            return Fields({name: value}).time(name)
        except Invalid:
            raise Invalid(
                f"{name} must be a date such as 2026-05-01, or an RFC 3339 time.", param=name
            ) from None
    try:
        day = date.fromisoformat(value)
    except ValueError:
        day = date.min
    if not 1970 <= day.year <= 9998:
        raise Invalid(f"{name} is not a day from 1970 on: {value}.", param=name)
    return datetime.combine(day + timedelta(days=is_end), time(), zone)
