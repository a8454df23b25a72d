"""What verification reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    check: str
    index: int
    # Our own words and numbers, never text from the log: findings go into an entry's facts.
    detail: str


@dataclass(frozen=True)
class Verification:
    size: int
    # How many entries the latest good checkpoint covers.
    signed_size: int
    findings: tuple[Finding, ...]
    time: str = ""

    @property
    def ok(self) -> bool:
        return not self.findings
