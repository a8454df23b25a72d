from playwright.sync_api import expect
from pypdf import PdfReader

from tests.supervisors.declines import asked, record


def test_a_declined_customers_question_becomes_a_notice_and_a_tampered_one_does_not(cast, signed_in):
    case = asked(cast)
    assert cast.api().post(f"{cast.url}/decision-records", record()).status_code == 201

    with signed_in(cast.person("officer")) as page:
        page.get_by_role("link", name="Notices", exact=True).click()
        page.get_by_role("link", name="catalogue of approved wordings").click()
        page.get_by_role("button", name="Save version").click()
        expect(page.get_by_text("Version example-1 is in force")).to_be_visible()
        page.get_by_role("link", name="Notices", exact=True).first.click()
        page.get_by_role("link", name=case.reference).click()
        part, second = page.locator("#notice"), page.get_by_role("radio", name="Wording 2")
        expect(part.get_by_text("Passes", exact=True)).to_have_count(8)

        second.evaluate("radio => radio.value = radio.value.replaceAll('46.50', '64.50')")
        second.check()
        page.get_by_role("button", name="Approve notice").click()
        expect(page.get_by_role("status")).to_contain_text("The notice was not approved")
        expect(page.get_by_role("status")).to_contain_text("Every number is the applicant's own")
        assert cast.leaves("notice.approved") == []

        second.check()
        page.get_by_role("button", name="Approve notice").click()
        expect(part).to_contain_text("Approved, not sent")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the PDF").click()
        assert "At 46.50% of your income" in PdfReader(download.value.path()).pages[0].extract_text()
        page.get_by_role("button", name="Record as sent elsewhere").click()
        expect(part.locator(".tag").first).to_have_text("Delivered")
        expect(page.locator("#replies .tag").first).to_have_text("Answered")
