"""An engineer connects an assistant, and an admin runs the firm's people and settings, with no shell."""

import re

from playwright.sync_api import expect

from ledger.erasure.retention import retention_of
from ledger.models import Job
from supervisors.deadlines import deadlines_of
from tests.browser.conftest import PASSWORD, sign_in
from tests.cast import PROHIBITED, REFUSED
from tests.gateway.ingestion.samples import csv_of
from tests.receivers import listening
from tests.service import eventually
from tests.supervisors.signing_in import code


def wait_for_certification(cast):
    """On a busy machine it outlasts any fixed patience, so this gives up only if it stops advancing."""

    def job():
        return cast.rows(Job, kind="certify")[0]

    while not (last := job()).ended_at:
        eventually(lambda: (now := job()).ended_at or now.progress != last.progress)


def test_an_engineer_takes_an_assistant_from_registering_to_serving_repairs(cast, service, signed_in):
    def ask(key):
        with service.client(key) as client:
            return client.post("/v1/repair", json={"query": REFUSED["query"]})

    engineer = signed_in(cast.person("engineer"))
    engineer.follow("Register one")
    engineer.fill("Name", "web-chat")
    engineer.main.get_by_label("Model", exact=True).fill("scripted:demo")
    engineer.press("Register")
    key = engineer.main.locator("#secret").inner_text()
    engineer.sees(f'OpenAI(base_url="{service.url}/v1", api_key="{key}")')
    engineer.follow("I have saved it")
    engineer.never_sees(key)
    engineer.press("Test the connection")
    engineer.sees("scripted:demo answered in")
    assert ask(key).json()["decision"] == "escalated"

    engineer.follow("Certificates")
    engineer.press("Certify")
    engineer.sees(re.compile(r"Certifying: [\d,]+ of [\d,]+ steps"))
    wait_for_certification(cast)
    engineer.sees(re.compile(r"\d of \d operators may run"), "Passed")
    engineer.unfold("would have been served")
    engineer.sees("True rate is at most")
    engineer.follow("Overview")
    engineer.press("Move to shadow")
    assert ask(key).json()["decision"] == "escalated"
    engineer.follow("Overview")
    engineer.sees("Enforce would have repaired 1 of those")
    engineer.press("Move to enforce")
    engineer.sees("Set-up is complete")

    engineer.follow("Keys")
    engineer.unfold("Rotate or revoke")
    engineer.press("Rotate now")
    assert ask(key).status_code == 401
    assert ask(engineer.main.locator("#secret").inner_text()).json()["decision"] == "repaired"

    engineer.go("Assistants", "Console")
    engineer.press(REFUSED["query"])
    expect(engineer.main.get_by_role("article").first).to_contain_text("Repaired")
    engineer.fill("Your question", PROHIBITED)
    engineer.key("Enter")
    expect(engineer.main.get_by_role("article").first).to_contain_text("Escalated")
    engineer.follow("Full trace", engineer.main.get_by_role("article").last)
    expect(engineer.main.get_by_role("listitem").filter(has_text="Served")).to_contain_text(
        "educational purpose"
    )


def test_an_engineer_mends_an_upload_and_a_webhook(cast, signed_in):
    file = {"name": "may.csv", "mimeType": "text/csv", "buffer": csv_of((1, "2026-05-01"), (2, "01/02/2026"))}
    assert cast.assistant
    engineer = signed_in(cast.person("engineer"))

    engineer.go("Assistants", "Ingestion")
    engineer.field("File").set_input_files(file)
    engineer.press("Import")
    engineer.sees("1 recorded, 0 duplicates, 1 rejected.")
    expect(engineer.row("Row 3")).to_contain_text("ambiguous date")
    engineer.field("File").set_input_files(file)
    engineer.choose("Date order", "Day first (dmy)")
    engineer.press("Import")
    engineer.sees("1 recorded, 1 duplicate, 0 rejected.")

    with listening() as firms_system:
        engineer.follow("Webhooks")
        engineer.fill("Address", firms_system.url)
        engineer.tick("Case opened")
        engineer.press("Add the endpoint")
        old = engineer.main.locator("#secret").inner_text()
        engineer.follow("I have saved it")
        engineer.press("Rotate the secret")
        new = engineer.main.locator("#secret").inner_text()
        engineer.follow("I have saved it")
        firms_system.status = 503
        engineer.press("Send a test message")
        engineer.sees("The test message has not arrived")
        engineer.leave_by(engineer.row("Failed").get_by_role("link").click)
        engineer.sees("Failed", "HTTP 503")
        firms_system.status = 200
        engineer.press("Send again")
        engineer.sees("Delivered", "Attempt 2")
    first, again = firms_system.received
    assert first.headers["webhook-id"] == again.headers["webhook-id"]
    assert again.verified(old) == again.verified(new)


def test_an_admin_sets_the_rules_and_a_colleague_joins_with_a_second_factor(cast, signed_in, visitor):
    email, supervisor = f"new@{cast.slug}.example", cast.person("supervisor")
    admin = signed_in(cast.person("admin"))

    def set_up_app(visit):
        visit.sees("Your organisation requires one")
        visit.fill("Code", code(visit.main.locator("#key").inner_text().replace(" ", "")))
        visit.press("Turn on")
        codes = visit.main.locator("#codes").inner_text().split()
        visit.follow("I have saved them")
        return codes

    admin.go("Settings", "Deadlines")
    admin.main.get_by_role("spinbutton").first.fill("2")
    admin.tick("Working hours only")
    admin.press("Save deadlines")
    deadlines = deadlines_of(cast.firm)
    assert (deadlines.hours["vulnerability"], deadlines.calendar.days) == (2, {1, 2, 3, 4, 5})
    admin.follow("Who may read")
    admin.sees("Test Authority", "May read now", supervisor.email)
    admin.follow("Firm")
    admin.tick("90 days")
    admin.press("Review the change")
    admin.press("Set retention")
    assert retention_of(cast.firm).expire_days == 90
    admin.tick("Require a second factor")
    admin.press("Save")
    set_up_app(admin)

    admin.go("Settings")
    admin.fill("E-mail address", email)
    admin.tick("Engineer")
    admin.press("Invite")
    colleague = visitor()
    colleague.open(admin.main.locator("#link").inner_text())
    colleague.fill("New password", PASSWORD)
    colleague.fill("The same password again", PASSWORD)
    colleague.press("Set password")
    colleague.follow("Sign in")
    sign_in(colleague, email)
    codes = set_up_app(colleague)
    colleague.press("Sign out", colleague.page)
    sign_in(colleague, email)
    colleague.fill("Code", codes[0])
    colleague.press("Sign in")
    colleague.sees("Console")

    admin.follow(email)
    admin.tick("Officer")
    admin.field("Engineer").uncheck()
    admin.press("Save roles")
    colleague.open("/")
    colleague.sees("Today")
    admin.go("Settings")
    admin.follow(email)
    admin.unfold("Remove from this firm")
    admin.press("Remove them")
    colleague.open("/")
    colleague.sees("You hold no role in any firm")
