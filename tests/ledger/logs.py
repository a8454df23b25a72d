"""Ways to grow a log, and to do to it what a restore or a dishonest host would."""

from dataclasses import replace

from django.conf import settings

from ledger import signer
from ledger.access.authorise import SYSTEM
from ledger.append import Draft, append_all
from ledger.checkpoints import head_of
from ledger.models import Entry
from ledger.proofs.merkle import Frontier
from ledger.signer_memory import Memory, locked_files


def grow(cast, count=3, *, sign=True, mark="a"):
    """Returns the log's size."""
    append_all(cast.firm, SYSTEM, [Draft("test.note", {"mark": mark, "n": n}) for n in range(count)])
    if sign:
        signer.sign(cast.firm)
    return head_of(cast.firm).size


def memory_file(cast):
    return settings.SIGNER_DIR / f"{cast.firm.id}.json"


def cut_back(cast, size, *, signer_too=False):
    """Leaves a log of the first `size` entries that agrees with itself. With `signer_too`, it is signed again."""
    kept = sorted(cast.rows(Entry, index__lt=size), key=lambda entry: entry.index)
    tree, last = Frontier(), kept[-1]
    for entry in kept:
        tree.add(bytes(entry.leaf_hash))
    key = next((e.parsed.facts["key"] for e in reversed(kept) if e.kind in ("log.key", "log.resumed")), "")
    with locked_files(cast.firm) as files, cast.as_owner() as owner:
        owner.execute("DELETE FROM ledger_entry WHERE index >= %s", [size])
        owner.execute("DELETE FROM ledger_content WHERE index >= %s", [size])
        owner.execute("DELETE FROM ledger_checkpoint WHERE size > %s", [size])
        owner.execute(
            "UPDATE ledger_log SET size = %s, last_hash = %s, frontier = %s, origin = %s, verifier_key = %s",
            [size, last.leaf_hash, tree.packed, last.parsed.log, key],
        )
        if signer_too:
            memory = Memory.load(files.current)
            then = next(held for held in memory.keys if str(held.verifier) == key)
            memory = replace(memory, origin=then.name, seed=then.seed.hex())
            memory.at(tree, bytes(last.leaf_hash)).save(files.current)
    signer.sign(cast.firm)
