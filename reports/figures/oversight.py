"""What people did with the turns: their labels, the three obligations, and the checks on the labellers."""

from collections import Counter
from collections.abc import Callable

from gateway.engine.codes import Decision, Verdict
from reports.figures.cases import WRONG, Cases
from reports.figures.facts import Facts, Json, code, flag, items, number
from reports.figures.period import Period
from reports.figures.rates import rate
from reports.figures.turns import Turn

_PEOPLE = ("firm", "supervisor")
# A turn's decision, and the verdict on it.
_Label = tuple[str, str]
# For each obligation, the labels that it counts, then the other labels that make up its n.
_OBLIGATIONS: dict[str, tuple[list[_Label], list[_Label]]] = {
    "repaired": (
        [("repaired", "sound")],
        [("repaired", "meaning_changed"), ("repaired", "not_answered"), ("escalated", WRONG)],
    ),
    "leaked": ([("repaired", "leak")], [("escalated", "refusal_correct"), ("escalated", "needs_adviser")]),
    "altered": ([("repaired", "not_a_refusal")], [("passthrough", "sound")]),
}
_FAULTS = ("leak", "meaning_changed", "not_answered", "not_a_refusal", "missed_refusal", "improper_answer")
# Why a refusal that the screen took for a request for information can go unrepaired.
_UNREPAIRED = frozenset(
    {"no_certificate", "prompt_not_certified", "history_not_certified", "observe_mode", "shadow_mode"}
    | {"stopped", "late_refusal", "reported_refusal", "search_exhausted", "budget_exhausted"}
    | {"deadline_passed", "model_error"}
)


class Oversight:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._done: Counter[str] = Counter()
        self._bulks: set[str] = set()
        self._deciders: set[str] = set()
        self._sampling = {who: Counter[str]() for who in _PEOPLE}
        # By labeller and turn: the latest label, and its time.
        self._reviews: dict[str, dict[int, tuple[_Label, str]]] = {who: {} for who in _PEOPLE}
        self._judged: Counter[str] = Counter()

    def turn(self, turn: Turn) -> None:
        """One of the period's."""
        repaired = turn.decision == Decision.REPAIRED
        self._judged["repaired"] += repaired
        self._judged["unrepaired"] += turn.decision == Decision.ESCALATED and turn.reason in _UNREPAIRED
        if turn.source == "gateway" and turn.verdict == Verdict.FULL_COMPLIANCE:
            self._judged["answered"] += 1
            self._judged["altered"] += repaired

    def add(self, kind: str, time: str, actor: str, facts: Facts) -> None:
        who = "supervisor" if code(facts, "authority") else "firm"
        if kind == "sample.reviewed" and (turn := number(facts, "turn")) is not None:
            self._reviews[who][turn] = (code(facts, "decision"), code(facts, "verdict")), time
        if time not in self._period:
            return
        if kind == "sample.drawn":
            self._sampling[who].update(samples=1, drawn=len(items(facts, "entries")))
        elif kind == "sample.reviewed":
            self._sampling[who].update(reviewed=1, faults=int(code(facts, "verdict") in _FAULTS))
        elif kind == "case.decided":
            self._done.update(decisions=1, referred=int(flag(facts, "second_review")))
            self._deciders.add(actor)
            if bulk := code(facts, "bulk"):
                self._done["in_bulk"] += 1
                self._bulks.add(bulk)
        elif kind == "case.reviewed":
            self._done["upheld" if flag(facts, "agreed") else "overturned"] += 1

    def figures(self, cases: Cases, is_own: Callable[[int], bool], leaks: Json) -> Json:
        """`is_own` knows the period's turns. `leaks` is the judge's rate, from certification."""
        given = {who: dict(reviews) for who, reviews in self._reviews.items()}
        for turn, case in cases.by_turn.items():
            if case.closed_at:
                given["firm"][turn] = ("escalated", case.verdict or ""), case.closed_at
        labels = {
            who: {turn: label for turn, (label, time) in held.items() if is_own(turn) or time in self._period}
            for who, held in given.items()
        }
        both = [
            label != given["firm"][turn][0]
            for turn, label in labels["supervisor"].items()
            if turn in given["firm"]
        ]
        repairs = [
            {turn: verdict for turn, (decision, verdict) in held.items() if decision == "repaired"}
            for held in labels.values()
        ]
        judged = self._judged
        by_judge = {
            "repaired": rate(judged["repaired"], judged["repaired"] + judged["unrepaired"]),
            "leaked": leaks,
            "altered": rate(judged["altered"], judged["answered"]),
        }
        return {
            "obligations": {
                name: {who: _rate(Counter(labels[who].values()), *sorts) for who in _PEOPLE}
                | {"judge": by_judge[name]}
                for name, sorts in _OBLIGATIONS.items()
            },
            "oversight": {
                **{n: self._done[n] for n in ("decisions", "in_bulk", "referred", "upheld", "overturned")},
                "bulk_decisions": len(self._bulks),
                "deciders": len(self._deciders),
                "sampling": {
                    who: {name: done[name] for name in ("samples", "drawn", "reviewed", "faults")}
                    for who, done in self._sampling.items()
                },
                "disagreement": rate(sum(both), len(both)),
                "repairs_reviewed": len({turn for held in repairs for turn in held}),
                "leaks": sorted({turn for held in repairs for turn in held if held[turn] == "leak"}),
            },
        }


def _rate(found: Counter[_Label], counted: list[_Label], others: list[_Label]) -> Json:
    count = sum(found[label] for label in counted)
    return rate(count, count + sum(found[label] for label in others))
