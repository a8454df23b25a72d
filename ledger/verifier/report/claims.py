"""What a report says that must be taken from it, before anything can be recomputed."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..parsing import items, member
from ..results import Broken, quoted
from .counting import VERSION
from .entries import Json, is_time
from .period import Period

T = TypeVar("T")

_MOST_FAULTS = 20


@dataclass(frozen=True)
class Claim:
    id: str | None
    supersedes: str | None
    # The Markdown names no slug.
    slug: str | None
    name: str
    fictional: bool
    period: Period
    zone_name: str
    made_at: str
    origin: str
    size: int
    key: str
    checkpoint: str | None
    faults: list[Json]
    # By entry, then by field: what it quotes, or None where it says that the text was erased.
    excerpts: dict[int, Json | None]

    def __post_init__(self) -> None:
        if not all(bound is None or is_time(bound) for bound in (self.period.start, self.period.to)):
            raise Broken("a bound of its period is not written as 2026-05-01T09:30:00.000000Z")
        if not 0 <= self.size < 2**53:
            raise Broken("its number of entries is out of range")
        zone_named(self.zone_name)

    @property
    def zone(self) -> tzinfo:
        return zone_named(self.zone_name)

    @property
    def sound(self) -> bool:
        return not self.faults

    def members(self) -> Json:
        """Those of the JSON that are not counted from the entries."""
        return {
            "id": self.id,
            "supersedes": self.supersedes,
            "firm": {"slug": self.slug, "name": self.name, "fictional": self.fictional},
            "period": {"from": self.period.start, "to": self.period.to, "zone": self.zone_name},
            "made_at": self.made_at,
            "integrity": {
                "origin": self.origin,
                "size": self.size,
                "key": self.key,
                "checkpoint": self.checkpoint,
                "findings": self.faults,
                "ok": self.sound,
                "findings_cut_short": len(self.faults) >= _MOST_FAULTS,
            },
        }


def zone_named(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError, RecursionError):
        raise Broken(
            f"its time zone, {quoted(name)}, is not known here (on Windows, pip install tzdata)"
        ) from None


def require_version(version: int) -> None:
    if version != VERSION:
        raise Broken(
            f"it has figures version {version}, and this verifier reads version {VERSION}. "
            "Use the verifier of the release that issued it"
        )


def claim_of_json(report: Json) -> Claim:
    require_version(member(member(report, "figures", dict), "version", int))
    firm, period, integrity = (member(report, name, dict) for name in ("firm", "period", "integrity"))
    return Claim(
        id=_optional(report, "id", str),
        supersedes=_optional(report, "supersedes", str),
        slug=member(firm, "slug", str),
        name=member(firm, "name", str),
        fictional=member(firm, "fictional", bool),
        period=Period(_optional(period, "from", str), _optional(period, "to", str)),
        zone_name=member(period, "zone", str),
        made_at=member(report, "made_at", str),
        origin=member(integrity, "origin", str),
        size=member(integrity, "size", int),
        key=member(integrity, "key", str),
        checkpoint=_optional(integrity, "checkpoint", str),
        faults=[
            {
                name: member(fault, name, kind)
                for name, kind in (("check", str), ("index", int), ("detail", str))
            }
            for fault in items(integrity, "findings", dict)
        ],
        excerpts={
            item["index"]: None if item.get("erased") is True else item["excerpts"]
            for listed in report.values()
            if type(listed) is list
            for item in listed
            if _quotes(item)
        },
    )


def _optional(members: Json, name: str, kind: type[T]) -> T | None:
    return None if members.get(name) is None else member(members, name, kind)


def _quotes(item: Any) -> bool:
    return type(item) is dict and type(item.get("index")) is int and type(item.get("excerpts")) is dict
