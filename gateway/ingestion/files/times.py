"""Times as people and their tools write them. One that could mean two things is refused, never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from enum import StrEnum
from typing import NoReturn
from zoneinfo import ZoneInfo

from dateutil import parser

from ledger.problems import Invalid


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


_ORDER_WORDS = {DateOrder.DMY: "day first", DateOrder.MDY: "month first", DateOrder.YMD: "year first"}
_CLOCK = re.compile(
    r"""(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?
    (?:\ ?(?P<half>[AaPp])\.?\ ?[Mm]\b\.?)?
    (?:\ ?(?P<name>[A-Z][a-z]+/[\w/]+|(?:[Zz]|utc|gmt|UTC?|[A-Z]{1,3}T)(?![A-Za-z])))?
    (?:\ ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?!\d)(?:\ [A-Z]{3,4}\b)?(?:\ ?[(\[].*[)\]])?)?""",
    re.X | re.A,
)
_NUMERIC_DATE = re.compile(r"(\d{1,4}) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d{1,4})\.?", re.A)
# Other spellings, each turned into one that the two patterns above read.
_RESPELLINGS = [
    (re.compile(pattern, re.A), plain)
    for pattern, plain in [
        (r"^((?:19|20)\d\d)(\d\d)(\d\d)[T _]?(\d\d)(\d\d)(\d\d)(?!\d)", r"\1-\2-\3 \4:\5:\6"),
        (r"^((?:19|20)\d\d)(\d\d)(\d\d)(?=$|[T ])", r"\1-\2-\3"),
        (r"(?<=\d\d[T ])(\d\d?)\.(\d\d)\.(\d\d)(?!\d)", r"\1:\2:\3"),
        (r"(?<=\d\d[T ])(\d\d?)[.h](\d\d)(?![\d.])", r"\1:\2"),
        (r"(?<=\d\d[T ])(\d\d?) ?([AaPp][Mm])\b", r"\1:00 \2"),
        (r"^(\d{4})年(\d+)月(\d+)日", r"\1-\2-\3 "),
        (r"\((UTC|GMT)\)", r"\1"),
    ]
]
# Hours east of UTC. Names with more than one meaning (BST, CST, IST) are read only as the chosen zone's own.
_ZONE_NAMES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_NAMES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_UNIX_EPOCH, _SHEET_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), date(1899, 12, 30)
_WORDS = parser.parserinfo()
_ZONE_OPTION = "--time-zone (time_zone in an upload)"
_ORDER_OPTION = "--date-order (date_order in an upload)"


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError, RecursionError):  # Each part of a name is tried as a package.
        raise Invalid(
            "The time zone must be a name such as Europe/London or UTC.", param="time_zone"
        ) from None


def _refuse(problem: str, code: str | None = None) -> NoReturn:
    raise Invalid(f"occurred_at {problem}.", param="occurred_at", code=code)


class Times:
    """Reads one file's times. It is given them all first, since one row may settle the order for the rest."""

    def __init__(self, values: Iterable[object], zone: ZoneInfo, order: DateOrder | None = None) -> None:
        self._zone, self._order = zone, order
        self._readings: dict[str, dict[DateOrder | None, date]] = {}
        self._orders = set(DateOrder)
        for day in {_split(value)[0] for value in values if isinstance(value, str)}:
            readings = self._readings[day] = _readings(day, order)
            if readings and None not in readings:
                self._orders.intersection_update(readings)
        # What was assumed, so that the result can say so.
        self.zone_used = False
        self.order_used: DateOrder | None = None
        self._midnight_used = False

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.zone_used:
            notes.append(f"Times with no offset were read in {self._zone.key}.")
        if self.order_used:
            why = "as asked" if self._order else "as other rows of the file show"
            notes.append(f"Dates were read {_ORDER_WORDS[self.order_used]}, {why}.")
        if self._midnight_used:
            notes.append("Dates with no time were read as the start of the day.")
        return notes

    def read(self, value: object, *, in_utc: bool = False) -> datetime:
        """`value` is one of those given at the start."""
        try:
            moment, name = self._as_written(value)
            if moment.tzinfo is None:
                moment = moment.replace(tzinfo=UTC) if in_utc and not name else self._placed(moment, name)
            moment = moment.astimezone(UTC)
            if 1970 <= moment.year <= 9998:
                return moment
        except (ValueError, OverflowError):
            pass
        _refuse("is not a date and time that can be read: write it as 2026-05-01T09:30:00Z")

    def _as_written(self, value: object) -> tuple[datetime, str]:
        if isinstance(value, datetime):
            return value, ""
        if isinstance(value, date):
            value = value.isoformat()
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise ValueError
        day, clock = _split(str(value))
        if not clock and re.fullmatch(r"\d+([.,]\d+)?", day, re.A):
            return _counted(Decimal(day.replace(",", "."))), ""
        on = self._day(day)
        if not clock:
            self._midnight_used = True
            return datetime.combine(on, time()), ""
        return datetime.combine(on, _time(clock), _offset(clock)), clock["name"] or ""

    def _day(self, day: str) -> date:
        readings = self._readings.get(day) or _readings(day, self._order)
        if not readings:
            raise ValueError
        if None in readings:
            return readings[None]
        if self._order and self._order not in readings:
            _refuse(f"is not a date when read {_ORDER_WORDS[self._order]}, as {_ORDER_OPTION} asks")
        allowed = {self._order} if self._order else self._orders or set(DateOrder)
        days = {on: order for order, on in readings.items() if order in allowed}
        if len(days) > 1:
            choices = " or ".join(f"{order} for {_ORDER_WORDS[order]}" for order in days.values() if order)
            why = "no other row settles the order" if self._orders else "the file's other rows disagree"
            _refuse(f"is an ambiguous date, and {why}. Give {_ORDER_OPTION}: {choices}", "ambiguous_date")
        on, order = days.popitem()
        if len(set(readings.values())) > 1:
            self.order_used = order
        return on

    def _placed(self, moment: datetime, name: str) -> datetime:
        zone = zone_named(name) if "/" in name else self._zone
        first, second = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        if name and "/" not in name:
            for reading in (first, second):
                if reading.tzname() == name:
                    return reading
            if name.upper() not in _ZONE_NAMES:
                _refuse(f"names its zone by letters that {zone.key} does not use then: give {_ZONE_OPTION}")
            return moment.replace(tzinfo=timezone(timedelta(hours=_ZONE_NAMES[name.upper()])))
        if first.utcoffset() != second.utcoffset():
            what = "came twice" if first.timestamp() < second.timestamp() else "was skipped"
            _refuse(
                f"is ambiguous: that time {what} in {zone.key}, as the clocks changed. "
                f"Write its offset, or give another {_ZONE_OPTION}",
                "ambiguous_time",
            )
        self.zone_used |= not name
        return first


def _split(value: str) -> tuple[str, re.Match[str] | None]:
    """The date's text, and the clock with its zone."""
    if len(value) > 100:
        return "", None
    text = " ".join(unicodedata.normalize("NFKC", value).replace("\u2212", "-").split()).lstrip("'")
    if text[4:5] + text[7:8] + text[13:14] != "--:":
        for pattern, plain in _RESPELLINGS:
            text = pattern.sub(plain, text)
    if not (clock := _CLOCK.search(text)):
        return text.strip(), None
    before = re.sub(r"(?<=\d)[Tt:_]$| at $| - $", "", text[: clock.start()])
    return f"{before} {text[clock.end() :]}".strip(" ,"), clock


def _time(clock: re.Match[str]) -> time:
    hour, second = int(clock["hour"]), int(clock["second"] or 0)
    if clock["half"]:
        if hour > 12:
            raise ValueError
        hour = hour % 12 + (12 if clock["half"] in "Pp" else 0)
    # Python has no leap second, and nothing finer than a microsecond.
    microsecond = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return time(hour, int(clock["minute"]), 59 if second == 60 else second, microsecond)


def _offset(clock: re.Match[str]) -> tzinfo | None:
    """dateutil would read GMT+1 as an hour behind, in the manner of POSIX."""
    if not clock["sign"]:
        return None
    offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
    return timezone(-offset if clock["sign"] == "-" else offset)


def _readings(day: str, asked: DateOrder | None) -> dict[DateOrder | None, date]:
    """The date under each order in which it is one, or under None if its spelling leaves no doubt."""
    numeric = _NUMERIC_DATE.fullmatch(re.sub(r"^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ", "", day))
    if not numeric:
        return {None: named} if (named := _with_month_name(day)) else {}
    first, middle, last = numeric.groups()
    parts: dict[DateOrder | None, tuple[str, str, str]] = {None: (first, middle, last)}
    if len(first) < 4:
        parts = {DateOrder.DMY: (last, middle, first), DateOrder.MDY: (last, first, middle)}
        # 26/05/14 may well be in 2026. 14/05/26 is not a transcript from 2014, unless the person says so.
        if len(last) < 3 and (asked is DateOrder.YMD or 20 <= int(first) <= datetime.now(UTC).year % 100):
            parts[DateOrder.YMD] = first, middle, last
    readings = {}
    for order, (year, month, day_of_month) in parts.items():
        if len(year) in (2, 4):
            with suppress(ValueError):
                readings[order] = date(int(year) + 2000 * (len(year) == 2), int(month), int(day_of_month))
    return readings


def _with_month_name(day: str) -> date | None:
    if not any(map(_WORDS.month, re.findall("[A-Za-z]+", day))):
        return None
    # dateutil fills what is missing from its default, so a whole date is one that two defaults agree on.
    defaults = [datetime.combine(date(2000 + n, n, n), time()) for n in (1, 3)]
    try:
        first, second = (parser.parse(day, default=default, ignoretz=True) for default in defaults)
    except (ValueError, ArithmeticError):
        return None
    return first.date() if first == second and first.time() == time() else None


def _counted(number: Decimal) -> datetime:
    """A spreadsheet's days, or Unix time in seconds or finer. For this century, their ranges are far apart."""
    if 36_526 <= number < 73_051:
        return datetime.combine(_SHEET_EPOCH, time()) + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 946_684_800 <= number / per_second < 4_102_444_800:
            return _UNIX_EPOCH + timedelta(microseconds=int(number * 10**6 / per_second))
    raise ValueError
