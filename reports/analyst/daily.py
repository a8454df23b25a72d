"""Slices a log on its way into the report's figures, and counts its turns by day for the comparisons."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from ledger.proofs.leaves import Leaf, LeafError
from reports.figures.facts import Unreadable, code
from reports.figures.turns import SLICES, Turn


@dataclass(frozen=True)
class Change:
    day: date
    index: int
    assistant: str
    # "model" or "prompt".
    setting: str
    before: str
    after: str


@dataclass(frozen=True)
class Span:
    # Its first and last days that have a turn.
    first: date | None
    last: date | None
    counts: Counter[str]

    @property
    def in_words(self) -> str:
        return " to ".join(f"{day.day} {day:%b %Y}" for day in dict.fromkeys((self.first, self.last)) if day)


class Daily:
    def __init__(self, labels: Mapping[str, str], zone: ZoneInfo) -> None:
        # Every label of the log, in the slice or not.
        self.known: dict[str, set[str]] = {name: set() for name in SLICES}
        self.known["vulnerable"] |= {"yes", "no", "unknown"}
        self._labels, self._zone = labels, zone
        self._counts: defaultdict[tuple[date, str], Counter[str]] = defaultdict(Counter)
        self._first_turns: defaultdict[str, dict[str, tuple[str, int]]] = defaultdict(dict)
        self._configured: set[tuple[str, str]] = set()

    def sliced(self, leaves: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
        """Everything but the turns of other slices."""
        for index, encoded in leaves:
            try:
                leaf = Leaf.decode(encoded)
                if leaf.kind == "turn" and not self._add(Turn.read(index, leaf.time, leaf.facts)):
                    continue
                if leaf.kind == "assistant.configured" and isinstance(
                    bound := leaf.facts.get("binding"), dict
                ):
                    self._configured.add((code(leaf.facts, "assistant"), code(bound, "model")))
            except (LeafError, Unreadable, OverflowError):
                pass  # The figures count it as unreadable.
            yield index, encoded

    def _add(self, turn: Turn) -> bool:
        for name, seen in self.known.items():
            if label := getattr(turn, name):
                seen.add(label)
        if turn.model:
            firsts, this = self._first_turns[turn.assistant], (turn.occurred_at, turn.index)
            firsts[turn.model] = min(firsts.get(turn.model, this), this)
        if any(getattr(turn, name) != label for name, label in self._labels.items()):
            return False
        counts = self._counts[self.day_of(turn.occurred_at), turn.assistant]
        counts["turns"] += 1
        counts["refused"] += turn.refused
        counts[turn.decision] += 1
        return True

    def day_of(self, time: str) -> date:
        return datetime.fromisoformat(time).astimezone(self._zone).date()

    def span(self, first: date | None, last: date | None, assistant: str | None = None) -> Span:
        keys = [
            (day, its)
            for day, its in self._counts
            if (first or date.min) <= day <= (last or date.max) and assistant in (None, its)
        ]
        days = [day for day, _ in keys]
        counts: Counter[str] = sum((self._counts[key] for key in keys), Counter())
        return Span(min(days, default=None), max(days, default=None), counts)

    def months(self, first: date | None, last: date | None) -> list[date]:
        days = (day for day, _ in self._counts if (first or date.min) <= day <= (last or date.max))
        return sorted({day.replace(day=1) for day in days})

    def new_models(self) -> Iterator[Change]:
        """A firm that only reports its turns changes model without telling us. Its turns show when."""
        for assistant, firsts in self._first_turns.items():
            models = sorted(firsts, key=firsts.__getitem__)
            for before, after in pairwise(models):
                time, index = firsts[after]
                if (assistant, after) not in self._configured:
                    yield Change(self.day_of(time), index, assistant, "model", before, after)
