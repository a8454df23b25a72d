"""Signs checkpoints. Its key and its last tree live outside Postgres, so a restored backup cannot fork a log."""

import fcntl
import json
import logging
import os
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError, connection

from ledger import clock
from ledger.access.authorise import SYSTEM
from ledger.access.models import Firm
from ledger.access.scope import across_firms, firm_scope, load_firm
from ledger.append import Draft, append, lock_head
from ledger.checkpoints import latest_checkpoint
from ledger.models import Checkpoint, Log
from ledger.proofs.leaves import NO_LEAF, Leaf, LeafError
from ledger.proofs.merkle import Frontier, leaf_hash
from ledger.proofs.notes import SigningKey, TreeHead
from ledger.reading import entries

logger = logging.getLogger(__name__)

POLL_S = 0.5
IDLE = timedelta(hours=1)
# How often a log that has not grown is held to the signer's memory again.
_RECHECK_S = 60


class _Refusal(Exception):
    pass


@dataclass(frozen=True, repr=False)
class _Memory:
    """One log's file. Bytes are in hex."""

    origin: str
    seed: str
    size: int = 0
    last_hash: str = NO_LEAF.hex()
    frontier: str = ""

    @property
    def key(self) -> SigningKey:
        return SigningKey(self.origin, bytes.fromhex(self.seed))

    @property
    def tree(self) -> Frontier:
        return Frontier(self.size, bytes.fromhex(self.frontier))

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".new")
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            json.dump(asdict(self), file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def run(stop: threading.Event) -> None:
    """The signer process: signs each log that has grown, until told to stop."""
    seen: dict[UUID, tuple[int, float]] = {}
    while not stop.is_set():
        try:
            for firm_id, size in across_firms("aaramse_log_sizes"):
                last_size, checked_at = seen.get(firm_id, (-1, 0.0))
                if size != last_size or time.monotonic() - checked_at > _RECHECK_S:
                    sign(load_firm(firm_id))
                    seen[firm_id] = size, time.monotonic()
        except (DatabaseError, OSError) as error:
            logger.warning("The signer will try again after %s", type(error).__name__)
            connection.close()
        stop.wait(POLL_S)


def sign(firm: Firm) -> None:
    """Brings the firm's checkpoint up to date, or notes on its log why not. Call it outside a transaction."""
    with _memory_file(firm) as path:
        try:
            _sign(firm, path)
            refusal = ""
        except _Refusal as error:
            refusal = str(error)
        with firm_scope(firm):
            changed = (
                Log.objects.filter(firm=firm).exclude(signer_refusal=refusal).update(signer_refusal=refusal)
            )
    if changed and refusal:
        logger.error("The signer refuses the log of %s: %s", firm.slug, refusal)


@contextmanager
def _memory_file(firm: Firm) -> Iterator[Path]:
    """Locked, so that a command may sign while the signer process runs."""
    folder: Path = settings.SIGNER_DIR
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / f"{firm.id}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder / f"{firm.id}.json"


def _sign(firm: Firm, path: Path) -> None:
    # A crash after a step leaves what the next pass finishes: a key not yet announced, or a tree
    # remembered but not yet published. Nothing is published that is not first remembered.
    remembered = _recall(firm, path)
    _announce(firm, remembered.key)
    memory = _extended(firm, remembered)
    if memory != remembered:
        memory.save(path)
    note = memory.key.sign(TreeHead(memory.origin, memory.size, memory.tree.root).text)
    with firm_scope(firm):
        latest = latest_checkpoint(firm)
        if latest is None or latest.note != note or clock.now() - latest.signed_at >= IDLE:
            Checkpoint.objects.create(firm=firm, size=memory.size, note=note, signed_at=clock.now())


def _recall(firm: Firm, path: Path) -> _Memory:
    if path.exists():
        try:
            return _Memory(**json.loads(path.read_bytes()))
        except (TypeError, ValueError):
            raise _Refusal(f"its file {path.name} is damaged") from None
    with firm_scope(firm):
        head = Log.objects.get(firm=firm)
    if head.verifier_key:
        raise _Refusal("the log has a key that this signer does not hold")
    memory = _Memory(head.origin, secrets.token_hex(32))
    memory.save(path)
    return memory


def _announce(firm: Firm, key: SigningKey) -> None:
    with firm_scope(firm):
        announced = Log.objects.get(firm=firm).verifier_key
        if not announced:
            lock_head(firm)
            Log.objects.filter(firm=firm).update(verifier_key=str(key.verifier))
            append(firm, SYSTEM, Draft("log.key", {"key": str(key.verifier)}))
        elif announced != str(key.verifier):
            raise _Refusal("the log names a key other than the signer's")


def _extended(firm: Firm, memory: _Memory) -> _Memory:
    """Hashes the new leaves itself: it takes no hash or tree node from the database on trust."""
    with firm_scope(firm):
        head = Log.objects.get(firm=firm)
    if head.size < memory.size:
        raise _Refusal(f"the log has {head.size} entries, but {memory.size} were signed")
    tree, last = memory.tree, memory.last_hash
    for chunk in entries(firm, memory.size, head.size):
        for entry in chunk:
            try:
                leaf = Leaf.decode(bytes(entry.leaf))
            except LeafError:
                raise _Refusal(f"entry {entry.index} is not a leaf") from None
            if (leaf.index, leaf.prev, leaf.log) != (tree.size, last, memory.origin):
                raise _Refusal(f"entry {tree.size} does not follow the entries before it")
            hashed = leaf_hash(bytes(entry.leaf))
            tree.add(hashed)
            last = hashed.hex()
    if (tree.size, last) != (head.size, bytes(head.last_hash).hex()):
        raise _Refusal(f"the log does not extend the {memory.size} entries that were signed")
    return replace(memory, size=tree.size, last_hash=last, frontier=tree.packed.hex())
