"""Drafting and evidence, through the forms that the pages give."""

from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from gateway.policy import documents
from gateway.policy.starters import starter
from gateway.rulebook.book import book_of
from tests.policies import ANYTHING, adopt, document, draft, evidence, on_pensions
from tests.supervisors.test_policy import words

RICH = """{id: rich, effect: refer, text: "<b>Say</b>: no\\nmore", requires: [a, b], unless: c,
    scope: {topic: [tax, debt], jurisdiction: [no, '"uk"'], vulnerable: [yes, no]},
    exceptions: [{product: isa, vulnerable: no}, {topic: tax, channel: web}]}"""


class Filled(HTMLParser):
    """What a browser would send from a page, before anything is typed."""

    def __init__(self, response):
        super().__init__()
        self.fields, self._name, self._in_text = {}, None, False
        self.feed(response.content.decode())

    def handle_starttag(self, tag, attributes):
        said = dict(attributes)
        self._name, self._in_text = said.get("name", self._name), tag == "textarea"
        unticked = said.get("type") in ("checkbox", "radio", "file") and "checked" not in said
        if (tag == "input" and not unticked) or "selected" in said:
            self.fields.setdefault(self._name, []).append(said.get("value", "on"))

    def handle_data(self, data):
        if self._in_text:
            self.fields[self._name], self._in_text = [data.removeprefix("\n").replace("\n", "\r\n")], False


def press(browser, page, **typed):
    return browser.post(page.request["PATH_INFO"], Filled(page).fields | typed, follow=True)


def saved(cast):
    return documents.read(cast.texts(cast.leaves("policy.drafted")[-1].index)["document"], cast.firm.zone)


@pytest.fixture
def officer(cast):
    return cast.browser("officer")


def test_a_policy_is_built_clause_by_clause_and_approved_by_someone_else(cast, officer):
    page = officer.get(f"/firms/{cast.slug}/policies/new")
    page = press(
        officer, page, step="add", title="House", policy="house", **{"c0-id": "rest", "c0-effect": "permit"}
    )
    second = {"c1-id": "Bad Name", "c1-effect": "refer", "c1-topic": "tax", "c1-product": "ISA, Bond"}
    page = press(
        officer, press(officer, page, step="except-1", **second), step="up-1", **{"c1-x0-channel": "branch"}
    )
    page = press(officer, page, step="save")
    assert (page.status_code, "Clause 1: id cannot be “Bad Name”" in words(page)) == (400, True)
    page = press(officer, press(officer, page, step="add", **{"c0-id": "tax"}), step="remove-2")
    page = press(officer, page, step="save")

    first, rest = saved(cast).tree["clauses"]
    assert (first["scope"], first["exceptions"], rest["id"]) == (
        {"topic": ["tax"], "product": ["bond", "isa"]},
        [{"channel": ["branch"]}],
        "rest",
    )
    assert "another officer or admin must approve it" in words(page)
    assert press(officer, page, do="approve").status_code == 409
    admin = cast.browser("admin")
    assert "Version 1 is approved" in words(press(admin, admin.get(page.request["PATH_INFO"]), do="approve"))


@pytest.mark.parametrize(
    "text", [document(RICH, ANYTHING, effective="2030-01-01"), starter("us")], ids=["rich", "us"]
)
def test_moving_between_yaml_and_the_form_loses_nothing(cast, officer, text):
    page = press(officer, officer.get(f"/firms/{cast.slug}/policies/new?as=yaml"), step="form", document=text)
    page = press(officer, press(officer, page, step="yaml"), step="save")
    assert saved(cast) == documents.read(text, cast.firm.zone)
    assert b"<b>Say" not in page.content


def test_an_upload_with_a_fault_names_its_line_and_stays_on_the_page(cast, officer):
    text = document("{id: one, effect: permit, scop: {}}")
    upload = SimpleUploadedFile("p.yaml", text.encode("utf-16"))
    page = press(officer, officer.get(f"/firms/{cast.slug}/policies/new?as=yaml"), step="save", file=upload)
    assert "Line 5: “scop” is not a key here: use scope" in words(page)
    assert Filled(page).fields["document"] == [text.replace("\n", "\r\n")]


def test_a_draft_that_changed_under_its_reader_is_not_approved_or_overwritten(cast, officer):
    url, admin = f"/firms/{cast.slug}/policies/drafts/{draft(cast, ANYTHING).row.id}", cast.browser("admin")
    read, editing = admin.get(url), officer.get(f"{url}/edit")
    press(officer, editing, step="save", **{"c0-effect": "prohibit"})
    assert "The draft has changed" in words(press(admin, read, do="approve"))
    page = press(officer, editing, step="save", title="Mine")
    assert (page.status_code, Filled(page).fields["title"]) == (409, ["Mine"])
    assert not book_of(cast.firm).records.versions


def test_a_draft_warns_of_what_its_approver_might_not_expect(cast, officer):
    adopt(cast, ANYTHING, effective="2090-01-01")
    clauses = on_pensions("refer"), "{id: late, effect: permit, scope: {topic: pensions}, requires: licence}"
    url = f"/firms/{cast.slug}/policies/drafts/{draft(cast, *clauses, effective='2020-01-01').row.id}"
    page = words(officer.get(url))
    for caution in (
        "backdated to 1 Jan 2020",
        "never take effect",
        "“late” can never",
        "Fraud and scams, Mortgages",
    ):
        assert caution in page
    assert "no evidence on “licence”" in page
    assert "anythingThe assistant may answer Removed" in page


def test_a_conflict_is_shown_until_an_item_is_corrected(cast, officer):
    url = f"/firms/{cast.slug}/policy-evidence"
    evidence(cast)
    wrong = evidence(cast, holds=False, issuer="Legal", until="2090-06-30")
    assert "In conflict" in words(cast.browser("supervisor").get(url))
    page = press(
        officer, officer.get(url, {"correct": wrong.id}), do="record", subject="No good", note="Kept"
    )
    assert (page.status_code, Filled(page).fields["note"]) == (400, ["Kept"])
    page = press(officer, page, do="record", subject="licence", holds="yes")
    assert "In conflict" not in words(page)
    right = book_of(cast.firm).records.evidence[-1]
    assert (right.replaces, right.effective_at, right.until) == (wrong.id, wrong.effective_at, wrong.until)
