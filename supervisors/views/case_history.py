"""What has been done to a case, in words, from its entries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ledger.access.models import Firm
from ledger.proofs.leaves import Leaf
from reports import wording
from supervisors.views.facts import moment, names_of


@dataclass(frozen=True)
class Step:
    index: int
    time: str
    who: str
    what: str
    tone: str
    # The officer's words, unless they are masked or erased.
    said: str | None


def history(firm: Firm, leaves: Sequence[Leaf], texts: Mapping[int, Mapping[str, str]]) -> list[Step]:
    names = names_of(actor for leaf in leaves for actor in (leaf.actor, leaf.facts.get("assignee")))
    steps, before = [], ""
    for leaf in leaves:
        words = texts.get(leaf.index, {})
        # A review that disagrees reopens the case with the same reason, which need not be read twice.
        repeats = (before, leaf.kind) == ("disagreed", "case.reopened")
        said = None if repeats else words.get("comment", words.get("reason"))
        steps.append(
            Step(leaf.index, leaf.time, names.get(leaf.actor, leaf.actor), *_what(firm, leaf, names), said)
        )
        before = "disagreed" if leaf.facts.get("agreed") is False else ""
    return steps


def _what(firm: Firm, leaf: Leaf, names: Mapping[str, str]) -> tuple[str, str]:
    facts = leaf.facts
    match leaf.kind:
        case "case.opened":
            return f"Opened, due {moment(str(facts.get('due_at')), firm)}", ""
        case "case.reopened":
            return f"Reopened, due {moment(str(facts.get('due_at')), firm)}", "warn"
        case "case.linked":
            return f"Linked to the lender's decision record, due {moment(str(facts.get('due_at')), firm)}", ""
        case "case.assigned":
            assignee = names.get(str(facts.get("assignee")))
            return f"Assigned to {assignee}" if assignee else "Unassigned", ""
        case "case.decided":
            how = "Decided in bulk" if facts.get("bulk") else "Decided"
            then = ", subject to a second review" if facts.get("second_review") else ""
            return f"{how}: {wording.case_verdict(facts.get('verdict')).lower()}{then}", "info"
        case "case.reviewed":
            return (
                ("Second review: agreed", "good")
                if facts.get("agreed")
                else ("Second review: disagreed", "warn")
            )
    plain = {"case.claimed": "Claimed", "case.released": "Released", "case.commented": "Comment"}
    return plain.get(leaf.kind) or wording.entry_kind(leaf.kind), ""
