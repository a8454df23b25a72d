"""One pass over a firm's stored log, holding it to itself and to its signed checkpoints.

1. Entries run with no gap, and each leaf hashes to its stored hash.
2. Each leaf names this log, its own index and the hash of the leaf before, and time never goes back.
3. Each new key is endorsed by the one before, and the origin changes only where the log was resumed.
4. The columns and tree nodes beside a leaf, and the rows that point to it, are those that the leaf gives.
5. Each text matches its seal, or a later entry says that it was erased.
6. Each checkpoint is signed by the key then in force, and has the root of the entries that it covers.
7. The head row is where the entries end, and the signer does not refuse the log.
8. If all of that holds, the tallies that pages show are what the entries add up to.
"""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Max, Min

from ledger import columns
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.audits import Audit, audits
from ledger.findings import Finding
from ledger.models import Bookmark, Checkpoint, Entry, Log
from ledger.proofs.keys import KEY_KINDS, RESUMED, announced_key, key_after
from ledger.proofs.leaves import NO_LEAF, Leaf, LeafError, timestamp
from ledger.proofs.merkle import Frontier, leaf_hash, proves_inclusion
from ledger.proofs.notes import NoteError, TreeHead, VerifierKey
from ledger.reading import entries
from ledger.text_checks import TextChecks
from ledger.tree import Damaged, inclusion_proof, stored_frontier


class Walk:
    """Its public attributes say how far it has got. It holds one chunk of entries and checkpoints at a time."""

    def __init__(self, firm: Firm, *, from_bookmark: bool = False) -> None:
        with firm_scope(firm):
            self._audits = [] if from_bookmark else [begin(firm) for begin in audits]
            # The head last: a checkpoint signed after it was read would seem to overshoot the log.
            self._mark = Bookmark.objects.filter(firm=firm).first() or Bookmark(firm=firm)
            self._sizes = Checkpoint.objects.filter(firm=firm).aggregate(low=Min("size"), high=Max("size"))
            self.head = Log.objects.get(firm=firm)
        self.signed_size, self.checkpoint = 0, ""
        self.origin = ""
        self.key: VerifierKey | None = None
        self.tree, self.last_hash = Frontier(), NO_LEAF
        self.false_tallies: list[Audit] = []
        self._firm = firm
        self._from_bookmark = from_bookmark
        self._next = 0
        self._last_time = ""
        # After one bad leaf every later node and root differs, which would only repeat the finding.
        self._tree_is_sound = True

    def findings(self) -> Iterator[Finding]:
        is_sound = True
        for finding in self._check_log():
            is_sound = False
            yield finding
        for audit in self._audits if is_sound else ():
            with firm_scope(self._firm):
                holds = audit.holds()
            if not holds:
                self.false_tallies.append(audit)
                detail = f"The tally of {audit.name} that pages show is not what the entries add up to."
                yield Finding("columns", self._next - 1, detail)

    def _check_log(self) -> Iterator[Finding]:
        if self._from_bookmark and self._mark.checkpoint and not self._skip_to_bookmark():
            size = self._mark.signed_size
            yield Finding("checkpoint", 0, f"The log no longer begins with the {size} entries last verified.")
            return
        texts = TextChecks(self._firm, self._next, self.head.size)
        for chunk in filter(None, entries(self._firm, self._next, self.head.size)):
            texts.load(chunk[0].index, chunk[-1].index)
            notes = self._notes_within(self._next + 1, chunk[-1].index + 1)
            leaves: list[Leaf] = []
            for entry in chunk:
                yield from self._check_entry(entry, texts, leaves)
                for note in notes.get(self._next, ()):
                    yield from self._check_checkpoint(note)
            if self._tree_is_sound and not self._from_bookmark:
                with firm_scope(self._firm):
                    found = columns.check_rows(self._firm, leaves)
                yield from found
                for audit in self._audits:
                    audit.read(leaves)
        yield from self._check_end()

    def _skip_to_bookmark(self) -> bool:
        """Takes nothing on trust: the nodes, the last leaf and the key must all be what the checkpoint signed."""
        firm, size = self._firm, self._mark.signed_size
        with firm_scope(firm):
            before = Entry.objects.filter(firm=firm, index__lt=size).order_by("index")
            last, keyed = before.filter(index=size - 1).first(), before.filter(kind__in=KEY_KINDS).last()
        if last is None or keyed is None:
            return False
        try:
            self.key, self.tree = announced_key(keyed.parsed), stored_frontier(firm, size)
            self.origin, self._last_time = last.parsed.log, last.parsed.time
            signed = TreeHead.parse(self.key.open(self._mark.checkpoint))
            included = all(
                proves_inclusion(
                    leaf_hash(bytes(e.leaf)), e.index, size, inclusion_proof(firm, e.index, size), signed.root
                )
                for e in (keyed, last)
            )
        except (Damaged, LeafError, NoteError):
            return False
        self._next, self.last_hash = size, leaf_hash(bytes(last.leaf))
        self.signed_size, self.checkpoint = size, self._mark.checkpoint
        return included and signed == TreeHead(self.origin, size, self.tree.root)

    def _notes_within(self, low: int, high: int) -> dict[int, set[str]]:
        notes = defaultdict(set)
        with firm_scope(self._firm):
            rows = Checkpoint.objects.filter(firm=self._firm, size__range=(low, high))
            for size, note in rows.values_list("size", "note").distinct():
                notes[size].add(note)
        if self._mark.checkpoint:
            notes[self._mark.signed_size].add(self._mark.checkpoint)
        return notes

    def _broken(self, check: str, index: int, detail: str) -> Finding:
        self._tree_is_sound = False
        return Finding(check, index, detail)

    def _check_entry(self, entry: Entry, texts: TextChecks, leaves: list[Leaf]) -> Iterator[Finding]:
        index, hashed = entry.index, leaf_hash(bytes(entry.leaf))
        expected, previous = self._next, self.last_hash
        self._next, self.last_hash = index + 1, bytes(entry.leaf_hash)
        nodes = self.tree.add(hashed)
        if index != expected:
            yield self._broken("chain", expected, "The entry is missing.")
        if hashed != self.last_hash:
            yield self._broken("chain", index, "The entry was changed: it no longer gives its stored hash.")
            return
        try:
            leaf = entry.parsed
        except LeafError as error:
            yield self._broken("leaf", index, f"The entry is not a leaf: {error}.")
            return
        leaves.append(leaf)
        if not self._follows_origin(leaf) or leaf.index != index:
            yield self._broken(
                "chain", index, "The entry belongs to another log, or another place in this one."
            )
        elif index == expected and leaf.prev != previous.hex():
            yield self._broken(
                "chain", max(index - 1, 0), "The entry is not the one that the next entry follows."
            )
        if leaf.kind in KEY_KINDS and self._tree_is_sound:
            try:
                self.key = key_after(leaf, self.key)
            except NoteError as error:
                yield Finding("signature", index, f"The entry's key is bad: {error}.")
        if leaf.time < self._last_time:
            yield Finding("time", index, "The entry is dated before the one that it follows.")
        self._last_time = leaf.time
        if (entry.kind, timestamp(entry.time)) != (leaf.kind, leaf.time):
            yield Finding("columns", index, "The entry's kind or time is stored differently from its leaf.")
        if self._tree_is_sound and bytes(entry.nodes) != nodes:
            yield Finding("tree", index, "The tree nodes stored with the entry are not those that it gives.")
        yield from texts.check(index, leaf)

    def _follows_origin(self, leaf: Leaf) -> bool:
        if self.origin and leaf.kind != RESUMED:
            return leaf.log == self.origin
        if not leaf.log.startswith(f"aaramse/{self._firm.slug}/"):
            return False
        before, self.origin = self.origin, leaf.log
        return not before or leaf.facts.get("previous_log") == before != leaf.log

    def _check_checkpoint(self, note: str) -> Iterator[Finding]:
        size = self._next
        if not self._tree_is_sound:
            return
        try:
            if self.key is None:
                raise NoteError("the log had no key then")
            signed = TreeHead.parse(self.key.open(note))
        except NoteError as error:
            yield Finding("signature", size - 1, f"The checkpoint of {size} entries is bad: {error}.")
            return
        if signed == TreeHead(self.origin, size, self.tree.root):
            self.signed_size, self.checkpoint = size, note
        else:
            first = min(self.signed_size, size - 1)
            detail = f"One of entries {first} to {size - 1} is not what the checkpoint signed."
            yield self._broken("checkpoint", first, detail)

    def _check_end(self) -> Iterator[Finding]:
        head, end = self.head, self._next
        promised = max(head.size, self._sizes["high"] or 0, self._mark.signed_size)
        if end < promised:
            yield Finding("chain", end, f"The log ends here, but it had {promised} entries.")
        elif self.last_hash != bytes(head.last_hash):
            yield Finding("chain", end - 1, "The entry is not the one that the log's head names.")
        elif self._tree_is_sound:
            yield from self._check_head(end)
        if head.signer_refusal:
            yield Finding("signer", self.signed_size, f"The signer refuses this log: {head.signer_refusal}.")

    def _check_head(self, end: int) -> Iterator[Finding]:
        head = self.head
        if self.tree.packed != bytes(head.frontier):
            yield Finding("tree", end - 1, "The log's head does not hold the tree that its entries give.")
        if (head.origin, head.verifier_key) != (self.origin, str(self.key or "")):
            yield Finding(
                "signature", end - 1, "The log's head names another origin or key than its entries."
            )
        if self._sizes["low"] is not None and self._sizes["low"] < 1:
            yield Finding("checkpoint", 0, "A checkpoint covers no entries.")
        if not self._from_bookmark:
            with firm_scope(self._firm):
                strays = list(columns.check_strays(self._firm, end))
            yield from strays
