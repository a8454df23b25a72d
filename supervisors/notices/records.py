"""Takes a lender's decision record. All that it says of the applicant is sealed, erasable text."""

import json
from datetime import date, datetime, time, timedelta

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.erasure.customers import digest_of
from ledger.problems import Conflict, Invalid
from ledger.proofs.leaves import timestamp
from ledger.reading import texts_of
from reports.notices.record import due_on, read_record
from supervisors.notices.links import key_of, link_posted
from supervisors.notices.models import Cause, DecisionRecord
from supervisors.notices.voiding import void

RECORDED, REVISED, DUPLICATE = STATUSES = "recorded", "revised", "duplicate"


def post(access: Access, sent: object) -> tuple[DecisionRecord, str]:
    """The same `id` with other content is a revision. Replaying an erased record restores nothing."""
    access.require(Permission.POST_RECORDS)
    firm, record = access.firm, read_record(sent)
    # A day's grace, as the lender's system may keep its dates in another zone.
    not_before = datetime.combine(date.fromisoformat(record["decided_on"]) - timedelta(1), time(), firm.zone)
    if clock.now() < not_before:
        raise Invalid("decided_on is in the future. Check it, and completed_on.", param="decided_on")
    texts = {"record": json.dumps(record), "customer_ref": record["customer_ref"]}
    key, due_at = key_of(firm, record["id"]), datetime.combine(due_on(record), time(23, 59, 59), firm.zone)
    with firm_scope(firm):
        lock_head(firm)
        if row := access.all(DecisionRecord).filter(key=key).first():
            held = texts_of(firm, [row.index]).get(row.index)
            if held in (None, texts):
                return row, DUPLICATE
            if held and held["customer_ref"] != record["customer_ref"]:
                raise Conflict(
                    "This id is already another customer's application.", param="id", code="other_customer"
                )
        clock_moved = row is not None and row.due_at != due_at
        row = row or DecisionRecord(firm=firm, key=key)
        row.revision, row.declined, row.due_at = row.revision + 1, record["decision"] == "declined", due_at
        facts = {
            "record": str(row.id),
            "revision": row.revision,
            "declined": row.declined,
            "due_at": timestamp(due_at),
        }
        row.index = append(firm, access.actor, Draft("notice.record", facts, texts)).index
        row.save()
        void(firm, access.actor, Cause.RECORD, record=row)
        customer = digest_of(firm, record["customer_ref"])
        link_posted(firm, access.actor, row, customer, not_before, clock_moved=clock_moved)
    return row, REVISED if row.revision > 1 else RECORDED
