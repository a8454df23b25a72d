"""Adverse action notices: what was done in the period, and who is still waiting for one."""

from collections import Counter

from reports.figures.facts import Facts, Json, code, flag, number, time_or_none
from reports.figures.period import Period

_COUNTS = ("written", "passed", "failed", "approved", "voided", "delivered", "elsewhere", "delivered_late")


class Notices:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._done: Counter[str] = Counter()
        # The deadline of each declined application that has had no notice since its last revision.
        self._owed: dict[str, str] = {}
        # The application that each case is linked to, by the case's turn.
        self._links: dict[int, str] = {}

    def add(self, kind: str, time: str, facts: Facts) -> None:
        record, due_at = code(facts, "record"), time_or_none(facts.get("due_at"))
        if kind == "notice.record" and flag(facts, "declined") and due_at:
            self._owed[record] = due_at
        elif kind in ("notice.record", "notice.delivered"):
            self._owed.pop(record, None)
        elif kind == "case.linked" and (turn := number(facts, "turn")) is not None:
            self._links[turn] = record
        if time not in self._period:
            return
        if kind in ("notice.written", "notice.approved", "notice.voided"):
            self._done[kind.removeprefix("notice.")] += 1
        elif kind == "notice.checked":
            self._done["passed" if flag(facts, "passed") else "failed"] += 1
        elif kind == "notice.delivered":
            self._done.update(
                delivered=1,
                elsewhere=int(code(facts, "channel") == "elsewhere"),
                delivered_late=int(due_at is not None and time > due_at),
            )

    def figures(self, time: str) -> Json:
        waiting = [self._owed[record] for record in self._owed.keys() & self._links.values()]
        return {name: self._done[name] for name in _COUNTS} | {
            "waiting": len(waiting),
            "overdue": sum(due_at < time for due_at in waiting),
        }
