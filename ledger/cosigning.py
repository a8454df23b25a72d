"""Taking in witnesses' cosignatures. Each is an entry, and is kept nowhere else."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.lookups import entries_with
from ledger.models import Checkpoint, Entry
from ledger.problems import Conflict, Invalid
from ledger.proofs.cosignatures import WitnessKey
from ledger.proofs.leaves import timestamp
from ledger.proofs.notes import NoteError, TreeHead, split
from ledger.tree import Damaged

COSIGNED = "log.cosigned"
MAX_CLOCK_LEAD_S = 300
# The name goes into facts, where nothing can be erased.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._/-]{0,99}")


@dataclass(frozen=True)
class Cosignature:
    # Of the entry that records it.
    index: int
    authority: str
    witness: str
    size: int
    # By the witness's clock.
    time: datetime
    # With the log's signature line, then the witness's.
    checkpoint: str

    @classmethod
    def recorded_in(cls, entry: Entry) -> "Cosignature":
        try:
            facts = entry.parsed.facts
            time = datetime.fromisoformat(facts["cosigned_at"])
            return cls(
                entry.index, facts["authority"], facts["witness"], facts["size"], time, facts["checkpoint"]
            )
        except (KeyError, TypeError, ValueError):
            raise Damaged(f"The log is damaged: entry {entry.index} is not a cosignature.") from None


def latest_cosignature(firm: Firm) -> Cosignature | None:
    """None too if its entry is damaged, so that the page that reports the damage still shows."""
    with firm_scope(firm):
        last = Entry.objects.filter(firm=firm, kind=COSIGNED).order_by("index").last()
    with suppress(Damaged):
        return Cosignature.recorded_in(last) if last else None
    return None


def add_cosignature(access: Access, key: str, note: str) -> tuple[Cosignature, bool]:
    """Also says whether it was recorded.

    It is not if this witness has already cosigned everything in it but cosignatures: that earlier one is
    returned instead. Otherwise witnesses would cosign their own entries, or each other's, for ever.
    """
    access.require(Permission.SUPERVISE)
    firm, witness = access.firm, _witness(key)
    try:
        seconds, line = witness.cosignature_on(note)
        size = TreeHead.claimed_by(note).size
    except NoteError as error:
        raise Invalid(f"checkpoint is not accepted: {error}.", param="checkpoint") from None
    if seconds > clock.now().timestamp() + MAX_CLOCK_LEAD_S:
        raise Invalid("checkpoint is cosigned in the future: set the witness's clock.", param="checkpoint")
    with firm_scope(firm):
        ours = Checkpoint.objects.filter(firm=firm, size=size, note__startswith=f"{split(note)[0]}\n").first()
        if ours is None:
            raise Conflict(
                "checkpoint is not one of this log's.", param="checkpoint", code="unknown_checkpoint"
            )
        lock_head(firm)
        if earlier := _covering(firm, witness, size):
            return earlier, False
        authority = access.person.authority
        facts = {
            "authority": authority and authority.slug,
            "witness": str(witness),
            "size": size,
            "cosigned_at": timestamp(datetime.fromtimestamp(seconds, UTC)),
            "checkpoint": ours.note + line,
        }
        entry = append(firm, access.actor, Draft(COSIGNED, facts))
        return Cosignature.recorded_in(access.get(Entry, index=entry.index)), True


def _witness(key: str) -> WitnessKey:
    try:
        witness = WitnessKey.parse(key)
    except NoteError:
        raise Invalid("key must be an Ed25519 cosigner's verifier key, of type 0x04.", param="key") from None
    if not _NAME.fullmatch(witness.name):
        raise Invalid(
            "key must have a name such as witness.example/w1, of up to 100 characters.", param="key"
        )
    return witness


def _covering(firm: Firm, witness: WitnessKey, size: int) -> Cosignature | None:
    others = Entry.objects.filter(firm=firm, index__lt=size).exclude(kind=COSIGNED)
    last = others.order_by("index").values_list("index", flat=True).last() or 0
    later = map(Cosignature.recorded_in, entries_with(firm, COSIGNED, str(witness), after=last))
    return next((found for found in later if found.witness == str(witness) and found.size > last), None)
