"""What earlier decisions are worth now, and the clause that they suggest where there is none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from gateway.policy.records import Clause, Precedent, Records, Standing
from gateway.policy.rulings import rule
from gateway.policy.scopes import DIMENSIONS, Scope, Situation

# A draft takes this many separate decisions, and this many for each one against.
MIN_DECISIONS = 3
MIN_ODDS = 3


@dataclass(frozen=True)
class Rated:
    precedent: Precedent
    standing: Standing
    # It went against the policy of its own day. Whatever its standing, it supports nothing.
    against_policy: bool

    @property
    def is_sound(self) -> bool:
        return self.standing is Standing.GOOD and not self.against_policy


@dataclass(frozen=True)
class DraftClause:
    clause: Clause
    supporting: tuple[Precedent, ...]
    opposing: tuple[Precedent, ...]


def bears_on(precedent: Precedent, situation: Situation) -> bool:
    """It differs in nothing that is known of both."""
    return all(precedent.situation.get(name, label) == label for name, label in situation.items())


def rate(precedent: Precedent, at: datetime, known: Records) -> Rated:
    """Its standing for a question asked at `at`. A change in what policy says of it supersedes it, unasked."""
    then = rule(precedent.situation, precedent.occurred_at, known)
    marks = sorted(precedent.marks, key=lambda mark: mark.recorded_at)
    standing = marks[-1].standing if marks else Standing.GOOD
    if standing is Standing.GOOD:
        now = rule(precedent.situation, at, known)
        if now.possible != then.possible and now.effect is not precedent.effect:
            standing = Standing.SUPERSEDED
    return Rated(precedent, standing, then.possible.isdisjoint({None, precedent.effect}))


def draft_from(rated: Sequence[Rated], situation: Situation) -> DraftClause | None:
    """No wider than the cases behind it: its scope holds only labels that they had."""
    sound = [found.precedent for found in rated if found.is_sound]
    votes = Counter(effect for _, effect in {(case.bulk or case.id, case.effect) for case in sound})
    if not votes:
        return None
    [(effect, count)] = votes.most_common(1)
    if count < max(MIN_DECISIONS, MIN_ODDS * (votes.total() - count)):
        return None
    supporting = tuple(case for case in sound if case.effect is effect)
    labels = {
        name: frozenset(case.situation[name] for case in supporting)
        for name in DIMENSIONS
        if all(name in case.situation for case in supporting)
    }
    clause = Clause(id=f"{situation.get('topic', 'any')}-{effect}", effect=effect, scope=Scope(labels))
    return DraftClause(clause, supporting, tuple(case for case in sound if case.effect is not effect))
