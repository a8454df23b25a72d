"""An officer approves the very text that they read, and only if the verifier passes it."""

import hashlib
import json
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from ledger.access.authorise import SYSTEM, Access
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.erasure.customers import digest_of
from ledger.problems import Conflict, Invalid
from reports.notices import writer
from supervisors.models import Case
from supervisors.notices import letters
from supervisors.notices.checking import Basis, Rejected, basis_for
from supervisors.notices.models import Cause, Letter, Notice
from supervisors.notices.voiding import pending, void
from supervisors.replies.writing import answerable

# Several times the longest that the writer can make.
MAX_NOTICE = 200_000


def notices_of(access: Access, case: Case) -> QuerySet[Notice]:
    rows = access.all(Notice).filter(case=case).order_by("index")
    return rows.select_related("case", "record", "approved_by", "reply__delivery")


def drafts(access: Access, case: Case) -> tuple[Basis, list[writer.Notice]]:
    """Writes nothing, and logs no read: whoever shows them to a person reveals the record's entry."""
    with firm_scope(access.firm):
        basis = basis_for(access.firm, case)
    return basis, writer.variants(basis.record, basis.catalogue)


def approve(access: Access, case_id: UUID, notice: Any, mark: str = "") -> Notice:
    """Call it outside any transaction: a failed verdict must commit, and the PDF is set between two locks."""
    if not isinstance(notice, dict) or len(json.dumps(notice)) > MAX_NOTICE:
        raise Invalid("Choose one of the notice's variants.", param="notice")
    firm = access.firm
    with firm_scope(firm):
        case, basis = _approvable(access, case_id, mark)
        if failed := basis.failed(notice):
            _submit(access, case, basis, notice, failed)
    if failed:
        raise Rejected("was not approved", failed)
    pdf = letters.render(notice["text"], fictional=basis.catalogue["fictional"] or firm.fictional)
    with firm_scope(firm):
        case, basis = _approvable(access, case_id, basis.mark)
        row = _submit(access, case, basis, notice, [])
        entry = append(
            firm, access.actor, Draft("notice.approved", row.facts(pdf=hashlib.sha256(pdf).hexdigest()))
        )
        row.approval_index, row.approved_by, row.approved_at = entry.index, access.person, entry.time
        row.save(force_insert=True)
        Letter.objects.create(firm=firm, notice=row, pdf=pdf)
    return row


def withdraw(access: Access, case_id: UUID) -> None:
    with firm_scope(access.firm):
        if not void(access.firm, access.actor, Cause.OFFICER, case=answerable(access, case_id)):
            raise Conflict("This case has no approval that can be withdrawn.", code="not_approved")


def _approvable(access: Access, case_id: UUID, mark: str) -> tuple[Case, Basis]:
    case = answerable(access, case_id)
    basis = basis_for(access.firm, case)
    if mark not in ("", basis.mark):
        raise Conflict(
            "The decision record or the catalogue has changed. Read the notice again.", code="basis_changed"
        )
    if pending(access.firm).filter(case=case).exists():
        raise Conflict(
            "A notice is already approved. Withdraw it to choose another.", code="already_approved"
        )
    if (
        access.all(Notice)
        .filter(case=case, record_index=basis.record_index)
        .exclude(delivered_at=None)
        .exists()
    ):
        raise Conflict("This decision's notice has already been delivered.", code="already_delivered")
    # Where no true notice can be written, this says why, which a list of failed checks would not.
    writer.write(basis.record, basis.catalogue)
    return case, basis


def _submit(access: Access, case: Case, basis: Basis, notice: dict[str, Any], failed: list[str]) -> Notice:
    row = Notice(
        firm=access.firm,
        case=case,
        record=basis.row,
        record_index=basis.record_index,
        catalogue_index=basis.catalogue_index,
    )
    facts = row.facts(record_entry=basis.record_index, catalogue_entry=basis.catalogue_index)
    about = digest_of(access.firm, basis.record["customer_ref"])
    written = Draft("notice.written", facts, {"notice": json.dumps(notice)}, about)
    row.index = append(access.firm, access.actor, written).index
    record_verdict(row, "approval", failed)
    return row


def record_verdict(notice: Notice, stage: str, failed: list[str]) -> None:
    facts = notice.facts(stage=stage, passed=not failed, failed=failed)
    append(notice.firm, SYSTEM, Draft("notice.checked", facts))
