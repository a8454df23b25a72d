"""Signs that a period lacks turns, and the turns that reached the log too late for their own report."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from ledger.proofs.leaves import Leaf, LeafError
from reports.figures.facts import Facts, Json, code, count, number, seconds_between, time_or_none
from reports.figures.period import Period
from reports.figures.turns import Turn

_DAY_S = 86_400
_SOURCES = ("gateway", "reported", "imported")


@dataclass(frozen=True)
class Predecessor:
    """The issued report that ended where this one starts."""

    report: str
    size: int


def predecessor(leaves: Iterable[bytes], period: Period) -> Predecessor | None:
    """`leaves` hold at least every `report.issued`, in order.

    It is the first that was issued once its period was over. A later one may have gone to other readers,
    and what it added must not be lost to the readers of the first.
    """
    found = None
    for encoded in leaves if period.start else ():
        with suppress(LeafError):
            leaf = Leaf.decode(encoded)
            if (
                leaf.kind == "report.issued"
                and leaf.facts.get("to") == period.start
                and time_or_none(leaf.time)
            ):
                found = Predecessor(code(leaf.facts, "report"), count(leaf.facts, "size"))
                if period.has_begun(leaf.time):
                    break
    return found


@dataclass
class _Sender:
    configured_at: str | None = None
    last_turn_at: str | None = None
    turns: int = 0
    delayed: int = 0
    numbered: int = 0
    # Sequence numbers as [first, last] runs, so that an orderly sender takes no memory.
    runs: list[list[int]] = field(default_factory=list)

    def missing_and_reused(self) -> tuple[int, int]:
        if not self.runs:
            return 0, 0
        runs, distinct, highest = sorted(self.runs), 0, -1
        for first, last in runs:
            distinct += max(0, last - max(first - 1, highest))
            highest = max(highest, last)
        return highest - runs[0][0] + 1 - distinct, self.numbered - distinct


class Completeness:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._senders: defaultdict[str, _Sender] = defaultdict(_Sender)
        self._sources: Counter[str] = Counter()

    def configured(self, time: str, facts: Facts) -> None:
        if not self._period.has_ended(time):
            sender = self._senders[code(facts, "assistant")]
            sender.configured_at = sender.configured_at or time

    def add(self, turn: Turn, facts: Facts) -> None:
        if self._period.has_ended(turn.occurred_at):
            return
        sender = self._senders[turn.assistant]
        sender.last_turn_at = max(sender.last_turn_at or "", turn.occurred_at)
        if (sequence := number(facts, "sequence")) is not None:
            sender.numbered += 1
            if sender.runs and sender.runs[-1][1] == sequence - 1:
                sender.runs[-1][1] = sequence
            else:
                sender.runs.append([sequence, sequence])
        if turn.occurred_at in self._period:
            self._sources[turn.source] += 1
            sender.turns += 1
            sender.delayed += seconds_between(turn.occurred_at, turn.recorded_at) > _DAY_S

    def figures(self, time: str) -> Json:
        end, assistants = self._period.cut(time), list[Json]()
        for name, sender in sorted(self._senders.items()):
            missing, reused = sender.missing_and_reused()
            heard_at = sender.last_turn_at or sender.configured_at or end
            assistants.append(
                {"assistant": name, "turns": sender.turns, "last_turn_at": sender.last_turn_at}
                | {"missing": missing, "reused": reused, "delayed": sender.delayed}
                | {"silent": seconds_between(heard_at, end) > _DAY_S}
            )
        totals = ("missing", "reused", "delayed", "silent")
        return {
            "sources": {source: self._sources[source] for source in _SOURCES},
            **{name: sum(assistant[name] for assistant in assistants) for name in totals},
            "assistants": assistants,
        }
