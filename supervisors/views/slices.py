"""What pages that count or list turns share: the slice pickers, and the link from a number to its rows."""

from dataclasses import dataclass
from datetime import date

from gateway.models import Turn
from ledger import clock
from ledger.access.authorise import Access
from ledger.access.models import Assistant
from reports import wording
from supervisors.outcomes import GROUPINGS, MEASURES, TURNS, group_label, vulnerability
from supervisors.tallies.sums import Sums
from supervisors.turn_counts import SLICES, UNLABELLED, Counts, Selection
from supervisors.views.pages import address

_OWN_LABELS = ("product", "channel", "model")
# A picker offers the labels of this many latest turns. Any other can be reached from Outcomes.
_RECENT = 5000


@dataclass(frozen=True)
class Picker:
    name: str
    label: str
    options: list[tuple[str, str]]
    chosen: str


@dataclass(frozen=True)
class Number:
    label: str
    count: int
    url: str


def today_of(access: Access) -> date:
    return clock.now().astimezone(access.firm.zone).date()


def pickers(access: Access, selection: Selection) -> list[Picker]:
    recent = set(access.all(Turn).order_by("-index").values_list(*_OWN_LABELS)[:_RECENT])
    known = {name: {row[at] or UNLABELLED for row in recent} for at, name in enumerate(_OWN_LABELS)}
    known["vulnerable"], known["topic"] = set(vulnerability.words), set(wording.topic.words)
    known["assistant"] = set(access.all(Assistant).values_list("slug", flat=True))
    found = []
    for name in SLICES:
        chosen = selection.labels.get(name, "")
        options = [(value, group_label(name, value.strip())) for value in known[name] | {chosen} if value]
        found.append(Picker(name, GROUPINGS[name], sorted(options, key=lambda pair: pair[1]), chosen))
    return found


def numbers(access: Access, selection: Selection, counts: Counts | Sums) -> dict[str, Number]:
    """Turns, then each measure that was counted."""
    return {
        name: Number(
            measure.label,
            getattr(counts, name),
            address("entries", access, **measure.query, **selection.query),
        )
        for name, measure in {"turns": TURNS, **MEASURES}.items()
        if hasattr(counts, name)
    }
