"""When a schedule's periods end and its reports fall due. It needs no Django.

Every time given back is in UTC: Python compares two times of one zone by their wall clocks, which repeat.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from ledger.problems import Invalid
from ledger.zones import zone_named

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_INSTANT = timedelta(microseconds=1)


class Cadence(StrEnum):
    DAILY = "daily"
    WEEKLY = "weekly"
    MONTHLY = "monthly"
    QUARTERLY = "quarterly"
    CRON = "cron"


@dataclass(frozen=True)
class Run:
    """A half-open period, and when its report is made."""

    start: datetime
    end: datetime
    due: datetime


@dataclass(frozen=True)
class Calendar:
    """A cron period runs from one firing to the next. The others are whole days, and fall due at `at`."""

    cadence: Cadence
    zone: str
    at: time = time(8)
    # The day on which a week starts, and so on which the week before is reported.
    weekday: str = WEEKDAYS[0]
    cron: str = ""

    def check(self, now: datetime) -> None:
        zone_named(self.zone)
        if self.cadence != Cadence.CRON:
            return
        if len(self.cron.split()) != 5 or not self.cron.isascii():
            raise Invalid(
                "A cron expression has five fields, such as 0 8 * * 1-5: minute, hour, day, month and weekday.",
                param="cron",
            )
        try:
            firings = CronSim(self.cron, now)
        except CronSimError as error:
            raise Invalid(
                f"The cron expression cannot be read: {str(error).lower()}.", param="cron"
            ) from None
        if len(firings.minutes) > 1:
            raise Invalid("Reports come at most hourly: give one minute, such as 0 * * * *.", param="cron")
        if next(firings, None) is None:
            raise Invalid("That cron expression names a day that never comes.", param="cron")

    def in_words(self) -> str:
        if self.cadence == Cadence.CRON:
            return CronSim(self.cron, datetime.fromtimestamp(0, UTC)).explain()
        days = {
            Cadence.DAILY: "Daily",
            Cadence.WEEKLY: f"Weekly on {self.weekday.title()}",
            Cadence.MONTHLY: "Monthly on the 1st",
            Cadence.QUARTERLY: "Quarterly on the 1st",
        }
        return f"{days[self.cadence]} at {self.at:%H:%M}"

    def first(self, now: datetime) -> Run:
        """A new schedule's first run: the next to fall due, on a whole period."""
        return self.following(self._last_due(now))

    def following(self, start: datetime) -> Run:
        return self._run(start, self._end_after(start))

    def resumed(self, start: datetime, now: datetime) -> Run:
        """After a pause or a change of calendar, one report covers all that has fallen due since `start`."""
        end = self._last_due(now)
        return self._run(start, end) if end > start else self.following(start)

    def runs_from(self, run: Run) -> Iterator[Run]:
        while True:
            yield run
            run = self.following(run.end)

    def last_whole(self, now: datetime) -> Run:
        """The latest period that has ended."""
        end = self._end_by(now)
        return self._run(self._end_by(end - _INSTANT), end)

    def _run(self, start: datetime, end: datetime) -> Run:
        if self.cadence == Cadence.CRON:
            return Run(start, end, end)
        return Run(start, end, self._on(end.astimezone(ZoneInfo(self.zone)).date(), self.at))

    def _on(self, day: date, at: time) -> datetime:
        """A time that comes twice is the first of them. One that is skipped moves forward with the clocks."""
        return datetime.combine(day, at, ZoneInfo(self.zone)).astimezone(UTC)

    def _last_due(self, now: datetime) -> datetime:
        run = self.last_whole(now)
        return run.end if run.due <= now else run.start

    def _end_by(self, moment: datetime) -> datetime:
        """Found forwards: cronsim's reverse search disagrees with its forward one about a skipped time."""
        back = timedelta(hours=1)
        while (end := self._end_after(moment - back)) > moment:
            back *= 2
        while (later := self._end_after(end)) <= moment:
            end = later
        return end

    def _end_after(self, moment: datetime) -> datetime:
        local = moment.astimezone(ZoneInfo(self.zone))
        if self.cadence == Cadence.CRON:
            ends: Iterator[datetime] = (firing.astimezone(UTC) for firing in CronSim(self.cron, local))
        else:
            days = (local.date() + timedelta(days=ahead) for ahead in range(1, 100))
            ends = (self._on(day, time()) for day in days if self._starts_a_period(day))
        return next(end for end in ends if end > moment)

    def _starts_a_period(self, day: date) -> bool:
        if self.cadence == Cadence.DAILY:
            return True
        if self.cadence == Cadence.WEEKLY:
            return WEEKDAYS[day.weekday()] == self.weekday
        return day.day == 1 and (self.cadence == Cadence.MONTHLY or day.month % 3 == 1)
