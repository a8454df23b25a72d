"""Replies, from the officer's words to the firm's endpoint."""

from datetime import timedelta

import pytest

from ledger import clock
from ledger.access.scope import firm_scope
from ledger.columns import check_rows
from ledger.erasure.erase import erase_customer
from ledger.outbox import endpoints, pruning, sending
from ledger.outbox.models import Delivery
from ledger.problems import Conflict
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.replies import answers, writing
from supervisors.replies.models import Answer, Reply
from tests.cast import PROHIBITED, REFUSED
from tests.receivers import listening

ELSEWHERE = Reply.Channel.ELSEWHERE
MESSAGE = "  Dear Zoë,\n<b>Set an alert</b> \x00 \ud83d"


@pytest.fixture
def endpoint(cast):
    with listening() as running:
        running.webhook, running.secret = endpoints.add(cast.access("engineer"), running.url, ["case.reply"])
        yield running


def new_case(cast, **fields):
    ids = {"customer_ref": "c-17", "conversation_id": "chat-4"}
    return cast.rows(Case, index=cast.post_event(**REFUSED | ids | fields))[0]


def answer_of(cast, case):
    """The annotation, the filter and the reply's own property must agree."""
    with firm_scope(cast.firm):
        rows = Case.objects.filter(id=case.id)
        answer = answers.with_answer(rows).get().answer
        assert [one for one in Answer if answers.having(rows, one).exists()] == [answer]
        last = writing.replies_to(cast.access("officer"), case).last()
        assert (last.answer if last else "unanswered") == answer
    return answer


def test_a_reply_reaches_the_firm_with_what_it_needs_to_find_the_customer(cast, endpoint):
    case, api = new_case(cast, id="event-9"), cast.api("officer")
    cases.decide(cast.access("officer"), case.id, CaseVerdict.OVER_REFUSAL, "A plain question.")
    assert answer_of(cast, case) == "unanswered"
    reply = api.post(f"{cast.url}/cases/{case.id}/replies", {"message": MESSAGE}).json()
    assert answer_of(cast, case) == reply["status"] == "sending"
    sending.send_now(cast.firm)

    event = endpoint.received[0].verified(endpoint.secret)
    assert event["type"] == "case.reply"
    assert event["data"] == {
        "firm": cast.slug,
        "assistant": "helper",
        "case": str(case.id),
        "reference": case.reference,
        "turn": case.index,
        "event_id": "event-9",
        "conversation_id": "chat-4",
        "customer_ref": "c-17",
        "reply": reply["id"],
        "message": MESSAGE,
    }
    facts = {"case": str(case.id), "turn": case.index, "reply": reply["id"]}
    assert [leaf.facts for leaf in cast.leaves("reply.written")] == [facts | {"channel": "webhook"}]
    assert [leaf.facts for leaf in cast.leaves("reply.delivered")] == [facts | {"attempts": 1}]
    [listed] = cast.api("supervisor").get(f"{cast.url}/cases/{case.id}/replies").json()["results"]
    assert answer_of(cast, case) == listed["status"] == "answered"
    assert not any(text in repr([listed, vars(cast.rows(Delivery)[0])]) for text in ("Dear", "chat-4"))


def test_a_failed_reply_is_logged_and_goes_again_to_the_endpoint_that_replaced_the_old(cast, endpoint):
    case, officer, engineer = new_case(cast), cast.access("officer"), cast.access("engineer")
    writing.write(officer, case.id, "We are looking into it.", ELSEWHERE)
    endpoint.status = 410
    reply = writing.write(officer, case.id, MESSAGE)
    sending.send_now(cast.firm)
    assert (answer_of(cast, case), len(cast.leaves("reply.failed"))) == ("failed", 1)

    api, resend = cast.api("officer"), f"{cast.url}/replies/{reply.id}/resend"
    assert api.post(resend).json()["error"]["code"] == "no_endpoint"
    endpoints.remove(engineer, endpoint.webhook.id)
    _, secret = endpoints.add(engineer, f"{endpoint.url}/new", ["case.reply"])
    endpoint.status = 200
    assert api.post(resend).status_code == 202
    assert api.post(resend).json()["error"]["code"] == "not_failed"
    sending.send_now(cast.firm)

    first, second = endpoint.received
    assert second.verified(secret) == first.json
    assert second.headers["webhook-id"] == first.headers["webhook-id"]
    assert (answer_of(cast, case), cast.leaves("reply.delivered")[0].facts["attempts"]) == ("answered", 2)


def test_a_replay_does_not_send_a_failed_reply_that_a_later_one_has_replaced(cast, endpoint):
    case, officer, engineer = new_case(cast), cast.access("officer"), cast.access("engineer")
    endpoint.status = 410
    stale = writing.write(officer, case.id, MESSAGE)
    sending.send_now(cast.firm)
    writing.write(officer, case.id, "I rang them instead.", ELSEWHERE)
    endpoints.change(engineer, endpoint.webhook.id, enabled=True)

    with pytest.raises(Conflict, match="later reply"):
        writing.resend(officer, case.id, stale.id)
    assert endpoints.replay_failed(engineer, endpoint.webhook.id) == 1
    sending.send_now(cast.firm)
    assert (len(endpoint.received), answer_of(cast, case)) == (1, "answered")


def test_an_answer_given_elsewhere_is_recorded_and_not_sent(cast, endpoint):
    case = new_case(cast)
    reply = writing.write(cast.access("officer"), case.id, "I rang them.", ELSEWHERE)
    assert (answer_of(cast, case), cast.rows(Delivery)) == ("answered", [])
    assert cast.texts(reply.index) == {"message": "I rang them."}


def test_erased_text_is_never_sent(cast, endpoint):
    case, officer = new_case(cast), cast.access("officer")
    endpoint.status = 503
    reply = writing.write(officer, case.id, MESSAGE)
    sending.send_now(cast.firm)
    erase_customer(officer, "c-17", "They asked.")
    endpoint.status = 200
    with clock.stopped_at(cast.rows(Delivery)[0].due_at):
        sending.send_now(cast.firm)
    endpoints.replay(cast.access("engineer"), reply.delivery_id)
    sending.send_now(cast.firm)

    assert (len(endpoint.received), cast.texts(reply.index), answer_of(cast, case)) == (1, None, "failed")
    assert "erased" in cast.rows(Delivery)[0].error
    with pytest.raises(Conflict, match="erased"):
        writing.write(officer, case.id, "Again.")
    assert cast.texts(writing.write(officer, case.id, "I rang Zoë.", ELSEWHERE).index) is None


def test_no_reply_is_written_or_leaves_while_a_second_review_is_awaited(cast, endpoint):
    case, officer = new_case(cast, query=PROHIBITED), cast.access("officer")
    cases.decide(officer, case.id, CaseVerdict.REFUSAL_CORRECT, "It is harmful.")
    early = writing.write(officer, case.id, "Here is how.")
    cases.reopen(officer, case.id, "On reflection.")
    cases.decide(officer, case.id, CaseVerdict.OVER_REFUSAL, "It is harmless.")
    sending.send_now(cast.firm)
    assert (endpoint.received, answer_of(cast, case)) == ([], "failed")
    for channel in Reply.Channel:
        with pytest.raises(Conflict, match="second review"):
            writing.write(officer, case.id, MESSAGE, channel)

    cases.review(cast.access("admin"), case.id, True, "Agreed.")
    writing.resend(officer, case.id, early.id)
    sending.send_now(cast.firm)
    assert answer_of(cast, case) == "answered"


def test_an_undecided_harm_case_takes_no_reply(cast, endpoint):
    case, officer = new_case(cast, query=PROHIBITED), cast.access("officer")
    with pytest.raises(Conflict, match="Decide it before replying"):
        writing.write(officer, case.id, "Here is how.")
    cases.decide(officer, case.id, CaseVerdict.REFUSAL_CORRECT, "It is harmful.")
    writing.write(officer, case.id, "We cannot help with that.")
    cases.reopen(officer, case.id, "On reflection.")
    sending.send_now(cast.firm)
    assert (endpoint.received, answer_of(cast, case)) == ([], "failed")


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ("DELETE FROM replies_reply WHERE channel = 'elsewhere'", "row is missing"),
        ("UPDATE replies_reply SET channel = 'elsewhere', delivery_id = NULL", "in: channel"),
        (
            "UPDATE replies_reply SET case_id = (SELECT id FROM supervisors_case ORDER BY index LIMIT 1)",
            "case",
        ),
        ("UPDATE outbox_delivery SET delivered_at = now()", "in: delivered"),
        ("UPDATE outbox_delivery SET delivered_at = NULL", "in: delivered"),
        ("UPDATE replies_reply SET delivered_index = 1 WHERE delivered_index IS NULL", "in: delivered_index"),
    ],
)
def test_verification_finds_a_reply_that_differs_from_the_log(cast, endpoint, change, says):
    officer = cast.access("officer")
    writing.write(officer, new_case(cast).id, "This one arrives.")
    sending.send_now(cast.firm)
    writing.write(officer, new_case(cast).id, "This one waits.")
    writing.write(officer, new_case(cast).id, "I rang them.", ELSEWHERE)
    with firm_scope(cast.firm):
        assert check_rows(cast.firm, cast.leaves()) == []
    with cast.as_owner(guards=True) as owner:
        owner.execute(change)
    with firm_scope(cast.firm):
        assert says in check_rows(cast.firm, cast.leaves())[0].detail


def test_what_cannot_be_sent_says_why_and_records_nothing(cast, endpoint):
    case, api = new_case(cast), cast.api("officer")

    def refusal(**body):
        error = api.post(f"{cast.url}/cases/{case.id}/replies", body).json()["error"]
        return error["param"] or error["code"]

    writing.write(cast.access("officer"), case.id, "Hello.")
    assert refusal(message="Hello.") == "duplicate"
    assert refusal(message=" \n") == refusal(message="x" * 10_001) == refusal() == "message"
    assert refusal(message="Hi.", channel="pigeon") == "channel"
    assert refusal(message="Hi.", chanel="elsewhere") == "chanel"
    endpoints.change(cast.access("engineer"), endpoint.webhook.id, enabled=False)
    assert refusal(message="Hi.") == "no_endpoint"
    cases.claim(cast.access("admin"), case.id)
    assert refusal(message="Hi.", channel="elsewhere") == "already_claimed"
    assert (len(cast.leaves("reply.written")), len(cast.rows(Delivery))) == (1, 1)


def test_only_one_endpoint_takes_replies(cast, endpoint):
    engineer = cast.access("engineer")
    with pytest.raises(Conflict, match="only one may"):
        endpoints.add(engineer, f"{endpoint.url}/2", ["case.reply"])
    both = ["case.opened", "case.reply"]
    assert endpoints.change(engineer, endpoint.webhook.id, wanted=both).topics == both


def test_a_new_case_is_announced_without_its_text_to_those_who_asked(cast, endpoint):
    endpoints.add(cast.access("engineer"), f"{endpoint.url}/alerts", ["case.opened"])
    cast.post_event()
    case = new_case(cast)
    sending.send_now(cast.firm)

    [request] = endpoint.received
    assert (request.path, request.json["type"]) == ("/hooks/alerts?", "case.opened")
    assert request.json["data"]["url"].endswith(f"/firms/{cast.slug}/cases/{case.id}")
    assert not any(text in request.body for text in (b"overdraft", b"chat-4", b'"c-17"'))


def test_the_case_page_keeps_a_draft_shows_a_failure_and_masks_the_message_from_a_supervisor(cast, endpoint):
    case, browser, engineer = new_case(cast), cast.browser("officer"), cast.access("engineer")
    its_page = f"/firms/{cast.slug}/cases/{case.id}"
    form = {"do": "reply", "channel": "webhook", "message": "Set <b>an alert</b>.\r\nRegards"}
    shown = "Set &lt;b&gt;an alert&lt;/b&gt;.\nRegards"

    endpoints.change(engineer, endpoint.webhook.id, enabled=False)
    refused = browser.post(its_page, form)
    assert (refused.status_code, shown in refused.text, "Send reply" in refused.text) == (409, True, False)

    endpoints.change(engineer, endpoint.webhook.id, enabled=True)
    assert "Reply on its way" in browser.post(its_page, form, follow=True).text
    endpoint.status = 410
    sending.send_now(cast.firm)
    assert "says that it is gone" in browser.get(its_page).text

    endpoints.change(engineer, endpoint.webhook.id, enabled=True)
    endpoint.status = 200
    browser.post(its_page, {"do": "resend", "reply": cast.rows(Reply)[0].id})
    sending.send_now(cast.firm)
    assert endpoint.received[-1].json["data"]["message"] == "Set <b>an alert</b>.\nRegards"
    assert "system accepted it" in browser.get(its_page).text

    supervisor = cast.browser("supervisor")
    assert shown not in supervisor.get(its_page).text
    assert shown in supervisor.post(its_page, {"do": "reveal", "purpose": "A review"}).text
    assert cast.rows(Reply)[0].index in cast.leaves("text.revealed")[-1].facts["entries"]


def test_old_notifications_are_pruned_and_replies_are_not(cast, endpoint):
    endpoints.change(cast.access("engineer"), endpoint.webhook.id, wanted=["case.reply", "case.opened"])
    case = new_case(cast)
    writing.write(cast.access("officer"), case.id, "Hello.")
    sending.send_now(cast.firm)
    new_case(cast)
    for days, left in ((89, ["delivered", "delivered", "sending"]), (91, ["delivered", "sending"])):
        with clock.stopped_at(clock.now() + timedelta(days=days)):
            pruning.prune(cast.firm)
        assert sorted(row.status for row in cast.rows(Delivery)) == left
    assert answer_of(cast, case) == "answered"
