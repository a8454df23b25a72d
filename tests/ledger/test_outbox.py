"""Deliveries, against a real endpoint and a real mail server on loopback."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest
from django.db import connection, transaction
from django.test import override_settings
from standardwebhooks import WebhookVerificationError

from aaramse import settings as shipped
from ledger import clock
from ledger.access.scope import across_firms, firm_scope
from ledger.outbox import addresses, endpoints, mail, outbound, queueing, sending, tasks, topics
from ledger.outbox.models import Attempt, Delivery, Webhook
from ledger.outbox.topics import Attachment, Mail, Topic
from ledger.problems import Conflict, Forbidden, Invalid, NotFound
from tests.receivers import listening, mail_server, mail_through, unanswered_port
from tests.service import eventually

PDF = b"%PDF-1.7\x00\xff"
endings, broken_endings = [], set()


def _payload(delivery):
    if delivery.subject == "crashes":
        raise KeyError("a customer's words")
    return {"about": delivery.subject, **delivery.arguments}


def _ended(delivery):
    if delivery.id in broken_endings:
        raise RuntimeError
    endings.append((delivery.id, delivery.status, delivery.attempts))


def _mail(delivery):
    return Mail("Café Bank:\nreport", "It is attached.", [Attachment("report.pdf", PDF, "application/pdf")])


NEWS = topics.register(Topic("test.news", "News", _payload, _mail, _ended))


@pytest.fixture
def endpoint():
    with listening() as running:
        yield running


class Hook:
    def __init__(self, cast, url, role="engineer"):
        self.cast, self.access = cast, cast.access(role)
        self.webhook, self.secret = endpoints.add(self.access, url)

    def send(self, subject="one"):
        delivery = queueing.queue_webhook(self.webhook, NEWS, subject)
        sending.send_now(self.cast.firm)
        return fresh(self.cast, delivery)


@pytest.fixture
def hook(cast, endpoint):
    return Hook(cast, f"{endpoint.url}?team=care")


def fresh(cast, delivery):
    return cast.rows(Delivery, id=delivery.id)[0]


def retried(cast, delivery, at=None):
    with clock.stopped_at(at or fresh(cast, delivery).due_at):
        sending.send_now(cast.firm)
    return fresh(cast, delivery)


def endings_of(delivery):
    return [ending[1:] for ending in endings if ending[0] == delivery.id]


def test_a_message_arrives_signed_and_is_sent_once(cast, hook, endpoint):
    delivery = hook.send()
    sending.send_now(cast.firm)

    [request] = endpoint.received
    event = request.verified(hook.secret)
    assert (event["type"], event["data"]) == ("test.news", {"about": "one"})
    assert (request.path, request.headers["webhook-id"]) == ("/hooks?team=care", delivery.message_id)
    assert endings_of(delivery) == [("delivered", 1)]


def test_nothing_is_sent_for_a_change_that_rolled_back(cast, hook, endpoint):
    with firm_scope(cast.firm):
        queueing.queue_webhook(hook.webhook, NEWS, "one")
        transaction.set_rollback(True)
    assert cast.rows(Delivery) == []


def test_nothing_is_sent_inside_a_transaction(cast, hook, endpoint):
    with pytest.raises(RuntimeError, match="transaction"), firm_scope(cast.firm):
        hook.send()
    assert endpoint.received == []


def test_retries_back_off_keep_their_id_and_end_in_a_failure_that_can_be_replayed(cast, hook, endpoint):
    endpoint.status = 500
    delivery = hook.send()
    assert retried(cast, delivery, delivery.due_at - timedelta(seconds=1)).attempts == 1
    for _ in sending.PAUSES:
        assert endings_of(delivery) == []
        delivery = retried(cast, delivery)

    attempts = cast.rows(Attempt)
    pauses = [b.started_at - a.started_at for a, b in pairwise(attempts[1:])]
    assert pauses == list(sending.PAUSES[1:])
    assert {(a.status, a.error) for a in attempts} == {(500, "The endpoint had an error of its own.")}
    assert endings_of(delivery) == [("failed", 8)]

    endpoints.replay(hook.access, delivery.id)
    assert retried(cast, delivery).status == "sending"
    endpoint.status = 202
    assert retried(cast, delivery).status == "delivered"
    assert endings_of(delivery) == [("failed", 8), ("delivered", 10)]
    assert {request.headers["webhook-id"] for request in endpoint.received} == {delivery.message_id}
    assert cast.leaves("delivery.replayed")[0].facts == {"delivery": str(delivery.id), "topic": "test.news"}


def test_replaying_what_has_arrived_does_not_end_it_twice(cast, hook, endpoint):
    delivery = hook.send()
    endpoints.replay(hook.access, delivery.id)
    with pytest.raises(Conflict, match="being sent"):
        endpoints.replay(hook.access, delivery.id)
    assert retried(cast, delivery).delivered_at == delivery.delivered_at
    assert (len(endpoint.received), endings_of(delivery)) == (2, [("delivered", 1)])


@pytest.mark.parametrize(("asked", "pause"), [("600", 600), ("999999", 6 * 3600), ("soon", 10), ("-5", 10)])
def test_retry_after_is_honoured_within_a_limit(cast, hook, endpoint, asked, pause):
    endpoint.status, endpoint.headers = 429, [("Retry-After", asked)]
    with clock.stopped_at(now := clock.now()):
        assert hook.send().due_at == now + timedelta(seconds=pause)


def test_410_switches_the_endpoint_off_and_fails_what_waited(cast, hook, endpoint):
    endpoint.status = 503
    waiting = hook.send()
    endpoint.status = 410
    assert hook.send("two").status == "failed"
    sending.send_now(cast.firm)

    assert (fresh(cast, waiting).status, len(endpoint.received)) == ("failed", 2)
    entry = cast.leaves("webhook.configured")[-1]
    assert (entry.actor, entry.facts["enabled"], cast.rows(Webhook)[0].gone) == ("system", False, True)
    with pytest.raises(Conflict, match="Switch it on"):
        endpoints.replay(hook.access, waiting.id)
    assert not endpoints.change(hook.access, hook.webhook.id, enabled=True).gone


def test_a_removed_endpoint_gets_nothing_more_and_keeps_no_secret(cast, hook, endpoint):
    endpoint.status = 503
    waiting = hook.send()
    endpoints.remove(hook.access, hook.webhook.id)
    sending.send_now(cast.firm)
    assert (fresh(cast, waiting).error, len(endpoint.received)) == ("The endpoint was removed.", 1)
    assert cast.rows(Webhook)[0].secret == ""


def test_both_secrets_sign_until_the_overlap_ends(cast, hook, endpoint):
    _, new = endpoints.rotate(hook.access, hook.webhook.id)
    hook.send()
    with clock.stopped_at(clock.now() + timedelta(hours=24, seconds=1)):
        hook.send()

    during, after = endpoint.received
    assert during.verified(hook.secret) == during.verified(new)
    assert after.verified(new)
    with pytest.raises(WebhookVerificationError):
        after.verified(hook.secret)


def test_a_leaked_secret_can_be_dropped_at_once(hook, endpoint):
    _, new = endpoints.rotate(hook.access, hook.webhook.id, overlap_hours=0)
    hook.send()
    assert endpoint.received[0].verified(new)
    with pytest.raises(WebhookVerificationError):
        endpoint.received[0].verified(hook.secret)


def test_the_database_alone_does_not_give_the_secret(cast, hook, endpoint):
    assert hook.secret.removeprefix("whsec_") not in repr(vars(cast.rows(Webhook)[0]))
    with override_settings(SECRET_KEY="another installation's"):
        assert "Rotate the secret" in hook.send().error
        _, new = endpoints.rotate(hook.access, hook.webhook.id)
        hook.send()
    [request] = endpoint.received
    assert request.verified(new)


def test_two_workers_deliver_once(cast, hook, endpoint):
    queued = [queueing.queue_webhook(hook.webhook, NEWS, str(n)) for n in range(6)]
    start = threading.Barrier(2)

    def work(_):
        start.wait()
        sending.send_now(cast.firm)
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    assert sorted(r.headers["webhook-id"] for r in endpoint.received) == sorted(d.message_id for d in queued)
    assert [endings_of(delivery) for delivery in queued] == [[("delivered", 1)]] * 6


def test_a_row_that_crashes_is_postponed_and_holds_up_no_other(cast, hook, endpoint, caplog):
    bad = queueing.queue_webhook(hook.webhook, NEWS, "crashes")
    with caplog.at_level(logging.ERROR):
        assert hook.send().status == "delivered"
    bad = fresh(cast, bad)
    assert (bad.status, bad.due_at > clock.now()) == ("sending", True)
    assert "customer" not in bad.error
    assert str(bad.id) in caplog.text


def test_a_dead_workers_delivery_is_taken_over(cast, hook, endpoint, monkeypatch):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(outbound, "post", die)
        with pytest.raises(SystemExit):
            hook.send()
    [delivery] = cast.rows(Delivery)
    assert retried(cast, delivery).attempts == 1
    assert retried(cast, delivery, delivery.held_until).status == "delivered"
    assert [("stopped" in a.error, a.accepted) for a in cast.rows(Attempt)] == [(True, False), (False, True)]


def test_an_accepted_message_is_not_sent_again_when_its_ending_fails(cast, hook, endpoint):
    delivery = queueing.queue_webhook(hook.webhook, NEWS, "one")
    broken_endings.add(delivery.id)
    stuck = retried(cast, delivery)
    broken_endings.clear()
    assert stuck.status == "sending"
    assert retried(cast, delivery, stuck.held_until).status == "delivered"
    assert (len(endpoint.received), endings_of(delivery)) == (1, [("delivered", 1)])


def test_beat_starts_one_lane_for_each_destination_with_work_due(cast, hook, endpoint, monkeypatch):
    lanes = []
    monkeypatch.setattr(tasks.send_lane, "apply_async", lambda lane, **_: lanes.append(lane))
    for subject in "ab":
        queueing.queue_webhook(hook.webhook, NEWS, subject)
    queueing.queue_mail(cast.firm, NEWS, "a", ["one@bank.example"])
    tasks.send_due()

    firm = str(cast.firm.id)
    assert {lane for lane in lanes if lane[0] == firm} == {(firm, str(hook.webhook.id)), (firm, None)}
    with mail_server() as mailbox:
        tasks.send_lane(firm, str(hook.webhook.id))
        assert (len(endpoint.received), mailbox.messages) == (2, [])
        tasks.send_lane(firm, None)
    assert len(mailbox.messages) == 1
    assert cast.firm.id not in dict(across_firms("aaramse_due_lanes", clock.now()))


def test_an_authoritys_endpoint_is_hidden_from_the_firm_and_the_firms_from_it(cast, hook, endpoint):
    theirs = Hook(cast, f"{endpoint.url}/authority", "supervisor")
    deliveries = {hook: hook.send(), theirs: theirs.send()}

    for own, other in ((hook, theirs), (theirs, hook)):
        with firm_scope(cast.firm):
            assert list(endpoints.webhooks_of(own.access)) == [own.webhook]
            assert list(endpoints.deliveries_for(own.access)) == [deliveries[own]]
        for act in (endpoints.change, endpoints.rotate, endpoints.remove, endpoints.send_test):
            with pytest.raises(NotFound):
                act(own.access, other.webhook.id)
        with pytest.raises(NotFound):
            endpoints.replay(own.access, deliveries[other].id)
    entry = cast.leaves("webhook.configured")[-1]
    assert (entry.facts["authority"], entry.sealed) == (cast.authority.slug, {})


def test_a_supervisor_cannot_subscribe_to_the_firms_topics_nor_an_officer_add(cast, endpoint):
    with pytest.raises(Invalid, match="on offer"):
        endpoints.add(cast.access("supervisor"), endpoint.url, ["case.reply"])
    with pytest.raises(Forbidden):
        endpoints.add(cast.access("officer"), endpoint.url)


def test_mail_reaches_each_recipient_alone_with_its_attachment(cast):
    people = ["one@bank.example", "gone@bank.example", "busy@bank.example", "one@bank.example"]
    with mail_server() as mailbox:
        mailbox.refusals = {people[1]: "550 its own words", people[2]: "451 its own words"}
        one, gone, busy = queueing.queue_mail(cast.firm, NEWS, "report", people)
        sending.send_now(cast.firm)
        assert not mail.goes_to_folder()
        assert [fresh(cast, d).status for d in (one, gone, busy)] == ["delivered", "failed", "sending"]
        mailbox.refusals = {}
        retried(cast, busy)

    assert [message["To"] for message in mailbox.messages] == [people[0], people[2]]
    message = mailbox.messages[0]
    assert (message["Subject"], one.message_id in message["Message-ID"]) == ("Café Bank: report", True)
    assert [(a.get_filename(), a.get_content()) for a in message.iter_attachments()] == [("report.pdf", PDF)]
    with firm_scope(cast.firm):
        found = queueing.deliveries_of(cast.firm, NEWS, ["report"])
        history = {d.recipient: [a.status for a in d.history.all()] for d in found}
    assert history == {people[0]: [None], people[1]: [550], people[2]: [451, None]}
    assert not any("own words" in attempt.error for attempt in cast.rows(Attempt))


def test_mail_waits_for_a_server_that_is_down_and_gives_up_on_one_that_finds_it_too_large(cast):
    [delivery] = queueing.queue_mail(cast.firm, NEWS, "report", ["one@bank.example"])
    with unanswered_port() as port, mail_through(port):
        assert "could not be reached" in retried(cast, delivery).error
    with mail_server() as mailbox:
        mailbox.answer = "552 no"
        assert "too large" in retried(cast, delivery).error
    assert endings_of(delivery) == [("failed", 2)]


def test_without_a_server_mail_goes_to_a_folder(cast, tmp_path):
    from aaramse.settings import EMAIL_BACKEND

    [delivery] = queueing.queue_mail(cast.firm, NEWS, "report", ["one@bank.example"])
    with override_settings(EMAIL_BACKEND=EMAIL_BACKEND, EMAIL_FILE_PATH=tmp_path):
        assert mail.goes_to_folder()
        assert retried(cast, delivery).status == "delivered"
    [file] = tmp_path.iterdir()
    assert "To: one@bank.example" in file.read_text()


def test_the_service_picks_a_delivery_up(service, cast, hook, endpoint):
    delivery = queueing.queue_webhook(hook.webhook, topics.TEST, str(hook.webhook.id))
    eventually(lambda: cast.rows(Delivery, id=delivery.id, status="delivered"))
    assert len(endpoint.received) == 1


def test_a_private_network_is_not_reached_once_the_setting_is_back_at_its_default(hook, endpoint):
    with override_settings(WEBHOOK_PRIVATE_NETWORKS=shipped.WEBHOOK_PRIVATE_NETWORKS):
        delivery = hook.send()
    assert (delivery.status, delivery.error, endpoint.received) == ("failed", addresses.NOT_PUBLIC, [])


@pytest.mark.parametrize("was_held", [False, True])
def test_a_delivery_from_before_the_clock_stepped_back_does_not_wait_for_it(
    cast, hook, endpoint, monkeypatch, was_held
):
    lanes = []
    monkeypatch.setattr(tasks.send_lane, "apply_async", lambda lane, **_: lanes.append(lane))
    with clock.stopped_at(clock.now() + timedelta(hours=2)), firm_scope(cast.firm):
        queueing.queue_webhook(hook.webhook, NEWS, "one")
        Delivery.objects.update(held_until=clock.now() + sending.HELD_FOR if was_held else None)

    tasks.send_due()
    sending.send_now(cast.firm)

    assert ((str(cast.firm.id), str(hook.webhook.id)) in lanes, len(endpoint.received)) == (True, 1)
