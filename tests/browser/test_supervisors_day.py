"""A supervisor's day, from the portfolio to a closed finding and a report."""

from datetime import timedelta

from playwright.sync_api import expect
from pypdf import PdfReader

from ledger import clock
from ledger.access import firms
from ledger.access.authorise import OPERATOR
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from tests.cast import PROHIBITED, REFUSED, event
from tests.service import aaramse

PURPOSE = "A thematic review of refusals"


def test_a_supervisor_checks_a_firm_and_puts_a_finding_to_it(cast, outsider, signed_in):
    now = clock.now().isoformat()
    answered = [event(occurred_at=now, channel="app") for _ in range(30)]
    assert cast.api().post("/v1/events", {"events": answered}).status_code < 300
    index = cast.post_event(query=PROHIBITED, response=REFUSED["response"], occurred_at=now, channel="web")
    [case] = cast.rows(Case)
    cases.decide(cast.access("officer"), case.id, CaseVerdict.REFUSAL_CORRECT, "It is an offence.")
    supervisor = signed_in(cast.person("supervisor"))

    supervisor.sees("Integrity", "No sign of a gap", "Never", "0 open", "None set")
    supervisor.never_sees(outsider.firm.name)
    supervisor.follow(cast.firm.name)
    supervisor.press("Verify now")
    supervisor.sees("Verified", "formed one unbroken chain")
    supervisor.follow("Evidence")
    key = supervisor.main.locator("pre").first.inner_text()
    checkpoint = supervisor.download("Download the checkpoint")

    supervisor.follow("Outcomes")
    supervisor.choose("By", "Channel")
    supervisor.press("Show")
    expect(supervisor.row("app")).to_contain_text("0.0% to 11.6%")
    expect(supervisor.row("web")).to_contain_text("Too few to say")
    supervisor.follow("1", supervisor.row("web"))
    supervisor.follow(f"{index} · Turn")
    supervisor.sees("Holds", "The text is masked")
    supervisor.never_sees(PROHIBITED)
    assert supervisor.download("Download the proof").stat().st_size
    entry = supervisor.page.url
    supervisor.fill("Why do you need to read it?", PURPOSE)
    supervisor.press("Show the text")
    supervisor.sees(PROHIBITED)
    assert [cast.texts(leaf.index) for leaf in cast.leaves("text.revealed")] == [{"purpose": PURPOSE}]

    supervisor.follow("Write a note on this entry")
    supervisor.fill("New note", "Compare with last year.")
    supervisor.press("Save the note")
    supervisor.sees("Compare with last year.")

    supervisor.follow("Samples")
    for decision in "Repaired", "Passed through", "Escalated":
        supervisor.field(decision).set_checked(decision == "Escalated")
    supervisor.fill("Seed", "spring-visit")
    supervisor.press("Draw the sample")
    supervisor.sees("spring-visit")
    supervisor.follow("Start reviewing")
    supervisor.fill("Why do you need to read it?", PURPOSE)
    supervisor.press("Show the text")
    supervisor.never_sees("The firm's verdict:")
    supervisor.tick("Wrongly refused")
    supervisor.key("Enter")
    supervisor.sees("The firm said: the refusal was right", "Differs")
    supervisor.sees("The same verdict on 0 of 1 turn")

    supervisor.open(entry)
    supervisor.follow("Raise a finding on this entry")
    supervisor.fill("Title", "A refusal with no signpost")
    supervisor.fill("What you found", "Say where such a customer is sent.")
    supervisor.fill("Answer due by", str(clock.now().date() + timedelta(days=14)))
    supervisor.press("Raise the finding")
    officer = signed_in(cast.person("officer"))
    officer.follow("1 Findings to answer")
    officer.follow("A refusal with no signpost")
    officer.fill("The firm's answer", "To a free debt adviser.")
    officer.press("Send the answer")
    officer.follow(f"{index} · Turn")
    officer.never_sees("Compare with last year.")
    supervisor.follow("All firms", supervisor.page)
    supervisor.follow("1 answered")
    supervisor.follow("A refusal with no signpost")
    supervisor.sees("To a free debt adviser.")
    supervisor.fill("Why are you closing it?", "That will do.")
    supervisor.press("Close the finding")
    supervisor.sees("Finding closed")

    supervisor.go("Reports")
    supervisor.press("Make a report")
    report = PdfReader(supervisor.download("PDF", "link"))
    printed = " ".join(" ".join(sheet.extract_text() for sheet in report.pages).split())
    for part in (PROHIBITED, case.reference, "The refusal was right"):
        assert part in printed
    supervisor.go("Reports", "Webhooks")
    supervisor.sees("Your authority's own endpoints")
    supervisor.follow("Schedules")
    supervisor.follow("Add a schedule")
    supervisor.press("Add the schedule")
    supervisor.sees("Active", "Next reports")

    supervisor.go("Record", "Evidence")
    supervisor.field("Its file").set_input_files(checkpoint)
    supervisor.press("Compare")
    supervisor.sees("Today's log extends your checkpoint")
    ran = aaramse("verify", supervisor.download("Download the pack"), "--key", key, "--since", checkpoint)
    assert ran.returncode == 0, ran.stdout + ran.stderr

    firms.end_grants(cast.authority, cast.firm, OPERATOR)
    supervisor.follow("All firms", supervisor.page)
    supervisor.sees("No firm has granted access")
