"""How far an assistant has come: its traffic, what shadow would have done, and what to do next."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count

from gateway.engine.codes import Decision, Mode, Reason
from gateway.ingestion.completeness import Sender
from gateway.models import Deployment, Turn
from ledger.lookups import entries_with, leaves_at, parsed
from ledger.models import Entry, Log
from supervisors.models import Case

# Figures reach back this many entries at most, so that a long log does not slow them.
WINDOW = 100_000
_TURNS_READ_FOR_KEYS = 200


@dataclass(frozen=True)
class Shadow:
    """An assistant's latest spell in shadow mode."""

    since: datetime
    until: datetime | None
    turns: int
    # Turns that went to a person, by reason. Those with `shadow_mode` would have been repaired.
    escalated: dict[str, int]
    # What officers made of the turns that would have been repaired.
    verdicts: dict[str, int]

    @property
    def escalations(self) -> int:
        return sum(self.escalated.values())

    @property
    def would_repair(self) -> int:
        return self.escalated.get(Reason.SHADOW_MODE, 0)


def shadow_of(deployment: Deployment) -> Shadow | None:
    firm, slug = deployment.firm, deployment.assistant.slug
    changes = entries_with(firm, "assistant.configured", f'"assistant":"{slug}"', after=0)
    start = end = None
    for leaf in parsed(changes.order_by("-index")):
        if leaf.facts.get("mode") == Mode.SHADOW:
            start = leaf.index
        elif start is None:
            end = leaf.index
        else:
            break
    if start is None:
        return None
    limit = end or Log.objects.get(firm=firm).size
    start = max(start, limit - WINDOW)
    times = dict(
        Entry.objects.filter(firm=firm, index__in=[start, end or start]).values_list("index", "time")
    )
    span = {"firm": firm, "index__gte": start, "index__lt": limit}
    turns = Turn.objects.filter(assistant=deployment.assistant, **span)
    counts = list(turns.values_list("decision", "reason").annotate(n=Count("index")).order_by("-n", "reason"))
    found = turns.filter(reason=Reason.SHADOW_MODE).values("index")
    decided = Case.objects.filter(index__in=found, status="decided", **span).values_list("verdict")
    return Shadow(
        since=times[start],
        until=times[end] if end else None,
        turns=sum(n for _, _, n in counts),
        escalated={reason: n for decision, reason, n in counts if decision == Decision.ESCALATED},
        verdicts=dict(decided.annotate(n=Count("index")).order_by("-n")),
    )


def last_turn_at(sender: Sender | None) -> str | None:
    return sender.heard_at if sender and sender.turns else None


def last_uses(deployment: Deployment) -> dict[str, str]:
    """When each actor last sent one of the assistant's latest turns: a key that is absent has gone quiet."""
    firm = deployment.firm
    first = Log.objects.get(firm=firm).size - WINDOW
    turns = Turn.objects.filter(firm=firm, assistant=deployment.assistant, index__gte=first).order_by(
        "-index"
    )
    leaves = leaves_at(firm, "turn", turns.values_list("index", flat=True)[:_TURNS_READ_FOR_KEYS])
    return {leaves[index].actor: leaves[index].time for index in sorted(leaves)}


def checklist(
    deployment: Deployment, *, has_key: bool, has_turn: bool, connects: bool, certified: bool, shadowed: bool
) -> dict[str, bool]:
    """Each step of setting up, in order, and whether it is done."""
    setup = deployment.setup
    if not setup.model:
        return {"key": has_key, "turn": has_turn}
    steps = {"key": has_key, "test": connects, "turn": has_turn, "certify": certified}
    enforced = setup.mode is Mode.ENFORCE
    # Shadow is advice, not a gate: an assistant that went straight to enforce is not sent back.
    return steps | ({"shadow": shadowed} if shadowed or not enforced else {}) | {"enforce": enforced}
