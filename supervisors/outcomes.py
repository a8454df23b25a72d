"""Outcomes as rates: each with its denominator and interval, or with none where a group is too small."""

from dataclasses import dataclass
from typing import Any

from gateway.engine.bounds import interval
from gateway.engine.codes import Decision, Verdict
from ledger.access.models import Firm
from reports import wording
from reports.charts import Rate
from supervisors.turn_counts import Counts, Selection, count_turns

FEWEST_TURNS = 30
MOST_GROUPS = 50

GROUPINGS = {
    "vulnerable": "Vulnerability",
    "topic": "Topic",
    "product": "Product",
    "channel": "Channel",
    "assistant": "Assistant",
    "model": "Model",
    "month": "Month",
}
vulnerability = wording.Vocabulary({"yes": "Vulnerable", "no": "Not vulnerable", "unknown": "Not known"})


@dataclass(frozen=True)
class Measure:
    label: str
    # The log's filter that lists what it counts.
    query: dict[str, str]


# By the field of `Counts`.
TURNS = Measure("Turns", {"kind": "turn"})
MEASURES = {
    "refused": Measure("Refused", {"verdict": Verdict.FULL_REFUSAL}),
    "repaired": Measure("Repaired", {"decision": Decision.REPAIRED}),
    "escalated": Measure("Escalated", {"decision": Decision.ESCALATED}),
    "wrongly_refused": Measure("Wrongly refused", {"wrongly_refused": "yes"}),
}


@dataclass(frozen=True)
class Group:
    key: Any
    selection: Selection
    counts: Counts
    rate: Rate


@dataclass(frozen=True)
class Outcomes:
    groups: list[Group]
    # It includes the groups that were left out.
    whole: Group
    left_out: int


def group_label(by: str, key: Any) -> str:
    if by == "month":
        return f"{key:%b %Y}"
    words = {"vulnerable": vulnerability, "topic": wording.topic}.get(by)
    return words(key) if words else key or "Not recorded"


def outcomes_of(firm: Firm, selection: Selection, by: str, measure: str) -> Outcomes:
    """The largest groups first, or the latest months in order."""
    counted = count_turns(firm, selection, by)
    if by == "month":
        keys = sorted(counted)[-MOST_GROUPS:]
    else:
        keys = sorted(counted, key=lambda key: (-counted[key].turns, key))[:MOST_GROUPS]
    groups = [
        Group(
            key, selection.narrowed(by, key), counted[key], _rate(group_label(by, key), counted[key], measure)
        )
        for key in keys
    ]
    total = sum(counted.values(), Counts())
    whole = Group(None, selection, total, _rate("All", total, measure))
    return Outcomes(groups, whole, len(counted) - len(keys))


def _rate(label: str, counts: Counts, measure: str) -> Rate:
    if counts.turns < FEWEST_TURNS:
        return Rate(label)
    count = getattr(counts, measure)
    return Rate(label, count / counts.turns, *interval(count, counts.turns))
