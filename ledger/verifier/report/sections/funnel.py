"""The funnel and the backlog, for the period and for the one before."""

from collections import Counter

from ..cases import Case
from ..entries import DAY_S, DECISIONS, Entry, Json, seconds_between
from ..period import Period
from .base import Log, Section

_JUDGED = {"full_compliance": "answered", "partial_refusal": "partly_refused", "full_refusal": "refused"}
_VERDICTS = ("refusal_correct", "over_refusal", "needs_adviser", "rights_request", "insufficient_evidence")
_AGES = {"under_1_day": 1, "under_3_days": 3, "under_7_days": 7, "older": float("inf")}


class Funnels(Section):
    kinds = ("turn", "turn.failed")

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        periods = (log.period, log.period.previous(log.zone))
        self._funnels = [_Funnel(log, period) for period in periods if period]

    def read(self, entry: Entry) -> None:
        for funnel in self._funnels:
            funnel.read(entry)

    def moved(self, case: Case, move: str | None) -> None:
        for funnel in self._funnels:
            funnel.moved(case, move)

    def figures(self) -> Json:
        own, *earlier = self._funnels
        previous = ({"from": f.period.start, "to": f.period.to, **f.figures()} for f in earlier)
        overdue = sum(case.overdue(self.log.now) for case in self.log.cases.values())
        return own.figures() | {"previous": next(previous, None), "attention": {"cases_overdue": overdue}}


class _Funnel:
    def __init__(self, log: Log, period: Period) -> None:
        self.log, self.period = log, period
        self._counts: Counter[str] = Counter()
        # Whether each escalation's customer is vulnerable, by index.
        self._escalations: dict[int, bool] = {}
        # The opening and the deadline of each case that was waiting when the period ended.
        self._waiting: dict[int, tuple[str, str]] = {}

    def read(self, entry: Entry) -> None:
        facts = entry.facts
        if entry.kind == "turn.failed":
            self._counts["outages"] += entry.time in self.period
        elif facts.code("occurred_at") in self.period:
            self._counts["turns"] += 1
            self._counts[facts.code("decision")] += 1
            self._counts[_JUDGED.get(facts.code("verdict"), "unjudged")] += 1
            if facts.code("decision") == "escalated":
                self._escalations[entry.index] = facts.code("vulnerable") == "yes"

    def moved(self, case: Case, move: str | None) -> None:
        if not self.period.precedes_to(self.log.now):
            return
        if case.closed:
            self._waiting.pop(case.turn, None)
        else:
            self._waiting[case.turn] = (case.opened_at, case.due_at)
        if move and self.period.precedes_start(self.log.now):
            self._counts["opening"] += -1 if move == "closed" else 1
        elif move:
            self._counts[move] += 1
            self._counts["closed_late"] += case.closed_late

    def figures(self) -> Json:
        return {
            "volume": self._counted("turns", *DECISIONS),
            "judged": self._counted(*_JUDGED.values(), "unjudged"),
            "outages": self._counts["outages"],
            "cases": self._cases(),
            "backlog": self._backlog(),
        }

    def _counted(self, *names: str) -> Json:
        return {name: self._counts[name] for name in names}

    def _cases(self) -> Json:
        cases = [self.log.cases[index] for index in self._escalations if index in self.log.cases]
        verdicts = Counter(c.verdict if c.verdict in _VERDICTS else "other" for c in cases if c.closed)
        answered = {case.turn for case in cases if case.answered}
        unanswered = [case for case in cases if not case.answered]
        return {
            "open": sum(not case.closed for case in cases),
            "closed": sum(case.closed for case in cases),
            "missing": len(self._escalations) - len(cases),
            "overdue": sum(case.overdue(self.log.now) for case in cases),
            "in_review": sum(case.state == "review" for case in cases),
            "verdicts": {verdict: verdicts[verdict] for verdict in (*_VERDICTS, "other")},
            "delivered": sum(case.reply == "delivered" for case in cases),
            "elsewhere": sum(case.reply == "elsewhere" for case in cases),
            "unanswered": len(self._escalations) - len(answered),
            "unanswered_closed": sum(case.closed for case in unanswered),
            "unanswered_wrong": sum(case.wrong for case in unanswered),
            "unanswered_failed": sum(case.reply == "failed" for case in unanswered),
            "unanswered_vulnerable": sum(
                vulnerable for index, vulnerable in self._escalations.items() if index not in answered
            ),
        }

    def _backlog(self) -> Json:
        end, ages = self.period.end(self.log.now), dict.fromkeys(_AGES, 0)
        for opened_at, _ in self._waiting.values():
            age = seconds_between(opened_at, end)
            ages[next(name for name, days in _AGES.items() if age < days * DAY_S)] += 1
        return self._counted("opening", "opened", "reopened", "closed", "closed_late") | {
            "closing": len(self._waiting),
            "overdue": sum(due_at < end for _, due_at in self._waiting.values()),
            "ages": ages,
        }
