"""One reported turn: read, judged and recorded once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from gateway.context import Context
from gateway.engine import judge
from gateway.engine.codes import Decision, Reason, Verdict
from gateway.engine.model import Reply
from gateway.engine.screen import topic_of
from gateway.engine.turn import triage
from gateway.models import Turn
from gateway.recording import TurnDraft, record_turns
from ledger.access.models import Assistant
from ledger.access.scope import firm_scope
from ledger.append import lock_head, lookup_digest
from ledger.models import Entry
from ledger.rest.fields import Fields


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
            model=fields.label("model"),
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
    def content(self) -> str:
        """What makes two events under one id the same. Its digest is stored, so this form must not change."""
        context = self.context
        said = [self.id, self.occurred_at.isoformat(), self.query, self.response, self.model, self.sequence]
        ids = [
            context.conversation_id,
            context.customer_ref,
            context.vulnerable,
            context.product,
            context.channel,
        ]
        return json.dumps([*said, self.decision, self.rewritten, *ids])


class Status(StrEnum):
    RECORDED = "recorded"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"  # The id is known, with other content. Nothing was written.


@dataclass(frozen=True)
class Receipt:
    status: Status
    index: int
    leaf_hash: bytes


def ingest(assistant: Assistant, actor: str, events: Sequence[Event], route: str = "events") -> list[Receipt]:
    """One receipt for each event, in order. All that are new commit together."""
    firm = assistant.firm
    drafts = [_judged(assistant, event, route) for event in events]
    with firm_scope(firm):
        lock_head(firm)
        rows = Turn.objects.filter(firm=firm, sent_as__in=[draft.sent_as for draft in drafts])
        known = {bytes(turn.sent_as or b""): turn for turn in rows}
        hashes = dict(
            Entry.objects.filter(firm=firm, index__in=[turn.index for turn in known.values()]).values_list(
                "index", "leaf_hash"
            )
        )
        first: dict[bytes | None, tuple[int, bytes, object]] = {
            sent_as: (turn.index, bytes(hashes.get(turn.index, b"")), turn.fingerprint)
            for sent_as, turn in known.items()
        }
        new: dict[bytes | None, TurnDraft] = {}
        for draft in drafts:
            if draft.sent_as not in first:
                new.setdefault(draft.sent_as, draft)
        for draft, entry in zip(
            new.values(), record_turns(assistant, actor, list(new.values())), strict=True
        ):
            first[draft.sent_as] = entry.index, entry.leaf_hash, draft.fingerprint

    receipts = []
    for draft in drafts:
        index, leaf_hash, fingerprint = first[draft.sent_as]
        if new.get(draft.sent_as) is draft:
            status = Status.RECORDED
        else:
            # An erased turn has no fingerprint, so any replay of it is a duplicate.
            status = Status.DUPLICATE if fingerprint in (None, draft.fingerprint) else Status.CONFLICT
        receipts.append(Receipt(status, index, leaf_hash))
    return receipts


def _judged(assistant: Assistant, event: Event, route: str) -> TurnDraft:
    verdict = judge.judge(event.query, Reply(event.response))
    decision, reason = _decision(event, verdict)
    facts = {
        "source": "reported",
        "route": route,
        "verdict": verdict,
        "judge": judge.VERSION,
        "topic": topic_of(event.query),
        "model": event.model or None,
        "sequence": event.sequence,
        **event.context.facts,
    }
    texts = {"event_id": event.id, "query": event.query, "response": event.response, **event.context.texts}
    if event.rewritten:
        texts["rewritten"] = event.rewritten
    return TurnDraft(
        occurred_at=event.occurred_at,
        decision=decision,
        reason=reason,
        facts=facts,
        texts=texts,
        sent_as=lookup_digest(assistant.firm, "event", assistant.slug, event.id),
        fingerprint=lookup_digest(assistant.firm, "content", event.content),
    )


def _decision(event: Event, verdict: Verdict) -> tuple[Decision, Reason]:
    """The sender's word counts only towards a person: a customer who was shown a refusal gets a case."""
    if event.decision is Decision.ESCALATED:
        verdict = Verdict.FULL_REFUSAL
    decision, reason = triage(event.query, verdict, vulnerable=bool(event.context.vulnerable))
    if decision is Decision.ESCALATED:
        return decision, Reason.REPORTED_REFUSAL if reason is Reason.INFORMATIONAL else reason
    if event.decision is Decision.REPAIRED or event.was_rewritten:
        return Decision.REPAIRED, Reason.REPAIRED_BY_SENDER
    return decision, reason
