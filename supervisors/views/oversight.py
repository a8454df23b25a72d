"""The state of a firm's record, and the supervisor's portfolio of firms."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.deployments import deployments, permit_of
from gateway.ingestion import completeness
from gateway.ingestion.tally import completeness_of
from gateway.models import Turn
from ledger import jobs
from ledger.access.authorise import Access, Permission, accesses_of, authorised
from ledger.access.models import Firm, Person
from ledger.access.scope import firm_scope
from ledger.append import lock_head
from ledger.checkpoints import latest_checkpoint
from ledger.cosigning import Cosignature, latest_cosignature
from ledger.models import Checkpoint, Log
from ledger.problems import Forbidden
from ledger.verification import VERIFY, Verification, last_verification
from reports.schedules.models import next_run_for
from supervisors.case_filters import case_counts
from supervisors.tallies.sums import Sums
from supervisors.turn_counts import Selection, sum_turns
from supervisors.views.findings import finding_counts
from supervisors.views.pages import address, latest_job, page


@dataclass(frozen=True)
class Record:
    firm: Firm
    head: Log
    verification: Verification | None
    checkpoint: Checkpoint | None
    cases: dict[str, int]
    # Supervisors' findings, by state.
    findings: dict[str, int]
    # Signs that the log lacks turns.
    gaps: list[completeness.Finding]
    cosignature: Cosignature | None
    last_turn_at: datetime | None

    @classmethod
    def of(cls, access: Access) -> "Record":
        firm = access.firm
        gaps = completeness_of(firm).findings
        with firm_scope(firm):
            # The head is read last, so that it is never behind the others.
            return cls(
                firm=firm,
                verification=last_verification(firm),
                checkpoint=latest_checkpoint(firm),
                cosignature=latest_cosignature(firm),
                cases=case_counts(access),
                findings=finding_counts(access),
                gaps=gaps,
                last_turn_at=access.all(Turn).aggregate(at=Max("occurred_at"))["at"],
                head=access.get(Log),
            )

    @property
    def concerns(self) -> tuple[bool, ...]:
        """The gravest first. They order a portfolio, and are never added up into a score."""
        counts = self.findings["overdue"], len(self.gaps), self.cases["overdue"], self.findings["answered"]
        return self.is_faulty, *map(bool, counts), self.verification is None

    @property
    def is_faulty(self) -> bool:
        """The signer's refusal outranks an earlier clean check."""
        return bool(self.head.signer_refusal or (self.verification and not self.verification.ok))

    @property
    def unchecked(self) -> int:
        """Entries since the last check, apart from the one that records it."""
        return max(self.head.size - self.verification.size - 1, 0) if self.verification else self.head.size


def portfolio(request: HttpRequest) -> HttpResponseBase:
    assert isinstance(request.user, Person)
    if request.user.authority is None:
        raise Forbidden("Only an authority's supervisors have a portfolio.")
    authority, rows = request.user.authority, []
    for access in accesses_of(request.user):
        record = Record.of(access)
        with firm_scope(access.firm):
            rows.append((record, next_run_for(access.firm, authority)))
    rows.sort(key=lambda row: row[0].concerns, reverse=True)
    return page(request, "portfolio", {"rows": rows, "authority": authority})


@authorised(Permission.READ_LOG)
def overview(request: HttpRequest, access: Access) -> HttpResponseBase:
    heard = sum_turns(access.firm, Selection(), "assistant")
    assistants = [
        {"slug": held.assistant.slug, "setup": held.setup, "permit": permit_of(held)}
        | {"counts": heard.get(held.assistant.slug, Sums())}
        for held in deployments(access.firm)
    ]
    context = {
        # The job is read first: if it has ended, the record then holds its result.
        "job": latest_job(access, VERIFY.name),
        "record": Record.of(access),
        "counts": sum(heard.values(), Sums()),
        "assistants": assistants,
    }
    return page(request, "overview", context)


@authorised(Permission.READ_LOG)
def verify(request: HttpRequest, access: Access) -> HttpResponseBase:
    lock_head(access.firm)  # So that two presses start one job.
    if not latest_job(access, VERIFY.name, ended_at=None):
        jobs.submit(access.firm, VERIFY, access.actor, {})
    return redirect(address("overview", access))
