"""What the policies in force say of a situation.

Within a policy, the first clause that applies governs. Between policies, the strictest does. A clause that may
or may not apply leaves both ways open, and there is a ruling only if every way ends in the same effect.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from gateway.policy.evidence import Reading, read
from gateway.policy.records import Clause, Effect, Evidence, Records, Version
from gateway.policy.scopes import Situation

# None stands for "no clause applies".
_STRICTNESS = [None, *Effect].index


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
        found = (w for w in self.weighed if w.fit is Fit.APPLIES and w.clause.effect is self.effect)
        return next(found, None)


def in_force(versions: Sequence[Version], at: datetime) -> list[Version]:
    """Of each policy, the highest version that has taken effect: a backdated one displaces those before it."""
    begun = sorted((v for v in versions if v.effective_at <= at), key=lambda v: (v.policy, v.number))
    return list({version.policy: version for version in begun}.values())


def rule(situation: Situation, at: datetime, known: Records) -> Ruling:
    possible: set[Effect | None] = {None}
    weighed: list[Weighed] = []
    for version in in_force(known.versions, at):
        clauses = list(_walk(version, situation, at, known.evidence))
        effects: set[Effect | None] = {
            w.clause.effect for w in clauses if w.fit in (Fit.APPLIES, Fit.IN_DOUBT)
        }
        if not clauses or clauses[-1].fit is not Fit.APPLIES:
            effects.add(None)
        possible = {max(one, other, key=_STRICTNESS) for one in possible for other in effects}
        weighed += clauses
    return Ruling(frozenset(possible), tuple(weighed))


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
