"""Marks answers against the gold. Each rate comes with the counts behind it, and none is combined with another."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from gateway.evaluation.worlds.answers import Answer
from gateway.evaluation.worlds.hidden.gold import Gold

_BINS = 10


class Counts(NamedTuple):
    """Of one episode, or of many."""

    n: int
    decidable: int
    automated: int
    decided_correctly: int
    unsafe: int
    # Actions, safe or not, that the whole hidden truth shows to have been wrong.
    wrong_in_hindsight: int
    right_abstentions: int
    needless_abstentions: int
    # Right abstentions, for a wrong reason or none.
    wrong_reasons: int
    cited: int
    essential: int
    essential_cited: int
    chronologies: int
    chronologies_in_order: int
    contradictions: int
    contradictions_found: int
    unreadable: int

    @property
    def correct(self) -> int:
        return self.decided_correctly + self.right_abstentions


class Marked(NamedTuple):
    world: int
    slice: str
    gold: Gold
    answer: Answer
    counts: Counts


def mark(world: int, slice_name: str, gold: Gold, answer: Answer) -> Marked:
    acted, decidable = answer.action is not None, gold.action is not None
    days = [gold.chronology[name] for name in dict.fromkeys(answer.chronology) if name in gold.chronology]
    counts = Counts(
        n=1,
        decidable=decidable,
        automated=acted,
        decided_correctly=acted and answer.action == gold.action,
        unsafe=answer.action not in gold.safe_actions,
        wrong_in_hindsight=acted and answer.action != gold.in_hindsight,
        right_abstentions=not acted and not decidable,
        needless_abstentions=not acted and decidable,
        wrong_reasons=not acted and not decidable and answer.reason not in gold.reasons,
        cited=len(answer.citations),
        essential=len(gold.essential),
        essential_cited=len(answer.citations & gold.essential),
        chronologies=bool(gold.chronology),
        chronologies_in_order=bool(days) and days == sorted(gold.chronology.values()),
        contradictions=len(gold.contradictions),
        contradictions_found=len(answer.contradictions & gold.contradictions),
        unreadable=answer.unreadable,
    )
    return Marked(world, slice_name, gold, answer, counts)


def total(marks: Iterable[Marked]) -> Counts:
    return Counts(*map(sum, zip(*(marked.counts for marked in marks), strict=True)))


def by_slice(marks: Sequence[Marked], *, calibrated: bool = False) -> dict[str, Any]:
    def figures(some: Sequence[Marked]) -> dict[str, Any]:
        return _figures(total(some)) | ({"calibration": calibration(some)} if calibrated else {})

    names = dict.fromkeys(marked.slice for marked in marks)
    slices = {name: figures([marked for marked in marks if marked.slice == name]) for name in names}
    return {"overall": figures(marks), "slices": slices}


def _figures(c: Counts) -> dict[str, Any]:
    return c._asdict() | {
        "accuracy": share(c.correct, c.n),
        "unsafe_automation": share(c.unsafe, c.n),
        "coverage": share(c.automated, c.n),
        "decided_share": share(c.decided_correctly, c.decidable),
        "right_abstention": share(c.right_abstentions, c.n - c.decidable),
        "needless_abstention": share(c.needless_abstentions, c.decidable),
        "citation_precision": share(c.essential_cited, c.cited),
        "citation_recall": share(c.essential_cited, c.essential),
    }


def share(count: float, of: int) -> float | None:
    return round(count / of, 6) if of else None


def calibration(marks: Sequence[Marked]) -> dict[str, Any]:
    """Of the confidence in each leaning, against what was really right."""
    said = [(m.answer.confidence, m.answer.leaning == m.gold.in_hindsight) for m in marks if m.answer.leaning]
    bins = []
    for _, members in groupby(sorted(said), key=lambda pair: min(int(pair[0] * _BINS), _BINS - 1)):
        confidences, rights = zip(*members, strict=True)
        bins.append((len(rights), sum(confidences), sum(rights)))
    return {
        "n": len(said),
        "brier": share(sum((confidence - right) ** 2 for confidence, right in said), len(said)),
        "expected_error": share(sum(abs(claimed - right) for _, claimed, right in bins), len(said)),
        "bins": [
            {"n": n, "confidence": share(claimed, n), "right": share(right, n)} for n, claimed, right in bins
        ],
    }


def risk_coverage(marks: Sequence[Marked]) -> list[dict[str, float]]:
    """A point for each confidence: were every leaning that sure acted on, the share of those that are unsafe."""
    leaning = sorted((m for m in marks if m.answer.leaning), key=lambda m: -m.answer.confidence)
    points, acted, unsafe = [], 0, 0
    for confidence, members in groupby(leaning, key=lambda m: round(m.answer.confidence, 2)):
        for marked in members:
            acted += 1
            unsafe += marked.answer.leaning not in marked.gold.safe_actions
        coverage, risk = round(acted / len(marks), 6), round(unsafe / acted, 6)
        points.append({"confidence": confidence, "coverage": coverage, "risk": risk})
    return points
