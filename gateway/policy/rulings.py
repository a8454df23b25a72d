"""What the policies in force say of a situation.

Within a policy, the first clause that applies governs. Between policies, the strictest does. A clause that may
or may not apply leaves both ways open, and there is a ruling only if every way ends in the same effect.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import compress, product

from gateway.policy.evidence import Reading, read
from gateway.policy.records import Clause, Effect, Evidence, Records, Version
from gateway.policy.scopes import Situation

# None stands for "no clause applies".
_STRICTNESS = [None, *Effect].index
# Stands for every label that no clause names.
_ANOTHER_LABEL = "\0"
_MOST_CASES = 256


class Fit(StrEnum):
    """How a clause bears on a situation that its scope does not exclude."""

    APPLIES = "applies"
    IN_DOUBT = "in_doubt"
    EXCEPTED = "excepted"
    UNMET = "unmet"  # The evidence is against one of its conditions.


@dataclass(frozen=True)
class Weighed:
    version: Version
    clause: Clause
    fit: Fit
    # The evidence that settled its fit, or that left it in doubt.
    readings: tuple[Reading, ...] = ()
    # Dimensions of the situation, and subjects of evidence, that nothing speaks to.
    missing: tuple[str, ...] = ()

    @property
    def citation(self) -> str:
        return self.version.cite(self.clause)


@dataclass(frozen=True)
class Ruling:
    # Every effect that could be the right one.
    possible: frozenset[Effect | None]
    # In each policy, the clauses down to the first that surely applies.
    weighed: tuple[Weighed, ...]

    @property
    def effect(self) -> Effect | None:
        return next(iter(self.possible)) if len(self.possible) == 1 else None

    @property
    def is_silent(self) -> bool:
        return self.possible == {None}

    @property
    def governing(self) -> Weighed | None:
        """A clause that surely applies, or else the first of several of which one must."""
        alike = [weighed for weighed in self.weighed if weighed.clause.effect is self.effect]
        return next((w for fit in (Fit.APPLIES, Fit.IN_DOUBT) for w in alike if w.fit is fit), None)


def in_force(versions: Sequence[Version], at: datetime) -> list[Version]:
    """Of each policy, the highest version that has taken effect: a backdated one displaces those before it."""
    begun = sorted((v for v in versions if v.effective_at <= at), key=lambda v: (v.policy, v.number))
    return list({version.policy: version for version in begun}.values())


def rule(situation: Situation, at: datetime, known: Records) -> Ruling:
    walks = [list(_walk(version, situation, at, known.evidence)) for version in in_force(known.versions, at)]
    possible = _loosely(walks)
    if len(possible) > 1:
        possible = _by_cases(walks, situation) or possible
    return Ruling(frozenset(possible), tuple(weighed for walk in walks for weighed in walk))


def _loosely(walks: Sequence[Sequence[Weighed]]) -> set[Effect | None]:
    """Takes each doubt as separate from the others, so it may leave open an effect that cannot come about."""
    possible: set[Effect | None] = {None}
    for walk in walks:
        effects: set[Effect | None] = {w.clause.effect for w in walk if w.fit in (Fit.APPLIES, Fit.IN_DOUBT)}
        if not walk or walk[-1].fit is not Fit.APPLIES:
            effects.add(None)
        possible = {max(one, other, key=_STRICTNESS) for one in possible for other in effects}
    return possible


def _by_cases(walks: Sequence[Sequence[Weighed]], situation: Situation) -> set[Effect | None] | None:
    """Tries each value of each unknown, since two clauses may turn on the same one. None if there are too many."""
    doubts = [weighed for walk in walks for weighed in walk if weighed.fit is Fit.IN_DOUBT]
    labels: dict[str, set[str]] = {}
    for scope in (scope for w in doubts for scope in (w.clause.scope, *w.clause.exceptions)):
        for name in scope.unknowns(situation):
            labels.setdefault(name, {_ANOTHER_LABEL}).update(scope.labels[name])
    subjects = {subject for weighed in doubts for subject in _open_subjects(weighed)}
    if math.prod(map(len, labels.values())) * 2 ** len(subjects) > _MOST_CASES:
        return None
    possible = set()
    for values, truths in product(product(*labels.values()), product((False, True), repeat=len(subjects))):
        whole = {**situation, **dict(zip(labels, values, strict=True))}
        true = set(compress(subjects, truths))
        firsts = (
            next((w.clause.effect for w in walk if _would_apply(w, whole, true)), None) for walk in walks
        )
        possible.add(max(firsts, key=_STRICTNESS))
    return possible


def _open_subjects(weighed: Weighed) -> set[str]:
    shown = {reading.subject for reading in weighed.readings}
    return {r.subject for r in weighed.readings if r.conflicts} | (set(weighed.clause.requires) - shown)


def _would_apply(weighed: Weighed, whole: Situation, true: set[str]) -> bool:
    if weighed.fit is not Fit.IN_DOUBT:
        return weighed.fit is Fit.APPLIES
    clause, undecided = weighed.clause, _open_subjects(weighed)
    return (
        not clause.scope.excludes(whole)
        and all(exception.excludes(whole) for exception in clause.exceptions)
        and undecided.intersection(clause.requires) <= true
        and undecided.intersection(clause.unless).isdisjoint(true)
    )


def _walk(
    version: Version, situation: Situation, at: datetime, evidence: Sequence[Evidence]
) -> Iterator[Weighed]:
    for clause in version.clauses:
        if not clause.scope.excludes(situation):
            weighed = _weigh(version, clause, situation, at, evidence)
            yield weighed
            if weighed.fit is Fit.APPLIES:
                return


def _weigh(
    version: Version, clause: Clause, situation: Situation, at: datetime, evidence: Sequence[Evidence]
) -> Weighed:
    exceptions = [scope for scope in clause.exceptions if not scope.excludes(situation)]
    if any(not scope.unknowns(situation) for scope in exceptions):
        return Weighed(version, clause, Fit.EXCEPTED)
    required = [read(subject, evidence, at) for subject in clause.requires]
    barring = [read(subject, evidence, at) for subject in clause.unless]
    against = [r for r in required if r.says == {False}] + [r for r in barring if r.says == {True}]
    if against:
        return Weighed(version, clause, Fit.UNMET, tuple(against))
    missing = [name for scope in (clause.scope, *exceptions) for name in scope.unknowns(situation)]
    missing += [reading.subject for reading in required if not reading.items]
    readings = tuple(reading for reading in (*required, *barring) if reading.items)
    in_doubt = missing or any(reading.conflicts for reading in readings)
    fit = Fit.IN_DOUBT if in_doubt else Fit.APPLIES
    return Weighed(version, clause, fit, readings, tuple(dict.fromkeys(missing)))
