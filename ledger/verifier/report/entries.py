"""Reading the entries: a broken log may hold anything, so each fact is read as a type or as its absence."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from itertools import takewhile
from typing import Any

Json = dict[str, Any]
# Gives each entry's index and leaf, in order, as often as it is called.
Leaves = Callable[[], Iterable[tuple[int, bytes]]]

DECISIONS = ("passthrough", "repaired", "escalated")
DAY_S = 86_400
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)
_MEMBERS = ("v", "index", "facts", "sealed", "log", "prev", "time", "kind", "actor")
_TYPES = [int, int, dict, dict, str, str, str, str, str]
_recent = lru_cache(maxsize=1000)(str)


def shared(value: Any) -> Any:
    """One copy of a code, for a report that lists it tens of thousands of times. A time is longer."""
    return _recent(value) if type(value) is str and len(value) < 24 else value


def is_time(value: object) -> bool:
    if type(value) is not str or not _TIME.fullmatch(value):
        return False
    try:
        return datetime.fromisoformat(value).isoformat().startswith(value[:19])
    except ValueError:
        return False


def written(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def seconds_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()


def is_scripted(model: str) -> bool:
    return model.startswith(("scripted:", "scripted/"))


@dataclass(slots=True)
class Facts:
    raw: Json

    def code(self, name: str) -> str:
        value = self.raw.get(name)
        return value if type(value) is str else ""

    def number(self, name: str) -> int | None:
        value = self.raw.get(name)
        return value if type(value) is int and 0 <= value < 2**53 else None

    def count(self, name: str) -> int:
        return self.number(name) or 0

    def flag(self, name: str) -> bool:
        return self.raw.get(name) is True

    def items(self, name: str) -> list[Any]:
        value = self.raw.get(name)
        return value if type(value) is list else []

    def codes(self, name: str) -> list[str]:
        return [value for value in self.items(name) if type(value) is str]

    def time(self, name: str) -> str | None:
        return self.raw[name] if is_time(self.raw.get(name)) else None

    def instant(self, name: str) -> str | None:
        """Any ISO 8601 time with an offset, as a time in UTC."""
        try:
            moment = datetime.fromisoformat(self.code(name))
            return written(moment) if moment.tzinfo else None
        except (ValueError, OverflowError):
            return None

    def inner(self, name: str) -> "Facts":
        value = self.raw.get(name)
        return Facts(value if type(value) is dict else {})


@dataclass(slots=True)
class Entry:
    index: int
    log: str
    time: str
    kind: str
    actor: str
    facts: Facts
    has_text: bool


def read_entry(index: int, leaf: bytes) -> Entry | None:
    try:
        members = json.loads(leaf.decode())
    except (ValueError, RecursionError):
        return None
    if type(members) is not dict or [type(members.get(name)) for name in _MEMBERS] != _TYPES:
        return None
    _, _, facts, sealed, log, _, time, kind, actor = map(members.__getitem__, _MEMBERS)
    return Entry(index, log, time, kind, actor, Facts(facts), bool(sealed)) if is_time(time) else None


def is_countable(entry: Entry) -> bool:
    facts = entry.facts
    if entry.kind == "turn":
        return facts.code("decision") in DECISIONS and facts.time("occurred_at") is not None
    if entry.kind == "certificate":
        return type(facts.raw.get("binding")) is dict and facts.instant("expires_at") is not None
    return True


def of_kinds(leaves: Iterable[tuple[int, bytes]], *kinds: str) -> Iterator[Entry]:
    """Parses only the leaves that could name one of the kinds, in plain letters or in escapes."""
    hint = re.compile("|".join(map(re.escape, (*kinds, "\\u"))).encode())
    for index, leaf in leaves:
        if hint.search(leaf) and (entry := read_entry(index, leaf)) and entry.kind in kinds:
            yield entry


def below(leaves: Iterable[tuple[int, bytes]], size: int) -> Iterator[tuple[int, bytes]]:
    return takewhile(lambda pair: pair[0] < size, leaves)
