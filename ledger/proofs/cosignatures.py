"""A witness's word that a checkpoint extends all that it has seen: c2sp.org/tlog-cosignature, with Ed25519."""

from dataclasses import dataclass
from typing import ClassVar

from ledger.proofs.notes import NoteError, SigningKey, VerifierKey, split


def _message(text: str, seconds: int) -> str:
    return f"cosignature/v1\ntime {seconds}\n{text}"


@dataclass(frozen=True)
class WitnessKey(VerifierKey):
    algorithm: ClassVar[bytes] = b"\x04"

    def cosignature_on(self, note: str) -> tuple[int, str]:
        """When this witness cosigned the note, in POSIX seconds, and its signature line."""
        text, signatures = self.signatures_on(note)
        if not signatures:
            raise NoteError("it is not cosigned by that key")
        seconds = int.from_bytes(signatures[0][:8])
        self.check(signatures[0][8:], _message(text, seconds))
        return seconds, self.line(signatures[0])


def witness_key(key: SigningKey) -> WitnessKey:
    return WitnessKey(key.name, key.verifier.public)


def cosign(key: SigningKey, note: str, seconds: int) -> str:
    """The note, with one more signature line."""
    signature = key.signature(_message(split(note)[0], seconds))
    return note + witness_key(key).line(seconds.to_bytes(8) + signature)
