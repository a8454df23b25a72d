"""Ties a report to its request, its checkpoint and its `report.issued` entry."""

from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256

from ..notes import Checkpoint, Key
from ..results import Broken, Result, counted, quoted
from ..tree import Tree, leaf_hash
from .claims import Claim
from .counting import VERSION
from .entries import Entry, Json, of_kinds, read_entry
from .files import NAMES, File
from .results import ReportCheck

_KINDS = ("log.opened", "log.key", "log.resumed", "report.requested", "report.issued")


class Trail:
    """The few entries that say which report this is, from one quick pass over the log."""

    def __init__(self, claim: Claim, leaves: Iterable[tuple[int, bytes]]) -> None:
        self._claim = claim
        self._tree, self._last = Tree(), b""
        self._key: str | None = None
        self._opened: Entry | None = None
        self._requested: Entry | None = None
        self.issued: Entry | None = None
        self.predecessor: Entry | None = None
        self.superseded_by: str | None = None
        self._later_versions: set[str] = set()
        for entry in of_kinds(self._hashed(leaves), *_KINDS):
            (self._read_own if entry.index < claim.size else self._read_later)(entry)

    def _hashed(self, leaves: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
        for index, leaf in leaves:
            if index < self._claim.size:
                self._tree.add(leaf_hash(leaf))
                self._last = leaf
            yield index, leaf

    def _read_own(self, entry: Entry) -> None:
        facts, period = entry.facts, self._claim.period
        if entry.kind == "log.opened":
            self._opened = self._opened or entry
        elif entry.kind in ("log.key", "log.resumed"):
            self._key = facts.code("key")
        elif entry.kind == "report.requested":
            if facts.code("report") == self._claim.id:
                self._requested = entry
        elif facts.code("to") == period.start and (
            self.predecessor is None or period.precedes_start(self.predecessor.time)
        ):
            self.predecessor = entry

    def _read_later(self, entry: Entry) -> None:
        report = entry.facts.code("report")
        if entry.kind == "report.requested" and entry.facts.code("supersedes") == self._claim.id:
            self._later_versions.add(report)
        elif entry.kind == "report.issued" and report == self._claim.id:
            self.issued = self.issued or entry
        elif entry.kind == "report.issued" and report in self._later_versions:
            self.superseded_by = report

    def is_this_log(self, result: Result) -> bool:
        """If not, every figure would differ, and say nothing. A broken log may lack entries, or its origin."""
        claim, last = self._claim, read_entry(0, self._last)
        if not claim.sound:
            return True
        if last and last.log != claim.origin and self._tree.size == claim.size:
            fault = f"The report is on the log {quoted(claim.origin)}, and these entries are of {quoted(last.log)}."
        elif self._tree.size < claim.size:
            fault = (
                f"The report covers {counted(claim.size)} of {quoted(claim.origin)}, and there are only "
                f"{self._tree.size:,} here. Export that firm's pack again."
            )
        else:
            return True
        result.fail(ReportCheck.CHECKPOINT, None, fault)
        return False

    def check_request(self, result: Result) -> None:
        claim, opened = self._claim, self._opened
        if not claim.sound:
            return
        if opened is None:
            result.fail(ReportCheck.IDENTITY, None, "No entry opens the log, so none names the firm.")
        else:
            slug = {} if claim.slug is None else {"firm": claim.slug}
            _agree(result, ReportCheck.IDENTITY, opened, slug | {"fictional": claim.fictional})
        if self._requested:
            _agree(
                result,
                ReportCheck.IDENTITY,
                self._requested,
                self._terms() | {"supersedes": claim.supersedes},
            )
        elif claim.id is not None:
            result.fail(
                ReportCheck.IDENTITY, None, f"No entry requests a report with the id {quoted(claim.id)}."
            )

    def check_checkpoint(self, result: Result) -> None:
        claim = self._claim
        if not claim.sound or (claim.checkpoint is None and claim.id is None):
            return
        try:
            if claim.checkpoint is None:
                raise Broken("it has none, and only a running report may be unsigned")
            signed = Checkpoint.parse(claim.checkpoint)
            if (signed.origin, signed.size, signed.root) != (claim.origin, claim.size, self._tree.root()):
                raise Broken(f"it is not that of the log's first {counted(claim.size)}")
            if claim.key != self._key:
                raise Broken("the key that the report gives was not the one in force")
            if not signed.note.signed_by(Key.parse(claim.key)):
                raise Broken("the log's key did not sign it")
        except Broken as error:
            result.fail(ReportCheck.CHECKPOINT, None, f"The report's checkpoint is bad: {error}.")

    def check_issue(self, result: Result, issued: Entry, files: Mapping[str, File]) -> None:
        claim = self._claim
        stated = {"size": claim.size, "figures_version": VERSION, "verified": claim.sound}
        _agree(result, ReportCheck.ISSUED, issued, self._terms() | stated)
        for form, file in files.items():
            hashes = [sha256(body).hexdigest() for body in (file.body, *file.originals)]
            recorded = issued.facts.inner("sha256").code(form)
            if recorded not in hashes:
                detail = f"This {NAMES[form]} is not the file that was issued: its SHA-256 is not the one recorded."
                result.fail(ReportCheck.ISSUED, issued.index, detail)
            elif recorded != hashes[0]:
                detail = (
                    "The file was saved again with another encoding, line ends or white space, so its own SHA-256 "
                    "is not the one recorded. With those put back it is: nothing else has changed."
                )
                result.limit("report_resaved", detail)

    def _terms(self) -> Json:
        return {"from": self._claim.period.start, "to": self._claim.period.to, "zone": self._claim.zone_name}


def _agree(result: Result, check: ReportCheck, entry: Entry, stated: Json) -> None:
    for name, value in stated.items():
        if (recorded := entry.facts.raw.get(name)) != value:
            detail = (
                f"The report gives {name} as {quoted(value)}, and its {entry.kind} has {quoted(recorded)}."
            )
            result.fail(check, entry.index, detail)
