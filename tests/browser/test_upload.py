from playwright.sync_api import expect

from tests.gateway.ingestion.samples import csv_of


def test_an_engineer_uploads_a_file_and_mends_its_ambiguous_date(cast, signed_in):
    file = {"name": "may.csv", "mimeType": "text/csv", "buffer": csv_of((1, "2026-05-01"), (2, "01/02/2026"))}
    assert cast.assistant
    with signed_in(cast.person("engineer")) as page:
        page.get_by_role("link", name="Ingestion").click()
        page.get_by_label("File", exact=True).set_input_files(file)
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_text("1 recorded, 0 duplicates, 1 rejected.")).to_be_visible()
        expect(page.get_by_role("row", name="Row 3")).to_contain_text("ambiguous date")

        page.get_by_label("File", exact=True).set_input_files(file)
        page.get_by_label("Date order").select_option("dmy")
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_text("1 recorded, 1 duplicate, 0 rejected.")).to_be_visible()
