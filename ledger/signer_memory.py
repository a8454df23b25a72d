"""What the signer keeps outside Postgres for each log: its keys, and the last tree that it signed."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from django.conf import settings

from ledger.access.models import Firm
from ledger.models import Log
from ledger.proofs.files import write_durably
from ledger.proofs.keys import KEY, KEY_KINDS
from ledger.proofs.leaves import NO_LEAF, Leaf, LeafError
from ledger.proofs.merkle import Frontier, leaf_hash
from ledger.proofs.notes import SigningKey, TreeHead
from ledger.reading import entries


class Refusal(Exception):
    """Why the signer will not sign."""


@dataclass(frozen=True, repr=False)
class Memory:
    """One log's file. Bytes are in hex."""

    origin: str
    seed: str
    size: int = 0
    last_hash: str = NO_LEAF.hex()
    frontier: str = ""
    # Earlier keys, as [origin, seed]. They sign no checkpoint again, but a backup may be older than a
    # rotation, and then only the key that it knows can endorse the way on.
    retired: list[list[str]] = field(default_factory=list)

    @property
    def key(self) -> SigningKey:
        return SigningKey(self.origin, bytes.fromhex(self.seed))

    @property
    def keys(self) -> list[SigningKey]:
        return [*(SigningKey(origin, bytes.fromhex(seed)) for origin, seed in self.retired), self.key]

    @property
    def tree(self) -> Frontier:
        return Frontier(self.size, bytes.fromhex(self.frontier))

    @property
    def checkpoint(self) -> str:
        """Ed25519 is deterministic, so this is the very note that was published."""
        return self.key.sign(TreeHead(self.origin, self.size, self.tree.root).text)

    def at(self, tree: Frontier, last_hash: bytes) -> "Memory":
        return replace(self, size=tree.size, last_hash=last_hash.hex(), frontier=tree.packed.hex())

    def extended(self, firm: Firm, head: Log) -> "Memory":
        """Hashes the new leaves itself: it takes no hash or tree node from the database on trust."""
        if head.size < self.size:
            raise Refusal(f"the log has {head.size} entries, but {self.size} were signed")
        tree, last = self.tree, bytes.fromhex(self.last_hash)
        # Any later key entry of ours is in the memory before it is in the log.
        first_key = None if self.size else (KEY, {"key": str(self.key.verifier)})
        for chunk in entries(firm, self.size, head.size):
            for entry in chunk:
                try:
                    leaf = Leaf.decode(bytes(entry.leaf))
                except LeafError:
                    raise Refusal(f"entry {entry.index} is not a leaf") from None
                if (leaf.index, leaf.prev, leaf.log) != (tree.size, last.hex(), self.origin):
                    raise Refusal(f"entry {tree.size} does not follow the entries before it")
                if leaf.kind in KEY_KINDS and (leaf.kind, leaf.facts) != first_key:
                    raise Refusal(f"entry {tree.size} announces a key that this signer did not make")
                last = leaf_hash(bytes(entry.leaf))
                tree.add(last)
        if (tree.size, last) != (head.size, bytes(head.last_hash)):
            raise Refusal(f"the log does not extend the {self.size} entries that were signed")
        return self.at(tree, last)

    def save(self, path: Path) -> None:
        write_durably(path, json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> "Memory | None":
        try:
            memory = cls(**json.loads(path.read_bytes()))
            _ = memory.checkpoint, bytes.fromhex(memory.last_hash), [key.verifier for key in memory.keys]
        except FileNotFoundError:
            return None
        except (AttributeError, TypeError, ValueError):
            raise Refusal(f"its file {path.name} is damaged") from None
        return memory


@dataclass(frozen=True)
class Files:
    current: Path
    # The memory that takes over once the entry that announces its key has committed.
    successor: Path


@contextmanager
def locked_files(firm: Firm) -> Iterator[Files]:
    """Locked, so that a command may sign while the signer process runs."""
    folder: Path = settings.SIGNER_DIR
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / f"{firm.id}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Files(folder / f"{firm.id}.json", folder / f"{firm.id}.next")
