"""Proof that one entry is in a signed log, which can be checked offline: c2sp.org/tlog-proof."""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass

from ledger.proofs.merkle import leaf_hash, proves_inclusion
from ledger.proofs.notes import NoteError, TreeHead, VerifierKey

_HEADER = "c2sp.org/tlog-proof@v1"
_RECEIPT = re.compile(
    re.escape(_HEADER) + r"\n(?:extra \S*\n)?index (0|[1-9][0-9]{0,18})\n((?:[A-Za-z0-9+/]{43}=\n)*)\n(.+)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Receipt:
    index: int
    hashes: list[bytes]
    checkpoint: str

    def __str__(self) -> str:
        path = "".join(f"{b64encode(hashed).decode()}\n" for hashed in self.hashes)
        return f"{_HEADER}\nindex {self.index}\n{path}\n{self.checkpoint}"

    @classmethod
    def parse(cls, text: str) -> "Receipt":
        if not (match := _RECEIPT.fullmatch(text)):
            raise NoteError("it is not a tlog-proof")
        return cls(int(match[1]), [b64decode(line) for line in match[2].split()], match[3])

    def proves(self, leaf: bytes, key: VerifierKey) -> bool:
        if not key.has_signed(self.checkpoint):
            return False
        signed = TreeHead.claimed_by(self.checkpoint)
        return proves_inclusion(leaf_hash(leaf), self.index, signed.size, self.hashes, signed.root)
