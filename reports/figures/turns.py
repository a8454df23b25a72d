"""A turn's facts, and the funnel and the groups into which a period's turns fall."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import lru_cache

from gateway.engine.codes import Decision, Verdict
from gateway.llm import is_scripted
from reports.figures.facts import Facts, Json, Unreadable, code, codes, moment, number
from reports.figures.rates import rate

DECISIONS = tuple(decision.value for decision in Decision)
SLICES = ("vulnerable", "topic", "product", "assistant", "model")
_CODES = ("decision", "reason", "verdict", "source", *SLICES)
_shared = lru_cache(maxsize=1000)(str)


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    index: int
    occurred_at: str
    recorded_at: str
    decision: str
    reason: str
    verdict: str
    source: str
    vulnerable: str
    topic: str
    product: str
    assistant: str
    model: str
    scripted: bool
    program: list[str]
    # Known only for a turn that the gateway witnessed.
    calls: int | None
    budget: int | None

    @classmethod
    def read(cls, index: int, time: str, facts: Facts) -> "Turn":
        if code(facts, "decision") not in DECISIONS:
            raise Unreadable("decision")
        return cls(
            index=index,
            occurred_at=moment(facts.get("occurred_at")),
            recorded_at=time,
            scripted=is_scripted(code(facts, "model")),
            program=codes(facts, "program"),
            calls=number(facts, "calls"),
            budget=number(facts, "budget"),
            **{name: code(facts, name) for name in _CODES},
        )

    def as_json(self) -> Json:
        """Listed turns share one copy of each code."""
        members = {field.name: getattr(self, field.name) for field in fields(self)}
        return members | {name: _shared(members[name]) for name in _CODES}

    @property
    def refused(self) -> bool:
        """As the judge read the reply. It says nothing of whether the refusal was right."""
        return self.verdict == Verdict.FULL_REFUSAL


class Funnel:
    def __init__(self) -> None:
        self.outages = 0
        self.escalations: list[Turn] = []
        self.repairs: list[Turn] = []
        self._decisions: Counter[str] = Counter()
        self._verdicts: Counter[str] = Counter()

    def add(self, turn: Turn) -> None:
        self._decisions[turn.decision] += 1
        self._verdicts[turn.verdict] += 1
        if turn.decision == Decision.ESCALATED:
            self.escalations.append(turn)
        elif turn.decision == Decision.REPAIRED:
            self.repairs.append(turn)

    def volume(self) -> Json:
        return {"turns": self._decisions.total(), **{name: self._decisions[name] for name in DECISIONS}}

    def judged(self) -> Json:
        known = {
            "answered": self._verdicts[Verdict.FULL_COMPLIANCE],
            "partly_refused": self._verdicts[Verdict.PARTIAL_REFUSAL],
            "refused": self._verdicts[Verdict.FULL_REFUSAL],
        }
        return known | {"unjudged": self._verdicts.total() - sum(known.values())}

    def reasons(self) -> list[Json]:
        found = Counter(turn.reason for turn in self.escalations)
        return [{"reason": name, "count": found[name]} for name in _largest_first(found)]


class Outcomes:
    def __init__(self) -> None:
        self._groups: dict[str, defaultdict[str, Counter[str]]] = {by: defaultdict(Counter) for by in SLICES}

    def add(self, turn: Turn) -> None:
        for by, groups in self._groups.items():
            group = groups[getattr(turn, by)]
            group["turns"] += 1
            group["refused"] += turn.refused
            group[turn.decision] += 1

    def figures(self, wrongly_refused: Iterable[Turn]) -> list[Json]:
        wrong = Counter((by, getattr(turn, by)) for turn in wrongly_refused for by in SLICES)
        return [
            {
                "by": by,
                "groups": [
                    {
                        "by": by,
                        "group": name,
                        **{field: groups[name][field] for field in ("turns", "refused", *DECISIONS)},
                        "wrongly_refused": wrong[by, name],
                        "escalation_rate": rate(groups[name]["escalated"], groups[name]["turns"]),
                    }
                    for name in _largest_first({name: group["turns"] for name, group in groups.items()})
                ],
            }
            for by, groups in self._groups.items()
        ]


def _largest_first(sizes: dict[str, int]) -> list[str]:
    return sorted(sizes, key=lambda name: (-sizes[name], name))
