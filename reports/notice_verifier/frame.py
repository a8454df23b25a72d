"""The legal frame. Only its hash is kept here, so the verifier has no copy that could drift with the writer's."""

import hashlib
import re
from datetime import date

from reports.notice_verifier.shapes import Unreadable, member, texts

PINNED = "0ce4c00a0ab69647f8f92a80e7300743b4815b1bf9d6bedb306bb49fac709b8a"
# Not strftime, whose names follow the locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip


def is_pinned(frame: str) -> bool:
    return hashlib.sha256(frame.encode("utf-8", "surrogatepass")).hexdigest() == PINNED


def filled(frame: str, reasons: list[str], record: object, catalogue: object) -> str:
    slots = {
        "{creditor}": "\n".join(party(catalogue, "creditor", "the catalogue")),
        "{applicant}": "\n".join(party(record, "applicant", "the record")),
        "{application}": member(record, "id", str, "the record"),
        "{decided_on}": day(member(record, "decided_on", str, "the record")),
        "{reasons}": "\n".join(f"{number}. {text}" for number, text in enumerate(reasons, 1)),
        "{agency}": ", ".join(party(catalogue, "agency", "the catalogue")),
    }
    return "".join(slots.get(piece, piece) for piece in re.split(r"(\{[a-z_]+\})", frame))


def party(holder: object, role: str, owner: str) -> list[str]:
    named = member(holder, role, dict, owner)
    return [member(named, "name", str, f"the {role}"), *texts(named, "address", f"the {role}")]


def day(written: str) -> str:
    try:
        when = date.fromisoformat(written)
    except ValueError:
        raise Unreadable("Cannot read the record: its “decided_on” is not a date.") from None
    return f"{MONTHS[when.month - 1]} {when.day}, {when.year}"
