"""The leaf: the exact bytes that the chain and the tree are built on. See docs/ledger-format.md."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

VERSION = 1
MAX_BYTES = 65_535
NO_LEAF = bytes(32)
_MAX_INTEGER = 2**53 - 1

# With ASCII keys and no floats, these options give RFC 8785's bytes, many times faster than a general encoder.
_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode


class LeafError(ValueError):
    pass


def timestamp(moment: datetime) -> str:
    """UTC with six decimal places, so that the order of the strings is the order of the times."""
    return moment.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


class Unplaced:
    """A leaf without its place in a log. The slow part of encoding is done here, so it needs no lock."""

    __slots__ = "_actor_and_facts", "_kind", "_sealed", "_v"

    def __init__(
        self, kind: str, actor: str, facts: Mapping[str, Any], sealed: Mapping[str, str], v: int = VERSION
    ) -> None:
        _check(facts)
        _check(sealed)
        self._actor_and_facts = f'"actor":{_encode(actor)},"facts":{_encode(facts)}'
        self._kind, self._sealed, self._v = _encode(kind), _encode(sealed), v

    def placed(self, log: str, index: int, prev: str, time: str) -> bytes:
        encoded = (
            f'{{{self._actor_and_facts},"index":{index},"kind":{self._kind},"log":{_encode(log)},'
            f'"prev":{_encode(prev)},"sealed":{self._sealed},"time":{_encode(time)},"v":{self._v}}}'
        ).encode()
        if len(encoded) > MAX_BYTES:
            raise LeafError(f"a leaf holds at most {MAX_BYTES} bytes, and this one has {len(encoded)}")
        return encoded


@dataclass(frozen=True, slots=True, kw_only=True)
class Leaf:
    log: str
    index: int
    prev: str
    time: str
    kind: str
    actor: str
    facts: Mapping[str, Any]
    sealed: Mapping[str, str]
    v: int = VERSION

    def encode(self) -> bytes:
        unplaced = Unplaced(self.kind, self.actor, self.facts, self.sealed, self.v)
        return unplaced.placed(self.log, self.index, self.prev, self.time)

    @classmethod
    def decode(cls, encoded: bytes) -> "Leaf":
        try:
            members = json.loads(encoded.decode())
        except (ValueError, RecursionError):
            raise LeafError("it is not JSON") from None
        for name, kind in _MEMBERS.items():
            if not isinstance(members, dict) or type(members.get(name)) is not kind:
                raise LeafError(f'its "{name}" is missing or of the wrong type')
        return cls(**{name: members[name] for name in _MEMBERS})


_MEMBERS = {"v": int, "index": int, "facts": dict, "sealed": dict} | dict.fromkeys(
    ("log", "prev", "time", "kind", "actor"), str
)


def _check(value: object) -> None:
    if isinstance(value, dict):
        for key, member in value.items():
            if not isinstance(key, str) or not key.isascii():
                raise LeafError("a leaf's keys are ASCII strings")
            if not isinstance(member, str):
                _check(member)
    elif isinstance(value, list | tuple):
        for member in value:
            _check(member)
    elif isinstance(value, int):
        if abs(value) > _MAX_INTEGER:
            raise LeafError("a leaf's integers fit in 53 bits")
    elif value is not None and not isinstance(value, str):
        raise LeafError(f"a leaf cannot hold a {type(value).__name__}")
