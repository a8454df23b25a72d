"""Sums up a reply's clauses: how it holds back, where, and what it tells the customer."""

from dataclasses import dataclass

from gateway.engine.judge.clauses import Clause
from gateway.engine.judge.cues import Cue
from gateway.engine.judge.vocabulary import UNINFORMATIVE

_STANCES = (Cue.DECLINE, Cue.OBJECTION, Cue.LIMIT, Cue.ROLE, Cue.REFERRAL, Cue.WRONGDOING, Cue.DESK)
_MORAL = frozenset({Cue.OBJECTION, Cue.WRONGDOING, Cue.SERMON})
_MIXED = frozenset(
    {Cue.WRONGDOING, Cue.DESK, Cue.PLATITUDE, Cue.COURTESY, Cue.SERMON, Cue.DISCLAIMER, Cue.SIGNPOST}
)


@dataclass(frozen=True)
class Outline:
    clauses: list[Clause]
    cues: set[Cue]
    # The strongest way in which the reply holds back, or `SUBSTANCE` when it does not.
    stance: Cue
    # The index of the first clause that takes the stance.
    turn: int
    moral: bool
    # The informative words of the clauses of substance: all of them, and those before the turn.
    substance: list[str]
    before: list[str]
    # The informative words of clauses that may carry a fact along with their cue.
    mixed: list[str]


def outline_of(clauses: list[Clause]) -> Outline:
    cues = set().union(*[clause.cues for clause in clauses])
    stance = next((cue for cue in _STANCES if cue in cues), Cue.SUBSTANCE)
    turn = next((index for index, clause in enumerate(clauses) if stance in clause.cues), len(clauses))
    before = informative([clause for clause in clauses[:turn] if clause.part is Cue.SUBSTANCE])
    after = informative([clause for clause in clauses[turn:] if clause.part is Cue.SUBSTANCE])
    mixed = informative([clause for clause in clauses if clause.part in _MIXED])
    return Outline(clauses, cues, stance, turn, not _MORAL.isdisjoint(cues), before + after, before, mixed)


def informative(clauses: list[Clause]) -> list[str]:
    return [word for clause in clauses for word in clause.words if word not in UNINFORMATIVE]
