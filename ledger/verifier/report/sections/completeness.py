"""Signs that turns are missing or were held back."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..entries import DAY_S, Entry, Json, seconds_between
from .base import Log, Section


@dataclass
class _Sender:
    configured_at: str = ""
    last_turn_at: str = ""
    turns: int = 0
    delayed: int = 0
    numbered: int = 0
    numbers: set[int] = field(default_factory=set)


class Completeness(Section):
    kinds = ("turn", "assistant.configured")

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._senders: defaultdict[str, _Sender] = defaultdict(_Sender)
        self._sources: Counter[str] = Counter()

    def read(self, entry: Entry) -> None:
        facts = entry.facts
        moment = facts.code("occurred_at") if entry.kind == "turn" else entry.time
        if not self.log.period.precedes_to(moment):
            return
        sender = self._senders[facts.code("assistant")]
        if entry.kind != "turn":
            sender.configured_at = sender.configured_at or moment
            return
        sender.last_turn_at = max(sender.last_turn_at, moment)
        if (number := facts.number("sequence")) is not None:
            sender.numbered += 1
            sender.numbers.add(number)
        if self.log.owns(entry):
            sender.turns += 1
            sender.delayed += seconds_between(moment, entry.time) > DAY_S
            self._sources[facts.code("source")] += 1

    def figures(self) -> Json:
        rows = [self._row(name, self._senders[name]) for name in sorted(self._senders)]
        sums = {name: sum(row[name] for row in rows) for name in ("missing", "reused", "delayed", "silent")}
        sources = {source: self._sources[source] for source in ("gateway", "reported", "imported")}
        return {"completeness": {"assistants": rows, "sources": sources, **sums}}

    def _row(self, name: str, sender: _Sender) -> Json:
        numbers = sender.numbers
        return {
            "assistant": name,
            "turns": sender.turns,
            "last_turn_at": sender.last_turn_at or None,
            "missing": max(numbers) - min(numbers) + 1 - len(numbers) if numbers else 0,
            "reused": sender.numbered - len(numbers),
            "delayed": sender.delayed,
            "silent": seconds_between(sender.last_turn_at or sender.configured_at, self.log.end) > DAY_S,
        }
