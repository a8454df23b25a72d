"""A report's row as the API and webhooks give it, and its period in words."""

from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from ledger.proofs.leaves import timestamp
from reports.figures.period import Period
from reports.models import Report


def shown(report: Report) -> dict[str, Any]:
    return {
        "id": str(report.id),
        "status": report.status,
        **Period.between(report.starts_at, report.ends_at).as_json(),
        "zone": report.zone,
        "authority": report.authority.slug if report.authority else None,
        "schedule": report.schedule and str(report.schedule),
        "due_at": report.due_at and timestamp(report.due_at),
        "supersedes": report.supersedes_id and str(report.supersedes_id),
        "requested_at": timestamp(report.requested_at),
        "issued_at": report.issued_at and timestamp(report.issued_at),
        "size": report.size,
        "verified": report.verified,
        "sha256": report.sha256 or None,
        "error": report.error or None,
    }


def period_in_words(report: Report) -> str:
    return span_in_words(report.starts_at, report.ends_at, report.zone)


def span_in_words(starts_at: datetime | None, ends_at: datetime | None, zone: str) -> str:
    """Whole days are named as days, both included. If either edge is not a midnight, both are times."""
    whole = all(_is_midnight(edge, zone) for edge in (starts_at, ends_at) if edge)
    start = starts_at and (_day(starts_at, zone) if whole else time_in_words(starts_at, zone))
    end = ends_at and (_day(ends_at, zone, days_back=1) if whole else time_in_words(ends_at, zone))
    if start and end:
        return start if start == end else f"{start} to {end}"
    return f"From {start}" if start else f"Up to {end}" if end else "The whole log"


def time_in_words(moment: datetime, zone: str) -> str:
    local = moment.astimezone(ZoneInfo(zone))
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def _is_midnight(edge: datetime, zone: str) -> bool:
    """By instant, since in some zones a day may start at 01:00."""
    day = edge.astimezone(ZoneInfo(zone)).date()
    return datetime.combine(day, time(), ZoneInfo(zone)).timestamp() == edge.timestamp()


def _day(edge: datetime, zone: str, days_back: int = 0) -> str:
    day = edge.astimezone(ZoneInfo(zone)).date() - timedelta(days=days_back)
    return f"{day.day} {day:%b %Y}"
