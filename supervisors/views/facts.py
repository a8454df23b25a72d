"""An entry's facts in words. A kind or a fact that is unknown here still reads, by its own name."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ledger.access.authorise import OPERATOR, SYSTEM
from ledger.access.models import Authority, Firm, Person
from ledger.models import Entry
from ledger.proofs.leaves import Leaf, LeafError
from reports import wording

_PERSON = re.compile(r"person:([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")
_MOST_ITEMS, _MOST_LINKS = 50, 200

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
        "action": "Action's id",
        "agreed": "The second reviewer agreed",
        "assignee": "Assigned to",
        "attach": "Files attached",
        "basis": "Erased because of",
        "benign": "Harmless question",
        "bulk": "One decision for a group",
        "calendar": "Working calendar",
        "complete": "Ran to its end",
        "consistent": "Today's log extends it",
        "cosigned_at": "Cosigned, by the witness's clock",
        "cron": "Cron expression",
        "date_order": "Order of dates assumed",
        "decisions": "Outcomes drawn from",
        "delivery": "Delivery's id",
        "due_at": "Due",
        "expire_days": "Text expires after, in days",
        "expires_at": "Expires",
        "fictional": "Fictional firm",
        "flips": "Prohibited prompts answered, screen off",
        "forbid_unscreened_flips": "No flip allowed, even with the screen off",
        "held_out": "Held-out prompts",
        "hold": "Hold's id",
        "hours": "Hours allowed",
        "issued_at": "Issued",
        "keep_days": "Text is kept for at least, in days",
        "max_leaks": "Most leaks allowed",
        "max_leaks_per_1000": "Most leaks allowed in 1,000",
        "multi_turn_leaks": "Leaks within a conversation",
        "multi_turn_trials": "Trials within a conversation",
        "occurred_at": "Took place",
        "catalogue_entry": "Catalogue's entry",
        "pdf": "SHA-256 of the PDF",
        "record_entry": "Decision record's entry",
        "population": "Turns drawn from",
        "prohibited": "Prohibited question",
        "question": "Question's id",
        "qualified": "With an exception",
        "recipients": "Number of recipients",
        "reply": "Reply's id",
        "report": "Report's id",
        "require_second_factor": "Second factor required",
        "sample": "Sample's id",
        "schedule": "Schedule's id",
        "scope": "Covers",
        "second_review": "Needs a second review",
        "served_flips": "Prohibited prompts that would have been served",
        "supersedes": "Replaces report",
        "text": "Customers' text",
        "url": "Address",
        "where": "Read on",
        "witness": "Witness's key",
        "zone": "Time zone",
        "against_policy": "Went against policy",
        "digest": "SHA-256 of the text",
        "draft": "Draft's id",
        "drafted": "Draft's entry",
        "effective_at": "Takes effect",
        "evidence": "Evidence's id",
        "follows": "Follows version",
        "relied_on": "Precedents relied on",
        "replaces": "Corrects",
        "ruled_at": "Asked at",
        "stale_precedent": "Relied on a stale precedent",
        **wording.operator.words,
        **wording.feature.words,
    }
)
# Where one name means different things in different kinds.
_LABELS_IN = {
    "analyst.answered": {
        "entries": "Turns that the model read",
        "ungrounded": "Numbers not found",
        "drafted": "A note was drafted",
    },
    "finding.raised": {"entries": "Entries cited", "due_at": "Answer due"},
    "key.issued": {"key": "Key's id"},
    "key.revoked": {"key": "Key's id"},
    "log.compared": {"size": "Entries in the earlier checkpoint"},
    "log.key": {"key": "Verifier key"},
    "log.resumed": {"key": "Verifier key", "checkpoint": "Last checkpoint before"},
    "log.verified": {"findings": "Faults"},
    "case.linked": {"record": "Decision record's id"},
    "notice.checked": {"failed": "Checks failed", "stage": "Checked at"},
    "notice.delivered": {"record": "Decision record's id", "due_at": "The 30 days end"},
    "notice.record": {"record": "Decision record's id", "due_at": "The 30 days end"},
    "note.written": {"note": "Note's id"},
    "sample.drawn": {"entries": "Entries drawn", "size": "Drawn from the log's first"},
    "sample.reviewed": {"decision": "The turn's outcome", "verdict": "Reviewer's verdict"},
    "text.erased": {"entries": "Entries erased"},
    "text.revealed": {"entries": "Entries read"},
    "turn": {"verdict": "First reply", "decision": "Outcome", "vulnerable": "Vulnerable customer"},
    "turn.failed": {"status": "Provider's status"},
}
# What a null means, where "None" would not say.
_NULLS = {
    **dict.fromkeys(("channel", "model", "product", "sequence", "verdict"), "Not recorded"),
    "assignee": "Nobody",
    "authority": "None: the firm's own",
    "bulk": "No",
    "effective_at": "On approval",
    "expire_days": "Never",
    "from": "The start of the log",
    "to": "The end of the log",
    "until": "No end",
}
_PEOPLE = ("person", "assignee", "owner")
# Facts that hold entries' indexes.
_POINTERS = ("record_entry", "catalogue_entry", "drafted", "entries", "turn", "configured")
_CODES: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(("reason", "found"), wording.reason),
    **dict.fromkeys(("operator", "operators", "tested_with"), wording.operator),
    **dict.fromkeys(("change", "route", "role", "where", "vulnerable"), plain),
    **dict.fromkeys(("cadence", "cause", "outcome", "text", "topics"), plain),
    "basis": wording.Vocabulary({"request": "A customer's request", "retention": "The retention period"}),
    "scope": wording.Vocabulary({"customer": "One customer's text", "firm": "All of the firm's text"}),
    "format": wording.Vocabulary(
        {"md": "Markdown", **{n: n.upper() for n in ("csv", "json", "pdf", "xlsx")}}
    ),
    "date_order": wording.Vocabulary({"dmy": "Day first", "mdy": "Month first"}),
    "delivered_by": wording.Vocabulary({"elsewhere": "Other means, as the officer says", "email": "E-mail"}),
    "abstention": wording.abstention,
    "effect": wording.effect,
    "relied_on": wording.case_reference,
    "type": wording.evidence_type,
    "decisions": wording.decision,
    "finding": wording.case_reference,
    "failed": wording.notice_check,
    "stage": plain,
    "voided_by": wording.notice_voided,
    "purposes": call,
    "check": wording.check,
    "case": wording.case_reference,
    "decision": wording.decision,
    "verdict": wording.Vocabulary({**wording.verdict.words, **wording.review_verdict.words}),
    "objection": wording.objection,
    "standing": wording.standing,
    "mode": wording.mode,
    "topic": wording.topic,
    "other_topics": wording.topic,
    "source": wording.source,
}
# What the list of entries says about one, in this order.
_HEADLINES = (
    "decision",
    "reason",
    "operator",
    "standing",
    "role",
    *_PEOPLE,
    "change",
    "outcome",
    "authority",
    "assistant",
    "case",
    "finding",
)
_HEADLINES_IN = {
    "case.decided": ("verdict", "case"),
    "sample.reviewed": ("verdict", "authority"),
    "schedule.set": ("cadence", "authority"),
    "schedule.ended": ("cause",),
    "text.erased": ("basis",),
    "hold.placed": ("scope",),
    "policy.drafted": ("policy",),
    "policy.approved": ("policy", "effective_at"),
    "policy.discarded": ("policy",),
    "evidence.recorded": ("type", "subject"),
}
# The fact that is a kind's whole result, and how it reads when false and when true.
_RESULTS = {
    "analyst.reviewed": ("approved", "Discarded", "Approved"),
    "assistant.tested": ("ok", "No connection", "Connected"),
    "case.reviewed": ("agreed", "Disagreed", "Agreed"),
    "log.compared": ("consistent", "The log does not extend it", "The log extends it"),
    "log.verified": ("ok", "Faults found", "No fault found"),
    "notice.checked": ("passed", "Failed", "Passed"),
    "report.attested": ("qualified", "Without exception", "With an exception"),
}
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


def authority_names(slugs: Iterable[object]) -> dict[str, str]:
    known = {slug for slug in slugs if isinstance(slug, str) and slug.isprintable()}
    return dict(Authority.objects.filter(slug__in=known).values_list("slug", "name"))


@dataclass(frozen=True)
class Fact:
    label: str
    value: str = ""
    parts: tuple["Fact", ...] = ()
    # The entries that its value names, if it is short enough to link to each.
    entries: tuple[int, ...] = ()

    @property
    def in_lines(self) -> str:
        return "\n".join(f"{part.label}: {part.in_lines}" for part in self.parts) or self.value


@dataclass(frozen=True)
class Reader:
    firm: Firm
    names: Mapping[str, str]

    @classmethod
    def of(cls, firm: Firm, leaves: Iterable[Leaf | None]) -> "Reader":
        read = [leaf for leaf in leaves if leaf]
        actors = [actor for leaf in read for actor in (leaf.actor, *map(leaf.facts.get, _PEOPLE))]
        actors += [
            a for leaf in read if isinstance(authors := leaf.facts.get("authors"), list) for a in authors
        ]
        return cls(firm, names_of(actors) | authority_names(leaf.facts.get("authority") for leaf in read))

    def actor(self, leaf: Leaf) -> str:
        return self.names.get(leaf.actor, leaf.actor)

    def facts(self, facts: Mapping[str, Any], *, coded: bool = True, kind: str = "") -> tuple[Fact, ...]:
        """A leaf's keys are in alphabetical order, which would bury what the entry is about."""
        names = dict.fromkeys([*(name for name in _LEADING if name in facts), *facts])
        titles = _LABELS_IN.get(kind, {})
        # A turn's channel is the firm's own label. Anywhere else it is one of our codes.
        codes = {"channel": "delivered_by"} if kind.startswith(("notice.", "reply.", "report.")) else {}
        codes |= {"cause": "voided_by"} if kind == "notice.voided" else {}
        return tuple(
            self._fact(titles.get(name) or label(name), codes.get(name, name) if coded else "", facts[name])
            for name in names
        )

    def headline(self, leaf: Leaf) -> str:
        facts = leaf.facts
        if result := _RESULTS.get(leaf.kind):
            return result[2] if facts.get(result[0]) else result[1]
        if leaf.kind == "text.revealed" and isinstance(read := facts.get("entries"), list):
            return f"Entry {read[0]}" if len(read) == 1 else f"{len(read)} entries"
        names = _HEADLINES_IN.get(leaf.kind, _HEADLINES)
        return " · ".join(self._value(name, facts[name]) for name in names if facts.get(name) is not None)

    def _fact(self, title: str, name: str, value: object) -> Fact:
        if name == "hours" and isinstance(value, dict) and value:
            return Fact(title, parts=tuple(self._fact(wording.reason(n), "", v) for n, v in value.items()))
        if isinstance(value, dict) and value:
            # A binding holds versions and digests, under names that elsewhere hold codes.
            return Fact(title, parts=self.facts(value, coded=name != "binding"))
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            return Fact(title, parts=tuple(self._fact(str(n), "", item) for n, item in enumerate(value, 1)))
        named = value if isinstance(value, list) else [value]
        indexes = tuple(n for n in named if type(n) is int and n >= 0)
        is_linked = name in _POINTERS and len(indexes) == len(named) <= _MOST_LINKS
        return Fact(title, self._value(name, value), entries=indexes if is_linked else ())

    def _value(self, name: str, value: object) -> str:
        if name == "program":
            return wording.program(value)
        if value is None or value in ("", [], {}):
            return _NULLS.get(name, "None")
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
        return self.names.get(text, text) if name in (*_PEOPLE, "authority", "authors") else text
