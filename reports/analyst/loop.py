"""One question: at most three rounds of tools, an answer, and one retry. So at most five calls to the model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any

from gateway.engine.budget import Meter
from gateway.engine.model import Message, Model, ModelError, Reply, Request
from reports.analyst import protocol
from reports.analyst.arguments import ToolError
from reports.analyst.evidence import Evidence
from reports.analyst.guard import Checked, check
from reports.analyst.protocol import DRAFT_NOTE, EVIDENCE, Call
from reports.analyst.sheet import Sheet

MAX_ROUNDS = 3
MAX_CALLS = MAX_ROUNDS + 2
# Each reads the whole log.
MAX_TOOLS_A_ROUND = 3
MAX_ANSWER, MAX_NOTE = 6000, 2000
REPLY_TOKENS = 400


class Standing(StrEnum):
    GROUNDED = "grounded"  # It has numbers, and each is a tool's figure.
    UNVERIFIED = "unverified"  # Some number is not, or the model read no evidence at all.
    UNCHECKED = "unchecked"  # It has no number, so the guard says nothing of it.


@dataclass(frozen=True)
class Step:
    tool: str
    # What the model was told, without any customer's words.
    result: str
    failed: bool = False


def has_evidence(steps: Iterable[Step]) -> bool:
    return any(step.tool == EVIDENCE and not step.failed for step in steps)


@dataclass(frozen=True)
class Answer:
    checked: Checked
    note: Checked | None
    steps: tuple[Step, ...]
    retried: bool

    @property
    def standing(self) -> Standing:
        if self.checked.ungrounded or not has_evidence(self.steps):
            return Standing.UNVERIFIED
        return Standing.GROUNDED if self.checked.marks else Standing.UNCHECKED


def answer(
    question: str,
    model: Model,
    evidence: Evidence,
    meter: Meter,
    today: date,
    *,
    native_tools: bool = False,
    reply_tokens: int = REPLY_TOKENS,
) -> Answer:
    """Raises `ModelError`, or `Spent` if the meter's time runs out."""
    excerpts = evidence.questions is not None
    messages: list[Message] = [
        {"role": "system", "content": protocol.instructions(today, native=native_tools, excerpts=excerpts)},
        {"role": "user", "content": question},
    ]
    options = {"temperature": 0} | (
        {"tools": protocol.declarations(excerpts=excerpts)} if native_tools else {}
    )
    tools, rounds = _Tools(evidence), 0
    # The first answer, if it was sent back.
    first: Checked | None = None
    while True:
        reply = meter.call(model, Request(tuple(messages), options=options, probe_tokens=reply_tokens))
        if calls := protocol.calls_in(reply):
            if rounds == MAX_ROUNDS:
                if first:
                    return tools.answered(first.text, retried=True)
                raise ModelError("the model still asked for tools after its last round, and gave no answer")
            rounds += 1
            messages += [_said(reply), *(tools.run(call, place) for place, call in enumerate(calls))]
            if rounds == MAX_ROUNDS:
                messages.append({"role": "user", "content": protocol.ANSWER_NOW})
            continue
        checked = check(protocol.answer_in(reply), tools.sheets)
        if not checked.text or len(checked.text) > MAX_ANSWER:
            raise ModelError(f"the model's answer was {'too long' if checked.text else 'empty or withheld'}")
        has_not_looked = not tools.sheets and rounds < MAX_ROUNDS
        if first or not (checked.ungrounded or has_not_looked):
            return tools.answered(checked.text, retried=first is not None)
        first = checked
        advice = protocol.LOOK_FIRST if has_not_looked else protocol.feedback(checked.ungrounded)
        messages += [{"role": "assistant", "content": checked.text}, {"role": "user", "content": advice}]


def _said(reply: Reply) -> Message:
    calls = {"tool_calls": list(reply.tool_calls)} if reply.tool_calls else {}
    return {"role": "assistant", "content": reply.text or None, **calls}


@dataclass
class _Tools:
    evidence: Evidence
    sheets: list[Sheet] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    note: Checked | None = None

    def run(self, call: Call, place: int) -> Message:
        name = call.name if call.name in (EVIDENCE, DRAFT_NOTE) else "unknown"
        try:
            if place >= MAX_TOOLS_A_ROUND:
                raise ToolError('That is too many calls at once. One call with "by" compares groups.')
            if name == "unknown":
                raise ToolError(f"There is no such tool. Send exactly: {protocol.nearest_call(call.name)}")
            if call.arguments is None:
                raise ToolError('That was not one JSON object. Try: {"tool": "evidence"}')
            told, kept = self._read(call.arguments) if name == EVIDENCE else self._draft(call.arguments)
            self.steps.append(Step(name, kept))
        except ToolError as error:
            told = f"Error: {error}"
            self.steps.append(Step(name, str(error), failed=True))
        if call.id is not None:
            return {"role": "tool", "tool_call_id": call.id, "content": told}
        then = "" if self.steps[-1].failed else "\n\nNow answer the question in plain sentences."
        return {"role": "user", "content": f"{protocol.RESULT} {name}:\n{told}{then}"}

    def _read(self, arguments: Mapping[str, Any]) -> tuple[str, str]:
        self.sheets.append(sheet := self.evidence(arguments))
        return sheet.text, "\n".join(sheet.lines)

    def _draft(self, arguments: Mapping[str, Any]) -> tuple[str, str]:
        if self.note:
            raise ToolError("A draft is already saved, and a question may have only one. Answer now.")
        text = arguments.get("text")
        if not isinstance(text, str) or len(text) > MAX_NOTE or not (note := check(text, self.sheets)).text:
            raise ToolError(f'Send the note as "text", in at most {MAX_NOTE} characters.')
        if note.ungrounded:
            raise ToolError(f"Not saved. These are in no result: {'; '.join(note.ungrounded)}.")
        self.note, saved = note, "Saved as a draft. It stands only if a person approves it."
        return saved, saved

    def answered(self, text: str, *, retried: bool) -> Answer:
        return Answer(check(text, self.sheets), self.note, tuple(self.steps), retried)
