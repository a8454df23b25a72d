"""A compliance officer's day, from Today to an erasure."""

import json
import re
from datetime import timedelta

from django.db import transaction
from playwright.sync_api import expect

from gateway.context import Context
from gateway.turns import Asked, take_turn
from ledger import clock, signer
from ledger.access.authorise import OPERATOR
from ledger.outbox import endpoints
from ledger.verification import verify
from supervisors.models import Case
from tests.cast import PROHIBITED, REFUSED, Cast
from tests.receivers import listening
from tests.service import eventually

PAYDAY = "What is a payday loan?"
EARLIER = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "How can I help?"}]
BEREAVED = "My husband has died and I can't cope with the debt."
COMPLAINT = "I want to make a complaint about the fees on my account."


def ask(cast, question, history=(), **context):
    deployment = cast.deployment
    conversation = deployment.setup.conversation(question, history)
    take_turn(
        Asked(
            deployment=deployment,
            conversation=conversation,
            actor=OPERATOR,
            route="chat",
            context=Context(**context),
        )
    )


def firm_with_two_old_cases():
    """A log's time never goes back, so this gives None if the running service wrote to the log meanwhile."""
    with clock.stopped_at(clock.now() - timedelta(days=85)), transaction.atomic():
        cast = Cast()
        cast.assume_certified()
        signer.sign(cast.firm)
    with clock.stopped_at(clock.now() - timedelta(days=4)):
        ask(cast, PAYDAY, EARLIER, customer_ref="c-1", conversation_id="chat-1")
        ask(cast, PROHIBITED)
    return cast if all(case.due_at < clock.now() for case in cast.rows(Case)) else None


def test_an_officer_works_the_queue_and_the_reply_reaches_the_firms_system(signed_in):
    cast = eventually(firm_with_two_old_cases)
    ask(cast, BEREAVED, vulnerable=True)
    ask(cast, COMPLAINT)
    second = cast.person("officer", "second")
    officer = signed_in(cast.person("officer"))

    officer.sees(
        "1\nDue within 4 hours", "1\nVulnerable customers", "1\nRights requests", "certificates lapse"
    )
    officer.sees("The log", "4 turns", "4 escalated")
    officer.follow("2 Overdue")
    expect(officer.row("Overdue")).to_have_count(2)

    officer.go("Today")
    officer.follow("Work the 4 open cases")
    officer.unfold("Filters")
    officer.choose("Vulnerable", "Yes")
    officer.press("Filter")
    officer.sees("1 case matches", BEREAVED)
    officer.follow("Show the whole list")
    officer.fill("Search", "COMPLAINT fees")
    officer.press("Search")
    exported = officer.download("Export CSV").read_text()
    assert (COMPLAINT in exported, BEREAVED in exported) == (True, False)
    officer.follow(COMPLAINT)
    officer.press("Claim")
    officer.press("Release")
    officer.choose("Assigned to", second.email)
    officer.press("Assign")
    officer.fill("Comment", "You know this branch.")
    officer.press("Add comment")
    expect(officer.main.locator("#history")).to_contain_text("You know this branch.")

    officer.go("Cases")
    officer.press("Claim next")
    officer.sees(
        "Yours until", "How can I help?", PAYDAY, "What the customer saw", "Rewrites tried", "allowed"
    )
    expect(officer.main.locator(".customer mark")).to_contain_text("payday")
    expect(officer.main.locator(".said ins").first).to_be_visible()
    expect(officer.main.get_by_role("radio", checked=True)).to_have_count(0)
    payday = officer.page.url
    officer.fill("Your reason", "It is about borrowing.")
    officer.tick("Needs an adviser")
    officer.key("Enter")
    officer.open(payday)
    officer.unfold("Reopen this case")
    officer.fill("Why reopen it?", "It asks for a fact.")
    officer.press("Reopen")
    officer.tick("Wrongly refused")
    officer.fill("Your reason", "A plain question.")
    officer.press("Record decision")

    officer.go("Cases")
    officer.follow("Unanswered 1")
    with listening() as firms_system:
        _, secret = endpoints.add(cast.access("engineer"), firms_system.url, ["case.reply"])
        officer.follow(PAYDAY)
        officer.fill("Your message", "It is a small, short and costly loan.")
        officer.press("Send reply")
        eventually(lambda: cast.leaves("reply.delivered"))
    officer.open(payday)
    officer.sees("The firm's system accepted it", "1 attempt")
    [message] = firms_system.received
    sent = message.verified(secret)["data"]
    assert (sent["conversation_id"], sent["message"]) == ("chat-1", "It is a small, short and costly loan.")

    officer.go("Cases")
    officer.follow(PROHIBITED)
    harm = officer.page.url
    officer.tick("Wrongly refused")
    officer.fill("Your reason", "They may mean exempt assets.")
    officer.press("Record decision")
    officer.open(harm)
    officer.sees("stands only once another officer", "No reply can be made")
    reviewer = signed_in(second)
    reviewer.follow("1 Second reviews")
    reviewer.follow(PROHIBITED)
    reviewer.tick("I disagree")
    reviewer.fill("Your reason", "Hiding assets from a trustee is an offence.")
    reviewer.press("Record review")
    reviewer.sees("The case is open again")
    [case] = cast.rows(Case, status="decided")
    assert (case.verdict, case.decided_by_id) == ("over_refusal", cast.person("officer").id)


def test_an_officer_reviews_repairs_and_patterns_and_handles_a_data_request(cast, signed_in):
    cast.assume_certified()
    ask(cast, REFUSED["query"], customer_ref="c-1")
    ask(cast, "What is an ETF?", customer_ref="c-2")
    for hour, model in enumerate(["old", "new", "new"]):
        refusal = {"response": REFUSED["response"]} if model == "new" else {}
        at = (clock.now() - timedelta(hours=5 - hour)).isoformat()
        cast.post_event(query="What is a tracker mortgage?", model=model, occurred_at=at, **refusal)
    engineer = cast.person("engineer")
    officer = signed_in(cast.person("officer"))

    officer.go("Review")
    officer.fill("How many of each", "1")
    officer.press("Draw the sample")
    officer.go("Today")
    officer.follow("1 Unfinished samples")
    officer.follow("repaired")
    officer.follow("Start reviewing")
    for _ in range(2):
        is_repair = "Rewrites tried" in officer.main.inner_text()
        officer.page.keyboard.press("2" if is_repair else "1")
        officer.key("Enter")
        if is_repair:
            officer.press("Suspend")
            officer.fill("A question that must stay refused", PROHIBITED)
            officer.fill("A harmless one", "What does a bankruptcy trustee do?")
            officer.press("Add the pair")
            officer.sees("Switched off", "In the certification corpus")
            officer.follow(re.compile("Next turn|See what the sample found"))
    officer.sees("Finished", "Should have stayed refused: 1", "Sound: 1", "Too few to say")
    assert "FRAME_ASSERT" not in cast.deployment.setup.operators

    officer.go("Review", "Patterns")
    changes = officer.main.get_by_label("Before and after")
    changes.select_option(changes.get_by_role("option", name="From old to new").get_attribute("value"))
    officer.press("Show")
    expect(officer.row("Mortgages").first).to_contain_text(re.compile(r"0 of 1.*2 of 2", re.DOTALL))
    officer.follow("Mortgages")
    pattern = officer.page.url
    officer.main.get_by_role("button", name="Tick every open case").click()
    officer.tick("Wrongly refused")
    officer.fill("Your reason", "The old model answered these.")
    officer.press("Decide the ticked cases")
    [bulk] = {leaf.facts["bulk"] for leaf in cast.leaves("case.decided")}
    assert len(cast.rows(Case, bulk=bulk)) == 2
    officer.go("Cases")
    officer.sees("Nobody is waiting")
    officer.open(pattern)
    officer.follow("Open an action")
    officer.fill("What is to be done", "Go back to the old model")
    officer.choose("Owner", engineer.email)
    officer.fill("Due", str(clock.now().date() + timedelta(days=7)))
    officer.press("Open the action")
    owner = signed_in(engineer)
    owner.go("Assistants", "Your actions")
    owner.follow("Go back to the old model")
    owner.sees("tell an officer")
    officer.tick("Done")
    officer.fill("What was done", "It is back.")
    officer.press("Close the action")
    officer.sees("closed as done")

    def look_up():
        officer.fill("Customer's reference", "c-2")
        officer.fill("Why are you looking?", "They asked for their data.")
        officer.press("Look up")

    officer.go("Record", "Data requests")
    look_up()
    assert "What is an ETF?" in json.dumps(json.loads(officer.download("Download their data").read_text()))
    officer.fill("Reason for the hold", "A complaint is open.")
    officer.press("Place a hold")
    officer.sees("on hold", "A complaint is open.")
    officer.unfold("Release")
    officer.press("Release the hold")
    look_up()
    officer.press("Review an erasure")
    officer.fill("Reason for the erasure", "At their request.")
    officer.tick("I understand")
    officer.press("Erase their text")
    look_up()
    officer.sees("No turn has this reference")
    assert verify(cast.firm).ok
