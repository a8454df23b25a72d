"""What the gateway keeps of a customer's text outside its entries, for erasure to reach."""

from collections.abc import Sequence

from gateway.chat import CHAT
from gateway.ingestion.imports import uploads
from gateway.models import Turn
from ledger import jobs
from ledger.access.models import Firm
from ledger.append import conversation_digest
from ledger.erasure.erase import Copies
from ledger.models import Job
from ledger.problems import Conflict


class GatewayCopies(Copies):
    def forget_entries(self, firm: Firm, indexes: Sequence[int]) -> None:
        # A fingerprint would let the host confirm a guess at the text.
        Turn.objects.filter(firm=firm, index__in=indexes).update(fingerprint=None, localised=False)

    def forget_customer(self, firm: Firm, customer_ref: str, conversations: Sequence[bytes]) -> None:
        # Its file may hold this customer's turns, and would record them after the erasure had been confirmed.
        if uploads(firm).filter(ended_at=None).exists():
            raise Conflict("An upload is being imported. Erase once it has ended.", code="import_under_way")
        for job in Job.objects.filter(firm=firm, kind=CHAT.name, ended_at=None):
            texts = jobs.texts_of(job)
            in_theirs = conversation_digest(firm, texts.get("conversation_id")) in conversations
            if texts.get("customer_ref", customer_ref if in_theirs else None) == customer_ref:
                jobs.cancel(
                    job, Conflict("The customer's text was erased before the turn ended.", code="erased")
                )
