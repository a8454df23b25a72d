"""Every case of the log, as its entries leave it."""

from dataclasses import dataclass

from .entries import Entry

KINDS = (
    *("case.opened", "case.decided", "case.reviewed", "case.reopened", "case.linked"),
    *("reply.written", "reply.delivered", "reply.failed"),
)


@dataclass(slots=True)
class Case:
    turn: int
    id: str
    opened_at: str
    due_at: str
    state: str = "open"
    verdict: str | None = None
    closed_at: str | None = None
    reply: str = "none"

    @property
    def closed(self) -> bool:
        return self.state == "closed"

    @property
    def answered(self) -> bool:
        return self.reply in ("delivered", "elsewhere")

    @property
    def closed_late(self) -> bool:
        return self.closed_at is not None and self.closed_at > self.due_at

    @property
    def wrong(self) -> bool:
        return self.closed and self.verdict == "over_refusal"

    def overdue(self, at: str) -> bool:
        return not self.closed and self.due_at < at


def apply(cases: dict[int, Case], entry: Entry) -> tuple[Case, str | None] | None:
    """The case that the entry is about, if there is one, and its move: opened, reopened or closed."""
    turn = entry.facts.number("turn")
    if turn is None:
        return None
    if case := cases.get(turn):
        was_closed = case.closed
        _change(case, entry)
        if case.closed and not was_closed:
            case.closed_at = entry.time
            return case, "closed"
        return case, "reopened" if was_closed and not case.closed else None
    if entry.kind == "case.opened" and (due_at := entry.facts.time("due_at")):
        cases[turn] = Case(turn, entry.facts.code("case"), entry.time, due_at)
        return cases[turn], "opened"
    return None


def _change(case: Case, entry: Entry) -> None:
    facts = entry.facts
    match entry.kind:
        case "case.decided" if not case.closed:
            case.verdict = facts.code("verdict")
            case.state = "review" if facts.flag("second_review") else "closed"
        case "case.reviewed" if case.state == "review" and facts.flag("agreed"):
            case.state = "closed"
        case "case.reopened":
            case.state, case.verdict, case.closed_at = "open", None, None
            case.due_at = facts.time("due_at") or case.due_at
        case "case.linked":
            case.due_at = facts.time("due_at") or case.due_at
        case "reply.delivered":
            case.reply = "delivered"
        case "reply.written" if not case.answered:
            case.reply = "elsewhere" if facts.code("channel") == "elsewhere" else "sending"
        case "reply.failed" if not case.answered:
            case.reply = "failed"
