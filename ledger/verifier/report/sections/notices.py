"""Adverse action notices: those of the period, and those still owed."""

from collections import Counter

from ..entries import Entry, Json
from .base import Log, Section

_EVENTS = ("written", "approved", "voided", "delivered")
_COUNTS = (*_EVENTS, "passed", "failed", "elsewhere", "delivered_late")


class Notices(Section):
    kinds = ("case.linked", "notice.record", "notice.checked", *(f"notice.{event}" for event in _EVENTS))

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._counts: Counter[str] = Counter()
        # Each record's deadline, while it is owed a notice.
        self._owed: dict[str, str] = {}
        # The record that each turn was last linked to.
        self._links: dict[int, str] = {}

    def read(self, entry: Entry) -> None:
        self._keep(entry)
        if entry.time in self.log.period:
            self._count(entry)

    def _keep(self, entry: Entry) -> None:
        facts = entry.facts
        record = facts.code("record")
        if entry.kind == "case.linked" and (turn := facts.number("turn")) is not None:
            self._links[turn] = record
        elif entry.kind == "notice.record" and facts.flag("declined") and (due_at := facts.time("due_at")):
            self._owed[record] = due_at
        elif entry.kind in ("notice.record", "notice.delivered"):
            self._owed.pop(record, None)

    def _count(self, entry: Entry) -> None:
        facts, event = entry.facts, entry.kind.removeprefix("notice.")
        if event == "checked":
            self._counts["passed" if facts.flag("passed") else "failed"] += 1
        elif event in _EVENTS:
            self._counts[event] += 1
        if event == "delivered":
            due_at = facts.time("due_at")
            self._counts["elsewhere"] += facts.code("channel") == "elsewhere"
            self._counts["delivered_late"] += due_at is not None and due_at < entry.time

    def figures(self) -> Json:
        deadlines = [self._owed[record] for record in self._owed.keys() & self._links.values()]
        owed = {"waiting": len(deadlines), "overdue": sum(due_at < self.log.now for due_at in deadlines)}
        return {"notices": {name: self._counts[name] for name in _COUNTS} | owed}
