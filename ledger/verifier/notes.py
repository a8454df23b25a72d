"""Verifier keys, signed notes (c2sp.org/signed-note) and checkpoints (c2sp.org/tlog-checkpoint)."""

import re
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from .parsing import unbase64
from .results import Broken

_ED25519 = b"\x01"
_KEY = re.compile(r"([!-*,-~]+)\+([0-9a-f]{8})\+(\S+)")
_SIGNATURE = re.compile(r"— ([^\s+]+) (\S+)")
_SIZE = re.compile(r"0|[1-9][0-9]{0,18}")
_FORBIDDEN = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]")


def _decode(text: str, what: str) -> bytes:
    """Base64's spare bits would let two spellings stand for one value."""
    data = unbase64(text, what)
    if b64encode(data).decode() != text:
        raise Broken(f"{what} is not base64")
    return data


@dataclass(frozen=True)
class Key:
    name: str
    id: bytes
    public: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _KEY.fullmatch(text)):
            raise Broken("a verifier key has the form ORIGIN+KEY_ID+BASE64")
        name, key_id, data = match[1], bytes.fromhex(match[2]), _decode(match[3], "the public key")
        if len(data) != 33 or data[:1] != _ED25519:
            raise Broken("the public key is not an Ed25519 key")
        if sha256(name.encode() + b"\n" + data).digest()[:4] != key_id:
            raise Broken("the key's id does not match its name and public key")
        return cls(name, key_id, data[1:])

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64encode(_ED25519 + self.public).decode()}"


@dataclass(frozen=True)
class Note:
    text: str
    signatures: tuple[tuple[str, bytes], ...]

    @classmethod
    def parse(cls, note: str) -> Self:
        text, gap, block = note.rpartition("\n\n")
        if not gap or not block.endswith("\n") or _FORBIDDEN.search(note):
            raise Broken("a signed note is lines of text, an empty line, then signature lines")
        signatures = []
        for line in block[:-1].split("\n"):
            if not (match := _SIGNATURE.fullmatch(line)):
                raise Broken("a signature line is an em dash, a name and base64")
            signatures.append((match[1], _decode(match[2], "a signature")))
        return cls(text + "\n", tuple(signatures))

    def signed_by(self, key: Key) -> bool:
        """Other keys' lines are ignored. Every line of this key must be good."""
        own = [data[4:] for name, data in self.signatures if name == key.name and data[:4] == key.id]
        try:
            for signature in own:
                Ed25519PublicKey.from_public_bytes(key.public).verify(signature, self.text.encode())
        except (InvalidSignature, ValueError):
            return False
        return bool(own)


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes
    note: Note

    @classmethod
    def parse(cls, text: str) -> Self:
        note = Note.parse(text)
        lines = note.text[:-1].split("\n")
        if len(lines) < 3 or not all(lines) or not _SIZE.fullmatch(lines[1]):
            raise Broken("a checkpoint begins with its origin, size and root, one to a line")
        root = _decode(lines[2], "the root")
        if len(root) != 32:
            raise Broken("the root is not 32 bytes long")
        return cls(lines[0], int(lines[1]), root, note)
