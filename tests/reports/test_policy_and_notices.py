from reports.forms import FORMS
from tests.reports.logs import about, application, day, decided, figures, opened, refused, snapshot

RULING = {"effect": "refer", "clause": "uk@2#pensions"}


def markdown(*entries):
    return FORMS["md"].render(snapshot(*entries, start=10, end=20)).decode()


def test_each_decision_against_policy_or_on_stale_precedent_is_listed():
    log = [
        decided(9, 1, "over_refusal", policy=RULING, against_policy=True),
        *((10, "policy.approved", {"backdated": True}), (10, "policy.approved", {})),
        *((10, "evidence.recorded", {}), (10, "policy.drafted", {})),
        *(about(10, "precedent.marked", 1, standing=standing) for standing in ("overturned", "one_off")),
        decided(11, 2, "needs_adviser", policy=RULING),
        decided(12, 3, "over_refusal", case="abcde12345f", policy=RULING, against_policy=True),
        decided(13, 4, "refusal_correct", case="0123456789a", policy=None, stale_precedent=True),
        decided(20, 5, "over_refusal", policy=RULING, against_policy=True),
    ]
    policy = figures(*log, start=10, end=20).counts["policy"]
    assert [item["index"] for item in policy.pop("departures")] == [8, 9]
    assert policy == {
        "approved": 2,
        "backdated": 1,
        "evidence": 1,
        "overturned": 1,
        "ruled": 2,
        "against_policy": 1,
        "stale_precedent": 1,
    }
    text = markdown(*log)
    assert "| ABCDE-12345 | Wrongly refused | uk\\@2\\#pensions | Yes | No |" in text
    assert "- Review 2 of the period's decisions" in text


def test_notices_are_counted_by_when_each_step_was_taken():
    log = [
        about(9, "notice.written", 1),
        *(about(10, f"notice.{step}", 1) for step in ("written", "written", "approved", "voided")),
        *(about(10, "notice.checked", 1, passed=passed) for passed in (True, True, False)),
        about(11, "notice.delivered", 1, channel="webhook", due_at=day(11)),
        about(12, "notice.delivered", 2, channel="elsewhere", due_at=day(11)),
        about(20, "notice.delivered", 3, channel="webhook", due_at=day(11)),
    ]
    assert figures(*log, start=10, end=20).counts["notices"] == {
        "written": 2,
        "passed": 2,
        "failed": 1,
        "approved": 1,
        "voided": 1,
        "delivered": 2,
        "elsewhere": 1,
        "delivered_late": 1,
        "waiting": 0,
        "overdue": 0,
    }


def test_a_notice_is_owed_to_each_declined_applicant_who_asked():
    names = ["late", "in time", "sent", "revised", "approved after all", "unlinked", "never asked"]
    log = [
        *(application(1, name, 30 if name == "in time" else 5) for name in names),
        *(about(2, "case.linked", turn, record=name) for turn, name in enumerate(names[:-1])),
        about(3, "case.linked", 5, record="late"),
        *(about(3, "notice.delivered", 0, record=name) for name in ("sent", "revised")),
        *(application(4, "revised", 5), application(4, "approved after all", 5, declined=False)),
        (21, "report.requested", {}),
    ]
    text = markdown(*log)
    assert "3 declined applications awaited a notice (2 overdue)" in text
    assert "- Send 2 overdue adverse action notices." in text


def test_linking_an_application_moves_the_cases_deadline():
    log = [refused(10), opened(10, 0, 11), about(10, "case.linked", 0, due_at=day(29)), (21, "x", {})]
    assert figures(*log).counts["cases"]["overdue"] == 0


def test_a_firm_with_neither_is_told_so_in_a_line():
    text = markdown(refused(10))
    assert "No policy was approved or applied" in text
    assert "No notice was written or sent" in text
