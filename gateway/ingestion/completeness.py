"""Signs that a log lacks turns. A pure function of the leaves, so anyone who holds them can recompute it.

No ledger proves that a firm sent everything. These findings are what its own numbers and times give away.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from ledger.proofs.leaves import Leaf

KINDS = ("turn", "turn.failed", "assistant.configured")
SILENT_AFTER = timedelta(hours=24)
LATE_AFTER = timedelta(hours=24)
LISTED_GAPS = 20


@dataclass
class Sender:
    """One assistant's entries, added up. Times are as leaves write them."""

    # Its latest turn's arrival, or if it has had none, when it was set up.
    heard_at: str
    # By source: witnessed by the gateway, reported or imported.
    turns: dict[str, int] = field(default_factory=dict)
    numbered: int = 0
    # The sequence numbers seen, as [first, last] runs in order.
    runs: list[list[int]] = field(default_factory=list)
    late: int = 0
    worst_delay_s: int = 0
    # The latest late turn's entry.
    late_index: int | None = None


@dataclass(frozen=True)
class Finding:
    check: str
    assistant: str
    detail: str
    figures: dict[str, Any]


def add(senders: dict[str, Sender], leaves: Iterable[Leaf]) -> dict[str, Sender]:
    """Adding a log in pieces gives the same as adding it whole. `senders` is changed and returned."""
    for leaf in leaves:
        if leaf.kind in KINDS:
            # Verification reports a leaf that has been tampered with, and the rest must still be added up.
            with suppress(KeyError, TypeError, ValueError):
                _add_leaf(senders, leaf)
    for sender in senders.values():
        sender.runs = _merged(sender.runs)
    return senders


def _add_leaf(senders: dict[str, Sender], leaf: Leaf) -> None:
    slug, arrived_at = leaf.facts["assistant"], datetime.fromisoformat(leaf.time)
    if not (isinstance(slug, str) and slug.isprintable() and arrived_at.tzinfo):
        raise ValueError
    sender = senders.get(slug) or senders.setdefault(slug, Sender(leaf.time))
    if leaf.kind != "assistant.configured":
        sender.heard_at = leaf.time
    if leaf.kind == "turn":
        _add_turn(sender, leaf, arrived_at)


def _add_turn(sender: Sender, leaf: Leaf, arrived_at: datetime) -> None:
    facts = leaf.facts
    sender.turns[facts["source"]] = sender.turns.get(facts["source"], 0) + 1
    if type(number := facts.get("sequence")) is int:
        sender.numbered += 1
        if sender.runs and sender.runs[-1][1] == number - 1:
            sender.runs[-1][1] = number
        else:
            sender.runs.append([number, number])
    delay = arrived_at - datetime.fromisoformat(facts["occurred_at"])
    if delay > LATE_AFTER:
        sender.late, sender.late_index = sender.late + 1, leaf.index
        sender.worst_delay_s = max(sender.worst_delay_s, int(delay.total_seconds()))


def _merged(runs: list[list[int]]) -> list[list[int]]:
    merged: list[list[int]] = []
    for run in sorted(runs):
        if merged and run[0] <= merged[-1][1] + 1:
            merged[-1][1] = max(merged[-1][1], run[1])
        else:
            merged.append(run)
    return merged


def findings(senders: dict[str, Sender], now: datetime) -> list[Finding]:
    return [
        Finding(check, slug, detail, figures)
        for slug, sender in sorted(senders.items())
        for check, detail, figures in (*_of_sequence(sender), *_of_times(sender, now))
    ]


_Found = Iterator[tuple[str, str, dict[str, Any]]]


def _of_sequence(sender: Sender) -> _Found:
    """A sender may start from any number, and the end of its sequence cannot be known."""
    runs = sender.runs
    if not runs:
        return
    seen = sum(last - first + 1 for first, last in runs)
    if missing := runs[-1][1] - runs[0][0] + 1 - seen:
        gaps = [[before[1] + 1, after[0] - 1] for before, after in pairwise(runs[: LISTED_GAPS + 1])]
        listed = ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in gaps[:5])
        more = f", and {_count(len(runs) - 6, 'more gap')}" if len(runs) > 6 else ""
        detail = f"{_count(missing, 'numbered turn')} never arrived: {listed}{more}."
        yield "sequence_gap", detail, {"missing": missing, "gap_count": len(runs) - 1, "gaps": gaps}
    if repeats := sender.numbered - seen:
        detail = f"{_count(repeats, 'turn')} reused a sequence number, which can hide a gap."
        yield "sequence_reused", detail, {"turns": repeats}


def _of_times(sender: Sender, now: datetime) -> _Found:
    if (quiet := now - datetime.fromisoformat(sender.heard_at)) > SILENT_AFTER:
        since = "" if sender.turns else ", since it was set up"
        yield "silent", f"No turn has arrived for {_span(quiet)}{since}.", {"since": sender.heard_at}
    if sender.late:
        detail = (
            f"{_count(sender.late, 'turn')} arrived over {_span(LATE_AFTER)} late, "
            f"by as much as {_span(timedelta(seconds=sender.worst_delay_s))}."
        )
        figures = {"turns": sender.late, "worst_delay_s": sender.worst_delay_s, "index": sender.late_index}
        yield "late", detail, figures


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _span(time: timedelta) -> str:
    return _count(time.days, "day") if time.days > 2 else _count(time // timedelta(hours=1), "hour")
