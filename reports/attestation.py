"""The firm's word on an issued report. It is an entry, and the report's files do not change."""

from dataclasses import dataclass
from uuid import UUID

from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.problems import Invalid
from ledger.reading import texts_of
from reports.figures.period import Period
from reports.issuing import report_of, require_current
from reports.models import Attestation, Report

MAX_STATEMENT = 4000


@dataclass(frozen=True)
class Attested:
    row: Attestation
    # None once it has been erased.
    statement: str | None


def attest(access: Access, id: UUID | str, statement: str, qualified: bool = False) -> Attested:
    """A qualified statement makes an exception. A later one corrects an earlier one, which stays on record."""
    access.require(Permission.ATTEST)
    with firm_scope(access.firm):
        lock_head(access.firm)
        report = report_of(access, id)
        if not statement.strip() or len(statement) > MAX_STATEMENT:
            raise Invalid(f"Give your statement, in at most {MAX_STATEMENT:,} characters.", param="statement")
        require_current(report)
        if not (report.verified or qualified):
            raise Invalid(
                "The log did not verify for this report, so the attestation must be qualified.",
                param="qualified",
            )
        for last in attestations_of(report)[:1]:
            # The same form, sent twice.
            if (last.statement, last.row.qualified, last.row.attested_by) == (
                statement,
                qualified,
                access.actor,
            ):
                return last
        period = Period.between(report.starts_at, report.ends_at).as_json()
        facts = {"report": str(report.id), **period, "qualified": qualified}
        entry = append(access.firm, access.actor, Draft("report.attested", facts, {"statement": statement}))
        row = Attestation.objects.create(
            firm=access.firm,
            report=report,
            index=entry.index,
            qualified=qualified,
            attested_by=access.actor,
            attested_at=entry.time,
        )
    return Attested(row, statement)


def attestations_of(report: Report) -> list[Attested]:
    """The one that stands comes first. A statement is written for the report's readers, so reading it is no reveal."""
    rows = list(Attestation.objects.filter(report=report).order_by("-index"))
    texts = texts_of(report.firm, [row.index for row in rows])
    return [Attested(row, texts.get(row.index, {}).get("statement")) for row in rows]
