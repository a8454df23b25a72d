import uuid
from datetime import datetime
from itertools import islice

from django.db import models
from django.db.models import Min

from ledger import clock
from ledger.access.models import Authority, Firm, FirmOwned, Grant
from reports.models import Report
from reports.schedules.calendars import Cadence, Calendar, Run


class Cause(models.TextChoices):
    OWNER = "ended_by_owner", "Its owner ended it"
    GRANT_ENDED = "grant_ended", "The authority's grant ended"


class Schedule(FirmOwned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Null for the firm's own.
    authority = models.ForeignKey(Authority, models.PROTECT, null=True, related_name="+")
    # Its first `schedule.set` entry.
    index = models.BigIntegerField()
    cadence = models.TextField()
    zone = models.TextField()
    at = models.TimeField()
    weekday = models.TextField()
    cron = models.TextField()
    recipients = models.JSONField(default=list)
    attach = models.BooleanField(default=False)
    # The id of a webhook of the same owner, which may since have been removed.
    webhook = models.UUIDField(null=True)
    paused = models.BooleanField(default=False)
    # The next run. Its period starts where the last one ended, whatever has changed since.
    next_start = models.DateTimeField()
    next_end = models.DateTimeField()
    next_due = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    cause = models.TextField(choices=Cause, default="")

    class Meta:
        indexes = [models.Index(fields=["next_due"], name="schedule_live", condition=models.Q(ended_at=None))]

    @property
    def calendar(self) -> Calendar:
        return Calendar(Cadence(self.cadence), self.zone, self.at, self.weekday, self.cron)

    @property
    def status(self) -> str:
        return "ended" if self.ended_at else "paused" if self.paused else "active"

    @property
    def next_run(self) -> Run:
        return Run(self.next_start, self.next_end, self.next_due)

    def plan(self, run: Run) -> None:
        self.next_start, self.next_end, self.next_due = run.start, run.end, run.due

    @property
    def next_runs(self) -> list[Run]:
        return list(islice(self.calendar.runs_from(self.next_run), 3)) if self.status == "active" else []

    @property
    def destinations(self) -> list[str | uuid.UUID]:
        """Its addresses, and its webhook's id."""
        return [*self.recipients, *([self.webhook] if self.webhook else [])]

    def has_lost_grant(self) -> bool:
        if not self.authority_id:
            return False
        now = clock.now()
        grants = Grant.objects.filter(firm=self.firm_id, authority=self.authority_id, starts_at__lte=now)
        return not grants.exclude(ends_at__lte=now).exists()

    def delivers(self) -> bool:
        return not (self.ended_at or self.has_lost_grant())

    def report_on(self, start: datetime, end: datetime, due: datetime | None = None) -> Report:
        """Not yet saved."""
        return Report(
            firm=self.firm,
            authority_id=self.authority_id,
            schedule=self.id,
            starts_at=start,
            ends_at=end,
            due_at=due,
            zone=self.zone,
        )


def next_run_for(firm: Firm, authority: Authority | int | None) -> datetime | None:
    """When the authority's next report on the firm falls due; with None, the firm's own. In the firm's scope."""
    live = Schedule.objects.filter(firm=firm, authority=authority, ended_at=None, paused=False)
    due: datetime | None = live.aggregate(due=Min("next_due"))["due"]
    return due
