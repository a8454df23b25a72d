"""Writes turns to the ledger and opens a case for each escalation, in one transaction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from gateway.engine.codes import Decision, Reason
from gateway.models import LABELS
from ledger import bulk
from ledger.access.models import Assistant, Firm
from ledger.access.scope import firm_scope
from ledger.append import Appended, Draft, append_all
from ledger.proofs.leaves import timestamp

_TURN = {
    "index": "bigint",
    "assistant_id": "bigint",
    "occurred_at": "timestamptz",
    "decision": "text",
    "reason": "text",
    **dict.fromkeys(LABELS, "text"),
    "localised": "boolean",
    "sent_as": "bytea",
    "fingerprint": "bytea",
}


@dataclass(frozen=True, kw_only=True)
class TurnDraft:
    occurred_at: datetime
    decision: Decision
    reason: Reason
    facts: Mapping[str, Any]
    texts: Mapping[str, str]
    sent_as: bytes | None = None
    fingerprint: bytes | None = None
    # Chosen first when the sealed answer has to quote the case's reference.
    case_id: UUID | None = None


@dataclass(frozen=True)
class Escalation:
    index: int
    reason: Reason
    vulnerable: bool
    time: datetime
    case_id: UUID = field(default_factory=uuid4)


@dataclass(frozen=True)
class CaseDesk:
    """Cases belong to a higher layer, so the wiring supplies these."""

    open: Callable[[Firm, Sequence[Escalation]], None]
    # What a customer can quote, by the index of their turn.
    reference: Callable[[Firm, int], str | None]
    # The same, for a case that is about to be opened with this id.
    reference_of: Callable[[UUID], str]


_desks: list[CaseDesk] = []


def use_desk(desk: CaseDesk) -> None:
    _desks[:] = [desk]


def desk() -> CaseDesk:
    return _desks[0]


def record_turns(assistant: Assistant, actor: str, turns: Sequence[TurnDraft]) -> list[Appended]:
    firm = assistant.firm
    drafts = [Draft("turn", _facts(assistant, turn), turn.texts) for turn in turns]
    with firm_scope(firm):
        entries = append_all(firm, actor, drafts)
        placed = list(zip(entries, turns, strict=True))
        bulk.insert("gateway_turn", firm, _TURN, [_row(assistant, entry, turn) for entry, turn in placed])
        escalations = [
            Escalation(
                entry.index,
                turn.reason,
                turn.facts["vulnerable"] == "yes",
                entry.time,
                turn.case_id or uuid4(),
            )
            for entry, turn in placed
            if turn.decision is Decision.ESCALATED
        ]
        if escalations:
            desk().open(firm, escalations)
    return entries


def _facts(assistant: Assistant, turn: TurnDraft) -> dict[str, Any]:
    return {
        **turn.facts,
        "assistant": assistant.slug,
        "occurred_at": timestamp(turn.occurred_at),
        "decision": turn.decision,
        "reason": turn.reason,
    }


def _row(assistant: Assistant, entry: Appended, turn: TurnDraft) -> tuple[object, ...]:
    codes = turn.decision.value, turn.reason.value, *(str(turn.facts.get(name) or "") for name in LABELS)
    localised = "fragment" in turn.texts and turn.facts["fragment"]["minimal"]
    return entry.index, assistant.id, turn.occurred_at, *codes, localised, turn.sent_as, turn.fingerprint
