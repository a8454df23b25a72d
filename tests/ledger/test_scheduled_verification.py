from datetime import timedelta

import pytest

from ledger import clock, reading, signer, tasks, walk
from ledger.access.authorise import OPERATOR, SYSTEM
from ledger.access.firms import end_grants
from ledger.checkpoints import head_of
from ledger.handover import rotate_key
from ledger.models import Bookmark, Job
from ledger.outbox import sending
from ledger.outbox.models import Delivery
from ledger.verification import last_verification, verify_and_record, verify_when_due
from tests.ledger.logs import cut_back, grow
from tests.receivers import mail_server
from tests.service import eventually


def beat(cast, **later):
    with clock.stopped_at(clock.now() + timedelta(**later)):
        verify_when_due(cast.firm)
        cast.run_jobs()
    signer.sign(cast.firm)
    return last_verification(cast.firm)


def tamper(cast, statement, *values):
    with cast.as_owner() as owner:
        assert owner.execute(statement, values or None).rowcount


def test_an_idle_log_is_checked_at_each_visit_but_grows_once_a_day(cast):
    size = grow(cast)
    times = [beat(cast, minutes=minutes).time for minutes in (0, 5, 10)]
    assert (head_of(cast.firm).size, cast.rows(Job), len(set(times))) == (size, [], 3)
    for minutes in (0, 5, 10):
        assert beat(cast, days=1, minutes=minutes).ok
    [leaf] = cast.leaves("log.verified")
    assert (leaf.actor, leaf.facts["size"], head_of(cast.firm).size) == (SYSTEM, size, size + 1)


def test_a_visit_reads_only_what_follows_the_last_verified_checkpoint_and_follows_keys(cast, monkeypatch):
    starts, sizes = [], []
    monkeypatch.setattr(walk, "entries", lambda *run: starts.append(run[1]) or reading.entries(*run))
    for _ in range(3):
        rotate_key(cast.firm, OPERATOR)
        sizes.append(grow(cast))
        unsigned = grow(cast, sign=False)
        found = beat(cast)
        assert (found.ok, found.size, found.signed_size) == (True, unsigned, sizes[-1])
    assert starts == [0, *sizes[:2]]


def test_a_changed_new_entry_is_named_at_the_next_visit(cast):
    size = grow(cast)
    beat(cast)
    grow(cast)
    tamper(cast, "UPDATE ledger_entry SET leaf = leaf || ' ' WHERE index = %s", size + 1)
    assert beat(cast).findings[0].index == size + 1


@pytest.mark.parametrize("rewritten", [0, 2, 5])
def test_a_log_cut_or_recomputed_and_signed_again_fails_against_the_last_verified_checkpoint(cast, rewritten):
    size = grow(cast)
    grow(cast, 2)
    beat(cast)
    cut_back(cast, size, signer_too=True)
    grow(cast, rewritten, mark="b")
    first = beat(cast).findings[0]
    assert (
        "is not what the checkpoint signed" if rewritten else f"it had {size + 2} entries"
    ) in first.detail


def test_old_damage_is_found_by_the_full_pass_and_told_once_until_it_is_mended(cast, mailoutbox, caplog):
    people = [cast.person(role).email for role in ("admin", "supervisor", "officer", "engineer")]
    index = cast.post_event()
    grow(cast)
    beat(cast)
    tamper(cast, "UPDATE gateway_turn SET decision = 'repaired'")
    assert beat(cast, minutes=5).ok
    for minutes in (0, 5, 10, 61):
        grow(cast)
        assert [found.index for found in beat(cast, days=1, minutes=minutes).findings] == [index]
    assert [mail.to for mail in mailoutbox] == [people[:1], people[1:2]]
    assert f"Entry {index}: The turn's row differs" in mailoutbox[0].body
    assert [leaf.facts["ok"] for leaf in cast.leaves("log.verified")] == [False, False]
    assert any(record.levelname == "ERROR" and cast.slug in record.message for record in caplog.records)

    tamper(cast, "UPDATE gateway_turn SET decision = 'passthrough'")
    assert beat(cast, days=1, hours=3).ok
    end_grants(cast.authority, cast.firm, OPERATOR)
    tamper(cast, "DELETE FROM gateway_turn")
    assert not beat(cast, days=3).ok
    assert [mail.to for mail in mailoutbox[2:]] == [people[:1]]


def test_a_passing_visit_does_not_hide_a_failed_full_pass_even_if_the_bookmark_is_wiped(cast):
    cast.post_event()
    grow(cast)
    beat(cast)
    tamper(cast, "DELETE FROM ledger_content")
    failed = verify_and_record(cast.firm, OPERATOR)
    tamper(cast, "UPDATE ledger_bookmark SET findings = '[]'")
    assert beat(cast, minutes=5) == failed
    assert cast.rows(Bookmark)[0].size > failed.size


def test_the_alarm_outlasts_a_long_outage_of_the_mail_server(cast):
    cast.person("admin")
    grow(cast)
    tamper(cast, "DELETE FROM ledger_entry WHERE index = 1")
    with mail_server() as mailbox:
        mailbox.answer = "451 Later"
        assert not beat(cast).ok
        for days in range(1, 13):
            mailbox.answer = "451 Later" if days < 11 else "250 OK"
            with clock.stopped_at(clock.now() + timedelta(days=days)):
                sending.send_now(cast.firm)
    assert [(row.status, row.attempts) for row in cast.rows(Delivery)] == [("delivered", 12)]


@pytest.mark.parametrize("damage", ["frontier = ''", "size = 3"])
def test_a_log_too_damaged_to_take_an_entry_still_raises_the_alarm(cast, mailoutbox, damage):
    cast.person("admin")
    grow(cast)
    tamper(cast, f"UPDATE ledger_log SET {damage}")
    assert not verify_and_record(cast.firm, OPERATOR).ok
    assert cast.leaves("log.verified") == []
    assert (last_verification(cast.firm).ok, len(mailoutbox)) == (False, 1)


def test_beats_task_has_the_real_worker_find_and_record_damage(service, cast, settings, monkeypatch):
    assert settings.CELERY_BEAT_SCHEDULE["verify"]["task"] == tasks.verify_logs.name
    index = cast.post_event()
    with cast.as_owner(guards=True) as owner:
        owner.execute("DELETE FROM ledger_content WHERE index = %s", [index])
    # Other tests' firms share this database.
    due = tasks.across_firms
    monkeypatch.setattr(tasks, "across_firms", lambda *asked: {(cast.firm.id,)} & set(due(*asked)))
    tasks.verify_logs()
    [leaf] = eventually(lambda: cast.leaves("log.verified"))
    assert [found["index"] for found in leaf.facts["findings"]] == [index]
