"""The `leaf` check: from a leaf's bytes to an entry whose members have their types."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from .parsing import member, parse
from .results import Broken, quoted

MAX_LEAF = 65_535

_MEMBERS = {
    "v": int,
    "index": int,
    "log": str,
    "prev": str,
    "time": str,
    "kind": str,
    "actor": str,
    "facts": dict,
    "sealed": dict,
}
_TYPES = list(_MEMBERS.values())
_ORIGIN = re.compile(r"aaramse/[^/\s+]+/[0-9a-f]{16}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


class Entry(NamedTuple):
    number: int  # The leaf's `index`: a tuple has a method of that name.
    log: str
    prev: str
    time: str
    kind: str
    actor: str
    facts: dict[str, Any]
    sealed: dict[str, str]


def read_leaf(leaf: bytes) -> Entry:
    if len(leaf) > MAX_LEAF:
        raise Broken(f"it is longer than {MAX_LEAF:,} bytes")
    members = parse(leaf, dict)
    values: list[Any] = list(map(members.get, _MEMBERS))
    if list(map(type, values)) != _TYPES:
        for name, kind in _MEMBERS.items():
            member(members, name, kind)
    if values[0] != 1:
        raise Broken(f"it has version {quoted(values[0])}, and this verifier reads version 1")
    if len(members) != len(_MEMBERS):
        raise Broken(f"it has the unknown member {quoted(min(members.keys() - _MEMBERS.keys()))}")
    entry = Entry(*values[1:])
    if not _ORIGIN.fullmatch(entry.log):
        raise Broken("'log' is not aaramse/FIRM/ and 16 hex digits")
    if not _TIME.fullmatch(entry.time):
        raise Broken("'time' is not written as 2026-05-01T09:30:00.000000Z")
    moment(entry.time)
    for seal in entry.sealed.values():
        if type(seal) is not str or len(seal) != 64:
            raise Broken("a seal is not 64 hex digits")
    return entry


def moment(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise Broken(f"{quoted(text)} is not a time") from None
    if time.tzinfo is None:
        raise Broken(f"{quoted(text)} has no offset")
    return time


def firm_of(origin: str) -> str:
    return origin.split("/")[1]
