"""Signs checkpoints. Its key and its last tree live outside Postgres, so a restored backup cannot fork a log."""

import logging
import math
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from datetime import timedelta
from uuid import UUID

from django.db import DatabaseError, connection

from ledger import clock
from ledger.access.authorise import SYSTEM
from ledger.access.models import Firm
from ledger.access.scope import across_firms, firm_scope, load_firm
from ledger.append import Draft, append, lock_head
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.models import Checkpoint, Entry, Log
from ledger.proofs.files import move_durably
from ledger.proofs.keys import KEY
from ledger.signer_memory import Files, Memory, Refusal, locked_files

logger = logging.getLogger(__name__)

POLL_S = 0.5
IDLE = timedelta(hours=1)
# How often a log that has not grown is held to the signer's memory again.
_RECHECK_S = 60
_RECHECKS_A_ROUND = 10
_RETRY_S = 2


def run(stop: threading.Event) -> None:
    """The signer process: signs each log that has grown, until told to stop."""
    rounds = Rounds()
    while not stop.is_set():
        try:
            for firm_id in rounds.due(dict(across_firms("aaramse_log_sizes"))):
                try:
                    sign(load_firm(firm_id))
                except OSError as error:  # One log's file must not hold up the others.
                    logger.error("The signer cannot use its file for firm %s: %s", firm_id, error.strerror)
                    rounds.again_soon(firm_id)
        except DatabaseError as error:
            logger.warning("The signer will try again after %s", type(error).__name__)
            connection.close()
        stop.wait(POLL_S)


class Rounds:
    """Logs that have grown come first, so that rechecking many idle ones never delays a checkpoint."""

    def __init__(self) -> None:
        # Each log's size and time at its last visit.
        self._seen: dict[UUID, tuple[int, float]] | None = None
        self._failed: UUID | None = None

    def again_soon(self, firm_id: UUID) -> None:
        """This visit signed nothing, and the log may never grow to prompt another."""
        self._failed = firm_id

    def due(self, sizes: Mapping[UUID, int]) -> Iterator[UUID]:
        """A log counts as visited once the caller asks for the next."""
        if self._seen is None:
            self._seen = {firm_id: (size, -math.inf) for firm_id, size in sizes.items()}
        seen, now = self._seen, time.monotonic()
        grown = [
            firm_id for firm_id, size in sizes.items() if firm_id not in seen or seen[firm_id][0] != size
        ]
        stale = [f for f in sizes if f in seen and seen[f][0] == sizes[f] and now - seen[f][1] > _RECHECK_S]
        for firm_id in [*grown, *sorted(stale, key=lambda f: seen[f][1])[:_RECHECKS_A_ROUND]]:
            self._failed = None
            yield firm_id
            sooner = _RECHECK_S - _RETRY_S if self._failed == firm_id else 0
            seen[firm_id] = sizes[firm_id], time.monotonic() - sooner


def sign(firm: Firm) -> None:
    """Brings the firm's checkpoint up to date, or notes on its log why not. Call it outside a transaction."""
    with locked_files(firm) as files:
        sign_with(firm, files)


def sign_with(firm: Firm, files: Files) -> str:
    """As `sign`, for a caller that holds the lock. Returns why the signer refuses, if it does."""
    try:
        _sign(firm, files)
        refusal = ""
    except Refusal as error:
        refusal = str(error)
    with firm_scope(firm):
        changed = Log.objects.filter(firm=firm).exclude(signer_refusal=refusal).update(signer_refusal=refusal)
    if changed and refusal:
        logger.error("The signer refuses the log of %s: %s", firm.slug, refusal)
    return refusal


def _sign(firm: Firm, files: Files) -> None:
    # A crash after a step leaves what the next pass finishes: a key not yet announced, a successor not yet
    # in office, or a tree remembered but not yet published. Nothing is published that is not first remembered.
    head = head_of(firm)
    _install_successor(firm, files)
    remembered = Memory.load(files.current) or _first_memory(head, files)
    if not (head.verifier_key or remembered.size):
        head = _announce(firm, remembered)
    memory = remembered.extended(firm, head)
    if head.verifier_key != str(memory.key.verifier):
        raise Refusal("the log names a key other than the signer's")
    if memory != remembered:
        memory.save(files.current)
    note = memory.checkpoint
    with firm_scope(firm):
        latest = latest_checkpoint(firm)
        if latest is None or latest.note != note or abs(clock.now() - latest.signed_at) >= IDLE:
            Checkpoint.objects.create(firm=firm, size=memory.size, note=note, signed_at=clock.now())


def _install_successor(firm: Firm, files: Files) -> None:
    """One whose entry is not in the log is left alone: its commit may still be on the way."""
    if successor := Memory.load(files.successor):
        with firm_scope(firm):
            announced = Entry.objects.filter(
                firm=firm, index=successor.size - 1, leaf_hash=bytes.fromhex(successor.last_hash)
            ).exists()
        if announced:
            move_durably(files.successor, files.current)


def _first_memory(head: Log, files: Files) -> Memory:
    if head.verifier_key:
        raise Refusal("the log has a key that this signer does not hold")
    memory = Memory(head.origin, secrets.token_hex(32))
    memory.save(files.current)
    return memory


def _announce(firm: Firm, memory: Memory) -> Log:
    key = str(memory.key.verifier)
    with firm_scope(firm):
        if not lock_head(firm).verifier_key:
            Log.objects.filter(firm=firm).update(verifier_key=key)
            append(firm, SYSTEM, Draft(KEY, {"key": key}))
        return head_of(firm)
