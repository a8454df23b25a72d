"""The sidecar log: UTF-8 JSON Lines, each record hashed together with the one before it.

The chain is unsigned. It shows an edit, but not a log that was cut at its end or recomputed whole.
"""

import codecs
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

FIRST_PREV_HASH = "0" * 64


class SidecarError(ValueError):
    """`index` counts records from 0. `check` is "torn", "format", "chain" or "hash"."""

    def __init__(self, check: str, index: int, detail: str) -> None:
        super().__init__(f"record {index} {detail}")
        self.check = check
        self.index = index
        self.detail = detail


def record_hash(record: Mapping[str, Any]) -> str:
    """Keys vary between versions, so it covers whatever is there. Not RFC 8785: 2.0 stays 2.0."""
    body = {name: value for name, value in record.items() if name != "hash"}
    text = json.dumps(body, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    return hashlib.sha256((record["prev_hash"] + text).encode(errors="surrogatepass")).hexdigest()


def read_verified(
    lines: Iterable[bytes], index: int = 0, prev_hash: str = FIRST_PREV_HASH
) -> Iterator[dict[str, Any]]:
    """Yields each record once it has verified, and raises `SidecarError` at the first that does not.

    `lines` keep their ends, as a file opened in binary gives them. `index` and `prev_hash` resume a read.
    """
    for marked in lines:
        if not (line := marked.removeprefix(codecs.BOM_UTF8)).strip():
            continue
        record = _parse(line, index)
        if record["prev_hash"] != prev_hash:
            raise SidecarError(
                "chain", index, "does not follow the one before: a record was removed or moved"
            )
        if record["hash"] != record_hash(record):
            raise SidecarError("hash", index, "does not match its hash: it was changed after it was written")
        yield record
        index, prev_hash = index + 1, record["hash"]


def _parse(line: bytes, index: int) -> dict[str, Any]:
    try:
        record = json.loads(line.decode(), object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError):
        if not line.endswith(b"\n"):
            raise SidecarError(
                "torn", index, "is incomplete: the file ends part of the way through it"
            ) from None
        raise SidecarError("format", index, "is not one line of UTF-8 JSON") from None
    except (ValueError, RecursionError):
        raise SidecarError(
            "format", index, "repeats a key, is nested too deeply or has too long a number"
        ) from None
    if not isinstance(record, dict) or not all(isinstance(record.get(k), str) for k in ("prev_hash", "hash")):
        raise SidecarError("format", index, 'is not an object with "prev_hash" and "hash"')
    return record


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """The hash would cover only the last of a repeated key, and another reader might show the first."""
    if len(record := dict(members)) < len(members):
        raise ValueError("repeated key")
    return record
