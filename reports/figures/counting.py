"""One pass over the leaves. Memory follows the cases and the listed turns, not the turns that are counted.

docs/report-format.md defines every figure. Each subject has a tally of its own: to add one, write it beside
the others, and give it its entries in `_Tally.add`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from ledger.proofs.leaves import Leaf, LeafError
from reports.figures.cases import Backlog, Cases
from reports.figures.certificates import Certifications
from reports.figures.completeness import Completeness, Predecessor
from reports.figures.controls import Controls
from reports.figures.facts import Facts, Json, Unreadable, moment
from reports.figures.follow_up import FollowUp
from reports.figures.notices import Notices
from reports.figures.oversight import Oversight
from reports.figures.period import Period
from reports.figures.policy import Policy
from reports.figures.turns import Funnel, Outcomes, Turn

# Raise it whenever the same leaves and period would give other figures, or the form other words.
VERSION = 2
_BEFORE_ANY_ENTRY = "0001-01-01T00:00:00.000000Z"


@dataclass(frozen=True, kw_only=True)
class Figures:
    version: int
    # The report's `figures`.
    counts: Json
    # Its lists, by name. Each item has the `index` of an entry.
    lists: dict[str, Sequence[Json]]


def figures_of(
    leaves: Iterable[tuple[int, bytes]], period: Period, zone: str, follows: Predecessor | None = None
) -> Figures:
    """`leaves` are a log's entries from 0, each with its index. `follows` is their `predecessor`."""
    tally = _Tally(period, period.previous(zone), follows)
    for index, encoded in leaves:
        try:
            tally.add(index, Leaf.decode(encoded))
        except (LeafError, Unreadable):
            tally.unreadable += 1
    return Figures(version=VERSION, counts={"version": VERSION, **tally.counts()}, lists=tally.lists())


class _Span:
    """What is counted alike for the period and for the one before it."""

    def __init__(self, period: Period, cases: Cases) -> None:
        self.period, self._cases = period, cases
        self.funnel, self.backlog = Funnel(), Backlog(period, cases)

    def figures(self, time: str) -> Json:
        return {
            "volume": self.funnel.volume(),
            "judged": self.funnel.judged(),
            "outages": self.funnel.outages,
            "cases": self._cases.of(self.funnel.escalations, time),
            "backlog": self.backlog.figures(time),
        }


class _Tally:
    def __init__(self, period: Period, previous: Period | None, follows: Predecessor | None) -> None:
        self.unreadable = self._outside = self._scripted = 0
        self._period, self._follows = period, follows
        # The latest entry's time. A clock would make figures unrepeatable.
        self._time = _BEFORE_ANY_ENTRY
        self._cases = Cases()
        self._now = _Span(period, self._cases)
        self._before = _Span(previous, self._cases) if previous else None
        self._spans = [span for span in (self._now, self._before) if span]
        self._late, self._outcomes = Funnel(), Outcomes()
        self._completeness, self._oversight = Completeness(period), Oversight(period)
        self._controls, self._certifications = Controls(period), Certifications(period)
        self._follow_up, self._policy, self._notices = FollowUp(period), Policy(period), Notices(period)
        # A byte for each entry: 1 if it is a turn of the period.
        self._own = bytearray()

    def add(self, index: int, leaf: Leaf) -> None:
        # Only a broken log goes back in time. Even there, the backlog must add up.
        self._time = time = max(self._time, moment(leaf.time))
        kind, facts = leaf.kind, leaf.facts
        for span in self._spans:
            span.backlog.reach(time)
        match kind.partition(".")[0]:
            case _ if kind == "turn":
                self._turn(Turn.read(index, time, facts), facts)
            case _ if kind == "turn.failed":
                for span in self._spans:
                    span.funnel.outages += time in span.period
            case _ if kind == "certificate":
                self._certifications.certified(index, time, facts)
            case _ if kind == "assistant.configured":
                self._certifications.configured(time, facts)
                self._completeness.configured(time, facts)
                self._controls.configured(index, time, facts)
            case _ if kind == "report.attested":
                self._follow_up.attested(index, time, facts)
            case "case" | "reply":
                self._oversight.add(kind, time, leaf.actor, facts)
                self._policy.add(index, kind, time, facts)
                self._notices.add(kind, time, facts)
                if moved := self._cases.add(kind, time, facts):
                    for span in self._spans:
                        span.backlog.moved(*moved, time)
            case "policy" | "evidence" | "precedent":
                self._policy.add(index, kind, time, facts)
            case "notice":
                self._notices.add(kind, time, facts)
            case "sample":
                self._oversight.add(kind, time, leaf.actor, facts)
            case "finding" | "action":
                self._follow_up.add(index, kind, time, facts)
            case _:
                self._controls.add(kind, time, facts)

    def _turn(self, turn: Turn, facts: Facts) -> None:
        self._completeness.add(turn, facts)
        for span in self._spans:
            if turn.occurred_at in span.period:
                span.funnel.add(turn)
        if turn.occurred_at in self._period:
            self._own += bytes(turn.index - len(self._own)) + b"\1"
            self._scripted += turn.scripted
            self._outcomes.add(turn)
            self._oversight.turn(turn)
            self._controls.turn(turn)
            return
        self._outside += 1
        if (
            self._follows
            and turn.index >= self._follows.size
            and not self._period.has_begun(turn.occurred_at)
        ):
            self._late.add(turn)

    def _is_own(self, index: int) -> bool:
        return index < len(self._own) and self._own[index] == 1

    def counts(self) -> Json:
        time, funnel, before = self._time, self._now.funnel, self._before
        overdue = {
            f"{sort}s_overdue": sum(item["overdue"] for item in self._follow_up.listed(sort, time))
            for sort in ("finding", "action")
        }
        unanswered = sum(item["state"] == "open" for item in self._follow_up.listed("finding", time))
        return {
            "as_of": time,
            "unfinished": self._period.end is not None and time < self._period.end,
            "unreadable_entries": self.unreadable,
            "turns_outside_period": self._outside,
            "scripted_turns": self._scripted,
            **self._now.figures(time),
            "previous": before and before.period.as_json() | before.figures(time),
            "reasons": funnel.reasons(),
            "late": self._follows and asdict(self._follows) | self._late.volume(),
            "completeness": self._completeness.figures(time),
            **self._oversight.figures(self._cases, self._is_own, self._certifications.leaks()),
            "outcomes": self._outcomes.figures(self._cases.wrongly_refused(funnel.escalations)),
            "policy": self._policy.figures(),
            "notices": self._notices.figures(time),
            "controls": self._controls.figures(),
            "certificates": self._certifications.figures(time),
            "attention": {"cases_overdue": self._cases.overdue(time), "findings_open": unanswered, **overdue},
        }

    def lists(self) -> dict[str, Sequence[Json]]:
        return {
            "findings": self._follow_up.listed("finding", self._time),
            "actions": self._follow_up.listed("action", self._time),
            "attestations": self._follow_up.attestations,
            "escalations": self._listed(self._now.funnel.escalations),
            "late_escalations": self._listed(self._late.escalations),
            "repairs": self._listed(self._now.funnel.repairs),
            "late_repairs": self._listed(self._late.repairs),
        }

    def _listed(self, turns: Iterable[Turn]) -> list[Json]:
        cases = self._cases.by_turn
        return [
            {"number": number, "late": not self._is_own(turn.index), **turn.as_json()}
            | {"case": cases[turn.index].as_json(self._time) if turn.index in cases else None}
            for number, turn in enumerate(sorted(turns, key=lambda turn: (turn.occurred_at, turn.index)), 1)
        ]
