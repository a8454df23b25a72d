"""Changes to the firm's policy, and the decisions that departed from it."""

from collections import Counter

from reports.figures.facts import Facts, Json, code, flag
from reports.figures.period import Period

_COUNTS = ("approved", "backdated", "evidence", "overturned", "ruled", "against_policy", "stale_precedent")


class Policy:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._done: Counter[str] = Counter()
        self._departures: list[Json] = []

    def add(self, index: int, kind: str, time: str, facts: Facts) -> None:
        if time not in self._period:
            return
        if kind == "policy.approved":
            self._done.update(approved=1, backdated=int(flag(facts, "backdated")))
        elif kind == "evidence.recorded":
            self._done["evidence"] += 1
        elif kind == "precedent.marked":
            self._done["overturned"] += code(facts, "standing") == "overturned"
        elif kind == "case.decided":
            self._decided(index, time, facts)

    def _decided(self, index: int, time: str, facts: Facts) -> None:
        ruling = facts.get("policy")
        marks = {name: flag(facts, name) for name in ("against_policy", "stale_precedent")}
        self._done.update({"ruled": int(isinstance(ruling, dict))} | {k: int(v) for k, v in marks.items()})
        if any(marks.values()):
            self._departures.append(
                {"index": index, "time": time, "case": code(facts, "case"), "verdict": code(facts, "verdict")}
                | {"clause": code(ruling, "clause") if isinstance(ruling, dict) else "", **marks}
            )

    def figures(self) -> Json:
        return {name: self._done[name] for name in _COUNTS} | {"departures": self._departures}
