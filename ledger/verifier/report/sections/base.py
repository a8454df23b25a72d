"""What every section is given, and what it gives back."""

from dataclasses import dataclass, field
from datetime import tzinfo
from typing import ClassVar

from ..cases import Case
from ..entries import Entry, Json
from ..period import Period


@dataclass
class Log:
    """What is asked for, and what is known of the whole log so far."""

    period: Period
    zone: tzinfo
    # The `report.issued` of the report that this one follows.
    predecessor: Entry | None
    now: str = "0001-01-01T00:00:00.000000Z"
    cases: dict[int, Case] = field(default_factory=dict)

    @property
    def end(self) -> str:
        return self.period.end(self.now)

    def owns(self, turn: Entry) -> bool:
        return turn.facts.code("occurred_at") in self.period


@dataclass(frozen=True, slots=True)
class Item:
    """An item of a list, less the four members that all items have."""

    index: int
    has_text: bool
    quotes: tuple[str, ...]
    members: Json


class Section:
    """Reads the entries of its `kinds` in order. `figures` and `lists` are asked for after the last."""

    kinds: ClassVar[tuple[str, ...]] = ()

    def __init__(self, log: Log) -> None:
        self.log = log

    def read(self, entry: Entry) -> None:
        raise NotImplementedError

    def moved(self, case: Case, move: str | None) -> None:
        """An entry about this case has just been applied."""

    def figures(self) -> Json:
        """Its members of `figures`. Objects that several sections give under one name are merged."""
        return {}

    def lists(self) -> dict[str, list[Item]]:
        return {}
