"""Beat's sweeps visit the firms that have work, and no others."""

from datetime import timedelta

import pytest

from aaramse.celery import app
from gateway import tasks as gateway_tasks
from gateway.ingestion.tally import completeness_of
from ledger import clock, signer, tasks
from ledger.access.scope import across_firms, firm_scope
from ledger.erasure import tasks as erasure_tasks
from ledger.erasure.retention import set_retention
from ledger.outbox import tasks as outbox_tasks
from ledger.outbox import topics
from ledger.outbox.models import Delivery
from ledger.queues import Queue
from ledger.verification import verify_when_due


@pytest.fixture
def sent(monkeypatch):
    """The firms for which a sweep sends a task."""

    def sweep(sending, task):
        firms = []
        monkeypatch.setattr(task, "apply_async", lambda arguments, *_, **__: firms.append(arguments[0]))
        sending()
        return firms

    return sweep


def settle(cast):
    signer.sign(cast.firm)
    verify_when_due(cast.firm)


def test_a_log_is_verified_when_it_has_changed_or_is_due_and_idle_ones_take_turns(cast, sent, monkeypatch):
    def visited(idle=0):
        monkeypatch.setattr(tasks, "IDLE_LOGS_A_ROUND", idle)
        return str(cast.firm.id) in sent(tasks.verify_logs, tasks.verify_log)

    assert visited()
    settle(cast)
    assert (visited(), visited(idle=10**6)) == (False, True)
    for jump in (timedelta(days=1), timedelta(days=-1)):
        with clock.stopped_at(clock.now() + jump):
            assert visited()
    cast.post_event()
    assert visited()
    settle(cast)
    assert not visited()
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_log SET size = size - 1")
    assert visited()


def test_only_a_firm_whose_text_expires_is_visited_for_it(cast, outsider, sent):
    set_retention(cast.access("admin"), 0, 90)
    set_retention(outsider.access("admin"), 30, None)

    firms = sent(erasure_tasks.expire_everywhere, erasure_tasks.expire_firm)

    assert (str(cast.firm.id) in firms, str(outsider.firm.id) in firms) == (True, False)


def test_only_a_log_that_has_grown_is_tallied(cast, outsider, monkeypatch):
    for firm in (cast.firm, outsider.firm):
        completeness_of(firm)
    cast.post_event()
    visited = []
    monkeypatch.setattr(gateway_tasks, "load_firm", lambda firm_id: firm_id)
    monkeypatch.setattr(gateway_tasks, "completeness_of", visited.append)

    gateway_tasks.tally_completeness()

    assert (cast.firm.id in visited, outsider.firm.id in visited) == (True, False)


def test_a_log_is_stamped_until_its_last_entry_is_covered(cast):
    def due():
        return (cast.firm.id,) in across_firms("aaramse_logs_to_stamp")

    assert due()
    with cast.as_owner(guards=True) as owner:
        owner.execute(
            "INSERT INTO ledger_timestamp (firm_id, index, checkpoint, response, time, received_at) "
            "SELECT firm_id, size - 1, '', '', now(), now() FROM ledger_log"
        )
    assert not due()
    cast.post_event()
    assert due()


def test_only_a_firm_with_old_notifications_is_pruned(cast, outsider, monkeypatch):
    for firm, days in ((cast, 91), (outsider, 89)):
        then = clock.now() - timedelta(days=days)
        with firm_scope(firm.firm):
            Delivery.objects.create(
                firm=firm.firm,
                topic=topics.TEST.name,
                channel="mail",
                recipient="a@bank.example",
                status="delivered",
                created_at=then,
                due_at=then,
                ended_at=then,
            )
    visited = []
    monkeypatch.setattr(outbox_tasks.pruning, "prune", visited.append)

    outbox_tasks.prune_everywhere()

    assert (cast.firm in visited, outsider.firm in visited) == (True, False)


def test_tasks_that_read_a_whole_log_go_to_the_bulk_queue_and_sweeps_do_not():
    def queue_of(task):
        return app.amqp.router.route({}, task.name)["queue"].name

    long = (
        gateway_tasks.tally_completeness,
        erasure_tasks.expire_firm,
        outbox_tasks.prune_everywhere,
        tasks.verify_log,
    )

    assert set(map(queue_of, long)) == {Queue.BULK}
    assert set(map(queue_of, (tasks.sweep_jobs, outbox_tasks.send_due))) == {Queue.UPKEEP}
