"""The lists of escalations and repairs, own and late, and the figures that come straight from turns."""

from collections import Counter

from ..entries import DECISIONS, Entry, Json, is_scripted, shared
from ..rates import rate
from .base import Item, Log, Section

_LISTS = {"escalated": "escalations", "repaired": "repairs"}
_QUOTES = {"escalated": ("query", "answer"), "repaired": ("query", "answer", "rewritten")}
_CODES = (
    *("occurred_at", "decision", "reason", "verdict", "source"),
    *("vulnerable", "topic", "product", "assistant", "model"),
)
_AFTER_A_PASSED_SCREEN = (
    *("budget_exhausted", "deadline_passed", "history_not_certified", "late_refusal", "model_error"),
    *("no_certificate", "observe_mode", "prompt_not_certified", "reported_refusal", "search_exhausted"),
    *("shadow_mode", "stopped"),
)


class Turns(Section):
    kinds = ("turn",)

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._outside = self._scripted = 0
        self._late: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        # The gateway's turns that the judge read as answered, by decision.
        self._answered: Counter[str] = Counter()
        self._lists: dict[str, list[Item]] = {
            prefix + name: [] for prefix in ("", "late_") for name in _LISTS.values()
        }

    def read(self, entry: Entry) -> None:
        facts, log = entry.facts, self.log
        decision = facts.code("decision")
        if log.owns(entry):
            self._scripted += is_scripted(facts.code("model"))
            if decision == "escalated":
                self._reasons[facts.code("reason")] += 1
            if (facts.code("source"), facts.code("verdict")) == ("gateway", "full_compliance"):
                self._answered[decision] += 1
            self._list(entry, late=False)
            return
        self._outside += 1
        is_new = log.predecessor and entry.index >= log.predecessor.facts.count("size")
        if is_new and log.period.precedes_start(facts.code("occurred_at")):
            self._late[decision] += 1
            self._list(entry, late=True)

    def _list(self, entry: Entry, *, late: bool) -> None:
        facts, decision = entry.facts, entry.facts.code("decision")
        if decision not in _LISTS:
            return
        members = {
            **{name: shared(facts.code(name)) for name in _CODES},
            "late": late,
            "recorded_at": entry.time,
            "scripted": is_scripted(facts.code("model")),
            "program": facts.codes("program"),
            "calls": facts.number("calls"),
            "budget": facts.number("budget"),
        }
        item = Item(entry.index, entry.has_text, _QUOTES[decision], members)
        self._lists[("late_" if late else "") + _LISTS[decision]].append(item)

    def figures(self) -> Json:
        repairs = len(self._lists["repairs"])
        unrepaired = sum(self._reasons[reason] for reason in _AFTER_A_PASSED_SCREEN)
        reasons = sorted(self._reasons.items(), key=lambda pair: (-pair[1], pair[0]))
        return {
            "turns_outside_period": self._outside,
            "scripted_turns": self._scripted,
            "reasons": [{"reason": reason, "count": count} for reason, count in reasons],
            "late": self._late_figures(),
            "obligations": {
                "repaired": {"judge": rate(repairs, repairs + unrepaired)},
                "altered": {"judge": rate(self._answered["repaired"], self._answered.total())},
            },
        }

    def _late_figures(self) -> Json | None:
        if self.log.predecessor is None:
            return None
        facts = self.log.predecessor.facts
        counts = {decision: self._late[decision] for decision in DECISIONS}
        return {
            "report": facts.code("report"),
            "size": facts.count("size"),
            "turns": self._late.total(),
            **counts,
        }

    def lists(self) -> dict[str, list[Item]]:
        for items in self._lists.values():
            items.sort(key=lambda item: (item.members["occurred_at"], item.index))
            for number, item in enumerate(items, 1):
                item.members.update(number=number, case=self._case(item.index))
        return self._lists

    def _case(self, index: int) -> Json | None:
        if (case := self.log.cases.get(index)) is None:
            return None
        names = ("id", "state", "due_at", "verdict", "closed_at", "reply", "closed_late")
        return {name: getattr(case, name) for name in names} | {"overdue": case.overdue(self.log.now)}
