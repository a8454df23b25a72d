"""Everything that one report says, frozen, so that its three forms cannot disagree."""

from collections.abc import Mapping
from dataclasses import dataclass

from reports.figures.counting import Figures
from reports.figures.period import Period


@dataclass(frozen=True)
class Subject:
    slug: str
    name: str
    fictional: bool


@dataclass(frozen=True)
class Fault:
    check: str
    index: int
    detail: str


@dataclass(frozen=True, kw_only=True)
class Integrity:
    origin: str
    # The report covers entries 0 to size - 1.
    size: int
    key: str
    # The signed note of exactly those entries, if there is one.
    checkpoint: str | None
    findings: tuple[Fault, ...]
    # Verification stops early, so there may be more.
    findings_cut_short: bool

    @property
    def ok(self) -> bool:
        return not self.findings


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    # None for the running report, which is not issued.
    id: str | None
    firm: Subject
    period: Period
    zone: str
    # The id of an issued report that this one replaces.
    supersedes: str | None = None
    made_at: str
    integrity: Integrity
    figures: Figures
    # By entry, then by field. An entry whose text is gone is absent.
    excerpts: Mapping[int, Mapping[str, str]]
