"""Holds today's log to a checkpoint that someone kept. The offline verifier's `--since` does so without the host."""

import json
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import IO

from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.lookups import parsed
from ledger.models import Entry
from ledger.problems import Invalid
from ledger.proofs.keys import KEY_KINDS, announced_key
from ledger.proofs.merkle import Frontier, proves_consistency
from ledger.proofs.notes import NoteError, TreeHead, VerifierKey
from ledger.tree import consistency_proof

MAX_CHECKPOINT = 20_000
# Mail and editors change spacing and dashes. Reading past that is safe, since the signature decides.
_SIGNATURE = r"\s+(?:\S{1,8}\s+)?(\S+)\s+([A-Za-z0-9+/]{90,}=*)"
_CHECKPOINT = re.compile(rf"(?<![\w./-])([\w./-]+)\s+([0-9]+)\s+([A-Za-z0-9+/]{{43}}=)((?:{_SIGNATURE})*)")


class Result(StrEnum):
    EXTENDS = "extends"
    FORK = "fork"
    ROLLBACK = "rollback"
    ANOTHER_LOG = "another_log"
    BAD_SIGNATURE = "bad_signature"


@dataclass(frozen=True)
class Comparison:
    result: Result
    earlier: TreeHead
    # Today's size.
    size: int
    # The `log.compared` entry. A checkpoint that this log did not sign proves nothing, so none is written.
    index: int | None = None


def keys_of(firm: Firm) -> list[VerifierKey]:
    """Every key that the log has announced, in order."""
    keys = []
    with firm_scope(firm):
        for leaf in parsed(Entry.objects.filter(firm=firm, kind__in=KEY_KINDS).order_by("index")):
            with suppress(NoteError):
                keys.append(announced_key(leaf))
    return keys


def text_of(file: IO[bytes]) -> str:
    """Of a checkpoint's file, an entry's proof, or the checkpoint in an evidence pack."""
    raw = file.read(4 * MAX_CHECKPOINT + 1)
    if raw.startswith(b"PK\x03\x04"):
        try:
            with zipfile.ZipFile(file) as pack, pack.open("checkpoint") as member:
                raw = member.read(4 * MAX_CHECKPOINT + 1)
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OSError, RuntimeError, ValueError):
            raise _unreadable(
                "That ZIP file is not a whole evidence pack: no checkpoint can be read in it."
            ) from None
    return raw.decode(json.detect_encoding(raw), errors="replace")


def note_in(text: str) -> str:
    """The one signed checkpoint in some text, as it was written."""
    if len(text) > MAX_CHECKPOINT:
        raise _unreadable(f"That is over {MAX_CHECKPOINT:,} characters, and a checkpoint is a few lines.")
    found = list(_CHECKPOINT.finditer(re.sub(r"(?m)^[> \t]+", "", text)))
    notes = {
        f"{match[1]}\n{match[2]}\n{match[3]}\n\n"
        + "".join(f"— {name} {signature}\n" for name, signature in re.findall(_SIGNATURE, match[4]))
        for match in found
        if match[4]
    }
    if len(notes) > 1:
        raise _unreadable(f"That holds {len(notes)} checkpoints. Give one at a time.")
    if not notes and found:
        raise _unreadable("The checkpoint's signature, on its last line, is missing or cut short.")
    if not notes:
        raise _unreadable(
            "That is not a checkpoint, which has the log's name, a size and a hash, each on a line, "
            "and then a signature."
        )
    return notes.pop()


def compare(access: Access, text: str) -> Comparison:
    access.require(Permission.READ_LOG)
    firm, note = access.firm, note_in(text)
    try:
        earlier = TreeHead.claimed_by(note)
    except NoteError as error:
        raise _unreadable(f"The checkpoint cannot be read: {error}.") from None
    with firm_scope(firm):
        signed, head = latest_checkpoint(firm), head_of(firm)
        keys = [key for key in keys_of(firm) if key.name == earlier.origin]
        if not keys and earlier.origin != head.origin:
            return Comparison(Result.ANOTHER_LOG, earlier, head.size)
        if not any(key.has_signed(note) for key in keys):
            return Comparison(Result.BAD_SIGNATURE, earlier, head.size)
        if earlier.size > head.size:
            result = Result.ROLLBACK
        else:
            # What is signed today and what is stored today must both extend it.
            tops = {(head.size, Frontier(head.size, bytes(head.frontier)).root)}
            if signed and earlier.size <= signed.size <= head.size:
                tops.add((signed.size, TreeHead.claimed_by(signed.note).root))
            result = Result.EXTENDS if all(_extends(firm, earlier, *top) for top in tops) else Result.FORK
        draft = Draft("log.compared", {"size": earlier.size, "consistent": result is Result.EXTENDS})
        return Comparison(result, earlier, head.size, append(firm, access.actor, draft).index)


def _extends(firm: Firm, earlier: TreeHead, size: int, root: bytes) -> bool:
    proof = consistency_proof(firm, earlier.size, size)
    return proves_consistency(earlier.size, earlier.root, size, root, proof)


def _unreadable(why: str) -> Invalid:
    return Invalid(why, param="checkpoint")
