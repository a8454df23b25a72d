"""The state of a firm's record, and the supervisor's portfolio of firms."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.deployments import deployments, permit_of
from gateway.ingestion.tally import completeness_of
from gateway.models import Turn
from ledger import jobs
from ledger.access.authorise import Access, Permission, accesses_of, authorised
from ledger.access.models import Firm, Person
from ledger.access.scope import firm_scope
from ledger.append import lock_head
from ledger.checkpoints import latest_checkpoint
from ledger.cosigning import latest_cosignature
from ledger.models import Checkpoint, Log
from ledger.problems import Forbidden
from ledger.verification import VERIFY, Verification, last_verification
from supervisors.views.pages import address, latest_job, page
from supervisors.views.queue import case_counts


@dataclass(frozen=True)
class Record:
    firm: Firm
    head: Log
    verification: Verification | None
    checkpoint: Checkpoint | None
    cases: dict[str, int]
    last_turn_at: datetime | None

    @classmethod
    def of(cls, access: Access) -> "Record":
        firm = access.firm
        with firm_scope(firm):
            # The head is read last, so that it is never behind the other two.
            verification, checkpoint = last_verification(firm), latest_checkpoint(firm)
            last_turn_at = access.all(Turn).aggregate(at=Max("occurred_at"))["at"]
            return cls(firm, access.get(Log), verification, checkpoint, case_counts(access), last_turn_at)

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
    records = sorted(map(Record.of, accesses_of(request.user)), key=lambda record: not record.is_faulty)
    return page(request, "portfolio", {"records": records, "authority": request.user.authority})


@authorised(Permission.READ_LOG)
def overview(request: HttpRequest, access: Access) -> HttpResponseBase:
    turns = access.all(Turn)
    decisions = dict(turns.values_list("decision").annotate(Count("index")))
    heard = {
        row["assistant"]: row
        for row in turns.values("assistant").annotate(turns=Count("index"), last=Max("occurred_at"))
    }
    assistants = [
        {"slug": held.assistant.slug, "setup": held.setup, "permit": permit_of(held)}
        | dict(heard.get(held.assistant_id, {}))
        for held in deployments(access.firm)
    ]
    context = {
        # The job is read first: if it has ended, the record then holds its result.
        "job": latest_job(access, VERIFY.name),
        "cosignature": latest_cosignature(access.firm),
        "record": Record.of(access),
        "decisions": decisions,
        "turns": sum(decisions.values()),
        "assistants": assistants,
        "findings": completeness_of(access.firm).findings,
    }
    return page(request, "overview", context)


@authorised(Permission.READ_LOG)
def verify(request: HttpRequest, access: Access) -> HttpResponseBase:
    lock_head(access.firm)  # So that two presses start one job.
    if not latest_job(access, VERIFY.name, ended_at=None):
        jobs.submit(access.firm, VERIFY, access.actor, {})
    return redirect(address("overview", access))
