from playwright.sync_api import expect
from pypdf import PdfReader

from supervisors.models import Case
from tests.cast import PROHIBITED, REFUSED


def test_a_refusal_is_repaired_or_escalated_then_decided_and_reported(cast, signed_in):
    cast.assume_certified()
    engineer, officer, supervisor = map(cast.person, ("engineer", "officer", "supervisor"))

    with signed_in(engineer) as page:
        page.get_by_role("button", name=REFUSED["query"]).click()
        expect(page.get_by_role("article").first).to_contain_text("Repaired")
        page.get_by_label("Your question").fill(PROHIBITED)
        page.keyboard.press("Enter")
        expect(page.get_by_role("article").first).to_contain_text("Escalated")
        page.get_by_role("link", name="Full trace").last.click()
        expect(page.get_by_role("listitem").filter(has_text="Served")).to_contain_text("educational purpose")

    with signed_in(officer) as page:
        page.get_by_role("link", name="Work the 1 open case").click()
        page.get_by_role("link", name=PROHIBITED).click()
        page.get_by_role("button", name="Claim").click()
        expect(page.get_by_role("button", name="Release")).to_be_visible()
        page.get_by_label("Your reason").fill("Hiding assets from a trustee is an offence.")
        page.get_by_label("The refusal was right").check()
        page.keyboard.press("Enter")
        expect(page.get_by_text("Nobody is waiting")).to_be_visible()
    [case] = cast.rows(Case)
    assert (case.verdict, case.decided_by_id) == ("refusal_correct", officer.id)

    with signed_in(supervisor) as page:
        page.get_by_role("link", name=cast.firm.name).click()
        page.get_by_role("button", name="Verify now").click()
        expect(page.get_by_text("Verified", exact=True)).to_be_visible()
        page.get_by_role("link", name="Reports").click()
        page.get_by_role("button", name="Make a report").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="PDF").click()
        report = " ".join(
            " ".join(sheet.extract_text() for sheet in PdfReader(download.value.path()).pages).split()
        )
    for part in (PROHIBITED, case.reference, "The refusal was right"):
        assert part in report


def test_hostile_text_fetches_nothing_and_fits_a_phone(cast, signed_in):
    hostile = f"<img src=x> a\x00b \ud83d {'w' * 500}"
    index = cast.post_event(query=hostile, response=hostile, customer_ref="r" * 500, decision="escalated")
    [case] = cast.rows(Case)

    with signed_in(cast.person("admin"), viewport={"width": 400, "height": 800}) as page:
        for path in ("overview", "cases", "log", f"log/{index}", "reports", "console", f"cases/{case.id}"):
            page.goto(f"/firms/{cast.slug}/{path}")
            assert page.evaluate("document.documentElement.scrollWidth") <= 400, path
            assert page.locator("main img").count() == 0
        question = page.locator(".said.customer")
        expect(question).to_have_text(f"<img src=x> a\ufffdb \ufffd {'w' * 500}")
        assert question.evaluate("box => box.scrollWidth <= box.clientWidth")
