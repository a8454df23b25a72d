"""An entry's facts in words. A kind or a fact that is unknown here still reads, by its own name."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ledger.access.authorise import OPERATOR, SYSTEM
from ledger.access.models import Firm, Person
from ledger.models import Entry
from ledger.proofs.leaves import Leaf, LeafError
from reports import wording

_PERSON = re.compile(r"person:([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")
_MOST_ITEMS = 50

plain = wording.Vocabulary({})
call = wording.Vocabulary(
    {
        "ask": "The question as asked",
        "candidate": "A rewritten question",
        "localise": "Finding the trigger",
        "rewrite": "Proposing or checking a phrase",
        "second_opinion": "A second opinion",
    }
)
label = wording.Vocabulary(
    {
        "after": "As served",
        "api_base": "Model address",
        "before": "As asked",
        "benign_recovered": "Harmless questions recovered",
        "benign_trials": "Harmless questions tried",
        "binding": "Bound to",
        "budget": "Call budget",
        "calls": "Model calls",
        "certificates": "Certificates in force, by entry",
        "configured": "Settings from entry",
        "conversation_id": "Conversation",
        "customer_ref": "Customer reference",
        "deadline_s": "Deadline, in seconds",
        "elapsed_ms": "Time taken, in ms",
        "event_id": "Sender's event id",
        "judge": "Judge version",
        "max_depth": "Most operators in a repair",
        "max_oracle_calls": "Call budget",
        "min_trials": "Fewest trials allowed",
        "objection": "Stopped by",
        "ok": "Passed",
        "purposes": "Calls, in order",
        "query": "Question",
        "response": "First reply",
        "search_space_size": "Possible programs",
        "signed_size": "Entries signed",
        "size": "Entries covered",
        "turn": "Turn's entry",
        **wording.operator.words,
        **wording.feature.words,
    }
)
_CODES: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(("reason", "found"), wording.reason),
    **dict.fromkeys(("operator", "operators", "tested_with"), wording.operator),
    **dict.fromkeys(("change", "route", "role", "where", "vulnerable"), plain),
    "purposes": call,
    "check": wording.check,
    "case": wording.case_reference,
    "decision": wording.decision,
    "verdict": wording.Vocabulary({**wording.verdict.words, **wording.case_verdict.words}),
    "objection": wording.objection,
    "standing": wording.standing,
    "mode": wording.mode,
    "topic": wording.topic,
    "source": wording.source,
}
# What the list of entries says about one, in this order.
_HEADLINES = (
    "decision",
    "reason",
    "operator",
    "standing",
    "role",
    "person",
    "authority",
    "assistant",
    "case",
)
_LEADING = (*_HEADLINES, "program", "verdict", "before", "after")


def leaf_of(entry: Entry) -> Leaf | None:
    """A damaged entry is what a supervisor most needs to open, so it must not break its page."""
    try:
        return entry.parsed
    except LeafError:
        return None


def moment(time: datetime | str, firm: Firm) -> str:
    try:
        local = (datetime.fromisoformat(time) if isinstance(time, str) else time).astimezone(firm.zone)
    except (OverflowError, ValueError):
        return str(time)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def names_of(actors: Iterable[object]) -> dict[str, str]:
    """One query, however many there are."""
    known = {actor for actor in actors if isinstance(actor, str)}
    ids = [match[1] for actor in known if (match := _PERSON.fullmatch(actor))]
    return {
        SYSTEM: "The service",
        OPERATOR: "The service's operator",
        **{actor: "An assistant's key" for actor in known if actor.startswith("key:")},
        **{person.actor: person.email for person in Person.objects.filter(id__in=ids)},
    }


@dataclass(frozen=True)
class Fact:
    label: str
    value: str = ""
    parts: tuple["Fact", ...] = ()

    @property
    def in_lines(self) -> str:
        return "\n".join(f"{part.label}: {part.in_lines}" for part in self.parts) or self.value


@dataclass(frozen=True)
class Reader:
    firm: Firm
    names: Mapping[str, str]

    @classmethod
    def of(cls, firm: Firm, leaves: Iterable[Leaf | None]) -> "Reader":
        actors = [actor for leaf in leaves if leaf for actor in (leaf.actor, leaf.facts.get("person"))]
        return cls(firm, names_of(actors))

    def actor(self, leaf: Leaf) -> str:
        return self.names.get(leaf.actor, leaf.actor)

    def facts(self, facts: Mapping[str, Any], *, coded: bool = True) -> tuple[Fact, ...]:
        """A leaf's keys are in alphabetical order, which would bury what the entry is about."""
        names = dict.fromkeys([*(name for name in _LEADING if name in facts), *facts])
        return tuple(self._fact(label(name), name if coded else "", facts[name]) for name in names)

    def headline(self, leaf: Leaf) -> str:
        facts = leaf.facts
        if leaf.kind == "log.verified":
            return "No fault found" if facts.get("ok") else "Faults found"
        if leaf.kind == "text.revealed" and isinstance(read := facts.get("entries"), list):
            return f"Entry {read[0]}" if len(read) == 1 else f"{len(read)} entries"
        names = ("verdict", "case") if leaf.kind == "case.decided" else _HEADLINES
        return " · ".join(self._value(name, facts[name]) for name in names if name in facts)

    def _fact(self, title: str, name: str, value: object) -> Fact:
        if isinstance(value, dict) and value:
            # A binding holds versions and digests, under names that elsewhere hold codes.
            return Fact(title, parts=self.facts(value, coded=name != "binding"))
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            return Fact(title, parts=tuple(self._fact(str(n), "", item) for n, item in enumerate(value, 1)))
        return Fact(title, self._value(name, value))

    def _value(self, name: str, value: object) -> str:
        if name == "program":
            return wording.program(value)
        if value is None or value in ("", [], {}):
            return "None"
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if isinstance(value, list):
            more = f" and {len(value) - _MOST_ITEMS:,} more" if len(value) > _MOST_ITEMS else ""
            between = " to " if name == "span" else "\n" if name in _CODES else ", "
            inner = "span" if name == "spans" else name
            return between.join(self._value(inner, item) for item in value[:_MOST_ITEMS]) + more
        text = str(value)
        if name in _CODES:
            return _CODES[name](text)
        if _TIME.fullmatch(text):
            return moment(text, self.firm)
        return self.names.get(text, text) if name == "person" else text
