"""Which of a firm's days a turn took place on.

Midnights are worked out here and handed to Postgres. Its own zones can be older, and it takes CET and a few
more for abbreviations, with no summer time.
"""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from django.db.models import DateField, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import TruncDate

from gateway.models import Turn


def midnight(day: date, zone: tzinfo) -> datetime:
    """The day's first moment. In UTC, since Python compares two times of one zone by the clock on the wall."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


def day_of(turns: QuerySet[Turn], zone: tzinfo) -> RawSQL:
    """It is right only for the turns that are there now, so bound them by index."""
    in_utc = turns.annotate(day=TruncDate("occurred_at", tzinfo=UTC)).values_list("day", flat=True).distinct()
    days = sorted({day + timedelta(days=shift) for day in in_utc for shift in (-1, 0, 1)})
    return RawSQL(
        "(%s::date[])[width_bucket(occurred_at, %s::timestamptz[])]",
        [days, [midnight(day, zone) for day in days]],
        DateField(),
    )
