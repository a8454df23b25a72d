"""Each case's state, and the backlog that the cases make."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from reports.figures.facts import Facts, Json, code, flag, number, seconds_between, time_or_none
from reports.figures.period import Period
from reports.figures.turns import Turn

WRONG = "over_refusal"
VERDICTS = ("refusal_correct", WRONG, "needs_adviser", "rights_request", "insufficient_evidence")
_ANSWERED = ("delivered", "elsewhere")
_AGES, _AGE_DAYS = ("under_1_day", "under_3_days", "under_7_days", "older"), (1, 3, 7)


@dataclass(slots=True)
class Case:
    id: str
    opened_at: str
    due_at: str
    # open, review (its verdict awaits a second person) or closed.
    state: str = "open"
    verdict: str | None = None
    closed_at: str | None = None
    # none, sending, failed, elsewhere or delivered. Closing a case answers nobody.
    reply: str = "none"

    def is_overdue(self, time: str) -> bool:
        return self.state != "closed" and self.due_at < time

    @property
    def was_late(self) -> bool:
        return self.closed_at is not None and self.closed_at > self.due_at

    @property
    def was_wrong(self) -> bool:
        """Only a person's verdict makes a refusal a wrong one, and only once it stands."""
        return self.state == "closed" and self.verdict == WRONG

    def as_json(self, time: str) -> Json:
        fields = {name: getattr(self, name) for name in ("id", "state", "due_at", "verdict", "closed_at")}
        return fields | {"overdue": self.is_overdue(time), "closed_late": self.was_late, "reply": self.reply}


class Cases:
    """Every case of the log, by its turn: an old one may be reopened at any time."""

    def __init__(self) -> None:
        self.by_turn: dict[int, Case] = {}

    def add(self, kind: str, time: str, facts: Facts) -> tuple[str, Case] | None:
        """Gives the move, if the entry opened, closed or reopened a case."""
        if (turn := number(facts, "turn")) is None:
            return None
        case, due_at = self.by_turn.get(turn), time_or_none(facts.get("due_at"))
        if case is None:
            if kind != "case.opened" or due_at is None:
                return None
            case = self.by_turn[turn] = Case(code(facts, "case"), time, due_at)
            return "opened", case
        was_closed = case.state == "closed"
        if kind == "case.decided" and not was_closed:
            case.verdict = code(facts, "verdict")
            case.state = "review" if flag(facts, "second_review") else "closed"
        elif kind == "case.reviewed" and case.state == "review" and flag(facts, "agreed"):
            case.state = "closed"
        elif kind == "case.reopened":
            case.state, case.verdict, case.closed_at = "open", None, None
            case.due_at = due_at or case.due_at
        elif kind == "case.linked":
            case.due_at = due_at or case.due_at
        elif kind.startswith("reply."):
            case.reply = _reply(case.reply, kind, facts)
        if was_closed == (case.state == "closed"):
            return None
        if not was_closed:
            case.closed_at = time
        return "reopened" if was_closed else "closed", case

    def wrongly_refused(self, escalations: Iterable[Turn]) -> list[Turn]:
        return [turn for turn in escalations if (case := self.by_turn.get(turn.index)) and case.was_wrong]

    def of(self, escalations: Collection[Turn], time: str) -> Json:
        """What has become of these escalations by `time`."""
        held = [(turn, self.by_turn.get(turn.index)) for turn in escalations]
        cases = [case for _, case in held if case]
        closed = [case for case in cases if case.state == "closed"]
        verdicts = Counter(case.verdict if case.verdict in VERDICTS else "other" for case in closed)
        unanswered = [(turn, case) for turn, case in held if not case or case.reply not in _ANSWERED]
        return {
            "open": len(cases) - len(closed),
            "closed": len(closed),
            "missing": len(held) - len(cases),
            "overdue": sum(case.is_overdue(time) for case in cases),
            "in_review": sum(case.state == "review" for case in cases),
            "verdicts": {verdict: verdicts[verdict] for verdict in (*VERDICTS, "other")},
            **{reply: sum(case.reply == reply for case in cases) for reply in _ANSWERED},
            "unanswered": len(unanswered),
            "unanswered_closed": sum(bool(case and case.state == "closed") for _, case in unanswered),
            "unanswered_wrong": sum(bool(case and case.was_wrong) for _, case in unanswered),
            "unanswered_vulnerable": sum(turn.vulnerable == "yes" for turn, _ in unanswered),
            "unanswered_failed": sum(bool(case and case.reply == "failed") for _, case in unanswered),
        }

    def overdue(self, time: str) -> int:
        return sum(case.is_overdue(time) for case in self.by_turn.values())


def _reply(so_far: str, kind: str, facts: Facts) -> str:
    if kind == "reply.delivered":
        return "delivered"
    if so_far in _ANSWERED:
        return so_far
    if kind == "reply.written":
        return "elsewhere" if code(facts, "channel") == "elsewhere" else "sending"
    return "failed" if kind == "reply.failed" else so_far


class Backlog:
    """Goes by when things were done, whichever period the turn belongs to."""

    def __init__(self, period: Period, cases: Cases) -> None:
        self._period, self._cases = period, cases
        self._moves: Counter[str] = Counter()
        self._closing: Json | None = None

    def reach(self, time: str) -> None:
        """Call it before the entry of that time is applied."""
        if self._closing is None and self._period.has_ended(time):
            self._closing = self._stock(time)

    def moved(self, move: str, case: Case, time: str) -> None:
        if not self._period.has_begun(time):
            self._moves["opening"] += -1 if move == "closed" else 1
        elif time in self._period:
            self._moves[move] += 1
            self._moves["closed_late"] += move == "closed" and case.was_late

    def figures(self, time: str) -> Json:
        moves = {
            name: self._moves[name] for name in ("opening", "opened", "reopened", "closed", "closed_late")
        }
        return moves | (self._closing or self._stock(time))

    def _stock(self, time: str) -> Json:
        end = self._period.cut(time)
        waiting = [case for case in self._cases.by_turn.values() if case.state != "closed"]
        ages = Counter(bisect_right(_AGE_DAYS, seconds_between(c.opened_at, end) / 86_400) for c in waiting)
        return {
            "closing": len(waiting),
            "overdue": self._cases.overdue(end),
            "ages": {name: ages[at] for at, name in enumerate(_AGES)},
        }
