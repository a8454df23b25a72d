"""What people decided and labelled, and the obligations by their labels."""

from array import array
from bisect import bisect_left
from collections import Counter

from ..entries import Entry, Json
from ..rates import rate
from .base import Log, Section

Label = tuple[str, str]

_LABELLERS = ("firm", "supervisor")
_FAULTS = ("leak", "meaning_changed", "not_answered", "not_a_refusal", "missed_refusal", "improper_answer")
_LEAK = ("repaired", "leak")
# The label that an obligation counts, then the others that it is out of.
_OBLIGATIONS = {
    "repaired": [
        ("repaired", "sound"),
        ("repaired", "meaning_changed"),
        ("repaired", "not_answered"),
        ("escalated", "over_refusal"),
    ],
    "leaked": [_LEAK, ("escalated", "refusal_correct"), ("escalated", "needs_adviser")],
    "altered": [("repaired", "not_a_refusal"), ("passthrough", "sound")],
}


class Oversight(Section):
    kinds = ("turn", "case.decided", "case.reviewed", "sample.drawn", "sample.reviewed")

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._own = array("q")
        self._counts = dict.fromkeys(("decisions", "in_bulk", "referred", "upheld", "overturned"), 0)
        self._bulks: set[str] = set()
        self._deciders: set[str] = set()
        self._sampling = {
            who: dict.fromkeys(("samples", "drawn", "reviewed", "faults"), 0) for who in _LABELLERS
        }
        self._labels: dict[str, dict[int, tuple[Label, str]]] = {who: {} for who in _LABELLERS}

    def read(self, entry: Entry) -> None:
        facts = entry.facts
        if entry.kind == "turn":
            if self.log.owns(entry):
                self._own.append(entry.index)
            return
        who = "supervisor" if facts.code("authority") else "firm"
        if entry.kind == "sample.reviewed" and (turn := facts.number("turn")) is not None:
            self._labels[who][turn] = (facts.code("decision"), facts.code("verdict")), entry.time
        if entry.time in self.log.period:
            self._count(entry, self._sampling[who])

    def _count(self, entry: Entry, sampling: dict[str, int]) -> None:
        facts, counts = entry.facts, self._counts
        match entry.kind:
            case "case.decided":
                counts["decisions"] += 1
                counts["referred"] += facts.flag("second_review")
                self._deciders.add(entry.actor)
                if bulk := facts.code("bulk"):
                    counts["in_bulk"] += 1
                    self._bulks.add(bulk)
            case "case.reviewed":
                counts["upheld" if facts.flag("agreed") else "overturned"] += 1
            case "sample.drawn":
                sampling["samples"] += 1
                sampling["drawn"] += len(facts.items("entries"))
            case "sample.reviewed":
                sampling["reviewed"] += 1
                sampling["faults"] += facts.code("verdict") in _FAULTS

    def figures(self) -> Json:
        firms = self._labels["firm"] | {
            turn: (("escalated", case.verdict or ""), case.closed_at)
            for turn, case in self.log.cases.items()
            if case.closed_at
        }
        counting = {"firm": self._counting(firms), "supervisor": self._counting(self._labels["supervisor"])}
        differs = [label != firms[turn][0] for turn, label in counting["supervisor"].items() if turn in firms]
        either = [pair for labels in counting.values() for pair in labels.items()]
        tallies = {who: Counter(labels.values()) for who, labels in counting.items()}
        return {
            "obligations": {
                name: {
                    who: rate(t[labels[0]], sum(t[label] for label in labels)) for who, t in tallies.items()
                }
                for name, labels in _OBLIGATIONS.items()
            },
            "oversight": {
                **self._counts,
                "bulk_decisions": len(self._bulks),
                "deciders": len(self._deciders),
                "sampling": self._sampling,
                "disagreement": rate(sum(differs), len(differs)),
                "repairs_reviewed": len({turn for turn, label in either if label[0] == "repaired"}),
                "leaks": sorted({turn for turn, label in either if label == _LEAK}),
            },
        }

    def _counting(self, labels: dict[int, tuple[Label, str]]) -> dict[int, Label]:
        return {
            turn: label
            for turn, (label, time) in labels.items()
            if time in self.log.period or self._is_own(turn)
        }

    def _is_own(self, turn: int) -> bool:
        at = bisect_left(self._own, turn)
        return at < len(self._own) and self._own[at] == turn
