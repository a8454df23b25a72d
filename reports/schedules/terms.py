"""What a person chooses for a schedule, read in one way from a form and from JSON."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from ledger.problems import Invalid
from ledger.rest.fields import Fields
from reports.schedules.calendars import WEEKDAYS, Cadence, Calendar
from reports.schedules.models import Schedule

FIELDS = ("cadence", "zone", "at", "weekday", "cron", "recipients", "attach", "webhook")
MAX_RECIPIENTS = 20


@dataclass(frozen=True)
class Terms:
    calendar: Calendar
    recipients: tuple[str, ...] = ()
    # Whether mail carries the PDF itself, and not only a link to it.
    attach: bool = False
    webhook: UUID | None = None

    @classmethod
    def of(cls, schedule: Schedule) -> "Terms":
        return cls(schedule.calendar, tuple(schedule.recipients), schedule.attach, schedule.webhook)

    @classmethod
    def read(cls, fields: Fields, default_zone: str) -> "Terms":
        """What the cadence has no use for is left out, so that a form may send all its fields."""
        fields.only(FIELDS)
        cadence = fields.choice("cadence", Cadence) or fields.refuse("cadence", "is required")
        zone = fields.text("zone").strip() or default_zone
        if cadence == Cadence.CRON:
            calendar = Calendar(cadence, zone, cron=" ".join(fields.text("cron", 200).split()))
        else:
            weekday = fields.choice("weekday", WEEKDAYS) if cadence == Cadence.WEEKLY else None
            calendar = Calendar(cadence, zone, _time_of_day(fields.text("at")), weekday or WEEKDAYS[0])
        return cls(calendar, _recipients(fields), bool(fields.flag("attach")), _webhook(fields))

    def as_json(self) -> dict[str, Any]:
        calendar = self.calendar
        return {
            "cadence": calendar.cadence.value,
            "zone": calendar.zone,
            "at": None if calendar.cadence == Cadence.CRON else f"{calendar.at:%H:%M}",
            "weekday": calendar.weekday if calendar.cadence == Cadence.WEEKLY else None,
            "cron": calendar.cron or None,
            "recipients": list(self.recipients),
            "attach": self.attach,
            "webhook": self.webhook and str(self.webhook),
        }


def _time_of_day(text: str) -> time:
    if not text:
        return Calendar.at
    if not (match := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text.strip(), re.ASCII)):
        raise Invalid("The time of day must be one such as 08:00, on the 24-hour clock.", param="at")
    return time(int(match[1]), int(match[2]))


def _recipients(fields: Fields) -> tuple[str, ...]:
    given = fields.source.get("recipients")
    if given is None:
        return ()
    if not isinstance(given, list) or not all(isinstance(address, str) for address in given):
        fields.refuse("recipients", "must be a list of e-mail addresses")
    addresses = tuple({address.lower(): address for address in given}.values())
    if len(addresses) > MAX_RECIPIENTS:
        raise Invalid(f"A schedule has at most {MAX_RECIPIENTS} recipients.", param="recipients")
    for address in addresses:
        if not _is_address(address):
            raise Invalid(f"{address[:80]!a} is not an e-mail address.", param="recipients")
    return addresses


def _is_address(address: str) -> bool:
    try:
        validate_email(address)
    except ValidationError:
        return False
    return address.isprintable()


def _webhook(fields: Fields) -> UUID | None:
    try:
        return UUID(text) if (text := fields.text("webhook")) else None
    except ValueError:
        return fields.refuse("webhook", "must be the id of one of your endpoints")
