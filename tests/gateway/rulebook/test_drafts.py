from datetime import timedelta

import pytest

from gateway.rulebook import drafts
from gateway.rulebook.book import book_of
from ledger import clock
from ledger.erasure import retention
from ledger.problems import Conflict, Invalid, NotFound
from tests.policies import ANYTHING, adopt, document, draft, evidence, on_pensions


def refusal(step, *arguments):
    with pytest.raises(Conflict) as raised:
        step(*arguments)
    return raised.value.code


def test_a_second_person_approves_exactly_the_text_that_they_saw(cast):
    first, editor, admin = draft(cast, ANYTHING), cast.access("officer"), cast.access("admin")
    its_id, text = first.row.id, document(on_pensions("refer", "requires: licence, text: Private words"))
    second = drafts.save_draft(editor, text, its_id, first.digest)

    assert refusal(drafts.save_draft, editor, text, its_id, first.digest) == "draft_changed"
    assert refusal(drafts.approve, admin, its_id, first.digest) == "draft_changed"
    for author in (cast.access("officer", "author"), editor):
        assert refusal(drafts.approve, author, its_id, second.digest) == "own_draft"
    assert not book_of(cast.firm).records.versions

    drafts.approve(admin, its_id, second.digest)
    [leaf] = cast.leaves("policy.approved")
    assert leaf.facts["clauses"] == [
        {"id": "pensions", "effect": "refer", "scope": {"topic": ["pensions"]}}
        | {"exceptions": [], "requires": ["licence"], "unless": []}
    ]
    assert (leaf.facts["backdated"], cast.texts(leaf.index)) == (False, {"document": text})
    assert refusal(drafts.approve, admin, its_id, second.digest) == "draft_closed"
    assert refusal(drafts.save_draft, editor, text, its_id) == "draft_closed"


def test_a_draft_cannot_undo_a_version_that_its_author_never_saw(cast):
    stale, admin = draft(cast, ANYTHING), cast.access("admin")
    adopt(cast, on_pensions("prohibit"))
    assert refusal(drafts.approve, admin, stale.row.id, stale.digest) == "outdated_draft"
    drafts.save_draft(cast.access("officer"), stale.text, stale.row.id)
    assert drafts.approve(admin, stale.row.id, stale.digest).number == 2


def test_a_new_policy_needs_a_clause(cast):
    with pytest.raises(Invalid, match="at least one clause"):
        draft(cast)


def test_a_backdated_version_says_so_and_its_text_outlives_retention(cast):
    version = adopt(cast, ANYTHING, effective="2020-01-01")
    assert cast.leaves("policy.approved")[0].facts["backdated"] is True
    retention.set_retention(cast.access("admin"), 0, 90)
    with clock.stopped_at(clock.now() + timedelta(days=100)):
        retention.expire(cast.firm)
    assert drafts.documents_of(cast.firm, book_of(cast.firm), [version])[version.id][1].title == "House rules"


@pytest.mark.parametrize(
    "said",
    [
        {"subject": "A licence"},
        {"holds": None},
        {"type": ""},
        {"issuer": " "},
        {"issuer": "a@b.example"},
        {"effective_at": "1/2/2026"},
        {"effective_at": ""},
        {"until": "2019-12-31"},
        {"hold": True},
    ],
    ids=str,
)
def test_bad_evidence_names_its_field(cast, said):
    with pytest.raises(Invalid) as raised:
        evidence(cast, **said)
    assert [raised.value.param] == list(said)


def test_an_item_is_corrected_once_and_only_in_its_own_firm(cast, outsider):
    item = evidence(cast)
    assert evidence(cast, issuer="REGISTER", replaces=item.id).source == "Register"
    with pytest.raises(Conflict):
        evidence(cast, replaces=item.id)
    with pytest.raises(NotFound):
        evidence(outsider, replaces=item.id)


def test_the_routes_draft_approve_and_record(cast):
    officer, admin, supervisor = map(cast.api, ("officer", "admin", "supervisor"))
    bad = officer.post(f"{cast.url}/policy-drafts", {"document": document("{id: x, effect: allow}")})
    assert (bad.status_code, bad.json()["error"]["message"][:7]) == (400, "Line 5:")
    text = document(on_pensions("permit", "requires: licence"))
    made = officer.post(f"{cast.url}/policy-drafts", {"document": text}).json()
    approved = admin.post(f"{cast.url}/policy-drafts/{made['id']}/approve", {"digest": made["digest"]}).json()
    assert (approved["id"], approved["in_force"], approved["document"]) == ("house@1", True, text)
    assert supervisor.get(f"{cast.url}/policies").json()["results"] == [approved]

    item = {
        "type": "finding",
        "subject": "licence",
        "issuer": "Audit",
        "effective_at": "2020-01-01",
        "note": "N",
    }
    recorded = officer.post(f"{cast.url}/policy-evidence", item | {"holds": False}).json()
    assert supervisor.get(f"{cast.url}/policy-evidence").json()["results"] == [recorded]
    assert recorded["note"] == "N"
    evidence(cast)
    [subject] = supervisor.get(f"{cast.url}/policy-evidence/subjects").json()["subjects"]
    assert (subject["conflicts"], subject["holds"]) == (True, None)
