"""An answer may quote any customer whose question its model read, so it is erased with any of them."""

from collections.abc import Sequence

from ledger.access.authorise import SYSTEM
from ledger.access.models import Firm
from ledger.erasure.customers import digest_of, indexes_of
from ledger.erasure.erase import Copies, destroy
from ledger.erasure.holds import held_entries
from ledger.models import Content
from reports.analyst.models import Question


class AnswerCopies(Copies):
    def forget_customer(self, firm: Firm, customer_ref: str, conversations: Sequence[bytes]) -> None:
        theirs = set(indexes_of(firm, [digest_of(firm, customer_ref)]))
        quoting = Question.objects.filter(firm=firm).exclude(quoted=[]).values_list("outcome", "quoted")
        answers = {index for index, quoted in quoting if not theirs.isdisjoint(quoted)}
        # An open finding outranks erasure.
        kept = Content.objects.filter(firm=firm, index__in=answers - held_entries(firm).keys())
        if indexes := sorted(kept.values_list("index", flat=True)):
            destroy(firm, SYSTEM, indexes, "request")
