"""Seals tie erasable text to a leaf: each is HMAC-SHA256 of the text under the entry's own salt."""

import hmac
import json
import re
from collections.abc import Mapping

SALT_BYTES = 32
_ILLEGIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)


def exact_bytes(text: str) -> bytes:
    """Half an emoji is still what the customer sent, so it is kept."""
    return text.encode("utf-8", "surrogatepass")


def legible(text: str) -> str:
    """For a page or a report: marks what cannot be encoded or shown, or would reorder the text around it."""
    return _ILLEGIBLE.sub("\ufffd", text)


def seal(salt: bytes, texts: Mapping[str, str]) -> dict[str, str]:
    seals = {text: hmac.digest(salt, exact_bytes(text), "sha256").hex() for text in set(texts.values())}
    return {name: seals[text] for name, text in texts.items()}


def pack(texts: Mapping[str, str]) -> bytes:
    """A JSON object. A text that repeats an earlier one is stored as a list holding that one's name."""
    first: dict[str, str] = {}
    stored = {
        name: text if first.setdefault(text, name) == name else [first[text]] for name, text in texts.items()
    }
    return exact_bytes(json.dumps(stored, ensure_ascii=False, separators=(",", ":")))


def unpack(packed: bytes) -> dict[str, str]:
    """Raises `ValueError` on bytes that `pack` did not write."""
    try:
        stored = json.loads(packed.decode("utf-8", "surrogatepass"))
        texts = {name: stored[text[0]] if isinstance(text, list) else text for name, text in stored.items()}
    except (AttributeError, LookupError, TypeError):
        raise ValueError("the stored text is damaged") from None
    if not all(isinstance(text, str) for text in texts.values()):
        raise ValueError("the stored text is damaged")
    return texts
