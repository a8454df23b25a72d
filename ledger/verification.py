"""Checks a firm's stored log against itself and its signed checkpoints.

1. Entries run from 0 with no gap, and each leaf hashes to its stored hash.
2. Each leaf names this log, its own index and the hash of the leaf before, and time never goes back.
3. The columns and tree nodes beside a leaf are those that the leaf gives.
4. Each text matches its seal.
5. Each checkpoint is signed by the log's key, and has the root of the entries that it covers.
6. The head row is where the entries end, and the signer does not refuse the log.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice

from ledger import jobs
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.models import Checkpoint, Content, Entry, Job, Log
from ledger.proofs import seals
from ledger.proofs.leaves import NO_LEAF, Leaf, LeafError, timestamp
from ledger.proofs.merkle import Frontier, leaf_hash
from ledger.proofs.notes import NoteError, TreeHead, VerifierKey
from ledger.reading import entries

MAX_FINDINGS = 20


@dataclass(frozen=True)
class Finding:
    check: str
    index: int
    # Our own words and numbers, never text from the log: findings go into an entry's facts.
    detail: str


@dataclass(frozen=True)
class Verification:
    size: int
    # How many entries the latest good checkpoint covers.
    signed_size: int
    findings: tuple[Finding, ...]
    time: str = ""

    @property
    def ok(self) -> bool:
        return not self.findings


def verify(firm: Firm) -> Verification:
    """The first finding names the first bad entry."""
    with firm_scope(firm):
        # Checkpoints first: one signed after the head was read would seem to overshoot the log.
        checkpoints = list(Checkpoint.objects.filter(firm=firm).values_list("size", "note").distinct())
        head = Log.objects.get(firm=firm)
    walk = _Walk(firm, head, checkpoints)
    findings = tuple(islice(walk.findings(), MAX_FINDINGS))
    return Verification(head.size, walk.signed_size, findings)


def verify_and_record(firm: Firm, actor: str) -> Verification:
    return _record(firm, actor, verify(firm))


def _record(firm: Firm, actor: str, found: Verification) -> Verification:
    facts = {"ok": found.ok, "size": found.size, "signed_size": found.signed_size}
    entry = append(
        firm, actor, Draft("log.verified", facts | {"findings": list(map(asdict, found.findings))})
    )
    return Verification(found.size, found.signed_size, found.findings, timestamp(entry.time))


def _run(job: Job) -> None:
    found = verify(job.firm)
    with firm_scope(job.firm):
        _record(job.firm, job.actor, found)
        jobs.finish(job, {"ok": found.ok})


VERIFY = jobs.register(jobs.Kind("verify", _run))


def last_verification(firm: Firm) -> Verification | None:
    with firm_scope(firm):
        entry = Entry.objects.filter(firm=firm, kind="log.verified").order_by("index").last()
    if entry is None:
        return None
    try:
        leaf = entry.parsed
        findings = tuple(Finding(**finding) for finding in leaf.facts["findings"])
        return Verification(leaf.facts["size"], leaf.facts["signed_size"], findings, leaf.time)
    except (LeafError, KeyError, TypeError):
        return Verification(entry.index, 0, (Finding("leaf", entry.index, "The entry is not a leaf."),))


class _Walk:
    def __init__(self, firm: Firm, head: Log, checkpoints: list[tuple[int, str]]) -> None:
        self.signed_size = 0
        self._firm = firm
        self._head = head
        self._notes: defaultdict[int, list[str]] = defaultdict(list)
        for size, note in checkpoints:
            self._notes[size].append(note)
        self._tree = Frontier()
        self._next = 0
        self._last_hash = NO_LEAF
        self._last_time = ""
        # After one bad leaf every later node and root differs, which would only repeat the finding.
        self._tree_is_sound = True

    def findings(self) -> Iterator[Finding]:
        for chunk in entries(self._firm, 0, self._head.size):
            contents = self._contents(chunk)
            for entry in chunk:
                yield from self._check_entry(entry, contents.get(entry.index))
                yield from self._check_checkpoints()
        yield from self._check_end()

    def _contents(self, chunk: list[Entry]) -> dict[int, Content]:
        if not chunk:
            return {}
        with firm_scope(self._firm):
            rows = Content.objects.filter(firm=self._firm, index__range=(chunk[0].index, chunk[-1].index))
            return {row.index: row for row in rows}

    def _broken(self, check: str, index: int, detail: str) -> Finding:
        self._tree_is_sound = False
        return Finding(check, index, detail)

    def _check_entry(self, entry: Entry, content: Content | None) -> Iterator[Finding]:
        index, hashed = entry.index, leaf_hash(bytes(entry.leaf))
        expected, previous = self._next, self._last_hash
        self._next, self._last_hash = index + 1, bytes(entry.leaf_hash)
        nodes = self._tree.add(hashed)
        if index != expected:
            yield self._broken("chain", expected, "The entry is missing.")
        if hashed != self._last_hash:
            yield self._broken("chain", index, "The entry was changed: it no longer gives its stored hash.")
            return
        try:
            leaf = entry.parsed
        except LeafError as error:
            yield self._broken("leaf", index, f"The entry is not a leaf: {error}.")
            return
        if (leaf.log, leaf.index) != (self._head.origin, index):
            yield self._broken(
                "chain", index, "The entry belongs to another log, or another place in this one."
            )
        elif index == expected and leaf.prev != previous.hex():
            yield self._broken(
                "chain", max(index - 1, 0), "The entry is not the one that the next entry follows."
            )
        if leaf.time < self._last_time:
            yield Finding("time", index, "The entry is dated before the one that it follows.")
        self._last_time = leaf.time
        if (entry.kind, timestamp(entry.time)) != (leaf.kind, leaf.time):
            yield Finding("columns", index, "The entry's kind or time is stored differently from its leaf.")
        if self._tree_is_sound and bytes(entry.nodes) != nodes:
            yield Finding("tree", index, "The tree nodes stored with the entry are not those that it gives.")
        yield from self._check_text(index, leaf, content)

    def _check_text(self, index: int, leaf: Leaf, content: Content | None) -> Iterator[Finding]:
        if content is None:
            if leaf.sealed:
                yield Finding("seals", index, "The entry's text is gone, and no erasure accounts for it.")
            return
        try:
            intact = seals.seal(bytes(content.salt), seals.unpack(bytes(content.body))) == leaf.sealed
        except ValueError:
            intact = False
        if not intact:
            yield Finding("seals", index, "The entry's text was changed: it no longer matches its seal.")

    def _check_checkpoints(self) -> Iterator[Finding]:
        size = self._next
        for note in self._notes.pop(size, ()):
            if not self._tree_is_sound:
                return
            try:
                signed = TreeHead.parse(VerifierKey.parse(self._head.verifier_key).open(note))
            except NoteError as error:
                yield Finding("signature", size - 1, f"The checkpoint of {size} entries is bad: {error}.")
                continue
            if signed == TreeHead(self._head.origin, size, self._tree.root):
                self.signed_size = size
            else:
                detail = f"One of entries {self.signed_size} to {size - 1} is not what the checkpoint signed."
                yield self._broken("checkpoint", self.signed_size, detail)

    def _check_end(self) -> Iterator[Finding]:
        head, end = self._head, self._next
        promised = max([head.size, *self._notes])
        if end < promised:
            yield Finding("chain", end, f"The log ends here, but it had {promised} entries.")
        elif self._last_hash != bytes(head.last_hash):
            yield Finding("chain", end - 1, "The entry is not the one that the log's head names.")
        elif self._tree_is_sound and self._tree.packed != bytes(head.frontier):
            yield Finding("tree", end - 1, "The log's head does not hold the tree that its entries give.")
        if head.signer_refusal:
            yield Finding("signer", self.signed_size, f"The signer refuses this log: {head.signer_refusal}.")
