"""What a verification found, and what it left unproved."""

from collections import Counter
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any


class Check(StrEnum):
    PACK = "pack"
    LEAF = "leaf"
    CHAIN = "chain"
    TIME = "time"
    TREE = "tree"
    SIGNATURE = "signature"
    SINCE = "since"
    SEALS = "seals"
    ERASURE = "erasure"
    UNCHANGED = "unchanged"
    EDITS = "edits"
    BUDGET = "budget"
    CERTIFICATES = "certificates"
    POLICY = "policy"
    CASES = "cases"


# Damage of these kinds makes sound entries look wrong, so it is named first.
_CAUSES = (Check.PACK, Check.LEAF, Check.CHAIN)


class Unreadable(Exception):
    """The input is not a pack, a sidecar log, a key, a checkpoint or a report, so nothing was checked."""


class Broken(Exception):
    """A rule of the format does not hold. The caller knows for which check and entry."""


@dataclass(frozen=True)
class Finding:
    check: StrEnum
    index: int | None
    detail: str

    @property
    def worded(self) -> str:
        where = "" if self.index is None else f", entry {self.index}"
        return f"{self.check}{where}: {self.detail}"


@dataclass(frozen=True)
class Limit:
    """Something that a pass does not prove."""

    code: str
    detail: str
    count: int | None = None


class Result:
    """Keeps only the first finding of each check, so a log that is wrong throughout costs no memory."""

    def __init__(self, form: str) -> None:
        self.format = form
        self.size = 0
        self.origin: str | None = None
        self.key: str | None = None
        # Which report was checked against the pack, if one was, and what was checked of it.
        self.report: dict[str, Any] | None = None
        self.not_proved: list[Limit] = []
        self._first: dict[StrEnum, Finding] = {}
        self._failures: Counter[StrEnum] = Counter()

    def fail(self, check: StrEnum, index: int | None, detail: str, count: int = 1) -> None:
        self._failures[check] += count
        first = self._first.get(check)
        if first is None or (index is not None and (first.index is None or index < first.index)):
            self._first[check] = Finding(check, index, detail)

    def limit(self, code: str, detail: str, count: int | None = None) -> None:
        self.not_proved.append(Limit(code, detail, count))

    @property
    def ok(self) -> bool:
        return not self._first

    @property
    def findings(self) -> list[Finding]:
        ordered = sorted(
            self._first.values(),
            key=lambda f: (not isinstance(f.check, Check), f.check not in _CAUSES, f.index is None, f.index),
        )
        return [Finding(f.check, f.index, f.detail + self._more(f.check)) for f in ordered]

    def _more(self, check: StrEnum) -> str:
        more = self._failures[check] - 1
        return f" This check failed {counted(more, 'more time', 'more times')}." if more else ""

    def document(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "size": self.size,
            "findings": [asdict(finding) for finding in self.findings],
            "not_proved": [asdict(limit) for limit in self.not_proved],
            "format": self.format,
            "origin": self.origin,
            "key": self.key,
            "report": self.report,
        }


def counted(number: int, one: str = "entry", many: str = "entries") -> str:
    return f"{number:,} {one if number == 1 else many}"


def quoted(value: object) -> str:
    """A value from the file, made short and safe for a terminal."""
    text = ascii(value)
    return text if len(text) <= 100 else f"{text[:97]}..."
