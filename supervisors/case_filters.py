"""Which cases a list shows, and in what order. The queue, its export, "claim next" and the API share this."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import BooleanField, Count, ExpressionWrapper, Q, QuerySet

from gateway.engine.codes import RIGHTS, Reason
from gateway.models import Turn
from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.lookups import leaves_at
from ledger.models import Content
from ledger.problems import NotFound
from ledger.proofs.leaves import Leaf
from ledger.rest.fields import Fields
from supervisors.models import Case, CaseVerdict
from supervisors.replies.answers import answered, count_waiting

DUE_SOON = timedelta(hours=4)
# The `where` of a `text.revealed` entry that records a search.
SEARCH = "search"
REFERENCE = re.compile(r"([0-9a-f]{5})[- ]?([0-9a-f]{5})", re.IGNORECASE)
_OPEN = Q(status=Case.Status.OPEN)
_VULNERABLE = Q(vulnerable=True) | Q(reason=Reason.VULNERABILITY)
# Vulnerability has a list of its own.
_RIGHTS = Q(reason__in=sorted(RIGHTS - {Reason.VULNERABILITY}))
_PENDING = Q(review=Case.Review.PENDING)
_STANDING = Q(status=Case.Status.DECIDED) & ~_PENDING
_COUNTED_AMONG = {
    Case.Status.OPEN: ("open", "overdue", "due_soon", "vulnerable", "rights"),
    Case.Status.DECIDED: ("decided", "review"),
}


def statuses() -> dict[str, Q]:
    now = clock.now()
    return {
        "open": _OPEN,
        "overdue": _OPEN & Q(due_at__lt=now),
        "due_soon": _OPEN & Q(due_at__range=(now, now + DUE_SOON)),
        "vulnerable": _OPEN & _VULNERABLE,
        "rights": _OPEN & _RIGHTS,
        "review": _PENDING,
        "unanswered": _STANDING & ~answered(),
        "decided": Q(status=Case.Status.DECIDED),
        "all": Q(index__gte=0),
    }


def case_counts(access: Access) -> dict[str, int]:
    """By status: each count is the length of the list that `?status=` gives."""
    cases, lists = access.all(Case), statuses()
    counts = {"unanswered": count_waiting(cases.filter(_STANDING))}
    # Most cases are decided, and are spared the tests that only open ones need.
    for status, names in _COUNTED_AMONG.items():
        found = cases.filter(status=status).aggregate(
            **{f"{name}_cases": Count("firm", filter=lists[name]) for name in names}
        )
        counts |= {name: found[f"{name}_cases"] for name in names}
    return counts | {"all": counts["open"] + counts["decided"]}


@dataclass(frozen=True)
class Filters:
    status: str = "open"
    reason: str = ""
    # "me", "nobody" or a person's id.
    assignee: str = ""
    vulnerable: str = ""
    rights: str = ""
    answered: str = ""
    assistant: str = ""
    topic: str = ""
    verdict: str = ""
    bulk: str = ""
    reference: str = ""
    # The entry of a search, whose matches are shown.
    search: int | None = None

    @classmethod
    def read(cls, source: Mapping[str, object], status: str = "open") -> "Filters":
        query = Fields(source)
        assignee = query.text("assignee")
        if (reference := query.text("reference")) and not REFERENCE.fullmatch(reference):
            query.refuse("reference", "must be a case's reference, such as 4F2A9-C07D1")
        return cls(
            status=query.choice("status", statuses()) or status,
            reason=query.choice("reason", Reason) or "",
            assignee=assignee
            if assignee in ("me", "nobody")
            else _id(query, "assignee", "must be me, nobody or a person's id"),
            vulnerable=query.choice("vulnerable", ("yes", "no")) or "",
            rights=query.choice("rights", ("yes", "no")) or "",
            answered=query.choice("answered", ("yes", "no")) or "",
            assistant=_name(query, "assistant"),
            topic=_name(query, "topic"),
            verdict=query.choice("verdict", CaseVerdict) or "",
            bulk=_id(query, "bulk", "must be the id of a decision"),
            reference=reference,
            search=query.integer("search", low=1),
        )

    @property
    def query(self) -> dict[str, Any]:
        """For an address."""
        return {name: value for name, value in asdict(self).items() if value}

    def rows(self, access: Access) -> QuerySet[Case]:
        rows = access.all(Case).filter(statuses()[self.status])
        for name, value in {"reason": self.reason, "verdict": self.verdict, "bulk": self.bulk}.items():
            if value:
                rows = rows.filter(**{name: value})
        if self.verdict and self.status != "review":
            # A verdict that awaits its second review does not stand yet.
            rows = rows.exclude(_PENDING)
        for answer, condition in (
            (self.vulnerable, _VULNERABLE),
            (self.rights, _RIGHTS),
            (self.answered, answered()),
        ):
            if answer:
                rows = rows.filter(condition if answer == "yes" else ~condition)
        if self.assignee:
            named = {"me": access.person.id, "nobody": None}
            rows = rows.filter(assignee=named.get(self.assignee, self.assignee))
        labels = {"assistant__slug": self.assistant, "topic": self.topic}
        if labels := {name: value for name, value in labels.items() if value}:
            rows = rows.filter(index__in=access.all(Turn).filter(**labels).values("index"))
        if parts := REFERENCE.fullmatch(self.reference):
            rows = rows.filter(id__range=[UUID((parts[1] + parts[2]).ljust(32, digit)) for digit in "0f"])
        if self.search:
            # What has been erased since is found no longer.
            held = access.all(Content).filter(index__in=search_entry(access, self.search).facts["entries"])
            rows = rows.filter(index__in=held.values("index"))
        return rows.order_by(*self._order())

    def _order(self) -> list[Any]:
        if self.status == "decided":
            return ["-decided_at", "-index"]
        if self.status == "all":
            return ["-index"]
        pressing = ExpressionWrapper(Q(due_at__lt=clock.now()) | _VULNERABLE, BooleanField())
        return [pressing.desc(), "due_at", "index"]


def search_entry(access: Access, index: int) -> Leaf:
    access.require(Permission.WORK_CASES)
    leaf = leaves_at(access.firm, "text.revealed", [index]).get(index)
    if leaf is None or leaf.facts.get("where") != SEARCH:
        raise NotFound("There is no such search.", param="search")
    return leaf


def _id(query: Fields, name: str, problem: str) -> str:
    with suppress(ValueError):
        return str(UUID(value)) if (value := query.text(name)) else ""
    return query.refuse(name, problem)


def _name(query: Fields, name: str) -> str:
    if not (value := query.text(name, 128)).isprintable():
        query.refuse(name, "must be a name")
    return value
