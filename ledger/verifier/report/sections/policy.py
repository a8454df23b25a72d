"""Policy, evidence and precedent, and the decisions that departed from them."""

from collections import Counter

from ..entries import Entry, Json
from .base import Log, Section

_FLAGS = ("against_policy", "stale_precedent")
_COUNTS = ("approved", "backdated", "evidence", "overturned", "ruled", *_FLAGS)


class Policy(Section):
    kinds = ("policy.approved", "evidence.recorded", "precedent.marked", "case.decided")

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._counts: Counter[str] = Counter()
        self._departures: list[Json] = []

    def read(self, entry: Entry) -> None:
        if entry.time not in self.log.period:
            return
        match entry.kind:
            case "policy.approved":
                self._counts["approved"] += 1
                self._counts["backdated"] += entry.facts.flag("backdated")
            case "evidence.recorded":
                self._counts["evidence"] += 1
            case "precedent.marked":
                self._counts["overturned"] += entry.facts.code("standing") == "overturned"
            case "case.decided":
                self._decide(entry)

    def _decide(self, entry: Entry) -> None:
        facts = entry.facts
        flags = {name: facts.flag(name) for name in _FLAGS}
        self._counts.update(name for name in _FLAGS if flags[name])
        self._counts["ruled"] += type(facts.raw.get("policy")) is dict
        if any(flags.values()):
            departure = {
                "index": entry.index,
                "time": entry.time,
                "case": facts.code("case"),
                "verdict": facts.code("verdict"),
                "clause": facts.inner("policy").code("clause"),
            }
            self._departures.append(departure | flags)

    def figures(self) -> Json:
        return {"policy": {name: self._counts[name] for name in _COUNTS} | {"departures": self._departures}}
