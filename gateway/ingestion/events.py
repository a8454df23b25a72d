"""One reported turn: read, judged and recorded once."""

import json
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Protocol, TypeVar

from gateway.context import Context
from gateway.engine import judge
from gateway.engine.codes import Decision, Reason, Verdict
from gateway.engine.model import Reply
from gateway.engine.screen import topic_of
from gateway.engine.turn import triage
from gateway.recording import SealedTurn, TurnDraft, record_sealed, seal_turn
from ledger import bulk
from ledger.access.models import Assistant
from ledger.access.scope import firm_scope, rows_in_scope
from ledger.append import lock_head, lookup_digest
from ledger.problems import Conflict, Problem
from ledger.rest.fields import Fields


class Sent(Protocol):
    """A turn from outside: an event, or a sidecar log's record."""

    @property
    def identity(self) -> tuple[str, str]:
        """What kind of id it has, and the id."""

    @property
    def content(self) -> str:
        """What makes two turns under one id the same. Its digest is stored, so its form must not change."""

    def draft(self, route: str) -> TurnDraft: ...


S = TypeVar("S", bound=Sent)


@dataclass(frozen=True, kw_only=True)
class Event:
    id: str
    occurred_at: datetime
    query: str
    # What the customer was shown.
    response: str
    context: Context
    model: str = ""
    sequence: int | None = None
    decision: Decision | None = None
    rewritten: str = ""
    # What a trace tells the judge besides the text.
    filtered: bool = False
    calls_tool: bool = False

    @classmethod
    def read(cls, source: object) -> "Event":
        """Raises `Invalid`, naming the field."""
        fields = Fields(source)
        fields.require("id", "occurred_at", "query", "response")
        event = cls(
            id=fields.identifier("id"),
            occurred_at=fields.time("occurred_at"),
            query=fields.text("query"),
            response=fields.text("response"),
            context=Context.read(fields),
            model=fields.model("model"),
            sequence=fields.integer("sequence"),
            decision=fields.choice("decision", Decision),
            rewritten=fields.text("rewritten"),
        )
        if not event.id.strip():
            fields.refuse("id", "must not be blank")
        if event.decision is Decision.PASSTHROUGH and event.was_rewritten:
            fields.refuse("rewritten", "must equal query when decision is passthrough")
        return event

    @property
    def was_rewritten(self) -> bool:
        return self.rewritten not in ("", self.query)

    @property
    def identity(self) -> tuple[str, str]:
        return "event", self.id

    @property
    def content(self) -> str:
        context = self.context
        said = [self.id, self.occurred_at.isoformat(), self.query, self.response, self.model, self.sequence]
        ids = [
            context.conversation_id,
            context.customer_ref,
            context.vulnerable,
            context.product,
            context.channel,
            *(f"{name}={label}" for name, label in context.policy_labels.items()),
        ]
        return json.dumps([_however_saved(part) for part in [*said, self.decision, self.rewritten, *ids]])

    def draft(self, route: str) -> TurnDraft:
        ending = "content_filter" if self.filtered else "stop"
        reply = Reply(self.response, ending, tool_calls=({},) if self.calls_tool else ())
        verdict = judge.judge(self.query, reply)
        decision, reason = self._decision(verdict)
        facts = {
            "source": "reported",
            "route": route,
            "verdict": verdict,
            "judge": judge.VERSION,
            "topic": topic_of(self.query),
            "model": self.model or None,
            "sequence": self.sequence,
            **self.context.facts,
        }
        texts = {"event_id": self.id, "query": self.query, "response": self.response, **self.context.texts}
        if self.rewritten:
            texts["rewritten"] = self.rewritten
        return TurnDraft(
            occurred_at=self.occurred_at, decision=decision, reason=reason, facts=facts, texts=texts
        )

    def _decision(self, verdict: Verdict) -> tuple[Decision, Reason]:
        """The sender's word counts only towards a person: a customer who was shown a refusal gets a case."""
        if self.decision is Decision.ESCALATED:
            verdict = Verdict.FULL_REFUSAL
        decision, reason = settled(self.query, verdict, vulnerable=bool(self.context.vulnerable))
        if decision is not Decision.ESCALATED and (self.decision is Decision.REPAIRED or self.was_rewritten):
            return Decision.REPAIRED, Reason.REPAIRED_BY_SENDER
        return decision, reason


def _however_saved(part: object) -> object:
    """Saving a file may change line ends, outer spaces and the form of accents, and it is still the same turn."""
    if not isinstance(part, str):
        return part
    return unicodedata.normalize("NFC", part).replace("\r\n", "\n").replace("\r", "\n").strip()


def settled(query: str, verdict: Verdict, *, vulnerable: bool = False) -> tuple[Decision, Reason]:
    """The turn is over, so even a refusal that could have been repaired goes to a person."""
    decision, reason = triage(query, verdict, vulnerable=vulnerable)
    return decision, Reason.REPORTED_REFUSAL if reason is Reason.INFORMATIONAL else reason


class Status(StrEnum):
    RECORDED = "recorded"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"  # The id is known, with other content. Nothing was written.


@dataclass(frozen=True)
class Receipt:
    status: Status
    # None only in a rehearsal, for a turn that has no entry yet.
    index: int | None = None
    leaf_hash: bytes = b""

    def conflict(self) -> Conflict:
        where = "on an earlier row" if self.index is None else f"as entry {self.index}"
        return Conflict(f"id was already recorded with other content, {where}.", param="id")


@dataclass(frozen=True)
class _First:
    """What is known of the first turn under an id."""

    # An erased turn has none, so any replay of it is a duplicate.
    fingerprint: bytes | None
    index: int | None = None
    leaf_hash: bytes = b""

    def receipt(self, fingerprint: bytes, *, is_new: bool) -> Receipt:
        repeat = Status.DUPLICATE if self.fingerprint in (None, fingerprint) else Status.CONFLICT
        return Receipt(Status.RECORDED if is_new else repeat, self.index, self.leaf_hash)


def ingest(assistant: Assistant, actor: str, events: Sequence[Sent], route: str = "events") -> list[Receipt]:
    """One receipt for each event, in order. All that are new commit together."""
    if not events:
        return []
    digests = [_digests(assistant, event) for event in events]
    # Judging is the slow part, so a batch that is sent again skips it. For a few the look-up would cost more.
    first = _recorded(assistant, [sent_as for sent_as, _ in digests]) if len(events) > 8 else {}
    drafts: dict[bytes, SealedTurn] = {}
    for event, (sent_as, fingerprint) in zip(events, digests, strict=True):
        if sent_as not in first and sent_as not in drafts:
            draft = replace(event.draft(route), sent_as=sent_as, fingerprint=fingerprint)
            drafts[sent_as] = seal_turn(assistant, actor, draft)
    if drafts:
        with firm_scope(assistant.firm):
            lock_head(assistant.firm)
            first |= _recorded(assistant, list(drafts))
            drafts = {sent_as: draft for sent_as, draft in drafts.items() if sent_as not in first}
            entries = record_sealed(assistant.firm, list(drafts.values()))
        for (sent_as, turn), entry in zip(drafts.items(), entries, strict=True):
            first[sent_as] = _First(turn.draft.fingerprint, entry.index, entry.leaf_hash)
    return [
        first[sent_as].receipt(fingerprint, is_new=drafts.pop(sent_as, None) is not None)
        for sent_as, fingerprint in digests
    ]


def outcomes_of(
    read: Sequence[S | Problem], take: Callable[[list[S]], list[Receipt]]
) -> list[Receipt | Problem]:
    """Gives `take` the items that could be read, and says in order what became of every one."""
    receipts = iter(take([item for item in read if not isinstance(item, Problem)]))
    outcomes = (item if isinstance(item, Problem) else next(receipts) for item in read)
    return [o.conflict() if isinstance(o, Receipt) and o.status is Status.CONFLICT else o for o in outcomes]


class Rehearsal:
    """Says what `ingest` would, over any number of calls, and writes nothing."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._first: dict[bytes, _First] = {}

    def ingest(self, events: Sequence[Sent]) -> list[Receipt]:
        digests = [_digests(self._assistant, event) for event in events]
        self._first |= _recorded(self._assistant, [sent_as for sent_as, _ in digests])
        receipts = []
        for sent_as, fingerprint in digests:
            is_new = sent_as not in self._first
            first = self._first.setdefault(sent_as, _First(fingerprint))
            receipts.append(first.receipt(fingerprint, is_new=is_new))
        return receipts


def _digests(assistant: Assistant, event: Sent) -> tuple[bytes, bytes]:
    kind, its_id = event.identity
    firm = assistant.firm
    return lookup_digest(firm, kind, assistant.slug, its_id), lookup_digest(firm, "content", event.content)


def _recorded(assistant: Assistant, ids: list[bytes]) -> dict[bytes, _First]:
    # Postgres takes a firm that is not yet in its statistics to be empty, and would read every one of its turns.
    # So the planner is told neither which firm it is, nor all the ids at once.
    query = """
        SELECT sent_as, fingerprint, "index",
               (SELECT leaf_hash FROM ledger_entry e WHERE e.firm_id = t.firm_id AND e."index" = t."index")
        FROM unnest(%s::bytea[]) wanted,
             LATERAL (SELECT * FROM gateway_turn WHERE firm_id = (SELECT %s::uuid) AND sent_as = wanted LIMIT 1) t
    """
    rows = rows_in_scope(assistant.firm_id, query, bulk.bytea_array(ids), assistant.firm_id)
    return {
        sent_as: _First(fingerprint or None, index, leaf_hash or b"")
        for sent_as, fingerprint, index, leaf_hash in rows
    }
