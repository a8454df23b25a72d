"""When a hold on some work has lapsed: a job's, a delivery's, or an idempotency key's."""

from datetime import datetime, timedelta

from django.db.models import Q

# Machines' clocks may differ by this much.
_SKEW = timedelta(minutes=1)


def horizon(now: datetime, lasts: timedelta) -> datetime:
    """A lease that ends later was taken before the clock stepped back, and has not been renewed since."""
    return now + lasts + _SKEW


def lapsed(end: str, now: datetime, lasts: timedelta) -> Q:
    """`end` names the column. Without the horizon, a dead holder's work would wait out the whole step."""
    return Q(**{f"{end}__lte": now}) | Q(**{f"{end}__gt": horizon(now, lasts)})
