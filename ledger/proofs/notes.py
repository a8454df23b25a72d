"""Checkpoints as C2SP signed notes (c2sp.org/signed-note, c2sp.org/tlog-checkpoint), with Ed25519."""

import hashlib
import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import ClassVar, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_SIGNATURE_LINE = re.compile(r"— (\S+) ([A-Za-z0-9+/]+=*)")
# A note is UTF-8, with no control character but LF.
_FORBIDDEN = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff]")
_CHECKPOINT = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([A-Za-z0-9+/]{43}=)\n(?:[^\n]+\n)*")


class NoteError(ValueError):
    pass


@dataclass(frozen=True)
class VerifierKey:
    name: str
    public: bytes

    algorithm: ClassVar[bytes] = b"\x01"

    @property
    def key_id(self) -> bytes:
        return hashlib.sha256(self.name.encode() + b"\n" + self.algorithm + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.key_id.hex()}+{b64encode(self.algorithm + self.public).decode()}"

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            name, _, material = text.strip().split("+", 2)
            key = cls(name, b64decode(material, validate=True)[1:])
        except ValueError:
            raise NoteError("a verifier key reads NAME+ID+KEY") from None
        if len(key.public) != 32 or not _is_printable(name) or str(key) != text.strip():
            raise NoteError("this is not an Ed25519 verifier key, or its id does not match it")
        return key

    def open(self, note: str) -> str:
        """The note's text, if this key signed it. Signatures by other keys are ignored."""
        text, signatures = self.signatures_on(note)
        if not signatures:
            raise NoteError("it is not signed by the log's key")
        for signature in signatures:
            self.check(signature, text)
        return text

    def has_signed(self, note: str) -> bool:
        try:
            self.open(note)
        except NoteError:
            return False
        return True

    def signatures_on(self, note: str) -> tuple[str, list[bytes]]:
        """The note's text, and the signatures that claim to be this key's."""
        text, signatures = split(note)
        return text, [raw[4:] for name, raw in signatures if name == self.name and raw[:4] == self.key_id]

    def check(self, signature: bytes, message: str) -> None:
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(signature, message.encode())
        except InvalidSignature:
            raise NoteError("its signature is wrong") from None

    def line(self, signature: bytes) -> str:
        return f"— {self.name} {b64encode(self.key_id + signature).decode()}\n"


@dataclass(frozen=True, repr=False)
class SigningKey:
    name: str
    seed: bytes

    @property
    def verifier(self) -> VerifierKey:
        public = Ed25519PrivateKey.from_private_bytes(self.seed).public_key()
        return VerifierKey(self.name, public.public_bytes_raw())

    def sign(self, text: str) -> str:
        return f"{text}\n{self.verifier.line(self.signature(text))}"

    def signature(self, message: str) -> bytes:
        return Ed25519PrivateKey.from_private_bytes(self.seed).sign(message.encode())


def _is_printable(text: str) -> bool:
    return not _FORBIDDEN.search(text)


def split(note: str) -> tuple[str, list[tuple[str, bytes]]]:
    """A note's text and its (key name, key id and signature) pairs, none of them checked."""
    text, blank, block = note.rpartition("\n\n")
    lines = [_SIGNATURE_LINE.fullmatch(line) for line in block.removesuffix("\n").split("\n")]
    if not blank or not block.endswith("\n") or not all(lines) or not _is_printable(note):
        raise NoteError("it is not a signed note")
    try:
        return text + "\n", [(line[1], b64decode(line[2], validate=True)) for line in lines if line]
    except ValueError:
        raise NoteError("a signature is not base64") from None


@dataclass(frozen=True)
class TreeHead:
    """What a checkpoint says."""

    origin: str
    size: int
    root: bytes

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n"

    @classmethod
    def parse(cls, text: str) -> "TreeHead":
        if not (match := _CHECKPOINT.fullmatch(text)):
            raise NoteError("it is not a checkpoint")
        return cls(match[1], int(match[2]), b64decode(match[3]))

    @classmethod
    def claimed_by(cls, note: str) -> "TreeHead":
        """With no signature checked."""
        return cls.parse(split(note)[0])
