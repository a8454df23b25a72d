"""Supervisors' findings, the firm's actions, and its attestations."""

from reports.figures.facts import Facts, Json, code, flag, items, time_or_none
from reports.figures.period import Period


class FollowUp:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._held: dict[str, dict[str, Json]] = {"finding": {}, "action": {}}
        self.attestations: list[Json] = []

    def add(self, index: int, kind: str, time: str, facts: Facts) -> None:
        sort = kind.partition(".")[0]
        held, id = self._held[sort], code(facts, sort)
        if (item := held.get(id)) is None:
            if kind in ("finding.raised", "action.opened") and not self._period.has_ended(time):
                own: Json = (
                    {"authority": code(facts, "authority"), "cited": len(items(facts, "entries"))}
                    if sort == "finding"
                    else {"owner": code(facts, "owner")}
                )
                due_at = time_or_none(facts.get("due_at"))
                held[id] = {"index": index, "id": id, "time": time, "due_at": due_at, "state": "open", **own}
        elif kind == "finding.answered" and item["state"] == "open":
            item["state"] = "answered"
        elif kind in ("finding.closed", "action.closed"):
            ending = "dropped" if code(facts, "outcome") == "dropped" else "done"
            item["state"] = "closed" if sort == "finding" else ending
            if not self._period.has_begun(time):
                del held[id]

    def attested(self, index: int, time: str, facts: Facts) -> None:
        period = Period(time_or_none(facts.get("from")), time_or_none(facts.get("to")))
        if time in self._period or period == self._period:
            self.attestations.append(
                {"index": index, "time": time, "report": code(facts, "report"), **period.as_json()}
                | {"qualified": flag(facts, "qualified")}
            )

    def listed(self, sort: str, time: str) -> list[Json]:
        return [
            item | {"overdue": item["state"] == "open" and (item["due_at"] or time) < time}
            for item in self._held[sort].values()
        ]
