"""The changes of model or prompt that refusals can be compared across."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from gateway.engine.certificates import digest
from ledger.access.authorise import Access
from ledger.access.models import Assistant
from ledger.lookups import parsed
from ledger.models import Entry
from ledger.proofs.leaves import Leaf
from supervisors.tallies.sums import Cut, sums_by

# A sender that puts a new label on every turn must not make the list endless.
_MOST = 50


@dataclass(frozen=True)
class Change:
    # Names it in an address.
    key: str
    assistant: Assistant
    at: datetime
    what: str
    # Which of the assistant's turns lie on each side.
    before: Cut
    after: Cut
    # The `assistant.configured` entry, unless only the turns' labels tell of it.
    index: int | None = None


def changes_in(access: Access, start: datetime, end: datetime) -> list[Change]:
    """Newest first."""
    assistants = list(access.all(Assistant))
    rows = access.all(Entry).filter(kind="assistant.configured").order_by("index")
    settings: dict[str, list[Leaf]] = defaultdict(list)
    for leaf in parsed(rows):
        settings[leaf.facts["assistant"]].append(leaf)
    labels: dict[str, list[tuple[datetime, str]]] = defaultdict(list)
    for (slug, model), sums in sums_by(access.firm, Cut(start, end), "assistant__slug", "model").items():
        if model and sums.earliest:
            labels[slug].append((sums.earliest, model))
    found = []
    for assistant in assistants:
        leaves = settings[assistant.slug]
        configured = {(old.facts["model"], new.facts["model"]) for old, new in pairwise(leaves)}
        found += [change for change in _configured(assistant, leaves) if start <= change.at < end]
        found += _labelled(assistant, sorted(labels[assistant.slug]), configured)
    return sorted(found, key=lambda change: change.at, reverse=True)[:_MOST]


def _configured(assistant: Assistant, leaves: list[Leaf]) -> Iterator[Change]:
    """Each side stops at the neighbouring change, so that it holds one model and one prompt."""
    steps = [
        (new.index, datetime.fromisoformat(new.time), what)
        for old, new in pairwise(leaves)
        if (what := _difference(old.facts["binding"], new.facts["binding"]))
    ]
    for place, (index, at, what) in enumerate(steps):
        before = Cut(steps[place - 1][1] if place else None, at)
        after = Cut(at, steps[place + 1][1] if place + 1 < len(steps) else None)
        yield Change(f"entry-{index}", assistant, at, what, before, after, index)


def _difference(old: dict[str, str], new: dict[str, str]) -> str:
    prompt = old["prompt"] != new["prompt"]
    if old["model"] == new["model"]:
        return "A new system prompt" if prompt else ""
    models = f"From {old['model'] or 'no model'} to {new['model'] or 'no model'}"
    return f"{models}, with a new system prompt" if prompt else models


def _labelled(
    assistant: Assistant, firsts: list[tuple[datetime, str]], configured: set[tuple[str, str]]
) -> Iterator[Change]:
    """Sides go by label and not by time, since a firm may run two models at once while it moves over."""
    for (_, old), (at, new) in pairwise(firsts):
        if (old, new) not in configured:
            key = f"label-{digest(f'{assistant.slug} {new}')[:12]}"
            before, after = Cut(labels={"model": old}), Cut(labels={"model": new})
            yield Change(key, assistant, at, f"From {old} to {new}, as reported", before, after)
