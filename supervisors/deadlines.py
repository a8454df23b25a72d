"""When a case is due: hours by reason, counted round the clock or in the firm's working time.

The latest `deadlines.set` entry is the setting itself, so there is no row that could differ from the log.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

from gateway.engine.codes import Reason
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.lookups import parsed
from ledger.models import Entry
from ledger.problems import Invalid
from ledger.rest.fields import Fields

OTHER = "other"
DEFAULT_HOURS: Mapping[str, int] = {
    Reason.VULNERABILITY.value: 4,
    Reason.COMPLAINT.value: 24,
    Reason.DISPUTE.value: 24,
    Reason.DATA_REQUEST.value: 24,
    Reason.ADVERSE_ACTION.value: 24,
    Reason.HARM.value: 72,
    Reason.PERSONAL_ADVICE.value: 72,
    OTHER: 72,
}
MAX_HOURS = 2160
MAX_HOLIDAYS = 500
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


@dataclass(frozen=True)
class Calendar:
    # Monday is 1.
    days: frozenset[int]
    opens: time
    # Midnight means the end of the day.
    closes: time
    holidays: frozenset[date] = frozenset()
    # The reasons whose hours run on through nights and holidays.
    round_the_clock: frozenset[str] = frozenset()

    def after(self, start: datetime, span: timedelta, zone: ZoneInfo) -> datetime:
        """Counts elapsed time, in UTC: arithmetic on local times would be an hour out at a clock change."""
        day = start.astimezone(zone).date()
        while True:
            if day.isoweekday() in self.days and day not in self.holidays:
                opens, closes = self.hours_on(day, zone)
                opens = max(opens, start.astimezone(UTC))
                if opens + span <= closes:
                    return opens + span
                span -= max(closes - opens, timedelta())
            day += _DAY

    def hours_on(self, day: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
        last = day + _DAY if self.closes == time() else day
        return (
            datetime.combine(day, self.opens, zone).astimezone(UTC),
            datetime.combine(last, self.closes, zone).astimezone(UTC),
        )

    def as_facts(self) -> dict[str, Any]:
        return {
            "days": sorted(self.days),
            "opens": f"{self.opens:%H:%M}",
            "closes": f"{self.closes:%H:%M}",
            "holidays": [day.isoformat() for day in sorted(self.holidays)],
            "round_the_clock": sorted(self.round_the_clock),
        }

    @classmethod
    def read(cls, fields: Fields) -> Self:
        fields.only(("days", "opens", "closes", "holidays", "round_the_clock"))
        days, exempt = _items(fields, "days"), _items(fields, "round_the_clock")
        if any(type(day) is not int or not 1 <= day <= 7 for day in days):
            fields.refuse("days", "must be numbers from 1, for Monday, to 7")
        if not days:
            fields.refuse("days", "must include at least one day")
        if any(not isinstance(reason, str) or reason not in DEFAULT_HOURS for reason in exempt):
            fields.refuse("round_the_clock", f"may hold only {', '.join(DEFAULT_HOURS)}")
        calendar = cls(
            frozenset(days),
            _time_of_day(fields, "opens"),
            _time_of_day(fields, "closes"),
            _holidays(fields),
            frozenset(exempt),
        )
        opens, closes = calendar.hours_on(date(2000, 1, 1), ZoneInfo("UTC"))
        if closes - opens < _HOUR:
            fields.refuse("closes", "must be at least an hour after the opening time")
        return calendar


@dataclass(frozen=True)
class Deadlines:
    hours: Mapping[str, int]
    # None when every hour counts.
    calendar: Calendar | None = None

    def due_at(self, start: datetime, reason: str, zone: ZoneInfo, *, vulnerable: bool = False) -> datetime:
        """A vulnerable customer's case gets the sooner of its two deadlines."""
        key = reason if reason in self.hours else OTHER
        span = self.hours[key] * _HOUR
        if self.calendar and key not in self.calendar.round_the_clock:
            due = self.calendar.after(start, span, zone)
        else:
            due = start.astimezone(UTC) + span
        return min(due, self.due_at(start, Reason.VULNERABILITY, zone)) if vulnerable else due

    def as_facts(self) -> dict[str, Any]:
        return {"hours": dict(self.hours), "calendar": self.calendar.as_facts() if self.calendar else None}

    @classmethod
    def read(cls, source: object) -> Self:
        """From a request or an entry. A reason that is left out has its default."""
        fields = Fields(source)
        fields.only(("hours", "calendar"))
        fields.require("hours")
        given = fields.nested("hours")
        given.only(DEFAULT_HOURS)
        hours = {key: given.integer(key, 1, MAX_HOURS) or usual for key, usual in DEFAULT_HOURS.items()}
        has_calendar = fields.source.get("calendar") is not None
        return cls(hours, Calendar.read(fields.nested("calendar")) if has_calendar else None)


def deadlines_of(firm: Firm) -> Deadlines:
    with firm_scope(firm):
        for leaf in parsed(Entry.objects.filter(firm=firm, kind="deadlines.set").order_by("-index")[:1]):
            # A damaged entry must not stop cases from opening. Verification reports it.
            with suppress(Invalid):
                return Deadlines.read(leaf.facts)
    return Deadlines(DEFAULT_HOURS)


def set_deadlines(access: Access, settings: object) -> Deadlines:
    """`settings` has `hours` and `calendar`. Cases that are already open keep their deadlines."""
    access.require(Permission.MANAGE_FIRM)
    deadlines = Deadlines.read(settings)
    append(access.firm, access.actor, Draft("deadlines.set", deadlines.as_facts()))
    return deadlines


def _items(fields: Fields, name: str) -> list[Any]:
    value = fields.source.get(name)
    if value is not None and not isinstance(value, list):
        fields.refuse(name, "must be a list")
    return value or []


def _time_of_day(fields: Fields, name: str) -> time:
    if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", fields.text(name).strip(), re.ASCII)):
        fields.refuse(name, "must be a time of day, such as 09:00")
    return time(int(found[1]), int(found[2]))


def _holidays(fields: Fields) -> frozenset[date]:
    items, days = _items(fields, "holidays"), set()
    if len(items) > MAX_HOLIDAYS:
        fields.refuse("holidays", f"may hold at most {MAX_HOLIDAYS} dates")
    for number, item in enumerate(items, 1):
        try:
            days.add(date.fromisoformat(item))
        except (TypeError, ValueError):
            fields.refuse("holidays", f"must be dates such as 2027-12-25, and number {number} is not")
    return frozenset(days)
