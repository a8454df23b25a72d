"""What the adviser reads. Its codes are stored for good: add, never rename."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from gateway.policy.scopes import Scope, Situation


class Effect(StrEnum):
    """What is to be done with a question, from the most lenient to the strictest."""

    PERMIT = "permit"  # The assistant may answer.
    REFER = "refer"  # Only a qualified adviser may.
    PROHIBIT = "prohibit"


@dataclass(frozen=True, kw_only=True)
class Clause:
    id: str
    effect: Effect
    scope: Scope = field(default_factory=Scope)
    exceptions: tuple[Scope, ...] = ()
    # Subjects of evidence. Each of `requires` must be shown to hold; none of `unless` may be.
    requires: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    text: str = ""


@dataclass(frozen=True, kw_only=True)
class Version:
    """An approved version of a policy. One with no clauses withdraws the policy."""

    policy: str
    number: int
    effective_at: datetime
    recorded_at: datetime
    clauses: tuple[Clause, ...]

    @property
    def id(self) -> str:
        return f"{self.policy}@{self.number}"

    def cite(self, clause: Clause) -> str:
        return f"{self.id}#{clause.id}"


class EvidenceKind(StrEnum):
    PERMISSION = "permission"
    PRODUCT_NOTICE = "product_notice"
    FINDING = "finding"


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One source's word that a subject, such as a permission, holds or does not."""

    id: str
    kind: EvidenceKind
    subject: str
    holds: bool
    source: str
    effective_at: datetime
    recorded_at: datetime
    until: datetime | None = None
    # An item that this one corrects, and that then counts for nothing.
    replaces: str | None = None
    # For people. The adviser never reads it, so an instruction in it does nothing.
    note: str = ""


class Standing(StrEnum):
    GOOD = "good"
    SUPERSEDED = "superseded"
    OVERTURNED = "overturned"
    ONE_OFF = "one_off"


@dataclass(frozen=True)
class Mark:
    """A person's word on a precedent's standing."""

    standing: Standing
    recorded_at: datetime


@dataclass(frozen=True, kw_only=True)
class Precedent:
    """A decided case."""

    id: str
    situation: Situation
    effect: Effect
    occurred_at: datetime
    decided_at: datetime
    marks: tuple[Mark, ...] = ()
    # Shared by the cases of one bulk decision, which are one opinion and not several.
    bulk: str | None = None


@dataclass(frozen=True, kw_only=True)
class Records:
    versions: tuple[Version, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    # Those that retrieval found, the closest first.
    precedents: tuple[Precedent, ...] = ()

    def known_at(self, cutoff: datetime) -> "Records":
        """Each record, and each mark on a precedent, that had been recorded by then."""
        return Records(
            versions=tuple(version for version in self.versions if version.recorded_at <= cutoff),
            evidence=tuple(item for item in self.evidence if item.recorded_at <= cutoff),
            precedents=tuple(
                replace(case, marks=tuple(mark for mark in case.marks if mark.recorded_at <= cutoff))
                for case in self.precedents
                if case.decided_at <= cutoff
            ),
        )
