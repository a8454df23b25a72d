"""One pass over the leaves. Only listed turns are kept, so memory does not follow the size of the log."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from gateway.engine.codes import Decision, Verdict
from ledger.proofs.leaves import Leaf, LeafError
from reports.figures.certificates import Certification, Certifications
from reports.figures.facts import Facts, Unreadable, code, count, moment
from reports.figures.period import Period
from reports.figures.turns import Case, Cases, CaseState, Turn

# Raise it whenever the same leaves and period would give other figures.
VERSION = 1


@dataclass(frozen=True)
class Volume:
    turns: int
    passthrough: int
    repaired: int
    escalated: int

    @classmethod
    def of(cls, decisions: Counter[str]) -> "Volume":
        return cls(decisions.total(), **{decision.value: decisions[decision] for decision in Decision})


@dataclass(frozen=True, kw_only=True)
class Figures:
    version: int
    # The time of the last entry. Cases are as they stood then, since a clock would make figures unrepeatable.
    as_of: str | None
    volume: Volume
    by_reason: dict[str, dict[str, int]]
    by_assistant: dict[str, Volume]
    by_source: dict[str, Volume]
    # The judge's verdict on the first reply. It says nothing of whether the refusal was right.
    refused: int
    partly_refused: int
    # Turns with no reply to judge: interrupted, or imported without one.
    unjudged: int
    scripted_turns: int
    # Questions that the model never answered or refused. They are not turns.
    outages: int
    turns_outside_period: int
    unreadable_entries: int
    cases: Cases
    certifications: tuple[Certification, ...]
    escalations: tuple[Turn, ...]
    repairs: tuple[Turn, ...]


def figures_of(leaves: Iterable[tuple[int, bytes]], period: Period) -> Figures:
    """`leaves` are a log's entries from 0, each with its index."""
    tally = _Tally(period)
    for index, encoded in leaves:
        try:
            tally.add(index, Leaf.decode(encoded))
        except (LeafError, Unreadable):
            tally.others["unreadable"] += 1
    return tally.figures()


class _Tally:
    def __init__(self, period: Period) -> None:
        self.others: Counter[str] = Counter()
        self._period = period
        self._time = ""
        self._verdicts: Counter[str] = Counter()
        self._reasons: dict[str, Counter[str]] = {decision.value: Counter() for decision in Decision}
        self._assistants: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._sources: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._certifications = Certifications(period)
        self._escalations: dict[int, Turn] = {}
        self._repairs: list[Turn] = []

    def add(self, index: int, leaf: Leaf) -> None:
        self._time = time = moment(leaf.time)
        match leaf.kind:
            case "turn":
                self._turn(Turn.read(index, leaf.facts), code(leaf.facts, "decision"))
            case "turn.failed":
                self.others["outages"] += time in self._period
            case "case.opened" | "case.decided":
                self._case(leaf.kind, time, leaf.facts)
            case "certificate":
                self._certifications.certified(index, time, leaf.facts)
            case "assistant.configured":
                self._certifications.configured(time, leaf.facts)

    def _turn(self, turn: Turn, decision: str) -> None:
        if decision not in self._reasons:
            raise Unreadable("decision")
        if turn.occurred_at not in self._period:
            self.others["outside"] += 1
            return
        self._reasons[decision][turn.reason] += 1
        self._assistants[turn.assistant][decision] += 1
        self._sources[turn.source][decision] += 1
        self._verdicts[turn.verdict] += 1
        self.others["scripted"] += turn.scripted
        if decision == Decision.ESCALATED:
            self._escalations[turn.index] = turn
        elif decision == Decision.REPAIRED:
            self._repairs.append(turn)

    def _case(self, kind: str, time: str, facts: Facts) -> None:
        if (turn := self._escalations.get(count(facts, "turn"))) is None:
            return
        if kind == "case.opened":
            case = Case(code(facts, "case"), moment(facts.get("due_at")))
        elif turn.case:
            case = replace(
                turn.case, state=CaseState.DECIDED, verdict=code(facts, "verdict"), decided_at=time
            )
        else:
            return
        self._escalations[turn.index] = replace(turn, case=case)

    def _volumes(self, groups: Mapping[str, Counter[str]]) -> dict[str, Volume]:
        return {name: Volume.of(groups[name]) for name in sorted(groups)}

    def figures(self) -> Figures:
        escalations = [
            replace(turn, case=turn.case.as_of(self._time)) if turn.case else turn
            for turn in self._escalations.values()
        ]
        return Figures(
            version=VERSION,
            as_of=self._time or None,
            volume=Volume.of(sum(self._sources.values(), Counter[str]())),
            by_reason={decision: dict(found.most_common()) for decision, found in self._reasons.items()},
            by_assistant=self._volumes(self._assistants),
            by_source=self._volumes(self._sources),
            refused=self._verdicts[Verdict.FULL_REFUSAL],
            partly_refused=self._verdicts[Verdict.PARTIAL_REFUSAL],
            unjudged=self._verdicts[""],
            scripted_turns=self.others["scripted"],
            outages=self.others["outages"],
            turns_outside_period=self.others["outside"],
            unreadable_entries=self.others["unreadable"],
            cases=Cases.of(escalations),
            certifications=self._certifications.as_of(self._time),
            escalations=_in_order(escalations),
            repairs=_in_order(self._repairs),
        )


def _in_order(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    return tuple(sorted(turns, key=lambda turn: (turn.occurred_at, turn.index)))
