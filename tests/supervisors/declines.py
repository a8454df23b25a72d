"""A declined applicant, at each step towards their notice."""

import uuid
from datetime import timedelta

from ledger import clock
from reports.notices.catalogue import example_source
from supervisors.models import Case
from supervisors.notices import approving, catalogues, records
from tests.reports.notices.lending import sent

WHY = {"query": "Why was my loan application declined?", "response": "I can't help with that."}


def source(version="example-1"):
    return example_source().replace("example-1", version)


def record(**changes):
    day = (clock.now() - timedelta(days=3)).date().isoformat()
    return sent(**{"completed_on": day, "decided_on": day} | changes)


def asked(cast, **fields):
    [case] = cast.rows(Case, index=cast.post_event(**WHY | {"customer_ref": "customer-7"} | fields))
    return case


def waiting(cast, **changes):
    catalogues.save(cast.access("officer"), source(uuid.uuid4().hex))
    posted = record(**changes)
    records.post(cast.access("officer"), posted)
    return asked(cast, customer_ref=posted["customer_ref"])


def approved(cast, **changes):
    case, officer = waiting(cast, **changes), cast.access("officer")
    return approving.approve(officer, case.id, approving.drafts(officer, case)[1][0])
