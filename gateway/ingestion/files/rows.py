"""What every format is read into, and which column or key is which field."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ledger.problems import Invalid, TooLarge

MAX_ROWS = 2_000_000
REQUIRED = ("id", "occurred_at", "query", "response")
IDS = ("id", "conversation_id", "customer_ref")
LABELS = ("model", "product", "channel", "jurisdiction", "customer_group")
FIELDS = (*REQUIRED, *IDS[1:], *LABELS, "sequence", "vulnerable", "decision", "rewritten")

_NAMES = {name.replace("_", ""): name for name in FIELDS}
# Used only where the field's own name is absent.
_OTHER_NAMES = {
    "eventid": "id",
    "timestamp": "occurred_at",
    "datetime": "occurred_at",
    "occurredatutc": "occurred_at",
    "timestamputc": "occurred_at",
    "question": "query",
    "answer": "response",
    "reply": "response",
    "customerid": "customer_ref",
    "customerreference": "customer_ref",
}


@dataclass(slots=True)
class Row:
    # The line in a text editor, or the row of a sheet.
    number: int
    values: dict[str, object] = field(default_factory=dict)
    problem: Invalid | None = None
    # More to find it by, where the number is not enough.
    place: str = ""
    # Its column's name says that times with no offset are in UTC.
    in_utc: bool = False


@dataclass
class Contents:
    format: str
    rows: list[Row] = field(default_factory=list)
    # What was assumed or left out, for the person to check. Never a value from the file.
    notes: list[str] = field(default_factory=list)

    def add(self, row: Row) -> None:
        check_count(len(self.rows) + 1)
        self.rows.append(row)


def check_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise TooLarge(f"The file has over {MAX_ROWS} rows: split it.", param="file")


@lru_cache(maxsize=512)
def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def says_utc(name: object) -> bool:
    return _plain(str(name)).endswith("utc")


def places_of(names: Sequence[object]) -> dict[str, list[int]]:
    """Where each field stands among `names`, whatever their case, spacing or punctuation."""
    plain = [_plain(name) if isinstance(name, str) and len(name) < 64 else "" for name in names]
    own: dict[str, list[int]] = {}
    other: dict[str, list[int]] = {}
    for place, name in enumerate(plain):
        if name in _NAMES:
            own.setdefault(_NAMES[name], []).append(place)
        elif name in _OTHER_NAMES:
            other.setdefault(_OTHER_NAMES[name], []).append(place)
    return other | own
