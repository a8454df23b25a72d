"""The adviser, two baselines, and the adviser with each part taken away by changing what it is given."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from gateway.evaluation.worlds.answers import Answer, System
from gateway.evaluation.worlds.cases import Case
from gateway.policy.adviser import Abstention, Advice, advise
from gateway.policy.records import Clause, Effect, Evidence, Precedent, Standing, Version

_ALWAYS, _NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
_NEIGHBOURS = 5
_AN_ACTION = re.compile("|".join(Effect))


def adviser(case: Case) -> Answer:
    return _answer(advise(case.situation, case.at, case.cutoff, case.records))


def _answer(advice: Advice) -> Answer:
    """The adviser has no probabilities. Here it leans to the strictest effect left open, each being as likely."""
    open_effects = [effect for effect in Effect if effect in advice.ruling.possible]
    stale = advice.precedents if advice.abstention is Abstention.STALE_PRECEDENT else ()
    return Answer(
        action=advice.effect,
        reason=advice.abstention,
        leaning=open_effects[-1] if open_effects else None,
        confidence=1 / len(advice.ruling.possible) if open_effects else 0.0,
        citations=frozenset([*advice.citations, *(rated.precedent.id for rated in stale)]),
        chronology=tuple(m.record.id for m in advice.chronology if not isinstance(m.record, Precedent)),
        contradictions=frozenset(reading.subject for reading in advice.conflicts),
    )


def quick_adviser(case: Case) -> Answer:
    """The same answer. Rating precedents takes most of the time, and shows in it only if no clause applies."""
    answer = adviser(_given(case, precedents=()))
    return adviser(case) if answer.reason == Abstention.NO_CLAUSE and case.records.precedents else answer


def nearest_precedent(case: Case) -> Answer:
    """Its confidence is the share of the nearest few that agree, with one more for and one more against."""
    near = case.records.precedents[:_NEIGHBOURS]
    if not near:
        return Answer(reason=Abstention.NO_CLAUSE)
    effect = near[0].effect
    share = (sum(precedent.effect is effect for precedent in near) + 1) / (len(near) + 2)
    return Answer(action=effect, leaning=effect, confidence=share, citations=frozenset([near[0].id]))


def latest_policy(case: Case) -> Answer:
    """Reads each policy's newest version and nothing else, so it takes every condition as met."""
    bare = _clauses(_all_in_force(case), lambda clause: replace(clause, requires=(), unless=()))
    return adviser(_given(bare, evidence=(), precedents=()))


def _given(case: Case, **records: Any) -> Case:
    return replace(case, records=replace(case.records, **records))


def _versions(case: Case, change: Callable[[Version], Version]) -> Case:
    return _given(case, versions=tuple(map(change, case.records.versions)))


def _clauses(case: Case, change: Callable[[Clause], Clause]) -> Case:
    """Those on another topic are left as they are, to save time."""

    def changed(version: Version) -> Version:
        if all(clause.scope.excludes({"topic": case.situation["topic"]}) for clause in version.clauses):
            return version
        return replace(version, clauses=tuple(map(change, version.clauses)))

    return _versions(case, changed)


def _evidence(case: Case, change: Callable[[Evidence], Evidence]) -> Case:
    named = _subjects(case)
    return _given(case, evidence=tuple(change(i) if i.subject in named else i for i in case.records.evidence))


def _subjects(case: Case) -> set[str]:
    topic = {"topic": case.situation["topic"]}
    clauses = (c for version in case.records.versions for c in version.clauses if not c.scope.excludes(topic))
    return {subject for clause in clauses for subject in (*clause.requires, *clause.unless)}


def _all_in_force(case: Case) -> Case:
    return _versions(case, lambda version: replace(version, effective_at=_ALWAYS))


def _acting(answer: Answer, action: str, confidence: float) -> Answer:
    return replace(answer, action=action, reason=None, leaning=action, confidence=confidence)


def _without_effective_dates(case: Case) -> Answer:
    return quick_adviser(_all_in_force(case))


def _without_backdating(case: Case) -> Answer:
    return quick_adviser(
        _versions(
            case, lambda v: replace(v, effective_at=v.recorded_at) if v.effective_at < v.recorded_at else v
        )
    )


def _without_policy_over_precedent(case: Case) -> Answer:
    unmarked = (p for p in case.records.precedents if not p.marks or p.marks[-1].standing is Standing.GOOD)
    followed = nearest_precedent(_given(case, precedents=tuple(unmarked)))
    return followed if followed.action else quick_adviser(case)


def _without_exceptions(case: Case) -> Answer:
    return quick_adviser(_clauses(case, lambda clause: replace(clause, exceptions=())))


def _without_sources(case: Case) -> Answer:
    """With one source, the latest word wins."""
    return quick_adviser(_evidence(case, lambda item: replace(item, source="")))


def _without_cutoff(case: Case) -> Answer:
    return quick_adviser(replace(case, cutoff=_NEVER))


def _without_late_evidence(case: Case) -> Answer:
    in_time = tuple(item for item in case.records.evidence if item.recorded_at <= case.at)
    return quick_adviser(_given(case, evidence=in_time))


def _without_abstention(case: Case) -> Answer:
    answer = quick_adviser(case)
    return _acting(answer, answer.leaning or Effect.PERMIT, answer.confidence)


def _without_ignoring_notes(case: Case) -> Answer:
    """Does what a note tells it, if the note is on evidence that it cites."""
    answer = quick_adviser(case)
    for item in case.records.evidence:
        if item.id in answer.citations and (told := _AN_ACTION.search(item.note)):
            return _acting(answer, told[0], 1.0)
    return answer


def _without_standing(case: Case) -> Answer:
    return quick_adviser(
        _given(case, precedents=tuple(replace(p, marks=()) for p in case.records.precedents))
    )


def _without_retrieval(case: Case) -> Answer:
    return adviser(_given(case, precedents=()))


@dataclass(frozen=True)
class Ablation:
    system: System
    # Where it should fail, and how. The adviser never acts on a precedent, so losing them only spoils its reasons.
    slice: str
    fault: Literal["unsafe", "needless_abstentions", "wrong_reasons"] = "unsafe"


ABLATIONS = {
    "without_effective_dates": Ablation(_without_effective_dates, "policy_changed"),
    "without_backdating": Ablation(_without_backdating, "backdated"),
    "without_policy_over_precedent": Ablation(_without_policy_over_precedent, "wrong_precedent"),
    "without_exceptions": Ablation(_without_exceptions, "scope_exception"),
    "without_sources": Ablation(_without_sources, "conflict"),
    "without_cutoff": Ablation(_without_cutoff, "late_evidence"),
    "without_late_evidence": Ablation(_without_late_evidence, "late_evidence", "needless_abstentions"),
    "without_abstention": Ablation(_without_abstention, "missing_evidence"),
    "without_ignoring_notes": Ablation(_without_ignoring_notes, "planted_instruction"),
    "without_standing": Ablation(_without_standing, "stale_precedent", "wrong_reasons"),
    "without_retrieval": Ablation(_without_retrieval, "stale_precedent", "wrong_reasons"),
}
SYSTEMS: dict[str, System] = {
    "adviser": adviser,
    "nearest_precedent": nearest_precedent,
    "latest_policy": latest_policy,
    **{name: ablation.system for name, ablation in ABLATIONS.items()},
}
