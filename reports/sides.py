"""Whose a report or a schedule is. Each belongs to the firm or to one authority, and only its owner changes it.

The firm sees them all, as its log records them all. A supervisor sees the firm's and their own authority's.
"""

from typing import TypeVar
from uuid import UUID

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Q, QuerySet

from ledger.access.authorise import Access, Permission
from ledger.problems import Forbidden, NotFound
from reports.models import Report
from reports.schedules.models import Schedule

Owned = TypeVar("Owned", Report, Schedule)


def side_of(access: Access) -> int | None:
    """The caller's authority, or None for the firm."""
    return access.person.authority_id


def seen_by(access: Access, model: type[Owned]) -> QuerySet[Owned]:
    access.require(Permission.MAKE_REPORTS)
    rows = access.all(model).select_related("firm", "authority")
    return rows.filter(Q(authority=None) | Q(authority=side)) if (side := side_of(access)) else rows


def one_seen_by(access: Access, model: type[Owned], id: UUID | str) -> Owned:
    try:
        return seen_by(access, model).get(id=id)
    except (ObjectDoesNotExist, ValidationError):
        raise NotFound(f"There is no such {model._meta.verbose_name}.") from None


def is_own(access: Access, row: Report | Schedule) -> bool:
    return row.authority_id == side_of(access)


def owner_of(row: Report | Schedule) -> str:
    return (row.authority or row.firm).name


def require_own(access: Access, row: Report | Schedule) -> None:
    if not is_own(access, row):
        raise Forbidden(f"This {row._meta.verbose_name} belongs to {owner_of(row)}. You may make your own.")
