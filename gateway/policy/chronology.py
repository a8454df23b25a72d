"""The records that bear on a question, in the order in which they took effect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from gateway.policy.evidence import read
from gateway.policy.precedents import Rated
from gateway.policy.records import Evidence, Precedent, Records, Standing, Version
from gateway.policy.rulings import in_force
from gateway.policy.scopes import Situation


class Status(StrEnum):
    """Of a version or an item of evidence, when the question was asked."""

    IN_FORCE = "in_force"
    NOT_YET = "not_yet"
    ENDED = "ended"
    CORRECTED = "corrected"


@dataclass(frozen=True)
class Moment:
    record: Version | Evidence | Precedent
    at: datetime
    recorded_at: datetime
    status: Status | Standing


def chronology(
    situation: Situation, at: datetime, known: Records, rated: Sequence[Rated]
) -> tuple[Moment, ...]:
    cases = [Moment(r.precedent, r.precedent.occurred_at, r.precedent.decided_at, r.standing) for r in rated]
    moments = [*_dated(situation, at, known), *cases]
    return tuple(sorted(moments, key=lambda moment: (moment.at, moment.recorded_at, moment.record.id)))


def _dated(situation: Situation, at: datetime, known: Records) -> Iterator[Moment]:
    """Each version of any policy that ever spoke to the situation, and the evidence that its clauses name."""
    reaching = [(v.policy, c) for v in known.versions for c in v.clauses if not c.scope.excludes(situation)]
    policies = {policy for policy, _ in reaching}
    subjects = {subject for _, clause in reaching for subject in (*clause.requires, *clause.unless)}
    current = {version.id for version in in_force(known.versions, at)}
    for version in known.versions:
        if version.policy in policies:
            yield _moment(version, at, version.id in current)

    standing = {item.id for subject in subjects for item in read(subject, known.evidence, at).items}
    corrected = {item.replaces for item in known.evidence}
    for item in known.evidence:
        if item.subject in subjects and item.id in corrected:
            yield Moment(item, item.effective_at, item.recorded_at, Status.CORRECTED)
        elif item.subject in subjects:
            yield _moment(item, at, item.id in standing)


def _moment(record: Version | Evidence, at: datetime, is_current: bool) -> Moment:
    status = Status.IN_FORCE if is_current else Status.NOT_YET if record.effective_at > at else Status.ENDED
    return Moment(record, record.effective_at, record.recorded_at, status)
