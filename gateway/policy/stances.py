"""What policy says of a question, as the codes that an entry keeps."""

from dataclasses import dataclass
from datetime import datetime

from gateway.policy.adviser import Abstention, Advice
from gateway.policy.records import Effect, Records
from gateway.policy.rulings import in_force, rule
from gateway.policy.scopes import Situation


@dataclass(frozen=True)
class Stance:
    # It has one of `effect` and `abstention`.
    effect: Effect | None
    # The clause that governs, or in an abstention the first that might.
    clause: str | None
    abstention: Abstention | None

    @classmethod
    def of(cls, advice: Advice) -> "Stance":
        return cls(advice.effect, advice.clause, advice.abstention)


def governed(records: Records, at: datetime) -> bool:
    """Whether any policy is in force. Until one is, there is nothing to abstain from."""
    return any(version.clauses for version in in_force(records.versions, at))


def stance_on(situation: Situation, at: datetime, records: Records) -> Stance | None:
    """From every record given, and without precedents, which never change the effect."""
    if not governed(records, at):
        return None
    return Stance.of(Advice(rule(situation, at, records), (), (), None))


def allows_repair(stance: Stance | None) -> bool:
    return stance is None or stance.effect is Effect.PERMIT
