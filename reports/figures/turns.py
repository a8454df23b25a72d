"""The turns that a report lists, and the state of their cases."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

from gateway.llm import is_scripted
from reports.figures.facts import Facts, code, moment


class CaseState(StrEnum):
    OPEN = "open"
    OVERDUE = "overdue"
    DECIDED = "decided"


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    due_at: str
    state: CaseState = CaseState.OPEN
    verdict: str | None = None
    decided_at: str | None = None

    @property
    def was_late(self) -> bool:
        return self.decided_at is not None and self.decided_at > self.due_at

    def as_of(self, time: str) -> "Case":
        is_overdue = self.state is CaseState.OPEN and self.due_at < time
        return replace(self, state=CaseState.OVERDUE) if is_overdue else self


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    index: int
    occurred_at: str
    assistant: str
    source: str
    model: str
    scripted: bool
    verdict: str
    reason: str
    topic: str
    vulnerable: str
    program: tuple[str, ...]
    # Known only for a turn that the gateway witnessed.
    calls: int | None
    budget: int | None
    case: Case | None = None

    @classmethod
    def read(cls, index: int, facts: Facts) -> "Turn":
        names = ("assistant", "source", "model", "verdict", "reason", "topic", "vulnerable")
        program, calls, budget = facts.get("program"), facts.get("calls"), facts.get("budget")
        return cls(
            index=index,
            occurred_at=moment(facts.get("occurred_at")),
            scripted=is_scripted(code(facts, "model")),
            program=tuple(map(str, program)) if isinstance(program, list) else (),
            calls=calls if type(calls) is int else None,
            budget=budget if type(budget) is int else None,
            case=None,
            **{name: code(facts, name) for name in names},
        )


@dataclass(frozen=True, kw_only=True)
class Cases:
    """`open`, `decided` and `missing` add up to the escalations. `overdue` is a part of `open`."""

    open: int
    overdue: int
    decided: int
    decided_late: int
    missing: int
    # Only a person's verdict makes a refusal a wrong one.
    wrongly_refused: int
    by_verdict: dict[str, int]

    @classmethod
    def of(cls, escalations: Collection[Turn]) -> "Cases":
        cases = [turn.case for turn in escalations if turn.case]
        states = Counter(case.state for case in cases)
        verdicts = Counter(case.verdict for case in cases if case.verdict is not None)
        return cls(
            open=states[CaseState.OPEN] + states[CaseState.OVERDUE],
            overdue=states[CaseState.OVERDUE],
            decided=states[CaseState.DECIDED],
            decided_late=sum(case.was_late for case in cases),
            missing=len(escalations) - len(cases),
            wrongly_refused=verdicts["over_refusal"],
            by_verdict=dict(verdicts.most_common()),
        )
