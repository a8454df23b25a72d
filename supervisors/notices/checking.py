"""Reads back what a notice rests on, and has the verifier judge it. Nothing is approved or sent around this."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ledger.access.models import Firm
from ledger.lookups import leaves_at, parsed
from ledger.models import Content, Entry
from ledger.problems import Conflict
from ledger.proofs import seals
from ledger.reading import texts_of
from reports import wording
from reports.notice_verifier import CHECKS, verify
from supervisors.models import Case
from supervisors.notices import catalogues, links
from supervisors.notices.models import DecisionRecord, Letter, Notice


class Rejected(Conflict):
    """From approving or sending, it comes after its verdict has been committed to the log."""

    code = "checks_failed"

    def __init__(self, outcome: str, failed: Collection[str]) -> None:
        names = "; ".join(f"“{wording.notice_check(check)}”" for check in failed)
        super().__init__(f"The notice {outcome}. It failed these checks: {names}.", param="notice")


@dataclass(frozen=True)
class Basis:
    """A record and a catalogue, as their entries sealed them."""

    row: DecisionRecord
    record_index: int
    catalogue_index: int
    record: Any
    catalogue: Any

    @property
    def mark(self) -> str:
        """Sent back with an approval, to show what the officer was reading."""
        return f"{self.record_index}-{self.catalogue_index}"

    def failed(self, notice: Any) -> list[str]:
        found = {failure.check for failure in verify(notice, self.record, self.catalogue)}
        return [check for check in CHECKS if check in found]


def basis_for(firm: Firm, case: Case) -> Basis:
    """What a notice written now would rest on."""
    if (row := links.record_of(case)) is None:
        raise Conflict("No decision record is linked to this case.", code="no_record")
    if (version := catalogues.in_force(firm)) is None:
        raise Conflict("The firm has no catalogue of approved wordings yet.", code="no_catalogue")
    return _basis(firm, row, row.index, version.index)


def recheck(notice: Notice) -> tuple[Any, list[str]]:
    """An approved notice as it is stored now, and the checks that it fails."""
    firm = notice.firm
    basis = _basis(firm, notice.record, notice.record_index, notice.catalogue_index)
    if (texts := texts_of(firm, [notice.index]).get(notice.index)) is None:
        raise _erased()
    try:
        stored = json.loads(texts.get("notice", ""))
    except ValueError:
        stored = {}
    if not (failed := basis.failed(stored)):
        # It could have been swapped for another variant, which passes but was not the one approved.
        _sealed(firm, notice.index)
    return stored, failed


def is_current(notice: Notice) -> bool:
    version, record = catalogues.in_force(notice.firm), links.record_of(notice.case)
    now = record and record.index, version and version.index
    return now == (notice.record_index, notice.catalogue_index)


def text_of(notice: Notice) -> str:
    return str(json.loads(_sealed(notice.firm, notice.index)["notice"])["text"])


def pdf_of(notice: Notice) -> bytes:
    if (letter := Letter.objects.filter(notice=notice).first()) is None:
        raise _erased()
    approval = leaves_at(notice.firm, "notice.approved", [notice.approval_index]).get(notice.approval_index)
    pdf = bytes(letter.pdf)
    if approval is None or approval.facts != notice.facts(pdf=hashlib.sha256(pdf).hexdigest()):
        raise Conflict("The stored PDF is not the one that was approved.", code="damaged")
    return pdf


def _basis(firm: Firm, row: DecisionRecord, record_index: int, catalogue_index: int) -> Basis:
    record, catalogue = _sealed(firm, record_index)["record"], _sealed(firm, catalogue_index)["catalogue"]
    return Basis(row, record_index, catalogue_index, json.loads(record), json.loads(catalogue))


def _sealed(firm: Firm, index: int) -> dict[str, str]:
    """The verifier compares a notice with its record, so it could not see that the record was altered."""
    if (content := Content.objects.filter(firm=firm, index=index).first()) is None:
        raise _erased()
    leaf = next(parsed(Entry.objects.filter(firm=firm, index=index)), None)
    try:
        texts = seals.unpack(bytes(content.body))
    except ValueError:
        texts = {}
    if leaf is None or seals.seal(bytes(content.salt), texts) != leaf.sealed:
        raise Conflict(
            f"The text of entry {index} no longer matches its seal. Verify the log.", code="damaged"
        )
    return texts


def _erased() -> Conflict:
    return Conflict("The applicant's text has been erased.", code="erased")
