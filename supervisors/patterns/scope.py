"""Which turns a pattern is looked for in. It is read from an address, and written back to one."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from ledger import clock
from ledger.access.authorise import Access
from ledger.access.models import Assistant
from ledger.periods import boundary
from ledger.problems import Invalid
from ledger.rest.fields import Fields
from supervisors.patterns.changes import Change, changes_in
from supervisors.tallies.sums import Cut, total

USUAL_DAYS = 90
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Scope:
    # The same scope as a query string, with the default dates filled in.
    query: dict[str, str]
    # The period's first and last moments.
    first: datetime
    last: datetime
    # Its turns: those "before" and "after" a change, or else "" alone.
    sides: dict[str, Cut]
    changes: list[Change]
    change: Change | None

    @classmethod
    def read(cls, access: Access, fields: Fields) -> "Scope":
        """By default, the 90 days up to the latest turn, so that an imported history shows too."""
        zone, slug = (
            access.firm.zone,
            fields.choice("assistant", access.all(Assistant).values_list("slug", flat=True)),
        )
        labels = {"assistant__slug": slug} if slug else {}
        last = fields.text("to", 64)
        if not last:
            latest = total(access.firm, Cut(end=clock.now() + _TICK, labels=labels)).latest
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
        changes = [c for c in changes_in(access, start, end) if slug in (None, c.assistant.slug)]
        key = fields.text("change", 64)
        change = next((one for one in changes if one.key == key), None)
        if key and not change:
            raise Invalid("That change does not lie among these turns.", param="change")
        sides = {"": Cut(start, end, labels)}
        if change:
            period = Cut(start, end, {"assistant__slug": change.assistant.slug})
            sides = {"before": period & change.before, "after": period & change.after}
        query = {"from": first, "to": last, "assistant": slug or "", "change": key}
        query = {name: value for name, value in query.items() if value}
        return cls(query, start, end - _TICK, sides, changes, change)
