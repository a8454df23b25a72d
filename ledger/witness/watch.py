"""One look at a log.

1. The checkpoint is signed by the key in force, or by one that endorsed changes in this very tree lead to.
2. It is no smaller than the last one, and a consistency proof shows that it extends it.
3. It is kept. Only then is it cosigned.
"""

import time
from base64 import b64encode
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ledger.problems import Invalid
from ledger.proofs.cosignatures import cosign, witness_key
from ledger.proofs.keys import KEY_KINDS, announced_key, is_endorsed
from ledger.proofs.leaves import Leaf, timestamp
from ledger.proofs.merkle import leaf_hash, proves_consistency, proves_inclusion
from ledger.proofs.notes import TreeHead, VerifierKey
from ledger.witness.client import Client
from ledger.witness.folder import Folder, State


class Contradiction(Exception):
    """`kind` is `fork`, `rollback` or `unendorsed_key`."""

    def __init__(self, kind: str, detail: str, evidence: Path) -> None:
        super().__init__(detail)
        self.kind, self.evidence = kind, evidence


@dataclass(frozen=True)
class Seen:
    size: int
    key: str
    is_new: bool
    # The key entries that were followed to reach it.
    changes: list[Leaf]


class Witness:
    def __init__(self, client: Client, folder: Folder, firm: str, pinned: VerifierKey) -> None:
        state = folder.load() or State(firm, [str(pinned)])
        if state.firm != firm:
            raise Invalid(f"The state folder holds the log of {state.firm!a}. Give each firm its own.")
        if str(pinned) not in state.keys:
            # The supervisor vouches for a new key. The log must still extend what was seen under the old.
            state = replace(state, keys=[str(pinned)])
        self._client, self._folder, self._state = client, folder, state
        self._key = folder.key()
        self.key = str(witness_key(self._key))

    def look(self) -> Seen:
        note, held = self._client.checkpoint(), self._state.head
        offer = _Offer(self._client, self._folder, self._state, note)
        keys = offer.check()
        if offer.head != held:
            self._folder.keep(note)
            self._remember(State(self._state.firm, keys, note))
        return Seen(offer.head.size, keys[-1], offer.head != held, [leaf for leaf, _ in offer.followed])

    def post(self) -> None:
        """Cosigns the checkpoint last accepted, unless the service already has that."""
        if self._state.checkpoint and not self._state.posted:
            note = cosign(self._key, self._state.checkpoint, int(time.time()))
            self._client.post_cosignature(self.key, note)
            self._remember(replace(self._state, posted=True))

    def _remember(self, state: State) -> None:
        self._folder.save(state)
        self._state = state


class _Offer:
    """A checkpoint that the service offers, and what it has sent in support."""

    def __init__(self, client: Client, folder: Folder, state: State, note: str) -> None:
        self._client, self._folder, self._state, self._note = client, folder, state, note
        self.head = TreeHead.claimed_by(note)
        self.followed: list[tuple[Leaf, bytes]] = []
        self._proof: list[bytes] = []

    def check(self) -> list[str]:
        """Returns the log's keys, with any new ones."""
        known = [VerifierKey.parse(key) for key in self._state.keys]
        if self._is_signed_by(known[-1]):
            self._check_growth()
            return self._state.keys
        if any(map(self._is_signed_by, known)):
            self._check_growth()
            raise self._contradiction("fork", "A key that the log had retired has signed a checkpoint.")
        # From a retired key too, since a backup may be older than a rotation. That can only prove a conflict.
        entries = [entry for entry in self._client.key_entries() if entry[0].index < self.head.size]
        for start in reversed(known):
            if keys := self._follow(start, entries):
                self._check_growth()
                if start != known[-1]:
                    raise self._contradiction("fork", "A key that the log had retired has endorsed another.")
                self._check_changes_are_logged()
                return [*self._state.keys, *map(str, keys)]
        self.followed = entries
        raise self._contradiction(
            "unendorsed_key", "The checkpoint is not signed by the pinned key, nor by one that it leads to."
        )

    def _is_signed_by(self, key: VerifierKey) -> bool:
        return key.name == self.head.origin and key.has_signed(self._note)

    def _follow(self, start: VerifierKey, entries: list[tuple[Leaf, bytes]]) -> list[VerifierKey]:
        """The endorsed keys after `start`, if the last of them signed the checkpoint."""
        keys, self.followed = [start], []
        for leaf, encoded in entries:
            if leaf.kind in KEY_KINDS and is_endorsed(leaf, keys[-1]):
                keys.append(announced_key(leaf))
                self.followed.append((leaf, encoded))
        return keys[1:] if self._is_signed_by(keys[-1]) else []

    def _check_growth(self) -> None:
        held, head = self._state.head, self.head
        if held is None:
            return
        if head.size < held.size:
            raise self._contradiction(
                "rollback", f"The log had {held.size} entries, and now has {head.size}."
            )
        self._proof = self._client.consistency(held.size, head.size) if head.size > held.size else []
        if proves_consistency(held.size, held.root, head.size, head.root, self._proof):
            return
        if head.origin != held.origin:
            detail = f"The log was resumed without some of the {held.size} entries that this witness saw."
            raise self._contradiction("rollback", detail)
        raise self._contradiction("fork", f"The log does not begin with the {held.size} entries seen before.")

    def _check_changes_are_logged(self) -> None:
        head = self.head
        for leaf, encoded in self.followed:
            proof = self._client.inclusion(leaf.index, head.size)
            if not proves_inclusion(leaf_hash(encoded), leaf.index, head.size, proof, head.root):
                raise self._contradiction("fork", f"The key change at entry {leaf.index} is not in the log.")

    def _contradiction(self, kind: str, detail: str) -> Contradiction:
        evidence = {
            "format": 1,
            "kind": kind,
            "detail": detail,
            "firm": self._state.firm,
            "time": timestamp(datetime.now(UTC)),
            "keys": self._state.keys,
            "held": self._state.checkpoint or None,
            "offered": self._note,
            "key_entries": [b64encode(encoded).decode() for _, encoded in self.followed],
            "consistency_proof": [b64encode(hashed).decode() for hashed in self._proof],
        }
        return Contradiction(kind, detail, self._folder.keep_evidence(evidence))
