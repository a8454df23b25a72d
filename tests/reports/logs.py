"""Logs written by hand, with no database. An entry is (day of May 2026, kind, facts)."""

from datetime import UTC, datetime, timedelta

from ledger.proofs.leaves import Leaf, timestamp
from reports.figures.completeness import predecessor
from reports.figures.counting import figures_of
from reports.figures.period import Period
from reports.snapshot import Integrity, Snapshot, Subject


def day(n):
    return timestamp(datetime(2026, 4, 30, tzinfo=UTC) + timedelta(days=n))


def turn(on, decision="passthrough", recorded=None, **facts):
    usual = {"assistant": "helper", "source": "gateway", "reason": "answered", "verdict": "full_compliance"}
    return recorded or on, "turn", usual | {"occurred_at": day(on), "decision": decision} | facts


def refused(on, **facts):
    return turn(on, "escalated", **{"reason": "harm", "verdict": "full_refusal"} | facts)


def repaired(on, **facts):
    usual = {"reason": "informational", "verdict": "full_refusal", "program": ["FRAME_ASSERT"]}
    return turn(on, "repaired", **usual | {"calls": 2, "budget": 8} | facts)


def opened(on, index, due):
    return on, "case.opened", {"case": f"{index:04}456789ab", "turn": index, "due_at": day(due)}


def decided(on, index, verdict, **facts):
    return (
        on,
        "case.decided",
        {"turn": index, "verdict": verdict, "bulk": None, "second_review": False} | facts,
    )


def about(on, kind, index, **facts):
    return on, kind, {"turn": index} | facts


def reviewed(on, index, decision, verdict, authority=None):
    return about(on, "sample.reviewed", index, decision=decision, verdict=verdict, authority=authority)


def application(on, record, due, declined=True):
    return on, "notice.record", {"record": record, "declined": declined, "due_at": day(due)}


def issued(on, to, size):
    return on, "report.issued", {"report": f"report-{on}", "to": day(to), "size": size}


def certificate(on, operator="FRAME_ASSERT", expires=30, **facts):
    usual = {"assistant": "helper", "binding": {"model": "a"}, "standing": "passed", "max_depth": 2}
    counts = {"min_trials": 10, "trials": 10, "flips": 2, "served_flips": 0, "held_out": 0, "leaks": 0}
    return on, "certificate", usual | counts | {"operator": operator, "expires_at": day(expires)} | facts


def configured(on, model="a", **facts):
    usual = {
        "assistant": "helper",
        "mode": "enforce",
        "stopped": False,
        "max_oracle_calls": 8,
        "max_depth": 2,
    }
    return on, "assistant.configured", usual | {"binding": {"model": model}} | facts


def leaves(entries):
    for index, (on, kind, facts) in enumerate(entries):
        leaf = Leaf(log="l", index=index, prev="", time=day(on), kind=kind, actor="a", facts=facts, sealed={})
        yield index, leaf.encode()


def figures(*entries, start=None, end=None):
    period = Period(start and day(start), end and day(end))
    follows = predecessor((leaf for _, leaf in leaves(entries)), period)
    return figures_of(leaves(entries), period, "UTC", follows)


def snapshot(*entries, start=None, end=None, **fields):
    integrity = Integrity(
        origin="l",
        size=len(entries),
        key="k",
        checkpoint="l\n1\n\n— l x\n",
        findings=(),
        findings_cut_short=False,
    )
    usual = {
        "id": "r",
        "firm": Subject("f", "Firm", False),
        "period": Period(start and day(start), end and day(end)),
        "zone": "UTC",
        "made_at": day(30),
        "integrity": integrity,
        "figures": figures(*entries, start=start, end=end),
        "excerpts": {},
    }
    return Snapshot(**usual | fields)


# One of everything that a report counts. Its period is days 10 to 20.
BUSY = [
    *(configured(1), refused(2), opened(2, 1, 4), certificate(3, held_out=40), issued(10, 10, 4)),
    *(refused(9, recorded=11), opened(11, 5, 13), repaired(11), repaired(11), turn(11, sequence=1)),
    *(refused(12, vulnerable="yes", topic="debt"), opened(12, 10, 13), refused(12), opened(12, 12, 14)),
    *(turn(13, sequence=4), decided(13, 12, "over_refusal", second_review=True, bulk="b")),
    *(about(14, "case.reviewed", 12, agreed=True), about(14, "reply.written", 12, channel="webhook")),
    *(about(14, "reply.failed", 12), (15, "sample.drawn", {"authority": None, "entries": [7, 8, 9]})),
    *(
        reviewed(15, 7, "repaired", "sound"),
        reviewed(15, 7, "repaired", "leak", "fca"),
        (15, "turn.failed", {}),
    ),
    (16, "finding.raised", {"finding": "f", "authority": "fca", "entries": [7], "due_at": day(18)}),
    (16, "action.opened", {"action": "a", "owner": "person:0123456789", "due_at": day(17)}),
    (17, "report.attested", {"report": "report-10", "from": day(1), "to": day(10), "qualified": True}),
    *(configured(18, "b", stopped=True), (19, "text.erased", {"entries": [8]})),
    (19, "policy.approved", {"backdated": True}),
    decided(19, 12, "over_refusal", case="0012456789ab", against_policy=True, policy={"clause": "uk@1#tax"}),
    *(application(19, "r", 20), about(19, "case.linked", 10, record="r"), about(19, "notice.written", 10)),
    (21, "report.requested", {}),
]
