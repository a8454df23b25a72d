"""Which turns a pattern is looked for in. It is read from an address, and written back to one."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Max, Q, QuerySet

from gateway.models import Turn
from ledger import clock
from ledger.access.authorise import Access
from ledger.access.models import Assistant
from ledger.periods import boundary
from ledger.problems import Invalid
from ledger.rest.fields import Fields
from supervisors.patterns.changes import Change, changes_in

USUAL_DAYS = 90


@dataclass(frozen=True)
class Scope:
    # The same scope as a query string, with the default dates filled in.
    query: dict[str, str]
    # The period's first and last moments.
    first: datetime
    last: datetime
    # With a change, only the turns on one of its sides.
    turns: QuerySet[Turn]
    changes: list[Change]
    change: Change | None

    @classmethod
    def read(cls, access: Access, fields: Fields) -> "Scope":
        """By default, the 90 days up to the latest turn, so that an imported history shows too."""
        zone, turns = access.firm.zone, access.all(Turn)
        if slug := fields.choice("assistant", access.all(Assistant).values_list("slug", flat=True)):
            turns = turns.filter(assistant=access.get(Assistant, slug=slug))
        last = fields.text("to", 64)
        if not last:
            latest = turns.filter(occurred_at__lte=clock.now()).aggregate(at=Max("occurred_at"))["at"]
            last = (latest or clock.now()).astimezone(zone).date().isoformat()
        end = boundary("to", last, zone, is_end=True)
        assert end
        first = (
            fields.text("from", 64) or max(end.date() - timedelta(USUAL_DAYS), date(1970, 1, 1)).isoformat()
        )
        start = boundary("from", first, zone)
        assert start
        if end <= start:
            raise Invalid("The period ends before it begins.", param="to")
        turns = turns.filter(occurred_at__gte=start, occurred_at__lt=end)
        changes = [c for c in changes_in(access, turns, start, end) if slug in (None, c.assistant.slug)]
        key = fields.text("change", 64)
        change = next((one for one in changes if one.key == key), None)
        if key and not change:
            raise Invalid("That change does not lie among these turns.", param="change")
        if change:
            turns = turns.filter(change.before | change.after, assistant=change.assistant)
        query = {"from": first, "to": last, "assistant": slug or "", "change": key}
        query = {name: value for name, value in query.items() if value}
        return cls(query, start, end - timedelta(microseconds=1), turns, changes, change)

    @property
    def sides(self) -> dict[str, Q]:
        return {"before": self.change.before, "after": self.change.after} if self.change else {"": Q()}
