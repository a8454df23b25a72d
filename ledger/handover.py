"""Passing a log to a new key: a routine rotation, or the way on when the signer refuses.

The successor's memory is saved before the entry that announces it commits. After a crash before the commit
nothing has changed; after it, the signer's next pass finishes the job.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace

from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head, new_origin
from ledger.checkpoints import latest_checkpoint
from ledger.models import Log
from ledger.problems import Conflict, Unavailable
from ledger.proofs.files import move_durably
from ledger.proofs.keys import KEY, RESUMED, endorse
from ledger.proofs.notes import SigningKey, TreeHead, VerifierKey
from ledger.resuming import MAX_REASON as MAX_REASON
from ledger.resuming import check_reason
from ledger.signer import sign_with
from ledger.signer_memory import Files, Memory, Refusal, locked_files
from ledger.walk import Walk


@dataclass(frozen=True)
class Handover:
    index: int
    key: str
    endorsed: bool
    # For a resumed log: how many entries the last checkpoint before it covered.
    signed_before: int | None = None


def rotate_key(firm: Firm, actor: str) -> Handover:
    with locked_files(firm) as files:
        if refusal := sign_with(firm, files):
            raise Unavailable(
                f"The signer refuses this log: {refusal}. See `aaramse log resume`.", code="signer_refuses"
            )
        memory = Memory.load(files.current)
        assert memory is not None
        return _hand_over(firm, actor, files, memory, memory.origin, memory.keys, lambda new: Draft(KEY, new))


def resume(firm: Firm, actor: str, reason: str) -> Handover:
    """Continues a log that the signer refuses under a new origin and key, and discloses the break."""
    check_reason(reason)
    with locked_files(firm) as files:
        if not sign_with(firm, files):
            raise Conflict("The signer accepts this log, so there is nothing to resume.", code="not_refused")
        return resume_with(firm, files, actor, reason)


def resume_with(firm: Firm, files: Files, actor: str, reason: str) -> Handover:
    """As `resume`, for a caller that holds the lock, and whether or not the signer refuses."""
    walk = Walk(firm)
    if finding := next((found for found in walk.findings() if found.check != "signer"), None):
        raise Unavailable(
            f"The stored log does not verify, so it cannot be resumed. Entry {finding.index}: "
            f"{finding.detail} Restore a backup that does.",
            code="does_not_verify",
        )
    memory = _what_is_left(files)
    held = memory.keys if memory else []
    # A memory that never knew the log's key is older than the database, whose checkpoint is then the later.
    if memory and memory.size and (walk.key is None or walk.key in [key.verifier for key in held]):
        checkpoint: str | None = memory.checkpoint
    else:
        checkpoint = stored.note if (stored := latest_checkpoint(firm)) else None
    facts = {"previous_log": walk.origin, "checkpoint": checkpoint}
    verified = Memory(walk.origin, seed="").at(walk.tree, walk.last_hash)
    done = _hand_over(
        firm,
        actor,
        files,
        verified,
        new_origin(firm),
        held,
        lambda new: Draft(RESUMED, new | facts, {"reason": reason}),
    )
    return replace(done, signed_before=TreeHead.claimed_by(checkpoint).size if checkpoint else None)


def _what_is_left(files: Files) -> Memory | None:
    """A damaged file is set aside, since someone may yet get the key out of it."""
    for path in (files.successor, files.current):
        try:
            Memory.load(path)
        except Refusal:
            move_durably(path, path.with_name(f"{path.name}.damaged"))
    return Memory.load(files.current)


def _hand_over(
    firm: Firm,
    actor: str,
    files: Files,
    trusted: Memory,
    origin: str,
    held: list[SigningKey],
    announcement: Callable[[dict[str, str | None]], Draft],
) -> Handover:
    new = SigningKey(origin, secrets.token_bytes(32))
    with firm_scope(firm):
        head = lock_head(firm)
        try:
            tree = trusted.extended(firm, head).tree
        except Refusal as error:
            raise Unavailable(f"The log changed meanwhile: {error}.", code="signer_refuses") from None
        endorsement = _endorsement(held, head, new.verifier)
        Log.objects.filter(firm=firm).update(origin=origin, verifier_key=str(new.verifier))
        entry = append(firm, actor, announcement({"key": str(new.verifier), "endorsement": endorsement}))
        tree.add(entry.leaf_hash)
        retired = [[key.name, key.seed.hex()] for key in held]
        Memory(origin, new.seed.hex(), retired=retired).at(tree, entry.leaf_hash).save(files.successor)
    sign_with(firm, files)
    return Handover(entry.index, str(new.verifier), endorsement is not None)


def _endorsement(held: list[SigningKey], head: Log, new: VerifierKey) -> str | None:
    return next(
        (endorse(key, new, head.size) for key in held if str(key.verifier) == head.verifier_key), None
    )
