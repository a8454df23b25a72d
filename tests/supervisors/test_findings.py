import io
import re
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from ledger import clock, signer
from ledger.access import firms, people
from ledger.access.authorise import OPERATOR, Permission, authorise
from ledger.access.scope import firm_scope
from ledger.erasure.erase import erase_customer
from ledger.erasure.retention import expire, set_retention
from ledger.export import export
from ledger.models import Content, Entry
from ledger.outbox import sending
from ledger.problems import Conflict, NotFound
from ledger.verification import verify
from supervisors.findings.models import Finding, Note
from supervisors.findings.notes import notes_of, write_note
from supervisors.findings.steps import answer_finding, close_finding, raise_finding
from tests.cast import REFUSED, Cast
from tests.receivers import mail_server

FORM = {
    "do": "create",
    "title": "Late <b>replies</b>",
    "detail": "Why?",
    "entries": "0",
    "due_at": "2999-06-01",
}


def raised(cast, *entries):
    due_at = clock.now() + timedelta(days=7)
    return raise_finding(cast.access("supervisor"), "Slow answers", "Please explain.", entries, due_at)


def rival_of(cast):
    """A supervisor at another authority, with a grant on the same firm."""
    authority = firms.add_authority(f"rival-{cast.slug}", "Another Authority")
    firms.add_grant(authority, cast.firm, OPERATOR)
    person = people.add_supervisor(f"rival@{cast.slug}.example", authority, OPERATOR)
    return authorise(person, cast.slug, Permission.SUPERVISE)


def test_a_finding_is_raised_answered_and_closed_in_the_browser(database):
    cast = Cast(time_zone="Europe/London")
    index, base = cast.post_event(**REFUSED), f"/firms/{cast.slug}"
    supervisor, officer = cast.browser("supervisor"), cast.browser("officer")
    assert f'value="{index}"' in supervisor.get(f"{base}/findings/new?entries={index}").text
    page = supervisor.post(f"{base}/findings/new", FORM | {"entries": f"#{index}, 0 to 1 and 1"})["Location"]
    [finding] = cast.rows(Finding)
    assert finding.entries == [0, 1, index]
    assert finding.due_at == datetime(2999, 6, 1, 22, 59, 59, tzinfo=UTC)
    assert "Late &lt;b&gt;replies" in officer.get(f"{base}/findings").text

    officer.post(page, {"do": "answer", "answer": "We were short of staff."})
    assert "We were short of staff." in supervisor.get(page).text
    supervisor.post(page, {"do": "close", "reason": "Accepted."})
    late = officer.post(page, {"do": "answer", "answer": "One more thing."})
    assert late.status_code == 409
    assert "One more thing." in late.text
    logged = [leaf for leaf in cast.leaves() if leaf.kind.startswith("finding.")]
    assert [(leaf.kind, sorted(leaf.facts), sorted(leaf.sealed)) for leaf in logged] == [
        ("finding.raised", ["authority", "due_at", "entries", "finding"], ["detail", "title"]),
        ("finding.answered", ["finding"], ["answer"]),
        ("finding.closed", ["authority", "finding"], ["reason"]),
    ]


def test_a_bad_finding_names_the_cause_and_keeps_what_was_typed(cast):
    browser = cast.browser("supervisor")
    for wrong, says in [
        ({"entries": "0, twelve"}, "“twelve” is not an entry"),
        ({"entries": "9-3"}, "“9-3” is not an entry"),
        ({"entries": "1,204"}, "could be one entry or several"),
        ({"entries": "999"}, "There is no entry 999"),
        ({"entries": "0-999999999999"}, "from 1 to 200 entries"),
        ({"entries": " "}, "from 1 to 200 entries"),
        ({"due_at": "2020-01-01"}, "already passed"),
        ({"due_at": "soon"}, "Give the date"),
        ({"title": " "}, "Give the title"),
    ]:
        response = browser.post(f"/firms/{cast.slug}/findings/new", FORM | wrong)
        assert (response.status_code, says in response.text, "Why?" in response.text) == (400, True, True), (
            wrong
        )
    assert cast.rows(Finding) == []


def test_findings_over_rest(cast):
    supervisor, officer, url = cast.api("supervisor"), cast.api("officer"), f"{cast.url}/findings"
    body = {"title": "T", "detail": "a\x00b", "entries": [0], "due_at": "2999-01-01T12:00:00Z"}
    assert supervisor.post(url, body | {"entries": [True]}).json()["error"]["param"] == "entries"
    finding = supervisor.post(url, body).json()
    assert officer.post(f"{url}/{finding['id']}/answer", {"answer": "A"}).json()["status"] == "answered"
    assert officer.get(f"{url}?status=open").json()["results"] == []
    steps = officer.get(f"{url}/{finding['id']}").json()["steps"]
    assert [step["content"] for step in steps] == [{"title": "T", "detail": "a\x00b"}, {"answer": "A"}]
    assert cast.leaves("text.revealed")[-1].facts["entries"] == [step["index"] for step in steps]


def test_a_finding_holds_its_entries_against_erasure_until_it_is_closed(cast):
    index, other = cast.post_event(customer_ref="c-1"), cast.post_event(customer_ref="c-2")
    finding, officer = raised(cast, index), cast.access("officer")
    answer_finding(officer, finding.id, "The customer said so.")
    with pytest.raises(Conflict, match=f"open finding {finding.reference}") as refusal:
        erase_customer(officer, "c-1", "Asked")
    assert refusal.value.code == "open_finding"
    assert erase_customer(officer, "c-2", "Asked").entries == [other]

    finding = close_finding(cast.access("supervisor"), finding.id, "Done.")
    assert erase_customer(officer, "c-1", "Asked").entries == [index, finding.index, *finding.steps]
    assert "no longer held" in cast.browser("officer").get(f"/firms/{cast.slug}/findings/{finding.id}").text


def test_a_finding_holds_its_entries_against_expiry_until_it_is_closed(cast):
    index, other = cast.post_event(), cast.post_event()
    finding = raised(cast, index)
    set_retention(cast.access("admin"), 0, 1)
    with clock.stopped_at(clock.now() + timedelta(days=2)):
        expire(cast.firm)
        assert [bool(cast.texts(at)) for at in (index, finding.index, other)] == [True, True, False]
        close_finding(cast.access("supervisor"), finding.id, "Done.")
        expire(cast.firm)
    assert cast.texts(index) is None


def test_a_hold_that_nobody_can_close_lapses_ninety_days_after_the_grant(cast):
    index, officer = cast.post_event(customer_ref="c-1"), cast.access("officer")
    page = f"/firms/{cast.slug}/findings/{raised(cast, index).id}"
    rival_of(cast)
    firms.end_grants(cast.authority, cast.firm, OPERATOR)
    with clock.stopped_at(clock.now() + timedelta(days=89)):
        assert "On hold" in cast.browser("officer").get(page).text
        with pytest.raises(Conflict, match="open finding"):
            erase_customer(officer, "c-1", "Asked")
    with clock.stopped_at(clock.now() + timedelta(days=91)):
        assert "On hold" not in cast.browser("officer").get(page).text
        assert index in erase_customer(officer, "c-1", "Asked").entries


def test_each_step_is_mailed_to_the_other_side_without_its_words(cast):
    admin, officer, supervisor, _ = (
        cast.person(role).email for role in ("admin", "officer", "supervisor", "engineer")
    )
    rival_of(cast)

    def sent():
        with mail_server() as mailbox:
            sending.send_now(cast.firm)
        for message in mailbox.messages:
            assert f"/firms/{cast.slug}/findings/{finding.id}" in message.get_body().get_content()
            assert not re.search("Slow|explain|staff|Accepted", message.as_string())
        return sorted((message["To"], message["Subject"].split()[2]) for message in mailbox.messages)

    finding = raised(cast, 0)
    assert sent() == [(admin, "raised:"), (officer, "raised:")]
    answer_finding(cast.access("officer"), finding.id, "Short of staff.")
    assert sent() == [(supervisor, "answered:")]
    close_finding(cast.access("supervisor"), finding.id, "Accepted.")
    people.remove_member(cast.person("officer"), cast.firm, OPERATOR)
    assert sent() == [(admin, "closed:")]


@pytest.mark.parametrize(
    "change", ["UPDATE {} SET status = 'closed'", "UPDATE {} SET entries = '{{1}}'", "DELETE FROM {}"]
)
def test_verification_finds_a_hold_lifted_in_the_table(cast, change):
    finding = answer_finding(cast.access("officer"), raised(cast, 0).id, "So.")
    signer.sign(cast.firm)
    assert verify(cast.firm).ok
    with cast.as_owner(guards=True) as owner:
        owner.execute(change.format("findings_finding"))
    assert [(found.check, found.index) for found in verify(cast.firm).findings] == [
        ("columns", finding.index)
    ]


def test_another_authority_neither_closes_a_finding_nor_reads_notes(cast):
    finding, rival = raised(cast, 0), rival_of(cast)
    write_note(cast.access("supervisor"), "Ours alone", 0)
    with pytest.raises(NotFound):
        close_finding(rival, finding.id, "Not mine.")
    with firm_scope(cast.firm):
        assert list(notes_of(rival)) == []


def test_a_note_is_nowhere_that_the_firm_can_read(cast):
    index, secret = cast.post_event(customer_ref="c-1"), "Suspect under-reporting"
    written = cast.api("supervisor").post(f"{cast.url}/notes", {"note": secret, "entry": index}).json()
    assert secret in cast.browser("supervisor").get(f"/firms/{cast.slug}/notes").text
    [leaf] = cast.leaves("note.written")
    assert (leaf.facts, leaf.sealed) == ({"note": written["id"], "authority": cast.authority.slug}, {})
    stored = [bytes(row.leaf) for row in cast.rows(Entry)] + [bytes(row.body) for row in cast.rows(Content)]
    assert secret.encode() not in b"".join(stored)
    pack = export(cast.firm, OPERATOR, with_text=True, purpose="A check", sign=signer.sign)
    with zipfile.ZipFile(io.BytesIO(b"".join(pack.stream()))) as archive:
        assert b'"index":%d,' % leaf.index not in archive.read("texts.jsonl")
    for page in (f"log/{index}", f"log/{leaf.index}", "log", "findings"):
        assert secret not in cast.browser("admin").get(f"/firms/{cast.slug}/{page}").text

    erase_customer(cast.access("officer"), "c-1", "Asked")
    assert cast.rows(Note)[0].text is None
