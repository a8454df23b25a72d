"""The period's turns, group by group."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..entries import DECISIONS, Entry, Json
from ..rates import rate
from .base import Log, Section

_SLICES = ("vulnerable", "topic", "product", "assistant", "model")


@dataclass
class _Group:
    decisions: Counter[str] = field(default_factory=Counter)
    refused: int = 0
    escalations: list[int] = field(default_factory=list)


class Outcomes(Section):
    kinds = ("turn",)

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._slices: dict[str, defaultdict[str, _Group]] = {by: defaultdict(_Group) for by in _SLICES}

    def read(self, entry: Entry) -> None:
        if not self.log.owns(entry):
            return
        decision, refused = entry.facts.code("decision"), entry.facts.code("verdict") == "full_refusal"
        for by, groups in self._slices.items():
            group = groups[entry.facts.code(by)]
            group.decisions[decision] += 1
            group.refused += refused
            if decision == "escalated":
                group.escalations.append(entry.index)

    def figures(self) -> Json:
        wrong = {turn for turn, case in self.log.cases.items() if case.wrong}
        outcomes = []
        for by, groups in self._slices.items():
            rows = [_row(by, code, group, wrong) for code, group in groups.items()]
            outcomes.append({"by": by, "groups": sorted(rows, key=lambda row: (-row["turns"], row["group"]))})
        return {"outcomes": outcomes}


def _row(by: str, code: str, group: _Group, wrong: set[int]) -> Json:
    return {
        "by": by,
        "group": code,
        "turns": group.decisions.total(),
        **{decision: group.decisions[decision] for decision in DECISIONS},
        "refused": group.refused,
        "wrongly_refused": len(wrong.intersection(group.escalations)),
        "escalation_rate": rate(len(group.escalations), group.decisions.total()),
    }
