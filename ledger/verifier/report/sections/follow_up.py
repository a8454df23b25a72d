"""Supervisors' findings, the firm's actions and its attestations."""

from ..entries import Entry, Json
from .base import Item, Log, Section


class FollowUp(Section):
    kinds = (
        *("finding.raised", "finding.answered", "finding.closed"),
        *("action.opened", "action.closed", "report.attested"),
    )

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._kept: dict[str, dict[str, Item]] = {"finding": {}, "action": {}}
        self._attestations: list[Item] = []

    def read(self, entry: Entry) -> None:
        subject, _, event = entry.kind.partition(".")
        if subject == "report":
            self._attest(entry)
            return
        kept, id = self._kept[subject], entry.facts.code(subject)
        if id not in kept:
            if event in ("raised", "opened") and self.log.period.precedes_to(entry.time):
                kept[id] = _opened(entry, subject)
        elif event == "answered" and kept[id].members["state"] == "open":
            kept[id].members["state"] = "answered"
        elif event == "closed" and self.log.period.precedes_start(entry.time):
            del kept[id]
        elif event == "closed":
            outcome = "dropped" if entry.facts.code("outcome") == "dropped" else "done"
            kept[id].members["state"] = outcome if subject == "action" else "closed"

    def _attest(self, entry: Entry) -> None:
        facts, period = entry.facts, self.log.period
        if entry.time in period or (facts.time("from"), facts.time("to")) == (period.start, period.to):
            members = {
                "time": entry.time,
                "report": facts.code("report"),
                "from": facts.time("from"),
                "to": facts.time("to"),
                "qualified": facts.flag("qualified"),
            }
            self._attestations.append(Item(entry.index, entry.has_text, ("statement",), members))

    def _is_overdue(self, item: Item) -> bool:
        due_at = item.members["due_at"]
        return item.members["state"] == "open" and due_at is not None and due_at < self.log.now

    def figures(self) -> Json:
        findings, actions = self._kept["finding"].values(), self._kept["action"].values()
        attention = {
            "findings_open": sum(item.members["state"] == "open" for item in findings),
            "findings_overdue": sum(map(self._is_overdue, findings)),
            "actions_overdue": sum(map(self._is_overdue, actions)),
        }
        return {"attention": attention}

    def lists(self) -> dict[str, list[Item]]:
        findings, actions = list(self._kept["finding"].values()), list(self._kept["action"].values())
        for item in (*findings, *actions):
            item.members["overdue"] = self._is_overdue(item)
        return {"findings": findings, "actions": actions, "attestations": self._attestations}


def _opened(entry: Entry, subject: str) -> Item:
    facts = entry.facts
    members: Json = {
        "id": facts.code(subject),
        "time": entry.time,
        "due_at": facts.time("due_at"),
        "state": "open",
    }
    if subject == "finding":
        members |= {"authority": facts.code("authority"), "cited": len(facts.items("entries"))}
    else:
        members["owner"] = facts.code("owner")
    return Item(entry.index, entry.has_text, ("title",), members)
