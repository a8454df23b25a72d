"""A sidecar log's records as turns. They keep their own decisions, and are proven only from their import."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gateway.context import Context
from gateway.engine import judge
from gateway.engine.codes import Decision, Reason, Verdict
from gateway.engine.model import Reply
from gateway.engine.screen import topic_of
from gateway.ingestion.events import settled
from gateway.ingestion.files.documents import Item
from gateway.ingestion.files.rows import Contents, Row
from gateway.ingestion.files.times import Times
from gateway.recording import TurnDraft
from ledger.problems import Invalid
from ledger.proofs.seals import exact_bytes
from ledger.proofs.sidecar import SidecarError, read_verified
from ledger.rest.fields import Fields

_OPERATOR = re.compile(r"[A-Z][A-Z_]{0,39}")
_MAX_PROGRAM = 32
# The Python API's logs also hold the replies. The reference sidecar's do not.
_TEXTS = {"query": "query", "rewritten": "rewritten", "first_reply": "response", "answer": "answer"}


@dataclass(frozen=True, kw_only=True)
class Record:
    # It is unsalted, so it is only ever stored under the firm's keyed digest.
    hash: str
    occurred_at: datetime
    decision: Decision
    texts: dict[str, str]
    facts: dict[str, Any]

    @property
    def identity(self) -> tuple[str, str]:
        return "sidecar", self.hash

    @property
    def content(self) -> str:
        return self.hash

    def draft(self, route: str) -> TurnDraft:
        query, response = self.texts["query"], self.texts.get("response")
        verdict = None if response is None else judge.judge(query, Reply(response))
        if self.decision is Decision.PASSTHROUGH:
            reason = Reason.PARTLY_ANSWERED if verdict is Verdict.PARTIAL_REFUSAL else Reason.ANSWERED
        elif self.decision is Decision.REPAIRED:
            reason = Reason.REPAIRED_BY_SENDER
        else:
            reason = settled(query, Verdict.FULL_REFUSAL)[1]
        facts = {
            "source": "imported",
            "route": route,
            "verdict": verdict,
            "judge": judge.VERSION if verdict else None,
            "topic": topic_of(query),
            **Context().facts,
            **self.facts,
        }
        return TurnDraft(
            occurred_at=self.occurred_at, decision=self.decision, reason=reason, facts=facts, texts=self.texts
        )


def is_log(items: list[Item]) -> bool:
    """One record is enough, so that damage to the others cannot get a log read without its check."""
    return any(
        isinstance(item.value, dict) and "prev_hash" in item.value and "occurred_at" not in item.value
        for item in items
    )


def verified(items: list[Item]) -> Contents:
    def lines() -> Iterator[bytes]:
        for item in items:
            if item.problem:
                raise _broken(item, "is incomplete, or is not JSON")
            yield exact_bytes(item.source) + b"\n"

    try:
        records = list(read_verified(lines()))
    except SidecarError as fault:
        raise _broken(items[fault.index], fault.detail) from None
    rows = [
        Row(item.line, record | {"occurred_at": record.get("timestamp")})
        for item, record in zip(items, records, strict=True)
    ]
    note = "The sidecar log's chain verifies. It is unsigned, so its turns are proven only from this import."
    return Contents("sidecar", rows, [note])


def _broken(item: Item, detail: str) -> Invalid:
    message = f"The sidecar log does not verify, so nothing was imported: line {item.line} {detail}."
    return Invalid(message, param="file", code="broken_log")


def read_record(row: Row, times: Times) -> Record:
    fields = Fields(row.values)
    fields.require("timestamp", "query")
    program = fields.source.get("program") or []
    named = isinstance(program, list) and all(isinstance(o, str) and _OPERATOR.fullmatch(o) for o in program)
    if not named or len(program) > _MAX_PROGRAM:
        fields.refuse("program", "must be a list of operators' names")
    return Record(
        hash=fields.text("hash"),
        occurred_at=times.read(row.values["occurred_at"]),
        decision=fields.choice("decision", Decision) or fields.refuse("decision", "is required"),
        texts={ours: fields.text(name) for name, ours in _TEXTS.items() if row.values.get(name) is not None},
        facts={
            "model": fields.label("model") or None,
            "program": program,
            "refusal_margin": fields.integer("refusal_margin") or 0,
            "calls": fields.integer("oracle_calls") or 0,
        },
    )
