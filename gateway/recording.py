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
from ledger.append import Appended, Draft, Sealed, append_sealed, seal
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


@dataclass(frozen=True, slots=True)
class SealedTurn:
    """All of recording a turn that can be done before the head is locked."""

    draft: TurnDraft
    entry: Sealed
    # The columns of its `Turn` after the index.
    row: tuple[object, ...]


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
    return record_sealed(assistant.firm, [seal_turn(assistant, actor, turn) for turn in turns])


def seal_turn(assistant: Assistant, actor: str, turn: TurnDraft) -> SealedTurn:
    entry = seal(assistant.firm, actor, Draft("turn", _facts(assistant, turn), turn.texts))
    return SealedTurn(turn, entry, _row(assistant, turn))


def record_sealed(firm: Firm, turns: Sequence[SealedTurn]) -> list[Appended]:
    def rows(first: int) -> bulk.Rows:
        numbered = [(index, *turn.row) for index, turn in enumerate(turns, first)]
        return bulk.Rows("gateway_turn", _TURN, numbered)

    with firm_scope(firm):
        entries = append_sealed(firm, [turn.entry for turn in turns], beside=rows)
        placed = zip(entries, (turn.draft for turn in turns), strict=True)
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


def _row(assistant: Assistant, turn: TurnDraft) -> tuple[object, ...]:
    codes = turn.decision.value, turn.reason.value, *(str(turn.facts.get(name) or "") for name in LABELS)
    localised = "fragment" in turn.texts and turn.facts["fragment"]["minimal"]
    return assistant.id, turn.occurred_at, *codes, localised, turn.sent_as, turn.fingerprint
