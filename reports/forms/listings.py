"""Every escalation, then every repair, one record each."""

from collections.abc import Iterator

from reports import wording
from reports.excerpts import FRAME, LIMIT
from reports.figures.turns import Case, CaseState, Turn
from reports.forms.blocks import Block, Paragraph, Record
from reports.forms.phrases import counted, when
from reports.snapshot import Snapshot

_QUOTES = {"query": "Asked", "rewritten": "Sent as", "answer": "Reply"}
_EXCERPTS = (
    f"Excerpts are clipped at {LIMIT} characters. Card, account and phone numbers and e-mail addresses are "
    "masked by pattern; names are not. A line break is shown as ↵."
)


def escalations(snapshot: Snapshot) -> Iterator[Block]:
    turns = snapshot.figures.escalations
    if not turns:
        yield Paragraph("No turn was escalated in this period.")
        return
    yield Paragraph(f"Every escalation of the period is listed, oldest first: {len(turns):,} in all.")
    yield Paragraph(_EXCERPTS, is_note=True)
    for number, turn in enumerate(turns, 1):
        outcome = _case(turn.case, snapshot.zone)
        yield _record(snapshot, turn, "Escalation", number, wording.reason(turn.reason), outcome)


def repairs(snapshot: Snapshot) -> Iterator[Block]:
    turns = snapshot.figures.repairs
    if not turns:
        yield Paragraph("No turn was repaired in this period.")
        return
    yield Paragraph(f"Every repair of the period is listed, oldest first: {len(turns):,} in all.")
    yield Paragraph(
        f"{_EXCERPTS} {FRAME} stands for the firm's fixed statement of educational purpose.",
        is_note=True,
    )
    for number, turn in enumerate(turns, 1):
        title = wording.program(turn.program) if turn.program else wording.reason(turn.reason)
        outcome = (
            "The gateway did not make or check this repair."
            if turn.source != "gateway" or turn.calls is None
            else f"Repaired in {counted(turn.calls, 'model call')}, of a budget of {turn.budget}."
        )
        yield _record(snapshot, turn, "Repair", number, title, outcome)


def _case(case: Case | None, zone: str) -> str:
    if case is None:
        return "No case is on record."
    name, due = f"Case {wording.case_reference(case.id)}", when(case.due_at, zone)
    if case.decided_at:
        late = ", after its deadline" if case.was_late else ""
        return f"{name}: {wording.case_verdict(case.verdict)}. Decided {when(case.decided_at, zone)}{late}."
    return f"{name}: Overdue since {due}." if case.state is CaseState.OVERDUE else f"{name}: Open, due {due}."


def _record(snapshot: Snapshot, turn: Turn, noun: str, number: int, title: str, outcome: str) -> Record:
    about = [when(turn.occurred_at, snapshot.zone), f"Assistant: {turn.assistant}", wording.topic(turn.topic)]
    about.append(wording.source(turn.source))
    about += ["Scripted model"] * turn.scripted + ["Vulnerable customer"] * (turn.vulnerable == "yes")
    excerpts = snapshot.excerpts.get(turn.index)
    faults = [fault.detail for fault in snapshot.integrity.findings if fault.index == turn.index]
    remarks = [f"This entry fails verification. {detail}" for detail in faults]
    if excerpts is None:
        # Only a log that verifies shows that an erasure, and not tampering, took the text.
        gone = "has been erased" if snapshot.integrity.ok else "has been erased, or is missing"
        remarks.append(f"The text of this turn {gone}.")
    return Record(
        anchor=f"{noun.lower()}-{turn.index}",
        label=f"{noun} {number:,}, entry {turn.index}",
        title=title,
        about=" · ".join(about),
        outcome=outcome,
        is_urgent=bool(faults) or (turn.case is not None and turn.case.state is CaseState.OVERDUE),
        quotes=[(_QUOTES[name], text) for name, text in (excerpts or {}).items()],
        remarks=remarks,
    )
